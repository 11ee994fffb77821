/* Drawing the shadow maps and deep opacity maps. Each view is drawn by one thread, so its sums do
 * not depend on the number of threads. */
#include "base/threads.h"
#include "integrator/realtime/light_map.h"
#include "light/lamps.h"
#include "scene/place.h"

/* A sky has many maps and soft shadows, so each has this many times fewer texels across. Each shows
 * only a share of a large groom's strands, which leaves it about this many segments. */
enum { SKY_DIVISOR = 4, SKY_SEGMENTS = 1 << 18, MAX_SKY_STRIDE = 8 };

/* The most memory that all the maps together may take. */
#define MAX_BYTES 0x1p33

/* A shadow map's strand spacing is measured in a histogram of depths. Its bins are this many to an
 * octave, and end at the diameter of the hair's bounds. */
enum { BINS_PER_OCTAVE = 8, BINS = 20 * BINS_PER_OCTAVE };

/* One view that is to be drawn. */
typedef struct face_job {
    const kr_hair_pass *pass;
    const kr_light_map *map;
    kr_map_face *face;
} face_job;

typedef KR_ARRAY(face_job) face_jobs;

static size_t texel_count(const kr_map_face *face) {
    return (size_t)face->view.resolution * (size_t)face->view.resolution;
}

/* A kr_texel_writer for the depth pass. */
static void keep_nearest(void *depths, size_t texel, float depth, float strands) {
    (void)strands;
    float *nearest = (float *)depths + texel;
    *nearest = kr_min(*nearest, depth);
}

/* A kr_texel_writer for a deep opacity map's second pass. */
static void add_to_layer(void *context, size_t texel, float depth, float strands) {
    const face_job *job = context;
    const int layer = kr_light_map_layer(job->map, depth - job->face->depths[texel]);
    job->face->counts[texel * (size_t)job->map->layers + (size_t)layer] += strands;
}

static void draw_layers(face_job *job) {
    kr_light_view_rasterize(&job->face->view, job->pass->world, add_to_layer, job);
    const size_t layers = (size_t)job->map->layers;
    float *counts = job->face->counts;
    for (size_t texel = 0; texel < texel_count(job->face); texel++, counts += layers)
        for (size_t layer = 1; layer < layers && job->face->depths[texel] < INFINITY; layer++)
            counts[layer] += counts[layer - 1];
}

/* The strands of all texels, by their depth behind the nearest hair. */
typedef struct depth_histogram {
    const float *depths;
    float diameter;
    double strands[BINS];
} depth_histogram;

/* A kr_texel_writer that fills a depth_histogram. */
static void add_to_histogram(void *context, size_t texel, float depth, float strands) {
    depth_histogram *histogram = context;
    const float octaves = log2f((depth - histogram->depths[texel]) / histogram->diameter);
    histogram->strands[(int)kr_clamp(BINS + octaves * BINS_PER_OCTAVE, 0, BINS - 1)] += strands;
}

/* Returns the depth within which the mean texel of hair has one strand. In hair so sparse that it
 * never does, that is extrapolated from the depth that holds half of the strands. */
static float measure_strand_spacing(const face_job *job) {
    const kr_map_face *face = job->face;
    depth_histogram histogram = {face->depths, (float)(2 * kr_box_radius(&job->pass->bounds)), {0}};
    kr_light_view_rasterize(&face->view, job->pass->world, add_to_histogram, &histogram);
    double covered = 0, total = 0, sum = 0;
    for (size_t texel = 0; texel < texel_count(face); texel++)
        covered += face->depths[texel] < INFINITY;
    for (int bin = 0; bin < BINS; bin++)
        total += histogram.strands[bin];
    if (total == 0)
        return histogram.diameter;
    const double wanted = fmin(covered, total / 2);
    int bin = 0;
    for (; bin < BINS - 1 && sum + histogram.strands[bin] < wanted; bin++)
        sum += histogram.strands[bin];
    const double place = bin + (wanted - sum) / histogram.strands[bin];
    return (float)(histogram.diameter * exp2((place - BINS) / BINS_PER_OCTAVE) * covered / wanted);
}

static void draw_face(void *jobs, size_t index, const atomic_bool *stop) {
    (void)stop;
    face_job *job = (face_job *)jobs + index;
    kr_map_face *face = job->face;
    for (size_t texel = 0; texel < texel_count(face); texel++)
        face->depths[texel] = INFINITY;
    kr_light_view_rasterize(&face->view, job->pass->world, keep_nearest, face->depths);
    const double spacing = job->pass->settings.shadows.strand_spacing * job->pass->world->scale;
    if (job->map->layers > 0)
        draw_layers(job);
    else
        face->strand_spacing = kr_is_set(spacing) ? (float)spacing : measure_strand_spacing(job);
}

