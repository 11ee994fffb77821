/* Checks of the packet operations, which test_packets.c runs under each instruction set. */
#pragma once

#include "base/isa.h"
#include "math/random.h"

/* Holds one round of random packets to scalar arithmetic and to libm, lane by lane. */
void check_packet_operations(kr_random *random) KR_PER_ISA(check_packet_operations);
KR_DISPATCHED(check_packet_operations);
