/* Counting the cores that may be used, and running a loop on worker threads. */
#include "base/threads.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

/* Reads the first line of the file `name` in `folder`. False if there is none. */
static bool read_line(const char *folder, const char *name, char *line, int size) {
    char path[1100];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *stream = fopen(path, "re");
    bool found = stream && fgets(line, size, stream);
    if (stream)
        fclose(stream);
    return found;
}

/* A cgroup's CPU quota in cores, or infinity if it has none. Version 2 of cgroups has "quota
 * period" in one file, and version 1 has a file for each. */
static double quota_of(const char *folder) {
    char quota[64] = "", period[64] = "";
    if (read_line(folder, "cpu.max", quota, sizeof quota))
        snprintf(period, sizeof period, "%s", quota + strcspn(quota, " "));
    else if (read_line(folder, "cpu/cpu.cfs_quota_us", quota, sizeof quota))
        read_line(folder, "cpu/cpu.cfs_period_us", period, sizeof period);
    double allowed = strtod(quota, NULL), each = strtod(period, NULL);
    return allowed > 0 && each > 0 ? allowed / each : HUGE_VAL;
}

/* The tightest quota from this process's cgroup up to the root. */
static double cgroup_quota(void) {
    static const char root[] = "/sys/fs/cgroup";
    char line[1000] = "", folder[1024];
    bool is_unified =
        read_line("/proc/self", "cgroup", line, sizeof line) && strncmp(line, "0::", 3) == 0;
    line[strcspn(line, "\n")] = '\0';
    snprintf(folder, sizeof folder, "%s%s", root, is_unified ? line + 3 : "");
    double quota = HUGE_VAL;
    for (char *end = strchr(folder, '\0'); end >= folder + strlen(root);
         end = strrchr(folder, '/')) {
        *end = '\0';
        quota = fmin(quota, quota_of(folder));
    }
    return quota;
}

int kr_cores_allowed(void) {
    cpu_set_t sets[KR_MAX_THREADS / CPU_SETSIZE];
    int cores = sched_getaffinity(0, sizeof sets, sets) == 0 ? CPU_COUNT_S(sizeof sets, sets) : 1;
    return (int)fmin(cores, ceil(cgroup_quota()));
}

/* The size of a worker's stack, which holds the integrator's pool of paths. The default depends on
 * the user's limits, and is as little as 2 MiB where those set none. */
enum { WORKER_STACK_BYTES = 4 << 20 };

/* What the workers of one loop share. */
typedef struct worker_state {
    const kr_parallel_loop *loop;
    atomic_size_t next; /* the first item that no worker has taken */
    atomic_size_t done; /* how many items are finished */
    atomic_bool stop;
} worker_state;

/* A worker's main function, which takes items until none is left. */
static void *run_worker(void *argument) {
    worker_state *shared = argument;
#ifdef __SSE__
    enum { FLUSH_TO_ZERO = 0x8000, DENORMALS_ARE_ZERO = 0x40 };
    _mm_setcsr(_mm_getcsr() | FLUSH_TO_ZERO | DENORMALS_ARE_ZERO);
#endif
    for (size_t item; !shared->stop && (item = shared->next++) < shared->loop->item_count;) {
        shared->loop->work(shared->loop->context, item, &shared->stop);
        shared->done++;
    }
    return NULL;
}

/* Waits for a thread until it is time to call `watch` again. True if the thread has ended. */
static bool join_with_timeout(pthread_t thread) {
    enum { NANOSECONDS_PER_SECOND = 1000000000, WATCH_INTERVAL = NANOSECONDS_PER_SECOND / 10 };
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    long nanoseconds = deadline.tv_nsec + WATCH_INTERVAL;
    deadline = (struct timespec){deadline.tv_sec + nanoseconds / NANOSECONDS_PER_SECOND,
                                 nanoseconds % NANOSECONDS_PER_SECOND};
    return pthread_timedjoin_np(thread, NULL, &deadline) == 0;
}

kr_status kr_parallel_for_cancellable(const kr_parallel_loop *loop, int threads,
                                      kr_progress *progress, kr_error *error) {
    worker_state shared = {.loop = loop};
    pthread_t workers[KR_MAX_THREADS];
    int started = 0, failure = 0;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);
    while (started < threads && started < KR_MAX_THREADS && (size_t)started < loop->item_count &&
           (failure = pthread_create(&workers[started], &attributes, run_worker, &shared)) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    if (failure && started == 0) /* fewer threads than asked for give the same result */
        return kr_fail_runtime(error, NULL, "out of memory or threads: %s", strerror(failure));

    for (int i = 0; i < started; i++)
        while (!join_with_timeout(workers[i]))
            if (!shared.stop && (!kr_progress_update(progress, 0) ||
                                 (loop->watch && !loop->watch(loop->context, shared.done))))
                shared.stop = true;
    if (shared.stop)
        return kr_fail_cancelled(error);
    return kr_progress_check(progress, 0, error);
}

kr_status kr_parallel_for(const kr_parallel_loop *loop, int threads, kr_error *error) {
    return kr_parallel_for_cancellable(loop, threads, NULL, error);
}

static double read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double kr_clock_wall(void) {
    return read_clock(CLOCK_MONOTONIC);
}

double kr_clock_cpu(void) {
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}
