/* Meshes and strands from a caller's flat arrays. Everything is validated, and an error names the
 * array and the element, counted from 0. The results are copies, which live in the given arena. */
#pragma once

#include "geometry/polygon_mesh.h"
#include "geometry/strands.h"

/* How many values an attribute of a mesh has. */
typedef enum kr_attribute_rate {
    KR_RATE_VERTEX, /* one for each position */
    KR_RATE_CORNER  /* one for each entry of `indices`; this is also called face-varying */
} kr_attribute_rate;

/* The arrays of a mesh. Only `positions` and `indices` are required. */
typedef struct kr_mesh_source {
    const float *positions; /* x, y and z for each vertex */
    size_t position_count;
    const uint32_t *indices; /* each corner's vertex, face after face, counter-clockwise */
    size_t index_count;
    const uint32_t *face_sizes; /* each face's number of corners; NULL if all are triangles */
    size_t face_count;          /* the length of `face_sizes`; it is ignored if that is NULL */
    const float *normals;       /* x, y and z for each vertex or corner */
    kr_attribute_rate normal_rate;
    const float *uvs; /* u and v for each vertex or corner */
    kr_attribute_rate uv_rate;
    const float *colors; /* linear red, green and blue for each vertex or corner */
    kr_attribute_rate color_rate;
    const float
        *extra_uvs[KR_EXTRA_UV_SETS]; /* the further UV sets, up to the first that is NULL */
    kr_attribute_rate extra_uv_rates[KR_EXTRA_UV_SETS];
    const float *tangents; /* a tangent and a bitangent for each vertex: six numbers */
    const uint32_t *holes; /* for each face, 1 if it is a hole */
    size_t crease_count;
    const uint32_t *crease_ends; /* two vertices for each crease; they are equal for a corner */
    const float *crease_sharpnesses;
    const uint32_t *material_indices;  /* each face's index in `material_names`; NULL for all 0 */
    const char *const *material_names; /* without any, the mesh has one slot, called "" */
    size_t material_count;
} kr_mesh_source;

/* Builds a polygon mesh. `name` says in messages which object is meant, and may be NULL. */
kr_status kr_polygon_mesh_from_arrays(const kr_mesh_source *source, const char *name,
                                      kr_arena *arena, kr_polygon_mesh *polygons, kr_error *error);

/* The arrays of a set of strands. Exactly one of `points` and `double_points` is required. */
typedef struct kr_strands_source {
    const float *points; /* x, y and z for each point, strand after strand, root first */
    /* An alternative to `points`, which keeps its precision far from the origin. */
    const double *double_points;
    size_t point_count; /* of all strands together */
    size_t strand_count;
    const uint32_t *counts; /* each strand's number of points; NULL if all have the same number */
    const float *widths;    /* the diameter at each point */
    const float *colors;    /* linear red, green and blue for each point */
    const float *root_uvs;  /* u and v for each strand */
    kr_basis basis;
} kr_strands_source;

/* Builds strands. `name` says in messages which object is meant, and may be NULL. */
kr_status kr_strands_from_arrays(const kr_strands_source *source, const char *name, kr_arena *arena,
                                 kr_strands *strands, kr_error *error);
