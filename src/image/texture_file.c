/* From an image file to a texture: its channels, its frame, its alpha and its colour space. */
#include "image/attributes.h"
#include "image/texture.h"

#include <float.h>
#include <string.h>

static size_t sample_count(const kr_texture *texture) {
    return kr_window_area(&texture->window) * (size_t)texture->channels;
}

static kr_status check_finite(const char *path, const kr_texture *texture, kr_error *error) {
    const float *samples = texture->samples;
    size_t width = (size_t)texture->window.width, channels = (size_t)texture->channels;
    for (size_t i = 0; i < sample_count(texture); i++)
        if (!isfinite(samples[i]))
            return kr_fail(error, path, "pixel (%zu, %zu) is infinite or not a number",
                           i / channels % width, i / channels / width);
    return KR_OK;
}

/* Makes an image opaque if its alpha is 0 everywhere and it is a BMP or Targa file, whose fourth
 * byte is often only padding. */
static void fill_unused_alpha(const char *format, kr_texture *texture) {
    unsigned char *bytes = texture->samples;
    if (texture->channels != 4 || (strcmp(format, "bmp") != 0 && strcmp(format, "targa") != 0))
        return;
    for (size_t i = 3; i < sample_count(texture); i += 4)
        if (bytes[i] != 0)
            return;
    for (size_t i = 3; i < sample_count(texture); i += 4)
        bytes[i] = 255;
}

/* Unpremultiplies 8-bit samples. Files multiply their encoded values by alpha, so this comes before
 * the transfer function. */
static void divide_bytes_by_alpha(kr_texture *texture) {
    int colors = texture->channels - 1;
    unsigned char *pixel = texture->samples;
    for (size_t i = 0; i < kr_window_area(&texture->window); i++, pixel += texture->channels)
        for (int c = 0, alpha = pixel[colors]; c < colors && alpha > 0; c++)
            pixel[c] =
                (unsigned char)(pixel[c] < alpha ? (255 * pixel[c] + alpha / 2) / alpha : 255);
}

static void divide_floats_by_alpha(kr_texture *texture) {
    int colors = texture->channels - 1;
    float *pixel = texture->samples;
    for (size_t i = 0; i < kr_window_area(&texture->window); i++, pixel += texture->channels)
        for (int c = 0; c < colors && pixel[colors] >= KR_MIN_ALPHA; c++)
            pixel[c] /= pixel[colors];
}

static kr_status convert_floats(const char *path, const kr_color_encoding *encoding,
                                kr_texture *texture, kr_error *error) {
    int step = texture->channels >= 3;
    const kr_color_span colors = {texture->samples,
                                  kr_window_area(&texture->window),
                                  (size_t)texture->channels,
                                  {0, step, 2 * step}};
    KR_TRY(kr_color_convert(path, encoding, &colors, error));
    return check_finite(path, texture, error);
}

/* Leaves the texture without a decoder if none can convert the encoding. */
static kr_status give_decoder(const char *path, const kr_color_encoding *encoding,
                              kr_code_format format, kr_arena *arena, kr_texture *texture,
                              kr_error *error) {
    kr_decoder *decoder = NULL;
    KR_TRY(kr_decoder_make(path, encoding, format, arena, &decoder, error));
    if (decoder)
        decoder->has_matrix &= texture->channels >= 3;
    texture->decoder = decoder;
    return KR_OK;
}

/* Finds the 16-bit code of each float. Returns false if one has none, as happens to a colour that
 * has been divided by its alpha, or to a 32-bit integer. */
static bool find_codes(const kr_texture *texture, const kr_decoder *decoder, uint16_t *codes) {
    const float *values = texture->samples;
    const bool is_half = decoder->format == KR_CODES_HALF;
    for (size_t i = 0; i < sample_count(texture); i++) {
        if (!isfinite(values[i]))
            return false;
        codes[i] = is_half ? kr_half_from_float(values[i])
                           : (uint16_t)lrintf(kr_clamp(values[i], 0, 1) * UINT16_MAX);
        const float miss = fabsf(kr_code_value(decoder->format, codes[i]) - values[i]);
        if (miss > (is_half ? 0 : FLT_EPSILON) || !isfinite(decoder->linear[codes[i]]))
            return false;
    }
    return true;
}

/* Stores a file's 16-bit samples in 16 bits again, if that loses nothing. */
static kr_status convert_words(const char *path, const kr_color_encoding *encoding,
                               kr_code_format format, kr_arena *arena, kr_texture *texture,
                               kr_error *error) {
    uint16_t *codes = NULL;
    KR_TRY(KR_ALLOC(arena, codes, sample_count(texture), error));
    KR_TRY(give_decoder(path, encoding, format, arena, texture, error));
    if (texture->decoder && find_codes(texture, texture->decoder, codes)) {
        kr_arena_release(arena, texture->samples);
        texture->samples = codes;
        return KR_OK;
    }
    kr_arena_release(arena, codes);
    texture->decoder = NULL;
    return convert_floats(path, encoding, texture, error);
}

/* Bytes stay bytes, which take a quarter of the memory, unless no decoder can convert them. */
static kr_status convert_bytes(const char *path, const kr_color_encoding *encoding, kr_arena *arena,
                               kr_texture *texture, kr_error *error) {
    KR_TRY(give_decoder(path, encoding, KR_CODES_8, arena, texture, error));
    if (texture->decoder)
        return KR_OK;
    unsigned char *bytes = texture->samples;
    float *values = NULL;
    KR_TRY(KR_ALLOC(arena, values, sample_count(texture), error));
    for (size_t i = 0; i < sample_count(texture); i++)
        values[i] = (float)bytes[i] / 255;
    kr_arena_release(arena, bytes);
    texture->samples = values;
    return convert_floats(path, encoding, texture, error);
}

