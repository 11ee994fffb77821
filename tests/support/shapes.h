/* Small meshes, as the text of OBJ files. Indices are relative, so that texts can be joined. */
#pragma once

#include "support/support.h"

/* A box between two corners, with its faces pointing out or in. */
char *box_obj(kr_vec3 low, kr_vec3 high, bool faces_inward);

/* A ball about the origin, with exact normals, `around` faces at its equator and half as many from
 * pole to pole. */
char *ball_obj(double radius, int around, bool faces_inward);

/* The OBJ text of a cube from -1 to 1, with no UVs. */
#define CUBE_OBJ                                                                                   \
    "v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\n"         \
    "f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n"

/* The OBJ text of a square from -1 to 1 that faces +Z, with UVs from 0 to 1. */
#define SQUARE_OBJ                                                                                 \
    "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n"
