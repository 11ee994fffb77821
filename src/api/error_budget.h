/* Rendering a candidate with its parts swapped between exact and approximate, to find its error
 * budget (lab/error_budget.h). */
#pragma once

#include "api/cached_reference.h"

/* What a budget is found from. */
typedef struct kr_budget_request {
    const kr_run *run;
    kr_renderer *renderer; /* it is left with any scene */
    const kr_scene *scene; /* the reference's, as the user gave it */
    const kr_cached_reference *reference;
    const kr_criteria_params *criteria;
    const kr_scene *candidate; /* its film must be of the reference's size */
    /* Is sent before the first render. Its samples are those of each version of the candidate. */
    kr_event announcement;
} kr_budget_request;

/* Finds the budget. Its pictures are kept in `arena`, unless the criteria ask only for metrics. */
kr_status kr_find_error_budget(const kr_budget_request *request, kr_arena *arena,
                               kr_error_budget *budget, kr_error *error);
