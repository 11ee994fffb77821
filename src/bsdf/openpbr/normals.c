/* Normal mapping, and keeping a shading normal's reflection above the surface. */
#include "bsdf/openpbr/normals.h"

/* With less clearance than this, the view is so grazing that the geometric normal is used. */
#define MIN_CLEARANCE 1e-3F

static kr_vec3 from_tangent_space(const kr_shape_point *point, kr_vec3 local, kr_vec3 fallback) {
    kr_frame frame = kr_frame_toward(point->shading_normal, point->tangent);
    if (kr_dot(frame.y, point->bitangent) < 0) /* The UVs are mirrored. */
        frame.y = -frame.y;
    return kr_normalize_or(kr_from_frame(&frame, local), fallback);
}

kr_vec3 kr_normal_tilted(const kr_shape_point *point, const kr_input *input) {
    kr_vec3 local = kr_direction_input(input, point);
    if (local[0] == 0 && local[1] == 0)
        return point->shading_normal;
    local[2] = kr_max(local[2], 0);
    return from_tangent_space(point, local, point->shading_normal);
}

kr_vec3 kr_tangent_mapped(const kr_shape_point *point, const kr_input *input) {
    return from_tangent_space(point, kr_direction_input(input, point), point->tangent);
}

kr_vec3 kr_normal_for_reflection(kr_vec3 shading, kr_vec3 geometric, kr_vec3 wo) {
    if (kr_reflects_above_surface(shading, geometric, wo))
        return shading;
    float clearance = kr_reflection_clearance(geometric, wo);
    kr_vec3 mirrored = kr_reflect(wo, shading);
    kr_vec3 horizontal =
        kr_normalize_or(kr_reject(mirrored, geometric), kr_frame_about(geometric).x);
    kr_vec3 half = wo + horizontal * kr_complement(clearance) + geometric * clearance;
    return clearance > MIN_CLEARANCE ? kr_normalize_or(half, geometric) : geometric;
}
