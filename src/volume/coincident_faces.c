/* Finding the faces that coincide with a hit, by a short probe ray along its normal. */
#include "volume/coincident_faces.h"

#include <string.h>

/* The probe ray collects at most this many faces. */
enum { MAX_GATHERED = 16 };

static bool share_a_corner(const kr_mesh *mesh, size_t a, size_t b) {
    for (int i = 0; i < 9; i++) {
        kr_vec3 apart = kr_mesh_corner(mesh, a, i / 3) - kr_mesh_corner(mesh, b, i % 3);
        if (kr_dot(apart, apart) == 0)
            return true;
    }
    return false;
}

/* Whether a face is already in the list. A neighbouring triangle, or one that the file has twice,
 * counts as the same face. */
static bool is_duplicate(const kr_coincident_faces *coincident, const kr_interaction *face) {
    for (const kr_interaction *f = coincident->faces; f < coincident->faces + coincident->count;
         f++)
        if (f->instance == face->instance && kr_is_entering(f) == kr_is_entering(face) &&
            kr_is_thin_wall(f) == kr_is_thin_wall(face) &&
            face->instance->shape->kind == KR_SHAPE_MESH &&
            share_a_corner(&f->instance->shape->mesh, f->id.primitive, face->id.primitive))
            return true;
    return false;
}

/* Gives all the faces one position and one ray origin. Only then do rays start clear of them all,
 * on either side. */
static void share_origin(kr_coincident_faces *coincident, kr_vec3 position, kr_vec3 origin) {
    for (int i = 0; i < coincident->count; i++) {
        coincident->faces[i].point.position = position;
        coincident->faces[i].origin = origin;
    }
}

/* Whether `a` and not `b` decides which side a thin wall lies on. The order does not depend on the
 * ray's direction. */
static bool has_precedence(const kr_interaction *a, const kr_interaction *b) {
    if (kr_is_solid(a) != kr_is_solid(b))
        return kr_is_solid(b);
    return a->id.instance != b->id.instance ? a->id.instance < b->id.instance
                                            : a->id.primitive < b->id.primitive;
}

/* Where a thin wall is among the faces, keeps only those of the layer that the ray hits. Several
 * thin walls count as one. */
static void choose_layer(const kr_ray *ray, kr_coincident_faces *coincident) {
    const kr_interaction *wall = NULL, *other = NULL;
    for (const kr_interaction *f = coincident->faces; f < coincident->faces + coincident->count;
         f++) {
        if (kr_is_thin_wall(f))
            wall = wall ? wall : f;
        else if (!other || has_precedence(f, other))
            other = f;
    }
    if (!wall)
        return;
    bool meets_wall = !other || (ray->next_layer ? ray->next_layer == KR_COINCIDENT_WALL
                                                 : !kr_is_solid(other) || kr_is_entering(other));
    kr_coincident_layer other_layer = !other       ? KR_COINCIDENT_NONE
                                      : meets_wall ? KR_COINCIDENT_FACES
                                                   : KR_COINCIDENT_WALL;
    int count = 0;
    for (int i = 0; i < coincident->count; i++)
        if (meets_wall ? &coincident->faces[i] == wall : !kr_is_thin_wall(&coincident->faces[i])) {
            kr_interaction *moved =
                memmove(&coincident->faces[count++], &coincident->faces[i], sizeof *moved);
            moved->other_layer = other_layer;
            moved->is_gap_behind = !ray->next_layer;
        }
    coincident->count = count;
}

void kr_coincident_faces_find(const kr_accel *accel, const kr_world *world, const kr_ray *ray,
                              const kr_hit *hit, kr_interaction *at,
                              kr_coincident_faces *coincident) {
    coincident->faces[0] = *at;
    coincident->count = 1;
    if (kr_interaction_on_strand(at) || !at->material)
        return;
    kr_vec3 back = kr_is_entering(at) ? at->point.normal : -at->point.normal;
    float step = kr_dot(at->origin - at->point.position, back), margin = 0;
    float half = step + kr_world_max_plane_error(world);
    kr_ray probe =
        kr_ray_from((kr_line){at->point.position + back * half, -back}, 2 * half, ray->seed);
    kr_hit hits[MAX_GATHERED];
    size_t count = kr_accel_gather_faces(accel, &probe, hits, MAX_GATHERED);
    for (size_t i = 0; i < count && coincident->count < KR_MAX_COINCIDENT_FACES; i++) {
        if (kr_primitive_id_equal(hits[i].id, at->id))
            continue;
        kr_interaction *face = &coincident->faces[coincident->count];
        float gap = fabsf(hits[i].distance - half);
        hits[i].distance = hit->distance;
        kr_interaction_at(world, ray, &hits[i], face);
        if (gap <= step + face->point.error && !is_duplicate(coincident, face)) {
            coincident->count++;
            margin = kr_max(margin, 2 * face->point.error);
        }
    }
    if (coincident->count == 1)
        return;
    share_origin(coincident, at->point.position, at->origin + back * margin);
    choose_layer(ray, coincident);
    *at = coincident->faces[0];
    at->coincident = coincident->count > 1 ? coincident : NULL;
}
