/* The way from the reference to the candidate is taken in steps, each of which makes one part
 * approximate. The steps' differences sum to the candidate's whole error:
 *
 * 1. The candidate's integrator, with all its parts exact. What changes outside the hair is the
 *    error of `indirect_light`.
 * 2. The candidate's materials. What changes is the error of `shader`, apart from the layer of
 *    multiple scattering. That layer's difference from the reference's is the error of
 *    `multiple_scattering`.
 * 3. Each of the other parts. A part's effect depends on those before it, so they are taken in one
 *    order and then in the opposite one, and averaged. That estimates their Shapley values.
 *
 * Each step is rendered with two seeds, which are the same for all steps. So much of the noise
 * cancels in a difference, and the rest can be told from the error. */
#include "api/error_budget.h"

#include "api/renderer.h"
#include "image/attributes.h"
#include "import/json/import_key.h"
#include "lab/masked_view.h"

#include <string.h>

enum { SEEDS = 2 };

/* The keys of each part that is swapped by its keys. Each list ends with NULL. */
static const char *const PART_KEYS[KR_BUDGET_PARTS][9] = {
    [KR_PART_SHADER] = {"materials"},
    [KR_PART_SHADOWS] = {"render.realtime.shadows", "render.shadows"},
    [KR_PART_SKY] = {"render.realtime.sky"},
    [KR_PART_AREA_LIGHTS] = {"render.realtime.area_lights"},
    [KR_PART_THIN_STRANDS] = {"render.realtime.thin_strands"},
    [KR_PART_LEVEL_OF_DETAIL] = {"render.realtime.level_of_detail"},
    [KR_PART_CARDS] = {"render.realtime.cards"},
    [KR_PART_PIXEL_FILTER] = {"film.filter", "film.filter_radius"},
    [KR_PART_SCENE] = {"objects", "lights", "camera", "fog", "frame", "meters_per_unit", "up_axis",
                       "import"}};

/* A set of parts, with a bit for each. */
typedef unsigned part_set;

/* One version of the candidate, or the reference: each group of its layers, for each seed. */
typedef struct step {
    part_set approximate;
    kr_plane layers[SEEDS][KR_LAYER_GROUPS];
} step;

typedef struct budgeter {
    const kr_budget_request *request;
    kr_arena scratch;
    kr_error *error;
    kr_masked_view view;
    bool is_reference_realtime;
    step reference;
    KR_ARRAY(step *) steps; /* those that have been rendered */
    kr_plane differences[KR_BUDGET_PARTS][SEEDS];
} budgeter;

/* Sets a key of `document` to a copy of `value`, or removes it if that is NULL. */
static kr_status replace(budgeter *b, kr_document *document, const char *path, const cJSON *value) {
    if (!value && !kr_document_find(document, path, &b->scratch))
        return KR_OK;
    cJSON *copy = value ? cJSON_Duplicate(value, true) : cJSON_CreateNull();
    return copy ? kr_document_put(document, path, copy, b->error) : kr_fail_memory(b->error);
}

/* Gives the document the tracks at or under a path that `exact` has, which may be NULL, in place of
 * its own. */
static kr_status replace_tracks(budgeter *b, kr_document *document, const char *path,
                                const kr_document *exact) {
    cJSON *tracks = kr_json_get(document->root, "animation");
    for (cJSON *track = cJSON_IsObject(tracks) ? tracks->child : NULL, *next; track; track = next) {
        next = track->next;
        if (kr_path_under(track->string, path))
            cJSON_Delete(cJSON_DetachItemViaPointer(tracks, track));
    }
    const cJSON *track = NULL, *wanted = exact ? kr_json_get(exact->root, "animation") : NULL;
    cJSON_ArrayForEach (track, wanted) {
        if (!kr_path_under(track->string, path))
            continue;
        const char *key = kr_entry_path("animation", track->string, &b->scratch);
        KR_TRY(key ? replace(b, document, key, track) : kr_fail_memory(b->error));
    }
    return KR_OK;
}

