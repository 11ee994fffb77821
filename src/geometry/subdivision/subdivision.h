/* Subdivision surfaces (Catmull and Clark 1978, "Recursively generated B-spline surfaces on
 * arbitrary topological meshes"; Loop 1987), with semi-sharp creases. A mesh is refined uniformly
 * when it is loaded, so that grooms and lights see the same triangles as rays do. */
#pragma once

#include "geometry/polygon_mesh.h"

enum {
    KR_MAX_SUBDIVISION_LEVELS = 10,
    KR_MAX_SUBDIVIDED_FACES = 1 << 25 /* in one mesh; that many take about 10 GB */
};

typedef enum kr_subdivision_scheme {
    KR_SCHEME_CATMULL_CLARK,
    KR_SCHEME_LOOP,
    KR_SCHEME_BILINEAR
} kr_subdivision_scheme;

/* What an open mesh keeps of its outline. OpenSubdiv calls it vertex boundary interpolation. */
typedef enum kr_subdivision_boundary {
    KR_BOUNDARY_EDGES_AND_CORNERS,
    KR_BOUNDARY_EDGES,
    KR_BOUNDARY_NONE /* the faces that touch it are not drawn */
} kr_subdivision_boundary;

/* Where UVs are interpolated linearly and not smoothed. These are OpenSubdiv's choices of
 * face-varying linear interpolation, in its order. */
typedef enum kr_linear_uvs {
    KR_LINEAR_NONE,
    KR_LINEAR_CORNERS_ONLY,
    KR_LINEAR_CORNERS_PLUS1,
    KR_LINEAR_CORNERS_PLUS2,
    KR_LINEAR_BOUNDARIES,
    KR_LINEAR_ALL
} kr_linear_uvs;

/* How to subdivide a mesh. */
typedef struct kr_subdivision {
    int64_t levels; /* each splits a quad or a triangle into four */
    int scheme;     /* kr_subdivision_scheme */
    int boundary;   /* kr_subdivision_boundary */
    int linear_uvs; /* kr_linear_uvs; it applies to colours too */
} kr_subdivision;

/* Refines a control mesh by one level or more, and moves the vertices onto the limit surface. The
 * result has normals of its own, which are smooth except across creases. It may share the material
 * slots of `cage`. An error has no file. */
kr_status kr_subdivide(const kr_polygon_mesh *cage, const kr_subdivision *settings, kr_arena *arena,
                       kr_polygon_mesh *refined, kr_error *error);
