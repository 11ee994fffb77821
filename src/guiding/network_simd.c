/* Evaluating a network, and training it by backpropagation. */
#include "guiding/network.h"

#include "math/packet_elementary.h"

#include <string.h>

_Static_assert(sizeof(kr_network_row) == sizeof(kr_vfloat), "a layer must be one packet wide");

/* The range of an output's logarithm. Outputs can then be squared without leaving a float's range.
 */
#define MIN_LOG_OUTPUT (-16.F)
#define MAX_LOG_OUTPUT 8.F

/* The part of the gradient that passes back through an inactive unit. The true part is 0, but then
 * a unit that is always inactive could never recover. */
#define INACTIVE_SLOPE 0.02F

/* Adam's beta_1, beta_2 and epsilon. */
#define FIRST_MOMENT_DECAY 0.9F
#define SECOND_MOMENT_DECAY 0.998F
#define ADAM_EPSILON 1e-4F

/* How many units are summed at once in evaluation. Their sums fill eight registers. */
enum { UNITS_AT_ONCE = 8 / KR_PACKET_REGISTERS };

/* Loads register `r` of a row. The inner loops here work on registers, since a compiler keeps a sum
 * that is wider than one in memory, which is several times slower. */
KR_INLINE kr_register load_register(const float *row, int r) {
    kr_register part;
    memcpy(&part, row + (ptrdiff_t)r * KR_REGISTER_LANES, sizeof part);
    return part;
}

KR_INLINE void store_register(float *row, int r, kr_register part) {
    memcpy(row + (ptrdiff_t)r * KR_REGISTER_LANES, &part, sizeof part);
}

KR_INLINE kr_register splat_register(float x) {
    return x - (kr_register){0};
}

KR_INLINE kr_vfloat load_row(const float *row) {
    KR_RETURN_BY_REGISTER(r, load_register(row, r));
}

KR_INLINE void store_row(float *row, kr_vfloat packet) {
    KR_FOR_REGISTERS (r)
        store_register(row, r, KR_REGISTER_OF(packet, r));
}

KR_INLINE kr_vfloat rectify(kr_vfloat x) {
    return kr_vmax(x, kr_vsplat(0));
}

KR_INLINE kr_vfloat to_output(kr_vfloat x) {
    return kr_vexp(kr_vclamp(x, MIN_LOG_OUTPUT, MAX_LOG_OUTPUT));
}

/* Returns the sum of `count` rows, each times its factor. Two partial sums halve the latency. */
KR_INLINE kr_vfloat combine_rows(const kr_network_row *rows, const float *factors, int count) {
    kr_register even[KR_PACKET_REGISTERS] = {{0}}, odd[KR_PACKET_REGISTERS] = {{0}};
    for (int i = 0; i < count; i += 2) {
        KR_FOR_REGISTERS (r) {
            even[r] =
                kr_register_fma(load_register(rows[i], r), splat_register(factors[i]), even[r]);
            if (i + 1 < count)
                odd[r] = kr_register_fma(load_register(rows[i + 1], r),
                                         splat_register(factors[i + 1]), odd[r]);
        }
    }
    KR_RETURN_BY_REGISTER(r, even[r] + odd[r]);
}

/* Returns a layer's sums for one example, with a unit in each lane. */
KR_INLINE kr_vfloat sum_layer(const kr_network_row *layer, const float *inputs, int count) {
    return load_row(layer[0]) + combine_rows(layer + 1, inputs, count);
}

/* Computes the first `unit_count` units of a layer, with an example in each lane. No unit is left
 * below `least`, so a `least` of 0 rectifies them. */
KR_INLINE void compute_layer(const float *biases, const kr_network_row *rows,
                             const kr_network_lanes *inputs, int input_count, float least,
                             kr_network_lanes *units, int unit_count) {
    enum { SUMS = UNITS_AT_ONCE * KR_PACKET_REGISTERS };
    for (int first = 0; first < unit_count; first += UNITS_AT_ONCE) {
        kr_register sums[SUMS]; /* the registers of each unit in turn */
#pragma GCC unroll 8
        for (int k = 0; k < SUMS; k++)
            sums[k] = splat_register(biases[first + k / KR_PACKET_REGISTERS]);
        for (int i = 0; i < input_count; i++) {
#pragma GCC unroll 8
            for (int k = 0; k < SUMS; k++)
                sums[k] = kr_register_fma(load_register(inputs[i].lanes, k % KR_PACKET_REGISTERS),
                                          splat_register(rows[i][first + k / KR_PACKET_REGISTERS]),
                                          sums[k]);
        }
#pragma GCC unroll 8
        for (int k = 0; k < SUMS; k++)
            store_register(units[first + k / KR_PACKET_REGISTERS].lanes, k % KR_PACKET_REGISTERS,
                           kr_register_max(sums[k], splat_register(least)));
    }
}

void kr_network_evaluate(const kr_network *network, const float *shared, int shared_count,
                         const kr_network_lanes *varying, kr_network_lanes *outputs) {
    const kr_network_row *first = network->weights + KR_FIRST_LAYER,
                         *second = network->weights + KR_SECOND_LAYER,
                         *last = network->weights + KR_OUTPUT_LAYER;
    kr_network_row shared_sums;
    kr_network_lanes first_units[KR_NETWORK_WIDTH], second_units[KR_NETWORK_WIDTH];
    store_row(shared_sums, sum_layer(first, shared, shared_count));
    compute_layer(shared_sums, first + 1 + shared_count, varying,
                  network->input_count - shared_count, 0, first_units, KR_NETWORK_WIDTH);
    compute_layer(second[0], second + 1, first_units, KR_NETWORK_WIDTH, 0, second_units,
                  KR_NETWORK_WIDTH);
    compute_layer(last[0], last + 1, second_units, KR_NETWORK_WIDTH, MIN_LOG_OUTPUT, outputs,
                  KR_NETWORK_OUTPUTS);
    for (int unit = 0; unit < KR_NETWORK_OUTPUTS; unit++)
        store_row(outputs[unit].lanes, to_output(load_row(outputs[unit].lanes)));
}

