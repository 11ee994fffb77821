#include "render/prepared_scene.h"

#include "base/threads.h"
#include "import/alembic_camera.h"
#include "import/json/scene_json.h"
#include "integrator/realtime/hair_pass.h"
#include "render/pilot.h"
#include "volume/cavities.h"
#include "volume/walk_precision.h"

/* A camera's pixels may be this much wider than high, or the reverse, before a warning. */
#define MAX_PIXEL_STRETCH 0.01

static kr_status build_lights(kr_prepared_scene *prepared, const kr_options *options,
                              kr_error *error) {
    const kr_light_builder builder = {&prepared->world, &prepared->arena, error, prepared->cache,
                                      prepared->description.render.plain};
    KR_TRY(
        kr_memory_for(kr_light_sampler_build(&builder, &prepared->description, &prepared->lights),
                      error, "the lights"));
    if (prepared->lights.count == 0)
        kr_warn(options, "%s: nothing gives light, so the picture is black",
                prepared->description.name);
    return KR_OK;
}

static kr_status plan_layers(kr_prepared_scene *prepared, kr_error *error) {
    const kr_description *scene = &prepared->description;
    bool has_emission = prepared->lights.has_objects || prepared->world.traits & KR_IS_SHADER;
    KR_TRY(kr_layers_plan(scene, has_emission, &prepared->arena, &prepared->layers, error));
    const char *name = scene->film.shadow_light;
    if (prepared->layers.first[KR_AOV_SHADOW_STRANDS] && scene->lights.count > 0)
        prepared->shadow_light =
            prepared->lights.by_entry[name ? kr_entries_index(&scene->lights, name) : 0];
    return KR_OK;
}

static kr_status make_camera(kr_prepared_scene *prepared, const kr_options *options,
                             kr_error *error) {
    const kr_description *scene = &prepared->description;
    kr_camera *camera = &prepared->camera;
    KR_TRY(kr_import_alembic_camera(&prepared->description, options, error));
    *camera = kr_camera_make(scene, &prepared->world);
    if (fabs(fabs(camera->pixel_size[0]) / camera->pixel_size[1] - 1) > MAX_PIXEL_STRETCH)
        kr_warn(options,
                "%s: the film's shape is not the projection's, so the picture is stretched",
                scene->name);
    kr_sobol_init(&prepared->sobol);
    kr_sobol_pairs_init(&prepared->sobol_pairs);
    return kr_filter_make(&scene->film, &prepared->arena, &prepared->filter, error);
}

/* Does all the loading that follows the import, from the typed scene alone. */
static kr_status load_description(kr_prepared_scene *prepared, const kr_options *options,
                                  kr_progress *progress, kr_error *error) {
    if (!prepared->cache)
        KR_TRY(kr_cache_create(&prepared->arena, &prepared->cache, error));
    const kr_world_context context = {.cache = prepared->cache,
                                      .arena = &prepared->arena,
                                      .options = options,
                                      .files = &prepared->files,
                                      .progress = progress,
                                      .skips_unused = prepared->skips_unused};
    KR_TRY(kr_world_update(&prepared->world, &prepared->description, &context, error));
    KR_TRY(build_lights(prepared, options, error));
    kr_check_mean_free_paths(&prepared->world, options, prepared->description.name);
    KR_TRY(plan_layers(prepared, error));
    return make_camera(prepared, options, error);
}

/* Tells the caller's `asset` callback of every file that the scene needs. */
static kr_status report_assets(const kr_prepared_scene *prepared, const kr_options *options,
                               kr_error *error) {
    if (!options->asset)
        return KR_OK;
    for (size_t i = 0; i < prepared->files.paths.count; i++)
        KR_TRY(options->asset(options->user, prepared->files.paths.items[i], error));
    const char *tone_map_file = kr_tone_map_file(prepared->description.film.tone_map);
    return tone_map_file ? options->asset(options->user, tone_map_file, error) : KR_OK;
}

