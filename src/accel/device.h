/* The Embree device, and building on it with progress. Private to this folder. */
#pragma once

#include "accel/embree.h"

typedef struct kr_embree_device {
    RTCDevice handle;
    atomic_long held_bytes;      /* the memory that Embree has at present */
    atomic_size_t refused_bytes; /* the size of the latest request that did not fit; 0 if none */
} kr_embree_device;

/* Gets the cache's device, which `owner` then keeps alive. It builds on `threads` threads. */
kr_status kr_embree_get_device(kr_cache *cache, int threads, kr_arena *owner,
                               const kr_embree_device **device, kr_error *error);

/* Reports the first error that the calling thread has had from the device since it last asked. */
kr_status kr_embree_check(const kr_embree_device *device, kr_error *error);

/* Makes an empty scene, which `arena` owns. Its robust mode makes meshes watertight. */
kr_status kr_embree_new_scene(const kr_accel_context *context, kr_arena *arena, RTCScene *scene,
                              kr_error *error);

/* Commits a geometry, and gives it to a scene under this ID. */
kr_status kr_embree_attach(const kr_embree_device *device, RTCScene scene, RTCGeometry geometry,
                           size_t id, kr_error *error);

/* Builds a scene's BVH, while progress rises by `share`. */
kr_status kr_embree_commit(const kr_embree_device *device, RTCScene scene, kr_progress *progress,
                           double share, kr_error *error);
