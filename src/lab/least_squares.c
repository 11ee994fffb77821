/* The search is the Levenberg-Marquardt algorithm, as MINPACK's lmdif implements it (More 1978,
 * "The Levenberg-Marquardt Algorithm: Implementation and Theory"). Each step p solves
 *
 *     (J^T J + lambda D^T D) p = -J^T r
 *
 * for the residuals r, their forward-difference Jacobian J, a damping lambda and a scaling D, which
 * is the identity here. The algorithm has no bounds, so each unknown is an angle whose sine spans a
 * parameter's range. */
#include "lab/least_squares.h"

#include "base/decimal.h"

#include <cminpack.h>
#include <string.h>

/* A parameter whose maximum is over this many times its minimum is searched logarithmically. */
#define LOGARITHMIC_RATIO 100

/* A start stays this fraction of its range from both ends, where the sine has no slope. */
#define RANGE_MARGIN 1e-4

/* lmdif's step is relative to the unknown, so each angle has this added, which keeps it from 0. */
#define ANGLE_OFFSET (2 * KR_PI_DOUBLE)

/* A parameter with no range is kept within this many e-folds, or units, of its start. */
#define MAX_UNBOUNDED_ANGLE 20

/* lmdif's factor: the first trust region's radius, relative to the length of the unknowns. */
#define LM_INITIAL_STEP 0.02

/* lmdif's mode in which the caller gives the scaling D. */
enum { LM_GIVEN_SCALES = 2 };

/* To see what a component does, all are first moved by this angle, so that none hides another by
 * being 0. It is then moved by the second, which is too little to change a whole number. */
#define PROBE_OFFSET 0.137
#define PROBE_STEP 1e-3

static bool is_unbounded(const kr_fit_param *param) {
    return param->max - param->min >= KR_LARGEST;
}

static bool is_logarithmic(const kr_fit_param *param) {
    return param->min > 0 && param->max > LOGARITHMIC_RATIO * param->min;
}

/* Converts an unknown to a value of a component. One with no range is scaled if it starts above 0,
 * and so stays there. Otherwise it is shifted. */
static double value_at(const kr_fit_param *param, int component, double angle) {
    const double start = param->value[component], fraction = (1 + sin(angle)) / 2;
    const double moved =
        fmin(fmax(angle - ANGLE_OFFSET, -MAX_UNBOUNDED_ANGLE), MAX_UNBOUNDED_ANGLE);
    const double value = is_unbounded(param) ? (start > 0 ? start * exp(moved) : start + moved)
                         : is_logarithmic(param)
                             ? param->min * pow(param->max / param->min, fraction)
                             : param->min + (param->max - param->min) * fraction;
    return fmin(fmax(value, param->min), param->max);
}

/* The inverse of `value_at`. */
static double angle_of(const kr_fit_param *param, int component, double value) {
    const double start = param->value[component];
    if (is_unbounded(param))
        return ANGLE_OFFSET + (start > 0 ? log(value / start) : value - start);
    const double fraction = is_logarithmic(param)
                                ? log(value / param->min) / log(param->max / param->min)
                                : (value - param->min) / (param->max - param->min);
    return ANGLE_OFFSET + asin(2 * fmin(fmax(fraction, RANGE_MARGIN), 1 - RANGE_MARGIN) - 1);
}

static void move_component(kr_fit_variable *v, int component, double by) {
    v->value[component] =
        value_at(&v->param, component, angle_of(&v->param, component, v->value[component]) + by);
}

/* Runs the statement after it for each of a problem's variables `v`. */
#define FOR_VARIABLES(v, problem)                                                                  \
    for (kr_fit_variable * (v) = (problem)->variables.items;                                       \
         (v) && (v) < (problem)->variables.items + (problem)->variables.count; (v)++)

