/* A mesh of polygons with its attributes, as a file or a caller gives it, before triangulation. */
#pragma once

#include "geometry/mesh.h"

enum {
    KR_MAX_POLYGON_CORNERS = 16384, /* in one face, because ear clipping takes quadratic time */
    KR_MAX_MESH_CORNERS = 1 << 30   /* in all faces together; it also limits the positions */
};

/* A crease of this sharpness or more stays sharp at every level. */
#define KR_INFINITE_SHARPNESS 10.F

/* A sharp edge of a subdivision surface, or a sharp corner if its two ends are the same. It stays
 * sharp for `sharpness` levels of subdivision (DeRose et al. 1998, "Subdivision Surfaces in
 * Character Animation"). */
typedef struct kr_crease {
    uint32_t ends[2]; /* indices of positions */
    float sharpness;
} kr_crease;

/* A UV set after the first. Every corner has a UV in it. */
typedef struct kr_uv_set {
    size_t count;
    const kr_uv *uvs;
    const uint32_t *indices; /* for each corner; NULL if the mesh lacks the set */
} kr_uv_set;

/* The arrays are read-only views of memory that something else owns.
 *
 * A corner is one vertex of one face. Corners are numbered face after face, and run
 * counter-clockwise as seen from outside. Normals and UVs are face-varying: each corner has its own
 * index for each, as in OBJ and USD. Every face has 3 to KR_MAX_POLYGON_CORNERS corners, and every
 * index is in range. A zeroed struct is an empty mesh. */
typedef struct kr_polygon_mesh {
    size_t position_count, normal_count, uv_count, color_count;
    const kr_packed3 *positions;
    const kr_packed3 *normals; /* they need not be of unit length */
    const kr_uv *uvs;          /* v = 0 is the bottom of an image */
    const kr_packed3 *colors;  /* linear */

    size_t corner_count;
    const uint32_t *position_indices; /* for each corner */
    /* For each corner. These are NULL if the mesh has no normals or no UVs, and hold KR_NO_INDEX at
     * every corner of a face that has none. */
    const uint32_t *normal_indices, *uv_indices;
    const uint32_t *color_indices; /* for each corner; NULL if the mesh has no colours */
    kr_uv_set extra_uv_sets[KR_EXTRA_UV_SETS];
    const kr_vertex_tangents *tangents; /* for each position, or NULL */

    size_t face_count;
    const uint32_t *face_sizes; /* each face's number of corners; NULL if all are triangles */
    const uint32_t *face_slots; /* each face's material slot; NULL if all use slot 0 */
    /* Each face's smoothing group, or NULL if all are 0. Faces without normals get smooth ones,
     * averaged among the faces of their group. Group 0 stays flat. */
    const uint32_t *smoothing_groups;
    /* For each face, or NULL if all are 0. A face with 1 is a hole, which shapes a subdivision
     * surface but is not drawn. */
    const uint32_t *holes;

    size_t crease_count;
    const kr_crease *creases;

    kr_material_slots material_slots;
} kr_polygon_mesh;

/* The number of corners of a face. */
static inline uint32_t kr_polygon_mesh_face_size(const kr_polygon_mesh *polygons, size_t face) {
    return polygons->face_sizes ? polygons->face_sizes[face] : 3;
}

/* The number of triangles in the faces, with the holes: n - 2 for each face of n corners. */
static inline size_t kr_polygon_mesh_triangle_count(const kr_polygon_mesh *polygons) {
    return polygons->corner_count - 2 * polygons->face_count;
}

/* Triangulates the faces in order, and gives smoothing groups their normals. The result lives in
 * `arena` and shares no memory with `polygons`, which may be freed afterwards. */
kr_status kr_polygon_mesh_triangulate(const kr_polygon_mesh *polygons, kr_arena *arena,
                                      kr_mesh *mesh, kr_error *error);
