/* From an image file to a picture: linear Rec.709, premultiplied, with R, G, B and A first. */
#include "image/attributes.h"
#include "image/picture.h"
#include "image/texture.h"
#include "schema/document.h"

#include <string.h>

/* A file whose header has been read and understood. */
typedef struct image_file {
    const char *path;
    kr_raster header;
    kr_channel_layout layout;
    kr_color_encoding encoding;
    kr_arena *arena;
    kr_error *error;
} image_file;

/* Makes an RGBA picture of a texture's texels. */
static kr_status premultiply(const kr_texture *texture, kr_arena *arena, kr_picture *picture,
                             kr_error *error) {
    KR_TRY(kr_picture_alloc(picture, texture->window, 4, arena, error));
    kr_float4 *out = (kr_float4 *)picture->pixels;
    for (int y = 0; y < texture->window.height; y++)
        for (int x = 0; x < texture->window.width; x++)
            *out++ = kr_texture_premultiplied_texel(texture, x, y);
    return KR_OK;
}

kr_status kr_picture_from_srgb(const unsigned char *codes, int width, int height, int channel_count,
                               kr_arena *arena, kr_picture *picture, kr_error *error) {
    KR_TRY(kr_picture_check_array(width, height, channel_count, error));
    kr_texture *texture = NULL;
    KR_TRY(KR_ALLOC(arena, texture, 1, error));
    KR_TRY(kr_texture_from_srgb(codes, (kr_window){0, 0, width, height, width, height},
                                channel_count, arena, texture, error));
    KR_TRY(premultiply(texture, arena, picture, error));
    picture->is_display = true;
    picture->straight = texture;
    return KR_OK;
}

/* Reads a file of integer samples, which gives RGBA and no other layers. */
static kr_status read_integers(const image_file *file, kr_picture *picture) {
    kr_texture *texture = NULL;
    KR_TRY(KR_ALLOC(file->arena, texture, 1, file->error));
    KR_TRY(kr_texture_decode(file->path, &file->layout, &file->encoding, KR_STORE_FLOATS,
                             file->arena, texture, file->error));
    KR_TRY(premultiply(texture, file->arena, picture, file->error));
    picture->is_display =
        file->encoding.transfer != KR_TRANSFER_PQ && file->encoding.transfer != KR_TRANSFER_ACESCCT;
    picture->straight = picture->is_display ? texture : NULL;
    if (!picture->straight)
        kr_arena_release(file->arena, texture->samples);
    return KR_OK;
}

/* Lists the file's channels in the picture's order: R, G, B and A, and then all the others. Returns
 * their number. */
static int order_channels(const image_file *file, int *order) {
    int count = 4;
    memcpy(order, file->layout.color, sizeof file->layout.color);
    order[3] = file->layout.alpha;
    for (int c = 0; c < file->header.metadata.channel_count; c++)
        if (c != order[0] && c != order[1] && c != order[2] && c != order[3])
            order[count++] = c;
    return count;
}

/* Multiplies or divides the picture's colour by its alpha. With `keeps_transparent`, pixels whose
 * alpha is below KR_MIN_ALPHA are left alone. */
static void scale_by_alpha(kr_picture *picture, bool divides, bool keeps_transparent) {
    float *pixel = picture->pixels;
    for (size_t i = 0; i < kr_window_area(&picture->window); i++, pixel += picture->channel_count)
        for (int c = 0; c < 3 && (pixel[3] >= KR_MIN_ALPHA || !keeps_transparent); c++)
            pixel[c] = divides ? pixel[c] / pixel[3] : pixel[c] * pixel[3];
}

/* Converts RGB to premultiplied linear Rec.709. Values that are already linear are converted while
 * still premultiplied, so that a render's pixels stay exact. */
static kr_status convert_main_colors(const image_file *file, kr_picture *picture) {
    bool is_premultiplied = file->header.tags.is_premultiplied;
    bool has_curve = file->encoding.transfer != KR_TRANSFER_LINEAR || file->encoding.icc_profile;
    kr_color_encoding encoding = file->encoding;
    if (file->layout.color[0] == file->layout.color[1])
        encoding.primaries = NULL;
    if (is_premultiplied && has_curve)
        scale_by_alpha(picture, true, true);
    const kr_color_span colors = {picture->pixels,
                                  kr_window_area(&picture->window),
                                  (size_t)picture->channel_count,
                                  {0, 1, 2}};
    KR_TRY(kr_color_convert(file->path, &encoding, &colors, file->error));
    if (!is_premultiplied || has_curve)
        scale_by_alpha(picture, false, is_premultiplied);
    return KR_OK;
}

