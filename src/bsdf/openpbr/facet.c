/* Thin-film interference. Each colour channel is a band of wavelengths, and averaging over the band
 * damps the fringes of a thick film, as in Belcour and Barla 2017, "A Practical Extension to
 * Microfacet Theory for the Modeling of Varying Iridescence". Light does not tunnel through a film
 * that reflects it totally. */
#include "bsdf/openpbr/facet.h"

#include "math/elementary.h"

static const kr_rgb WAVELENGTHS = {0.62F, 0.54F, 0.45F, 1}; /* micrometres */
#define BAND 0.025F                                         /* a deviation, over the wavelength */

typedef struct complex4 {
    kr_float4 re, im;
} complex4;

static complex4 divide(complex4 a, complex4 b) {
    kr_float4 inverse = 1 / kr_max4(b.re * b.re + b.im * b.im, kr_splat(1e-30F));
    return (complex4){(a.re * b.re + a.im * b.im) * inverse, (a.im * b.re - a.re * b.im) * inverse};
}

/* Of a number with im >= 0. */
static complex4 root(complex4 z) {
    kr_float4 size = kr_sqrt4(z.re * z.re + z.im * z.im);
    return (complex4){kr_sqrt4(kr_max4(size + z.re, kr_splat(0)) / 2),
                      kr_sqrt4(kr_max4(size - z.re, kr_splat(0)) / 2)};
}

/* For one polarisation, from the three media's admittances. `turn` is the phase of a round trip,
 * shortened by the damping. The result is the incoherent sum times a Poisson kernel. */
static kr_rgb transmittance(float above, float film, complex4 below, complex4 turn) {
    float top = (above - film) / (above + film);
    complex4 bottom =
        divide((complex4){film - below.re, -below.im}, (complex4){film + below.re, below.im});
    kr_rgb reflected = kr_min4(bottom.re * bottom.re + bottom.im * bottom.im, kr_splat(1));
    kr_rgb kept = top * top * reflected, damped = kept * (turn.re * turn.re + turn.im * turn.im);
    kr_rgb beat = 2 * top * (bottom.re * turn.re - bottom.im * turn.im);
    return (1 - top * top) * (1 - reflected) * (1 - damped) /
           kr_max4((1 - kept) * (1 + damped + beat), kr_splat(1e-12F));
}

kr_rgb kr_thin_film_reflectance(const kr_thin_film *film, float sine, float above, kr_rgb n,
                                kr_rgb k) {
    if (sine >= above || sine >= film->ior)
        return kr_splat(1);
    /* Each q is an index times the cosine in that medium. */
    float q_above = sqrtf((above - sine) * (above + sine));
    float q_film = sqrtf((film->ior - sine) * (film->ior + sine));
    complex4 squared = {n * n - k * k, 2 * n * k};
    complex4 q_below = root((complex4){squared.re - sine * sine, squared.im});

    kr_rgb phase = kr_min4(4 * KR_PI * film->thickness * q_film / WAVELENGTHS, kr_splat(6 / BAND));
    kr_rgb damping = kr_exp4(phase * phase * (-BAND * BAND / 2));
    complex4 turn = {kr_sin4(phase + KR_PI / 2) * damping, kr_sin4(phase) * damping};
    kr_rgb both = transmittance(q_above, q_film, q_below, turn) +
                  transmittance(q_above / kr_square(above), q_film / kr_square(film->ior),
                                divide(q_below, squared), turn);
    return kr_min4(kr_max4(1 - both / 2, kr_splat(0)), kr_splat(1));
}

void kr_metal_index(kr_rgb normal, kr_rgb tint, kr_rgb *n, kr_rgb *k) {
    kr_rgb r = kr_min4(normal, kr_splat(0.9999F)), amplitude = kr_sqrt4(r);
    *n = tint * (1 - r) / (1 + r) + (1 - tint) * (1 + amplitude) / (1 - amplitude);
    kr_rgb squared = (r * (*n + 1) * (*n + 1) - (*n - 1) * (*n - 1)) / (1 - r);
    *k = kr_sqrt4(kr_max4(squared, kr_splat(0)));
}
