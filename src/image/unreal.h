/* Unreal Engine's filmic tonemapper (versions 4.15 to 5), with its default settings. */
#pragma once

#include "math/vector.h"

/* From exposed linear Rec.709 to an sRGB display's linear light, which is not yet clipped. */
kr_rgb kr_unreal_tone_map(kr_rgb color);
