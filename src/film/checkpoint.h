/* A film on disk, from which a render goes on as if it had never stopped. */
#pragma once

#include "film/film.h"

/* A file, and the render that it belongs to. */
typedef struct kr_checkpoint {
    const char *path;
    const char *scene;    /* as in film/identity.h */
    const char *assets;   /* as in film/asset_listing.h */
    const char *releases; /* as in film/releases.h */
    int64_t seed;
    kr_part part;
} kr_checkpoint;

/* Replaces the file in one step. */
kr_status kr_checkpoint_write(const kr_checkpoint *checkpoint, const kr_film *film,
                              kr_error *error);

/* Fills a new film, unless there is no file, and adds the file's releases to the checkpoint's in
 * memory from `arena`. Refuses a file that is damaged or another render's. */
kr_status kr_checkpoint_read(kr_checkpoint *checkpoint, kr_film *film, kr_arena *arena,
                             kr_error *error);
