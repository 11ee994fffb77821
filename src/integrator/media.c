#include "integrator/media.h"

#include <string.h>

/* A walk's steps must be long beside the offsets of its rays, so a denser medium is thinned to this
 * many times their rounding. It looks diffuse either way. */
#define LEAST_FREE_PATH 50

enum { MAX_PROBED_SURFACES = 256, CHECKED_TRIANGLES = 16 };

const kr_solid *kr_media_top(const kr_media *media) {
    const kr_solid *top = NULL;
    for (const kr_solid *s = media->solids; s < media->solids + media->count; s++)
        if (!top || s->interior.priority >= top->interior.priority)
            top = s;
    return top;
}

/* One solid may be built of several objects, or have several materials. 3 if both are the same. */
static int likeness(const kr_solid *solid, const kr_interaction *at) {
    return 2 * (solid->material == at->material->data) + (solid->placement == at->piece.placement);
}

static const kr_solid *most_alike(const kr_media *media, const kr_interaction *at) {
    const kr_solid *best = NULL;
    for (const kr_solid *s = media->solids; s < media->solids + media->count; s++)
        if (likeness(s, at) >= (best ? likeness(best, at) : 1))
            best = s;
    return best;
}

static float rounding_at(const kr_shape_point *point) {
    return point->error + 2 * KR_ROUNDING * kr_max3(kr_abs4(point->position));
}

static kr_solid solid_at(const kr_world *world, const kr_interaction *at, int lobe) {
    kr_interior interior = at->material->model->interior(at->material->data, &at->point, lobe);
    kr_medium *m = &interior.medium;
    float rounding = rounding_at(&at->point) +
                     kr_min(kr_length(at->origin - at->point.position), 2 * KR_ROUNDING);
    kr_rgb scale =
        1 / kr_max4(kr_splat((float)world->scale), m->scattering * (LEAST_FREE_PATH * rounding));
    m->absorption *= scale;
    m->scattering *= scale;
    return (kr_solid){interior, at->material->data, at->piece.placement};
}

/* Near the origin, what is thinned is opaque either way. */
static bool is_thinned_at(const kr_world *world, const kr_placement *placement, size_t primitive) {
    const kr_material *material = kr_placement_material(placement, primitive);
    const kr_shape *shape = placement->shape;
    if (!(material->traits & KR_IS_SOLID))
        return false;
    kr_shape_point point = shape->kind == KR_SHAPE_MESH
                               ? kr_mesh_point_at(&shape->mesh, primitive, (kr_uv){0.3F, 0.3F})
                               : kr_quadric_point_at(&shape->quadric, (kr_dvec3){0, 0, 1});
    if (placement->is_instanced)
        kr_placement_transform_point(placement, &point);
    kr_medium medium = material->model->interior(material->data, &point, -1).medium;
    return kr_length(point.position) > 4 &&
           kr_max3(medium.scattering) * LEAST_FREE_PATH * rounding_at(&point) > 2 * world->scale;
}

bool kr_media_are_thinned(const kr_world *world) {
    for (size_t id = 0; id < world->placements.count; id++) {
        const kr_placement *placement = &world->placements.items[id];
        kr_shape_kind kind = placement->shape->kind;
        if (!(placement->traits & KR_IS_SOLID) || kind == KR_SHAPE_STRANDS)
            continue;
        size_t count = kind == KR_SHAPE_MESH ? placement->shape->mesh.triangle_count : 1;
        for (size_t i = 0; i < count; i += 1 + count / CHECKED_TRIANGLES)
            if (is_thinned_at(world, placement, i))
                return true;
    }
    return false;
}

static void forget(kr_media *media, const kr_solid *solid) {
    size_t index = (size_t)(solid - media->solids);
    memmove(&media->solids[index], solid + 1, ((size_t)--media->count - index) * sizeof *solid);
}

static void remember(kr_media *media, kr_solid solid) {
    if (media->count == KR_MAX_NESTING)
        forget(media, media->solids);
    media->solids[media->count++] = solid;
}

static void cross_face(kr_media *media, const kr_world *world, const kr_interaction *at, int lobe) {
    const kr_solid *own = most_alike(media, at);
    if (!kr_is_entering(at)) {
        if (own)
            forget(media, own);
    } else if (lobe < 0 && own && own->material == at->material->data) {
        /* The medium stays as it was chosen. */
        remember(media, (kr_solid){own->interior, own->material, at->piece.placement});
    } else {
        remember(media, solid_at(world, at, lobe));
    }
}