kr_status kr_least_squares_add(kr_least_squares *problem, const kr_fit_param *param,
                               const char *above, int owner) {
    kr_fit_variable v = {*param,
                         kr_arena_format(problem->arena, "%s%s%s%s%s", above, above[0] ? "." : "",
                                         param->parent ? param->parent : "",
                                         param->parent ? "." : "", param->name),
                         .owner = owner};
    for (int c = 0; c < param->size; c++) {
        v.is_free[c] = true;
        v.value[c] = kr_decimal(param->value[c]);
    }
    return v.path ? KR_PUSH(problem->arena, problem->variables, v, problem->error)
                  : kr_fail_memory(problem->error);
}

static bool is_named(const kr_fit_variable *v, const char *key) {
    const size_t length = strlen(v->path), key_length = strlen(key);
    return kr_path_under(v->path, key) ||
           (length > key_length && v->path[length - key_length - 1] == '.' &&
            strcmp(v->path + length - key_length, key) == 0);
}

static kr_status require_named(const kr_least_squares *problem, const char *key, const char *file) {
    kr_suggestion suggestion = {.typed = key};
    FOR_VARIABLES (v, problem) {
        if (is_named(v, key))
            return KR_OK;
        kr_suggestion_offer(&suggestion, v->param.name);
    }
    return kr_fail(problem->error, file, "\"%s\" is not a parameter that the fit can change%s", key,
                   kr_suggestion_advice(&suggestion));
}

kr_status kr_least_squares_fix(kr_least_squares *problem, const char *key, const char *file) {
    KR_TRY(require_named(problem, key, file));
    FOR_VARIABLES (v, problem)
        if (is_named(v, key))
            memset(v->is_free, 0, sizeof v->is_free);
    return KR_OK;
}

kr_status kr_least_squares_limit(kr_least_squares *problem, const char *key, double min, double max,
                                 const char *file) {
    KR_TRY(require_named(problem, key, file));
    FOR_VARIABLES (v, problem) {
        if (!is_named(v, key))
            continue;
        if (!(v->param.min <= min && min < max && max <= v->param.max))
            return kr_fail(problem->error, file,
                           "the range of %s must go upward, and lie within %g to %g", v->path,
                           v->param.min, v->param.max);
        v->param.min = min;
        v->param.max = max;
        for (int c = 0; c < v->param.size; c++)
            v->param.value[c] = (float)(v->value[c] = fmin(fmax(v->value[c], min), max));
    }
    return KR_OK;
}

void kr_least_squares_restart(kr_least_squares *problem, kr_random *random) {
    FOR_VARIABLES (v, problem) {
        const double perturbation = random ? kr_random_next(random) - 0.5 : 0;
        for (int c = 0; c < v->param.size; c++) {
            v->value[c] = fmin(fmax(kr_decimal(v->param.value[c]), v->param.min), v->param.max);
            if (v->is_free[c] && random)
                move_component(v, c, perturbation);
        }
    }
}

/* Fixes each free component of a variable whose small change leaves the residuals at `base`. */
static kr_status probe(kr_least_squares *problem, kr_fit_variable *v, const double *base,
                       double *moved) {
    for (int c = 0; c < v->param.size; c++) {
        if (!v->is_free[c])
            continue;
        const double value = v->value[c];
        move_component(v, c, PROBE_STEP);
        KR_TRY(problem->evaluate(problem->context, moved));
        v->value[c] = value;
        v->is_free[c] = memcmp(base, moved, (size_t)problem->residual_count * sizeof *base) != 0;
    }
    return KR_OK;
}

static int count_free(const kr_fit_variable *v) {
    return v->is_free[0] + v->is_free[1] + v->is_free[2] + v->is_free[3];
}

