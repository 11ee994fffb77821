/* A tiny neural network, and its training: a multilayer perceptron (MLP) with two hidden layers of
 * rectified linear units (ReLU), and exponential outputs. It is trained by backpropagation, with
 * Adam (Kingma and Ba 2015, "Adam: A Method for Stochastic Optimization").
 *
 * Every layer is as wide as a packet. Evaluation gives each lane an example, and training gives
 * each lane a unit of the layer, so that neither has to sum across lanes. */
#pragma once

#include "base/isa.h"
#include "math/random.h"

/* The units in a hidden layer, the greatest number of inputs, and the number of outputs. */
enum { KR_NETWORK_WIDTH = 16, KR_MAX_NETWORK_INPUTS = 48, KR_NETWORK_OUTPUTS = 8 };

/* A row of weights holds those from one input of a layer to all of its units. Each layer starts at
 * one of these rows, with its biases, and then has a row for each of its inputs. */
enum {
    KR_OUTPUT_LAYER = 0,
    KR_SECOND_LAYER = KR_OUTPUT_LAYER + 1 + KR_NETWORK_WIDTH,
    KR_FIRST_LAYER = KR_SECOND_LAYER + 1 + KR_NETWORK_WIDTH,
    KR_MAX_NETWORK_ROWS = KR_FIRST_LAYER + 1 + KR_MAX_NETWORK_INPUTS
};

/* One number for each unit of a layer. */
typedef float kr_network_row[KR_NETWORK_WIDTH];

/* One number for each of 16 examples. It has the layout of a packet (math/packet.h). */
typedef struct kr_network_lanes {
    _Alignas(64) float lanes[KR_NETWORK_WIDTH];
} kr_network_lanes;

/* A network. Its inputs should be of about unit size. */
typedef struct kr_network {
    int input_count;
    kr_network_row weights[KR_MAX_NETWORK_ROWS];
} kr_network;

/* A network in training, with Adam's running means of each weight's gradient and of its square. */
typedef struct kr_network_optimizer {
    kr_network network;
    kr_network_row first_moments[KR_MAX_NETWORK_ROWS], second_moments[KR_MAX_NETWORK_ROWS];
    /* Each step shrinks the weights by this times the learning rate, which keeps the network from
     * fitting the noise in a few examples (Loshchilov and Hutter 2019, "Decoupled Weight Decay
     * Regularization"). */
    float weight_decay;
    int steps; /* how many have been taken */
} kr_network_optimizer;

/* The examples for one step of training. */
typedef struct kr_minibatch {
    /* Each example is a struct that starts with the network's inputs, as floats. */
    const void *const *examples;
    int count;
    /* Gives the derivative of an example's loss with respect to the logarithm of each output. */
    void (*differentiate)(const void *context, const void *example, const float *outputs,
                          float *derivatives);
    const void *context; /* is passed to `differentiate` */
} kr_minibatch;

/* Gives a network random weights, with which every output is near `output`. */
void kr_network_init(kr_network *network, int input_count, float output, kr_random *random);

/* Moves each weight of `average` by `fraction` of the way to that of `network`. An average over the
 * last steps of training has less noise than any one of them (Polyak averaging). */
void kr_network_blend(kr_network *average, const kr_network *network, float fraction);

/* Evaluates the network for 16 examples. Their first `shared_count` inputs are the same, and are
 * given once in `shared`. The rest are in `varying`. */
void kr_network_evaluate(const kr_network *network, const float *shared, int shared_count,
                         const kr_network_lanes *varying, kr_network_lanes *outputs)
    KR_PER_ISA(kr_network_evaluate);
KR_DISPATCHED(kr_network_evaluate);

/* Takes one step of gradient descent. No weight moves by much more than `learning_rate`. */
void kr_network_train(kr_network_optimizer *optimizer, const kr_minibatch *minibatch,
                      float learning_rate) KR_PER_ISA(kr_network_train);
KR_DISPATCHED(kr_network_train);
