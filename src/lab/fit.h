/* Turning a model's knobs until it scatters most like another material. */
#pragma once

#include "bsdf/bsdf.h"

/* An error is the root mean square difference of the square roots of the two values, over all views
 * and lights, relative to the reference's own. A black material has an error of 1. */
typedef struct kr_fit_errors {
    double before, after;
} kr_fit_errors;

/* Changes the material in `start`. `fixed` names keys to leave alone, and ends with NULL. */
kr_status kr_fit(const kr_material *reference, kr_document *start, const char *const *fixed,
                 kr_fit_errors *errors, kr_error *error);
