#include "image/mip_map.h"

/* Makes the level after `finer`. A bilinear look-up at the corner between four texels is their
 * mean. */
static kr_status halve(const kr_texture *finer, kr_arena *arena, kr_texture *coarser,
                       kr_error *error) {
    const int width = (finer->window.width + 1) / 2, height = (finer->window.height + 1) / 2;
    kr_float4 *texel = NULL;
    KR_TRY(KR_ALLOC(arena, texel, (size_t)width * (size_t)height, error));
    *coarser = (kr_texture){.window = {.width = width, .height = height},
                            .channels = 4,
                            .samples = texel,
                            .is_data = finer->is_data,
                            .was_premultiplied = finer->was_premultiplied};
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            kr_uv center = {((float)x + 0.5F) / (float)width,
                            1 - ((float)y + 0.5F) / (float)height};
            *texel++ = kr_texture_lookup(finer, center, KR_WRAP_CLAMP, KR_WRAP_CLAMP);
        }
    return KR_OK;
}

kr_status kr_mip_map_build(const kr_texture *texture, kr_arena *arena, kr_mip_map *mips,
                           kr_error *error) {
    mips->levels[0] = *texture;
    for (mips->count = 1; kr_window_area(&mips->levels[mips->count - 1].window) > 1; mips->count++)
        KR_TRY(halve(&mips->levels[mips->count - 1], arena, &mips->levels[mips->count], error));
    return KR_OK;
}

kr_float4 kr_mip_map_lookup(const kr_mip_map *mips, kr_uv uv, kr_uv footprint, kr_wrap wrap) {
    const kr_window *window = &mips->levels[0].window;
    float texels = kr_max(footprint.u * (float)window->width, footprint.v * (float)window->height);
    float level = texels > 1 ? kr_min(log2f(texels), (float)(mips->count - 1)) : 0;
    int finer = (int)level;
    kr_float4 value = kr_texture_lookup(&mips->levels[finer], uv, wrap, wrap);
    return level == (float)finer
               ? value
               : kr_lerp4(value, kr_texture_lookup(&mips->levels[finer + 1], uv, wrap, wrap),
                          level - (float)finer);
}