/* What backpropagation keeps for a minibatch. */
typedef struct backpropagation {
    /* The transposed weights of the last two layers: a row for each of their units. */
    kr_network_row from_outputs[KR_NETWORK_WIDTH], from_second[KR_NETWORK_WIDTH];
    _Alignas(64) kr_network_row gradient[KR_MAX_NETWORK_ROWS]; /* summed over the examples so far */
} backpropagation;

static void transpose(const kr_network_row *layer, kr_network_row *transposed) {
    for (int input = 0; input < KR_NETWORK_WIDTH; input++)
        for (int unit = 0; unit < KR_NETWORK_WIDTH; unit++)
            transposed[unit][input] = layer[1 + input][unit];
}

/* Adds to a layer's gradient, given its inputs and the derivatives with respect to its sums. */
KR_INLINE void add_gradient(kr_network_row *layer, const float *inputs, int count,
                            const float *derivatives) {
    KR_FOR_REGISTERS (r) {
        kr_register by_unit = load_register(derivatives, r);
        store_register(layer[0], r, load_register(layer[0], r) + by_unit);
        for (int i = 0; i < count; i++)
            store_register(layer[1 + i], r,
                           kr_register_fma(by_unit, splat_register(inputs[i]),
                                           load_register(layer[1 + i], r)));
    }
}

/* Turns derivatives with respect to rectified units into those with respect to their sums. */
KR_INLINE kr_vfloat through_rectifier(const float *units, kr_vfloat derivatives) {
    return kr_vselect(kr_vpositive(load_row(units)), derivatives, derivatives * INACTIVE_SLOPE);
}

/* Evaluates one example, and adds the gradient of its loss. */
static void backpropagate(const kr_network *network, const kr_minibatch *minibatch,
                          const void *example, backpropagation *state) {
    const backpropagation *fixed = state;
    const kr_network_row *weights = network->weights;
    kr_network_row first, second, outputs, derivatives = {0};
    store_row(first, rectify(sum_layer(weights + KR_FIRST_LAYER, example, network->input_count)));
    store_row(second, rectify(sum_layer(weights + KR_SECOND_LAYER, first, KR_NETWORK_WIDTH)));
    store_row(outputs, to_output(sum_layer(weights + KR_OUTPUT_LAYER, second, KR_NETWORK_WIDTH)));

    minibatch->differentiate(minibatch->context, example, outputs, derivatives);
    add_gradient(state->gradient + KR_OUTPUT_LAYER, second, KR_NETWORK_WIDTH, derivatives);
    store_row(derivatives, through_rectifier(second, combine_rows(fixed->from_outputs, derivatives,
                                                                  KR_NETWORK_OUTPUTS)));
    add_gradient(state->gradient + KR_SECOND_LAYER, first, KR_NETWORK_WIDTH, derivatives);
    store_row(derivatives, through_rectifier(first, combine_rows(fixed->from_second, derivatives,
                                                                 KR_NETWORK_WIDTH)));
    add_gradient(state->gradient + KR_FIRST_LAYER, example, network->input_count, derivatives);
}

/* Updates the weights by algorithm 1 of Kingma and Ba 2015. */
static void take_adam_step(kr_network_optimizer *optimizer, const backpropagation *state,
                           float learning_rate) {
    kr_network *network = &optimizer->network;
    float steps = (float)++optimizer->steps;
    float step_size = learning_rate * sqrtf(1 - powf(SECOND_MOMENT_DECAY, steps)) /
                      (1 - powf(FIRST_MOMENT_DECAY, steps));
    for (int row = 0; row <= KR_FIRST_LAYER + network->input_count; row++) {
        kr_vfloat gradient = load_row(state->gradient[row]);
        kr_vfloat first = load_row(optimizer->first_moments[row]) * FIRST_MOMENT_DECAY +
                          gradient * (1 - FIRST_MOMENT_DECAY);
        kr_vfloat second = load_row(optimizer->second_moments[row]) * SECOND_MOMENT_DECAY +
                           gradient * gradient * (1 - SECOND_MOMENT_DECAY);
        store_row(optimizer->first_moments[row], first);
        store_row(optimizer->second_moments[row], second);
        bool is_bias = row == KR_FIRST_LAYER || row == KR_SECOND_LAYER || row == KR_OUTPUT_LAYER;
        float kept = is_bias ? 1 : 1 - learning_rate * optimizer->weight_decay;
        store_row(network->weights[row], load_row(network->weights[row]) * kept -
                                             step_size * first / (kr_vsqrt(second) + ADAM_EPSILON));
    }
}

void kr_network_train(kr_network_optimizer *optimizer, const kr_minibatch *minibatch,
                      float learning_rate) {
    const kr_network *network = &optimizer->network;
    backpropagation state = {0};
    transpose(network->weights + KR_OUTPUT_LAYER, state.from_outputs);
    transpose(network->weights + KR_SECOND_LAYER, state.from_second);
    for (int i = 0; i < minibatch->count; i++)
        backpropagate(network, minibatch, minibatch->examples[i], &state);
    take_adam_step(optimizer, &state, learning_rate);
}
