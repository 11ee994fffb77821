/* The fit minimizes the sum of squared residuals (least_squares.h). For a pair of directions and a
 * colour channel, the residual is
 *
 *     r = weight (sqrt(f + EPSILON) - sqrt(f_reference + EPSILON)) / norm
 *
 * Square roots balance a dim lobe against a bright one about as the eye does.
 *
 * Each trial is written into the material's JSON and read back, so that any model can be fitted,
 * and the result is a material file as it stands. */
#include "lab/fit.h"

#include "lab/least_squares.h"
#include "lab/probe.h"
#include "math/sobol.h"
#include "math/warp.h"

#include <string.h>

enum {
    /* The pairs of directions at which the materials are compared. */
    DIRECTION_PAIRS = 4096,
    /* There is one residual for each pair of directions and colour channel. */
    RESIDUALS = 3 * DIRECTION_PAIRS,
    /* The offsets across the fibre's width over which a physical model is averaged. */
    OFFSETS = 48,
    /* The number of starting points, which guards against local minima. */
    STARTS = 6
};

/* With an error this small, no further starting point is tried. */
#define EXACT_FIT_ERROR 1e-5

/* The step of the forward differences is large enough for models that compute in floats. */
static const kr_search_limits SEARCH = {1e-6, 2e-4, 40};

/* Keeps the square root's slope finite at black. */
#define EPSILON 1e-5

/* A pair of directions, with the reference's value there. */
typedef struct target {
    kr_vec3 wo, wi;
    kr_rgb value;
    /* `h`, from -1 to 1, jitters the offsets across the fibre. `weight` multiplies the
     * residuals. */
    float h, weight;
} target;

/* The state of a fit. */
typedef struct fitter {
    kr_document *document;
    kr_cache *cache; /* keeps the textures from one trial to the next */
    kr_least_squares problem;
    target *targets;
    /* The length of a black material's residual vector, which normalizes the error. */
    double norm;
    kr_error *error;
} fitter;

/* Returns a material's far-field value: its mean across the fibre's width. A shader does not know
 * where a strand was hit, so that mean is what it should match. */
static kr_bsdf_value far_field_value(const kr_material *material, const target *t,
                                     kr_random *random) {
    int count = material->traits & KR_IS_SHADER ? 1 : OFFSETS;
    kr_bsdf_value mean = {0}, value;
    for (int i = 0; i < count; i++) {
        kr_bsdf_state state;
        kr_probe_setup(material, t->wo, (2 * (float)i + 1 + t->h) / (float)count - 1, &state);
        material->model->eval(&state, t->wi, random, &value);
        mean.total += value.total / (float)count;
        mean.pdf += value.pdf / (float)count;
    }
    return mean;
}

/* Chooses the pairs of directions, and evaluates the reference at them. Views are distributed by
 * the strand's projected area. Half of the lights are uniform over the sphere, and half are
 * importance-sampled from the reference, to find its highlights. A squared weight is proportional
 * to the inverse of their combined pdf. */
static void make_targets(fitter *f, const kr_material *reference) {
    kr_sobol sobol;
    kr_sobol_init(&sobol);
    kr_random random = kr_random_stream(0, 0);
    for (uint32_t i = 0; i < DIRECTION_PAIRS; i++) {
        kr_float4 u = kr_sobol_point(&sobol, i % 2, i / 2);
        float sin_theta_o = kr_warp_disk(u[2], kr_random_next(&random))[0];
        target *t = &f->targets[i];
        *t = (target){kr_vec(sin_theta_o, 0, kr_complement(sin_theta_o)),
                      kr_warp_sphere(u[0], u[1]), .h = 2 * u[3] - 1};
        kr_bsdf_state state;
        kr_bsdf_sample sample;
        kr_probe_setup(reference, t->wo, t->h, &state);
        if (i % 2 && !reference->model->sample(&state, kr_random_next4(&random), &random, &sample))
            continue;
        t->wi = i % 2 ? kr_normalize(sample.wi) : t->wi;
        kr_bsdf_value value = far_field_value(reference, t, &random);
        t->value = value.total;
        t->weight = 1 / sqrtf(value.pdf + 1 / (4 * KR_PI));
        for (int c = 0; c < 3; c++)
            f->norm += pow(t->weight * (sqrt(t->value[c] + EPSILON) - sqrt(EPSILON)), 2);
    }
    f->norm = sqrt(f->norm);
}

/* Writes the variables' current values into the material's document. */
static kr_status write_variables(const fitter *f, int digits) {
    for (size_t i = 0; i < f->problem.variables.count; i++) {
        const kr_fit_variable *v = &f->problem.variables.items[i];
        KR_TRY(kr_fit_variable_write(v, digits, f->document, v->path, f->error));
    }
    return KR_OK;
}

static kr_status read_material(const fitter *f, kr_arena *arena, kr_entry *entry,
                               kr_material *material) {
    KR_TRY(kr_entry_read(&(kr_reader){f->document, arena, f->error, NULL}, &kr_material_family,
                         f->document->root, entry));
    return kr_material_create(entry, &(kr_texture_cache){arena, .cache = f->cache}, material,
                              f->error);
}

