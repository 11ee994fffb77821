/* How far a shader that reads baked tables is from the hair material itself (docs/baking.md). */
#pragma once

#include "bsdf/bsdf.h"

#include <stdio.h>

/* Each is the absolute difference, integrated over all pairs of directions and summed over the
 * colour channels, as a share of the material's own light. */
typedef struct kr_bake_errors {
    double scattering; /* of the 3D table */
    double separable;  /* of the M and N tables */
} kr_bake_errors;

/* Reads the tables of a physical hair material from `folder`, as a shader would, and compares them
 * with the model's own values, averaged across the fibre. */
kr_status kr_bake_errors_measure(const kr_material *hair, const char *folder,
                                 kr_bake_errors *errors, kr_error *error);

/* Writes the errors as lines for people, with whatever else the tables leave out of the material.
 */
void kr_bake_errors_print(const kr_material *hair, const kr_bake_errors *errors, FILE *stream);
