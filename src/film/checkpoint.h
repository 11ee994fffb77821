/* A film on disk, from which a render goes on as if it had never stopped. */
#pragma once

#include "film/film.h"

/* A file, and the render that it belongs to. */
typedef struct kr_checkpoint {
    const char *path;
    const char *scene, *assets; /* as in film/identity.h */
    int64_t seed;
    kr_part part;
} kr_checkpoint;

kr_status kr_checkpoint_write(const kr_checkpoint *checkpoint, const kr_film *film,
                              kr_error *error);

/* Fills a new film, unless there is no file. Refuses one that is damaged or another render's. */
kr_status kr_checkpoint_read(const kr_checkpoint *checkpoint, kr_film *film, kr_error *error);
