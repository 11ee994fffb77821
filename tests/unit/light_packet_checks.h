/* Checks of the packet forms of the lights, which test_light_packets.c runs under each instruction
 * set. */
#pragma once

#include "light/light_sampler.h"

/* Holds the samples of one group for random receivers to those of the scalar functions, and to the
 * same lanes in other packets. It also checks that no shadow ray reaches its own light. */
void check_light_samples(const kr_light_sampler *sampler, int group, const char *what)
    KR_PER_ISA(check_light_samples);
KR_DISPATCHED(check_light_samples);

/* Holds an infinite light's radiance and pdf, in random directions, to the scalar function's. */
void check_infinite_light(const kr_light *light, const char *what) KR_PER_ISA(check_infinite_light);
KR_DISPATCHED(check_infinite_light);
