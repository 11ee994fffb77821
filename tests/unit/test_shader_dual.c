/* Dual scattering's tables for a real-time shader. */
#include "bsdf/realtime/shader_dual.h"
#include "lab/probe.h"
#include "support/scattering.h"

SUITE(shader_dual);

/* Seen across the strand, Kajiya and Kay's highlight is K_s cos^e(theta_i) / pi at every azimuth.
 * For a large e, it is a Gaussian of variance 1 / e, and its albedo is 2 K_s sqrt(2 pi / e). */
Test(shader_dual, a_round_highlight_is_half_forward_and_half_backward) {
    kr_material material = make_material(
        "{'type': 'kajiya_kay', 'diffuse': 0.1, 'specular': [1, 0.5, 100], 'exponent': 100}");
    assert_ok(kr_shader_dual_prepare(&material, &arena, &error));
    const kr_shape_point point = kr_probe_point(&material, 0);
    const float cosine = 15 / 16.F; /* that of the table's last entry */
    const kr_fiber_halves halves = kr_shader_dual_halves(&material, &point, cosine);
    for (int c = 0; c < 2; c++) {
        const double half = cosine * sqrt(2 * M_PI / 100) / (1 + c);
        expect_near(halves.forward.albedo[c] / half, 1, 0.04, "forward");
        expect_near(halves.backward.albedo[c] / half, 1, 0.04, "backward");
        expect_near(halves.forward.variance[c], 0.01, 0.001, "variance");
    }
    expect_near(halves.forward.albedo[2] + halves.backward.albedo[2], 0.98, 1e-5, "too bright");
}
