/* The folder "assets" beside a saved scene. Each file in it is named by a hash of its contents, so
 * scenes in one folder share what is equal, and never replace what is not. */
#pragma once

#include "schema/document.h"

/* Start from `{scene_path, arena, error}`. The folder is made when it is first needed. */
typedef struct kr_asset_folder {
    const char *scene_path;
    kr_arena *arena;
    kr_error *error;
    kr_names written; /* the index in `names` for each attachment's ID, and for each image's path */
    KR_ARRAY(const char *) names;
} kr_asset_folder;

/* Writes arrays as PLY or as an image, and gives the file's name relative to the scene. */
kr_status kr_asset_folder_add_arrays(kr_asset_folder *folder, const kr_attachment *attachment,
                                     const char **name);

/* Copies an image file or a UDIM set, and gives the copy's name relative to the scene. */
kr_status kr_asset_folder_add_image(kr_asset_folder *folder, const char *path, const char **name);
