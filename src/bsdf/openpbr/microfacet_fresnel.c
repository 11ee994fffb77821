/* Thin-film interference (the OpenPBR specification's section "Thin-film iridescence").
 *
 * Averaging over wavelengths damps the fringes of a thick film, as in Belcour and Barla 2017, "A
 * Practical Extension to Microfacet Theory for the Modeling of Varying Iridescence". Where they
 * integrate against the colour matching functions, we take each colour channel for one Gaussian
 * band of wavelengths. Light does not tunnel through a film that reflects it totally. */
#include "bsdf/openpbr/microfacet_fresnel.h"

#include "math/elementary.h"

/* The largest reflectance that has a finite complex index. */
#define MAX_METAL_F0 0.9999F

/* Four complex numbers. */
typedef struct complex4 {
    kr_float4 re, im;
} complex4;

static complex4 complex_divide(complex4 a, complex4 b) {
    kr_float4 inverse = 1 / kr_max4(b.re * b.re + b.im * b.im, kr_splat(1e-30F));
    return (complex4){(a.re * b.re + a.im * b.im) * inverse, (a.im * b.re - a.re * b.im) * inverse};
}

/* The principal square root of a number with im >= 0. */
static complex4 complex_sqrt(complex4 z) {
    kr_float4 size = kr_sqrt4(z.re * z.re + z.im * z.im);
    return (complex4){kr_sqrt4(kr_max4(size + z.re, kr_splat(0)) / 2),
                      kr_sqrt4(kr_max4(size - z.re, kr_splat(0)) / 2)};
}

/* The film's transmittance for one polarisation, from the three media's admittances. `phasor` has
 * the phase of a round trip, and its length is the damping. The result is the incoherent sum times
 * a Poisson kernel. */
static kr_rgb transmittance(float above, float film, complex4 below, complex4 phasor) {
    float top = (above - film) / (above + film);
    complex4 bottom = complex_divide((complex4){film - below.re, -below.im},
                                     (complex4){film + below.re, below.im});
    kr_rgb reflected = kr_min4(bottom.re * bottom.re + bottom.im * bottom.im, kr_splat(1));
    kr_rgb round_trip = top * top * reflected,
           damped = round_trip * (phasor.re * phasor.re + phasor.im * phasor.im);
    kr_rgb interference = 2 * top * (bottom.re * phasor.re - bottom.im * phasor.im);
    return (1 - top * top) * (1 - reflected) * (1 - damped) /
           kr_max4((1 - round_trip) * (1 + damped + interference), kr_splat(KR_FILM_MIN_DIVISOR));
}

kr_rgb kr_thin_film_reflectance(const kr_thin_film *film, float sine, float above, kr_rgb n,
                                kr_rgb k) {
    if (sine >= above || sine >= film->ior)
        return kr_splat(1);
    /* Each q is an index times the cosine in that medium. */
    float q_above = sqrtf((above - sine) * (above + sine));
    float q_film = sqrtf((film->ior - sine) * (film->ior + sine));
    complex4 squared = {n * n - k * k, 2 * n * k};
    complex4 q_below = complex_sqrt((complex4){squared.re - sine * sine, squared.im});

    kr_rgb phase = kr_min4(4 * KR_PI * film->thickness * q_film / KR_FILM_WAVELENGTHS,
                           kr_splat(KR_FILM_MAX_PHASE));
    kr_rgb damping = kr_exp4(phase * phase * (-KR_FILM_BANDWIDTH * KR_FILM_BANDWIDTH / 2));
    complex4 phasor = {kr_sin4(phase + KR_PI / 2) * damping, kr_sin4(phase) * damping};
    kr_rgb both = transmittance(q_above, q_film, q_below, phasor) +
                  transmittance(q_above / kr_square(above), q_film / kr_square(film->ior),
                                complex_divide(q_below, squared), phasor);
    return kr_min4(kr_max4(1 - both / 2, kr_splat(0)), kr_splat(1));
}

void kr_metal_complex_ior(kr_rgb f0, kr_rgb tint, kr_rgb *n, kr_rgb *k) {
    kr_rgb r = kr_min4(f0, kr_splat(MAX_METAL_F0)), amplitude = kr_sqrt4(r);
    *n = tint * (1 - r) / (1 + r) + (1 - tint) * (1 + amplitude) / (1 - amplitude);
    kr_rgb squared = (r * (*n + 1) * (*n + 1) - (*n - 1) * (*n - 1)) / (1 - r);
    *k = kr_sqrt4(kr_max4(squared, kr_splat(0)));
}
