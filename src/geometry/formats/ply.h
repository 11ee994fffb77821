/* The Polygon File Format (PLY; Turk 1994), in ASCII or in binary of either byte order. A file is a
 * sequence of elements, which are tables whose columns are called properties. docs/ply.md says
 * which of them keratin reads. */
#pragma once

#include "geometry/formats/geometry_file.h"

/* The types of a property's numbers. */
typedef enum kr_ply_type {
    KR_PLY_INT8,
    KR_PLY_UINT8,
    KR_PLY_INT16,
    KR_PLY_UINT16,
    KR_PLY_INT32,
    KR_PLY_UINT32,
    KR_PLY_FLOAT,
    KR_PLY_DOUBLE
} kr_ply_type;

/* One column of an element. */
typedef struct kr_ply_property {
    const char *name;
    kr_ply_type type, length_type;
    bool is_list;      /* each row has a length of `length_type`, and then that many numbers */
    size_t count;      /* of the numbers in all the rows */
    char *values;      /* those numbers, of `type`, in this machine's byte order */
    uint32_t *lengths; /* of each row's list */
} kr_ply_property;

typedef struct kr_ply_element {
    const char *name;
    size_t row_count;
    KR_ARRAY(kr_ply_property) properties;
} kr_ply_element;

/* A parsed file. */
typedef struct kr_ply {
    KR_ARRAY(kr_ply_element) elements;
    const char *basis; /* from the line "obj_info basis NAME"; NULL if there is none */
} kr_ply;

/* Parses the bytes of a file, whose header it rewrites and then points into. `progress` is polled,
 * and may be NULL. */
kr_status kr_ply_parse(const char *path, kr_bytes file, kr_progress *progress, kr_arena *arena,
                       kr_ply *ply, kr_error *error);

/* Finds an element by its name, in any letter case. Returns NULL if there is none. */
const kr_ply_element *kr_ply_element_named(const kr_ply *ply, const char *name);

/* Finds a property by its name, in any letter case. Returns NULL if there is none, or if `element`
 * is NULL. */
const kr_ply_property *kr_ply_property_named(const kr_ply_element *element, const char *name);

/* The number at `index` among all those of a property. */
double kr_ply_value(const kr_ply_property *property, size_t index);

/* The name of each kr_basis in a PLY file, and then NULL. */
extern const char *const kr_ply_basis_names[];

/* Reads the mesh or the strands of a PLY file (ply_geometry.c). */
kr_status kr_ply_read(const kr_geometry_request *request, kr_geometry_file *contents);

/* Reads the element "instance" of a PLY file, which has a transform in each row (ply_instances.c).
 */
kr_status kr_ply_read_transforms(const char *path, kr_arena *arena, kr_transform **transforms,
                                 size_t *count, kr_error *error);

/* Writes transforms as binary PLY (ply_instances.c). */
void kr_ply_write_transforms(FILE *stream, const kr_transform *transforms, size_t count);

/* Writes strands as binary PLY, with all of their attributes (ply_writer.c). */
void kr_ply_write_strands(FILE *stream, const kr_strands *strands);

/* Writes a mesh as binary PLY, with all of its attributes but its smoothing groups. If any face has
 * normals or UVs, all must have them. */
void kr_ply_write_mesh(FILE *stream, const kr_polygon_mesh *mesh);
