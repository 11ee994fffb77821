#include "api/candidates.h"

#include "base/file.h"
#include "import/json/merge_patch.h"

#include <strings.h>

/* The layers that are compared, and that comparing needs. */
static const char *const AOVS[] = {"hair_lobes", "surface_lobes", "variance", "hair_coverage"};

/* The most candidates that sweeps may make. Each keeps its picture in memory. */
enum { MAX_SWEPT_CANDIDATES = 1024 };

static kr_status add_layers(kr_scene *scene, kr_error *error) {
    for (size_t i = 0; i < KR_COUNT(AOVS); i++)
        KR_TRY(kr_scene_add_aov(scene, AOVS[i], error));
    return KR_OK;
}

kr_status kr_copy_scene_for_comparing(kr_run *run, const kr_scene *scene, kr_scene **copy,
                                      kr_error *error) {
    KR_TRY(kr_run_copy_scene(run, scene, copy, error));
    return add_layers(*copy, error);
}

kr_status kr_copy_patched_scene(kr_run *run, const kr_scene *scene, const kr_scene *patch,
                                kr_scene **copy, kr_error *error) {
    if (!kr_file_problem(kr_scene_path(patch)))
        KR_TRY(kr_file_guard_add_input(run->guard, kr_scene_path(patch), error));
    KR_TRY(kr_run_copy_scene(run, scene, copy, error));
    KR_TRY(kr_document_patch(&(*copy)->document, &patch->document, error));
    KR_TRY(kr_patch_locate_error(&patch->document, add_layers(*copy, error), error));
    const char *integrator = cJSON_GetStringValue(
        kr_json_get(kr_json_get((*copy)->document.root, "render"), "integrator"));
    if (kr_json_get(kr_json_get(patch->document.root, "render"), "realtime") &&
        (!integrator || strcasecmp(integrator, "realtime") != 0))
        kr_warn(&run->options,
                "%s: render.realtime has no effect unless render.integrator is \"realtime\"",
                kr_scene_path(patch));
    return kr_file_guard_add_scene(run->guard, *copy, error);
}

kr_status kr_scene_load_plugins(kr_scene *scene, const char *const *plugins, kr_error *error) {
    for (; *plugins; plugins++)
        KR_TRY(kr_scene_load_plugin(scene, *plugins, error));
    return KR_OK;
}

/* Adds a candidate that is named after a file. `role` follows that name in its title. */
static kr_status add(kr_candidate_list *candidates, kr_candidate c, const char *path,
                     const char *role, kr_error *error) {
    kr_arena *arena = &candidates->run->arena;
    char shown[KR_PATH_SIZE];
    c.stem = kr_path_stem(arena, path);
    c.title = kr_arena_format(arena, "%s%s%s", kr_path_for_report(path, shown, sizeof shown),
                              role ? " as " : "", role ? role : "");
    KR_TRY(kr_file_guard_add_scene(candidates->run->guard, c.scene, error));
    return c.stem && c.title ? KR_PUSH(arena, candidates->list, c, error) : kr_fail_memory(error);
}

/* The material brings the plugins into the candidate's scene. */
kr_status kr_candidates_add_material(kr_candidate_list *candidates, const char *name,
                                     const kr_scene *material, kr_error *error) {
    kr_run *run = candidates->run;
    kr_candidate c = {0};
    kr_scene *copy = NULL;
    KR_TRY(kr_run_copy_scene(run, material, &copy, error));
    KR_TRY(kr_scene_load_plugins(copy, candidates->plugins, error));
    KR_TRY(kr_file_guard_add_scene(run->guard, copy, error));
    KR_TRY(kr_run_copy_scene(run, candidates->scene, &c.scene, error));
    KR_TRY(kr_scene_set_material(c.scene, name, copy, error));
    return add(candidates, c, kr_scene_path(material), name, error);
}

kr_status kr_candidates_add_patch(kr_candidate_list *candidates, const kr_scene *patch,
                                  kr_error *error) {
    kr_scene *own_patch = NULL;
    KR_TRY(kr_run_copy_scene(candidates->run, patch, &own_patch, error));
    kr_candidate c = {.patch = own_patch};
    KR_TRY(kr_copy_patched_scene(candidates->run, candidates->scene, patch, &c.scene, error));
    KR_TRY(kr_scene_load_plugins(c.scene, candidates->plugins, error));
    return add(candidates, c, kr_scene_path(patch), NULL, error);
}

static kr_status add_scene_itself(kr_candidate_list *candidates, kr_error *error) {
    kr_candidate c = {0};
    KR_TRY(kr_run_copy_scene(candidates->run, candidates->scene, &c.scene, error));
    KR_TRY(kr_scene_load_plugins(c.scene, candidates->plugins, error));
    return add(candidates, c, kr_scene_path(c.scene), NULL, error);
}

static kr_status add_swept(kr_candidate_list *candidates, const kr_candidate *from,
                           const char *path, const char *value, kr_error *error) {
    kr_run *run = candidates->run;
    kr_candidate c = *from;
    c.title = kr_arena_format(&run->arena, "%s, %s=%s", from->title, path, value);
    KR_TRY(c.title ? kr_run_copy_scene(run, from->scene, &c.scene, error) : kr_fail_memory(error));
    KR_TRY(kr_scene_set(c.scene, path, value, error));
    if (c.patch && kr_document_find(&c.patch->document, path, &run->arena))
        c.patch = NULL; /* an error in the swept value must not be put down to the patch */
    KR_TRY(add_layers(c.scene, error));
    KR_TRY(kr_file_guard_add_scene(run->guard, c.scene, error));
    return KR_PUSH(&run->arena, candidates->list, c, error);
}

kr_status kr_candidates_sweep(kr_candidate_list *candidates, const char *path,
                              const char *const *values, kr_error *error) {
    if (candidates->list.count == 0)
        KR_TRY(add_scene_itself(candidates, error));
    const kr_candidate_list before = *candidates;
    size_t count = 0;
    while (values[count])
        count++;
    if (count == 0 || count * before.list.count > MAX_SWEPT_CANDIDATES)
        return kr_fail(error, NULL,
                       "the sweep of %s would make %zu candidates; it may make 1 to %d", path,
                       count * before.list.count, MAX_SWEPT_CANDIDATES);
    candidates->list = (__typeof__(candidates->list)){0};
    kr_status status = KR_OK;
    for (size_t i = 0; i < count * before.list.count && status == KR_OK; i++)
        status =
            add_swept(candidates, &before.list.items[i / count], path, values[i % count], error);
    if (status != KR_OK)
        *candidates = before;
    return status;
}
