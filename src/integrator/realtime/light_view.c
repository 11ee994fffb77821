#include "integrator/realtime/light_view.h"

#include "integrator/realtime/occluders.h"

/* A lamp gets a cube of views if it is within this many radii of the centre of the hair's bounds.
 * At that distance, one view would need the same 90 degrees as a face of the cube. */
#define CUBE_DISTANCE 1.415F

/* A view's y axis leans toward +Y, unless the light's direction has more than this along Y. */
#define MAX_VERTICAL 0.99F

/* A perspective view clips strands at this depth, in render units. */
#define NEAR_DEPTH 1e-3F

/* A card's points that count as fewer strands than this are discarded, and so have no depth. */
#define MIN_CARD_STRANDS 0.01F

/* Cards are sampled this many texels to one side of each centre, so that the diagonal of a square
 * card does not pass exactly through the samples. */
#define TIE_BREAK 1e-3F

/* A floor on the components of a segment's direction in the image, which are divisors. */
#define MIN_SLOPE 1e-12F

static kr_frame frame_along(kr_vec3 z) {
    const kr_vec3 up = fabsf(z[1]) > MAX_VERTICAL ? kr_vec(0, 0, 1) : kr_vec(0, 1, 0);
    const kr_vec3 x = kr_normalize(kr_cross(up, z));
    return (kr_frame){x, kr_cross(z, x), z};
}

kr_light_view kr_light_view_distant(kr_vec3 to_light, const kr_box *bounds, int resolution) {
    return (kr_light_view){frame_along(-to_light),
                           kr_narrow(kr_box_center(bounds)),
                           false,
                           (float)(resolution / (2 * kr_box_radius(bounds))),
                           resolution,
                           1};
}

int kr_light_views_local(kr_vec3 position, const kr_box *bounds, int resolution,
                         kr_light_view views[KR_MAX_LIGHT_VIEWS]) {
    const kr_vec3 to_center = kr_narrow(kr_box_center(bounds)) - position;
    const float radii = kr_length(to_center) / (float)kr_box_radius(bounds);
    const float half = (float)resolution / 2;
    if (radii > CUBE_DISTANCE) {
        views[0] = (kr_light_view){frame_along(kr_normalize(to_center)), position,   true,
                                   half * sqrtf(radii * radii - 1),      resolution, 1};
        return 1;
    }
    for (int face = 0; face < KR_MAX_LIGHT_VIEWS; face++) {
        kr_vec3 axis = {0};
        axis[face / 2] = face % 2 ? -1 : 1;
        views[face] = (kr_light_view){frame_along(axis), position, true, half, resolution, 1};
    }
    return KR_MAX_LIGHT_VIEWS;
}

/* The context of the functions that draw occluders. */
typedef struct rasterizer {
    const kr_light_view *view;
    kr_texel_writer *write;
    void *context;
} rasterizer;

/* The texels along one axis whose centres lie in an interval, with both ends included. */
typedef struct texel_range {
    int first, last;
} texel_range;

static texel_range centers_between(float low, float high, int resolution) {
    const float size = (float)resolution;
    return (texel_range){resolution - (int)(size + 0.5F - kr_clamp(low, 0, size)),
                         (int)(kr_clamp(high, 0, size) + 0.5F) - 1};
}

/* Cuts off the part of a segment that is behind a perspective view. Returns false if none is left.
 */
static bool clip_to_front(const kr_light_view *view, kr_float4 ends[2]) {
    const float a = kr_dot(ends[0] - view->origin, view->frame.z) - NEAR_DEPTH,
                b = kr_dot(ends[1] - view->origin, view->frame.z) - NEAR_DEPTH;
    if ((a < 0) != (b < 0))
        ends[b < 0] = kr_lerp4(ends[0], ends[1], a / (a - b));
    return a >= 0 || b >= 0;
}

/* Draws a segment as a rectangle, row by row. Within a row, each pair of its opposite sides bounds
 * an interval. Depth and width are interpolated with perspective correction. */
