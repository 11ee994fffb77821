/* Changing a scene by a JSON merge patch (RFC 7396): an object's members are merged one by one,
 * null removes a key, and any other value replaces what was there. */
#pragma once

#include "schema/document.h"

/* Applies a patch, whose files are found from its own folder. As with `--set`, a patched value
 * holds at every frame. One thing goes beyond the RFC: where a patch changes the "type" of a
 * material, an object, a light or the camera, the old keys that the new type does not have are
 * dropped. */
kr_status kr_document_patch(kr_document *scene, const kr_document *patch, kr_error *error);

/* Returns `status`, the result of reading a patched scene. If that is an error at a value that came
 * from the patch, the error is moved to the patch's file and line. */
kr_status kr_patch_locate_error(const kr_document *patch, kr_status status, kr_error *error);
