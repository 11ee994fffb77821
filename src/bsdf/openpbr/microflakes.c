#include "bsdf/openpbr/microflakes.h"

#include "math/warp.h"

static kr_vec3 stretch_of(float roughness) {
    return kr_vec(1, 1, kr_square(kr_max(roughness, 0.05F)));
}

static float clear_over(kr_vec3 stretch, kr_vec3 w, float depth) {
    return kr_exp4(kr_splat(-depth * kr_length(w * stretch) / kr_max(fabsf(w[2]), 1e-12F)))[0];
}

float kr_microflakes_clear(float roughness, kr_vec3 w) {
    return clear_over(stretch_of(roughness), w, 1);
}

static float phase(kr_vec3 stretch, kr_vec3 back, kr_vec3 wi) {
    kr_vec3 m = kr_normalize_or(back + wi, kr_vec(1, 0, 0)) * kr_vec(1, 1, 1 / stretch[2]);
    return 1 / (4 * KR_PI * stretch[2] * kr_square(kr_dot(m, m)) * kr_length(back * stretch));
}

/* The visible normals of a sphere are a cosine lobe, and the ellipsoid is a stretched sphere. */
static kr_vec3 sample_flake(kr_vec3 stretch, kr_vec3 back, kr_float4 u) {
    kr_frame view = kr_frame_about(kr_normalize(back * stretch));
    return kr_normalize(kr_from_frame(&view, kr_warp_cosine(u[0], u[1])) * stretch);
}

kr_passage kr_microflakes_walk(float roughness, const kr_arrival *arrival) {
    kr_vec3 stretch = stretch_of(roughness), back = arrival->wo;
    kr_passage out = {.weight = kr_splat(1), .is_unscattered = true};
    kr_float4 u = arrival->u;
    float depth = 0;
    for (int steps = 0; kr_outlasts(steps, &out.weight, arrival->random); steps++) {
        depth += kr_free_flight(u[2]) * back[2] / kr_length(back * stretch);
        if (depth < 0 || depth > 1)
            break;
        out.is_unscattered = false;
        if (arrival->target) {
            kr_vec3 wi = *arrival->target;
            out.connected += out.weight * (phase(stretch, back, wi) *
                                           clear_over(stretch, wi, wi[2] > 0 ? depth : 1 - depth));
        }
        back = -kr_reflect(back, sample_flake(stretch, back, u));
        u = kr_random_next4(arrival->random);
    }
    out.wi = kr_normalize(-back);
    return out;
}
