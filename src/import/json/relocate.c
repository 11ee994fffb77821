#include "import/json/relocate.h"

#include "base/file.h"
#include "image/udim_files.h"
#include "import/json/dependencies.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The context of `relocate_file`. */
typedef struct relocation {
    const char *origin;
    const char *folder; /* absolute and ending in a slash; NULL to make names absolute */
    kr_arena scratch;
    kr_error *error;
} relocation;

/* Returns `path` relative to `folder`, or NULL if memory runs out. Both must be absolute, with no
 * symbolic links. */
static const char *make_relative(const char *folder, const char *path, kr_arena *arena) {
    size_t shared = 0;
    for (size_t i = 0; folder[i] && folder[i] == path[i]; i++)
        if (folder[i] == '/')
            shared = i + 1;
    const char *relative = path + shared;
    for (const char *slash = folder + shared; relative && (slash = strchr(slash, '/')); slash++)
        relative = kr_arena_format(arena, "../%s", relative);
    return relative;
}

static kr_status relocate_file(void *context, cJSON *file) {
    relocation *r = context;
    char absolute[PATH_MAX];
    const char *path = kr_path_resolve(&r->scratch, r->origin, file->valuestring);
    if (!path)
        return kr_fail_memory(r->error);
    /* A UDIM set has no file of its own name, so only its folder can be looked up. */
    const bool is_set = kr_udim_is_pattern(path);
    const char *existing = is_set ? kr_path_resolve(&r->scratch, path, ".") : path;
    if (!existing || !realpath(existing, absolute))
        return existing ? KR_OK : kr_fail_memory(r->error);
    const char *name =
        is_set ? kr_arena_format(&r->scratch, "%s/%s", absolute, basename(path)) : absolute;
    name = name && r->folder ? make_relative(r->folder, name, &r->scratch) : name;
    return name && cJSON_SetValuestring(file, name) ? KR_OK : kr_fail_memory(r->error);
}

/* Sets the relocation's folder to the one that holds the file `destination`. */
static kr_status find_folder(relocation *r, const char *destination) {
    char absolute[PATH_MAX];
    const char *folder = kr_path_resolve(&r->scratch, destination, ".");
    if (!folder)
        return kr_fail_memory(r->error);
    if (!realpath(folder, absolute))
        return kr_fail(r->error, destination, "cannot find its folder: %s", strerror(errno));
    r->folder = kr_arena_format(&r->scratch, "%s/", strcmp(absolute, "/") == 0 ? "" : absolute);
    return r->folder ? KR_OK : kr_fail_memory(r->error);
}

kr_status kr_json_relocate(cJSON *root, const char *origin, const char *destination,
                           kr_error *error) {
    relocation r = {origin, .error = error};
    kr_status status = destination ? find_folder(&r, destination) : KR_OK;
    if (status == KR_OK)
        status = kr_json_visit_files(root, relocate_file, &r);
    kr_arena_free(&r.scratch);
    return status;
}
