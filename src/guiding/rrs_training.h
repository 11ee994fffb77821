/* Training the RRS cache (rrs_cache.h) from the records of the pilot pass (rrs_records.h).
 *
 * The pilot runs in rounds. The paths of each use the cache as the rounds before have left it, so
 * they go more and more where the render's paths will. The result depends only on the records and
 * their order. */
#pragma once

#include "guiding/rrs_records.h"

/* The state of training. */
typedef struct kr_rrs_trainer kr_rrs_trainer;

/* The size of a pilot pass. */
typedef struct kr_rrs_training_plan {
    int width, height; /* of the frame, in pixels */
    double rays;       /* about how many rays it will trace */
} kr_rrs_training_plan;

/* Starts to train a cache whose `keys` and `grid` are set. The cache can be used at once, and then
 * gives ordinary Russian roulette. `arena` owns what the cache gains, and `scratch` owns the
 * trainer. */
kr_status kr_rrs_trainer_create(kr_rrs_cache *cache, kr_rrs_training_plan plan, kr_arena *arena,
                                kr_arena *scratch, kr_rrs_trainer **trainer, kr_error *error);

/* Learns from the batches of one round, and updates the cache. `done` is the fraction of the pilot
 * pass that is over, including this round. */
void kr_rrs_trainer_learn(kr_rrs_trainer *trainer, kr_rrs_batch *batches, size_t count, float done);

/* Makes the cache ready for rendering. Returns false if the pilot pass found too little hair or
 * light to learn from, or light so even that the cache cannot help. */
bool kr_rrs_trainer_finish(kr_rrs_trainer *trainer);
