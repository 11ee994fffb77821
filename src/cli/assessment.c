#include "cli/assessment.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* Noise is small once its floor is at most these shares of the measures. Errors add as squares, so
 * it then raises the RMSE by 6%. FLIP goes as the error to the power 0.7, so its share is alike. */
#define MAX_RMSE_SHARE (1. / 3)
#define MAX_FLIP_SHARE 0.5

/* A picture is given more samples if it has at least this share of the pair's variance. */
#define MIN_VARIANCE_SHARE (1. / 3)

/* Loads each candidate as a render would, so that a mistake is found before the long wait. */
static kr_status validate(assessment *a, kr_error *error) {
    judge *j = &a->judge;
    kr_status status = kr_renderer_create(a->reference.scene, &j->options, &a->renderer, error);
    if (status == KR_OK)
        status = kr_criteria_check(j->criteria, a->renderer, error);
    for (int i = 0; i < a->count && status == KR_OK; i++) {
        status = kr_renderer_set_scene(a->renderer, a->candidates[i].scene, error);
        a->candidates[i].samples = status == KR_OK ? kr_renderer_samples(a->renderer) : 0;
    }
    return status;
}

static kr_status render(assessment *a, const candidate *c, int samples, kr_image **image,
                        kr_error *error) {
    kr_status status = set_scene_number(c->scene, "render.samples", samples, error);
    if (status == KR_OK)
        status = kr_renderer_set_scene(a->renderer, c->scene, error);
    return status == KR_OK ? judge_render(&a->judge, a->renderer, image, error) : status;
}

/* The picture is the one that `render` gives. The noise in its layers is found from a render of the
 * first half of its samples, which after a doubling is the picture from before. */
static kr_status render_candidate(assessment *a, candidate *c, kr_error *error) {
    if (!a->judge.quiet)
        fprintf(stderr, "Rendering %s, with %d samples\n", c->name, c->samples);
    kr_image *half = c->image;
    c->image = NULL;
    kr_status status = render(a, c, c->samples, &c->image, error);
    if (status == KR_OK && !half && c->samples > 1)
        status = render(a, c, c->samples / 2, &half, error);
    if (status == KR_OK && half)
        status = kr_image_estimate_noise(c->image, half, error);
    kr_image_free(half);
    return status;
}

static kr_status measure_noise(const assessment *a, const candidate *c, kr_noise_shares *shares,
                               kr_error *error) {
    const judge *j = &a->judge;
    kr_comparison *comparison = NULL;
    kr_status status = kr_criteria_set(j->criteria, "other_layers", "false", error);
    if (status == KR_OK)
        status = kr_compare(a->reference.image, c->image, NULL, j->criteria, &j->options,
                            &comparison, error);
    *shares = kr_comparison_noise(comparison);
    kr_comparison_free(comparison);
    return status == KR_OK ? kr_criteria_set(j->criteria, "other_layers", "true", error) : status;
}

static bool is_noise_large(kr_noise_shares shares) {
    return shares.of_rmse > MAX_RMSE_SHARE || shares.of_flip > MAX_FLIP_SHARE;
}

/* Doubles the samples of the noisier picture, or of both, until noise is small or the budget ends.
 */
static kr_status converge(assessment *a, candidate *c, long long seed, kr_error *error) {
    reference *r = &a->reference;
    kr_status status = render_candidate(a, c, error);
    while (status == KR_OK && !c->is_control) {
        kr_noise_shares shares;
        if ((status = measure_noise(a, c, &shares, error)) != KR_OK || !is_noise_large(shares))
            break;
        bool doubles_reference =
            shares.from_reference >= MIN_VARIANCE_SHARE && r->samples <= a->max_samples / 2;
        bool doubles_candidate =
            1 - shares.from_reference >= MIN_VARIANCE_SHARE && c->samples <= a->max_samples / 2;
        if ((c->is_over_budget = !doubles_reference && !doubles_candidate))
            break;
        if (doubles_reference)
            status = reference_extend(r, a->renderer, 2 * r->samples, seed, error);
        if (doubles_candidate && status == KR_OK) {
            c->samples *= 2;
            status = render_candidate(a, c, error);
        }
    }
    return status;
}

/* A later candidate may have improved the reference, so the noise is judged again. */
static kr_status compare(assessment *a, const candidate *c, kr_error *error) {
    judge *j = &a->judge;
    kr_status status = judge_compare(j, a->reference.image, c->image, c->title, error);
    if (status != KR_OK)
        return status;
    kr_comparison *comparison = j->kept[j->kept_count - 1];
    char note[256];
    snprintf(note, sizeof note, "The reference has %d samples, and the candidate %d.",
             a->reference.samples, c->samples);
    status = kr_comparison_add_note(comparison, note, error);
    if (status != KR_OK || !c->is_over_budget || !is_noise_large(kr_comparison_noise(comparison)))
        return status;
    snprintf(note, sizeof note,
             "The budget of %d samples ended before the noise was small beside this error. Raise "
             "--max-samples, or average noise away with --block.",
             a->max_samples);
    return kr_comparison_add_note(comparison, note, error);
}

kr_status assessment_run(assessment *a, kr_error *error) {
    kr_status status = validate(a, error);
    if (status != KR_OK)
        return status;
    int samples = kr_renderer_samples(a->renderer);
    long long seed = kr_renderer_seed(a->renderer);
    if (a->max_samples == 0)
        a->max_samples =
            samples < INT_MAX / DEFAULT_BUDGET_FACTOR ? samples * DEFAULT_BUDGET_FACTOR : INT_MAX;
    status = reference_extend(&a->reference, a->renderer, samples, seed, error);
    for (int i = 0; i < a->count && status == KR_OK; i++)
        status = converge(a, &a->candidates[i], seed, error);
    kr_renderer_free(a->renderer);
    a->renderer = NULL;
    for (int i = 0; i < a->count && status == KR_OK; i++)
        status = compare(a, &a->candidates[i], error);
    return status;
}

void assessment_release(assessment *a) {
    for (int i = 0; i < a->count; i++) {
        kr_scene_free(a->candidates[i].scene);
        kr_image_free(a->candidates[i].image);
    }
    free(a->candidates);
    kr_renderer_free(a->renderer);
    reference_release(&a->reference);
}
