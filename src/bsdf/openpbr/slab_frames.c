/* Orienting OpenPBR's slabs by the shading normal, the normal maps and the tangents. */
#include "bsdf/openpbr/slab_frames.h"

#include "bsdf/openpbr/normals.h"

bool kr_slab_frames_need_tangents(const kr_openpbr_params *params) {
    return kr_input_tilts_normal(&params->geometry_normal) ||
           kr_input_tilts_normal(&params->geometry_coat_normal) ||
           kr_input_is_used(&params->specular_roughness_anisotropy) ||
           kr_input_is_used(&params->coat_roughness_anisotropy);
}

/* The frame of an interface, from its shading normal and its tangent input. */
static kr_frame interface_frame(const kr_slab_frames *frames, const kr_shape_point *point,
                                const kr_slab_interface *interface, kr_vec3 normal,
                                const kr_input *tangent) {
    normal = kr_normal_for_reflection(normal, frames->normal, frames->wo);
    return interface->anisotropy > 0 ? kr_frame_toward(normal, kr_tangent_mapped(point, tangent))
                                     : kr_frame_about(normal);
}

/* At most hits, all three frames are the same. */
void kr_slab_frames_at(const kr_openpbr_params *params, const kr_slabs *slabs,
                       const kr_shape_point *point, kr_vec3 wo, kr_slab_frames *frames) {
    float side = kr_dot(point->normal, wo) < 0 ? -1 : 1;
    kr_vec3 normal = kr_normal_mapped(point, &params->geometry_normal) * side;
    kr_frame diffuse = kr_frame_about(normal);
    frames->wo = wo;
    frames->normal = point->normal * side;
    frames->diffuse = frames->base = diffuse;
    bool is_shared =
        slabs->base.top.anisotropy == 0 && kr_reflects_above_surface(normal, frames->normal, wo);
    if (!is_shared)
        frames->base =
            interface_frame(frames, point, &slabs->base.top, normal, &params->geometry_tangent);
    if (slabs->coat.weight == 0)
        return;
    kr_vec3 coat_normal = kr_normal_mapped(point, &params->geometry_coat_normal) * side;
    frames->coat = diffuse;
    if (!is_shared || slabs->coat.top.anisotropy > 0 || !kr_equal3(coat_normal, normal))
        frames->coat = interface_frame(frames, point, &slabs->coat.top, coat_normal,
                                       &params->geometry_coat_tangent);
}
