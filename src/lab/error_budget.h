/* An error budget: how much of a candidate's difference from the reference each part of its
 * pipeline causes (docs/assess.md#the-error-budget). */
#pragma once

#include "lab/report/packed_plane.h"
#include "schema/builder.h"

typedef enum kr_budget_part {
    KR_PART_SHADER,
    KR_PART_MULTIPLE_SCATTERING,
    KR_PART_INDIRECT_LIGHT,
    /* The parts from here on are swapped by their keys in the scene. */
    KR_PART_SHADOWS,
    KR_PART_SKY,
    KR_PART_AREA_LIGHTS,
    KR_PART_THIN_STRANDS,
    KR_PART_LEVEL_OF_DETAIL,
    KR_PART_CARDS,
    KR_PART_PIXEL_FILTER,
    KR_PART_SCENE,
    KR_BUDGET_PARTS
} kr_budget_part;

/* Each part's name in JSON. */
extern const char *const kr_budget_part_names[KR_BUDGET_PARTS];

/* The error that one part causes. */
typedef struct kr_part_error {
    double mean_square;         /* of its difference, without the noise */
    double mean_change;         /* its mean difference, over the reference's mean */
    kr_packed_plane difference; /* for the report; it may be absent */
} kr_part_error;

typedef struct kr_error_budget {
    kr_part_error parts[KR_BUDGET_PARTS];
} kr_error_budget;

/* Measures a part's error from two estimates of its difference, whose noise is independent.
 * `reference_mean` is over the mask and the channels. It overwrites the first estimate with the
 * mean of both, and packs that into `arena` unless that is NULL. */
kr_status kr_part_error_measure(const kr_plane differences[2], double reference_mean,
                                kr_arena *arena, kr_part_error *part, kr_error *error);

/* A part's mean square over the sum of all the parts'. It is 0 if that sum is. */
double kr_budget_share(const kr_error_budget *budget, int part);

/* Adds "error_budget" and "error_parts" to a comparison's JSON. */
void kr_budget_to_json(const kr_error_budget *budget, kr_builder *builder, cJSON *object);

/* Prints the parts that cause any error, the largest first, as a bar chart. */
void kr_budget_print(const kr_error_budget *budget, FILE *stream);
