/* Rays, their hits, and surface interactions: where a ray lands in a world, and how the next ray is
 * spawned from there. Everything is in render space unless it says otherwise. */
#pragma once

#include "world/world.h"

/* A primitive ID: it names one triangle, strand segment or quadric of a world. */
typedef struct kr_primitive_id {
    uint32_t instance;  /* the index in the world's instances */
    uint32_t primitive; /* the index of the triangle or segment in its shape; 0 for a quadric */
} kr_primitive_id;

/* The ID that names no primitive. */
#define KR_NO_PRIMITIVE ((kr_primitive_id){KR_NO_INDEX, KR_NO_INDEX})

/* Whether two IDs name the same primitive of the same instance. */
static inline bool kr_primitive_id_equal(kr_primitive_id a, kr_primitive_id b) {
    return a.instance == b.instance && a.primitive == b.primitive;
}

/* Where a thin wall coincides with other faces, light treats them as two layers with a gap of no
 * width between them (volume/coincident_faces.h). This names one of the layers. */
typedef enum kr_coincident_layer {
    KR_COINCIDENT_NONE,
    KR_COINCIDENT_WALL,
    KR_COINCIDENT_FACES
} kr_coincident_layer;

/* Which hair cards a ray can hit. The realtime integrator finds cards apart from other surfaces. */
typedef enum kr_card_filter {
    KR_CARDS_BY_ALPHA_TEST, /* like any surface */
    KR_CARDS_SKIPPED,
    KR_CARDS_ONLY /* every card, whatever its opacity, and no other surface */
} kr_card_filter;

/* A ray, with what intersection needs to know of its path. */
typedef struct kr_ray {
    kr_line line;            /* the direction has unit length */
    float t_max;             /* only hits nearer than this count */
    kr_primitive_id leaving; /* the strand segment that it starts from, or KR_NO_PRIMITIVE */
    bool from_camera;        /* the path has not scattered yet */
    uint8_t cards;           /* a kr_card_filter */
    uint32_t seed;           /* the path's seed for the stochastic alpha test */
    /* The layer that the ray hits at once, if it starts between coincident layers. */
    kr_coincident_layer next_layer;
} kr_ray;

/* In a scene with caustic casters, this many low bits of a path's seed count its vertices, so that
 * each crossing of a partly opaque wall gets a fresh alpha test. A solid's alpha test ignores those
 * bits. */
enum { KR_SEED_VERTEX_BITS = 8 };

/* Returns the seed with its count of vertices advanced by one. */
static inline uint32_t kr_seed_of_next_vertex(uint32_t seed) {
    const uint32_t low = (1U << KR_SEED_VERTEX_BITS) - 1;
    return (seed & ~low) | ((seed + 1) & low);
}

/* Returns a ray that starts on no surface. */
static inline kr_ray kr_ray_from(kr_line line, float t_max, uint32_t seed) {
    return (kr_ray){.line = line, .t_max = t_max, .leaving = KR_NO_PRIMITIVE, .seed = seed};
}

/* Does what kr_ray_from does, in place. Copying a ray that was just written stalls the processor.
 */
static inline void kr_ray_set(kr_ray *ray, kr_vec3 origin, kr_vec3 direction, float t_max,
                              uint32_t seed) {
    ray->line.origin = origin;
    ray->line.direction = direction;
    ray->t_max = t_max;
    ray->leaving = KR_NO_PRIMITIVE;
    ray->from_camera = false;
    ray->cards = KR_CARDS_BY_ALPHA_TEST;
    ray->seed = seed;
    ray->next_layer = KR_COINCIDENT_NONE;
}

/* Whether a ray was spawned from a strand. */
static inline bool kr_ray_leaves_strand(const kr_ray *ray) {
    return ray->leaving.instance != KR_NO_INDEX;
}

/* An intersection as the BVH reports it, before anything is computed for shading. */
typedef struct kr_hit {
    kr_primitive_id id;
    float distance; /* the ray's parameter t at the hit */
    float u, v;     /* barycentrics on a triangle; u runs along a strand's segment */
    /* Where other faces coincide with this one: how much farther off than usual a ray must start,
     * along the normal, to be clear of them too. Otherwise 0. */
    float clearance;
    kr_vec3 normal; /* the geometric normal in object space, not normalised */
} kr_hit;

/* A hit with all that shading needs, like pbrt's SurfaceInteraction. */
typedef struct kr_interaction {
    kr_shape_point point;
    kr_vec3 wo; /* the unit vector back along the ray */
    kr_primitive_id id;
    kr_uv barycentrics; /* on a strand, u runs along the segment; on a quadric, they are unset */
    const kr_instance *instance;
    const kr_material *material; /* NULL on the shape of an area light */
    kr_vec3 origin;              /* the offset origin for rays that leave on the side of `wo` */
    const struct kr_coincident_faces *coincident; /* NULL unless other faces coincide here */
    kr_coincident_layer other_layer; /* the layer across the gap, if this is one of two */
    bool is_gap_behind;              /* that gap is on the side away from `wo` */
    /* The true geometric normal. kr_interaction_smooth may tilt `point.normal` away from it. */
    kr_vec3 face_normal;
    float normal_spread; /* as in geometry/terminator.h; 0 unless the point has been smoothed */
} kr_interaction;

/* Transforms a line from render space to an instance's object space. Distances along it are
 * unchanged. */