/* Converts each RGB layer to linear Rec.709, except Cryptomatte layers and those of a part that is
 * marked as data. */
static kr_status convert_layers(const image_file *file, const int *order, kr_picture *picture) {
    const bool *is_data = file->header.metadata.is_data;
    kr_color_span colors = {.pixels = picture->pixels,
                            .count = kr_window_area(&picture->window),
                            .stride = (size_t)picture->channel_count};
    for (int c = 4; c < picture->channel_count; c++)
        if (!is_data[order[c]] && !strcasestr(picture->channel_names[c], "crypto") &&
            kr_channels_find_rgb(picture, c, colors.channels))
            KR_TRY(kr_color_convert(file->path, &file->encoding, &colors, file->error));
    return KR_OK;
}

/* Refuses infinity and NaN in a plain RGBA image. An image with layers may hold them, so that a
 * comparison can report them. */
static kr_status check_finite(const image_file *file, const kr_picture *picture) {
    size_t width = (size_t)picture->window.width;
    for (size_t i = 0; i < 4 * kr_window_area(&picture->window) && picture->channel_count == 4; i++)
        if (!isfinite(picture->pixels[i]))
            return kr_fail(file->error, file->path, "pixel (%zu, %zu) is infinite or not a number",
                           i / 4 % width, i / 4 / width);
    return KR_OK;
}

/* Reads film.crop from a render's recorded scene. Returns false unless it lies within the frame and
 * contains the stored pixels. */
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

/* The part of the frame that a file represents, in which any pixels that it lacks are zero. That is
 * the whole frame, except for a crop that keratin rendered. Tools that trim an EXR's data window
 * keep its metadata, so only the recorded scene can tell a crop from a trimmed render. */
static kr_window intended_window(const kr_picture *p) {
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

/* Reads a file of float samples, with all of its layers. */
static kr_status read_floats(const image_file *file, kr_picture *picture) {
    int order[KR_MAX_IMAGE_CHANNELS + 4], count = order_channels(file, order);
    kr_raster raster;
    KR_TRY(kr_raster_read_channels(file->path, order, count, file->arena, &raster, file->error));
    KR_TRY(kr_raster_fill_window(file->path, intended_window(&raster.metadata), &raster,
                                 file->arena, file->error));
    *picture = raster.metadata;
    picture->pixels = raster.samples;
    memcpy(picture->channel_names, (const char *[]){"R", "G", "B", "A"}, 4 * sizeof(char *));
    for (size_t i = 0; i < kr_window_area(&picture->window) && order[3] == KR_NO_CHANNEL; i++)
        picture->pixels[i * (size_t)count + 3] = 1;
    KR_TRY(convert_main_colors(file, picture));
    KR_TRY(convert_layers(file, order, picture));
    return check_finite(file, picture);
}

static kr_status read_picture(const char *path, bool is_mask, kr_arena *arena, kr_picture *picture,
                              kr_error *error) {
    image_file file = {.path = path, .arena = arena, .error = error};
    KR_TRY(kr_raster_read(path, 0, arena, &file.header, error));
    if (is_mask)
        KR_TRY(kr_picture_refuse_part(&file.header.metadata, path, "the mask", error));
    KR_TRY(kr_channels_find_main(path, &file.header.metadata, arena, &file.layout, error));
    bool has_integers = file.header.depth < KR_DEPTH_HALF;
    if (!is_mask)
        KR_TRY(kr_color_encoding_of_file(path, &file.header.tags, has_integers, &file.encoding,
                                         error));
    KR_TRY(has_integers ? read_integers(&file, picture) : read_floats(&file, picture));
    picture->attributes = file.header.metadata.attributes;
    picture->attribute_count = file.header.metadata.attribute_count;
    picture->main_layer = file.layout.layer[0] ? file.layout.layer : NULL;
    return KR_OK;
}

kr_status kr_picture_read(const char *path, kr_arena *arena, kr_picture *picture, kr_error *error) {
    return kr_memory_for(read_picture(path, false, arena, picture, error), error, "the image %s",
                         path);
}

kr_status kr_picture_read_mask(const char *path, kr_arena *arena, kr_picture *picture,
                               kr_error *error) {
    return kr_memory_for(read_picture(path, true, arena, picture, error), error, "the mask %s",
                         path);
}
