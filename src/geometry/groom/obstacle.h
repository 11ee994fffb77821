/* A mesh as a grid of signed distances, for hair to lie on. */
#pragma once

#include "geometry/mesh.h"

typedef struct kr_obstacle {
    kr_vec3 low;
    float cell;
    int size[3];      /* nodes along each axis; zero if the mesh is out of reach */
    float *distances; /* negative inside */
} kr_obstacle;

/* Covers the mesh and `margin` around it, where that is inside `reach`. */
kr_status kr_obstacle_build(kr_obstacle *obstacle, const kr_mesh *mesh, const kr_box *reach,
                            double margin, kr_arena *arena, kr_error *error);

/* Moves a point outward until it is `clearance` from the surface, if it is nearer. */
kr_vec3 kr_obstacle_push(const kr_obstacle *obstacle, kr_vec3 point, float clearance);
