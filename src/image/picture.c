#include "image/picture.h"

#include "base/file.h"
#include "base/names.h"
#include "image/channels.h"
#include "image/oiio.h"

#include <stdlib.h>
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

/* A channel outside any layer, such as Z, is a layer of its own. */
static size_t layer_name_length(const char *channel) {
    return strchr(channel, '.') ? kr_layer_name_length(channel) : strlen(channel);
}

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

bool kr_png_keeps(const char *name) {
    static const char *const kept[] = {
        "keratin:fingerprint",   "keratin:assets",  "keratin:seed",
        "keratin:samples_asked", "keratin:denoise", "keratin:bias",
        "keratin:state",         "keratin:part",    "keratin:version"};
    for (size_t i = 0; i < KR_COUNT(kept); i++)
        if (strcmp(name, kept[i]) == 0)
            return true;
    return false;
}

static unsigned char to_byte(float value) {
    return (unsigned char)lrintf(255 * kr_clamp(value, 0, 1));
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const kr_attribute *)a)->name, ((const kr_attribute *)b)->name);
}

/* In the order of their names, however the picture came by them. */
static kr_status label_png(const kr_picture *picture, const kr_encoding *encoding, kr_arena *arena,
                           kr_picture *png, kr_error *error) {
    kr_attribute *items = NULL;
    char *display = NULL;
    KR_TRY(KR_ALLOC(arena, items, picture->attribute_count + 1, error));
    KR_TRY(KR_ALLOC(arena, display, KR_DISPLAY_TEXT_SIZE, error));
    png->attributes = items;
    for (size_t i = 0; i < picture->attribute_count && !picture->is_display; i++)
        if (kr_png_keeps(picture->attributes[i].name))
            items[png->attribute_count++] = picture->attributes[i];
    kr_encoding_describe(encoding, display);
    if (png->attribute_count)
        items[png->attribute_count++] = (kr_attribute){"keratin:display", display, 0};
    qsort(items, png->attribute_count, sizeof *items, by_name);
    return KR_OK;
}

/* PNG's colour is not premultiplied, so alpha is divided out while the values are still linear. */
static kr_status encode_png(const kr_picture *picture, const kr_encoding *encoding, kr_arena *arena,
                            kr_raster *raster, kr_error *error) {
    if (encoding->missing)
        return kr_fail(error, NULL, "%s", encoding->missing);
    size_t area = kr_window_area(&picture->window);
    unsigned char *out = NULL;
    KR_TRY(KR_ALLOC(arena, out, 4 * area, error));
    int width = picture->window.width, height = picture->window.height;
    *raster = (kr_raster){.shape = {.window = {0, 0, width, height, width, height},
                                    .channel_count = 4,
                                    .channel_names = picture->channel_names},
                          .depth = KR_DEPTH_8,
                          .samples = out};

    for (size_t i = 0; i < area; i++) {
        const float *pixel = picture->pixels + i * (size_t)picture->channel_count;
        kr_rgb color = kr_vec(pixel[0], pixel[1], pixel[2]) / (pixel[3] > 0 ? pixel[3] : 1);
        kr_rgb codes = kr_encoding_codes(encoding, color);
        for (int c = 0; c < 3; c++)
            *out++ = to_byte(codes[c]);
        *out++ = to_byte(pixel[3]);
    }
    return label_png(picture, encoding, arena, &raster->shape, error);
}

/* Values past the largest half float would be stored as infinity. */
static kr_status encode_half(const kr_picture *picture, kr_arena *arena, kr_raster *raster,
                             kr_error *error) {
    size_t count = kr_window_area(&picture->window) * (size_t)picture->channel_count;
    float *out = NULL;
    KR_TRY(KR_ALLOC(arena, out, count, error));
    for (size_t i = 0; i < count; i++) {
        bool is_data = picture->is_data && picture->is_data[i % (size_t)picture->channel_count];
        out[i] = is_data ? picture->pixels[i] : kr_clamp(picture->pixels[i], -65504, 65504);
    }
    raster->depth = KR_DEPTH_HALF;
    raster->samples = out;
    return KR_OK;
}

static kr_status check_extension(const char *path, kr_error *error) {
    if (kr_path_has_extension(path, ".exr") || kr_path_has_extension(path, ".png"))
        return KR_OK;
    return kr_fail(error, path, "an output's name must end in .exr or .png");
}

kr_status kr_picture_write(const kr_picture *picture, const char *path, const kr_encoding *encoding,
                           kr_error *error) {
    KR_TRY(check_extension(path, error));
    kr_arena scratch = {0};
    kr_raster raster = {.shape = *picture, .depth = KR_DEPTH_FLOAT, .samples = picture->pixels};
    kr_status status = KR_OK;
    if (kr_path_has_extension(path, ".png"))
        status = encode_png(picture, encoding, &scratch, &raster, error);
    else if (encoding->half)
        status = encode_half(picture, &scratch, &raster, error);
    if (status == KR_OK)
        status = kr_oiio_write(path, &raster, error);
    kr_arena_free(&scratch);
    return status;
}

kr_status kr_picture_check_output(const char *path, kr_error *error) {
    KR_TRY(check_extension(path, error));
    return kr_file_check_writable(path, error);
}
