/* An OBJ file's `l` records as strands. */
#pragma once

#include "geometry/formats/faces.h"

/* Each line is a run of `faces`' corners. `widths` has one for each position, or is NULL. */
kr_status kr_obj_chain_lines(kr_faces *faces, const kr_face *lines, size_t count,
                             const float *widths, kr_strands *strands);