/* Sets the views of a light's map, or of a sky's map with this index. */
static void choose_views(const kr_hair_pass *pass, const kr_pass_light *own, int index,
                         kr_light_map *map) {
    const int resolution = (int)pass->settings.shadows.resolution;
    kr_light_view views[KR_MAX_LIGHT_VIEWS];
    map->face_count = 1;
    if (own->sky)
        views[0] = kr_light_view_distant(own->sky->directions[index].direction, &pass->bounds,
                                         (resolution + SKY_DIVISOR - 1) / SKY_DIVISOR);
    else if (own->light->type == KR_EMITTER_DISTANT)
        views[0] = kr_light_view_distant(((const kr_distant_lamp *)own->light)->frame.z,
                                         &pass->bounds, resolution);
    else
        map->face_count =
            kr_light_views_local(own->light->center, &pass->bounds, resolution, views);
    const size_t stride = 1 + pass->world->segment_count / SKY_SEGMENTS;
    if (own->sky)
        views[0].stride = stride < MAX_SKY_STRIDE ? (uint32_t)stride : MAX_SKY_STRIDE;
    for (int i = 0; i < map->face_count; i++)
        map->faces[i].view = views[i];
}

/* Makes the fields that all the maps share. */
static kr_status make_layers(const kr_hair_pass *pass, kr_arena *arena, kr_light_map *common,
                             kr_error *error) {
    const kr_shadows_params *settings = &pass->settings.shadows;
    const int layers = settings->type == KR_SHADOWS_DEEP_OPACITY_MAP ? (int)settings->layers : 0;
    const double depth = kr_is_set(settings->depth) ? settings->depth * pass->world->scale
                                                    : kr_box_radius(&pass->bounds);
    float *ends = NULL;
    KR_TRY(KR_ALLOC(arena, ends, (size_t)layers, error));
    for (int i = 0; i < layers; i++)
        ends[i] = (float)(depth * pow((i + 1.0) / layers, settings->layer_exponent));
    *common = (kr_light_map){.layers = layers, .layer_ends = ends};
    return KR_OK;
}

/* Gives each light its maps, and lists their views, which have no texels yet. */
static kr_status list_faces(kr_hair_pass *pass, kr_arena *arena, face_jobs *jobs, kr_error *error) {
    kr_light_map common;
    KR_TRY(make_layers(pass, arena, &common, error));
    for (kr_pass_light *own = pass->lights; own < pass->lights + pass->light_count; own++) {
        const int count = !own->light ? 0 : own->sky ? own->sky->count : 1;
        KR_TRY(KR_ALLOC(arena, own->maps, (size_t)count, error));
        for (int i = 0; i < count; i++) {
            kr_light_map *map = &own->maps[i];
            *map = common;
            choose_views(pass, own, i, map);
            for (int face = 0; face < map->face_count; face++)
                KR_TRY(KR_PUSH(arena, *jobs, ((face_job){pass, map, &map->faces[face]}), error));
        }
    }
    return KR_OK;
}

kr_status kr_light_maps_build(kr_hair_pass *pass, const kr_accel_context *context,
                              kr_error *error) {
    face_jobs jobs = {0};
    KR_TRY(list_faces(pass, context->arena, &jobs, error));
    double bytes = 0;
    for (size_t i = 0; i < jobs.count; i++)
        bytes += (double)(texel_count(jobs.items[i].face) * sizeof(float)) *
                 (1 + jobs.items[i].map->layers);
    if (bytes > MAX_BYTES)
        return kr_fail_in(error, ("render.realtime.shadows"),
                          "the lights' %zu maps need %.1f GiB, and the limit is %.0f; lower the "
                          "resolution or the layers",
                          jobs.count, bytes * 0x1p-30, MAX_BYTES * 0x1p-30);
    for (size_t i = 0; i < jobs.count; i++) {
        kr_map_face *face = jobs.items[i].face;
        KR_TRY(KR_ALLOC(context->arena, face->depths, texel_count(face), error));
        KR_TRY(KR_ALLOC(context->arena, face->counts,
                        texel_count(face) * (size_t)jobs.items[i].map->layers, error));
    }
    return kr_parallel_for_cancellable(&(kr_parallel_loop){jobs.count, jobs.items, draw_face, NULL},
                                       context->threads, context->progress, error);
}
