/* Writes a comparison's results as JSON (docs/validation.md) and as a text table. */
#include "base/decimal.h"
#include "lab/comparison.h"
#include "lab/gate/gate_text.h"

#include <inttypes.h>

/* The `version` key of the JSON. */
enum { FORMAT_VERSION = 1 };

/* Room for the sentence on an inconclusive comparison, which may name a channel. */
enum { SENTENCE_SIZE = 2048 };

/* Returns a floor's verdict as it is reported. An inconclusive comparison has not shown that the
 * difference is only noise, so it is never reported as within noise. */
static kr_noise_verdict verdict_of(const kr_comparison *c, const kr_noise_floor *f) {
    return c->is_inconclusive && f->verdict == KR_NOISE_WITHIN ? KR_NOISE_UNDECIDED : f->verdict;
}

static void print_inconclusive(const kr_comparison *c, FILE *stream) {
    if (c->is_near_limit) {
        kr_gate_print_worst(&c->gate, stream);
        fputs(". That is too near the limit to tell", stream);
    } else {
        fprintf(stream, "there is too much noise to detect a change of %g%%", 100 * c->sensitivity);
    }
    if (c->max_samples)
        fprintf(stream,
                " within the budget of %" PRId64
                " samples; give the golden more samples, or the test a larger budget",
                c->max_samples);
}

static cJSON *describe_inconclusive(const kr_comparison *c) {
    char sentence[SENTENCE_SIZE] = "";
    FILE *stream = fmemopen(sentence, sizeof sentence - 1, "w");
    if (!stream)
        return NULL;
    locale_t callers = kr_decimal_begin();
    print_inconclusive(c, stream);
    kr_decimal_end(callers);
    fclose(stream);
    return cJSON_CreateString(sentence);
}

/* Adds `noise_floor` and `within_noise`. cJSON writes null for a number that is not finite. */
static void put_floor(const kr_comparison *c, kr_builder *b, cJSON *object,
                      const kr_noise_floor *f) {
    cJSON *floor =
        kr_put(b, object, "noise_floor", f->is_known ? cJSON_CreateObject() : cJSON_CreateNull());
    kr_noise_verdict verdict = verdict_of(c, f);
    bool is_decided = verdict == KR_NOISE_WITHIN || verdict == KR_NOISE_BEYOND;
    kr_put(b, object, "within_noise",
           is_decided ? cJSON_CreateBool(verdict == KR_NOISE_WITHIN) : cJSON_CreateNull());
    if (!f->is_known)
        return;
    kr_put_number(b, floor, "flip", f->flip);
    kr_put_number(b, floor, "rmse", f->rmse);
    kr_put_number(b, floor, "relmse", f->relmse);
    kr_put_number(b, floor, "ssim", f->ssim);
    kr_put(b, floor, "mean_ratio", cJSON_CreateDoubleArray(f->mean_ratio, 3));
}

static void put_metrics(const kr_comparison *c, kr_builder *b, cJSON *object,
                        const kr_compared_layer *layer) {
    const kr_metrics *m = &layer->metrics;
    kr_put_number(b, object, "flip", kr_metrics_flip(m));
    kr_put_number(b, object, "ldr_flip", m->ldr_flip);
    kr_put_number(b, object, "hdr_flip", m->hdr_flip);
    kr_put_number(b, object, "rmse", m->rmse);
    kr_put_number(b, object, "relmse", m->relmse);
    kr_put_number(b, object, "ssim", m->ssim);
    const double ratios[] = {kr_mean_ratio(m, 0), kr_mean_ratio(m, 1), kr_mean_ratio(m, 2)};
    kr_put(b, object, "mean_ratio", cJSON_CreateDoubleArray(ratios, 3));
    kr_put(b, object, "reference_mean", cJSON_CreateDoubleArray(m->reference_mean, 3));
    kr_put(b, object, "test_mean", cJSON_CreateDoubleArray(m->test_mean, 3));
    put_floor(c, b, object, &layer->floor);
}