static inline kr_line kr_instance_local_line(const kr_instance *instance, kr_line line) {
    if (!instance->is_instanced)
        return line;
    kr_dline moved = kr_dline_transform(&instance->inverse, kr_line_widen(line));
    return (kr_line){kr_narrow(moved.origin), kr_narrow(moved.direction)};
}

/* Returns the most by which rounding blurs the plane of any triangle, in render units. */
static inline float kr_world_max_plane_error(const kr_world *world) {
    const kr_box *box = &world->object_bounds;
    return 4 * KR_ROUNDING *
           kr_max3(kr_max4(kr_abs4(kr_narrow(box->low)), kr_abs4(kr_narrow(box->high))));
}

/* The part of a hit's rounding error along the ray that is also added to its offset along the
 * normal. */
#define KR_NORMAL_OFFSET_FRACTION 0.01F

/* Builds the interaction for a ray's hit. On a mesh or a sphere, the UV and the tangents may be
 * left at zero if the material does not read them (KR_IGNORES_TANGENTS). */
void kr_interaction_at(const kr_world *world, const kr_ray *ray, const kr_hit *hit,
                       kr_interaction *at);

/* Does what kr_interaction_at does, for a hit on a card whose textures are mip-mapped. `footprint`
 * is how far u and v change across a pixel. */
void kr_interaction_at_card(const kr_world *world, const kr_ray *ray, const kr_hit *hit,
                            kr_uv footprint, kr_interaction *at);

/* Returns the tangent at a hit, whether or not its material reads it. */
kr_vec3 kr_interaction_tangent(const kr_interaction *at);

/* Returns a point of a mesh, in render space. On a closed solid, its normals point out of the
 * material, whatever the file says. */
kr_shape_point kr_instance_mesh_point(const kr_instance *instance, size_t triangle,
                                      kr_uv barycentrics);

/* Returns the point of the same triangle or quadric at a small offset along the surface, for finite
 * differences. */
kr_shape_point kr_interaction_nearby(const kr_interaction *at, kr_vec3 offset);

/* Tilts the geometric normal of a smooth-shaded mesh toward the surface that its vertex normals
 * describe, to avoid the shadow terminator (geometry/terminator.h). */
void kr_interaction_smooth(kr_interaction *at);

/* Returns how far to move a ray's origin so that it clears the smooth surface of
 * kr_interaction_smooth. It is zero unless the ray grazes the face. */
kr_vec3 kr_interaction_terminator_offset(const kr_interaction *at, kr_vec3 direction);

/* Whether a ray needs kr_hit_passes_alpha_test at all. */
static inline bool kr_ray_may_pass_surfaces(const kr_world *world, const kr_ray *ray) {
    return world->traits & (KR_HAS_ALPHA_CUTOUT | (ray->from_camera ? KR_CULLS_BACKFACES : 0U));
}

/* The stochastic alpha test, for alpha cutouts: whether a partly opaque surface is there for this
 * ray. The answer is a hash of the ray's seed and the hit. A solid is there, or not, for the whole
 * path. A culled back face is never there. */
bool kr_hit_passes_alpha_test(const kr_world *world, const kr_ray *ray, const kr_hit *hit);

/* Whether a hit is on a strand, and not on a mesh or a quadric. */
static inline bool kr_interaction_on_strand(const kr_interaction *at) {
    return at->instance->shape->kind == KR_SHAPE_STRANDS;
}

/* In what sense the hit is on hair. Unlike the instance's, this is right for each face of a mesh.
 */
static inline kr_hair_kind kr_interaction_hair(const kr_interaction *at) {
    return kr_classify_hair(kr_interaction_on_strand(at), at->material);
}

/* Whether a ray in this direction is transmitted through the surface. It is false on a strand. */
static inline bool kr_interaction_crosses(const kr_interaction *at, kr_vec3 direction) {
    return !kr_interaction_on_strand(at) &&
           (kr_dot(at->point.normal, at->wo) < 0) != (kr_dot(at->point.normal, direction) < 0);
}

/* Spawns a ray from a hit, with its origin offset to avoid self-intersection. On a strand, the ray
 * starts where the last one entered, whatever its direction, and passes through that strand.
 * `t_max` is measured from `at->origin`. */
static inline void kr_interaction_set_ray(const kr_interaction *at, kr_vec3 direction, float t_max,
                                          kr_ray *ray) {
    kr_ray_set(ray, at->origin, direction, t_max, at->point.path.seed);
    if (kr_interaction_on_strand(at)) {
        ray->leaving = at->id;
        return;
    }
    bool starts_behind = kr_interaction_crosses(at, direction);
    if (at->other_layer && starts_behind == at->is_gap_behind) {
        /* Both layers are in one plane, so the ray starts on its other side to meet it again. */
        ray->next_layer = at->other_layer;
        starts_behind = !starts_behind;
    }
    if (starts_behind) {
        ray->line.origin = 2 * at->point.position - at->origin;
        ray->t_max = kr_max(t_max - 4 * kr_length(at->point.position - at->origin), 0);
    }
}

/* Returns the ray that kr_interaction_set_ray spawns. */
static inline kr_ray kr_interaction_spawn_ray(const kr_interaction *at, kr_vec3 direction,
                                              float t_max) {
    kr_ray ray;
    kr_interaction_set_ray(at, direction, t_max, &ray);
    return ray;
}