static void cross_others(kr_media *media, const kr_world *world, const kr_interaction *at,
                         bool entering) {
    for (int i = 0; at->boundary && i < at->boundary->count; i++) {
        const kr_interaction *face = &at->boundary->faces[i];
        if (kr_is_entering(face) == entering && !kr_piece_equal(face->piece, at->piece))
            cross_face(media, world, face, -1);
    }
}

/* Solids that touch are crossed as if they overlapped. */
void kr_media_cross(kr_media *media, const kr_world *world, const kr_interaction *at, int lobe) {
    cross_others(media, world, at, true);
    cross_face(media, world, at, lobe);
    cross_others(media, world, at, false);
}

static bool become_other_than_solid(kr_interaction *at) {
    for (int i = 0; at->boundary && i < at->boundary->count; i++)
        if (!kr_is_solid(&at->boundary->faces[i]))
            *at = at->boundary->faces[i];
    return !kr_is_solid(at);
}

/* The face by which `there` is entered, or else that by which `here` is left. */
static void become_face_between(kr_interaction *at, const kr_solid *here, const kr_solid *there) {
    const kr_boundary *boundary = at->boundary;
    int best = 0;
    for (const kr_interaction *f = boundary->faces; f < boundary->faces + boundary->count; f++) {
        int score = kr_is_entering(f) ? 4 * (there && likeness(there, f) == 3)
                    : here            ? likeness(here, f)
                                      : 0;
        if (score > best) {
            best = score;
            *at = *f;
        }
    }
    at->boundary = boundary;
}

static bool is_same_medium(const kr_solid *a, const kr_solid *b) {
    return a && b ? a->material == b->material : a == b;
}

bool kr_media_meet(const kr_media *media, const kr_world *world, kr_interaction *at) {
    if (become_other_than_solid(at)) {
        at->point.path.ambient_ior = kr_media_ior(media);
        return true;
    }
    kr_media beyond = *media;
    kr_media_cross(&beyond, world, at, -1);
    const kr_solid *here = kr_media_top(media), *there = kr_media_top(&beyond);
    if (at->boundary)
        become_face_between(at, here, there);
    const kr_solid *left = kr_is_entering(at) ? NULL : most_alike(media, at);
    bool is_open = !kr_is_entering(at) && !left; /* the back of a mesh that was never entered */
    at->point.path.ambient_ior = kr_media_ior(left ? &beyond : media);
    at->point.path.in_subsurface = left && left->interior.is_subsurface;
    return is_open || !is_same_medium(here, there);
}

/* The solids that a ray leaves without having entered them, innermost first. */
static void probe(const kr_accel *accel, const kr_world *world, kr_line line, kr_media *left) {
    kr_media entered = {0};
    kr_ray ray = {line, INFINITY, KR_NO_PIECE, false, 0};
    kr_hit hit;
    for (int i = 0; i < MAX_PROBED_SURFACES && kr_accel_intersect(accel, &ray, &hit); i++) {
        kr_interaction at;
        kr_boundary boundary;
        kr_interaction_at(world, &ray, &hit, &at);
        kr_boundary_find(accel, world, &ray, &hit, &at, &boundary);
        for (int entering = 0; entering < 2; entering++)
            for (const kr_interaction *f = boundary.faces; f < boundary.faces + boundary.count;
                 f++) {
                if (!kr_is_solid(f) || kr_is_entering(f) != entering)
                    continue;
                if (entering || most_alike(&entered, f))
                    cross_face(&entered, world, f, -1);
                else
                    remember(left, solid_at(world, f, -1));
            }
        ray = kr_interaction_ray(&at, line.direction, INFINITY);
    }
}

void kr_media_locate(const kr_accel *accel, const kr_world *world, kr_dvec3 point,
                     kr_media *media) {
    media->count = 0;
    if (!(world->traits & KR_IS_SOLID) || !kr_box_holds(&world->object_bounds, point))
        return;
    const kr_vec3 up = kr_normalize(kr_vec(0.0123F, 1, 0.0317F)); /* askew, to miss meshes' edges */
    kr_media above = {0}, below = {0};
    probe(accel, world, (kr_line){kr_narrow(point), up}, &above);
    if (above.count)
        probe(accel, world, (kr_line){kr_narrow(point), -up}, &below);
    for (int i = above.count - 1; i >= 0; i--)
        for (const kr_solid *b = below.solids; b < below.solids + below.count; b++)
            if (above.solids[i].material == b->material ||
                above.solids[i].placement == b->placement) {
                remember(media, above.solids[i]);
                break;
            }
}
