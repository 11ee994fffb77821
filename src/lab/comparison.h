/* Compares a test image with a reference: aligns and masks them, computes image-quality metrics for
 * each layer, and applies the pass/fail criteria. */
#pragma once

#include "lab/alignment.h"
#include "lab/changes.h"
#include "lab/error_budget.h"
#include "lab/gate/noise_gate.h"
#include "lab/metrics.h"
#include "lab/noise_floor.h"
#include "lab/report/snapshot.h"
#include "schema/builder.h"
#include "schema/param.h"

/* The options of a comparison. The rows of kr_criteria_table (criteria.c) describe each field. A
 * number that was not given is NaN. */
typedef struct kr_criteria_params {
    const char *mask, *mask_layer, *layer;
    int64_t block;
    double pixels_per_degree, exposure, ev100;
    const kr_tone_map *tone_map;
    int gate;
    bool other_layers, metrics_only;
    /* The relative change in brightness that the gate was asked to detect, or NaN. */
    double sensitivity;
    int64_t max_samples;
    bool same_crop;
    double max_flip, max_rmse, max_relmse, min_ssim, max_mean_error;
} kr_criteria_params;

/* The parameter table that reads and validates a kr_criteria_params. */
extern const kr_table kr_criteria_table;

/* The results for one layer. The pixels of `pair` and the FLIP map in `metrics` are valid only
 * during kr_comparison_compute. */
typedef struct kr_compared_layer {
    kr_plane_pair pair;
    /* The layer's channels in the reference, and in the test. */
    kr_channels channels[2];
    kr_metrics metrics;
    kr_noise_floor floor;
} kr_compared_layer;

/* The results of comparing two images. */
struct kr_comparison {
    /* Owns everything that the comparison points to. */
    kr_arena arena;
    const char *title;
    kr_viewing_conditions viewing;
    /* The compared layers, starting with the image's own colour. */
    KR_ARRAY(kr_compared_layer) layers;
    /* Whether alpha was compared. If so, its results are in `layers.items[1]`. */
    bool has_alpha;
    /* Whether the images are renders with the same seed, so that their noise is correlated. */
    bool shares_seed;
    /* Sentences that say how the images were made and compared. */
    KR_ARRAY(const char *) notes;
    /* A sentence that names a common mistake that explains the difference, or NULL. */
    const char *hint;
    /* Whether the noise gate ran. `gate` is valid only if it did. */
    bool has_gate;
    kr_gate gate;
    /* A sentence for each criterion that failed. */
    KR_ARRAY(const char *) failures;
    /* The images that the HTML report shows. It has no layers if the criteria had
     * `metrics_only`. */
    kr_snapshot snapshot;
    kr_changes changes;
    /* The error budget of an assessment's candidate, or NULL. */
    const kr_error_budget *budget;
    /* Whether nothing failed, but the result cannot be trusted: the gate could not have detected a
     * bias as small as `sensitivity`, or `is_near_limit` is true. */
    bool is_inconclusive;
    /* Whether a golden test used up its samples with a tile still close to its critical value. */
    bool is_near_limit;
    double sensitivity;
    /* The minimum number of samples in the test's pixels, or 0 if the test is not a render. */
    int test_samples;
    /* The sample budget of a golden test, or 0 for any other comparison. */
    int64_t max_samples;
};

typedef struct kr_comparison kr_comparison;

/* One of the two images to compare. */
typedef struct kr_compare_input {
    const kr_picture *picture;
    /* The exposure and tone map that the image was rendered with. */
    kr_encoding encoding;
    /* The variance of each of the image's channels, or NULL if that is not known. */
    const kr_picture *variances;
} kr_compare_input;

/* Compares two images. `comparison` must start zeroed, apart from its title. The result does not
 * point into the images. Free its arena even after a failure. */
kr_status kr_comparison_compute(const kr_compare_input *reference, const kr_compare_input *test,
                                const kr_criteria_params *criteria, int threads,
                                kr_comparison *comparison, kr_error *error);

/* Checks that the criteria's mask and layer suit an image with the size and channels of
 * `reference`. It does not read the pixels of `reference`. */
kr_status kr_comparison_check_mask(const kr_picture *reference, const kr_criteria_params *criteria,
                                   kr_error *error);

/* Sets the comparison's hint if a common mistake explains most of the difference (hints.c). */
kr_status kr_comparison_find_hint(kr_comparison *comparison, const kr_alignment *alignment,
                                  kr_error *error);

/* Stores compressed copies of the images for the HTML report (report/snapshot.c). Call it after the
 * metrics are computed. */
kr_status kr_comparison_take_snapshot(kr_comparison *comparison, const kr_alignment *alignment,
                                      const kr_criteria_params *params, kr_error *error);

/* Sets the noise floor of each layer (comparison_floors.c). Call it after the metrics are computed.
 * `inputs` are the reference and the test. */
kr_status kr_comparison_find_floors(kr_comparison *comparison, const kr_alignment *alignment,
                                    const kr_compare_input *const inputs[2],
                                    const kr_criteria_params *params, int threads, kr_error *error);

/* Adds a failure for each criterion that is not met (criteria.c). */
kr_status kr_comparison_apply_criteria(kr_comparison *comparison, const kr_criteria_params *params,
                                       kr_error *error);

/* Adds the comparison's results to `object`, as `compare --json` prints them
 * (comparison_text.c). */
void kr_comparison_to_json(const kr_comparison *comparison, kr_builder *builder, cJSON *object);

/* Prints the table of metrics, and then the notes, hint and failures. */
void kr_comparison_print(const kr_comparison *comparison, FILE *stream);

/* Prints the test's sample count and the minimum detectable change, without a line break. */
void kr_comparison_print_summary(const kr_comparison *comparison, FILE *stream);
