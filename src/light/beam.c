#include "light/beam.h"

/* Returns 1 - cos of half of a cone's full angle. */
static float one_minus_cos_of_cone(double full_angle_degrees) {
    return (float)(1 - cos(kr_radians(full_angle_degrees / 2)));
}

kr_beam kr_beam_make(const kr_entry *light) {
    const kr_light_params *params = light->values;
    kr_beam beam = {.falloff_start = 2, .falloff_end = 2, .efficiency = 1};
    if (light->kind == KR_LIGHT_SPOT) {
        beam.kind = KR_BEAM_SPOT;
        beam.falloff_start = one_minus_cos_of_cone(params->angle * (1 - params->blend));
        beam.falloff_end = one_minus_cos_of_cone(params->angle);
        /* The smoothstep averages one half, and the square one third. */
        const bool is_quadratic = params->falloff == KR_FALLOFF_QUADRATIC;
        beam.square = is_quadratic ? 1 : 3;
        beam.cube = is_quadratic ? 0 : 2;
        beam.efficiency = is_quadratic ? (2 * beam.falloff_start + beam.falloff_end) / 6
                                       : (beam.falloff_start + beam.falloff_end) / 4;
    } else if (params->spread > 0 && params->spread < 180) {
        /* Up to the half angle a, the cosine-weighted mean of 1 - tan / tan(a) over the hemisphere
         * is 1 - a / tan(a). */
        const double half_angle = kr_radians(params->spread / 2);
        beam.kind = KR_BEAM_GRID;
        beam.tangent = (float)tan(half_angle);
        beam.efficiency = (float)(1 - half_angle / tan(half_angle));
    }
    return beam;
}

float kr_beam_falloff(const kr_beam *beam, kr_vec3 axis, kr_vec3 outward) {
    if (beam->kind == KR_BEAM_GRID) {
        float cosine = kr_dot(axis, outward), sine = kr_length(kr_cross(axis, outward));
        return cosine > 0 ? kr_max(1 - sine / (cosine * beam->tangent), 0) : 0;
    }
    kr_vec3 chord = outward - axis;
    float one_minus_cos = kr_min(kr_dot(chord, chord) / 2, 2);
    if (one_minus_cos <= beam->falloff_start || one_minus_cos >= beam->falloff_end)
        return one_minus_cos <= beam->falloff_start ? 1 : 0;
    float t = (beam->falloff_end - one_minus_cos) / (beam->falloff_end - beam->falloff_start);
    return t * t * (beam->square - beam->cube * t);
}
