/* Completing a scene's camera from an Alembic file. */
#pragma once

#include "scene/description.h"

/* If the camera has a file, reads it at the scene's frame, and fills in what the scene does not
 * give. The file's horizontal aperture fills the image's width. */
kr_status kr_import_alembic_camera(kr_description *scene, const kr_options *options,
                                   kr_error *error);
