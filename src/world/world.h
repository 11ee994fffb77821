/* A scene with its assets loaded and placed, frozen for rendering.
 *
 * All of it is in render space: the scene, moved and scaled so that its hair (or else its smallest
 * solid, or object) is centred on the origin, with a radius between 1 and 2. Floats then hold the
 * same precision, and Embree's arithmetic the same range, whatever the scene's units and position.
 */
#pragma once

#include "base/cache.h"
#include "base/file_list.h"
#include "base/progress.h"
#include "bsdf/bsdf.h"
#include "geometry/quadric.h"
#include "geometry/segments.h"
#include "geometry/shells.h"
#include "scene/description.h"
#include "world/hair.h"

typedef enum kr_shape_kind { KR_SHAPE_STRANDS, KR_SHAPE_MESH, KR_SHAPE_QUADRIC } kr_shape_kind;

/* Geometry as rays meet it. */
typedef struct kr_shape {
    kr_shape_kind kind;
    size_t index;            /* among the world's shapes */
    uint64_t version;        /* is the same only for shapes with the same vertices */
    const kr_shells *shells; /* of a mesh that is solid or casts caustics; otherwise NULL */
    union {
        kr_segments segments;
        kr_mesh mesh;
        kr_quadric quadric;
    };
} kr_shape;

/* One appearance of a shape, with its materials. */
typedef struct kr_instance {
    const kr_shape *shape;
    const char *name;  /* of its object, for messages */
    float size;        /* the longest side of that object's bounds, in render units */
    bool is_instanced; /* if not, the shape is already in render space */
    bool is_stretched; /* `transform` scales some directions noticeably more than others */
    kr_transform transform, inverse; /* from the shape's space to render space, and back */
    const kr_material *materials;    /* NULL for the surface of an area light */
    bool has_slots; /* it has one material for each slot of its mesh, and not one for all */
    size_t material_count;
    const kr_entry *light; /* the area light whose surface this is, or NULL */
    unsigned traits;       /* those that any of its materials has */
    kr_hair_kind hair;     /* for a mesh with several materials, that of its first */
    /* For each shell of a solid mesh: whether it bounds a hollow in another. NULL if none does. */
    const bool *is_cavity;
    bool is_hidden_light;       /* it blocks no ray, and those from the camera do not see it */
    bool is_hidden_from_camera; /* only camera rays pass through it, in its alpha test */
} kr_instance;

typedef struct kr_world {
    kr_transform to_render; /* from the scene's coordinates */
    kr_transform to_scene;  /* the inverse of `to_render` */
    double scale;           /* render units in a scene unit */
    double meters_per_unit; /* of render space */
    kr_box object_bounds;   /* of the objects, without the lights */
    kr_box bounds;          /* of the objects and the area lights */
    kr_box focus;           /* of what needs the most precision; render space is centred on it */
    unsigned traits;        /* those that any material in use has */
    bool has_hidden_lights;
    kr_vec3 up; /* the scene's up axis */
    size_t shape_count;
    KR_ARRAY(kr_instance) instances;
    /* Those of the description, in order. One that was skipped as unused has no model. */
    const kr_material *materials;
    /* For statistics. A shape counts once, however many instances it has. */
    size_t strand_count, point_count, segment_count, triangle_count;
    size_t reused_shapes; /* how many meshes and grooms an earlier update had left in the cache */
} kr_world;

/* What an update needs besides the scene. */
typedef struct kr_world_context {
    kr_cache *cache;           /* holds the textures, materials and shapes of earlier updates */
    kr_arena *arena;           /* owns the world, and keeps its cached resources alive */
    const kr_options *options; /* for warnings and the number of threads */
    kr_file_list *files;       /* gathers the further files that meshes name; may be NULL */
    kr_progress *progress;     /* may be NULL */
    bool skips_unused;         /* leaves out the objects, materials and tiles that no ray meets */
} kr_world_context;

/* Makes the world of a scene, which must outlive it. Whatever has the same version as in an earlier
 * update comes from the cache, and the world is the same as if it had not. An error in the scene
 * has a place but no file (scene/place.h). */
kr_status kr_world_update(kr_world *world, const kr_description *description,
                          const kr_world_context *context, kr_error *error);

/* The material of one primitive of an instance. */
static inline const kr_material *kr_instance_material(const kr_instance *instance,
                                                      size_t primitive) {
    return instance->has_slots ? &instance->materials[instance->shape->mesh.slots[primitive]]
                               : instance->materials;
}

/* Whether a primitive is a triangle of a hair card. */
static inline bool kr_instance_is_card(const kr_instance *instance, size_t primitive) {
    return instance->shape->kind == KR_SHAPE_MESH &&
           kr_instance_material(instance, primitive)->model->is_fiber;
}

/* Takes a vertex of the instance's shape, with a strand's radius in its last lane, to render space.
 */
static inline kr_float4 kr_instance_vertex(const kr_instance *instance, kr_float4 vertex) {
    if (!instance->is_instanced)
        return vertex;
    kr_float4 moved = kr_narrow(kr_transform_point(&instance->transform, kr_widen(vertex)));
    moved[3] = vertex[3] * (float)kr_transform_mean_scale(&instance->transform);
    return moved;
}