kr_status kr_least_squares_choose_unknowns(kr_least_squares *problem, const char *file) {
    double *residuals = NULL;
    KR_TRY(
        KR_ALLOC(problem->arena, residuals, 2 * (size_t)problem->residual_count, problem->error));
    FOR_VARIABLES (v, problem)
        for (int c = 0; c < v->param.size; c++)
            if (v->is_free[c])
                move_component(v, c, PROBE_OFFSET);
    KR_TRY(problem->evaluate(problem->context, residuals));
    int unknowns = 0;
    FOR_VARIABLES (v, problem) {
        KR_TRY(probe(problem, v, residuals, residuals + problem->residual_count));
        unknowns += count_free(v);
    }
    kr_arena_release(problem->arena, residuals);
    kr_least_squares_restart(problem, NULL);
    KR_TRY(problem->evaluate(problem->context, NULL));
    size_t kept = 0;
    FOR_VARIABLES (v, problem)
        if (count_free(v) > 0)
            problem->variables.items[kept++] = *v;
    problem->variables.count = kept;
    if (unknowns > KR_MAX_UNKNOWNS)
        return kr_fail(problem->error, file,
                       "there are %d numbers to fit, and the limit is %d; fix some", unknowns,
                       KR_MAX_UNKNOWNS);
    return unknowns ? KR_OK
                    : kr_fail(problem->error, file,
                              "there is nothing to fit; a fit needs a real-time model with a key "
                              "that is not fixed");
}

/* One run of lmdif. */
typedef struct search {
    kr_least_squares *problem;
    kr_status status; /* the first failure inside the callback, which cannot return one */
} search;

static void set_unknowns(kr_least_squares *problem, const double *angles) {
    FOR_VARIABLES (v, problem)
        for (int c = 0; c < v->param.size; c++)
            if (v->is_free[c])
                v->value[c] = value_at(&v->param, c, *angles++);
}

/* lmdif's callback. */
static int evaluate_unknowns(void *context, int m, int n, const double *angles, double *residuals,
                             int flag) {
    (void)m, (void)n, (void)flag;
    search *s = context;
    set_unknowns(s->problem, angles);
    s->status = s->problem->evaluate(s->problem->context, residuals);
    return s->status == KR_OK ? 0 : -1;
}

/* lmdif needs at least as many residuals as unknowns, so any that it lacks stay at 0. */
kr_status kr_least_squares_solve(kr_least_squares *problem, kr_search_limits limits, double *norm) {
    double angles[KR_MAX_UNKNOWNS], scales[KR_MAX_UNKNOWNS], work[4][KR_MAX_UNKNOWNS],
        *columns = NULL;
    int pivots[KR_MAX_UNKNOWNS], calls = 0, n = 0;
    FOR_VARIABLES (v, problem)
        for (int c = 0; c < v->param.size; c++)
            if (v->is_free[c]) {
                scales[n] = 1;
                angles[n++] = angle_of(&v->param, c, v->value[c]);
            }
    const int m = problem->residual_count > n ? problem->residual_count : n;
    /* The residuals, lmdif's work vector, and its Jacobian. */
    KR_TRY(KR_ALLOC(problem->arena, columns, (size_t)(n + 2) * (size_t)m, problem->error));
    search s = {problem, KR_OK};
    lmdif(evaluate_unknowns, &s, m, n, angles, columns, limits.tolerance, limits.tolerance, 0,
          limits.max_iterations * (n + 1), pow(limits.step / ANGLE_OFFSET, 2), scales,
          LM_GIVEN_SCALES, LM_INITIAL_STEP, 0, &calls, columns + 2 * (size_t)m, m, pivots, work[0],
          work[1], work[2], work[3], columns + m);
    set_unknowns(problem, angles);
    *norm = enorm(m, columns);
    kr_arena_release(problem->arena, columns);
    return s.status;
}

kr_status kr_fit_variable_write(const kr_fit_variable *variable, int digits, kr_document *document,
                                const char *path, kr_error *error) {
    const kr_fit_param *param = &variable->param;
    double values[4] = {0};
    for (int c = 0; c < param->size; c++) {
        char text[32];
        kr_decimal_print(text, sizeof text, "%.*g", digits, variable->value[c]);
        values[c] = fmin(fmax(kr_decimal_read(text, NULL), param->min), param->max);
    }
    cJSON *value = param->size == 1 ? cJSON_CreateNumber(values[0])
                                    : cJSON_CreateDoubleArray(values, param->size);
    return value ? kr_document_put(document, path, value, error) : kr_fail_memory(error);
}
