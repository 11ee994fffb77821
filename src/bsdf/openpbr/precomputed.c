/* Computing the constants and the interiors of a uniform OpenPBR material. */
#include "bsdf/openpbr/precomputed.h"

#include "bsdf/openpbr/interior.h"

/* Returns the parameters without the textures that are looked up apart from the slabs. */
static kr_openpbr_params without_separate_maps(kr_openpbr_params params) {
    params.base_color.map = NULL;
    params.geometry_normal.map = params.geometry_coat_normal.map = NULL;
    params.geometry_tangent.map = params.geometry_coat_tangent.map = NULL;
    params.emission_luminance.map = params.emission_color.map = NULL;
    params.geometry_opacity.map = NULL;
    return params;
}

static kr_status precompute_interiors(const kr_openpbr_params *params, kr_arena *arena,
                                      kr_precomputed *precomputed, kr_error *error) {
    const kr_shape_point anywhere = {0};
    kr_interior *interiors = NULL;
    KR_TRY(KR_ALLOC(arena, interiors, 2, error));
    interiors[0] = kr_openpbr_interior(params, &anywhere, KR_TRANSMISSION);
    interiors[1] = kr_openpbr_interior(params, &anywhere, KR_SUBSURFACE);
    precomputed->interiors = interiors;
    precomputed->is_mostly_subsurface = kr_openpbr_interior(params, &anywhere, -1).is_subsurface;
    return KR_OK;
}

kr_status kr_precompute(const kr_openpbr_params *params, kr_arena *arena,
                        kr_precomputed *precomputed, kr_error *error) {
    *precomputed = (kr_precomputed){0};
    kr_openpbr_params uniform = without_separate_maps(*params);
    if (kr_inputs_attributes(&kr_openpbr_inputs_table, &uniform))
        return KR_OK;
    bool is_solid = kr_openpbr_is_solid(params);
    size_t places = is_solid ? KR_VIEWER_PLACES : 1;
    kr_lobe_constants *constants = NULL;
    KR_TRY(KR_ALLOC(arena, constants, places, error));
    for (size_t place = 0; place < places; place++) {
        kr_slabs_at(&uniform, &(kr_shape_point){0}, (kr_viewer_place)place,
                    &constants[place].slabs);
        kr_lobe_constants_derive(&constants[place]);
    }
    precomputed->constants = constants;
    return is_solid ? precompute_interiors(&uniform, arena, precomputed, error) : KR_OK;
}
