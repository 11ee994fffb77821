/* The releases of keratin that made a checkpoint or a picture, as versions with commas between.
 * Releases may render a scene differently, so a mixture is remembered as one. */
#pragma once

#include "base/arena.h"

/* A stored list; or, if it is empty, the one release that stored none. */
const char *kr_releases_or_first(const char *stored);

/* The list `a`, and then those of `b` that it lacks. NULL if memory runs out. */
const char *kr_releases_join(const char *a, const char *b, kr_arena *arena);
