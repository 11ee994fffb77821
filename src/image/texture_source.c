#include "image/texture_source.h"

#include "base/file_version.h"
#include "base/hash.h"
#include "base/memory_file.h"

uint64_t kr_texture_source_version(const kr_texture_source *source) {
    uint64_t version = source->array ? source->array->version : kr_file_version(0, source->file);
    return KR_HASH_VALUE(version, source->color_space);
}

static kr_status load_embedded(const kr_texture_source *source, kr_texture_storage storage,
                               kr_arena *arena, kr_texture *texture, kr_error *error) {
    kr_arena scratch = {0};
    const char *path = NULL;
    kr_status status = kr_memory_file_make(source->array->file, &scratch, &path, error);
    if (status == KR_OK)
        status = kr_texture_load(path, source->color_space, storage, arena, texture, error);
    if (status == KR_ERROR_INPUT)
        snprintf(error->file, sizeof error->file, "%s", source->array->name);
    kr_arena_free(&scratch);
    return status;
}

kr_status kr_texture_source_load(const kr_texture_source *source, kr_texture_storage storage,
                                 kr_arena *arena, kr_texture *texture, kr_error *error) {
    const kr_memory_image *array = source->array;
    const kr_color_space space = source->color_space;
    kr_status status = !array ? kr_texture_load(source->file, space, storage, arena, texture, error)
                       : array->pixels
                           ? kr_texture_from_floats(array->pixels, array->window, array->channels,
                                                    space, arena, texture, error)
                           : load_embedded(source, storage, arena, texture, error);
    return kr_memory_for(status, error, "the texture \"%s\"",
                         !array        ? source->file
                         : array->name ? array->name
                                       : "(an array)");
}