/* Removes the document's changes to the materials that `exact` imports. */
static kr_status restore_imported_materials(budgeter *b, kr_document *document,
                                            const kr_document *exact) {
    const kr_imported_scene *imported = NULL;
    const cJSON *material = NULL;
    KR_TRY(kr_import_get(exact, &b->scratch, &imported, b->error));
    cJSON_ArrayForEach (material, kr_json_get(imported->json.root, "materials"))
        cJSON_DeleteItemFromObjectCaseSensitive(kr_json_get(document->root, "materials"),
                                                material->string);
    return KR_OK;
}

/* A material that only the candidate has stays, since its objects may need it. */
static kr_status restore_materials(budgeter *b, kr_document *document, const kr_document *exact) {
    const cJSON *material = NULL;
    if (kr_json_get(exact->root, "import"))
        KR_TRY(restore_imported_materials(b, document, exact));
    cJSON_ArrayForEach (material, kr_json_get(exact->root, "materials")) {
        const char *path = kr_entry_path("materials", material->string, &b->scratch);
        KR_TRY(path ? replace(b, document, path, material) : kr_fail_memory(b->error));
    }
    return replace_tracks(b, document, "materials", exact);
}

/* Makes a part as the reference has it. The reference may hold settings for the realtime integrator
 * without using them, and the exact ones are then the defaults. */
static kr_status make_exact(budgeter *b, kr_document *document, int part) {
    const kr_document *reference = &b->request->scene->document;
    if (part == KR_PART_SHADER)
        return restore_materials(b, document, reference);
    for (const char *const *key = PART_KEYS[part]; *key; key++) {
        const kr_document *exact =
            kr_path_under(*key, "render.realtime") && !b->is_reference_realtime ? NULL : reference;
        KR_TRY(
            replace(b, document, *key, exact ? kr_document_find(exact, *key, &b->scratch) : NULL));
        KR_TRY(replace_tracks(b, document, *key, exact));
    }
    return KR_OK;
}

/* The reference's objects may need a material that the candidate has removed. */
static kr_status keep_removed_materials(budgeter *b, kr_document *document) {
    const cJSON *material = NULL;
    cJSON_ArrayForEach (material, kr_json_get(b->request->scene->document.root, "materials")) {
        const char *path = kr_entry_path("materials", material->string, &b->scratch);
        if (path && !kr_document_find(document, path, &b->scratch))
            KR_TRY(replace(b, document, path, material));
    }
    return KR_OK;
}

static void release_scene(void *scene) {
    kr_scene_free(scene);
}

/* Makes the candidate's scene with only some of its parts approximate. */
static kr_status make_scene(budgeter *b, part_set approximate, kr_scene **scene) {
    KR_TRY(kr_scene_copy(b->request->candidate, scene, b->error));
    KR_TRY(kr_arena_adopt(&b->scratch, *scene, release_scene, b->error));
    KR_TRY(keep_removed_materials(b, &(*scene)->document));
    for (int part = 0; part < KR_BUDGET_PARTS; part++)
        if (!(approximate >> part & 1))
            KR_TRY(make_exact(b, &(*scene)->document, part));
    return KR_OK;
}

/* Finds the parts that the candidate approximates. */
static kr_status find_parts(budgeter *b, part_set *parts) {
    kr_scene *whole = NULL, *without = NULL;
    KR_TRY(make_scene(b, ~0U, &whole));
    *parts = 0;
    for (int part = 0; part < KR_BUDGET_PARTS; part++) {
        KR_TRY(make_scene(b, ~(1U << part), &without));
        *parts |= (part_set)!cJSON_Compare(whole->document.root, without->document.root, true)
                  << part;
    }
    return KR_OK;
}

static kr_status read_layers(budgeter *b, const kr_image *image, kr_plane layers[KR_LAYER_GROUPS]) {
    for (int group = 0; group < KR_LAYER_GROUPS; group++)
        KR_TRY(kr_masked_view_read(&b->view, &image->picture, (kr_layer_group)group, &b->scratch,
                                   &layers[group], b->error));
    return KR_OK;
}

