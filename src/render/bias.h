/* What makes a render other than ground truth, as the attribute keratin:bias names it. */
#pragma once

#include "render/stage.h"

/* The names of the biased options and materials that a stage uses, with commas between, or "none"
 * (docs/rendering.md). The denoiser adds its own name later. NULL if memory runs out. */
const char *kr_bias_list(const kr_stage *stage, kr_arena *arena);