void kr_comparison_to_json(const kr_comparison *c, kr_builder *b, cJSON *object) {
    const kr_compared_layer *layers = c->layers.items;
    kr_put_number(b, object, "version", FORMAT_VERSION);
    kr_put_string(b, object, "title", c->title);
    kr_put(b, object, "passed", cJSON_CreateBool(c->failures.count == 0 && !c->is_inconclusive));
    kr_put_string(b, object, "verdict",
                  c->failures.count    ? "failed"
                  : c->is_inconclusive ? "inconclusive"
                                       : "passed");
    kr_put(b, object, "inconclusive",
           c->is_inconclusive ? describe_inconclusive(c) : cJSON_CreateNull());
    kr_put_number(b, object, "width", layers->pair.test.width);
    kr_put_number(b, object, "height", layers->pair.test.height);
    kr_put(b, object, "hdr", cJSON_CreateBool(c->viewing.is_hdr));
    put_metrics(c, b, object, layers);
    kr_put(b, object, "shared_seed", cJSON_CreateBool(c->shares_seed));
    cJSON *by_name = kr_put(b, object, "layers", cJSON_CreateObject());
    for (size_t i = 1; i < c->layers.count; i++)
        put_metrics(c, b, kr_put(b, by_name, layers[i].pair.name, cJSON_CreateObject()),
                    &layers[i]);
    if (c->has_gate)
        kr_gate_to_json(&c->gate, b, kr_put(b, object, "gate", cJSON_CreateObject()));
    if (c->budget)
        kr_budget_to_json(c->budget, b, object);
    cJSON *hints = kr_put(b, object, "hints", cJSON_CreateArray());
    if (c->hint)
        kr_put_string(b, hints, NULL, c->hint);
    cJSON *notes = kr_put(b, object, "notes", cJSON_CreateArray());
    for (size_t i = 0; i < c->notes.count; i++)
        kr_put_string(b, notes, NULL, c->notes.items[i]);
    cJSON *failures = kr_put(b, object, "failures", cJSON_CreateArray());
    for (size_t i = 0; i < c->failures.count; i++)
        kr_put_string(b, failures, NULL, c->failures.items[i]);
    cJSON *changes = kr_put(b, object, "changes", cJSON_CreateArray());
    for (size_t i = 0; i < c->changes.sentences.count; i++)
        kr_put_string(b, changes, NULL, c->changes.sentences.items[i]);
}

static void print_cell(FILE *stream, const char *format, double value) {
    char text[400] = "-";
    if (isfinite(value))
        snprintf(text, sizeof text, format, value);
    fprintf(stream, " %9s", text);
}

static void print_floor(FILE *stream, const kr_noise_floor *f, kr_noise_verdict verdict) {
    fprintf(stream, "%-15s", "  noise floor");
    print_cell(stream, "%.4f", f->flip);
    print_cell(stream, "%.3g", f->rmse);
    print_cell(stream, "%.3g", f->relmse);
    print_cell(stream, "%.4f", f->ssim);
    for (int c = 0; c < 3; c++)
        print_cell(stream, "+-%.4f", f->mean_ratio[c]);
    fputs(verdict == KR_NOISE_WITHIN ? "  within noise\n" : "\n", stream);
}

/* Returns a sentence on whether noise explains the difference, or NULL if the noise floor adds
 * nothing to what the gate says. */
static const char *describe_verdict(const kr_comparison *c) {
    switch (verdict_of(c, &c->layers.items[0].floor)) {
    case KR_NOISE_WITHIN: /* Alpha has no noise floor. */
        return c->has_alpha && c->layers.items[1].metrics.rmse > 0
                   ? "In colour, the difference is within the noise floor."
                   : "The difference is within the noise floor.";
    case KR_NOISE_BEYOND:
        return "The difference is more than noise explains.";
    case KR_NOISE_OR_RESAMPLING:
        return "A metric is past its noise floor, but resampling adds an error that the floor "
               "leaves out. To tell, give the pictures one size.";
    case KR_NOISE_DISPUTED:
        return "A metric is past its noise floor, but a floor is only an estimate.";
    case KR_NOISE_UNDECIDED:
        break;
    }
    if (c->has_gate)
        return c->shares_seed ? "The two renders have one seed, so they share noise." : NULL;
    return c->shares_seed ? "The two renders have one seed, so they share noise, and a difference "
                            "under the floor may be real. Render one with another --seed."
                          : "The difference may be noise. To tell, give both renders a variance "
                            "layer with --set film.aovs=variance.";
}

