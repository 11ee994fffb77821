/* Each row of pixels is recorded and shaded by one thread, so the sums do not depend on the number
 * of threads. */
#include "render/gbuffer.h"

#include "base/threads.h"
#include "film/film.h"
#include "integrator/realtime/draw.h"
#include "integrator/realtime/shading.h"

#include <string.h>

/* The first pass records one sample, and each later pass doubles them. */
enum { MAX_PASSES = 16 };

typedef struct stored_fragment {
    kr_shape_point point;
    kr_vec3 wo, origin;
    kr_rgb weight;
    const kr_material *material;
    size_t material_index; /* among the scene's materials, or KR_NOT_FOUND for a default one */
    int column, light_count;
} stored_fragment;

typedef struct row {
    kr_arena arena;
    KR_ARRAY(stored_fragment) fragments;
    KR_ARRAY(kr_incident_light) lights; /* those of each fragment in turn */
    size_t pass_ends[MAX_PASSES];       /* the number of fragments after each pass */
    /* The shadows of the first `current` fragments were looked up with this bias. */
    double bias;
    size_t current;
    bool is_out_of_memory;
} row;

struct kr_gbuffer {
    const kr_prepared_scene *prepared;
    kr_window window;
    int samples, passes;
    row *rows;
};

/* One pass of recording. */
typedef struct recording {
    kr_gbuffer *gbuffer;
    const bool *is_wanted;
    kr_tracer tracer;
    int end_sample;
} recording;

/* What one worker keeps while it records a row. */
typedef struct row_recorder {
    const recording *shared;
    row *own;
    int y; /* in the window */
    int column, sample;
} row_recorder;

static bool next_sample(void *context, kr_pixel_sample *sample) {
    row_recorder *r = context;
    const kr_gbuffer *gbuffer = r->shared->gbuffer;
    const kr_window *window = &gbuffer->window;
    const bool *is_wanted = &r->shared->is_wanted[(size_t)r->y * (size_t)window->width];
    while (r->column < window->width &&
           (!is_wanted[r->column] || r->sample == r->shared->end_sample)) {
        r->column++;
        r->sample = gbuffer->samples;
    }
    const int x = window->x + r->column, y = window->y + r->y;
    *sample = (kr_pixel_sample){x, y, kr_pixel_key(r->shared->tracer.settings->seed, x, y),
                                .index = (uint32_t)r->sample++};
    return r->column < window->width && !r->own->is_out_of_memory;
}

/* The material of a mesh's slot is a copy of the scene's, which has the same data. */
static size_t index_of(const kr_prepared_scene *prepared, const kr_material *material) {
    for (size_t i = 0; i < prepared->description.materials.count; i++)
        if (prepared->world.materials[i].data == material->data)
            return i;
    return KR_NOT_FOUND;
}

static void store_fragment(void *context, const kr_pixel_sample *sample, const kr_interaction *at,
                           kr_rgb weight) {
    const row_recorder *r = context;
    const kr_gbuffer *gbuffer = r->shared->gbuffer;
    const stored_fragment fragment = {at->point,
                                      at->wo,
                                      at->origin,
                                      weight,
                                      at->material,
                                      index_of(gbuffer->prepared, at->material),
                                      .column = sample->x - gbuffer->window.x};
    kr_error ignored;
    r->own->is_out_of_memory |=
        KR_PUSH(&r->own->arena, r->own->fragments, fragment, &ignored) != KR_OK;
}

static void store_light(void *context, const kr_incident_light *incident) {
    row *own = ((const row_recorder *)context)->own;
    kr_error ignored;
    own->is_out_of_memory |= KR_PUSH(&own->arena, own->lights, *incident, &ignored) != KR_OK;
    if (!own->is_out_of_memory)
        own->fragments.items[own->fragments.count - 1].light_count++;
}

static void record_row(void *context, size_t y, const atomic_bool *stop) {
    (void)stop;
    const recording *shared = context;
    row_recorder r = {shared, &shared->gbuffer->rows[y], (int)y, 0, shared->gbuffer->samples};
    const kr_fragment_recorder recorder = {&r, store_fragment, store_light};
    const kr_sample_stream stream = {&r, next_sample, .recorder = &recorder};
    kr_ray_counts counts = {0};
    r.own->bias = shared->tracer.hair_pass->settings.shadows.bias;
    KR_DISPATCH(shared->tracer.isa, kr_trace_samples)(&shared->tracer, &stream, &counts);
    r.own->current = r.own->pass_ends[shared->gbuffer->passes] = r.own->fragments.count;
}

static void release_rows(void *context) {
    const kr_gbuffer *gbuffer = context;
    for (int y = 0; y < gbuffer->window.height; y++)
        kr_arena_free(&gbuffer->rows[y].arena);
}

