#include "film/layers.h"
#include "image/attributes.h"
#include "render/merge.h"

/* `share` is that of `b`. */
static double mix(kr_layer_rule rule, double a, double b, double share) {
    switch (rule) {
    case KR_LAYER_VARIANCE:
        return a * (1 - share) * (1 - share) + b * share * share;
    case KR_LAYER_SAMPLES:
        return a + b;
    case KR_LAYER_FIRST_HIT:
        return a < 0 ? b : a;
    case KR_LAYER_MEAN_OF_HITS: /* the hits were not counted, but 0 means that there were none */
        return a == 0 || b == 0 ? a + b : a + (b - a) * share;
    default:
        return a + (b - a) * share;
    }
}

void kr_merge_average(const kr_picture *mean, const kr_picture *other) {
    size_t channels = (size_t)mean->channel_count, counts = 0;
    kr_layer_rule rules[KR_MAX_IMAGE_CHANNELS];
    for (size_t c = 0; c < channels; c++) {
        rules[c] = kr_layer_of_channel(mean->channel_names[c]).rule;
        counts = rules[c] == KR_LAYER_SAMPLES ? c : counts;
    }
    double own = kr_attribute_number(mean, "keratin:samples");
    double added = kr_attribute_number(other, "keratin:samples");
    for (size_t i = 0; i < kr_window_area(&mean->window); i++) {
        float *a = mean->pixels + i * channels;
        const float *b = other->pixels + i * channels;
        double share = counts ? b[counts] / fmax((double)a[counts] + b[counts], 1)
                              : added / fmax(own + added, 1);
        for (size_t c = 0; c < channels; c++)
            a[c] = (float)mix(rules[c], a[c], b[c], share);
    }
}
