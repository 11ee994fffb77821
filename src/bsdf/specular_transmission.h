/* The narrow lobe by which light passes through a smooth or nearly smooth surface.
 *
 * A scattered ray almost never finds a small light through such a lobe, so the integrator builds
 * those paths on purpose. A model only says where the lobe points and how wide it is, as a GGX
 * distribution (Walter et al. 2007). The light that passes is still the model's own value, so a
 * poor description adds noise and no bias. */
#pragma once

#include "bsdf/bsdf.h"

/* A lobe that deflects light by more than about this many radians is left to ordinary sampling.
 * Glass of index 1.5 reaches it at a roughness of 0.32. */
#define KR_MAX_SPECULAR_SPREAD 0.05F

typedef struct kr_specular_transmission {
    kr_frame frame; /* of the shading normal, with z on the viewer's side */
    kr_vec3 wo;     /* in that frame */
    kr_vec3 alpha;  /* as in ggx.h */
    float eta;      /* the far side's index of refraction over the near side's */
    bool is_thin;   /* in place of refracting, it mirrors a GGX reflection to the far side */
    int lobe;       /* KR_TRANSMISSION if the surface has any, or else KR_SUBSURFACE */
} kr_specular_transmission;

/* Whether it is a smooth thin wall, which does not deflect light at all. */
bool kr_specular_is_straight(const kr_specular_transmission *lobe);

/* The lobe's density toward `wi`, per solid angle; 0 for a direction that is not part of it. The
 * lobe ends where its density falls to that of a diffuse lobe, since ordinary sampling does well
 * beyond that. */
float kr_specular_pdf(const kr_specular_transmission *lobe, kr_vec3 wi);

/* The direction through the visible microfacet that the uniform numbers `u` choose. For a fixed
 * `u` it changes smoothly with the point and the view. False on total internal reflection. */
bool kr_specular_sample(const kr_specular_transmission *lobe, kr_uv u, kr_vec3 *wi);

/* The material's value toward `wi` over the lobe's density there, which for a smooth surface is its
 * transmittance. The result's own density is the lobe's. */
void kr_specular_weight(const kr_specular_transmission *lobe, const kr_material *material,
                        const kr_shape_point *point, kr_vec3 wo, kr_vec3 wi, kr_random *random,
                        kr_bsdf_value *weight);
