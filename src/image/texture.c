/* Texture look-ups: texels, bilinear filtering, and normal and height maps. */
#include "image/texture.h"

/* A normal points out of its surface, so its blue is at least a half. Below this, blue is taken to
 * be 0, give or take the noise of compression. */
#define MAX_ABSENT_BLUE 0.125F

/* How far the mean red and green of a two-channel normal map may be from a half. */
#define MAX_MEAN_TILT 0.3F

/* The mean blue of a three-channel normal map is above this. */
#define MIN_MEAN_BLUE 0.7F

/* That mean also exceeds the smaller of red and green by this, which a light grey does not. */
#define MIN_BLUE_EXCESS 0.1F

/* Repeating coordinates are clamped to this magnitude, so that they fit in an int. */
#define MAX_COORDINATE 1e9F

static bool has_alpha(const kr_texture *texture) {
    return texture->channels % 2 == 0;
}

/* Reads a texel in linear values, but with the primaries of the file if it is held in codes. */
static inline kr_float4 read_texel(const kr_texture *texture, int x, int y) {
    size_t first =
        ((size_t)y * (size_t)texture->window.width + (size_t)x) * (size_t)texture->channels;
    size_t step = texture->channels >= 3;
    int alpha = texture->channels - 1;
    if (texture->decoder && texture->decoder->format != KR_CODES_8) {
        const uint16_t *code = (const uint16_t *)texture->samples + first;
        const float *linear = texture->decoder->linear;
        return (kr_float4){linear[code[0]], linear[code[step]], linear[code[2 * step]],
                           has_alpha(texture) ? kr_code_value(texture->decoder->format, code[alpha])
                                              : 1};
    }
    if (texture->decoder) {
        const unsigned char *code = (const unsigned char *)texture->samples + first;
        const float *linear = texture->decoder->linear;
        return (kr_float4){linear[code[0]], linear[code[step]], linear[code[2 * step]],
                           has_alpha(texture) ? (float)code[alpha] / 255 : 1};
    }
    const float *value = (const float *)texture->samples + first;
    return (kr_float4){value[0], value[step], value[2 * step],
                       has_alpha(texture) ? value[alpha] : 1};
}

/* Gives a result of read_texel, or a blend of several, the primaries of Rec.709. */
static kr_float4 to_rec709(const kr_texture *texture, kr_float4 texel) {
    const kr_decoder *decoder = texture->decoder;
    return decoder && decoder->has_matrix ? kr_color_matrix_apply(&decoder->matrix, texel) : texel;
}

kr_float4 kr_texture_texel(const kr_texture *texture, int x, int y) {
    return to_rec709(texture, read_texel(texture, x, y));
}

kr_float4 kr_texture_premultiplied_texel(const kr_texture *texture, int x, int y) {
    kr_float4 texel = kr_texture_texel(texture, x, y);
    float alpha = texel[3];
    if (!texture->is_data && (alpha >= KR_MIN_ALPHA || !texture->was_premultiplied))
        texel *= (kr_float4){alpha, alpha, alpha, 1};
    return texel;
}

/* The two texels that linear interpolation blends along one axis. */
typedef struct texel_pair {
    int before, after;
    float weight; /* of `after`, from 0 to 1 */
} texel_pair;

/* Finds the texels whose centres lie on either side of a coordinate. */
static inline texel_pair find_texel_pair(float coordinate, int size, kr_wrap wrap) {
    if (wrap == KR_WRAP_REPEAT) {
        coordinate = kr_clamp(coordinate, -MAX_COORDINATE, MAX_COORDINATE);
        coordinate -= (float)(int)coordinate;
        coordinate += (float)(coordinate < 0);
    }
    float position = kr_clamp(coordinate, 0, 1) * (float)size + 0.5F;
    int after = (int)position;
    texel_pair pair = {after - 1, after, position - (float)after};
    if (pair.before < 0)
        pair.before = wrap == KR_WRAP_REPEAT ? size - 1 : 0;
    if (pair.after >= size)
        pair.after = wrap == KR_WRAP_REPEAT ? 0 : size - 1;
    return pair;
}

/* Blends two texels. If the file was premultiplied, each colour is weighted by its alpha too, or
 * the black of transparent texels would darken the edges of opaque ones. */
static kr_float4 blend(const kr_texture *texture, kr_float4 a, kr_float4 b, float weight) {
    kr_float4 unweighted = kr_lerp4(a, b, weight);
    if (!texture->was_premultiplied || !(unweighted[3] > 0))
        return unweighted;
    kr_float4 weighted = kr_lerp4(a, b, kr_clamp(weight * b[3] / unweighted[3], 0, 1));
    weighted[3] = unweighted[3];
    return weighted;
}

kr_float4 kr_texture_lookup(const kr_texture *texture, kr_uv uv, kr_wrap wrap_u, kr_wrap wrap_v) {
    texel_pair x = find_texel_pair(uv.u, texture->window.width, wrap_u);
    texel_pair y = find_texel_pair(1 - uv.v, texture->window.height, wrap_v);
    kr_float4 upper = blend(texture, read_texel(texture, x.before, y.before),
                            read_texel(texture, x.after, y.before), x.weight);
    kr_float4 lower = blend(texture, read_texel(texture, x.before, y.after),
                            read_texel(texture, x.after, y.after), x.weight);
    return to_rec709(texture, blend(texture, upper, lower, y.weight));
}

/* The two texels of a row are nearly always in one cache line. */
void kr_texture_prefetch(const kr_texture *texture, kr_uv uv, kr_wrap wrap) {
    texel_pair x = find_texel_pair(uv.u, texture->window.width, wrap);
    texel_pair y = find_texel_pair(1 - uv.v, texture->window.height, wrap);
    size_t texel_size = (size_t)texture->channels * kr_texture_sample_size(texture);
    size_t row_size = texel_size * (size_t)texture->window.width;
    const char *column = (const char *)texture->samples + texel_size * (size_t)x.after;
    __builtin_prefetch(column + row_size * (size_t)y.before);
    __builtin_prefetch(column + row_size * (size_t)y.after);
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

/* Integer codes cannot hold one half. Painters write 128 of 255 for no tilt, so that code is taken
 * as zero. */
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
    enum { SAMPLES_ACROSS = 16 };
    kr_rgb mean = {0};
    for (int y = 0; y < SAMPLES_ACROSS; y++)
        for (int x = 0; x < SAMPLES_ACROSS; x++)
            mean += kr_texture_texel(texture, x * texture->window.width / SAMPLES_ACROSS,
                                     y * texture->window.height / SAMPLES_ACROSS) /
                    (SAMPLES_ACROSS * SAMPLES_ACROSS);
    bool is_level = fabsf(mean[0] - 0.5F) < MAX_MEAN_TILT && fabsf(mean[1] - 0.5F) < MAX_MEAN_TILT;
    if (mean[2] < MAX_ABSENT_BLUE)
        return is_level;
    return mean[2] > MIN_MEAN_BLUE && mean[2] > MIN_BLUE_EXCESS + kr_min(mean[0], mean[1]);
}

/* The height at a texel of a repeating image. The texel may be one step outside it. */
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