static void draw_segment(void *context, const kr_occluding_segment *segment) {
    const rasterizer *r = context;
    const kr_light_view *view = r->view;
    kr_float4 ends[] = {segment->from, segment->to};
    if (segment->opacity == 0 || (view->is_perspective && !clip_to_front(view, ends)))
        return;
    const kr_vec3 a = kr_light_view_project(view, ends[0]),
                  b = kr_light_view_project(view, ends[1]);
    const float scales[] = {kr_light_view_scale(view, a[2]), kr_light_view_scale(view, b[2])};
    const float radii[] = {ends[0][3] * scales[0], ends[1][3] * scales[1]};
    const kr_vec3 chord = b - a;
    const float length = sqrtf(chord[0] * chord[0] + chord[1] * chord[1]);
    if (!(length > 0))
        return;
    const float inverse_length = 1 / length;
    const kr_vec3 along = chord * inverse_length;
    const kr_vec3 inverse = 1 / kr_select4(kr_abs4(along) > MIN_SLOPE, along, kr_splat(MIN_SLOPE));
    const float widest = kr_max(kr_max(radii[0], radii[1]), 0.5F), reach = widest * fabsf(along[0]);
    const texel_range rows =
        centers_between(kr_min(a[1], b[1]) - reach, kr_max(a[1], b[1]) + reach, view->resolution);
    for (int row = rows.first; row <= rows.last; row++) {
        const float y = (float)row + 0.5F - a[1];
        const kr_float4 sides = ((kr_float4){0, length, -widest, widest} +
                                 y * (kr_float4){-along[1], -along[1], along[0], along[0]}) *
                                (kr_float4){inverse[0], inverse[0], inverse[1], inverse[1]};
        const texel_range columns =
            centers_between(a[0] + kr_max(kr_min(sides[0], sides[1]), kr_min(sides[2], sides[3])),
                            a[0] + kr_min(kr_max(sides[0], sides[1]), kr_max(sides[2], sides[3])),
                            view->resolution);
        for (int column = columns.first; column <= columns.last; column++) {
            const float x = (float)column + 0.5F - a[0];
            float t = kr_clamp((x * along[0] + y * along[1]) * inverse_length, 0, 1);
            const float radius = kr_lerp(radii[0], radii[1], t), drawn = kr_max(radius, 0.5F);
            if (fabsf(y * along[0] - x * along[1]) > drawn || !(radius > 0))
                continue;
            if (view->is_perspective)
                t *= scales[1] / kr_lerp(scales[0], scales[1], t);
            r->write(r->context, (size_t)row * (size_t)view->resolution + (size_t)column,
                     a[2] + chord[2] * t, segment->opacity * kr_min(2 * radius, 1));
        }
    }
}

/* Finds the texels that a triangle may cover. One that reaches behind a perspective view may cover
 * any. Returns false if it is wholly behind. */
static bool bound_triangle(const kr_light_view *view, const kr_occluding_triangle *triangle,
                           texel_range *columns, texel_range *rows) {
    kr_vec3 low = kr_splat(INFINITY), high = kr_splat(-INFINITY);
    for (int i = 0; i < 3; i++) {
        kr_vec3 corner = kr_light_view_project(view, i ? triangle->corner + triangle->edges[i - 1]
                                                       : triangle->corner);
        low = kr_min4(low, corner);
        high = kr_max4(high, corner);
    }
    *columns = *rows = (texel_range){0, view->resolution - 1};
    if (view->is_perspective && low[2] <= 0)
        return high[2] > 0;
    *columns = centers_between(low[0] - TIE_BREAK, high[0], view->resolution);
    *rows = centers_between(low[1], high[1], view->resolution);
    return true;
}

/* Draws a triangle by intersecting each texel's line with it, which needs no clipping (Moller and
 * Trumbore 1997, "Fast, Minimum Storage Ray/Triangle Intersection"). It works in the view's frame.
 */
static void draw_triangle(void *context, const kr_occluding_triangle *triangle) {
    const rasterizer *r = context;
    const kr_light_view *view = r->view;
    texel_range columns, rows;
    if (!bound_triangle(view, triangle, &columns, &rows))
        return;
    const kr_vec3 corner = kr_to_frame(&view->frame, triangle->corner - view->origin),
                  first = kr_to_frame(&view->frame, triangle->edges[0]),
                  second = kr_to_frame(&view->frame, triangle->edges[1]);
    const float center = (float)view->resolution / 2 - 0.5F;
    for (int row = rows.first; row <= rows.last; row++)
        for (int column = columns.first; column <= columns.last; column++) {
            const kr_vec3 place =
                kr_vec((float)column + TIE_BREAK - center, (float)row - center, 0) / view->scale;
            const kr_vec3 direction =
                kr_vec(0, 0, 1) + (view->is_perspective ? place : kr_splat(0));
            const kr_vec3 from_corner = (view->is_perspective ? kr_splat(0) : place) - corner;
            const kr_vec3 p = kr_cross(direction, second), q = kr_cross(from_corner, first);
            const float inverse = 1 / kr_dot(p, first), depth = kr_dot(q, second) * inverse;
            const kr_uv weights = {kr_dot(p, from_corner) * inverse,
                                   kr_dot(q, direction) * inverse};
            if (!(weights.u >= 0 && weights.v >= 0 && weights.u + weights.v < 1) ||
                (view->is_perspective && depth <= 0))
                continue;
            const float strands = kr_card_strand_count(triangle, weights);
            if (strands >= MIN_CARD_STRANDS)
                r->write(r->context, (size_t)row * (size_t)view->resolution + (size_t)column, depth,
                         strands);
        }
}

void kr_light_view_rasterize(const kr_light_view *view, const kr_world *world,
                             kr_texel_writer *write, void *context) {
    kr_visit_occluders(
        world, view->stride,
        &(kr_occluder_visitor){&(rasterizer){view, write, context}, draw_segment, draw_triangle});
}
