/* The slabs of OpenPBR Surface 1.1.1 at one point, as a viewer meets them. See the specification's
 * sections "Formalism" and "Model".
 *
 *     surface = layer(layer(base, coat), fuzz)
 *     base    = mix(mix(mix(layer(diffuse, gloss), subsurface), translucent), metal)
 *
 * The three dielectric bases share one rough interface. Indices of refraction are relative to the
 * ambient medium. slab_frames.h has the slabs' orientation. */
#pragma once

#include "bsdf/bsdf.h"
#include "bsdf/openpbr/microfacet_fresnel.h"
#include "bsdf/openpbr/openpbr_params.h"

/* The rough interface at the top of a slab. */
typedef struct kr_slab_interface {
    float roughness, anisotropy, ior;
} kr_slab_interface;

/* The fuzz's parameters at one point. If its weight is 0, the rest are not set. */
typedef struct kr_fuzz_slab {
    kr_rgb color;
    float weight, roughness;
} kr_fuzz_slab;

/* The coat's parameters at one point. If its weight is 0, only `top.ior` is set, to 1. */
typedef struct kr_coat_slab {
    kr_slab_interface top;
    kr_rgb depth; /* The optical depth of one crossing at normal incidence. */
    float weight, darkening;
} kr_coat_slab;

/* The weight of each kind of base, with the nested mixes multiplied out. They sum to 1. */
typedef struct kr_base_mix {
    float metal, translucent, subsurface, diffuse;
} kr_base_mix;

/* The base's parameters at one point. */
typedef struct kr_base_slab {
    kr_slab_interface top;
    kr_base_mix mix;
    kr_thin_film film;
    kr_rgb color, specular_color, subsurface_color;
    /* The translucent base's transmittance: for one crossing of a solid's surface, or for a thin
     * wall at normal incidence. */
    kr_rgb tint;
    float weight, specular_weight, diffuse_roughness, subsurface_anisotropy;
} kr_base_slab;

/* All of OpenPBR's parameters at one point, with textures looked up. */
typedef struct kr_slabs {
    kr_fuzz_slab fuzz;
    kr_coat_slab coat;
    kr_base_slab base;
    float ambient_ior;  /* The absolute index of refraction of the medium around the object. */
    bool is_thin;       /* The surface is thin-walled. */
    bool compensates;   /* Energy compensation is on. */
    bool is_inside;     /* The viewer is inside the solid. */
    bool in_subsurface; /* The viewer is inside the solid's subsurface medium. */
} kr_slabs;

/* Whether light can go inside the object. If not, the back of a surface looks like its front. */
bool kr_openpbr_is_solid(const kr_openpbr_params *params);

/* Where a viewer is. The slabs depend on the view only through this. */
typedef enum kr_viewer_place {
    KR_VIEWER_OUTSIDE,
    KR_VIEWER_INSIDE,
    KR_VIEWER_IN_SUBSURFACE,
    KR_VIEWER_PLACES
} kr_viewer_place;

/* Where the viewer is, for a hit that is seen from `wo`. `is_solid` is kr_openpbr_is_solid. */
static inline kr_viewer_place kr_viewer_place_at(bool is_solid, const kr_shape_point *point,
                                                 kr_vec3 wo) {
    if (!(is_solid && kr_dot(point->normal, wo) < 0))
        return KR_VIEWER_OUTSIDE;
    return point->path.in_subsurface ? KR_VIEWER_IN_SUBSURFACE : KR_VIEWER_INSIDE;
}

/* Evaluates the parameters at a point. It reads only the point's UV and its path's context. */
void kr_slabs_at(const kr_openpbr_params *params, const kr_shape_point *point,
                 kr_viewer_place place, kr_slabs *slabs);

/* The relative index of refraction whose reflectance at normal incidence is `weight` times that of
 * `eta`. This is how specular_weight acts on a dielectric. */
float kr_weighted_eta(float eta, float weight);

/* Finds the Fresnel reflectance of the base's dielectric microfacets, under a medium whose index is
 * `ior_above`. */
void kr_base_fresnel(const kr_slabs *slabs, float ior_above, kr_microfacet_fresnel *fresnel);

/* Sets the metal's part of a kr_base_fresnel, for a base of this colour. */
void kr_base_metal_fresnel(const kr_slabs *slabs, kr_rgb color, kr_microfacet_fresnel *fresnel);

/* The index of refraction inside the base, averaged over its coated and bare parts. */
float kr_base_ior(const kr_slabs *slabs);

/* What decides how light reflects back and forth between the base and the coat's interface. */
typedef struct kr_coat_interreflection {
    kr_rgb black_albedo;    /* The base's albedo at normal incidence, if its colour were black. */
    float albedo_per_color; /* What that albedo gains for each unit of the base's colour. */
    float base_roughness;   /* How far the base scatters the light that it reflects, from 0 to 1. */
    float mean_reflectance; /* The interface's reflectance for uniform radiance from below. */
    float ior;              /* The coat's index of refraction. */
} kr_coat_interreflection;

/* Describes the interreflection under the slabs' coat. */
kr_coat_interreflection kr_coat_interreflection_of(const kr_slabs *slabs);

/* The darkening factor Delta of the specification's section "Darkening": what is left of the base's
 * reflection after repeated internal reflections in the coat. `color` is the base's, and `cosine`
 * is the view's. */
kr_rgb kr_coat_darkening(const kr_coat_interreflection *interreflection, kr_rgb color,
                         float cosine);

/* The factor by which refraction and internal reflections in the coat change the radiance of a base
 * that emits uniformly. */
kr_rgb kr_coat_emission_factor(const kr_slabs *slabs);
