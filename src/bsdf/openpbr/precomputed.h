/* What an OpenPBR material computes once, if it is the same all over the surface. */
#pragma once

#include "bsdf/openpbr/lobe_constants.h"

/* A material's constants and interiors, for a path in air that has chosen no wavelength. The
 * material may have textures for its base colour, normals, tangents, emission and opacity, which
 * are left out here. If it has any other texture, both pointers are NULL. */
typedef struct kr_precomputed {
    /* The constants for each kr_viewer_place of a solid, and otherwise only for the first. */
    const kr_lobe_constants *constants;
    /* For a solid, its interior as light enters by KR_TRANSMISSION, and then by KR_SUBSURFACE. */
    const kr_interior *interiors;
    bool is_mostly_subsurface; /* The subsurface has more weight than the transmission. */
} kr_precomputed;

/* Computes what it can of a material. */
kr_status kr_precompute(const kr_openpbr_params *params, kr_arena *arena,
                        kr_precomputed *precomputed, kr_error *error);

/* Whether anything was precomputed, and holds for this path. */
static inline bool kr_precomputed_applies(const kr_precomputed *precomputed,
                                          const kr_path_context *path) {
    return precomputed->constants && (path->ambient_ior == 0 || path->ambient_ior == 1) &&
           path->wavelength == 0;
}

/* The interior of a solid, for a `lobe` as in kr_bsdf_model's `interior`. */
static inline kr_interior kr_precomputed_interior(const kr_precomputed *precomputed, int lobe) {
    return precomputed
        ->interiors[lobe < 0 ? precomputed->is_mostly_subsurface : lobe == KR_SUBSURFACE];
}
