/* The pool of paths that one thread is tracing, with a queue for each stage of the path loop.
 *
 * Each camera sample in flight has a slot, and one path in some queue. When a path splits, its
 * branches wait on a stack in that slot, and are followed one after another, depth first. A
 * sample's light is therefore summed in an order that does not depend on the other samples in the
 * pool. */
#pragma once

#include "integrator/path_state.h"
#include "math/packet.h"

/* The most paths in flight. A pool for hair is smaller (pool.c). */
enum { KR_MAX_POOL_PATHS = 64 };

/* The bytes for all the slots, and for the camera samples that wait to be finished in order. */
enum { KR_POOL_SLOT_BYTES = 2 << 20, KR_POOL_SAMPLE_BYTES = 1 << 18 };

/* The queues, by what their paths wait for. Hits are sorted by how they are shaded, and the first
 * hits of camera rays are kept apart because they take more samples. Each KR_QUEUE_FIRST_ queue
 * must come right after the queue of its kind. */
typedef enum kr_queue_id {
    KR_QUEUE_FREE_FLIGHT, /* rays in a medium, which need a free-flight distance */
    KR_QUEUE_INTERSECT,   /* rays that need their nearest hit */
    KR_QUEUE_MEDIUM,      /* rays in a medium that have their distance and their hit */
    KR_QUEUE_ESCAPED,     /* rays that have left the scene */
    KR_QUEUE_LAMBERTIAN,  /* hits on Lambertian surfaces */
    KR_QUEUE_FIRST_LAMBERTIAN,
    KR_QUEUE_SURFACE, /* hits that belong in no other queue, on surfaces, lights or strands */
    KR_QUEUE_FIRST_SURFACE,
    KR_QUEUE_HAIR, /* hits on hair that has learned splitting, dual scattering or a hair pass */
    KR_QUEUES
} kr_queue_id;

/* A first-in, first-out queue in a ring buffer. */
typedef struct kr_queue {
    kr_path *paths[KR_MAX_POOL_PATHS];
    size_t taken, added; /* totals, which wrap around the buffer */
} kr_queue;

/* Up to 16 paths that a stage works on at once. */
typedef struct kr_path_packet {
    /* A lane that is not active points to the pool's idle path, so it is safe to read or write. */
    kr_path *paths[KR_LANES];
    kr_mask active;
} kr_path_packet;

struct kr_path_pool;
struct kr_transmittance;

/* Something that watches the paths, as the pilot pass does. */
typedef struct kr_path_observer {
    /* Is given each path once its camera ray has been intersected. Returns false to end it. */
    bool (*start)(struct kr_path_pool *pool, kr_path *path);
    /* Is given all the light that a path finds, fully weighted, after `scatterings` events. */
    void (*add_light)(const struct kr_path_pool *pool, const kr_path *path, const kr_light *light,
                      kr_rgb radiance, int scatterings);
} kr_path_observer;

/* One thread's paths. It is large, and mostly never written. */
typedef struct kr_path_pool {
    const kr_tracer *tracer;
    const kr_instance *instances; /* the world's */
    const kr_sample_stream *stream;
    const struct kr_transmittance *transmittance; /* how shadow rays are traced */
    const kr_path_observer *observer;             /* may be NULL */
    kr_ray_counts counts;
    bool has_media;       /* the scene has fog or solids */
    bool has_extras;      /* each path has kr_path_extras of its own */
    bool has_lobe_layers; /* some AOV divides the light by the lobes of the first hit */
    bool tracks_light;    /* the observer or some AOV needs to know of each light found */
    bool is_exhausted;    /* the stream has no more samples */
    bool has_progressed;  /* some stage has run in this round of the loop */
    size_t min_packet;    /* the fewest paths for which a stage runs in this round */
    kr_queue queues[KR_QUEUES];

    size_t slot_bytes, free_slot_count;
    kr_path *free_slots[KR_MAX_POOL_PATHS];
    /* The camera samples are a ring buffer, from the oldest that is not yet handed back. */
    size_t sample_bytes, sample_capacity, first_sample, sample_count;

    kr_path idle_path;          /* stands in the lanes that have no path */
    kr_path_extras idle_extras; /* the idle path's, which stages may overwrite */
    kr_path_extras no_extras;   /* shared by all paths, unless `has_extras` */
    _Alignas(64) char slots[KR_POOL_SLOT_BYTES];
    _Alignas(64) char samples[KR_POOL_SAMPLE_BYTES];
} kr_path_pool;

