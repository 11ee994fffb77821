/* The public functions that prepare a scene, change it, and render it. */
#include "api/renderer.h"

#include "image/color.h"
#include "import/json/material_change.h"
#include "import/json/scene_json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A material that replaces the scene's material `name`. Replacements form a linked list. */
typedef struct replacement {
    struct replacement *next;
    kr_document material;
    char name[];
} replacement;

static void free_prepared_scene(kr_prepared_scene *prepared) {
    if (prepared)
        kr_prepared_scene_release(prepared);
    free(prepared);
}

static void free_replacements(replacement *list) {
    for (replacement *next; list; list = next) {
        next = list->next;
        kr_document_free(&list->material);
        free(list);
    }
}

/* Loads and builds a scene. Whatever it has in common with the present one comes from the cache. */
static kr_status prepare(const kr_renderer *r, const kr_document *document,
                         kr_prepared_scene *prepared, kr_provenance *provenance, kr_error *error) {
    *prepared = (kr_prepared_scene){.cache = r->cache, .skips_unused = true};
    KR_TRY(kr_prepared_scene_load(prepared, document, &r->options, error));
    KR_TRY(kr_provenance_make(document, prepared, provenance, error));
    return kr_json_locate_error(document, kr_prepared_scene_build(prepared, &r->options, error),
                                error);
}

/* Replaces the prepared scene, or keeps the old one after a failure. Then frees the cached
 * resources that the remaining scene does not use. */
static kr_status change_scene(kr_renderer *r, const kr_document *document, kr_error *error) {
    kr_prepared_scene *prepared = malloc(sizeof *prepared);
    if (!prepared)
        return kr_fail_memory(error);
    kr_provenance provenance;
    kr_status status = prepare(r, document, prepared, &provenance, error);
    if (status == KR_OK) {
        free_prepared_scene(r->prepared);
        r->prepared = prepared;
        r->provenance = provenance;
    } else {
        free_prepared_scene(prepared);
        if (r->prepared)
            kr_accel_activate(r->prepared->accel);
    }
    kr_cache_trim(r->cache);
    return status;
}

kr_status kr_renderer_set_scene(kr_renderer *renderer, const kr_scene *scene, kr_error *error) {
    KR_REQUIRE(renderer, scene);
    kr_packed_document packed;
    kr_status status = kr_document_pack(&scene->document, &packed, error);
    if (status == KR_OK)
        status = change_scene(renderer, &scene->document, error);
    kr_document_free(status == KR_OK ? &renderer->scene.shell : &packed.shell);
    KR_TRY(status);
    renderer->scene = packed;
    free_replacements(renderer->replacements);
    renderer->replacements = NULL;
    return KR_OK;
}

kr_status kr_renderer_create(const kr_scene *scene, const kr_options *options,
                             kr_renderer **renderer, kr_error *error) {
    KR_REQUIRE_RESULT(renderer, scene);
    *renderer = calloc(1, sizeof **renderer);
    if (!*renderer)
        return kr_fail_memory(error);
    kr_status status = kr_options_resolve(options, &(*renderer)->options, error);
    if (status == KR_OK)
        status = kr_cache_create(&(*renderer)->arena, &(*renderer)->cache, error);
    if (status == KR_OK)
        status = kr_renderer_set_scene(*renderer, scene, error);
    if (status != KR_OK) {
        kr_renderer_free(*renderer);
        *renderer = NULL;
    }
    return status;
}

/* Unpacks the renderer's scene, and writes in every replacement except the one for the name
 * `skipped`. Free the document even after a failure. */
static kr_status write_replacements(const kr_renderer *r, const char *skipped,
                                    kr_document *document, kr_error *error) {
    KR_TRY(kr_document_unpack(&r->scene, document, error));
    for (const replacement *item = r->replacements; item; item = item->next)
        if (strcmp(item->name, skipped) != 0)
            KR_TRY(kr_document_set_material(document, item->name, &item->material, error));
    return KR_OK;
}

/* Removes any replacement for `name`, and then stores a copy of `material` for it, unless that is
 * NULL. */
static kr_status store_replacement(kr_renderer *r, const char *name, const kr_scene *material,
                                   kr_error *error) {
    replacement **link = &r->replacements;
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    replacement *old = *link;
    if (old) {
        *link = old->next;
        old->next = NULL;
        free_replacements(old);
    }
    if (!material)
        return KR_OK;
    size_t size = strlen(name) + 1;
    replacement *added = calloc(1, sizeof *added + size);
    if (!added)
        return kr_fail_memory(error);
    memcpy(added->name, name, size);
    added->next = r->replacements;
    r->replacements = added;
    return kr_document_copy(&added->material, &material->document, error);
}

