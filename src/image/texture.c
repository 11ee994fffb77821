#include "image/texture.h"

/* A normal points out of its surface, so its blue is at least a half. Below this, blue is taken to
 * be 0, give or take the noise of compression. */
#define MAX_ABSENT_BLUE 0.125F

/* How far the mean red and green of a two-channel normal map may be from a half. */
#define MAX_MEAN_TILT 0.3F

static bool has_alpha(const kr_texture *texture) {
    return texture->channels % 2 == 0;
}

kr_float4 kr_texture_texel(const kr_texture *texture, int x, int y) {
    size_t first =
        ((size_t)y * (size_t)texture->window.width + (size_t)x) * (size_t)texture->channels;
    size_t step = texture->channels >= 3;
    int alpha = texture->channels - 1;
    if (texture->decoder) {
        const unsigned char *code = (const unsigned char *)texture->samples + first;
        const kr_byte_decoder *decoder = texture->decoder;
        kr_float4 texel = {decoder->linear[code[0]], decoder->linear[code[step]],
                           decoder->linear[code[2 * step]],
                           has_alpha(texture) ? (float)code[alpha] / 255 : 1};
        return decoder->has_matrix ? kr_color_matrix_apply(&decoder->matrix, texel) : texel;
    }
    const float *value = (const float *)texture->samples + first;
    return (kr_float4){value[0], value[step], value[2 * step],
                       has_alpha(texture) ? value[alpha] : 1};
}

kr_float4 kr_texture_premultiplied_texel(const kr_texture *texture, int x, int y) {
    kr_float4 texel = kr_texture_texel(texture, x, y);
    float alpha = texel[3];
    if (!texture->is_data && (alpha >= KR_MIN_ALPHA || !texture->was_premultiplied))
        texel *= (kr_float4){alpha, alpha, alpha, 1};
    return texel;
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

/* Blends two texels. If the file was premultiplied, each colour is weighted by its alpha too, or
 * the black of transparent texels would darken the edges of opaque ones. */
static kr_float4 blend(const kr_texture *texture, kr_float4 a, kr_float4 b, float weight) {
    kr_float4 even = kr_lerp4(a, b, weight);
    if (!texture->was_premultiplied || !(even[3] > 0))
        return even;
    kr_float4 weighted = kr_lerp4(a, b, kr_clamp(weight * b[3] / even[3], 0, 1));
    weighted[3] = even[3];
    return weighted;
}

kr_float4 kr_texture_lookup(const kr_texture *texture, kr_uv uv, kr_wrap wrap_u, kr_wrap wrap_v) {
    straddle x = find_straddle(uv.u, texture->window.width, wrap_u);
    straddle y = find_straddle(1 - uv.v, texture->window.height, wrap_v);
    kr_float4 upper = blend(texture, kr_texture_texel(texture, x.before, y.before),
                            kr_texture_texel(texture, x.after, y.before), x.weight);
    kr_float4 lower = blend(texture, kr_texture_texel(texture, x.before, y.after),
                            kr_texture_texel(texture, x.after, y.after), x.weight);
    return blend(texture, upper, lower, y.weight);
}

static bool is_opaque(const kr_texture *texture) {
    for (int y = 0; y < texture->window.height && has_alpha(texture); y++)
        for (int x = 0; x < texture->window.width; x++)
            if (kr_texture_texel(texture, x, y)[3] != 1)
                return false;
    return true;
}

kr_status kr_texture_over_black(const kr_texture *texture, kr_arena *arena,
                                const kr_texture **result, kr_error *error) {
    *result = texture;
    if (texture->is_data || is_opaque(texture))
        return KR_OK;
    kr_texture *made = NULL;
    kr_float4 *out = NULL;
    KR_TRY(KR_ALLOC(arena, made, 1, error));
    KR_TRY(KR_ALLOC(arena, out, kr_window_area(&texture->window), error));
    *made = (kr_texture){.window = texture->window, .channels = 4, .samples = out, .is_data = true};
    *result = made;
    for (int y = 0; y < texture->window.height; y++)
        for (int x = 0; x < texture->window.width; x++)
            *out++ = kr_texture_premultiplied_texel(texture, x, y);
    return KR_OK;
}

/* Whole numbers cannot hold one half: painters write 128 of 255 for "no tilt", so that is zero. */
kr_vec3 kr_texture_decode_normal(const kr_texture *texture, kr_float4 texel) {
    if (texture->channels == 2)
        texel = (kr_float4){texel[0], texel[3]};
    float largest = (float)texture->largest_code;
    kr_vec3 half = texel - (largest > 0 ? (largest + 1) / 2 / largest : 0.5F);
    if (fabsf(texel[2]) < MAX_ABSENT_BLUE)
        half[2] = sqrtf(kr_max(0.25F - half[0] * half[0] - half[1] * half[1], 0));
    return half;
}

bool kr_texture_is_normal_map(const kr_texture *texture) {
    enum { ACROSS = 16 };
    kr_rgb mean = {0};
    for (int y = 0; y < ACROSS; y++)
        for (int x = 0; x < ACROSS; x++)
            mean += kr_texture_texel(texture, x * texture->window.width / ACROSS,
                                     y * texture->window.height / ACROSS) /
                    (ACROSS * ACROSS);
    bool is_level = fabsf(mean[0] - 0.5F) < MAX_MEAN_TILT && fabsf(mean[1] - 0.5F) < MAX_MEAN_TILT;
    if (mean[2] < MAX_ABSENT_BLUE)
        return is_level;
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
    *normals = (kr_texture){.window = *w, .channels = 3, .samples = out, .is_data = true};
    float slope = height * (float)w->width / 2; /* of a difference across two texels */
    for (int y = 0; y < w->height; y++)
        for (int x = 0; x < w->width; x++) {
            float along_u = height_at(heights, x + 1, y) - height_at(heights, x - 1, y);
            float along_v = height_at(heights, x, y - 1) - height_at(heights, x, y + 1);
            *out++ = kr_pack(0.5F + 0.5F * kr_vec(-slope * along_u, -slope * along_v, 1));
        }
    return KR_OK;
}
