#include "api/asset_folder.h"

#include "base/folder.h"
#include "base/hash.h"
#include "geometry/formats/ply.h"
#include "geometry/formats/strand_file.h"
#include "image/input.h"
#include "image/udim_files.h"
#include "import/arrays.h"
#include "scene/object.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define FOLDER "assets"

enum { MAX_EXTENSION_LENGTH = 8 };

/* Gives the path at which to write the file `name`, which is NULL if memory ran out. */
static kr_status prepare_path(const kr_asset_folder *f, const char *name, const char **path) {
    const char *folder = kr_path_resolve(f->arena, f->scene_path, FOLDER);
    *path = name ? kr_path_resolve(f->arena, f->scene_path, name) : NULL;
    return *path && folder ? kr_folder_make(folder, f->error) : kr_fail_memory(f->error);
}

/* Whether `key` has been written already. If so, gives its name. */
static bool find_name(const kr_asset_folder *f, const char *key, const char **name) {
    const size_t index = kr_names_find(&f->written, key);
    *name = index < f->names.count ? f->names.items[index] : NULL;
    return *name;
}

static kr_status remember_name(kr_asset_folder *f, const char *key, const char *name) {
    KR_TRY(name ? KR_PUSH(f->arena, f->names, name, f->error) : kr_fail_memory(f->error));
    return kr_names_add(&f->written, f->arena, key, f->names.count - 1, f->error);
}

/* The extension of a name that another program chose, with its dot, if it is a plain one. */
static const char *extension_of(const char *name) {
    const char *dot = strrchr(name, '.');
    size_t length = 0;
    while (dot && isalnum((unsigned char)dot[length + 1]))
        length++;
    return length && length <= MAX_EXTENSION_LENGTH && !dot[length + 1] ? dot : "";
}

/* `tile` is empty, or a dot and then a tile's place or a token. */
static const char *image_name(const kr_asset_folder *f, uint64_t hash, const char *tile,
                              const char *original) {
    return kr_arena_format(f->arena, FOLDER "/texture-%016" PRIx64 "%s%s", hash, tile,
                           extension_of(original));
}

static kr_status write_image_file(const kr_asset_folder *f, const char *name, kr_bytes bytes) {
    const char *path = NULL;
    KR_TRY(prepare_path(f, name, &path));
    return kr_file_write(path, bytes.data, bytes.size, f->error);
}

static kr_status write_memory_image(const kr_asset_folder *f, const kr_memory_image *image,
                                    const char **name) {
    static const char *channels[] = {"R", "G", "B", "A"};
    const char *original = image->pixels  ? ".exr"
                           : image->tiles ? image->tiles->name
                                          : image->name,
               *path = NULL;
    *name = image_name(f, image->version, image->tiles ? ".<UDIM>" : "", original);
    for (size_t i = 0; image->tiles && i < image->tile_count; i++) {
        char tile[16];
        snprintf(tile, sizeof tile, ".%d", image->tiles[i].udim);
        KR_TRY(write_image_file(f, image_name(f, image->version, tile, original),
                                image->tiles[i].file));
    }
    if (!image->pixels)
        return image->tiles ? KR_OK : write_image_file(f, *name, image->file);
    const kr_picture picture = {image->window, image->channels, channels,
                                .pixels = (float *)image->pixels};
    KR_TRY(prepare_path(f, *name, &path));
    return kr_picture_write(&picture, path, &(kr_encoding){0}, f->error);
}

static void print_geometry(FILE *stream, const void *context) {
    const kr_attachment *attachment = context;
    const kr_transform_list *list = attachment->data;
    if (attachment->type == &kr_type_mesh_arrays)
        kr_ply_write_mesh(stream, attachment->data);
    else if (attachment->type == &kr_type_strand_arrays)
        kr_ply_write_strands(stream, attachment->data);
    else
        kr_ply_write_transforms(stream, list->items, list->count);
}

kr_status kr_asset_folder_add_arrays(kr_asset_folder *f, const kr_attachment *attachment,
                                     const char **name) {
    if (find_name(f, attachment->id, name))
        return KR_OK;
    if (attachment->type == &kr_type_memory_image) {
        KR_TRY(write_memory_image(f, attachment->data, name));
    } else {
        const char *kind =
                       attachment->type == &kr_type_mesh_arrays ? "mesh" : attachment->type->name,
                   *path = NULL;
        *name = kr_arena_format(f->arena, FOLDER "/%s-%s.ply", kind, attachment->id);
        KR_TRY(prepare_path(f, *name, &path));
        KR_TRY(kr_file_write_stream(path, print_geometry, attachment, f->error));
    }
    return remember_name(f, attachment->id, *name);
}

/* Continues `*hash` with a file's contents. Unless `name` is NULL, the file is then written under
 * it. */
static kr_status hash_or_copy(const kr_asset_folder *f, const char *path, uint64_t *hash,
                              const char *name) {
    kr_bytes bytes;
    KR_TRY(kr_file_read(path, KR_MAX_BINARY_BYTES, f->arena, &bytes, f->error));
    *hash = kr_hash_bytes(*hash, bytes.data, bytes.size);
    kr_status status = name ? write_image_file(f, name, bytes) : KR_OK;
    kr_arena_release(f->arena, bytes.data);
    return status;
}

kr_status kr_asset_folder_add_image(kr_asset_folder *f, const char *path, const char **name) {
    if (find_name(f, path, name))
        return KR_OK;
    const bool is_set = kr_udim_is_pattern(path);
    kr_udim_files files = {&(kr_udim_file){.path = path}, 1, 1};
    if (is_set)
        KR_TRY(kr_udim_list(path, f->arena, &files, f->error));
    uint64_t hash = 0, unused = 0;
    for (const kr_udim_file *file = files.items; file != files.items + files.count; file++) {
        hash = KR_HASH_VALUE(KR_HASH_VALUE(hash, file->column), file->row);
        KR_TRY(hash_or_copy(f, file->path, &hash, NULL));
    }
    for (const kr_udim_file *file = files.items; file != files.items + files.count; file++) {
        char tile[32] = "";
        if (is_set)
            snprintf(tile, sizeof tile, ".u%d_v%d", file->column + 1, file->row + 1);
        const char *own = image_name(f, hash, tile, path);
        KR_TRY(own ? hash_or_copy(f, file->path, &unused, own) : kr_fail_memory(f->error));
    }
    *name = image_name(f, hash, is_set ? ".<UVTILE>" : "", path);
    return remember_name(f, path, *name);
}
