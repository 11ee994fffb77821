#include "image/udim_files.h"

#include "base/file.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

/* The most columns, and the most rows, that <UVTILE> can number. */
enum { MAX_UV_TILE = 999 };

/* A file's name, without its folder, split around its token. */
typedef struct name_pattern {
    const char *name, *suffix;
    size_t prefix_length;
    bool is_udim;
    int (*compare)(const char *, const char *, size_t);
} name_pattern;

static const char *find_token(const char *name) {
    const char *udim = strcasestr(name, "<UDIM>");
    return udim ? udim : strcasestr(name, "<UVTILE>");
}

bool kr_udim_is_pattern(const char *path) {
    return find_token(basename(path)) && kr_file_problem(path);
}

/* Reads `prefix` and then a number of up to four digits, and moves past them. Gives 0 if there is
 * no such number. */
static int read_number(const char **text, const char *prefix) {
    size_t length = strlen(prefix);
    size_t digits =
        strncasecmp(*text, prefix, length) == 0 ? strspn(*text + length, "0123456789") : 0;
    if (digits == 0 || digits > 4)
        return 0;
    int number = (int)strtol(*text + length, NULL, 10);
    *text += length + digits;
    return number;
}

/* Whether `name` is a tile of the set. If so, fills in the tile's place. */
static bool match_tile(const name_pattern *pattern, const char *name, kr_udim_file *tile) {
    if (pattern->compare(name, pattern->name, pattern->prefix_length) != 0)
        return false;
    name += pattern->prefix_length;
    if (pattern->is_udim) {
        int index = read_number(&name, "") - KR_FIRST_UDIM;
        *tile = (kr_udim_file){NULL, index % KR_UDIM_COLUMNS, index / KR_UDIM_COLUMNS};
    } else {
        int column = read_number(&name, "u") - 1;
        *tile = (kr_udim_file){NULL, column, read_number(&name, "_v") - 1};
    }
    return tile->column >= 0 && tile->column < MAX_UV_TILE && tile->row >= 0 &&
           tile->row < MAX_UV_TILE &&
           pattern->compare(name, pattern->suffix, strlen(pattern->suffix) + 1) == 0;
}

/* Appends the tiles in `folder`, which is empty or ends with a slash. */
static kr_status list_folder(const char *folder, const name_pattern *pattern, kr_arena *arena,
                             kr_udim_files *files, kr_error *error) {
    DIR *listing = opendir(folder[0] ? folder : ".");
    if (!listing)
        return KR_OK;
    kr_status status = KR_OK;
    for (const struct dirent *entry; status == KR_OK && (entry = readdir(listing));) {
        kr_udim_file tile;
        if (!match_tile(pattern, entry->d_name, &tile))
            continue;
        tile.path = kr_arena_format(arena, "%s%s", folder, entry->d_name);
        status = tile.path ? KR_PUSH(arena, *files, tile, error) : kr_fail_memory(error);
    }
    closedir(listing);
    return status;
}

static int by_path(const void *a, const void *b) {
    return strcmp(((const kr_udim_file *)a)->path, ((const kr_udim_file *)b)->path);
}

kr_status kr_udim_list(const char *pattern, kr_arena *arena, kr_udim_files *files,
                       kr_error *error) {
    const char *name = basename(pattern), *token = find_token(name);
    const char *folder = kr_arena_format(arena, "%.*s", (int)(name - pattern), pattern);
    *files = (kr_udim_files){0};
    if (!folder || !token)
        return folder ? KR_OK : kr_fail_memory(error);
    name_pattern parts = {name, strchr(token, '>') + 1, (size_t)(token - name),
                          strncasecmp(token, "<UD", 3) == 0, strncmp};
    KR_TRY(list_folder(folder, &parts, arena, files, error));
    parts.compare = strncasecmp;
    if (!files->count)
        KR_TRY(list_folder(folder, &parts, arena, files, error));
    if (files->count)
        qsort(files->items, files->count, sizeof *files->items, by_path);
    return KR_OK;
}

kr_status kr_file_list_add_image(kr_file_list *list, const char *path, kr_error *error) {
    if (!list || !kr_udim_is_pattern(path))
        return kr_file_list_add(list, path, error);
    kr_arena scratch = {0};
    kr_udim_files tiles;
    kr_status status = kr_udim_list(path, &scratch, &tiles, error);
    for (size_t i = 0; status == KR_OK && i < tiles.count; i++)
        status = kr_file_list_add(list, tiles.items[i].path, error);
    kr_arena_free(&scratch);
    return status;
}
