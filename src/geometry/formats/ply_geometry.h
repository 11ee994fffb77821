/* What the files that make meshes and strands from PLY share. */
#pragma once

#include "geometry/arrays.h"
#include "geometry/formats/ply.h"

/* The state of one call of kr_ply_read. */
typedef struct kr_ply_reader {
    const kr_geometry_request *request;
    kr_error *error;
    kr_arena scratch; /* owns the arrays that are gathered */
    kr_ply ply;
    const kr_ply_element *vertices;
} kr_ply_reader;

/* Finds a property that has one number in each row. */
static inline const kr_ply_property *kr_ply_find_scalar(const kr_ply_element *element,
                                                        const char *name) {
    const kr_ply_property *property = kr_ply_property_named(element, name);
    return property && !property->is_list ? property : NULL;
}

/* Finds a property that has a list in each row. */
static inline const kr_ply_property *kr_ply_find_list(const kr_ply_element *element,
                                                      const char *name) {
    const kr_ply_property *property = kr_ply_property_named(element, name);
    return property && property->is_list ? property : NULL;
}

/* A number that is too large for a float becomes infinite, and is refused later. */
static inline float kr_ply_narrow(double value) {
    return fabs(value) > KR_MAX_COORDINATE ? INFINITY : (float)value;
}

/* Interleaves the properties in `names`, which ends with NULL. If one is missing, or if an earlier
 * call has filled `*values`, that is left as it is. */
kr_status kr_ply_gather(kr_ply_reader *r, const kr_ply_element *element, const char *const *names,
                        const float **values);

/* Calls kr_ply_gather with the names that follow `values`. */
#define KR_PLY_GATHER(r, element, values, ...)                                                     \
    kr_ply_gather(r, element, (const char *[]){__VA_ARGS__, NULL}, values)

/* Gathers UVs, under any of the names that exporters have for them. */
kr_status kr_ply_gather_uvs(kr_ply_reader *r, const kr_ply_element *element, const float **uvs);

/* Gathers linear colours. Those of 8 or 16 bits are sRGB codes, and floats are linear already. */
kr_status kr_ply_gather_colors(kr_ply_reader *r, const kr_ply_element *element,
                               const float **colors);

/* Converts a property of counts or indices, and adds `offset` to each. NULL stays NULL. */
kr_status kr_ply_gather_integers(kr_ply_reader *r, const kr_ply_property *property, uint32_t offset,
                                 const uint32_t **integers);

/* Makes the mesh of a file that has faces (ply_mesh.c). */
kr_status kr_ply_make_mesh(kr_ply_reader *r, const kr_ply_element *faces,
                           kr_polygon_mesh *polygons);

/* Makes strands of a file's vertices (ply_strands.c). */
kr_status kr_ply_make_strands(kr_ply_reader *r, kr_strands *strands);
