/* Sampling animations at one time, as appendix C of the glTF 2.0 specification describes. */
#include "import/gltf/reader.h"

#include <string.h>

/* The properties that a channel can set, in the order of a node's `is_animated`. */
enum { TRANSLATION, ROTATION, SCALE, WEIGHTS, PROPERTIES };

/* Below this angle in radians, spherical interpolation is linear to within rounding. */
#define MIN_SLERP_ANGLE 1e-4

/* The keyframes of one property. */
typedef struct sampler {
    kr_gltf_array times, values;
    size_t width; /* the numbers in one value */
    bool is_step, is_cubic, is_rotation;
} sampler;

/* A cubic spline's keyframe has three parts: its in-tangent, its value and its out-tangent. */
static const float *keyframe(const sampler *s, size_t index, size_t part) {
    return s->values.floats + (s->is_cubic ? 3 * index + part : index) * s->width;
}

/* Turns linear weights into those of spherical interpolation, which takes the shorter way round. */
static void slerp_weights(const float *from, const float *to, double weights[2]) {
    double cosine = 0;
    for (int i = 0; i < 4; i++)
        cosine += (double)from[i] * to[i];
    const double angle = acos(fmin(fabs(cosine), 1));
    for (int i = 0; i < 2 && angle > MIN_SLERP_ANGLE; i++)
        weights[i] = sin(weights[i] * angle) / sin(angle);
    weights[1] *= cosine < 0 ? -1 : 1;
}

/* Before the first keyframe and after the last, the value is that keyframe's. */
static void evaluate(const sampler *s, double time, double *out) {
    const float *times = s->times.floats;
    size_t before = 0;
    for (size_t end = s->times.count; end - before > 1;) {
        const size_t middle = (before + end) / 2;
        *(times[middle] <= (float)time ? &before : &end) = middle;
    }
    const size_t after = before + 1 < s->times.count ? before + 1 : before;
    const double span = (double)times[after] - times[before];
    const double t = span > 0 && !s->is_step ? fmin(fmax((time - times[before]) / span, 0), 1) : 0;
    const float *from = keyframe(s, before, 1), *to = keyframe(s, after, 1);
    double weights[2] = {1 - t, t};
    if (s->is_cubic) { /* the Hermite basis */
        weights[1] = t * t * (3 - 2 * t);
        weights[0] = 1 - weights[1];
    } else if (s->is_rotation) {
        slerp_weights(from, to, weights);
    }
    for (size_t i = 0; i < s->width; i++) {
        out[i] = weights[0] * from[i] + weights[1] * to[i];
        if (s->is_cubic)
            out[i] += span * t * (1 - t) *
                      ((1 - t) * keyframe(s, before, 2)[i] - t * keyframe(s, after, 0)[i]);
    }
}

/* Finds the node and the property of a channel. Returns NULL if it sets anything else. */
static kr_gltf_node *find_target(kr_gltf *g, const cJSON *channel, int *property) {
    static const char *const PATHS[PROPERTIES] = {"translation", "rotation", "scale", "weights"};
    const cJSON *target = kr_json_get(channel, "target");
    const size_t node = kr_gltf_index(g, kr_json_get(target, "node"), &g->nodes);
    for (*property = 0; *property < PROPERTIES && node != KR_GLTF_NONE; ++*property)
        if (strcmp(kr_gltf_text(target, "path"), PATHS[*property]) == 0)
            return &g->poses[node];
    return NULL;
}

static kr_status apply_channel(kr_gltf *g, const cJSON *json, kr_gltf_node *pose, int property,
                               double time) {
    static const size_t WIDTHS[PROPERTIES] = {3, 4, 3, 1};
    const char *interpolation = kr_gltf_text(json, "interpolation");
    sampler s = {kr_gltf_floats(g, kr_json_get(json, "input"), 1, 1),
                 kr_gltf_floats(g, kr_json_get(json, "output"), WIDTHS[property], WIDTHS[property]),
                 .is_step = strcmp(interpolation, "STEP") == 0,
                 .is_cubic = strcmp(interpolation, "CUBICSPLINE") == 0,
                 .is_rotation = property == ROTATION};
    KR_TRY(g->status);
    const size_t parts = s.times.count * (s.is_cubic ? 3 : 1);
    s.width = parts ? s.values.count * s.values.width / parts : 0;
    if (!s.width || (property != WEIGHTS && s.width != WIDTHS[property]))
        return kr_gltf_fail(g, json, "it has %zu times, but %zu values", s.times.count,
                            s.values.count);
    double *outputs[PROPERTIES] = {pose->translation, pose->rotation, pose->scale};
    if (property == WEIGHTS) {
        pose->weights = outputs[WEIGHTS] =
            kr_gltf_allocate(g, &g->scratch, s.width, sizeof(double));
        pose->weight_count = s.width;
    }
    if (outputs[property])
        evaluate(&s, time, outputs[property]);
    return g->status;
}

/* Whether an animation sets a property that an earlier one has set, as the clips of one character
 * do. */
static bool conflicts(kr_gltf *g, const cJSON *animation) {
    const cJSON *channel = NULL;
    int property = 0;
    cJSON_ArrayForEach (channel, kr_json_get(animation, "channels")) {
        const kr_gltf_node *pose = find_target(g, channel, &property);
        if (pose && pose->is_animated[property])
            return true;
    }
    return false;
}

static kr_status play(kr_gltf *g, size_t index, double time) {
    const cJSON *animation = g->animations.items[index], *item = NULL;
    const cJSON *listed = kr_json_get(animation, "samplers");
    kr_gltf_list samplers = {
        "sampler",
        kr_gltf_allocate(g, &g->scratch, (size_t)cJSON_GetArraySize(listed), sizeof(cJSON *)), 0};
    KR_TRY(g->status);
    cJSON_ArrayForEach (item, listed)
        samplers.items[samplers.count++] = item;
    cJSON_ArrayForEach (item, kr_json_get(animation, "channels")) {
        int property = 0;
        kr_gltf_node *pose = find_target(g, item, &property);
        const cJSON *keyframes = kr_gltf_follow(g, item, "sampler", &samplers);
        if (!pose || !keyframes)
            continue;
        KR_TRY(apply_channel(g, keyframes, pose, property, time));
        pose->is_animated[property] = true;
    }
    return g->status;
}

/* Without a frame or a chosen animation, the nodes keep the pose that the file stores. */
kr_status kr_gltf_animate(kr_gltf *g) {
    const kr_import_request *request = g->request;
    const double time = isnan(request->frame) ? 0 : request->frame / request->fps;
    size_t chosen = 0;
    g->scene->is_animated = g->animations.count > 0;
    if (request->animation) {
        KR_TRY(kr_gltf_choose(g, &g->animations, request->animation, &chosen));
        return play(g, chosen, time);
    }
    for (size_t i = 0; i < g->animations.count && !isnan(request->frame); i++) {
        const char *name = kr_gltf_text(g->animations.items[i], "name");
        char number[24];
        snprintf(number, sizeof number, "%zu", i);
        KR_TRY(conflicts(g, g->animations.items[i])
                   ? kr_imported_omit(g->scene,
                                      "left out the animations that conflict with an earlier one; "
                                      "choose one with import.animation",
                                      name[0] ? name : number)
                   : play(g, i, time));
    }
    return KR_OK;
}