/* The reference's two halves have independent noise, and the second is what the whole adds to the
 * first. */
static kr_status read_reference(budgeter *b) {
    const kr_cached_reference *reference = b->request->reference;
    kr_plane(*layers)[KR_LAYER_GROUPS] = b->reference.layers;
    KR_TRY(read_layers(b, reference->first_half, layers[0]));
    KR_TRY(read_layers(b, reference->image, layers[1]));
    for (int group = 0; group < KR_LAYER_GROUPS; group++) {
        kr_plane_add(&layers[1][group], &layers[1][group], 1);
        kr_plane_add(&layers[1][group], &layers[0][group], -1);
    }
    return KR_OK;
}

/* The second seed needs no new BVH or shadow maps, so it is written into the prepared scene. The
 * images' metadata is never used. */
static kr_status render_seeds(budgeter *b, step *made) {
    const kr_budget_request *request = b->request;
    kr_render_params *render = &request->renderer->prepared->description.render;
    render->samples = (request->announcement.samples + SEEDS - 1) / SEEDS;
    render->denoise = false;
    render->noise_target = NAN;
    for (int seed = 0; seed < SEEDS; seed++) {
        kr_image *image = NULL;
        render->seed = request->reference->first_seed - 1 - seed;
        KR_TRY(kr_run_render(request->run, request->renderer, &image, b->error));
        kr_status status = read_layers(b, image, made->layers[seed]);
        kr_image_free(image);
        KR_TRY(status);
    }
    return KR_OK;
}

/* Gives the step in which these parts are approximate, and renders it if it is new. */
static kr_status get_step(budgeter *b, part_set approximate, const step **result) {
    for (size_t i = 0; i < b->steps.count; i++) {
        *result = b->steps.items[i];
        if ((*result)->approximate == approximate)
            return KR_OK;
    }
    step *made = NULL;
    kr_scene *scene = NULL;
    KR_TRY(KR_ALLOC(&b->scratch, made, 1, b->error));
    made->approximate = approximate;
    *result = made;
    KR_TRY(make_scene(b, approximate, &scene));
    KR_TRY(kr_renderer_set_scene(b->request->renderer, scene, b->error));
    KR_TRY(render_seeds(b, made));
    return KR_PUSH(&b->scratch, b->steps, made, b->error);
}

/* Adds `share` of the change in one group of layers to a part's difference. */
static kr_status add_change(budgeter *b, int part, const step *from, const step *to, int group,
                            float share) {
    for (int seed = 0; seed < SEEDS; seed++) {
        kr_plane *difference = &b->differences[part][seed];
        const kr_plane *before = &from->layers[seed][group];
        if (!difference->pixels)
            KR_TRY(
                kr_plane_alloc(difference, before->width, before->height, &b->scratch, b->error));
        kr_plane_add(difference, &to->layers[seed][group], share);
        kr_plane_add(difference, before, -share);
    }
    return KR_OK;
}

/* Whether the candidate has the reference's integrator and settings, apart from its sampling. With
 * all its parts exact, it then is the reference. */
static kr_status shares_integrator(budgeter *b, bool *shares) {
    kr_scene *scene = NULL;
    KR_TRY(make_scene(b, 0, &scene));
    const cJSON *renders[] = {kr_json_get(scene->document.root, "render"),
                              kr_json_get(b->request->scene->document.root, "render")};
    *shares = true;
    for (int i = 0; i < 2; i++)
        for (const cJSON *key = renders[i] ? renders[i]->child : NULL; key; key = key->next)
            *shares &= strcmp(key->string, "samples") == 0 || strcmp(key->string, "seed") == 0 ||
                       cJSON_Compare(key, kr_json_get(renders[1 - i], key->string), true);
    return KR_OK;
}

