/* Adding records to a batch of the pilot pass. */
#include "guiding/rrs_records.h"

#include <string.h>

void kr_rrs_batch_clear(kr_rrs_batch *batch) {
    batch->path_count = batch->ray_count = 0;
    memset(batch->shadow_rays, 0, sizeof batch->shadow_rays);
    memset(batch->unoccluded, 0, sizeof batch->unoccluded);
}

kr_rrs_path_record *kr_rrs_batch_add_path(kr_rrs_batch *batch, int x, int y) {
    kr_rrs_path_record *path = &batch->paths[batch->path_count++];
    *path = (kr_rrs_path_record){.batch = batch, .x = x, .y = y};
    return path;
}

kr_rrs_estimate *kr_rrs_batch_add_ray(kr_rrs_batch *batch, kr_rrs_estimate *parent,
                                      const kr_rrs_prediction *prediction, kr_rgb throughput) {
    if (batch->ray_count == KR_MAX_BATCH_RAYS)
        return &batch->overflow;
    kr_rrs_ray_record *ray = &batch->rays[batch->ray_count++];
    *ray =
        (kr_rrs_ray_record){.prediction = *prediction, .throughput = throughput, .parent = parent};
    return &ray->estimate;
}
