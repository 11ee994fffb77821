/* The search has two stages. FLIP levels off at large errors, and has no slope to follow there. So
 * the first stage minimizes the squared differences of the pixels' square roots, and the second
 * FLIP itself. Both add a penalty on the error in each channel's mean. */
#include "lab/picture_fit.h"

#include "bsdf/realtime/shader_dual.h"
#include "image/attributes.h"
#include "import/json/named_material.h"
#include "import/json/tables.h"
#include "lab/flip.h"

#include <string.h>

enum {
    /* The most samples that a pixel's G-buffer holds, and the most fragments and lights in all the
     * views' together. A trial takes about a tenth of a second for a million of those. */
    MAX_SAMPLES = 64,
    MAX_RECORDS = 2 << 20,
    /* A larger picture is averaged in blocks, so that about this many remain. */
    MAX_BLOCKS = 1 << 16,
    /* The trials that a search roughly takes for each variable, for its progress. */
    TRIALS_PER_VARIABLE = 12,
    /* The radius in blocks over which a render's difference from its G-buffer is averaged. */
    CALIBRATION_RADIUS = 3
};

enum { STAGE_PROBE, STAGE_SQUARE_ROOTS, STAGE_FLIP };

/* How often each stage halves the G-buffer's samples. Only the last needs them all. */
static const int HALVINGS[] = {6, 2, 0};

/* The weight of a squared logarithm of a mean ratio. An error of 3% then costs 0.003 of FLIP. */
#define MEAN_WEIGHT 3

/* The share of the reference's mean that is added to a value, to keep its root's slope finite. */
#define BLACK_LEVEL 0.01F

static const kr_search_limits FAR_SEARCH = {2e-3, 6e-3, 10}, NEAR_SEARCH = {1e-3, 1e-2, 5};

/* A variable's `owner` is the index of its material. For a setting it is -1 less the offset of its
 * double in kr_realtime_params. */
static int owner_of_setting(size_t offset) {
    return -1 - (int)offset;
}

kr_status kr_fit_view_start(const kr_picture_fit *fit, const kr_picture *reference,
                            const kr_criteria_params *criteria, kr_fit_view *view) {
    kr_arena *arena = fit->problem.arena;
    kr_error *error = fit->problem.error;
    const size_t area = kr_window_area(&reference->window);
    KR_TRY(kr_masked_view_make(reference, criteria, arena, &view->mask, error));
    view->mask.block = (int)fmax(view->mask.block, round(sqrt((double)area / MAX_BLOCKS)));
    for (int group = 0; group < KR_LAYER_GROUPS; group++) {
        kr_plane part;
        KR_TRY(kr_masked_view_read(&view->mask, reference, (kr_layer_group)group, arena,
                                   group ? &part : &view->reference, error));
        if (group)
            kr_plane_add(&view->reference, &part, 1);
    }
    KR_TRY(
        kr_plane_alloc(&view->rest, view->reference.width, view->reference.height, arena, error));
    bool *is_wanted = NULL;
    KR_TRY(KR_ALLOC(arena, is_wanted, area, error));
    for (size_t i = 0; i < area; i++)
        is_wanted[i] = kr_masked_view_weight(&view->mask, i) > 0;
    const kr_gbuffer_request request = {&view->prepared, is_wanted, MAX_SAMPLES,
                                        MAX_RECORDS / fit->view_count, fit->threads};
    return kr_gbuffer_record(&request, arena, &view->gbuffer, error);
}

/* The material of this name that a view draws, or NULL if it has none. */
static const kr_material *material_in(const kr_fit_view *view, const char *name, size_t *index) {
    *index = kr_entries_index(&view->prepared.description.materials, name);
    return *index != KR_NOT_FOUND && view->prepared.world.materials[*index].model
               ? &view->prepared.world.materials[*index]
               : NULL;
}

static bool can_be_fitted(const kr_bsdf_model *model) {
    return model->fit_params;
}

static void release_material(void *material) {
    kr_document_free(&((kr_fit_material *)material)->document);
}

