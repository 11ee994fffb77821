/* The path loop: a sample's result depends on nothing but its pixel and its index, and the loop's
 * fast ways to shade agree with its general ones. */
#include "support/batch.h"
#include "support/shapes.h"

#include <stdlib.h>
#include <unistd.h>

SUITE(path_loop);

/* The material has no tables of its own for the integrator, so its strands are like any others. */
Test(path_loop, dual_scattering_shades_hair_that_has_no_tables_as_direct_lighting_does) {
    const char *scene = fur_ball("'type': 'dual_scattering'", SUN("[1, 1, 0.5]"));
    picture dual = render(scene, "render.max_bounces=1; render.integrator=dual_scattering"),
            direct = render(scene, "render.integrator=direct");
    cr_assert_gt(direct.mean[0], 0.001);
    expect_near(dual.mean[0] / direct.mean[0], 1, 0.02, "the ratio of the means");
}

/* The camera looks down at a glowing floor, 60 degrees from its normal and through a layer of black
 * fog that is 0.7 deep. */
Test(path_loop, a_shallow_fog_on_a_huge_sphere_follows_beer_lambert) {
    for (int power = 3; power <= 9; power += 2) {
        double radius = pow(10, power);
        picture p = render(
            text("{%s, 'fog': {'density': 1, 'color': 0, 'center': [0, 0, %.17g], 'radius': %.17g},"
                 "'materials': {'m': {'type': 'openpbr', 'base_color': 0, 'specular_weight': 0, "
                 "'emission_luminance': 1}}, 'objects': {'floor': {'type': 'quad', 'size': 2, "
                 "'material': 'm', 'transform': {'rotate_x': 90}}}}",
                 spot_meter("[3, 1.7320508, 2]", 64), -radius, radius + 0.7),
            "");
        expect_near(p.mean[0], exp(-2 * 0.7), 1e-3, "with a radius of %g", radius);
    }
}

Test(path_loop, dispersion_adds_no_noise_to_a_surfaces_own_emission) {
    const char *scene =
        text("{%s, 'materials': {'m': {'type': 'openpbr', 'transmission_weight': 1, "
             "'emission_luminance': 1}}, 'objects': {'ball': {'type': 'sphere', 'material': 'm'}}}",
             front_view(1, 4, 1));
    picture clear = render(scene, "render.max_bounces=0");
    cr_assert_gt(clear.mean[0], 0.5);
    cr_expect(same_pixels(
        clear, render(scene, "render.max_bounces=0; materials.m.transmission_dispersion_scale=1")));
}
