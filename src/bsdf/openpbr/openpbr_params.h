/* The parameters of OpenPBR Surface 1.1.1, under the specification's names and defaults. */
#pragma once

#include "bsdf/inputs.h"
#include "schema/types.h"

/* How the slabs are combined: as in approximate.h, or as in exact.h. */
typedef enum kr_layering { KR_LAYERING_APPROXIMATE, KR_LAYERING_EXACT } kr_layering;

/* The values of OpenPBR's keys, which the two tables below describe. */
typedef struct kr_openpbr_params {
    kr_input base_weight, base_color, base_metalness, base_diffuse_roughness;
    kr_input specular_weight, specular_color, specular_roughness, specular_roughness_anisotropy;
    kr_input specular_ior;
    kr_input transmission_weight, transmission_color, transmission_depth, transmission_scatter;
    kr_input transmission_scatter_anisotropy;
    kr_input transmission_dispersion_scale, transmission_dispersion_abbe_number;
    kr_input subsurface_weight, subsurface_color, subsurface_radius, subsurface_radius_scale;
    kr_input subsurface_scatter_anisotropy;
    kr_input coat_weight, coat_color, coat_roughness, coat_roughness_anisotropy, coat_ior;
    kr_input coat_darkening;
    kr_input fuzz_weight, fuzz_color, fuzz_roughness;
    kr_input emission_luminance, emission_color;
    kr_input thin_film_weight, thin_film_thickness, thin_film_ior;
    kr_input geometry_opacity;
    bool geometry_thin_walled;
    kr_input geometry_normal, geometry_tangent, geometry_coat_normal, geometry_coat_tangent;

    int layering; /* A kr_layering. The parameters from here on are not in the specification. */
    bool energy_compensation, backface_culling;
    int64_t priority;
    const char *file, *name;
} kr_openpbr_params;

/* The table of the specification's own parameters. */
extern const kr_table kr_openpbr_inputs_table;

/* The rows of the parameters that we add to the specification's. */
extern const kr_param kr_openpbr_rows[];

/* Checks the parameters against each other, and fills in from the MaterialX `file` those that
 * `node` does not give. */
kr_status kr_openpbr_check(const kr_reader *reader, const cJSON *node, void *values);
