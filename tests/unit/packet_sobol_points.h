/* Reading packets of Sobol points from baseline code, for test_packet_sobol.c. */
#pragma once

#include "base/isa.h"
#include "math/sobol.h"

/* The points in one packet, and the dimensions of each. */
enum { PACKET_POINTS = 16, PACKET_DIMENSIONS = 2 * KR_SOBOL_PAIRS };

/* Gives every dimension of the PACKET_POINTS points from the index `first` on. */
void packet_sobol_points(const kr_sobol_pairs *pairs, uint32_t key, uint32_t first,
                         float points[][PACKET_DIMENSIONS]) KR_PER_ISA(packet_sobol_points);
KR_DISPATCHED(packet_sobol_points);
