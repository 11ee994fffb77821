/* Blender's AgX view for an sRGB display, by Troy Sobotka, Eary Chow, Mark Faderbauer and Sakari
 * Kapanen. */
#pragma once

#include "image/ocio.h"

/* Makes a processor from linear Rec.709 to sRGB codes. */
kr_status kr_agx_create(kr_ocio_processor **processor, kr_error *error);
