/* Small meshes, as the text of OBJ files. Indices are relative, so that texts can be joined. */
#pragma once

#include "support/support.h"

/* A box between two corners, with its faces pointing out or in. */
char *box_obj(kr_vec3 low, kr_vec3 high, bool faces_inward);

/* A ball about the origin, with exact normals, `around` faces at its equator and half as many from
 * pole to pole. */
char *ball_obj(double radius, int around, bool faces_inward);
