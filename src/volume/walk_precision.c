/* Choosing the space in which a random walk is traced, and warning of mean free paths that do not
 * suit their object. */
#include "volume/walk_precision.h"

/* The least mean free path, as a multiple of the offset of a ray's origin from a surface. */
#define MIN_FREE_PATH_IN_OFFSETS 50

/* The warnings check only about this many triangles of a mesh. */
enum { CHECKED_TRIANGLES = 64 };

/* Thinning is reported only this many render units or more from the origin. Nearer than that, a
 * medium that needs thinning is opaque either way. */
#define MIN_DISTANCE_TO_WARN 4

/* Thinning is reported only if it lengthens the mean free path by more than this factor. */
#define MIN_THINNING_TO_WARN 2

/* Returns the offset that a ray from this hit needs when traced in render space, in render
 * units. */
static float offset_in_render_space(const kr_interaction *at) {
    const kr_shape_point *point = &at->point;
    return point->error + 2 * KR_ROUNDING * kr_max3(kr_abs4(point->position)) +
           kr_min(kr_length(at->origin - point->position), 2 * KR_ROUNDING);
}

/* Returns the offset that a ray from this hit needs when traced in object space, in render units.
 * It is infinite for a mesh that is not instanced, and so has no object space. */
static float offset_in_object_space(const kr_interaction *at) {
    const kr_instance *instance = at->instance;
    bool is_sphere = instance->shape->kind == KR_SHAPE_QUADRIC;
    if (!is_sphere && !instance->is_instanced)
        return INFINITY;
    const kr_transform *t = is_sphere ? &instance->shape->quadric.transform : &instance->transform;
    kr_vec3 extent = kr_splat(is_sphere ? 1 : 0);
    for (int i = 0; i < 3 && !is_sphere; i++)
        extent =
            kr_max4(extent, kr_abs4(kr_mesh_corner(&instance->shape->mesh, at->id.primitive, i)));
    return KR_ROUNDING * kr_max3(extent * kr_vec((float)kr_dlength(t->x), (float)kr_dlength(t->y),
                                                 (float)kr_dlength(t->z)));
}

kr_walk_precision kr_walk_precision_at(const kr_interaction *at, float scattering) {
    float in_render_space = MIN_FREE_PATH_IN_OFFSETS * offset_in_render_space(at);
    float in_object_space = scattering * in_render_space > 1
                                ? MIN_FREE_PATH_IN_OFFSETS * offset_in_object_space(at)
                                : in_render_space;
    return (kr_walk_precision){kr_min(in_object_space, in_render_space),
                               in_object_space < in_render_space};
}

kr_dvec3 kr_precise_origin(const kr_interaction *at, kr_vec3 direction) {
    const kr_shape *shape = at->instance->shape;
    kr_dvec3 normal = kr_widen(at->face_normal), position;
    if (shape->kind == KR_SHAPE_QUADRIC) {
        const kr_transform *t = &shape->quadric.transform;
        position = kr_transform_point(t, kr_dnormalize(kr_transform_normal(t, normal)));
    } else {
        kr_vec3 local = kr_mesh_point_at(&shape->mesh, at->id.primitive, at->barycentrics).position;
        position = kr_transform_point(&at->instance->transform, kr_widen(local));
    }
    return kr_dstep(position, normal,
                    copysignf(offset_in_object_space(at), kr_dot(at->point.normal, direction)));
}

/* What the checked points of one object show of its medium. */
typedef struct medium_summary {
    float longest_path; /* the longest mean free path of any point and channel, in render units */
    bool is_thinned;    /* the medium at some point is thinned enough to report */
} medium_summary;

/* Adds the medium behind one triangle, or behind a sphere, to `found`. */
static void check_point(const kr_world *world, const kr_instance *instance, size_t primitive,
                        medium_summary *found) {
    const kr_material *material = kr_instance_material(instance, primitive);
    if (!(material->traits & KR_IS_SOLID))
        return;
    kr_interaction at = {.instance = instance, .id.primitive = (uint32_t)primitive};
    at.point = instance->shape->kind == KR_SHAPE_MESH
                   ? kr_instance_mesh_point(instance, primitive, KR_TRIANGLE_CENTER)
                   : kr_quadric_point_at(&instance->shape->quadric, (kr_dvec3){0, 0, 1});
    at.origin = at.point.position;
    kr_interior interior = material->model->interior(material->data, &at.point, -1);
    float scattering = kr_max3(interior.medium.scattering) / (float)world->scale;
    found->is_thinned |=
        kr_length(at.point.position) > MIN_DISTANCE_TO_WARN &&
        scattering * kr_walk_precision_at(&at, scattering).min_free_path > MIN_THINNING_TO_WARN;
    kr_rgb extinction = interior.medium.absorption + interior.medium.scattering;
    if (interior.is_subsurface)
        found->longest_path =
            kr_max(found->longest_path, kr_max3((float)world->scale / extinction));
}

void kr_check_mean_free_paths(const kr_world *world, const kr_options *options, const char *path) {
    const kr_shape *warned = NULL; /* the instances of one shape are usually listed together */
    for (size_t id = 0; id < world->instances.count; id++) {
        const kr_instance *instance = &world->instances.items[id];
        const kr_shape *shape = instance->shape;
        if (!(instance->traits & KR_IS_SOLID) || shape->kind == KR_SHAPE_STRANDS || shape == warned)
            continue;
        medium_summary found = {0};
        size_t count = shape->kind == KR_SHAPE_MESH ? shape->mesh.triangle_count : 1;
        for (size_t i = 0; i < count; i += 1 + count / CHECKED_TRIANGLES)
            check_point(world, instance, i, &found);
        if (found.longest_path > instance->size)
            kr_warn(options,
                    "%s: objects.%s is %.3g units across, but its subsurface has a mean free path "
                    "of %.3g, so it will look like cloudy glass; subsurface_radius is in the "
                    "scene's units",
                    path, instance->name, instance->size / world->scale,
                    found.longest_path / world->scale);
        if (found.is_thinned)
            kr_warn(options,
                    "%s: objects.%s is over 100,000 times as large as the mean free path inside "
                    "it, and will be too translucent; split it into several objects",
                    path, instance->name);
        warned = found.is_thinned || found.longest_path > instance->size ? shape : warned;
    }
}