kr_status kr_gbuffer_record(const kr_gbuffer_request *request, kr_arena *arena, kr_gbuffer **result,
                            kr_error *error) {
    const kr_prepared_scene *prepared = request->prepared;
    kr_gbuffer *gbuffer = NULL;
    KR_TRY(KR_ALLOC(arena, gbuffer, 1, error));
    *gbuffer = (kr_gbuffer){prepared, .window = kr_film_window(&prepared->description.film)};
    const size_t height = (size_t)gbuffer->window.height;
    KR_TRY(KR_ALLOC(arena, gbuffer->rows, height, error));
    KR_TRY(kr_arena_adopt(arena, gbuffer, release_rows, error));
    *result = gbuffer;

    kr_hair_pass pass = *prepared->hair_pass;
    pass.shades_all_fragments = false; /* they would be too many to keep */
    recording shared = {gbuffer, request->is_wanted, kr_prepared_scene_tracer(prepared), 1};
    shared.tracer.hair_pass = &pass;
    for (size_t records = 0;
         2 * records <= request->max_records && shared.end_sample <= request->max_samples &&
         gbuffer->passes < MAX_PASSES;
         shared.end_sample *= 2) {
        KR_TRY(kr_parallel_for(&(kr_parallel_loop){height, &shared, record_row, NULL},
                               request->threads, error));
        KR_TRY(kr_cache_check(prepared->cache, error));
        gbuffer->samples = shared.end_sample;
        gbuffer->passes++;
        records = 0;
        for (const row *own = gbuffer->rows; own < gbuffer->rows + height; own++) {
            if (own->is_out_of_memory)
                return kr_fail_memory(error);
            records += own->fragments.count + own->lights.count;
        }
    }
    return KR_OK;
}

bool kr_gbuffer_has_physical_hair(const kr_gbuffer *gbuffer) {
    for (const row *own = gbuffer->rows; own < gbuffer->rows + gbuffer->window.height; own++)
        for (size_t i = 0; i < own->fragments.count; i++)
            if (!(own->fragments.items[i].material->traits & KR_IS_SHADER))
                return true;
    return false;
}

/* One pass of shading. */
typedef struct shading_pass {
    kr_gbuffer *gbuffer;
    const kr_gbuffer_shading *shading;
    kr_hair_pass pass;
    kr_rgb *pixels;
} shading_pass;

/* A fragment whose radiance is not finite counts as black, as its sample does in a render. */
static kr_rgb shade_fragment(const shading_pass *shared, const stored_fragment *fragment,
                             const kr_incident_light *lights) {
    const size_t index = fragment->material_index;
    const kr_material *material = index != KR_NOT_FOUND && shared->shading->materials[index].model
                                      ? &shared->shading->materials[index]
                                      : fragment->material;
    kr_rgb sum = kr_emitted_radiance(NULL, material, &fragment->point, fragment->wo);
    kr_fragment_shader shader;
    if (fragment->light_count > 0)
        kr_fragment_shader_setup(&shared->pass, material, &fragment->point, fragment->wo, &shader);
    for (int i = 0; i < fragment->light_count; i++) {
        kr_shaded_light shaded;
        kr_shade_fragment(&shader, &lights[i], &shaded);
        sum += shaded.own.total + shaded.dual_scattering;
    }
    return kr_is_finite3(sum) ? sum * fragment->weight : kr_splat(0);
}

static void shade_row(void *context, size_t y, const atomic_bool *stop) {
    (void)stop;
    const shading_pass *shared = context;
    const kr_gbuffer *gbuffer = shared->gbuffer;
    row *own = &gbuffer->rows[y];
    kr_rgb *pixels = &shared->pixels[y * (size_t)gbuffer->window.width];
    memset(pixels, 0, (size_t)gbuffer->window.width * sizeof *pixels);
    const int halvings = shared->shading->halvings;
    const int last_pass = halvings < gbuffer->passes ? gbuffer->passes - 1 - halvings : 0;
    const size_t end = own->pass_ends[last_pass];
    const size_t current = own->bias == shared->pass.settings.shadows.bias ? own->current : 0;
    for (size_t i = 0, first_light = 0; i < end;
         first_light += (size_t)own->fragments.items[i++].light_count) {
        const stored_fragment *fragment = &own->fragments.items[i];
        kr_incident_light *lights = fragment->light_count ? &own->lights.items[first_light] : NULL;
        for (int k = 0; i >= current && k < fragment->light_count; k++)
            kr_incident_update_shadow(&shared->pass, fragment->origin, &lights[k]);
        pixels[fragment->column] +=
            shade_fragment(shared, fragment, lights) / (float)(1 << last_pass);
    }
    own->bias = shared->pass.settings.shadows.bias;
    own->current = current > end ? current : end;
}

kr_status kr_gbuffer_shade(kr_gbuffer *gbuffer, const kr_gbuffer_shading *shading, kr_rgb *pixels,
                           kr_error *error) {
    shading_pass shared = {gbuffer, shading, *gbuffer->prepared->hair_pass, pixels};
    const int shadows_type = shared.pass.settings.shadows.type; /* the pass may have changed it */
    shared.pass.settings = *shading->settings;
    shared.pass.settings.shadows.type = shadows_type;
    return kr_parallel_for(
        &(kr_parallel_loop){(size_t)gbuffer->window.height, &shared, shade_row, NULL},
        shading->threads, error);
}
