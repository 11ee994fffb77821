/* Working around two cases in which rays miss Embree's round linear curves, whose segments are a
 * cone between two spheres. One is a strand that folds back on itself. The other is a ray along a
 * segment's axis, for which an end cap, a second copy of the end sphere, is added. */
#include "accel/callbacks.h"

/* Embree takes a ray within about this many radians of a cylinder's axis to miss its spheres
 * too. */
#define PARALLEL_ANGLE 2e-3F

/* Where the cosine between two successive segments is below this, they lie on each other. */
#define FOLDED_COSINE (-0.99F)

/* With no more segments than this, every corner can afford an end cap. */
enum { FEW_SEGMENTS = 4096 };

/* Returns the vector from a segment's start to its end, with the change in radius in its last
 * lane. */
static kr_float4 chord_of(const kr_segments *segments, size_t segment) {
    const kr_float4 *ends = &segments->vertices[segments->starts[segment]];
    return ends[1] - ends[0];
}

/* Whether `next` is a segment, and of the same strand. */
static bool are_joined(const kr_segments *segments, size_t segment, size_t next) {
    return next < segments->count && kr_segments_strand(segments, (uint32_t)segment) ==
                                         kr_segments_strand(segments, (uint32_t)next);
}

/* Whether two vectors point the same way, to within PARALLEL_ANGLE. */
static bool are_parallel(kr_vec3 a, kr_vec3 b) {
    return kr_dot(a, b) > 0 &&
           kr_length(kr_cross(a, b)) < PARALLEL_ANGLE * kr_length(a) * kr_length(b);
}

/* Each of two neighbours drops the hits inside the other, so at a fold rounding could lose both.
 * There, they are not called neighbours. */
void kr_embree_link_segments(RTCGeometry geometry, const kr_segments *segments) {
    unsigned char *flags = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_FLAGS, 0,
                                                   RTC_FORMAT_UCHAR, 1, segments->count);
    bool has_left = false;
    for (size_t i = 0; flags && i < segments->count; i++) {
        bool has_right = are_joined(segments, i, i + 1);
        if (has_right) {
            kr_vec3 a = chord_of(segments, i), b = chord_of(segments, i + 1);
            has_right =
                kr_dot(a, b) >= 0 || kr_dot(a, b) > FOLDED_COSINE * kr_length(a) * kr_length(b);
        }
        flags[i] = (unsigned char)((has_left ? RTC_CURVE_FLAG_NEIGHBOR_LEFT : 0) |
                                   (has_right ? RTC_CURVE_FLAG_NEIGHBOR_RIGHT : 0));
        has_left = has_right;
    }
}

/* Whether one end of a segment needs a cap. Only an orthographic camera or a distant light sends
 * many rays one way, and they line up with hair only if it is straight. So in a large groom, only
 * the straight ends of strands get caps. */
static bool needs_cap(const kr_segments *segments, size_t segment, bool at_end) {
    size_t outer = at_end ? segment + 1 : segment - 1, inner = at_end ? segment - 1 : segment + 1;
    bool is_few = segments->count <= FEW_SEGMENTS, is_joint = are_joined(segments, segment, outer);
    if (is_joint && !is_few)
        return false;
    kr_float4 chord = chord_of(segments, segment);
    if (fabsf(chord[3]) > PARALLEL_ANGLE * kr_length(chord)) /* Embree does hit a cone on axis */
        return false;
    if (is_joint)
        return !are_parallel(chord, chord_of(segments, outer));
    return is_few || !are_joined(segments, segment, inner) ||
           are_parallel(chord, chord_of(segments, inner));
}

/* Writes the caps that the segments need, and returns their number. If `caps` is NULL, it only
 * counts them. */
static size_t list_caps(const kr_segments *segments, unsigned owner, kr_cap *caps) {
    size_t count = 0;
    for (uint32_t segment = 0; segment < segments->count; segment++)
        for (uint32_t end = 0; end < 2; end++) {
            if (!needs_cap(segments, segment, end))
                continue;
            if (caps)
                caps[count] = (kr_cap){segments->vertices[segments->starts[segment] + end], owner,
                                       segment, end};
            count++;
        }
    return count;
}

RTCGeometry kr_embree_new_caps(RTCDevice device, const kr_segments *segments, unsigned owner) {
    size_t count = list_caps(segments, owner, NULL);
    if (count == 0)
        return NULL;
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_SPHERE_POINT);
    kr_cap *caps = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT4,
                                           sizeof(kr_cap), count);
    list_caps(segments, owner, caps);
    kr_embree_set_cap_callbacks(geometry, caps);
    return geometry;
}

bool kr_cap_faces_ray(const kr_cap *cap, const kr_segments *segments, kr_vec3 direction) {
    return are_parallel(chord_of(segments, cap->segment), cap->at_end ? -direction : direction);
}