kr_status kr_renderer_set_material(kr_renderer *renderer, const char *name,
                                   const kr_scene *material, kr_error *error) {
    KR_REQUIRE(renderer, name);
    kr_document document;
    kr_status status = write_replacements(renderer, name, &document, error);
    if (status == KR_OK)
        status = material ? kr_document_set_material(&document, name, &material->document, error)
                          : kr_document_require_material(&document, name, error);
    if (status == KR_OK)
        status = change_scene(renderer, &document, error);
    kr_document_free(&document);
    KR_TRY(status);
    return store_replacement(renderer, name, material, error);
}

int kr_renderer_samples(const kr_renderer *renderer) {
    return renderer ? (int)renderer->prepared->description.render.samples : 0;
}

long long kr_renderer_seed(const kr_renderer *renderer) {
    return renderer ? renderer->prepared->description.render.seed : 0;
}

kr_status kr_renderer_blank_picture(const kr_renderer *r, kr_arena *arena, kr_picture *picture,
                                    kr_error *error) {
    const kr_film film = {kr_film_window(&r->prepared->description.film),
                          .layers = &r->prepared->layers};
    return kr_film_make_picture(&film, arena, picture, error);
}

/* Stores the picture's mean RGBA for the statistics. */
static void store_mean(kr_renderer *r, const kr_picture *picture) {
    const kr_window frame = kr_film_window(&r->prepared->description.film);
    size_t area = kr_window_area(&picture->window); /* less than the frame's, for a part */
    for (size_t c = 0; c < 4; c++) {
        double sum = 0;
        for (size_t i = 0; i < area; i++)
            sum += picture->pixels[i * (size_t)picture->channel_count + c];
        r->mean[c] = sum / (double)kr_window_area(&frame);
    }
}

/* Runs one render job into `image`, and stores its statistics. A part of a frame is never encoded
 * as half floats, so that merging loses no precision. */
static kr_status render(kr_renderer *r, const kr_render_options *options, kr_image *image,
                        kr_error *error) {
    const kr_film_params *params = &r->prepared->description.film;
    kr_render_options settings;
    KR_TRY(kr_render_options_resolve(options, &settings, error));
    image->encoding =
        (kr_encoding){params->exposure, params->tone_map, params->half && !settings.part,
                      .ev100_stops = kr_stops_of_ev100(params->ev100)};
    kr_render_job job = {r->prepared,   &r->provenance,  &r->options,   &settings,
                         &image->arena, &image->picture, .image = image};
    kr_status status = kr_render_job_render(&job, error);
    r->last_job = (kr_render_job){.report = job.report,
                                  .samples = job.samples,
                                  .resumed_samples = job.resumed_samples,
                                  .non_finite = job.non_finite,
                                  .has_picture = job.has_picture};
    if (job.non_finite)
        kr_warn(&r->options,
                "%" PRIu64 " samples were infinite or not a number, and count as black",
                job.non_finite);
    if (job.report.counts.overflows)
        kr_warn(&r->options,
                "%" PRIu64 " paths were inside more than %d solids at once, which is the limit, "
                "and lost track of the outermost; sheets that have no inside need "
                "geometry_thin_walled",
                job.report.counts.overflows, KR_MAX_NESTING);
    if (job.has_picture)
        store_mean(r, &image->picture);
    return status;
}

kr_status kr_renderer_render_with(kr_renderer *renderer, const kr_render_options *options,
                                  kr_image **image, kr_error *error) {
    KR_REQUIRE_RESULT(image, renderer);
    *image = calloc(1, sizeof **image);
    if (!*image)
        return kr_fail_memory(error);
    renderer->last_job = (kr_render_job){0};
    kr_status status = render(renderer, options, *image, error);
    if (!renderer->last_job.has_picture) {
        kr_image_free(*image);
        *image = NULL;
    }
    return status;
}

kr_status kr_renderer_render(kr_renderer *renderer, kr_image **image, kr_error *error) {
    KR_REQUIRE_RESULT(image, renderer);
    kr_status status = kr_renderer_render_with(renderer, NULL, image, error);
    if (status != KR_OK) {
        kr_image_free(*image);
        *image = NULL;
    }
    return status;
}

void kr_renderer_free(kr_renderer *renderer) {
    if (!renderer)
        return;
    free_prepared_scene(renderer->prepared);
    free_replacements(renderer->replacements);
    kr_document_free(&renderer->scene.shell);
    kr_arena_free(&renderer->arena);
    free(renderer);
}
