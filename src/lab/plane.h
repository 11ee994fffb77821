/* Pictures as the measures want them: four floats a pixel, and nothing else. */
#pragma once

#include "base/arena.h"
#include "image/color.h"

typedef struct kr_plane {
    int width, height;
    kr_float4 *pixels; /* rows from the top */
} kr_plane;

static inline size_t kr_plane_area(const kr_plane *plane) {
    return (size_t)plane->width * (size_t)plane->height;
}

static inline kr_float4 *kr_plane_row(const kr_plane *plane, int y) {
    return plane->pixels + (size_t)y * (size_t)plane->width;
}

/* Black. */
kr_status kr_plane_alloc(kr_plane *plane, int width, int height, kr_arena *arena, kr_error *error);

enum { KR_MAX_KERNEL_RADIUS = 80 };

/* Separable, and each lane has its own. */
typedef struct kr_kernel {
    int radius;
    kr_float4 across[2 * KR_MAX_KERNEL_RADIUS + 1], down[2 * KR_MAX_KERNEL_RADIUS + 1];
} kr_kernel;

/* In place. Edge pixels repeat outward. `scratch` has the plane's size. */
void kr_plane_filter(const kr_plane *plane, const kr_kernel *kernel, const kr_plane *scratch);

/* The same with the mean of the square that reaches `radius` pixels each way. */
void kr_plane_blur(const kr_plane *plane, int radius, const kr_plane *scratch);

/* Means over squares of `side` pixels, which are cut short at the right and the bottom. The last
 * lane weighs the others, and is itself a plain mean. */
kr_status kr_plane_reduce(const kr_plane *plane, int side, kr_arena *arena, kr_plane *reduced,
                          kr_error *error);
