/* Deciding which side of a closed mesh is inside its solid.
 *
 * A closed shell holds its material inside, even if its faces point inward, as they do after a
 * mirror is applied in a modeller. The exception is a cavity: a shell that lies within another of
 * the same mesh or material and faces the other way, as the inner wall of a hollow glass does. */
#pragma once

#include "accel/accel.h"

/* Marks the cavities among the shells of the solid meshes. Do this before any path is traced. */
kr_status kr_cavities_find(kr_world *world, const kr_accel *accel, kr_arena *arena,
                           kr_error *error);
