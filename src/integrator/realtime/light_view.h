/* The hair as a light sees it, and a rasteriser that draws it there. */
#pragma once

#include "world/world.h"

/* A square image of the scene from a light. */
typedef struct kr_light_view {
    kr_frame frame; /* its z is the direction in which the light travels at the image's centre */
    kr_vec3 origin; /* the light's position, or for a distant light, a point on the centre's line */
    bool is_perspective;
    float scale;     /* texels in one render unit; in perspective, at a depth of 1 */
    int resolution;  /* texels along each side */
    uint32_t stride; /* it shows one strand in this many, and as many times wider */
} kr_light_view;

/* The most views that one light needs: the faces of a cube. */
enum { KR_MAX_LIGHT_VIEWS = 6 };

/* The view from a distant light that just holds the bounding sphere of `bounds`. Its x axis is
 * perpendicular to +Y, or to +Z if the light is nearly along Y. */
kr_light_view kr_light_view_distant(kr_vec3 to_light, const kr_box *bounds, int resolution);

/* Makes the views from a lamp, and returns their number. That is 1 if the lamp is well outside the
 * bounding sphere of `bounds`. Otherwise they are the faces of a cube, along +X, -X, +Y and so on.
 */
int kr_light_views_local(kr_vec3 position, const kr_box *bounds, int resolution,
                         kr_light_view views[KR_MAX_LIGHT_VIEWS]);

/* The texels in one render unit, at a depth along the view's axis. */
static inline float kr_light_view_scale(const kr_light_view *view, float depth) {
    return view->is_perspective ? view->scale / depth : view->scale;
}

/* Returns x and y in texels from the image's corner, and the depth along the view's axis. In
 * perspective, x and y mean nothing unless the depth is above 0. */
static inline kr_vec3 kr_light_view_project(const kr_light_view *view, kr_vec3 position) {
    const kr_vec3 local = kr_to_frame(&view->frame, position - view->origin);
    const float scale = kr_light_view_scale(view, local[2]), center = (float)view->resolution / 2;
    return kr_vec(local[0] * scale + center, local[1] * scale + center, local[2]);
}

/* Is given each piece of hair that covers a texel's centre: the texel's index in rows, the depth,
 * and the number of strands that it adds. That is the share of the texel that a strand covers. */
typedef void kr_texel_writer(void *context, size_t texel, float depth, float strands);

/* Rasterises the world's strands and cards. A strand is a ribbon at least one texel wide. */
void kr_light_view_rasterize(const kr_light_view *view, const kr_world *world,
                             kr_texel_writer *write, void *context);