kr_status kr_picture_fit_add_material(kr_picture_fit *fit, const kr_document *candidate,
                                      const char *name) {
    kr_least_squares *problem = &fit->problem;
    size_t index = 0;
    const kr_material *prepared = material_in(fit->views, name, &index);
    if (!prepared || !can_be_fitted(prepared->model))
        return KR_OK;
    kr_fit_material *material = NULL;
    kr_fit_param *params = NULL;
    KR_TRY(KR_ALLOC(problem->arena, material, 1, problem->error));
    KR_TRY(KR_ALLOC(problem->arena, params, KR_MAX_FIT_PARAMS, problem->error));
    KR_TRY(kr_arena_adopt(problem->arena, material, release_material, problem->error));
    const kr_entry *entry = &fit->views->prepared.description.materials.items[index];
    material->name = entry->name;
    material->path = kr_entry_path("materials", name, problem->arena);
    if (!material->path)
        return kr_fail_memory(problem->error);
    KR_TRY(kr_named_material_extract(candidate, name, can_be_fitted, &material->document,
                                     problem->error));
    const int count = prepared->model->fit_params(entry->values, params);
    for (int i = 0; i < count; i++)
        KR_TRY(
            kr_least_squares_add(problem, &params[i], material->path, (int)fit->materials.count));
    return KR_PUSH(problem->arena, fit->materials, material, problem->error);
}

/* Adds the key `name` of one part of `settings`. It is written under `above`, or under that part if
 * `above` is NULL. */
static kr_status add_setting(kr_picture_fit *fit, const kr_realtime_params *settings,
                             const char *part, const char *name, const char *above) {
    const kr_param *section = kr_table_param_named(&kr_realtime_table, part),
                   *row = kr_table_param_named(section->table, name);
    const size_t offset = section->offset + row->offset;
    const kr_fit_param param = {
        above ? NULL : section->name,
        row->name,
        1,
        row->range.min,
        row->range.max,
        kr_splat((float)*(const double *)((const char *)settings + offset))};
    return kr_least_squares_add(&fit->problem, &param, above ? above : "render.realtime",
                                owner_of_setting(offset));
}

/* A setting that the candidate's types do not use changes nothing, and is dropped with the other
 * such variables. */
kr_status kr_picture_fit_add_settings(kr_picture_fit *fit, const kr_render_params *render) {
    static const char *const SETTINGS[][2] = {{"shadows", "density"},
                                              {"shadows", "bias"},
                                              {"sky", "intensity"},
                                              {"sky", "widening"},
                                              {"area_lights", "widening"}};
    const kr_realtime_params *settings = &fit->views->prepared.hair_pass->settings;
    const bool is_realtime = render->integrator == KR_INTEGRATOR_REALTIME;
    for (size_t i = 0; is_realtime && i < KR_COUNT(SETTINGS); i++)
        KR_TRY(add_setting(fit, settings, SETTINGS[i][0], SETTINGS[i][1], NULL));
    if (settings->multiple_scattering.type != KR_MULTIPLE_DUAL_SCATTERING)
        return KR_OK;
    for (const kr_param *row = kr_dual_params_table.params; row->name; row++)
        KR_TRY(add_setting(fit, settings, "multiple_scattering", row->name,
                           is_realtime ? NULL : "render.dual_scattering"));
    return KR_OK;
}

/* Writes the variables' current values into their materials' documents. */
static kr_status write_materials(const kr_picture_fit *fit) {
    for (size_t i = 0; i < fit->problem.variables.count; i++) {
        const kr_fit_variable *v = &fit->problem.variables.items[i];
        kr_fit_material *material = v->owner >= 0 ? fit->materials.items[v->owner] : NULL;
        if (material)
            KR_TRY(kr_fit_variable_write(v, KR_TRIAL_DIGITS, &material->document,
                                         kr_path_under(v->path, material->path),
                                         fit->problem.error));
    }
    return KR_OK;
}

/* Prepares a fitted material as its document now has it, in the place of the view's own. */
static kr_status prepare_material(const kr_fit_view *view, const kr_fit_material *fitted,
                                  kr_arena *arena, kr_material *materials, kr_error *error) {
    size_t index = 0;
    const kr_material *own = material_in(view, fitted->name, &index);
    if (!own)
        return KR_OK;
    kr_entry entry;
    kr_texture_cache textures = {arena, view->prepared.cache,
                                 .makes_mips = view->prepared.hair_pass->settings.cards.mip_maps};
    KR_TRY(kr_entry_read(&(kr_reader){&fitted->document, arena, error, NULL}, &kr_material_family,
                         fitted->document.root, &entry));
    KR_TRY(kr_material_create(&entry, &textures, &materials[index], error));
    return own->shader_dual ? kr_shader_dual_prepare(&materials[index], arena, error) : KR_OK;
}

