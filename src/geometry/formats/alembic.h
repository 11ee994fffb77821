/* Reading Alembic's curves, polygon meshes and cameras at one frame, each placed by the transforms
 * above it. */
#pragma once

#include "geometry/formats/geometry_file.h"
#include "geometry/formats/ogawa.h"

/* Reads the objects that the request selects. All curves become one set of strands, and all meshes
 * become one polygon mesh. */
kr_status kr_alembic_read(const kr_geometry_request *request, kr_geometry_file *contents);

/* The rest is for the files that implement it. */

/* An object of curves or polygons that the request has chosen. */
typedef struct kr_abc_shape {
    const char *path;
    kr_abc_node object;
    kr_abc_node geometry; /* its ".geom" compound */
    kr_abc_node
        transform_schema;   /* the schema of the nearest transform, where Maya puts attributes */
    kr_transform transform; /* from the object's space to the file's */
    double time;            /* at which to read its geometry, in seconds */
    bool is_subdivided;     /* it is a subdivision surface */
} kr_abc_shape;

typedef KR_ARRAY(kr_abc_shape) kr_abc_shapes;

/* The state of reading one file. */
typedef struct kr_alembic {
    kr_abc_archive archive;
    const kr_geometry_request *request;
    kr_arena scratch;
    kr_abc_shapes curves, meshes;
    kr_abc_shapes absent_curves, absent_meshes; /* hidden or empty at this frame */
} kr_alembic;

/* Lets the caller cancel a long read. Call it with the index of each curve or face: it polls the
 * request's progress once in a few thousand. */
static inline kr_status kr_alembic_poll(const kr_alembic *file, size_t index) {
    enum { ITEMS_PER_POLL = 4096 };
    const kr_geometry_request *request = file->request;
    return index % ITEMS_PER_POLL ? KR_OK : kr_progress_check(request->progress, 0, request->error);
}

/* Gathers the file's `curves`, of which there must be some, into the contents' strands. */
kr_status kr_alembic_curves(kr_alembic *file, kr_geometry_file *contents);

/* Gathers the file's `meshes` into one. Its `absent_meshes` add only their material slots. */
kr_status kr_alembic_meshes(kr_alembic *file, kr_polygon_mesh *polygons);

/* Reads a camera object, unless the contents have a better one. `is_named` says that the user chose
 * it by name. */
kr_status kr_alembic_camera(kr_alembic *file, const kr_abc_shape *shape, bool is_named,
                            kr_geometry_file *contents);

/* Reads the transform in `schema` and composes it with `transform`, which is that of the objects
 * above it. */
kr_status kr_abc_apply_transform(kr_abc_archive *archive, kr_abc_node schema,
                                 kr_transform *transform);

/* A list of attributes' names, in order of preference. */
#define KR_ABC_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The first of `names` that the shape has, or that its transform has if `is_inherited`. Its items
 * have at least `extent` numbers. Empty if there is none. */
kr_abc_array kr_abc_find_attribute(kr_abc_archive *archive, const kr_abc_shape *shape,
                                   const char *const *names, size_t extent, bool is_inherited);

/* Whether Blender wrote the file. */
bool kr_abc_is_from_blender(const kr_abc_archive *archive);

/* Whether these curves, in a file from Blender, are particle hair whose emitter alone is hidden.
 * `parent` is the compound of the properties of the transform above them. */
bool kr_abc_has_hidden_emitter(kr_abc_archive *archive, kr_abc_node parent, kr_abc_node geometry);

/* The time at which a file from Blender keeps a visible shape's geometry for the archive's time.
 * `parent` is the compound of the properties of the transform above it. */
double kr_abc_blender_time(kr_abc_archive *archive, kr_abc_node parent, kr_abc_node geometry);

/* Warns of the objects that were left out, and of a frame outside the file's animation. */
void kr_alembic_warn(const kr_alembic *file, const kr_geometry_file *contents);
