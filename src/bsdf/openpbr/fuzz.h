/* Fuzz for approximate layering: a linearly transformed cosine (Zeltner, Burley and Chiang 2022),
 * which generate_fuzz.c fits to walks through the flakes of microflakes.h. */
#pragma once

#include "math/vector.h"

/* The lobe is a cosine lobe in (scale x + shear z, scale y, z), where x leans toward the viewer. */
typedef struct kr_fuzz_fit {
    float albedo, scale, shear;
} kr_fuzz_fit;

/* By roughness, and by the square root of the view's cosine. */
enum { KR_FUZZ_STEPS = 25 };
extern const float kr_fuzz_fits[KR_FUZZ_STEPS][KR_FUZZ_STEPS][3];

kr_fuzz_fit kr_fuzz_fit_at(float roughness, float cosine);

/* Times the albedo, this is also the value with its cosine. */
float kr_fuzz_pdf(const kr_fuzz_fit *fit, kr_vec3 wi);

kr_vec3 kr_fuzz_sample(const kr_fuzz_fit *fit, float u, float v);
