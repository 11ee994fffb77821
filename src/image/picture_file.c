/* From an image file to a picture: linear Rec.709, premultiplied, with R, G, B and A first. */
#include "image/attributes.h"
#include "image/picture.h"
#include "image/texture.h"
#include "schema/document.h"

#include <string.h>

/* A file whose header has been read and understood. */
typedef struct source {
    const char *path;
    kr_raster header;
    kr_channel_layout layout;
    kr_color_encoding encoding;
    kr_arena *arena;
    kr_error *error;
} source;

static kr_status read_integers(const source *s, kr_picture *picture) {
    kr_texture *texture = NULL;
    KR_TRY(KR_ALLOC(s->arena, texture, 1, s->error));
    KR_TRY(kr_texture_decode(s->path, &s->layout, &s->encoding, s->arena, texture, s->error));
    KR_TRY(kr_picture_alloc(picture, texture->window, 4, s->arena, s->error));
    kr_float4 *out = (kr_float4 *)picture->pixels;
    for (int y = 0; y < texture->window.height; y++)
        for (int x = 0; x < texture->window.width; x++)
            *out++ = kr_texture_premultiplied_texel(texture, x, y);
    picture->is_display =
        s->encoding.transfer != KR_TRANSFER_PQ && s->encoding.transfer != KR_TRANSFER_ACESCCT;
    picture->straight = picture->is_display ? texture : NULL;
    if (!picture->straight)
        kr_arena_release(s->arena, texture->samples);
    return KR_OK;
}

/* The picture's four channels, and then all the others. Returns their number. */
static int order_channels(const source *s, int *order) {
    int count = 4;
    memcpy(order, s->layout.color, sizeof s->layout.color);
    order[3] = s->layout.alpha;
    for (int c = 0; c < s->header.shape.channel_count; c++)
        if (c != order[0] && c != order[1] && c != order[2] && c != order[3])
            order[count++] = c;
    return count;
}

/* Multiplies or divides the picture's colour by its alpha. */
static void scale_by_alpha(kr_picture *picture, bool divides, bool keeps_transparent) {
    float *pixel = picture->pixels;
    for (size_t i = 0; i < kr_window_area(&picture->window); i++, pixel += picture->channel_count)
        for (int c = 0; c < 3 && (pixel[3] >= KR_MIN_ALPHA || !keeps_transparent); c++)
            pixel[c] = divides ? pixel[c] / pixel[3] : pixel[c] * pixel[3];
}

/* Linear values are converted while premultiplied, so that those of a render stay exact. */
static kr_status convert_main_colors(const source *s, kr_picture *picture) {
    bool is_premultiplied = s->header.tags.is_premultiplied;
    bool has_curve = s->encoding.transfer != KR_TRANSFER_LINEAR || s->encoding.icc_profile;
    kr_color_encoding encoding = s->encoding;
    if (s->layout.color[0] == s->layout.color[1])
        encoding.primaries = NULL;
    if (is_premultiplied && has_curve)
        scale_by_alpha(picture, true, true);
    const kr_color_span colors = {picture->pixels,
                                  kr_window_area(&picture->window),
                                  (size_t)picture->channel_count,
                                  {0, 1, 2}};
    KR_TRY(kr_color_convert(s->path, &encoding, &colors, s->error));
    if (!is_premultiplied || has_curve)
        scale_by_alpha(picture, false, is_premultiplied);
    return KR_OK;
}

/* Layers of R, G and B are colours, but for Cryptomatte's and those of a part marked as data. */
static kr_status convert_layers(const source *s, const int *order, kr_picture *picture) {
    const bool *is_data = s->header.shape.is_data;
    kr_color_span colors = {.pixels = picture->pixels,
                            .count = kr_window_area(&picture->window),
                            .stride = (size_t)picture->channel_count};
    for (int c = 4; c < picture->channel_count; c++)
        if (!is_data[order[c]] && !strcasestr(picture->channel_names[c], "crypto") &&
            kr_channels_find_rgb(picture, c, colors.channels))
            KR_TRY(kr_color_convert(s->path, &s->encoding, &colors, s->error));
    return KR_OK;
}

/* A render with layers may hold such values, and a comparison reports them. */
static kr_status check_finite(const source *s, const kr_picture *picture) {
    size_t width = (size_t)picture->window.width;
    for (size_t i = 0; i < 4 * kr_window_area(&picture->window) && picture->channel_count == 4; i++)
        if (!isfinite(picture->pixels[i]))
            return kr_fail(s->error, s->path, "pixel (%zu, %zu) is infinite or not a number",
                           i / 4 % width, i / 4 / width);
    return KR_OK;
}

