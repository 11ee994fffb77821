/* Measuring one material on its own, at a point whose normal is +Z and whose tangent is +X. */
#pragma once

#include "bsdf/bsdf.h"

/* From a document that holds one entry of `materials`. The arena owns the result. Unless `varies`
 * is NULL, it is set to whether the material differs from place to place. */
kr_status kr_probe_load(const kr_document *document, kr_arena *arena, kr_material *material,
                        bool *varies, kr_error *error);

/* Textures are read at their middle, and a strand's colour at its root. */
kr_shape_point kr_probe_point(const kr_material *material, float h);
void kr_probe_setup(const kr_material *material, kr_vec3 wo, float h, kr_bsdf_state *state);

/* The mean of many estimates, if the model gives estimates. Only fibres use `h`. */
kr_bsdf_value kr_probe_eval(const kr_material *material, kr_vec3 wo, kr_vec3 wi, float h);

/* The light returned above and below z = 0 to a viewer in the xz plane, at this cosine from the
 * normal. A fibre's is averaged over its width. */
void kr_probe_albedo(const kr_material *material, float cosine, kr_rgb *above, kr_rgb *below);

typedef struct kr_probe_case {
    kr_vec3 wo, wi;
    float h;
} kr_probe_case;

/* Directions worth testing a shader at. Those of even index are where the material's own sampling
 * goes, which finds its highlights, and the others are anywhere. */
kr_probe_case kr_probe_case_at(const kr_material *material, uint64_t seed, uint64_t index);
