/* Golden tests: rendering a scene until the noise gate can tell whether it matches a picture. */
#include "api/handles.h"
#include "image/attributes.h"
#include "scene/description.h"

#include <inttypes.h>

/* The smallest bias that a test must be able to detect, unless its criteria give another. */
#define DEFAULT_SENSITIVITY 0.05

/* Each further render has this many times the samples of the one before. */
enum { SAMPLE_GROWTH = 4 };

/* The default budget is this many times the golden's samples. The golden then has four fifths of
 * the variance, so more would tell little. */
enum { BUDGET_OVER_GOLDEN = 4 };

/* From the golden's samples to that budget, the noise falls to this share. So a square that is
 * past this share of its limit may yet fail. */
#define NEAR_LIMIT 0.79

/* A golden test in progress. */
typedef struct golden_test {
    const kr_image *golden;
    const char *title;
    kr_criteria_keys keys;
    const kr_options *options;
    kr_scene *scene; /* a copy, with the changes that the gate needs */
    kr_renderer *renderer;
} golden_test;

/* The gate needs the variance, and cannot judge a denoised picture. */
static kr_status create_renderer(golden_test *t, const kr_scene *scene, kr_error *error) {
    KR_TRY(kr_scene_copy(scene, &t->scene, error));
    KR_TRY(kr_scene_add_aov(t->scene, "variance", error));
    KR_TRY(kr_scene_set(t->scene, "render.denoise", "false", error));
    return kr_renderer_create(t->scene, t->options, &t->renderer, error);
}

static void release(const golden_test *t) {
    kr_renderer_free(t->renderer);
    kr_scene_free(t->scene);
}

/* The criteria, with the defaults of a golden test. */
static kr_criteria_keys keys_of(const kr_criteria *criteria) {
    kr_criteria_keys keys = criteria->keys;
    keys.same_crop = true;
    keys.gate = keys.gate || !kr_json_get(criteria->document.root, "gate");
    if (!kr_is_set(keys.sensitivity))
        keys.sensitivity = DEFAULT_SENSITIVITY;
    return keys;
}

/* Holding a picture to itself tells what a test with as many samples would detect. */
static kr_status warn_if_too_noisy(const kr_image *image, const kr_criteria *criteria,
                                   const kr_options *options, kr_error *error) {
    const kr_criteria_keys keys = keys_of(criteria);
    kr_comparison *c = NULL;
    KR_TRY(kr_compare_by_keys(image, image, "", &keys, options, &c, error));
    double excess = c->gate.smallest_bias / keys.sensitivity;
    if (excess > 1)
        kr_warn(options,
                "with %d samples, this golden is so noisy that a test with another seed or release "
                "may be inconclusive; it "
                "needs about %.0f",
                kr_image_samples(image),
                exp2(ceil(log2(fmin(kr_image_samples(image) * excess * excess, KR_MAX_SAMPLES)))));
    kr_comparison_free(c);
    return KR_OK;
}

kr_status kr_golden_render(const kr_scene *scene, const kr_criteria *criteria,
                           const kr_options *options, kr_image **image, kr_error *error) {
    KR_REQUIRE_RESULT(image, scene);
    kr_options resolved;
    KR_TRY(kr_options_resolve(options, &resolved, error));
    golden_test t = {.options = &resolved};
    kr_status status = create_renderer(&t, scene, error);
    if (status == KR_OK)
        status = kr_renderer_render(t.renderer, image, error);
    release(&t);
    return status == KR_OK && criteria ? warn_if_too_noisy(*image, criteria, &resolved, error)
                                       : status;
}

/* The samples for the next render, or 0 if the verdict stands. A faint doubt, or small squares that
 * are too noisy for the sensitivity, get no more samples than the golden has. */
static int64_t next_samples(const kr_comparison *c, int64_t samples, int64_t golden_samples,
                            int64_t budget) {
    const kr_gate *gate = &c->gate;
    int64_t most = 0;
    if (c->failures.count > 0 || !c->has_gate || gate->is_identical)
        return 0;
    if (c->is_inconclusive || gate->worst.sigmas > NEAR_LIMIT * gate->worst.limit)
        most = budget;
    else if (gate->is_borderline || gate->smallest_local_bias > c->sensitivity)
        most = golden_samples < budget ? golden_samples : budget;
    return samples >= most ? 0 : SAMPLE_GROWTH * samples < most ? SAMPLE_GROWTH * samples : most;
}

static int64_t samples_asked(const kr_image *image) {
    return strtoll(kr_attribute_text(&image->picture, "keratin:samples_asked"), NULL, 10);
}

/* Each render starts afresh, so that the picture is the one that its samples and seed always give.
 * The earlier ones add a third to the time. */
static kr_status render_and_compare(golden_test *t, kr_image **image, kr_comparison **comparison,
                                    kr_error *error) {
    int64_t golden_samples = kr_attribute_number(&t->golden->picture, "keratin:samples_most");
    if (golden_samples <= 0)
        golden_samples = kr_image_samples(t->golden);
    int64_t budget =
        t->keys.max_samples > 0 ? t->keys.max_samples : BUDGET_OVER_GOLDEN * golden_samples;
    budget = budget < KR_MAX_SAMPLES ? budget : KR_MAX_SAMPLES;
    for (;;) {
        KR_TRY(kr_renderer_render(t->renderer, image, error));
        KR_TRY(kr_compare_by_keys(t->golden, *image, t->title, &t->keys, t->options, comparison,
                                  error));
        int64_t samples = samples_asked(*image);
        (*comparison)->max_samples = budget > samples ? budget : samples;
        samples = next_samples(*comparison, samples, golden_samples, budget);
        if (samples == 0)
            return KR_OK;
        kr_comparison_free(*comparison);
        kr_image_free(*image);
        *comparison = NULL;
        *image = NULL;
        char text[32];
        snprintf(text, sizeof text, "%" PRId64, samples);
        KR_TRY(kr_scene_set(t->scene, "render.samples", text, error));
        KR_TRY(kr_renderer_set_scene(t->renderer, t->scene, error));
    }
}

kr_status kr_golden_test(const kr_scene *scene, const kr_image *golden, const char *title,
                         const kr_criteria *criteria, const kr_options *options, kr_image **image,
                         kr_comparison **comparison, kr_error *error) {
    if (image)
        *image = NULL;
    KR_REQUIRE_RESULT(comparison, scene, golden, criteria, image);
    golden_test t = {golden, title, keys_of(criteria), .options = options};
    kr_status status = create_renderer(&t, scene, error);
    if (status == KR_OK)
        status = render_and_compare(&t, image, comparison, error);
    release(&t);
    return status;
}
