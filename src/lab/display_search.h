/* Finding the tone map and the exposure that a picture was displayed with. */
#pragma once

#include "lab/alignment.h"

/* The encoding under which the side that is displayed looks most like the other, a screenshot. It
 * has that side's own tone map, a built-in one or a view of the user's config, which lasts as long
 * as `arena`. The tone map or the exposure is left as it is unless changing both does clearly
 * better. `*share_left` is the error under that encoding, as a share of the error under the side's
 * own. `is_close` tells whether it fits as the right one would. */
kr_status kr_search_display(const kr_alignment *alignment, kr_arena *arena, kr_encoding *found,
                            double *share_left, bool *is_close, kr_error *error);

/* For two pictures of floats: the built-in tone map that the test has already been through, with
 * the exposure of `encoding`, or NULL if there is none. */
kr_status kr_search_applied_tone_map(const kr_alignment *alignment, const kr_encoding *encoding,
                                     kr_arena *arena, const kr_tone_map **found, kr_error *error);