/* Sets up an empty pool. `observer` may be NULL. */
void kr_pool_init(kr_path_pool *pool, const kr_tracer *tracer, const kr_sample_stream *stream,
                  const kr_path_observer *observer);

/* Hands the finished samples back to the stream, and returns whether any work remains. Call it
 * before each round of the path loop. Stages wait for full packets for as long as some stage can
 * fill one. */
bool kr_pool_begin_round(kr_path_pool *pool);

/* Starts a path for each of the stream's next samples, with every field set but its ray, its
 * throughput and its medium stack. Returns false if there is no room or no sample. */
bool kr_pool_start_paths(kr_path_pool *pool, kr_path_packet *packet);

/* Takes the next packet from a queue. Returns false if too few paths wait there. */
bool kr_pool_take(kr_path_pool *pool, kr_queue_id id, kr_path_packet *packet);

/* Adds a path to a queue. */
static inline void kr_pool_enqueue(kr_path_pool *pool, kr_queue_id id, kr_path *path) {
    kr_queue *queue = &pool->queues[id];
    queue->paths[queue->added++ % KR_MAX_POOL_PATHS] = path;
}

/* Takes a lane's path out of a packet, and returns it. */
static inline kr_path *kr_packet_remove(kr_path_pool *pool, kr_path_packet *packet, int lane) {
    kr_path *path = packet->paths[lane];
    packet->paths[lane] = &pool->idle_path;
    packet->active &= ~kr_lane_if(true, lane);
    return path;
}

/* Queues a path whose ray is new, for the stage that comes first in its medium. */
static inline void kr_pool_follow_ray(kr_path_pool *pool, kr_path *path) {
    bool is_in_medium =
        pool->has_media && kr_random_walk_start(&path->extras->walk, pool->tracer->scene_media,
                                                &path->extras->medium_stack);
    kr_pool_enqueue(pool, is_in_medium ? KR_QUEUE_FREE_FLIGHT : KR_QUEUE_INTERSECT, path);
}

/* Returns the queue in which a path's hit is to be shaded, and notes the hit's material. A
 * Lambertian hit needs no model, unless manifold next-event estimation lights it or a solid
 * surrounds it. */
static inline kr_queue_id kr_pool_queue_for_hit(const kr_path_pool *pool, kr_path *path) {
    const kr_instance *instance = &pool->instances[path->hit.id.instance];
    const kr_material *material = path->material =
        kr_instance_material(instance, path->hit.id.primitive);
    if (instance->hair == KR_HAIR_PHYSICAL && (pool->tracer->rrs_cache || material->dual))
        return KR_QUEUE_HAIR;
    if (pool->tracer->hair_pass && material && material->model->is_fiber)
        return KR_QUEUE_HAIR;
    bool is_lambertian = material && material->lambertian_color && instance->hair == KR_NOT_HAIR &&
                         !path->ray.next_layer;
    if (pool->has_extras && (pool->tracer->casters || path->extras->medium_stack.count))
        is_lambertian = false;
    return (is_lambertian ? KR_QUEUE_LAMBERTIAN : KR_QUEUE_SURFACE) + (path->depth == 0);
}

/* Queues a path whose ray has reached its hit, or has left the scene, to be shaded. */
static inline void kr_pool_follow_hit(kr_path_pool *pool, kr_path *path) {
    kr_pool_enqueue(pool, path->has_hit ? kr_pool_queue_for_hit(pool, path) : KR_QUEUE_ESCAPED,
                    path);
}

/* Ends a path, and goes on with its sample's next branch. If there is none, the sample is
 * finished. */
void kr_pool_end_path(kr_path_pool *pool, kr_path *path);

/* Ends the paths in some lanes of a packet, and takes them out of it. */
static inline void kr_pool_end_lanes(kr_path_pool *pool, kr_path_packet *packet, kr_mask lanes) {
    KR_FOR_LANES (lane, lanes)
        kr_pool_end_path(pool, kr_packet_remove(pool, packet, lane));
}

/* Returns how many branches a path may split into, counting itself. That depends only on the
 * branches that its own sample has waiting. */
int kr_pool_max_branches(const kr_path_pool *pool, const kr_path *path);

/* Puts a copy of `path` on top of its sample's stack of branches, and returns it. `top` is the
 * branch that is on top so far, which at first is `path`. */
kr_path *kr_pool_push_branch(const kr_path_pool *pool, const kr_path *path, kr_path *top);
