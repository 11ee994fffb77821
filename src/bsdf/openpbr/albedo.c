/* Interpolating the tables of GGX's directional albedo. */
#include "bsdf/openpbr/albedo.h"

float kr_ggx_mirror_albedo(float cosine, float roughness) {
    kr_cell r = kr_cell_at(roughness, KR_MIRROR_ROUGHNESSES);
    kr_cell view =
        kr_cell_at(kr_ggx_view_coordinate(cosine, kr_ggx_alpha(roughness)), KR_MIRROR_VIEWS);
    return kr_lerp(kr_cell_read(kr_mirror_albedos[r.index], view),
                   kr_cell_read(kr_mirror_albedos[r.index + 1], view), r.across);
}

kr_dielectric_rows kr_dielectric_rows_at(float roughness, float eta) {
    kr_cell r = kr_cell_at(roughness, KR_DIELECTRIC_ROUGHNESSES);
    kr_cell ior = kr_cell_at(kr_dielectric_ior_coordinate(eta), KR_DIELECTRIC_IORS);
    kr_float4 by_roughness = {1 - r.across, r.across, 1 - r.across, r.across};
    kr_float4 by_ior = {1 - ior.across, 1 - ior.across, ior.across, ior.across};
    return (kr_dielectric_rows){by_roughness * by_ior, ior.index, r.index, eta};
}

/* Interpolates each of a dielectric's four rows of a table, at a view's cosine. */
static inline kr_float4 read_rows(const kr_dielectric_table table, const kr_dielectric_rows *rows,
                                  float cosine) {
    kr_cell view = kr_cell_at(sqrtf(cosine), KR_DIELECTRIC_VIEWS);
    const float *a = &table[rows->ior][rows->roughness][view.index],
                *b = &table[rows->ior][rows->roughness + 1][view.index],
                *c = &table[rows->ior + 1][rows->roughness][view.index],
                *d = &table[rows->ior + 1][rows->roughness + 1][view.index];
    return kr_lerp4((kr_float4){a[0], b[0], c[0], d[0]}, (kr_float4){a[1], b[1], c[1], d[1]},
                    view.across);
}

/* No table can follow a smooth surface through its critical angle, so Fresnel's formula takes the
 * place of the smoothest rows. */
float kr_dielectric_reflected_albedo(const kr_dielectric_rows *rows, float cosine) {
    kr_float4 albedos = read_rows(kr_dielectric_reflected, rows, cosine);
    if (rows->roughness == 0)
        albedos[0] = albedos[2] = kr_fresnel_dielectric(cosine, rows->eta);
    return kr_sum4(albedos * rows->weights);
}

float kr_dielectric_total_albedo(const kr_dielectric_rows *rows, float cosine) {
    return kr_sum4(read_rows(kr_dielectric_total, rows, cosine) * rows->weights);
}
