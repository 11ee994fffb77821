/* The dielectric's reflectance of microfacet_fresnel.h, for 16 angles at once.
 *
 * A dielectric absorbs nothing, so the film's amplitudes are real here, and all three colour
 * channels share them. That makes this case far cheaper than kr_thin_film_reflectance. */
#pragma once

#include "bsdf/openpbr/microfacet_fresnel.h"
#include "math/packet_elementary.h"

/* Fresnel's amplitude reflectance for one polarisation, from the admittances of two media. */
KR_INLINE kr_vfloat kr_vfresnel_amplitude(kr_vfloat from, kr_vfloat to) {
    return (from - to) / (from + to);
}

/* kr_fresnel_dielectric, for a packet of cosines. */
KR_INLINE kr_vfloat kr_vfresnel_dielectric(kr_vfloat cos_i, float eta) {
    kr_vfloat g = kr_vsqrt((eta - 1) * (eta + 1) + cos_i * cos_i);
    kr_vfloat perpendicular = kr_vfresnel_amplitude(cos_i, g),
              parallel = kr_vfresnel_amplitude(eta * eta * cos_i, g);
    return kr_vselect(kr_vpositive(g), (perpendicular * perpendicular + parallel * parallel) / 2,
                      kr_vsplat(eta == 1 ? 0 : 1));
}

/* A medium's index of refraction times the cosine in it, or 0 past its critical angle. `sine` is as
 * in kr_thin_film_reflectance. */
KR_INLINE kr_vfloat kr_vior_cosine(float ior, kr_vfloat sine) {
    return kr_vsqrt((ior - sine) * (ior + sine));
}

/* The terms of a film's Airy sum for one polarisation that do not depend on the wavelength. */
typedef struct kr_vairy_terms {
    kr_vfloat transmittance; /* The product of the two faces' transmittances. */
    kr_vfloat round_trip;    /* The product of the two faces' amplitude reflectances. */
} kr_vairy_terms;

/* Finds the Airy terms from the admittances of the three media. */
KR_INLINE kr_vairy_terms kr_vairy_terms_of(kr_vfloat above, kr_vfloat film, kr_vfloat below) {
    kr_vfloat top = kr_vfresnel_amplitude(above, film), bottom = kr_vfresnel_amplitude(film, below);
    return (kr_vairy_terms){(1 - top * top) * (1 - bottom * bottom), top * bottom};
}

/* The film's transmittance for one polarisation and one band of wavelengths: the incoherent sum
 * times a Poisson kernel. The phase is that of a round trip. */
KR_INLINE kr_vfloat kr_vairy_transmittance(kr_vairy_terms terms, kr_vfloat cos_phase,
                                           kr_vfloat damping) {
    kr_vfloat damped = terms.round_trip * damping;
    kr_vfloat divisor =
        (1 - terms.round_trip * terms.round_trip) * (1 + damped * damped + 2 * damped * cos_phase);
    return terms.transmittance * (1 - damped * damped) /
           kr_vmax(divisor, kr_vsplat(KR_FILM_MIN_DIVISOR));
}

/* kr_thin_film_reflectance, for a packet of sines and a base whose index is real. */
KR_INLINE kr_vrgb kr_vthin_film_reflectance(const kr_thin_film *film, kr_vfloat sine,
                                            float ior_above, float ior_below) {
    kr_vfloat q_above = kr_vior_cosine(ior_above, sine), q_film = kr_vior_cosine(film->ior, sine),
              q_below = kr_vior_cosine(ior_below, sine);
    kr_vairy_terms perpendicular = kr_vairy_terms_of(q_above, q_film, q_below);
    kr_vairy_terms parallel =
        kr_vairy_terms_of(q_above * (1 / kr_square(ior_above)), q_film * (1 / kr_square(film->ior)),
                          q_below * (1 / kr_square(ior_below)));
    kr_rgb phase_per_q = 4 * KR_PI * film->thickness / KR_FILM_WAVELENGTHS;
    kr_vfloat channels[3];
    for (int c = 0; c < 3; c++) {
        kr_vfloat phase = kr_vmin(q_film * phase_per_q[c], kr_vsplat(KR_FILM_MAX_PHASE));
        kr_vfloat damping = kr_vexp(phase * phase * (-kr_square(KR_FILM_BANDWIDTH) / 2));
        kr_vfloat cos_phase = kr_vcos(phase);
        kr_vfloat both = kr_vairy_transmittance(perpendicular, cos_phase, damping) +
                         kr_vairy_transmittance(parallel, cos_phase, damping);
        channels[c] = kr_vclamp(1 - both / 2, 0, 1);
    }
    return kr_vselect3(kr_vpositive(kr_vmin(q_above, q_film)),
                       (kr_vrgb){channels[0], channels[1], channels[2]}, kr_vsplat3(kr_splat(1)));
}

/* kr_microfacet_fresnel_dielectric, for a packet of cosines. */
KR_INLINE kr_vrgb kr_vmicrofacet_fresnel_dielectric(const kr_microfacet_fresnel *fresnel,
                                                    kr_vfloat cosine, bool from_below) {
    kr_vfloat grey = kr_vfresnel_dielectric(cosine, from_below ? 1 / fresnel->eta : fresnel->eta);
    kr_vrgb bare = {grey, grey, grey};
    if (fresnel->film.weight == 0)
        return bare;
    kr_vfloat sine =
        kr_vcomplement(cosine) * (from_below ? fresnel->ior_below : fresnel->incident_ior);
    kr_vrgb filmed = kr_vthin_film_reflectance(
        &fresnel->film, sine, from_below ? fresnel->ior_below : fresnel->ior_above,
        from_below ? fresnel->ior_above : fresnel->ior_below);
    return kr_vstep(bare, kr_vsub(filmed, bare), kr_vsplat(fresnel->film.weight));
}
