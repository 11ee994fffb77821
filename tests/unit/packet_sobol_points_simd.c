/* Unpacking packets of Sobol points into arrays. */
#include "unit/packet_sobol_points.h"

#include "math/packet_sobol.h"

_Static_assert((int)PACKET_POINTS == (int)KR_LANES, "there is one point in each lane");

void packet_sobol_points(const kr_sobol_pairs *pairs, uint32_t key, uint32_t first,
                         float points[][PACKET_DIMENSIONS]) {
    kr_vuint keys = {0}, indices = {0};
    for (int lane = 0; lane < KR_LANES; lane++) {
        keys[lane] = key;
        indices[lane] = first + (uint32_t)lane;
    }
    const kr_vsobol_point point = kr_vsobol_point_at(keys, indices);
    for (int even = 0; even < PACKET_DIMENSIONS; even += 2) {
        const kr_vuv both = kr_vsobol_pair(pairs, &point, kr_vsplat_int(even / 2));
        for (int lane = 0; lane < KR_LANES; lane++) {
            points[lane][even] = both.u[lane];
            points[lane][even + 1] = both.v[lane];
        }
    }
}
