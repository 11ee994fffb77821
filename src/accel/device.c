#include "accel/device.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* The bytes that must stay free during a build. TBB allocates while it unwinds a build that has
 * failed, and aborts the process if it cannot. */
enum { UNWINDING_RESERVE = 8 << 20 };

kr_status kr_embree_check(const kr_embree_device *device, kr_error *error) {
    enum RTCError code = rtcGetDeviceError(device->handle);
    if (code == RTC_ERROR_NONE)
        return KR_OK;
    if (code == RTC_ERROR_CANCELLED)
        return kr_fail_cancelled(error);
    if (code != RTC_ERROR_OUT_OF_MEMORY)
        return kr_fail_runtime(error, NULL,
                               "Embree could not build the BVH (error %d); memory or threads may "
                               "have run out",
                               (int)code);
    size_t refused = atomic_load(&device->refused_bytes);
    if (refused)
        kr_note_refused_allocation(refused, 1);
    return kr_memory_for(kr_fail_memory(error), error, "the BVH, which has %.1f MiB so far",
                         (double)atomic_load(&device->held_bytes) / (1 << 20));
}

/* Whether the process could take this many more bytes. They are only reserved, and never touched.
 */
static bool has_room_for(size_t bytes) {
    void *probe = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return probe != MAP_FAILED && munmap(probe, bytes) == 0;
}

/* Embree calls this on any of its threads before it allocates, and with a negative size when it
 * frees. Returning false makes the build fail as out of memory. */
static bool monitor_memory(void *context, ssize_t bytes, bool is_after) {
    kr_embree_device *device = context;
    if (bytes > 0 && !is_after && !has_room_for((size_t)bytes + UNWINDING_RESERVE)) {
        atomic_store(&device->refused_bytes, (size_t)bytes + UNWINDING_RESERVE);
        return false;
    }
    atomic_fetch_add(&device->held_bytes, bytes);
    return true;
}

static void release_device(void *handle) {
    rtcReleaseDevice(handle);
}

static kr_status make_device(void *threads, kr_arena *arena, void *resource, kr_error *error) {
    kr_embree_device *device = resource;
    char settings[96]; /* the tessellation cache is for subdivision, and would reserve 128 MiB */
    const char *isa = getenv("KERATIN_MAX_ISA");
    snprintf(settings, sizeof settings, "tessellation_cache_size=0,threads=%d%s%.16s",
             *(const int *)threads, isa && *isa ? ",max_isa=" : "", isa ? isa : "");
    device->handle = rtcNewDevice(settings);
    if (device->handle)
        KR_TRY(kr_arena_adopt(arena, device->handle, release_device, error));
    KR_TRY(kr_embree_check(device, error));
    if (!rtcGetDeviceProperty(device->handle, RTC_DEVICE_PROPERTY_FILTER_FUNCTION_SUPPORTED))
        return kr_fail_runtime(error, NULL, "this Embree was built without filter functions");
    rtcSetDeviceMemoryMonitorFunction(device->handle, monitor_memory, device);
    return KR_OK;
}

static const kr_resource_type DEVICE = {sizeof(kr_embree_device), .make = make_device};

kr_status kr_embree_get_device(kr_cache *cache, int threads, kr_arena *owner,
                               const kr_embree_device **device, kr_error *error) {
    const kr_resource_request request = {&DEVICE, (uint64_t)threads, &threads};
    return kr_cache_get(cache, request, owner, device, error);
}

static void release_scene(void *scene) {
    rtcReleaseScene(scene);
}

kr_status kr_embree_new_scene(const kr_accel_context *context, kr_arena *arena, RTCScene *scene,
                              kr_error *error) {
    const kr_embree_device *device = NULL; /* it must outlive the scene */
    KR_TRY(kr_embree_get_device(context->cache, context->threads, arena, &device, error));
    *scene = rtcNewScene(device->handle);
    KR_TRY(kr_embree_check(device, error));
    rtcSetSceneFlags(*scene, RTC_SCENE_FLAG_ROBUST | KR_EMBREE_QUERY_FILTERS);
    return kr_arena_adopt(arena, *scene, release_scene, error);
}

kr_status kr_embree_attach(const kr_embree_device *device, RTCScene scene, RTCGeometry geometry,
                           size_t id, kr_error *error) {
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(scene, geometry, (unsigned)id);
    rtcReleaseGeometry(geometry);
    return kr_embree_check(device, error);
}

/* The context of `monitor_build`. */
typedef struct build_monitor {
    kr_progress *progress;
    double start, share; /* the part of the phase's progress that this build covers */
    pthread_t caller;
    atomic_bool is_cancelled;
} build_monitor;

/* Embree calls this on all the threads of a build, of which the calling thread is one. Only that
 * one may run the caller's callbacks. */
static bool monitor_build(void *context, double done) {
    build_monitor *monitor = context;
    if (pthread_equal(pthread_self(), monitor->caller) &&
        !kr_progress_update(monitor->progress, monitor->start + monitor->share * done))
        atomic_store(&monitor->is_cancelled, true);
    return !atomic_load(&monitor->is_cancelled);
}

kr_status kr_embree_commit(const kr_embree_device *device, RTCScene scene, kr_progress *progress,
                           double share, kr_error *error) {
    build_monitor monitor = {progress, progress ? progress->done : 0, share, pthread_self(), false};
    rtcSetSceneProgressMonitorFunction(scene, monitor_build, &monitor);
    rtcCommitScene(scene);
    rtcSetSceneProgressMonitorFunction(scene, NULL, NULL);
    KR_TRY(kr_embree_check(device, error));
    return kr_progress_check(progress, monitor.start + share, error);
}
