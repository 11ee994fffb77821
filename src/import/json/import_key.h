/* The key "import", with which a scene starts from a glTF, USD or geometry file. */
#pragma once

#include "import/imported_scene.h"
#include "schema/param.h"

/* The type of the key. It has no field, since the import is over before the scene is read. */
extern const kr_type kr_type_import;

/* The extensions of glTF and USD, for messages. */
#define KR_IMPORTED_EXTENSIONS ".gltf, .glb, .usd, .usda, .usdc, .usdz"

/* Whether the path has the extension of glTF or USD. */
bool kr_is_imported_format(const char *path);

/* Makes a scene that only imports the file `path`. Free the document even after a failure. */
kr_status kr_import_document(kr_document *document, const char *path, kr_error *error);

/* Gives the result of the document's "import" at its frame, from its cache if that is current.
 * `owner` keeps the result alive. */
kr_status kr_import_get(const kr_document *document, kr_arena *owner,
                        const kr_imported_scene **result, kr_error *error);

/* Gives the imported scene with the document's own keys merged over it, as a tree that the caller
 * deletes even after a failure (import_merge.c). */
kr_status kr_import_merge(const kr_document *document, const kr_imported_scene *imported,
                          cJSON **merged, kr_error *error);