/* Computes the residuals of the material as the document now has it. */
static kr_status find_residuals(const fitter *f, double *residuals) {
    kr_arena scratch = {0};
    kr_entry entry;
    kr_material material;
    kr_random random = kr_random_stream(0, 0);
    kr_status status = read_material(f, &scratch, &entry, &material);
    for (const target *t = f->targets; t < f->targets + DIRECTION_PAIRS && status == KR_OK; t++) {
        kr_rgb value = far_field_value(&material, t, &random).total;
        if (!kr_is_finite3(value))
            status =
                kr_fail(f->error, f->document->path, "the model gives values that are not finite");
        for (int c = 0; c < 3; c++)
            *residuals++ =
                t->weight * (sqrt(value[c] + EPSILON) - sqrt(t->value[c] + EPSILON)) / f->norm;
    }
    kr_arena_free(&scratch);
    return status;
}

/* The `evaluate` of the fit's kr_least_squares. */
static kr_status evaluate(void *context, double *residuals) {
    KR_TRY(write_variables(context, KR_TRIAL_DIGITS));
    return residuals ? find_residuals(context, residuals) : KR_OK;
}

/* Finds the error of the material as the document now has it. */
static kr_status find_error(const fitter *f, double *error) {
    double *residuals = NULL, squares = 0;
    KR_TRY(KR_ALLOC(f->problem.arena, residuals, RESIDUALS, f->error));
    KR_TRY(find_residuals(f, residuals));
    for (int i = 0; i < RESIDUALS; i++)
        squares += residuals[i] * residuals[i];
    *error = sqrt(squares);
    return KR_OK;
}

/* Lists the model's parameters that can be fitted, and fixes those named in `fixed`. */
static kr_status list_variables(fitter *f, const char *const *fixed) {
    kr_entry entry;
    kr_material material;
    kr_fit_param *params = NULL;
    KR_TRY(read_material(f, f->problem.arena, &entry, &material));
    KR_TRY(KR_ALLOC(f->problem.arena, params, KR_MAX_FIT_PARAMS, f->error));
    const int count =
        material.model->fit_params ? material.model->fit_params(entry.values, params) : 0;
    for (int i = 0; i < count; i++)
        KR_TRY(kr_least_squares_add(&f->problem, &params[i], "", 0));
    for (; fixed && *fixed; fixed++)
        KR_TRY(kr_least_squares_fix(&f->problem, *fixed, f->document->path));
    return KR_OK;
}

/* Multi-start search: runs the optimizer from the given values, and then from random points around
 * them. It leaves the best in the variables. */
static kr_status multi_start(fitter *f) {
    kr_least_squares *problem = &f->problem;
    kr_fit_variable *best = NULL;
    const size_t bytes = problem->variables.count * sizeof *best;
    KR_TRY(KR_ALLOC(problem->arena, best, problem->variables.count, f->error));
    double best_error = INFINITY, error = 0;
    for (int start = 0; start < STARTS && best_error > EXACT_FIT_ERROR; start++) {
        kr_random random = kr_random_stream(1, (uint64_t)start);
        kr_least_squares_restart(problem, start ? &random : NULL);
        KR_TRY(kr_least_squares_solve(problem, SEARCH, &error));
        if (error < best_error)
            memcpy(best, problem->variables.items, bytes);
        best_error = fmin(best_error, error);
    }
    memcpy(problem->variables.items, best, bytes);
    return KR_OK;
}

/* The trials are written into a copy of the document, and only the result into `start`. */
static kr_status fit(fitter *f, const kr_material *reference, kr_document *start,
                     const char *const *fixed, kr_fit_errors *errors) {
    kr_arena *arena = f->problem.arena;
    KR_TRY(kr_cache_create(arena, &f->cache, f->error));
    KR_TRY(list_variables(f, fixed));
    KR_TRY(KR_ALLOC(arena, f->targets, DIRECTION_PAIRS, f->error));
    make_targets(f, reference);
    if (!(f->norm > 0))
        return kr_fail(f->error, NULL, "the reference returns no light to fit");
    KR_TRY(find_error(f, &errors->before));
    KR_TRY(kr_least_squares_choose_unknowns(&f->problem, start->path));
    KR_TRY(multi_start(f));
    f->document = start;
    KR_TRY(write_variables(f, KR_RESULT_DIGITS));
    return find_error(f, &errors->after);
}

kr_status kr_fit(const kr_material *reference, kr_document *start, const char *const *fixed,
                 kr_fit_errors *errors, kr_error *error) {
    if (!reference->model->is_fiber)
        return kr_fail(error, NULL, "the reference must be a hair material");
    kr_arena arena = {0};
    kr_document trials;
    fitter f = {&trials, .error = error};
    f.problem = (kr_least_squares){.residual_count = RESIDUALS,
                                   .context = &f,
                                   .evaluate = evaluate,
                                   .arena = &arena,
                                   .error = error};
    kr_status status = kr_document_copy(&trials, start, error);
    if (status == KR_OK)
        status = fit(&f, reference, start, fixed, errors);
    kr_arena_free(&arena);
    kr_document_free(&trials);
    return status;
}
