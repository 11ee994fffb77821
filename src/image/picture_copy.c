/* Copying a picture, with all that it points to. */
#include "image/texture.h"

#include <string.h>

/* Where copies go, and whether memory has run out. */
typedef struct copier {
    kr_arena *arena;
    bool has_failed;
} copier;

/* NULL stays NULL. */
static void *copy_items(copier *c, const void *items, size_t count, size_t size) {
    void *copy = items ? kr_arena_alloc(c->arena, count, size) : NULL;
    c->has_failed |= items && !copy;
    return copy ? memcpy(copy, items, count * size) : NULL;
}

static const char *copy_text(copier *c, const char *text) {
    return copy_items(c, text, text ? strlen(text) + 1 : 0, 1);
}

static const kr_texture *copy_texture(copier *c, const kr_texture *texture) {
    kr_texture *copy = copy_items(c, texture, 1, sizeof *texture);
    if (!copy)
        return NULL;
    copy->samples = copy_items(c, texture->samples,
                               kr_window_area(&texture->window) * (size_t)texture->channels,
                               kr_texture_sample_size(texture));
    const kr_decoder *decoder = texture->decoder;
    if (decoder)
        copy->decoder = copy_items(
            c, decoder, 1, sizeof *decoder + kr_code_count(decoder->format) * sizeof(float));
    return copy;
}

kr_status kr_picture_copy(const kr_picture *picture, kr_arena *arena, kr_picture *copy,
                          kr_error *error) {
    copier c = {arena, false};
    const size_t channels = (size_t)picture->channel_count;
    kr_attribute *attributes =
        copy_items(&c, picture->attributes, picture->attribute_count, sizeof *attributes);
    *copy = *picture;
    copy->attributes = attributes;
    copy->channel_names = copy_items(&c, picture->channel_names, channels, sizeof(char *));
    copy->is_data = copy_items(&c, picture->is_data, channels, sizeof(bool));
    copy->pixels =
        copy_items(&c, picture->pixels, kr_window_area(&picture->window) * channels, sizeof(float));
    copy->straight = copy_texture(&c, picture->straight);
    copy->main_layer = copy_text(&c, picture->main_layer);
    for (size_t i = 0; copy->channel_names && i < channels; i++)
        copy->channel_names[i] = copy_text(&c, picture->channel_names[i]);
    for (size_t i = 0; attributes && i < picture->attribute_count; i++) {
        attributes[i].name = copy_text(&c, attributes[i].name);
        attributes[i].text = copy_text(&c, attributes[i].text);
    }
    return c.has_failed ? kr_fail_memory(error) : KR_OK;
}
