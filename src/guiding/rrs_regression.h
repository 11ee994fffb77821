/* Fitting the RRS cache's network to the rays of the pilot pass, so that it predicts the mean and
 * the deviation of what a ray finds. */
#pragma once

#include "guiding/rrs_records.h"

/* The network in training, and its latest examples. */
typedef struct kr_rrs_regression kr_rrs_regression;

/* Gives a cache whose `keys` are set its first network. The pilot will trace about `rays` rays, at
 * least 1. `arena` owns the result. */
kr_status kr_rrs_regression_create(kr_rrs_cache *cache, double rays, kr_arena *arena,
                                   kr_rrs_regression **regression, kr_error *error);

/* Adds an example for each ray of a batch that has been traced. It fills in their corrections. */
void kr_rrs_regression_add(kr_rrs_regression *regression, kr_rrs_batch *batch);

/* Trains for a time in proportion to the examples added since the last call, and updates the
 * cache's network. The cache's `radiance_scale` must be positive. `relative_variance` is that of
 * whole paths, over their squared mean. `done` is the fraction of the pilot pass that is over. */
void kr_rrs_regression_fit(kr_rrs_regression *regression, double relative_variance, float done);
