/* Finding the point of a mesh that is closest to a given one, with a bounding volume hierarchy. */
#pragma once

#include "geometry/mesh.h"

/* A balanced tree over a mesh's triangles. */
typedef struct kr_closest_point_tree {
    const kr_mesh *mesh;
    struct kr_tree_triangle *triangles; /* in the order of the leaves */
    struct kr_tree_bounds *bounds;      /* the children of node i are 2 i and 2 i + 1, from 1 */
} kr_closest_point_tree;

/* A point of a mesh. `weights` are as in kr_mesh_point_at. */
typedef struct kr_mesh_location {
    size_t triangle;
    kr_uv weights;
} kr_mesh_location;

/* Builds the tree of a mesh, which must have a triangle, and must outlive the tree. */
kr_status kr_closest_point_tree_build(const kr_mesh *mesh, kr_arena *arena,
                                      kr_closest_point_tree *tree, kr_error *error);

kr_mesh_location kr_closest_point(const kr_closest_point_tree *tree, kr_vec3 query);