/* Prints a layer's metrics and its noise floor. A layer that is black in both images is skipped. */
static void print_row(FILE *stream, const kr_compared_layer *layer, kr_noise_verdict verdict) {
    const kr_metrics *m = &layer->metrics;
    if (layer->pair.name && m->rmse == 0 &&
        m->reference_mean[0] + m->reference_mean[1] + m->reference_mean[2] == 0)
        return;
    fprintf(stream, "%-15s", layer->pair.name ? layer->pair.name : "picture");
    print_cell(stream, "%.4f", kr_metrics_flip(m));
    print_cell(stream, "%.3g", m->rmse);
    print_cell(stream, "%.3g", m->relmse);
    print_cell(stream, "%.4f", m->ssim);
    for (int c = 0; c < 3; c++)
        print_cell(stream, "%.4f", kr_mean_ratio(m, c));
    fputc('\n', stream);
    if (layer->floor.is_known)
        print_floor(stream, &layer->floor, verdict);
}

static void print_changes(const kr_changes *changes, FILE *stream) {
    if (changes->are_known && changes->sentences.count == 0)
        fputs("No scene key or asset differs between the two renders.\n", stream);
    for (size_t i = 0; i < changes->sentences.count; i++)
        fprintf(stream, "Changed: %s\n", changes->sentences.items[i]);
}

void kr_comparison_print_summary(const kr_comparison *c, FILE *stream) {
    if (!c->has_gate) {
        fprintf(stream, "FLIP is %.4f; the noise gate is off",
                kr_metrics_flip(&c->layers.items->metrics));
        return;
    }
    if (c->gate.is_identical)
        fputs("the pixels are identical; with another seed, ", stream);
    if (c->test_samples)
        fprintf(stream, "%d samples ", c->test_samples);
    kr_gate_print_sensitivity(&c->gate, stream);
}

void kr_comparison_print(const kr_comparison *c, FILE *stream) {
    fprintf(stream, "%s\n%-15s %9s %9s %9s %9s %29s\n", c->title, "",
            c->viewing.is_hdr ? "HDR-FLIP" : "LDR-FLIP", "RMSE", "relMSE", "SSIM",
            "mean ratio: R, G, B");
    for (size_t i = 0; i < c->layers.count; i++)
        print_row(stream, &c->layers.items[i], verdict_of(c, &c->layers.items[i].floor));
    if (c->layers.items[0].floor.is_known && describe_verdict(c))
        fprintf(stream, "%s\n", describe_verdict(c));
    for (size_t i = 0; i < c->notes.count; i++)
        fprintf(stream, "%s\n", c->notes.items[i]);
    if (c->budget)
        kr_budget_print(c->budget, stream);
    if (c->hint)
        fprintf(stream, "Hint: %s\n", c->hint);
    if (c->has_gate) {
        fputs(c->gate.passed ? "The noise gate found no difference. It "
                             : "The noise gate failed. It ",
              stream);
        kr_gate_print_sensitivity(&c->gate, stream);
        fputs(".\n", stream);
    }
    for (size_t i = 0; i < c->failures.count; i++)
        fprintf(stream, "FAILED: %s\n", c->failures.items[i]);
    if (c->is_inconclusive) {
        fputs("INCONCLUSIVE: ", stream);
        print_inconclusive(c, stream);
        fputc('\n', stream);
    }
    if (c->failures.count || c->is_near_limit)
        print_changes(&c->changes, stream);
}
