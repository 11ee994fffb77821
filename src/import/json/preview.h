/* The default scene in which a groom or a mesh file is rendered on its own. */
#pragma once

#include "schema/document.h"

/* Makes a scene that shows the geometry file `path` under studio lights. Free the document even
 * after a failure. */
kr_status kr_preview_document(kr_document *document, const char *path, kr_error *error);

/* Gives an imported scene the studio's camera if it has none. If it has no lights and
 * `may_add_lights` is set, it also gets the studio's lights and tone map. */
kr_status kr_preview_complete(cJSON *root, bool may_add_lights, kr_error *error);

/* Removes the melanin that a preview's hair has by default, if the user has since given the hair a
 * colour in another way, or a type that has no melanin. Any other document is left as it is. */
void kr_preview_drop_replaced_pigments(kr_document *document);
