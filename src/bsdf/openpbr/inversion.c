/* Interpolating the tables for albedo inversion. */
#include "bsdf/openpbr/inversion.h"

static kr_cell ior_cell(float eta) {
    return kr_cell_at((eta - 1) / (eta + 1) - KR_INVERSION_MIN_AMPLITUDE, KR_INVERSION_IORS);
}

/* An albedo a looks like a (1 - K) / (1 - a K), where K is the interface's internal reflectance. */
kr_rgb kr_invert_diffuse(kr_rgb color, float eta, float roughness) {
    kr_cell ior = ior_cell(eta), r = kr_cell_at(roughness, KR_INVERSION_ROUGHNESSES);
    float internal_reflectance =
        kr_lerp(kr_cell_read(kr_internal_reflectances[ior.index], r),
                kr_cell_read(kr_internal_reflectances[ior.index + 1], r), ior.across);
    return color /
           kr_max4(1 - internal_reflectance + color * internal_reflectance, kr_splat(1e-6F));
}

/* The interpolation weight of a cell's lower or upper entry. */
static float corner_weight(kr_cell cell, int upper) {
    return upper ? cell.across : 1 - cell.across;
}

kr_rgb kr_invert_subsurface(kr_rgb color, float eta, float roughness, float anisotropy) {
    kr_cell ior = ior_cell(eta), r = kr_cell_at(roughness, KR_INVERSION_ROUGHNESSES);
    kr_cell g =
        kr_cell_at((anisotropy / KR_INVERSION_MAX_ANISOTROPY + 1) / 2, KR_INVERSION_ANISOTROPIES);
    kr_cell colors[3];
    for (int c = 0; c < 3; c++)
        colors[c] = kr_cell_at(sqrtf(color[c]), KR_INVERSION_COLORS);
    kr_rgb s = {0};
    for (int corner = 0; corner < 8; corner++) {
        int i = corner & 1, j = corner >> 1 & 1, k = corner >> 2;
        const float *row = kr_similarities[ior.index + i][r.index + j][g.index + k];
        float weight = corner_weight(ior, i) * corner_weight(r, j) * corner_weight(g, k);
        if (weight > 0) /* A smooth interface or an isotropic medium lies on a face of its cell. */
            s += weight * kr_vec(kr_cell_read(row, colors[0]), kr_cell_read(row, colors[1]),
                                 kr_cell_read(row, colors[2]));
    }
    return kr_max4(1 - s * s, kr_splat(0)) / (1 - anisotropy * s * s);
}