/* Shades a view's G-buffer with the variables' current values, into a new plane. */
static kr_status shade(const kr_picture_fit *fit, const kr_fit_view *view, kr_arena *arena,
                       kr_plane *hair) {
    kr_error *error = fit->problem.error;
    kr_realtime_params settings = view->prepared.hair_pass->settings;
    for (size_t i = 0; i < fit->problem.variables.count; i++) {
        const kr_fit_variable *v = &fit->problem.variables.items[i];
        if (v->owner < 0)
            *(double *)((char *)&settings + (-1 - v->owner)) = v->value[0];
    }
    kr_material *materials = NULL;
    KR_TRY(write_materials(fit));
    KR_TRY(KR_ALLOC(arena, materials, view->prepared.description.materials.count, error));
    for (size_t i = 0; i < fit->materials.count; i++)
        KR_TRY(prepare_material(view, fit->materials.items[i], arena, materials, error));
    const kr_window *window = &view->mask.alignment.window;
    kr_plane full;
    KR_TRY(kr_plane_alloc(&full, window->width, window->height, arena, error));
    KR_TRY(kr_gbuffer_shade(
        view->gbuffer,
        &(kr_gbuffer_shading){&settings, materials, HALVINGS[fit->stage], fit->threads},
        full.pixels, error));
    return kr_masked_view_reduce(&view->mask, &full, arena, hair, error);
}

/* The mean colour over the mask, with the sum of the mask's weights in the last lane. */
static kr_float4 mean_of(const kr_plane *plane) {
    double sums[4] = {0};
    for (size_t i = 0; i < kr_plane_area(plane); i++)
        for (int c = 0; c < 4; c++)
            sums[c] += (double)plane->pixels[i][3] * (c < 3 ? plane->pixels[i][c] : 1);
    const double total = fmax(sums[3], 1e-30);
    return (kr_float4){(float)(sums[0] / total), (float)(sums[1] / total), (float)(sums[2] / total),
                       (float)total};
}

/* The number of a view's residuals: those of its blocks, and one for each channel's mean. */
static size_t residuals_of(const kr_picture_fit *fit, const kr_fit_view *view) {
    return kr_plane_area(&view->reference) * (fit->stage == STAGE_FLIP ? 1 : 3) + 3;
}

/* The squares of a view's residuals sum to its error and its penalty. */
static kr_status find_residuals(const kr_picture_fit *fit, const kr_fit_view *view, kr_arena *arena,
                                double *residuals) {
    kr_plane picture;
    KR_TRY(shade(fit, view, arena, &picture));
    kr_plane_add(&picture, &view->rest, 1);
    const size_t area = kr_plane_area(&picture);
    for (size_t i = 0; i < area; i++) {
        picture.pixels[i] = kr_max4(picture.pixels[i], kr_splat(0));
        picture.pixels[i][3] = view->reference.pixels[i][3];
    }
    const kr_float4 wanted = mean_of(&view->reference), mean = mean_of(&picture);
    const float level = kr_max(kr_mean3(wanted), 1e-20F), black = BLACK_LEVEL * level;
    for (int c = 0; c < 3; c++)
        *residuals++ = sqrt(MEAN_WEIGHT) * logf((mean[c] + black) / (wanted[c] + black));
    if (fit->stage != STAGE_FLIP) {
        for (size_t i = 0; i < area; i++) {
            const kr_float4 a = view->reference.pixels[i], b = picture.pixels[i];
            const kr_float4 r =
                (kr_sqrt4(b + black) - kr_sqrt4(a + black)) * sqrtf(a[3] / (wanted[3] * level));
            for (int c = 0; c < 3; c++)
                *residuals++ = r[c];
        }
        return KR_OK;
    }
    float *flip = NULL;
    KR_TRY(KR_ALLOC(arena, flip, area, fit->problem.error));
    KR_TRY(
        kr_flip_hdr(&view->reference, &picture, fit->pixels_per_degree, flip, fit->problem.error));
    for (size_t i = 0; i < area; i++)
        residuals[i] = sqrt((double)flip[i] * picture.pixels[i][3] / wanted[3]);
    return KR_OK;
}