/* Takes the first two steps, and gives the second. */
static kr_status swap_shading(budgeter *b, part_set parts, const step **shaded) {
    const part_set shader = parts & 1U << KR_PART_SHADER;
    const step *exact = &b->reference;
    bool is_reference = false;
    KR_TRY(shares_integrator(b, &is_reference));
    if (!is_reference) {
        KR_TRY(get_step(b, 0, &exact));
        KR_TRY(add_change(b, KR_PART_INDIRECT_LIGHT, &b->reference, exact, KR_BEHIND_HAIR, 1));
    }
    *shaded = exact;
    if (shader) {
        KR_TRY(get_step(b, shader, shaded));
        KR_TRY(add_change(b, KR_PART_SHADER, exact, *shaded, KR_SINGLE_SCATTERING, 1));
        KR_TRY(add_change(b, KR_PART_SHADER, exact, *shaded, KR_BEHIND_HAIR, 1));
    }
    return add_change(b, KR_PART_MULTIPLE_SCATTERING, &b->reference, *shaded,
                      KR_MULTIPLE_SCATTERING, 1);
}

/* Takes the remaining steps in one order. */
static kr_status swap_in_order(budgeter *b, part_set parts, const step *from, bool is_reversed) {
    for (int i = KR_PART_SHADOWS; i < KR_BUDGET_PARTS; i++) {
        const int part = is_reversed ? KR_BUDGET_PARTS - 1 - (i - KR_PART_SHADOWS) : i;
        if (!(parts >> part & 1))
            continue;
        const step *to = NULL;
        KR_TRY(get_step(b, from->approximate | 1U << part, &to));
        for (int group = 0; group < KR_LAYER_GROUPS; group++)
            KR_TRY(add_change(b, part, from, to, group, 0.5F));
        from = to;
    }
    return KR_OK;
}

/* The reference's mean, over the mask and the channels. */
static double reference_mean(const step *reference) {
    double sum = 0, weights = 0;
    for (int seed = 0; seed < SEEDS; seed++)
        for (int group = 0; group < KR_LAYER_GROUPS; group++)
            for (size_t i = 0; i < kr_plane_area(&reference->layers[seed][group]); i++) {
                const kr_float4 pixel = reference->layers[seed][group].pixels[i];
                sum += (double)pixel[3] * kr_mean3(pixel);
                weights += group == 0 ? pixel[3] : 0;
            }
    return sum / weights;
}

static kr_status find(budgeter *b, kr_arena *arena, kr_error_budget *budget) {
    const kr_budget_request *request = b->request;
    const kr_picture *reference = &request->reference->image->picture;
    b->is_reference_realtime =
        strcmp(kr_attribute_text(reference, "keratin:integrator"), "realtime") == 0;
    KR_TRY(kr_run_announce(request->run, request->announcement, b->error));
    KR_TRY(kr_masked_view_make(reference, request->criteria, &b->scratch, &b->view, b->error));
    KR_TRY(read_reference(b));
    part_set parts = 0;
    const step *shaded = NULL;
    KR_TRY(find_parts(b, &parts));
    KR_TRY(swap_shading(b, parts, &shaded));
    KR_TRY(swap_in_order(b, parts, shaded, false));
    KR_TRY(swap_in_order(b, parts, shaded, true));
    const double mean = reference_mean(&b->reference);
    for (int part = 0; part < KR_BUDGET_PARTS; part++)
        if (b->differences[part]->pixels)
            KR_TRY(kr_part_error_measure(b->differences[part], mean,
                                         request->criteria->metrics_only ? NULL : arena,
                                         &budget->parts[part], b->error));
    return KR_OK;
}

/* The scenes of the steps are not the user's, so their warnings would only mislead. */
kr_status kr_find_error_budget(const kr_budget_request *request, kr_arena *arena,
                               kr_error_budget *budget, kr_error *error) {
    budgeter b = {request, .error = error};
    const kr_options options = request->renderer->options;
    request->renderer->options.warning = NULL;
    kr_status status = find(&b, arena, budget);
    request->renderer->options = options;
    kr_arena_free(&b.scratch);
    return status;
}
