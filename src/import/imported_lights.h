/* Adjusting the lights of an imported scene as a whole. */
#pragma once

#include "import/imported_scene.h"

/* Multiplies the lights by `scale`, which is NaN if the scene gives none. If they would then leave
 * a PNG blank white, and the file sets no exposure, this sets one, as a camera's meter would. That
 * does not change an EXR's pixels. */
kr_status kr_imported_adjust_lights(kr_imported_scene *scene, double scale);