/* The crop in a render's scene. Returns false unless it is a crop of the picture's frame. */
static bool read_crop(const cJSON *edges, const kr_window *stored, kr_window *crop) {
    double x0 = cJSON_GetNumberValue(cJSON_GetArrayItem(edges, 0));
    double y0 = cJSON_GetNumberValue(cJSON_GetArrayItem(edges, 1));
    double x1 = cJSON_GetNumberValue(cJSON_GetArrayItem(edges, 2));
    double y1 = cJSON_GetNumberValue(cJSON_GetArrayItem(edges, 3));
    if (!(x0 >= 0 && x0 <= stored->x && x1 >= stored->x + stored->width &&
          x1 <= stored->frame_width && y0 >= 0 && y0 <= stored->y &&
          y1 >= stored->y + stored->height && y1 <= stored->frame_height))
        return false;
    *crop = (kr_window){(int)x0,
                        (int)y0,
                        (int)x1 - (int)x0,
                        (int)y1 - (int)y0,
                        stored->frame_width,
                        stored->frame_height};
    return true;
}

/* The part of the frame that a file speaks for, and is empty in wherever it has no pixels. That is
 * the whole frame, except in a crop that keratin rendered. Tools that trim a file keep its
 * metadata, so only the scene in it tells a crop from a trimmed render. */
static kr_window meant_window(const kr_picture *p) {
    const kr_window *stored = &p->window;
    kr_window window = {
        0, 0, stored->frame_width, stored->frame_height, stored->frame_width, stored->frame_height};
    if (!kr_picture_attribute(p, "keratin:format") || memcmp(stored, &window, sizeof window) == 0)
        return window;
    const char *text = kr_attribute_text(p, "keratin:scene");
    cJSON *scene = cJSON_Parse(text);
    const cJSON *edges = kr_json_get(kr_json_get(scene, "film"), "crop");
    bool is_unknown = !scene || strstr(text, "\"film.crop"); /* such a track animates it */
    if (is_unknown || (edges && !read_crop(edges, stored, &window)))
        window = *stored;
    cJSON_Delete(scene);
    return window;
}

static kr_status read_floats(const source *s, kr_picture *picture) {
    int order[KR_MAX_IMAGE_CHANNELS + 4], count = order_channels(s, order);
    kr_raster raster;
    KR_TRY(kr_raster_read_channels(s->path, order, count, s->arena, &raster, s->error));
    KR_TRY(
        kr_raster_fill_window(s->path, meant_window(&raster.shape), &raster, s->arena, s->error));
    *picture = raster.shape;
    picture->pixels = raster.samples;
    memcpy(picture->channel_names, (const char *[]){"R", "G", "B", "A"}, 4 * sizeof(char *));
    for (size_t i = 0; i < kr_window_area(&picture->window) && order[3] == KR_NO_CHANNEL; i++)
        picture->pixels[i * (size_t)count + 3] = 1;
    KR_TRY(convert_main_colors(s, picture));
    KR_TRY(convert_layers(s, order, picture));
    return check_finite(s, picture);
}

static kr_status read_picture(const char *path, bool is_mask, kr_arena *arena, kr_picture *picture,
                              kr_error *error) {
    source s = {.path = path, .arena = arena, .error = error};
    KR_TRY(kr_raster_read(path, 0, arena, &s.header, error));
    KR_TRY(kr_channels_find_main(path, &s.header.shape, arena, &s.layout, error));
    bool has_integers = s.header.depth < KR_DEPTH_HALF;
    if (!is_mask)
        KR_TRY(kr_color_encoding_of_file(path, &s.header.tags, has_integers, &s.encoding, error));
    KR_TRY(has_integers ? read_integers(&s, picture) : read_floats(&s, picture));
    picture->attributes = s.header.shape.attributes;
    picture->attribute_count = s.header.shape.attribute_count;
    picture->main_layer = s.layout.layer[0] ? s.layout.layer : NULL;
    return KR_OK;
}

kr_status kr_picture_read(const char *path, kr_arena *arena, kr_picture *picture, kr_error *error) {
    return read_picture(path, false, arena, picture, error);
}

kr_status kr_picture_read_mask(const char *path, kr_arena *arena, kr_picture *picture,
                               kr_error *error) {
    return read_picture(path, true, arena, picture, error);
}
