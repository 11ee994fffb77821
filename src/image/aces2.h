/* The Output Transform of ACES 2, for 100 nits and the primaries of Rec.709. OpenColorIO has it
 * only from version 2.4. */
#pragma once

#include "math/vector.h"

/* From exposed linear Rec.709 to the display's linear light, which is not yet clipped. */
kr_rgb kr_aces2_tone_map(kr_rgb color);
