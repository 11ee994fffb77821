/* Allocating pictures, filling them from arrays, and finding their layers and attributes. */
#include "image/picture.h"

#include "base/names.h"
#include "image/attributes.h"
#include "image/channels.h"
#include "image/raster.h"

#include <string.h>

kr_status kr_picture_alloc(kr_picture *picture, kr_window window, int channel_count,
                           kr_arena *arena, kr_error *error) {
    static const char *const rgba[] = {"R", "G", "B", "A"};
    *picture = (kr_picture){.window = window, .channel_count = channel_count};
    KR_TRY(KR_ALLOC(arena, picture->channel_names, (size_t)channel_count, error));
    for (int c = 0; c < 4; c++)
        picture->channel_names[c] = rgba[c];
    return KR_ALLOC(arena, picture->pixels, (size_t)channel_count * kr_window_area(&window), error);
}

kr_status kr_picture_check_array(int width, int height, int channel_count, kr_error *error) {
    if (channel_count < 1 || channel_count > 4)
        return kr_fail(error, NULL, "an image is made from 1 to 4 channels, not %d", channel_count);
    return kr_raster_check_size(NULL, width, height, channel_count, error);
}

kr_status kr_picture_from_array(const float *values, int width, int height, int channel_count,
                                kr_arena *arena, kr_picture *picture, kr_error *error) {
    KR_TRY(kr_picture_check_array(width, height, channel_count, error));
    const kr_window window = {0, 0, width, height, width, height};
    KR_TRY(kr_picture_alloc(picture, window, 4, arena, error));
    bool is_grey = channel_count < 3, has_alpha = channel_count % 2 == 0;
    float *pixel = picture->pixels;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++, values += channel_count, pixel += 4) {
            for (int c = 0; c < channel_count; c++)
                if (!isfinite(values[c]))
                    return kr_fail(error, NULL, "pixel (%d, %d) is infinite or not a number", x, y);
            for (int c = 0; c < 3; c++)
                pixel[c] = values[is_grey ? 0 : c];
            pixel[3] = has_alpha ? values[channel_count - 1] : 1;
        }
    return KR_OK;
}

/* The length of the name of a channel's layer. A top-level channel, such as Z, is a layer of its
 * own. */
static size_t layer_name_length(const char *channel) {
    return strchr(channel, '.') ? kr_layer_name_length(channel) : strlen(channel);
}

/* Fails because the picture has no layer `name`, and suggests the nearest that it has. */
static kr_status fail_layer(const kr_picture *picture, const char *name, kr_arena *arena,
                            kr_error *error) {
    kr_suggestion suggestion = {.typed = name};
    const char *last = "";
    for (int c = 4; c < picture->channel_count; c++) {
        const char *channel = picture->channel_names[c];
        const char *layer =
            kr_arena_format(arena, "%.*s", (int)layer_name_length(channel), channel);
        if (!layer)
            return kr_fail_memory(error);
        if (strcmp(layer, last) != 0)
            kr_suggestion_offer(&suggestion, last = layer);
    }
    return kr_fail(error, NULL, "the image has no layer \"%s\"%s", name,
                   kr_suggestion_advice(&suggestion));
}

kr_status kr_picture_layer(const kr_picture *picture, const char *name, kr_arena *arena,
                           kr_picture *layer, kr_error *error) {
    size_t length = strlen(name), found[3] = {0, 1, 2};
    size_t count = picture->main_layer && strcmp(name, picture->main_layer) == 0 ? 3 : 0;
    for (size_t c = 4; c < (size_t)picture->channel_count && count < 3; c++) {
        const char *channel = picture->channel_names[c];
        if (layer_name_length(channel) == length && strncmp(channel, name, length) == 0)
            found[count++] = c;
    }
    if (count == 0)
        return fail_layer(picture, name, arena, error);
    KR_TRY(kr_picture_alloc(layer, picture->window, 4, arena, error));
    for (size_t i = 0; i < kr_window_area(&picture->window); i++) {
        for (size_t c = 0; c < 3; c++)
            layer->pixels[4 * i + c] =
                picture->pixels[i * (size_t)picture->channel_count + found[count == 3 ? c : 0]];
        layer->pixels[4 * i + 3] = 1;
    }
    return KR_OK;
}

const kr_attribute *kr_picture_attribute(const kr_picture *picture, const char *name) {
    for (size_t i = 0; i < picture->attribute_count; i++)
        if (strcmp(picture->attributes[i].name, name) == 0)
            return &picture->attributes[i];
    return NULL;
}

kr_status kr_picture_refuse_part(const kr_picture *picture, const char *path, const char *noun,
                                 kr_error *error) {
    if (!kr_picture_attribute(picture, KR_PART_WINDOW_ATTRIBUTE))
        return KR_OK;
    return kr_fail(error, path,
                   "%s is part %s of a render, and holds only its own tiles; join the parts with "
                   "`keratin merge` first",
                   noun, kr_attribute_text(picture, "keratin:part"));
}
