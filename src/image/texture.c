#include "image/texture.h"

#include "image/color.h"
#include "image/oiio.h"

#include <string.h>

static kr_status make_byte_table(kr_texture *texture, bool is_srgb, kr_arena *arena,
                                 kr_error *error) {
    KR_TRY(KR_ALLOC(arena, texture->decoded, 256, error));
    for (int code = 0; code < 256; code++) {
        float value = (float)code / 255;
        texture->decoded[code] = is_srgb ? kr_srgb_decode(value) : value;
    }
    return KR_OK;
}

static bool has_alpha(const kr_texture *texture) {
    return texture->channels % 2 == 0;
}

static kr_status decode_floats(const char *path, kr_texture *texture, bool is_srgb,
                               kr_error *error) {
    float *sample = texture->samples;
    int colors = texture->channels - has_alpha(texture);
    for (int y = 0; y < texture->window.height; y++)
        for (int x = 0; x < texture->window.width; x++)
            for (int c = 0; c < texture->channels; c++, sample++) {
                if (!isfinite(*sample))
                    return kr_fail(error, path, "pixel (%d, %d) is infinite or not a number", x, y);
                if (is_srgb && c < colors)
                    *sample = kr_srgb_decode(*sample);
            }
    return KR_OK;
}

/* In an EXR, the channel after the colour may be depth or the start of another layer. */
static kr_status count_channels(const char *path, kr_arena *arena, int *channels, kr_error *error) {
    kr_raster header;
    KR_TRY(kr_oiio_read(path, 0, arena, &header, error));
    int count = header.shape.channel_count, colors = count < 3 ? 1 : 3;
    *channels = colors + (count > colors && strcmp(header.shape.channel_names[colors], "A") == 0);
    return KR_OK;
}

kr_status kr_texture_load(const char *path, kr_color_space space, kr_arena *arena,
                          kr_texture *texture, kr_error *error) {
    static const int largest_code[] = {
        [KR_DEPTH_8] = 255, [KR_DEPTH_16] = 65535, [KR_DEPTH_HALF] = 0, [KR_DEPTH_FLOAT] = 0};
    int channels = 0;
    kr_raster raster;
    KR_TRY(count_channels(path, arena, &channels, error));
    KR_TRY(kr_oiio_read(path, channels, arena, &raster, error));
    *texture = (kr_texture){.window = raster.shape.window,
                            .channels = raster.shape.channel_count,
                            .largest_code = largest_code[raster.depth],
                            .samples = raster.samples};
    bool is_srgb =
        space == KR_COLOR_SPACE_SRGB || (space == KR_COLOR_SPACE_AUTO && texture->largest_code);
    if (raster.depth == KR_DEPTH_8)
        return make_byte_table(texture, is_srgb, arena, error);
    return decode_floats(path, texture, is_srgb, error);
}

kr_float4 kr_texture_texel(const kr_texture *texture, int x, int y) {
    size_t first =
        ((size_t)y * (size_t)texture->window.width + (size_t)x) * (size_t)texture->channels;
    size_t step = texture->channels >= 3;
    int alpha = texture->channels - 1;
    if (texture->decoded) {
        const unsigned char *code = (const unsigned char *)texture->samples + first;
        const float *decoded = texture->decoded;
        return (kr_float4){decoded[code[0]], decoded[code[step]], decoded[code[2 * step]],
                           has_alpha(texture) ? (float)code[alpha] / 255 : 1};
    }
    const float *value = (const float *)texture->samples + first;
    return (kr_float4){value[0], value[step], value[2 * step],
                       has_alpha(texture) ? value[alpha] : 1};
}

typedef struct straddle {
    int before, after;
    float weight; /* of the one after */
} straddle;

/* The texels whose centres lie either side of a coordinate. */
static straddle find_straddle(float coordinate, int size, kr_wrap wrap) {
    if (wrap == KR_WRAP_REPEAT) {
        coordinate = kr_clamp(coordinate, -1e9F, 1e9F);
        coordinate -= (float)(int)coordinate;
        coordinate += coordinate < 0 ? 1 : 0;
    }
    float position = kr_clamp(coordinate, 0, 1) * (float)size + 0.5F;
    int after = (int)position;
    straddle s = {after - 1, after, position - (float)after};
    if (s.before < 0)
        s.before = wrap == KR_WRAP_REPEAT ? size - 1 : 0;
    if (s.after >= size)
        s.after = wrap == KR_WRAP_REPEAT ? 0 : size - 1;
    return s;
}

kr_float4 kr_texture_lookup(const kr_texture *texture, kr_uv uv, kr_wrap wrap_u, kr_wrap wrap_v) {
    straddle x = find_straddle(uv.u, texture->window.width, wrap_u);
    straddle y = find_straddle(1 - uv.v, texture->window.height, wrap_v);
    kr_float4 upper = kr_lerp4(kr_texture_texel(texture, x.before, y.before),
                               kr_texture_texel(texture, x.after, y.before), x.weight);
    kr_float4 lower = kr_lerp4(kr_texture_texel(texture, x.before, y.after),
                               kr_texture_texel(texture, x.after, y.after), x.weight);
    return kr_lerp4(upper, lower, y.weight);
}

bool kr_texture_is_normal_map(const kr_texture *texture) {
    enum { ACROSS = 16 };
    kr_rgb mean = {0};
    for (int y = 0; y < ACROSS; y++)
        for (int x = 0; x < ACROSS; x++)
            mean += kr_texture_texel(texture, x * texture->window.width / ACROSS,
                                     y * texture->window.height / ACROSS) /
                    (ACROSS * ACROSS);
    return mean[2] > 0.7F && mean[2] > 0.1F + kr_min(mean[0], mean[1]);
}

static float height_at(const kr_texture *texture, int x, int y) {
    const kr_window *w = &texture->window;
    return kr_mean3(
        kr_texture_texel(texture, (x + w->width) % w->width, (y + w->height) % w->height));
}

kr_status kr_texture_normals(const kr_texture *heights, float height, kr_arena *arena,
                             kr_texture *normals, kr_error *error) {
    const kr_window *w = &heights->window;
    kr_packed3 *out = NULL;
    KR_TRY(KR_ALLOC(arena, out, kr_window_area(w), error));
    *normals = (kr_texture){.window = *w, .channels = 3, .samples = out};
    float slope = height * (float)w->width / 2; /* of a difference across two texels */
    for (int y = 0; y < w->height; y++)
        for (int x = 0; x < w->width; x++) {
            float along_u = height_at(heights, x + 1, y) - height_at(heights, x - 1, y);
            float along_v = height_at(heights, x, y - 1) - height_at(heights, x, y + 1);
            *out++ = kr_pack(0.5F + 0.5F * kr_vec(-slope * along_u, -slope * along_v, 1));
        }
    return KR_OK;
}
