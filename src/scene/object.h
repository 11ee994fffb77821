/* The parameters of a scene's objects. */
#pragma once

#include "geometry/formats/geometry_file.h"
#include "geometry/groom/groom.h"
#include "geometry/subdivision/subdivision.h"

typedef enum kr_object_kind {
    KR_OBJECT_STRANDS, /* curves from a file or from arrays */
    KR_OBJECT_GROOM,   /* hair that is grown on a surface */
    KR_OBJECT_MESH,
    KR_OBJECT_SPHERE,
    KR_OBJECT_QUAD,
    KR_OBJECT_INSTANCE /* repeats another object */
} kr_object_kind;

/* The cross-section of strands: a tube, or a ribbon that faces each ray. */
typedef enum kr_strand_shape { KR_STRAND_ROUND, KR_STRAND_FLAT } kr_strand_shape;

/* Where a mesh's shading normals come from. */
typedef enum kr_normals { KR_NORMALS_FILE, KR_NORMALS_SMOOTH, KR_NORMALS_FLAT } kr_normals;

/* `items` is NULL if the list was not given. */
typedef struct kr_uv_list {
    kr_uv *items;
    size_t count;
} kr_uv_list;

/* `items` is NULL if the list was not given. */
typedef struct kr_name_list {
    const char **items;
    size_t count;
} kr_name_list;

/* Whether an object may have this transform: it is finite, not too large, and not flat. */
static inline bool kr_transform_is_usable(const kr_transform *t) {
    return kr_transform_mean_scale(t) >= 1 / KR_MAX_COORDINATE &&
           kr_dlength(t->x) + kr_dlength(t->y) + kr_dlength(t->z) + kr_dlength(t->origin) <=
               KR_MAX_COORDINATE;
}

/* The places of an instance's copies. None flattens what it transforms. */
typedef struct kr_transform_list {
    const kr_transform *items;
    size_t count;
} kr_transform_list;

/* Gives the faces of one material slot of a mesh one of the scene's materials. */
typedef struct kr_material_binding {
    const char *slot, *material;
} kr_material_binding;

typedef struct kr_material_bindings {
    kr_material_binding *items;
    size_t count;
} kr_material_bindings;

/* All kinds share this struct, and the fields of other kinds stay zero. Names of objects and
 * materials refer to the scene's entries. */
typedef struct kr_object_params {
    /* An object's version leaves out this first group, so that changing it reads no file again. */
    const char *material;           /* NULL for the default */
    kr_material_bindings materials; /* of a mesh; they come before `material` */
    kr_transform transform;         /* to the scene's coordinates */
    /* The rotations and translations that end a keyframed transform are taken out of `transform`
     * and kept here. They can place a finished shape, whose BVH then lasts between frames. */
    kr_transform motion;
    bool has_motion;
    bool visible; /* if false, it is only there for instances and grooms to use */
    bool visible_to_camera;

    /* Strands and meshes have their geometry from a file or from memory. */
    const char *file;
    kr_alembic_selection selection;
    bool follows_frame; /* the selection's frame is the scene's */
    const kr_strands *strands;
    const kr_polygon_mesh *polygons;

    /* Strands and grooms. */
    kr_uv_list root_uvs;       /* they override the strands' own */
    const char *scalp;         /* the object from whose surface strands take their root UVs */
    int64_t points_per_strand; /* of a PLY file of bare points; -1 if not given */
    double width[2];           /* at the root and the tip; they override the strands' own */
    double taper, taper_start, tolerance;
    int basis; /* kr_basis; it overrides the strands' own */
    int shape; /* kr_strand_shape */

    /* Grooms, and strands that are guides for children. `groom.strands` is then above 0. */
    const char *surface; /* the object that hair grows on */
    const char *guides;  /* the object whose strands it follows */
    kr_name_list avoid;  /* further objects that it lies over */
    kr_name_list faces;  /* the surface's material slots that have hair */
    kr_groom_style groom;

    /* Meshes. */
    int normals; /* kr_normals */
    kr_subdivision subdivision;
    kr_input displacement; /* along the normal, before the transform */

    double radius;                       /* of a sphere */
    double size[2];                      /* of a quad */
    const char *source;                  /* of an instance: the object that it repeats */
    const kr_transform_list *transforms; /* of an instance that makes many copies; otherwise NULL */
} kr_object_params;

/* Whether an object of this kind is made of curves, and not of a surface. */
static inline bool kr_object_has_strands(size_t kind) {
    return kind == KR_OBJECT_STRANDS || kind == KR_OBJECT_GROOM;
}

/* A sphere's transform, from the unit sphere to the scene. */
static inline kr_transform kr_sphere_transform(const kr_object_params *sphere) {
    double radius = sphere->radius;
    return kr_transform_then(kr_scaling((kr_dvec3){radius, radius, radius}), sphere->transform);
}
