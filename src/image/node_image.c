/* Texture filtering, address modes and UDIM tiles, built on bilinear look-ups. */
#include "image/node_image.h"

/* The one or two bilinear look-ups that a filter needs along an axis. */
typedef struct taps {
    int count;
    float positions[2], weights[2];
} taps;

/* The coordinate at which a repeating texture of `size` texels has the value that `mode` asks for.
 */
static float apply_address_mode(float x, float size, kr_address_mode mode) {
    if (mode == KR_ADDRESS_PERIODIC)
        return x;
    if (mode == KR_ADDRESS_MIRROR)
        x = fabsf(x - 2 * roundf(x / 2));
    return kr_clamp(x, 0.5F / size, 1 - 0.5F / size);
}

/* A cubic B-spline's four weights are all positive, so each pair of texels is one linear look-up
 * (Sigg and Hadwiger 2005, "Fast Third-Order Texture Filtering"). */
static taps cubic_taps(float x, float size) {
    float before = floorf(x * size - 0.5F), t = x * size - 0.5F - before, s = 1 - t;
    float first = s * s * s / 6, second = 2.F / 3 - t * t * (1 - t / 2), fourth = t * t * t / 6;
    float left = first + second, right = 1 - left;
    return (taps){2,
                  {(before - 0.5F + second / left) / size, (before + 1.5F + fourth / right) / size},
                  {left, right}};
}

/* Finds the look-ups for the coordinate `x`, from 0 to 1, along an axis of `texels` texels. */
static taps find_taps(float x, int texels, kr_address_mode mode, kr_texel_filter filter) {
    float size = (float)texels;
    taps found = {1, {x}, {1}};
    if (filter == KR_TEXEL_CLOSEST)
        found.positions[0] = (floorf(x * size) + 0.5F) / size;
    if (filter == KR_TEXEL_CUBIC)
        found = cubic_taps(x, size);
    for (int i = 0; i < found.count; i++)
        found.positions[i] = apply_address_mode(found.positions[i], size, mode);
    return found;
}

/* Returns the texture that holds `uv`, and makes `uv` relative to it. Returns NULL if a UDIM set
 * has no tile there, or if the constant address mode applies. */
static const kr_texture *find_texture(const kr_node_image *image, kr_uv *uv) {
    if (image->map->udim)
        return kr_udim_set_find(image->map->udim, uv);
    const bool has_u = uv->u >= 0 && uv->u <= 1, has_v = uv->v >= 0 && uv->v <= 1;
    const bool is_outside = (!has_u && image->address[0] == KR_ADDRESS_CONSTANT) ||
                            (!has_v && image->address[1] == KR_ADDRESS_CONSTANT);
    return is_outside ? NULL : image->map->texture;
}

/* Filters the image at `uv`, as a weighted sum of up to four bilinear look-ups. */
static kr_float4 sample(const kr_node_image *image, kr_uv uv, bool is_normal, kr_float4 fallback) {
    const kr_texture *texture = find_texture(image, &uv);
    if (!texture)
        return fallback;
    const bool is_tile = image->map->udim;
    taps u = find_taps(uv.u, texture->window.width, is_tile ? KR_ADDRESS_CLAMP : image->address[0],
                       image->filter);
    taps v = find_taps(uv.v, texture->window.height, is_tile ? KR_ADDRESS_CLAMP : image->address[1],
                       image->filter);
    kr_float4 sum = {0};
    for (int y = 0; y < v.count; y++)
        for (int x = 0; x < u.count; x++) {
            const kr_float4 texel = kr_texture_lookup(
                texture, (kr_uv){u.positions[x], v.positions[y]}, KR_WRAP_REPEAT, KR_WRAP_REPEAT);
            sum += (is_normal ? kr_texture_decode_normal(texture, texel)
                              : kr_map_clamp(image->map, texel)) *
                   (u.weights[x] * v.weights[y]);
        }
    return sum;
}

kr_float4 kr_node_image_color(const kr_node_image *image, kr_uv uv, kr_float4 fallback) {
    return sample(image, uv, false, fallback);
}

kr_vec3 kr_node_image_normal(const kr_node_image *image, kr_uv uv) {
    return sample(image, uv, true, kr_vec(0, 0, 1));
}