/* The `evaluate` of the fit's kr_least_squares. */
static kr_status evaluate(void *context, double *residuals) {
    kr_picture_fit *fit = context;
    KR_TRY(write_materials(fit));
    for (size_t i = 0; residuals && i < fit->view_count; i++) {
        kr_arena scratch = {0};
        kr_status status = find_residuals(fit, &fit->views[i], &scratch, residuals);
        kr_arena_free(&scratch);
        KR_TRY(status);
        residuals += residuals_of(fit, &fit->views[i]);
    }
    const double usual_trials = TRIALS_PER_VARIABLE * (double)fit->problem.variables.count;
    return kr_progress_check(fit->progress, 1 - exp(-++fit->trials / usual_trials),
                             fit->problem.error);
}

static void start_stage(kr_picture_fit *fit, int stage) {
    fit->stage = stage;
    fit->problem.context = fit;
    fit->problem.evaluate = evaluate;
    fit->problem.residual_count = 0;
    for (size_t i = 0; i < fit->view_count; i++)
        fit->problem.residual_count += (int)residuals_of(fit, &fit->views[i]);
}

kr_status kr_picture_fit_choose_unknowns(kr_picture_fit *fit, const char *file) {
    start_stage(fit, STAGE_PROBE);
    KR_TRY(kr_least_squares_choose_unknowns(&fit->problem, file));
    start_stage(fit, STAGE_FLIP);
    return KR_OK;
}

/* Under any integrator but `realtime`, physical hair may get light that the G-buffer lacks. That is
 * the difference of two noisy pictures, so it is blurred. */
static kr_status add_missing_light(const kr_picture_fit *fit, kr_fit_view *view,
                                   const kr_picture *render, kr_arena *arena) {
    kr_plane missing, layer;
    KR_TRY(shade(fit, view, arena, &missing));
    kr_plane_add(&missing, &missing, -2);
    for (int group = KR_SINGLE_SCATTERING; group <= KR_MULTIPLE_SCATTERING; group++) {
        KR_TRY(kr_masked_view_read(&view->mask, render, (kr_layer_group)group, arena, &layer,
                                   fit->problem.error));
        kr_plane_add(&missing, &layer, 1);
    }
    for (size_t i = 0; i < kr_plane_area(&missing); i++)
        missing.pixels[i] *=
            (kr_float4){1, 1, 1, 0} * missing.pixels[i][3] + (kr_float4){0, 0, 0, 1};
    kr_plane_box_blur(&missing, CALIBRATION_RADIUS, &layer);
    for (size_t i = 0; i < kr_plane_area(&missing); i++)
        if (view->reference.pixels[i][3] > 0 && missing.pixels[i][3] > 0)
            view->rest.pixels[i] += missing.pixels[i] / missing.pixels[i][3];
    return KR_OK;
}

kr_status kr_picture_fit_calibrate(kr_picture_fit *fit, kr_fit_view *view,
                                   const kr_picture *render) {
    KR_TRY(kr_masked_view_read(&view->mask, render, KR_BEHIND_HAIR, fit->problem.arena, &view->rest,
                               fit->problem.error));
    if (strcmp(kr_attribute_text(render, "keratin:integrator"), "realtime") == 0 ||
        !kr_gbuffer_has_physical_hair(view->gbuffer))
        return KR_OK;
    kr_arena scratch = {0};
    kr_status status = add_missing_light(fit, view, render, &scratch);
    kr_arena_free(&scratch);
    return status;
}

kr_status kr_picture_fit_solve(kr_picture_fit *fit, bool is_near) {
    double norm = 0;
    start_stage(fit, STAGE_SQUARE_ROOTS);
    if (!is_near)
        KR_TRY(kr_least_squares_solve(&fit->problem, FAR_SEARCH, &norm));
    start_stage(fit, STAGE_FLIP);
    return kr_least_squares_solve(&fit->problem, NEAR_SEARCH, &norm);
}
