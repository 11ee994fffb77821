/* Initialising and averaging a network's weights. network_simd.c evaluates and trains it. */
#include "guiding/network.h"

/* The bound on the first weights of the hidden layers, which keeps the units of about unit size. */
#define HIDDEN_WEIGHT_RANGE 0.35F

/* The bound on the first weights of the output layer. */
#define OUTPUT_WEIGHT_RANGE 0.025F

/* The first bias of a hidden unit. It is positive, so that most units start out active. */
#define HIDDEN_BIAS 0.1F

void kr_network_init(kr_network *network, int input_count, float output, kr_random *random) {
    *network = (kr_network){.input_count = input_count};
    for (int unit = 0; unit < KR_NETWORK_OUTPUTS; unit++)
        network->weights[KR_OUTPUT_LAYER][unit] = logf(output);
    for (int row = KR_OUTPUT_LAYER + 1; row <= KR_FIRST_LAYER + input_count; row++) {
        bool is_bias = row == KR_FIRST_LAYER || row == KR_SECOND_LAYER;
        float range = row < KR_SECOND_LAYER ? OUTPUT_WEIGHT_RANGE : HIDDEN_WEIGHT_RANGE;
        for (int unit = 0; unit < KR_NETWORK_WIDTH; unit++)
            network->weights[row][unit] =
                is_bias ? HIDDEN_BIAS : range * (2 * kr_random_next(random) - 1);
    }
}

void kr_network_blend(kr_network *average, const kr_network *network, float fraction) {
    for (int row = 0; row < KR_MAX_NETWORK_ROWS; row++)
        for (int unit = 0; unit < KR_NETWORK_WIDTH; unit++)
            average->weights[row][unit] =
                kr_lerp(average->weights[row][unit], network->weights[row][unit], fraction);
}
