/* One picture from several EXRs: the parts of a render, or whole renders with different seeds. */
#pragma once

#include "image/picture.h"

/* Holds two of them in memory at a time. The result is not yet denoised. */
kr_status kr_merge(const char *const *paths, size_t count, const kr_options *options,
                   kr_arena *arena, kr_picture *result, kr_error *error);

/* Mixes `other` into `mean`, which has the same channels, in proportion to their samples. */
void kr_merge_average(const kr_picture *mean, const kr_picture *other);

/* Whether two pictures have the same window, and the same channels in the same order. */
bool kr_have_same_layout(const kr_picture *a, const kr_picture *b);