kr_status kr_texture_decode(const char *path, const kr_channel_layout *layout,
                            const kr_color_encoding *encoding, kr_texture_storage storage,
                            kr_arena *arena, kr_texture *texture, kr_error *error) {
    static const int largest_code[] = {
        [KR_DEPTH_8] = 255, [KR_DEPTH_16] = 65535, [KR_DEPTH_HALF] = 0, [KR_DEPTH_FLOAT] = 0};
    int sources[4] = {layout->color[0], layout->color[1], layout->color[2]};
    int colors = sources[0] == sources[1] ? 1 : 3;
    bool has_alpha = layout->alpha != KR_NO_CHANNEL;
    sources[colors] = layout->alpha;
    kr_raster raster;
    KR_TRY(kr_raster_read_channels(path, sources, colors + has_alpha, arena, &raster, error));
    KR_TRY(kr_raster_fill_frame(path, &raster, arena, error));
    bool is_data = encoding->is_data || layout->alpha == sources[0];
    *texture =
        (kr_texture){.window = raster.metadata.window,
                     .channels = raster.metadata.channel_count,
                     .largest_code = largest_code[raster.depth],
                     .samples = raster.samples,
                     .is_data = is_data,
                     .was_premultiplied = has_alpha && raster.tags.is_premultiplied && !is_data};
    if (raster.depth != KR_DEPTH_8) {
        if (texture->was_premultiplied)
            divide_floats_by_alpha(texture);
        const kr_code_format format = raster.depth == KR_DEPTH_16 ? KR_CODES_16 : KR_CODES_HALF;
        return storage == KR_STORE_OWN_DEPTH && raster.depth != KR_DEPTH_FLOAT
                   ? convert_words(path, encoding, format, arena, texture, error)
                   : convert_floats(path, encoding, texture, error);
    }
    fill_unused_alpha(raster.tags.format, texture);
    if (texture->was_premultiplied)
        divide_bytes_by_alpha(texture);
    return convert_bytes(path, encoding, arena, texture, error);
}

kr_status kr_texture_load(const char *path, kr_color_space space, kr_texture_storage storage,
                          kr_arena *arena, kr_texture *texture, kr_error *error) {
    kr_raster header;
    kr_channel_layout layout;
    KR_TRY(kr_raster_read(path, 0, arena, &header, error));
    KR_TRY(kr_picture_refuse_part(&header.metadata, path, "the texture", error));
    if (header.tags.projection)
        return kr_fail(error, path, "it is a %s; convert it to a latitude-longitude map",
                       header.tags.projection);
    KR_TRY(kr_channels_find_main(path, &header.metadata, arena, &layout, error));
    if (space == KR_COLOR_SPACE_AUTO && !layout.is_color && !header.tags.has_chromaticities)
        return kr_fail(error, path,
                       "its channels, such as \"%s\", are not named as colours; give the texture a "
                       "color_space to take them as R, G and B",
                       header.metadata.channel_names[layout.color[0]]);
    /* TIFF can store two channels of data, such as a normal's x and y, only as a grey and one more.
     */
    if (space == KR_COLOR_SPACE_RAW && header.metadata.channel_count == 2 &&
        strcmp(header.metadata.channel_names[1], KR_UNSPECIFIED_CHANNEL) == 0)
        layout = (kr_channel_layout){.color = {0, 1, KR_NO_CHANNEL}, .alpha = KR_NO_CHANNEL};
    kr_color_encoding encoding = kr_color_space_encoding(space);
    if (space == KR_COLOR_SPACE_AUTO)
        KR_TRY(kr_color_encoding_of_file(path, &header.tags, header.depth < KR_DEPTH_HALF,
                                         &encoding, error));
    KR_TRY(kr_texture_decode(path, &layout, &encoding, storage, arena, texture, error));
    texture->baked_slices = kr_attribute_number(&header.metadata, "keratin:slices");
    return KR_OK;
}

kr_status kr_texture_from_floats(const float *pixels, kr_window window, int channels,
                                 kr_color_space space, kr_arena *arena, kr_texture *texture,
                                 kr_error *error) {
    const kr_color_encoding encoding =
        kr_color_space_encoding(space == KR_COLOR_SPACE_AUTO ? KR_COLOR_SPACE_LINEAR : space);
    *texture = (kr_texture){.window = window,
                            .channels = channels,
                            .is_data = encoding.is_data,
                            .was_premultiplied = channels == 4 && !encoding.is_data};
    float *samples = NULL;
    KR_TRY(KR_ALLOC(arena, samples, sample_count(texture), error));
    texture->samples = memcpy(samples, pixels, sample_count(texture) * sizeof *samples);
    if (texture->was_premultiplied)
        divide_floats_by_alpha(texture);
    return convert_floats("an array", &encoding, texture, error);
}

kr_status kr_texture_from_srgb(const unsigned char *codes, kr_window window, int channels,
                               kr_arena *arena, kr_texture *texture, kr_error *error) {
    const kr_color_encoding encoding = kr_color_space_encoding(KR_COLOR_SPACE_SRGB);
    *texture = (kr_texture){.window = window, .channels = channels, .largest_code = UINT8_MAX};
    unsigned char *samples = NULL;
    KR_TRY(KR_ALLOC(arena, samples, sample_count(texture), error));
    texture->samples = memcpy(samples, codes, sample_count(texture));
    return convert_bytes("an array", &encoding, arena, texture, error);
}
