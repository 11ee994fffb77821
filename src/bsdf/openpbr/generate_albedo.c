/* The program that writes the tables of albedo.h. Each entry is an integral over visible
 * normals. */
#include "bsdf/fresnel.h"
#include "bsdf/openpbr/albedo.h"
#include "bsdf/openpbr/generate.h"
#include "bsdf/openpbr/lattice.h"

/* The view with this cosine, kept just above the horizon. */
static kr_vec3 view_of(float cosine, float alpha) {
    cosine = kr_clamp(cosine, 1e-3F * alpha, 1);
    return kr_vec(kr_complement(cosine), 0, cosine);
}

/* G2 / G1, or 0 for a direction below the horizon. */
static float unshadowed(kr_vec3 alpha, kr_vec3 wo, kr_vec3 wi) {
    return wi[2] > 0 ? kr_ggx_g2_over_g1(alpha, wo, wi) : 0;
}

/* The albedo with a Fresnel factor of 1. */
static float measure_mirror(kr_vec3 alpha, kr_vec3 wo) {
    enum { POINTS = 2584, STRIDE = 1597 };
    float sum = 0;
    for (int i = 0; i < POINTS; i++) {
        kr_vec3 m;
        float weight = kr_lattice_normal(alpha, wo, i, POINTS, STRIDE, &m);
        sum += weight * unshadowed(alpha, wo, kr_reflect(wo, m));
    }
    return sum;
}

static void write_mirror(FILE *out) {
    fprintf(out, "const float kr_mirror_albedos[KR_MIRROR_ROUGHNESSES][KR_MIRROR_VIEWS] = {\n");
    for (int r = 0; r < KR_MIRROR_ROUGHNESSES; r++) {
        float alpha = kr_ggx_alpha(kr_table_coordinate(r, KR_MIRROR_ROUGHNESSES));
        float row[KR_MIRROR_VIEWS];
        for (int view = 0; view < KR_MIRROR_VIEWS; view++) {
            float cosine = kr_ggx_view_cosine(kr_table_coordinate(view, KR_MIRROR_VIEWS), alpha);
            row[view] = measure_mirror(kr_ggx_isotropic(alpha), view_of(cosine, alpha));
        }
        kr_table_write_row(out, row, KR_MIRROR_VIEWS);
    }
    fprintf(out, "};\n");
}

static kr_dielectric_table reflected, total;

/* Fills both dielectric tables at one roughness and one view, for every index of refraction. */
static void measure_dielectric(int r, int view) {
    enum { POINTS = 1597, STRIDE = 987 };
    float scalar = kr_ggx_alpha(kr_table_coordinate(r, KR_DIELECTRIC_ROUGHNESSES));
    float coordinate = kr_table_coordinate(view, KR_DIELECTRIC_VIEWS);
    kr_vec3 alpha = kr_ggx_isotropic(scalar), wo = view_of(coordinate * coordinate, scalar);
    for (int i = 0; i < POINTS; i++) {
        kr_vec3 m;
        float weight = kr_lattice_normal(alpha, wo, i, POINTS, STRIDE, &m);
        float mirrored = unshadowed(alpha, wo, kr_reflect(wo, m));
        for (int k = 0; k < KR_DIELECTRIC_IORS; k++) {
            float eta = kr_dielectric_ior_at(kr_table_coordinate(k, KR_DIELECTRIC_IORS));
            float fresnel = kr_fresnel_dielectric(kr_max(kr_dot(wo, m), 0), eta);
            float refracted = (1 - fresnel) * unshadowed(alpha, wo, -kr_refract(wo, m, eta));
            reflected[k][r][view] += weight * fresnel * mirrored;
            total[k][r][view] += weight * (fresnel * mirrored + refracted);
        }
    }
}

static void write_dielectric(FILE *out, const char *name, kr_dielectric_table table) {
    fprintf(out, "const kr_dielectric_table %s = {\n", name);
    for (int k = 0; k < KR_DIELECTRIC_IORS; k++) {
        fprintf(out, "{\n");
        for (int r = 0; r < KR_DIELECTRIC_ROUGHNESSES; r++)
            kr_table_write_row(out, table[k][r], KR_DIELECTRIC_VIEWS);
        fprintf(out, "},\n");
    }
    fprintf(out, "};\n");
}

static void write_tables(FILE *out) {
    write_mirror(out);
    for (int r = 0; r < KR_DIELECTRIC_ROUGHNESSES; r++)
        for (int view = 0; view < KR_DIELECTRIC_VIEWS; view++)
            measure_dielectric(r, view);
    write_dielectric(out, "kr_dielectric_reflected", reflected);
    write_dielectric(out, "kr_dielectric_total", total);
}

int main(int argc, char **argv) {
    return kr_table_main(argc, argv, "bsdf/openpbr/albedo.h", write_tables);
}
