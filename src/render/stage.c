#include "render/stage.h"

#include "base/threads.h"
#include "integrator/cavities.h"
#include "integrator/free_path.h"
#include "render/pilot.h"
#include "scene/animation.h"

#include <stdio.h>

static kr_status plan_layers(kr_stage *stage, const kr_reader *reader) {
    const kr_description *description = &stage->description;
    bool glows = stage->lights.has_objects || stage->world.traits & KR_IS_SHADER;
    KR_TRY(kr_layers_plan(reader, description, glows, &stage->layers));
    const cJSON *name = kr_json_get(kr_json_get(reader->document->root, "film"), "shadow_light");
    size_t index = 0;
    if (name)
        KR_TRY(kr_entries_find(reader, &description->lights, "light", name, &index));
    if (stage->layers.first[KR_AOV_SHADOW_STRANDS] && description->lights.count > 0)
        stage->shadow_light = stage->lights.by_entry[index];
    return KR_OK;
}

static kr_status load_posed(kr_stage *stage, const kr_document *document, const kr_options *options,
                            kr_error *error) {
    double start = kr_clock_wall();
    const kr_reader reader = {document, &stage->arena, error, options};
    KR_TRY(kr_description_read(&reader, &stage->description));
    KR_TRY(kr_world_build(&reader, &stage->description, options,
                          stage->earlier ? &stage->earlier->world : NULL, &stage->world));

    const kr_light_maker maker = {&stage->world, &stage->arena, error};
    kr_status status = kr_light_set_build(&maker, &stage->description, &stage->lights);
    if (status != KR_OK) {
        snprintf(error->file, sizeof error->file, "%s", document->path);
        return status;
    }
    if (stage->lights.count == 0)
        kr_warn(options, "%s: nothing gives light, so the picture is black", document->path);
    kr_warn_of_free_paths(&stage->world, options, document->path);

    KR_TRY(plan_layers(stage, &reader));
    stage->camera = kr_camera_make(&stage->description, &stage->world);
    if (fabs(fabs(stage->camera.pixel_size[0]) / stage->camera.pixel_size[1] - 1) > 0.01)
        kr_warn(options,
                "%s: the film's shape is not the projection's, so the picture is stretched",
                document->path);
    KR_TRY(kr_filter_make(&stage->description.film, &stage->arena, &stage->filter, error));
    kr_sobol_init(&stage->sobol);
    stage->load_seconds = kr_clock_wall() - start;
    return KR_OK;
}

kr_status kr_stage_load(kr_stage *stage, const kr_document *document, const kr_options *options,
                        kr_error *error) {
    for (size_t i = 0; i < document->notes.count; i++)
        kr_warn(options, "%s: %s", document->path, document->notes.items[i]);
    kr_document posed;
    kr_status status = kr_animation_pose(document, &posed, error);
    stage->files.arena = &stage->arena;
    posed.files = &stage->files;
    for (size_t i = 0; i < document->other_assets.count && status == KR_OK; i++)
        status = kr_file_list_add(&stage->files, document->other_assets.items[i], error);
    if (status == KR_OK)
        status = load_posed(stage, &posed, options, error);
    for (size_t i = 0; options->asset && i < stage->files.paths.count && status == KR_OK; i++)
        status = options->asset(options->user, stage->files.paths.items[i], error);
    const char *tone_map_file = kr_tone_map_file(stage->description.film.tone_map);
    if (options->asset && tone_map_file && status == KR_OK)
        status = options->asset(options->user, tone_map_file, error);
    kr_animation_release(document, &posed);
    return status;
}

kr_status kr_stage_build(kr_stage *stage, int threads, kr_error *error) {
    double start = kr_clock_wall();
    int cores = kr_cores_allowed();
    const kr_render_keys *render = &stage->description.render;
    bool is_dual = render->integrator == KR_INTEGRATOR_DUAL_SCATTERING;
    KR_TRY(kr_accel_build(
        &stage->world, threads < cores ? threads : cores, is_dual || stage->shadow_light,
        stage->earlier ? stage->earlier->accel : NULL, &stage->arena, &stage->accel, error));
    stage->earlier = NULL;
    KR_TRY(kr_cavities_find(&stage->world, stage->accel, &stage->arena, error));
    if (render->shadows)
        KR_TRY(kr_casters_build(&stage->world, &stage->arena, &stage->casters, error));
    if (is_dual && render->dual_scattering.method == KR_DUAL_GRID)
        KR_TRY(kr_hair_grid_build(&stage->world, (int)render->dual_scattering.voxels, &stage->arena,
                                  &stage->grid, error));
    kr_atmosphere_make(&stage->description.fog, &stage->world, stage->accel, &stage->lights,
                       &stage->camera, &stage->atmosphere);
    stage->build_seconds = kr_clock_wall() - start;
    double cpu_start = kr_clock_cpu();
    KR_TRY(kr_pilot_run(stage, threads, error));
    stage->pilot_cpu_seconds = kr_clock_cpu() - cpu_start;
    return KR_OK;
}

kr_tracer kr_stage_tracer(const kr_stage *stage) {
    const kr_description *description = &stage->description;
    return (kr_tracer){&stage->world,       stage->accel,
                       &stage->lights,      &description->render,
                       &stage->camera,      &stage->layers,
                       &stage->atmosphere,  stage->grid,
                       stage->shadow_light, description->film.transparent,
                       stage->guide,        stage->casters};
}

void kr_stage_release(kr_stage *stage) {
    kr_accel_release(stage->accel);
    kr_world_release(&stage->world);
    kr_arena_free(&stage->arena);
}
