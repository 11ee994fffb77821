/* Computing the network's inputs. Each is shifted and scaled by eye to lie roughly between -1 and
 * 1, which only makes training quicker. */
#include "guiding/ray_features.h"

#include "math/packet_elementary.h"

_Static_assert(KR_VERTEX_FEATURES + KR_RAY_FEATURES +
                       KR_KEY_LIGHTS * (KR_VERTEX_FEATURES_PER_KEY + KR_RAY_FEATURES_PER_KEY) <=
                   KR_MAX_NETWORK_INPUTS,
               "enlarge KR_MAX_NETWORK_INPUTS");

/* An optical depth, as the grid gives it, that is typical of the vertices that matter. */
#define TYPICAL_DEPTH 1.3F

/* How quickly the input for a ray's nearness to a light's cone falls off with the difference in the
 * sines of their inclinations. It halves at a difference of a quarter. */
#define CONE_SHARPNESS 16.F

/* The exponent of the input that peaks for a ray toward a light, as forward scattering does. */
#define FORWARD_SHARPNESS 4.F

KR_INLINE kr_vfloat dot_with(const kr_vvec3 *directions, kr_vec3 v) {
    return kr_vdot(*directions, kr_vsplat3(v));
}

/* Returns the optical depth along each direction, interpolated between those along the axes. */
KR_INLINE kr_vfloat depth_along(const kr_optical_depths *depths, const kr_vvec3 *directions) {
    const kr_vvec3 w = *directions, ahead = kr_vsplat3(depths->ahead),
                   behind = kr_vsplat3(depths->behind);
    return kr_vdot(kr_vmul(w, w), (kr_vvec3){kr_vselect(kr_vpositive(w.x), ahead.x, behind.x),
                                             kr_vselect(kr_vpositive(w.y), ahead.y, behind.y),
                                             kr_vselect(kr_vpositive(w.z), ahead.z, behind.z)});
}

/* Computes the inputs that say where the vertex is, and what kind of hair it is on. */
static void describe_vertex(const kr_rrs_vertex *vertex, kr_vec3 tangent, float *inputs) {
    const kr_optical_depths *depths = vertex->depths;
    const kr_rgb *albedos = vertex->lobes->albedos;
    kr_rgb albedo = (albedos[0] + albedos[1]) + (albedos[2] + albedos[3]);
    *inputs++ = depths->depth[KR_KEY_LIGHTS] - TYPICAL_DEPTH;
    *inputs++ = depths->density - 1;
    *inputs++ = 2 * kr_length(depths->outward) - 1;
    *inputs++ = 2 * kr_dot(depths->outward, tangent);
    *inputs++ = 3 * kr_dot(depths->outward, depths->in_voxel);
    *inputs++ = kr_dot(tangent, vertex->lobes->frame.z) / 2;
    *inputs++ = vertex->bounces_left < 0 ? 0 : 3 / (1 + (float)vertex->bounces_left);
    for (int axis = 0; axis < 3; axis++) {
        *inputs++ = depths->in_grid[axis];
        *inputs++ = tangent[axis] / 2;
        *inputs++ = kr_min(albedo[axis], 1) - 0.5F;
    }
}

/* Computes the inputs that relate each ray to the hair around it. */
static void describe_rays(const kr_optical_depths *depths, const kr_vvec3 *directions,
                          const kr_vfloat *sin_theta, kr_vfloat *inputs) {
    *inputs++ = 1.5F * *sin_theta;
    *inputs++ = 3 * *sin_theta * *sin_theta - 1;
    *inputs++ = dot_with(directions, 2 * depths->outward);
    *inputs++ = depth_along(depths, directions) - TYPICAL_DEPTH;
    *inputs++ = directions->x;
    *inputs++ = directions->y;
    *inputs = directions->z;
}

/* Computes the inputs that relate the vertex to key light `k`. */
static void relate_vertex_to_key(const kr_optical_depths *depths, int k, kr_vec3 tangent,
                                 float *inputs) {
    *inputs++ = depths->depth[k] - TYPICAL_DEPTH;
    *inputs++ = 2 / kr_square(1 + depths->depth[k]) - 0.5F;
    *inputs++ = 2 * kr_dot(depths->to_key[k], tangent) - (k == 0 ? 1.F : 0.F);
    *inputs = 1.5F * kr_dot(depths->to_key[k], depths->outward);
}

/* Computes the inputs that relate each ray to key light `k`. */
static void relate_rays_to_key(const kr_optical_depths *depths, int k, kr_vec3 tangent,
                               const kr_vvec3 *directions, const kr_vfloat *sin_theta,
                               kr_vfloat *inputs) {
    kr_vfloat cosine = dot_with(directions, depths->to_key[k]);
    kr_vfloat off_cone = *sin_theta - kr_dot(depths->to_key[k], tangent);
    *inputs++ = 1.5F * cosine;
    *inputs++ = 2 / (1 + CONE_SHARPNESS * off_cone * off_cone) - 1;
    *inputs++ = 2 * kr_vexp(FORWARD_SHARPNESS * (cosine - 1));
    *inputs = dot_with(directions, 2 * depths->slopes[k]);
}

/* Hair looks much the same with its roots and tips exchanged. So the tangent is turned toward the
 * first key light, or else upward, which halves what there is to learn. */
void kr_ray_features_compute(const kr_rrs_vertex *vertex, int key_count, const kr_vvec3 *directions,
                             kr_ray_features *features) {
    const kr_optical_depths *depths = vertex->depths;
    kr_vec3 tangent = vertex->lobes->frame.z;
    tangent *= copysignf(1, key_count ? kr_dot(tangent, depths->to_key[0]) : tangent[1]);
    kr_vfloat sin_theta = dot_with(directions, tangent);
    describe_vertex(vertex, tangent, features->vertex);
    describe_rays(depths, directions, &sin_theta, features->ray);
    features->vertex_count = KR_VERTEX_FEATURES;
    features->ray_count = KR_RAY_FEATURES;
    for (int k = 0; k < key_count; k++) {
        relate_vertex_to_key(depths, k, tangent, features->vertex + features->vertex_count);
        relate_rays_to_key(depths, k, tangent, directions, &sin_theta,
                           features->ray + features->ray_count);
        features->vertex_count += KR_VERTEX_FEATURES_PER_KEY;
        features->ray_count += KR_RAY_FEATURES_PER_KEY;
    }
}
