/* Strands as they are traced: short straight segments that follow the true curve within a
 * tolerance, and carry its tangents. Embree traces these faster than splines
 * (docs/performance.md). */
#pragma once

#include "base/progress.h"
#include "geometry/hit.h"
#include "geometry/strands.h"
#include "geometry/vertex_attributes.h"

/* Tessellated strands. A segment's index is its primitive ID. Strands of no length or no width are
 * dropped, and those that remain are called kept. */
typedef struct kr_segments {
    size_t count, vertex_count, strand_count; /* of segments, of vertices and of kept strands */
    size_t max_strand_segments;               /* the most segments in any one strand */
    kr_float4 *vertices;                      /* x, y, z and radius */
    kr_vertex_attributes *attributes;         /* for each vertex */
    uint32_t *starts;                         /* each segment joins this vertex to the next */
    uint32_t *strand_ids;                     /* each kept strand's index in the source */
    kr_uv *root_uvs;                          /* for each kept strand; NULL if unknown */
    uint16_t (*colors)[3]; /* for each vertex, as 16-bit UNORM; NULL if all have `color` */
    kr_rgb color;
    float max_radius;    /* the largest radius at any vertex */
    float max_length;    /* the length of the longest segment */
    double total_length; /* the sum of the segments' lengths */
    bool is_tapered;     /* the radius changes along some strand, by more than rounding */
    bool is_flat;        /* the segments are ribbons that face the ray, and not round tubes */
    bool is_smooth; /* tangents are interpolated; with the linear basis each segment has its own */
    kr_box bounds;
    size_t dropped;      /* the number of strands of no length or no width */
    bool is_forced_flat; /* round strands were asked for, but are too thin to trace precisely */
} kr_segments;

/* How strands are turned into segments. */
typedef struct kr_tessellation {
    kr_transform transform; /* is applied to the control points */
    kr_basis basis;         /* takes the place of the strands' own */
    bool is_flat;           /* asks for ribbons that face the ray, and not round tubes */
    double width[2];  /* at root and tip, after the transform; NaN keeps the strands' own widths */
    double tolerance; /* how far a segment may stray from the curve, in widths */
    double taper;     /* the fraction of the width that is lost at the tip */
    double taper_start; /* the fraction of the length at which the taper begins */
    /* For a level of detail: the fraction of the strands that is left out, and what is added to the
     * width of the others, as a multiple of it. */
    double thinning, widening;
    int threads;           /* 0 counts as 1 */
    kr_progress *progress; /* is polled, so that the caller can cancel; it may be NULL */
} kr_tessellation;

/* Tessellates strands. The result does not depend on the number of threads. */
kr_status kr_segments_build(const kr_strands *strands, const kr_tessellation *settings,
                            kr_arena *arena, kr_segments *segments, kr_error *error);

/* Tessellates strands as kr_segments_build does, and gives the result as strands of the linear
 * basis. */
kr_status kr_strands_to_polylines(const kr_strands *strands, const kr_tessellation *settings,
                                  kr_arena *arena, kr_strands *polylines, kr_error *error);

/* The index of a segment's strand among the kept strands. It follows from the fact that each strand
 * has one more vertex than it has segments. */
static inline uint32_t kr_segments_strand(const kr_segments *segments, uint32_t segment) {
    return segments->starts[segment] - segment;
}

/* Whether a segment is followed by another of the same strand. */
static inline bool kr_segments_continue(const kr_segments *segments, uint32_t segment) {
    return segment + 1 < segments->count &&
           segments->starts[segment + 1] == segments->starts[segment] + 1;
}

/* Whether the point at `distance` along a ray, which is on a round segment's surface, is inside the
 * segment before or after it. Such a point is within their joint, and not on the strand's
 * surface. The strand must be of constant width. */
bool kr_segments_is_inside_joint(const kr_segments *segments, const kr_line *ray, uint32_t segment,
                                 double distance);

/* Starts to fetch what kr_segments_point will read into the processor's cache. */
static inline void kr_segments_prefetch(const kr_segments *segments, uint32_t segment) {
    __builtin_prefetch(&segments->attributes[segments->starts[segment]]);
    __builtin_prefetch(&segments->strand_ids[kr_segments_strand(segments, segment)]);
}

/* Whether a hit on segment `to` is a self-intersection for a ray that left segment `from`: both
 * are of one strand, and the ray passes close to every joint between them. Such a hit must be
 * ignored, because the hair BSDF has already accounted for the ray's way through the fibre. */
bool kr_segments_is_self_hit(const kr_segments *segments, const kr_line *ray, uint32_t from,
                             uint32_t to);

/* A run of segments of one strand, with both ends included. */
typedef struct kr_segment_range {
    uint32_t first, last;
} kr_segment_range;

/* Gives all the segments on which a hit would be a self-intersection for a ray that left segment
 * `from`. */
kr_segment_range kr_segments_self_hit_range(const kr_segments *segments, const kr_line *ray,
                                            uint32_t from);

/* Whether a hit at `u` along a flat segment counts. Embree adds a round cap to each end of a flat
 * segment. A hit counts if it is on the ribbon itself, or in the wedge that a bend opens before the
 * next segment, but not elsewhere on a cap. */
bool kr_segments_on_ribbon(const kr_segments *segments, const kr_line *ray, uint32_t segment,
                           float u);

/* Describes the point where a ray hit a segment. */
kr_shape_point kr_segments_point(const kr_segments *segments, const kr_shape_hit *hit);
