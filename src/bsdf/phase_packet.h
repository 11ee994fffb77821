/* The Henyey-Greenstein phase function of phase.h, for 16 scattering points at once. */
#pragma once

#include "bsdf/phase.h"
#include "math/packet_elementary.h"

/* The phase function's value per steradian, which is also its pdf. */
KR_INLINE kr_vfloat kr_vphase_eval(kr_vfloat g, kr_vfloat cosine) {
    kr_vfloat squared = (1 - g) * (1 - g) + 2 * g * (1 - cosine);
    return (1 - g * g) / (4 * KR_PI * squared * kr_vsqrt(squared));
}

/* Samples the direction of travel after scattering. `direction` is the one before. */
KR_INLINE kr_vvec3 kr_vphase_sample(kr_vfloat g, kr_vvec3 direction, kr_vfloat u, kr_vfloat v) {
    kr_vfloat t = 2 * u - 1, ratio = (t + g) / (1 + g * t);
    kr_vfloat cosine = kr_vclamp(ratio + g * (1 - ratio * ratio) / 2, -1, 1);
    return kr_vnormalize(kr_vfrom_frame_about(
        direction, kr_vspherical_direction(kr_vcomplement(cosine), cosine, 2 * KR_PI * v)));
}
