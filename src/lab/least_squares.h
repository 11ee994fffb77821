/* Fitting parameters that have ranges, by nonlinear least squares. Fitting a fibre and fitting a
 * picture share it. */
#pragma once

#include "bsdf/bsdf.h"

/* The most numbers that one fit adjusts. */
enum { KR_MAX_UNKNOWNS = 96 };

/* The significant digits of a trial's parameters, which keep all of a float, and of a result. */
enum { KR_TRIAL_DIGITS = 9, KR_RESULT_DIGITS = 6 };

/* One parameter of a fit. */
typedef struct kr_fit_variable {
    kr_fit_param param; /* its `value` is the one that the fit starts from */
    const char *path;   /* its dotted path in the file that the fit writes */
    int owner;          /* for the caller */
    bool is_free[4];    /* for each component: whether it is one of the unknowns */
    double value[4];    /* in the current trial */
} kr_fit_variable;

/* What is to be minimized: the sum of the squares of some residuals. */
typedef struct kr_least_squares {
    KR_ARRAY(kr_fit_variable) variables;
    int residual_count;
    void *context; /* is passed to `evaluate` */
    /* Computes the residuals for the variables' current values. If `residuals` is NULL, it only
     * takes note of those values, since some of the variables are about to be dropped. */
    kr_status (*evaluate)(void *context, double *residuals);
    kr_arena *arena;
    kr_error *error;
} kr_least_squares;

/* Adds a parameter, which the object at the dotted path `above` holds. That is "" for the root. */
kr_status kr_least_squares_add(kr_least_squares *problem, const kr_fit_param *param,
                               const char *above, int owner);

/* Fixes the variables that `key` names: by their own name, by their path, or by a path above them.
 * `file` is for the error if it names none. */
kr_status kr_least_squares_fix(kr_least_squares *problem, const char *key, const char *file);

/* Gives the variables that `key` names a new range, and moves their values into it. */
kr_status kr_least_squares_limit(kr_least_squares *problem, const char *key, double min, double max,
                                 const char *file);

/* Keeps as unknowns only the components on which the residuals depend smoothly. A shader's uniforms
 * include many that it never reads, and switches. Fails if none is left, or too many are. */
kr_status kr_least_squares_choose_unknowns(kr_least_squares *problem, const char *file);

/* How a search is made. */
typedef struct kr_search_limits {
    double tolerance;   /* the relative change in the error or the unknowns at which it stops */
    double step;        /* of the forward differences, in about half of each range */
    int max_iterations; /* it stops after about this many Jacobians' worth of evaluations */
} kr_search_limits;

/* Searches from the variables' current values, and leaves the best there. Gives the length of the
 * vector of their residuals. */
kr_status kr_least_squares_solve(kr_least_squares *problem, kr_search_limits limits, double *norm);

/* Sets the variables to their starting values, and then moves each by its own random amount, of up
 * to a quarter of its range. With `random` NULL, they are not moved. */
void kr_least_squares_restart(kr_least_squares *problem, kr_random *random);

/* Writes a variable's current value at a dotted path, rounded to `digits` significant digits. */
kr_status kr_fit_variable_write(const kr_fit_variable *variable, int digits, kr_document *document,
                                const char *path, kr_error *error);
