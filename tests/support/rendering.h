/* Rendering small scenes through the public API. */
#pragma once

#include "support/support.h"

typedef struct picture {
    int width, height, channels;
    const float *pixels;
    const char **names; /* of the channels */
    kr_float4 mean;     /* RGBA */
} picture;

/* `settings` is "path=value" changes, separated by semicolons. Fails on any non-finite sample. */
picture render(const char *source, const char *settings);
picture render_on(int threads, const char *source, const char *settings);

/* Of the latest render. */
extern const cJSON *stats;
void note_stats(const kr_renderer *renderer, const char *what); /* and expects finite samples */

/* For comparing two scenes sample by sample: their pilots would steer the paths differently. */
#define PLAIN "render.plain=true; "

/* To a file, by its extension. */
void save_render(const char *path, const char *source, const char *settings);

picture read_picture(const char *path);

/* Free the scene even after a failure. */
kr_status open_scene(const char *source, const char *settings, kr_scene **scene);

/* The status of checking a scene named "scene.json". */
kr_status check_scene(const char *source, const char *settings);

/* The channels "NAME.x", in the first lanes of a picture of their own. */
picture layer(picture p, const char *name);

kr_float4 pixel(picture p, int x, int y);
kr_float4 block_mean(picture p, int x0, int y0, int x1, int y1);
bool same_pixels(picture a, picture b);

/* A square orthographic view down -Z, `size` across, with a box filter. */
char *front_view(double size, int pixels, int samples);

/* A whole scene, 16 pixels square, whose hair has the material "m". */
char *fur_ball(const char *material, const char *lights);

/* A narrow view of the origin, from `position`. */
char *spot_meter(const char *position, int samples);

#define FURNACE "'lights': {'sky': {'type': 'environment'}}"
#define SUN(direction) "'lights': {'sun': {'type': 'distant', 'to_light': " direction "}}"
#define LAMBERT(albedo) "{'type': 'openpbr', 'base_color': " #albedo ", 'specular_weight': 0}"