kr_status kr_prepared_scene_load(kr_prepared_scene *prepared, const kr_document *document,
                                 const kr_options *options, kr_error *error) {
    double start = kr_clock_wall();
    kr_progress progress = kr_progress_start(options, KR_PHASE_LOAD);
    for (size_t i = 0; i < document->notes.count; i++)
        kr_warn(options, "%s: %s", document->path, document->notes.items[i]);
    prepared->files.arena = &prepared->arena;
    for (size_t i = 0; i < document->other_assets.count; i++)
        KR_TRY(kr_file_list_add(&prepared->files, document->other_assets.items[i], error));
    const kr_json_import import = {&prepared->arena, options, &prepared->files};
    KR_TRY(kr_memory_for(kr_json_import_scene(document, import, &prepared->description, error),
                         error, "the scene's JSON"));
    KR_TRY(kr_progress_check(&progress, 0, error));
    KR_TRY(kr_json_locate_error(document, load_description(prepared, options, &progress, error),
                                error));
    prepared->load_seconds = kr_clock_wall() - start;
    KR_TRY(report_assets(prepared, options, error));
    return kr_progress_finish(&progress, error);
}

/* Builds the BVHs, and all else that speeds up the search for what a ray meets. */
static kr_status build_accelerators(kr_prepared_scene *prepared, const kr_options *options,
                                    kr_error *error) {
    const kr_render_params *render = &prepared->description.render;
    kr_world *world = &prepared->world;
    kr_arena *arena = &prepared->arena;
    kr_progress progress = kr_progress_start(options, KR_PHASE_BVH);
    bool is_dual = render->integrator == KR_INTEGRATOR_DUAL_SCATTERING;
    bool is_realtime = render->integrator == KR_INTEGRATOR_REALTIME;
    int cores = kr_cores_allowed();
    const kr_accel_context context = {
        .cache = prepared->cache,
        .arena = arena,
        .progress = &progress,
        .threads = options->threads < cores ? options->threads : cores,
        .needs_surfaces = is_dual || is_realtime || prepared->shadow_light};
    KR_TRY(kr_accel_build(world, &context, &prepared->accel, error));
    KR_TRY(kr_cavities_find(world, prepared->accel, arena, error));
    if (render->shadows)
        KR_TRY(kr_caustic_casters_build(world, arena, &prepared->casters, error));
    if (is_dual && render->dual_scattering.method == KR_DUAL_GRID)
        KR_TRY(kr_memory_for(kr_hair_grid_build(world, (int)render->dual_scattering.voxels, arena,
                                                &prepared->grid, error),
                             error, "dual scattering's voxel grid"));
    kr_scene_media_init(&prepared->description.fog, world, prepared->accel, &prepared->lights,
                        &prepared->camera, &prepared->scene_media);
    const kr_tracer tracer = kr_prepared_scene_tracer(prepared);
    if (is_realtime)
        KR_TRY(kr_hair_pass_build(&prepared->description, &tracer, &context, &prepared->hair_pass,
                                  error));
    return kr_progress_finish(&progress, error);
}

kr_status kr_prepared_scene_build(kr_prepared_scene *prepared, const kr_options *options,
                                  kr_error *error) {
    double start = kr_clock_wall();
    KR_TRY(kr_memory_for(build_accelerators(prepared, options, error), error, "the BVH"));
    prepared->build_seconds = kr_clock_wall() - start;

    double cpu_start = kr_clock_cpu();
    kr_progress progress = kr_progress_start(options, KR_PHASE_PILOT);
    KR_TRY(kr_memory_for(kr_pilot_run(prepared, options->threads, &progress, error), error,
                         "the pilot render"));
    prepared->pilot_cpu_seconds = kr_clock_cpu() - cpu_start;
    return kr_progress_finish(&progress, error);
}

kr_tracer kr_prepared_scene_tracer(const kr_prepared_scene *prepared) {
    const kr_description *description = &prepared->description;
    return (kr_tracer){.world = &prepared->world,
                       .accel = prepared->accel,
                       .lights = &prepared->lights,
                       .settings = &description->render,
                       .camera = &prepared->camera,
                       .filter = &prepared->filter,
                       .sobol = &prepared->sobol,
                       .sobol_pairs = &prepared->sobol_pairs,
                       .layers = &prepared->layers,
                       .scene_media = &prepared->scene_media,
                       .grid = prepared->grid,
                       .shadow_light = prepared->shadow_light,
                       .rrs_cache = prepared->rrs_cache,
                       .casters = prepared->casters,
                       .hair_pass = prepared->hair_pass,
                       .isa = kr_isa_best(),
                       .transparent = description->film.transparent};
}

void kr_prepared_scene_release(kr_prepared_scene *prepared) {
    kr_arena_free(&prepared->arena);
}
