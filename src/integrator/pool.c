/* The pool's bookkeeping: its slots, its queues, and each sample's stack of branches. */
#include "integrator/pool.h"

#include "integrator/transmittance/transmittance.h"

/* The paths in flight in a scene with strands. A ray in hair needs the BVH nodes that its parent
 * left in the cache, and more paths would push those out. */
enum { PATHS_WITH_STRANDS = 32 };

/* Slots and branches start on the lines of the processor's cache. */
enum { CACHE_LINE = 64 };

/* The most solids that a path can enter at one vertex. */
enum { MAX_SOLIDS_PER_VERTEX = KR_MAX_COINCIDENT_FACES };

/* A path as it lies in a slot. */
typedef struct path_record {
    kr_path path;
    kr_path_extras extras;
} path_record;

/* The bytes of kr_path_extras that are in use when the path is inside this many solids. */
static size_t extras_bytes(int solids) {
    return offsetof(kr_path_extras, medium_stack.solids) + (size_t)solids * sizeof(kr_solid);
}

/* The bytes that each branch takes when `path` splits. They include extras even in a scene that has
 * none, so that asking for AOVs cannot change how a path splits. */
static size_t branch_bytes(const kr_path *path) {
    size_t bytes = offsetof(path_record, extras) +
                   extras_bytes(path->extras->medium_stack.count + MAX_SOLIDS_PER_VERTEX);
    return (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

static void init_extras(kr_path_extras *extras) {
    memset(extras, 0, extras_bytes(0));
    extras->emission_weight = kr_splat(1);
    extras->is_seen_by_camera = true;
}

/* Notes which optional parts of a path's state the scene needs. */
static void find_features(kr_path_pool *pool) {
    const kr_tracer *tracer = pool->tracer;
    const int *aovs = tracer->layers->first;
    pool->has_media = tracer->scene_media->has_fog || tracer->world->traits & KR_IS_SOLID;
    pool->has_lobe_layers =
        aovs[KR_AOV_HAIR_LOBES] || aovs[KR_AOV_SURFACE_LOBES] || aovs[KR_AOV_DUAL_SCATTERING];
    pool->tracks_light = pool->observer || pool->has_lobe_layers || aovs[KR_AOV_LIGHTS];
    pool->has_extras = pool->has_media || pool->has_lobe_layers || tracer->casters ||
                       tracer->settings->quality == KR_QUALITY_FAST ||
                       tracer->settings->integrator == KR_INTEGRATOR_DUAL_SCATTERING ||
                       tracer->hair_pass;
}

void kr_pool_init(kr_path_pool *pool, const kr_tracer *tracer, const kr_sample_stream *stream,
                  const kr_path_observer *observer) {
    memset(pool, 0, offsetof(kr_path_pool, idle_extras));
    pool->tracer = tracer;
    pool->instances = tracer->world->instances.items;
    pool->stream = stream;
    pool->observer = observer;
    pool->transmittance = kr_transmittance_for(tracer);
    pool->has_progressed = true;
    find_features(pool);

    /* Slots are an odd number of lines apart, so that they fall in different sets of the cache. */
    size_t paths = tracer->world->segment_count ? PATHS_WITH_STRANDS : KR_MAX_POOL_PATHS;
    pool->slot_bytes = KR_POOL_SLOT_BYTES / paths - CACHE_LINE;
    while (paths > 0)
        pool->free_slots[pool->free_slot_count++] =
            (kr_path *)(pool->slots + --paths * pool->slot_bytes);
    pool->sample_bytes = sizeof(kr_camera_sample) + tracer->layers->list.count * sizeof(kr_float4);
    pool->sample_capacity = KR_POOL_SAMPLE_BYTES / pool->sample_bytes;

    init_extras(&pool->no_extras);
    init_extras(&pool->idle_extras);
    pool->idle_path.extras = &pool->idle_extras;
}

/* Returns the camera sample that is `age` places after the oldest in the ring buffer. */
static kr_camera_sample *sample_at(kr_path_pool *pool, size_t age) {
    size_t index = pool->first_sample + age;
    index -= index < pool->sample_capacity ? 0 : pool->sample_capacity;
    return (kr_camera_sample *)(pool->samples + index * pool->sample_bytes);
}

bool kr_pool_begin_round(kr_path_pool *pool) {
    for (kr_camera_sample *oldest; pool->sample_count && (oldest = sample_at(pool, 0))->is_finished;
         pool->sample_count--) {
        oldest->layers[0][3] = oldest->alpha;
        if (pool->stream->finish)
            pool->stream->finish(pool->stream->context, &oldest->pixel, oldest->layers);
        pool->first_sample =
            pool->first_sample + 1 < pool->sample_capacity ? pool->first_sample + 1 : 0;
    }
    if (pool->sample_count == 0)
        pool->first_sample = 0; /* the start of the buffer is the likeliest to be in the cache */
    pool->min_packet = pool->has_progressed && !pool->is_exhausted ? KR_LANES : 1;
    pool->has_progressed = false;
    return pool->sample_count > 0 || !pool->is_exhausted;
}

/* Returns the bounces that a new path may make. */
static int32_t max_bounces(const kr_render_params *settings) {
    bool is_direct = settings->integrator == KR_INTEGRATOR_DIRECT ||
                     settings->integrator == KR_INTEGRATOR_REALTIME;
    if (is_direct && settings->max_bounces != 0)
        return 1;
    return settings->max_bounces < 0 ? INT32_MAX : (int32_t)settings->max_bounces;
}

/* Starts a path in a free slot, for a sample whose pixel is set. */
static kr_path *start_path(kr_path_pool *pool, kr_camera_sample *sample) {
    sample->first_material = NULL;
    sample->first_is_dual = sample->is_finished = false;
    sample->layers[0] = kr_splat(0);
    for (size_t layer = 1; layer < pool->tracer->layers->list.count; layer++)
        sample->layers[layer] = kr_splat(0);

    kr_path *path = pool->free_slots[--pool->free_slot_count];
    path->scatter_pdf = 0;
    path->split_factor = 1;
    path->depth = 0;
    path->bounces_left = max_bounces(pool->tracer->settings);
    path->random = kr_random_stream(~sample->pixel.key, sample->pixel.index);
    path->sampler = (kr_path_sampler){(uint32_t)sample->pixel.key, sample->pixel.index, 0,
                                      (uint32_t)(path->random.state >> 32)};
    path->previous = (kr_light_context){0};
    path->sample = sample;
    path->extras = pool->has_extras ? &((path_record *)path)->extras : &pool->no_extras;
    path->next_branch = NULL;
    path->is_intersected = path->has_ended = false;
    if (pool->has_extras)
        init_extras(path->extras);
    return path;
}

/* Makes the first `count` lanes of a packet its active ones. */
static bool finish_packet(kr_path_pool *pool, kr_path_packet *packet, int count) {
    for (int lane = count; lane < KR_LANES; lane++)
        packet->paths[lane] = &pool->idle_path;
    packet->active = kr_first_lanes(count);
    pool->has_progressed |= count > 0;
    return count > 0;
}

bool kr_pool_start_paths(kr_path_pool *pool, kr_path_packet *packet) {
    size_t room = pool->sample_capacity - pool->sample_count;
    room = room < pool->free_slot_count ? room : pool->free_slot_count;
    if (room < pool->min_packet)
        return false;
    int count = 0;
    for (; count < KR_LANES && (size_t)count < room && !pool->is_exhausted; count++) {
        kr_camera_sample *sample = sample_at(pool, pool->sample_count);
        pool->is_exhausted = !pool->stream->next(pool->stream->context, &sample->pixel);
        if (pool->is_exhausted)
            break;
        pool->sample_count++;
        packet->paths[count] = start_path(pool, sample);
    }
    return finish_packet(pool, packet, count);
}

bool kr_pool_take(kr_path_pool *pool, kr_queue_id id, kr_path_packet *packet) {
    kr_queue *queue = &pool->queues[id];
    size_t waiting = queue->added - queue->taken;
    if (waiting < pool->min_packet)
        return false;
    int count = waiting < KR_LANES ? (int)waiting : KR_LANES;
    size_t first = queue->taken % KR_MAX_POOL_PATHS;
    if (first + KR_LANES <= KR_MAX_POOL_PATHS)
        memcpy(packet->paths, &queue->paths[first], sizeof packet->paths);
    else
        for (size_t lane = 0; lane < KR_LANES; lane++)
            packet->paths[lane] = queue->paths[(first + lane) % KR_MAX_POOL_PATHS];
    queue->taken += (size_t)count;
    return finish_packet(pool, packet, count);
}

/* Returns the offset of a path from the start of its slot. */
static size_t offset_in_slot(const kr_path_pool *pool, const kr_path *path) {
    return (uint32_t)((const char *)path - pool->slots) % (uint32_t)pool->slot_bytes;
}

void kr_pool_end_path(kr_path_pool *pool, kr_path *path) {
    pool->counts.overflows += path->extras->medium_stack.has_overflowed;
    while (path->next_branch) {
        path = path->next_branch;
        if (!path->has_ended) {
            kr_pool_follow_ray(pool, path);
            return;
        }
    }
    path->sample->is_finished = true;
    pool->free_slots[pool->free_slot_count++] = path; /* the first branch is at the slot's start */
}

/* The branch on top must have room for a full medium stack. */
int kr_pool_max_branches(const kr_path_pool *pool, const kr_path *path) {
    size_t room = pool->slot_bytes - sizeof(path_record) - offset_in_slot(pool, path);
    return 1 + (int)((uint32_t)room / (uint32_t)branch_bytes(path));
}

kr_path *kr_pool_push_branch(const kr_path_pool *pool, const kr_path *path, kr_path *top) {
    path_record *record = (path_record *)((char *)top + branch_bytes(path));
    record->path = *path;
    record->path.next_branch = top;
    if (pool->has_extras) {
        record->path.extras = &record->extras;
        memcpy(&record->extras, path->extras, extras_bytes(path->extras->medium_stack.count));
    }
    return &record->path;
}
