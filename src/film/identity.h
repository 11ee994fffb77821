/* What a render was made from, as text: a line "DIGEST NAME" for each thing, with 16 hexadecimal
 * digits in the digest, sorted by name. Two renders agree if the texts do; if not, a line says why.
 */
#pragma once

#include "base/file_list.h"
#include "scene/description.h"

enum { KR_DIGEST_DIGITS = 16, KR_NAME_SIZE = 512 };

/* The scene's keys that decide its samples, but for the seed and their number. Without a
 * description, only what is written. Stored files hold these lines, so their wording must stay. */
kr_status kr_identity_of_scene(const kr_document *document, const kr_description *description,
                               kr_arena *arena, const char **text, kr_error *error);

/* The files' contents. Names are relative to the scene where they can be, so that a project may
 * move. A missing file has the digest 0. */
kr_status kr_identity_of_files(const char *scene_path, const kr_file_list *files, kr_arena *arena,
                               const char **text, kr_error *error);

/* Whether the files are still as such a text has them. */
bool kr_identity_files_hold(const char *scene_path, const char *text);

/* Whether the texts differ; and if so, the first name under which they do. */
bool kr_identity_differs(const char *a, const char *b, char name[KR_NAME_SIZE]);
