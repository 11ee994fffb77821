/* Solids, the media inside them, alpha cutouts and fog. */
#include "support/rendering.h"

SUITE(media);

#define GLASS "'type': 'openpbr', 'transmission_weight': 1, 'specular_roughness': 0"
#define EXACT "materials.m.layering=exact"

/* A unit ball of the material "m", which fills the view. */
static char *ball(const char *keys, const char *lights, int samples) {
    return text("{%s, 'materials': {'m': {%s}}, 'objects': {'ball': {'type': 'sphere', 'material': "
                "'m'}}, %s}",
                front_view(2, 4, samples), keys, lights);
}

/* Through its middle. */
static char *bead(const char *keys, const char *lights, int samples) {
    return text("{%s, 'materials': {'m': {%s}}, 'objects': {'ball': {'type': 'sphere', 'material': "
                "'m'}}, %s}",
                spot_meter("[0, 0, 5]", samples), keys, lights);
}

/* Every base, with and without coat and fuzz, at three roughnesses. */
static void check_white_balls(const char *layering) {
    const char *bases[] = {
        "'base_metalness': 0",
        "'base_metalness': 1",
        "'transmission_weight': 1",
        "'subsurface_weight': 1",
        ("'transmission_weight': 0.4, 'subsurface_weight': 0.5, 'base_metalness': 0.2, "
         "'thin_film_weight': 1"),
        "'transmission_weight': 0.5, 'subsurface_weight': 0.5, 'geometry_thin_walled': true"};
    for (int i = 0; i < 12 * (int)KR_COUNT(bases); i++) {
        double roughness = i % 3 / 2.0;
        const char *keys =
            text("'type': 'openpbr', 'layering': '%s', 'base_color': 1, 'subsurface_color': 1, "
                 "'specular_roughness': %g, "
                 "'coat_roughness': %g, 'coat_weight': %d, 'fuzz_weight': %d, %s",
                 layering, roughness, roughness, i / 3 % 2, i / 6 % 2, bases[i / 12]);
        picture p = render(ball(keys, FURNACE, 256), "");
        if (kr_max3(kr_abs4(p.mean - 1)) > 0.004F) /* noise, unless it stays */
            p = render(ball(keys, FURNACE, 8192), "");
        expect_near(kr_max3(kr_abs4(p.mean - 1)) * 4 / KR_PI, 0, 0.01, "%s", keys);
    }
}

Test(media, white_solids_pass_the_furnace_test_with_approximate_layering) {
    check_white_balls("approximate");
}

Test(media, white_solids_pass_the_furnace_test_with_exact_layering) {
    check_white_balls("exact");
}

Test(media, subsurface_albedo_matches_subsurface_color) {
    const struct {
        double ior, roughness, anisotropy;
    } cases[] = {{1.5, 0, 0}, {1.4, 0.5, 0.8}, {1, 0.3, -0.5}, {1.8, 0.9, 0.3}};
    for (size_t i = 0; i < 2 * KR_COUNT(cases); i++) {
        const char *keys = text("'type': 'openpbr', 'subsurface_weight': 1, 'subsurface_color': "
                                "[0.8, 0.5, 0.1], 'subsurface_radius': 0.001, "
                                "'specular_color': 0, 'specular_ior': %g, 'specular_roughness': "
                                "%g, 'subsurface_scatter_anisotropy': %g",
                                cases[i / 2].ior, cases[i / 2].roughness, cases[i / 2].anisotropy);
        const char *how = i % 2 ? EXACT : "";
        kr_rgb entering = layer(render(bead(keys, FURNACE, 4096),
                                       text("film.aovs=albedo; materials.m.subsurface_color=1; "
                                            "render.max_bounces=0; %s",
                                            how)),
                                "albedo")
                              .mean;
        kr_rgb color = render(bead(keys, FURNACE, 32768), how).mean / entering;
        for (int c = 0; c < 3; c++)
            expect_near(color[c], kr_vec(0.8F, 0.5F, 0.1F)[c], 0.02, "%s %s", keys, how);
    }
}

Test(media, the_albedo_layer_has_a_subsurfaces_colour) {
    const char *scene =
        bead("'type': 'openpbr', 'subsurface_weight': 1, 'subsurface_color': 0.3", FURNACE, 1024);
    expect_near(layer(render(scene, "film.aovs=albedo"), "albedo").mean[0], 0.04 + 0.96 * 0.3,
                0.005, "with the gloss");
}

Test(media, absorption_follows_beer_lambert_in_any_units) {
    const char *scene = bead(
        GLASS ", 'transmission_color': [0.9, 0.5, 0.2], 'transmission_depth': 4", FURNACE, 4096);
    for (int i = 0; i < 3; i++) {
        const char *hows[] = {"", EXACT,
                              ("objects.ball.radius=1e-3; camera.position.2=5e-3; "
                               "materials.m.transmission_depth=4e-3")};
        double t = sqrt(0.5);
        expect_near(render(scene, hows[i]).mean[1], 0.04 + 0.96 * 0.96 * t / (1 - 0.04 * t), 0.003,
                    "%s", hows[i]);
    }
}

/* Each face reflects by the ratio of the indices that really meet there. A light behind shows what
 * passes them all: for reflectances R, 1 / T = 1 + the sum of R / (1 - R). */
Test(media, nested_dielectrics_use_the_relative_index_of_refraction) {
    const char *scene = bead(GLASS ", 'priority': 1",
                             "'lights': {'back': {'type': 'distant', 'to_light': [0, 0, -1], "
                             "'angular_diameter': 180, 'irradiance': 3.14159265}}",
                             16384);
    const char *inner =
        "objects.b={'type': 'sphere', 'radius': 0.5, 'material': 'n'}; materials.n={" GLASS
        ", 'specular_ior': 2.25, 'priority': 1}";
    expect_near(render(scene, inner).mean[0], 1 / (1 + 4 / 24.0), 0.004, "one inside another");
    expect_near(render(scene, text("%s; materials.n.priority=0", inner)).mean[0],
                1 / (1 + 2 / 24.0), 0.004, "displaced");
    const char *overlap = "objects.b.transform={'translate': [0, 0, -1]}; materials.n.priority=0";
    expect_near(render(scene, text("%s; %s", inner, overlap)).mean[0],
                1 / (1 + 2 / 24.0 + 1.25 * 1.25 / 9), 0.004, "overlapping");
}

Test(media, radiance_scales_with_the_squared_index_of_refraction) {
    const char *scene = bead(GLASS, FURNACE, 4096);
    expect_near(render(scene, "camera.position.2=0.3").mean[0], 2.25, 0.01, "a camera inside");
    const char *lamp = "lights={'a': {'type': 'sphere', 'radius': 0.2}}";
    expect_near(render(scene, lamp).mean[0], 0.96 / 2.25, 0.003, "a light inside");
}

/* All the power of a light in a white ball gets out: 1 candela over its disc. */
Test(media, a_point_light_shines_out_of_a_scattering_solid) {
    const char *scene = ball("'type': 'openpbr', 'subsurface_weight': 1, 'subsurface_color': 1, "
                             "'subsurface_radius': 0.3, 'subsurface_radius_scale': 1",
                             "'lights': {'a': {'type': 'point'}}", 32768);
    expect_near(4 * kr_mean3(render(scene, "").mean), 1, 0.05, "candela");
}

Test(media, a_partly_opaque_strand_attenuates_at_each_crossing) {
    const char *scene = text(
        "{%s, 'materials': {'m': {'type': 'openpbr', 'base_color': 0, 'specular_weight': 0, "
        "'geometry_opacity': 0.5}}, 'objects': {'a': {'type': 'strands', 'material': 'm', 'width': "
        "1, 'basis': 'linear', 'points': [[[-5, 0, 0], [0, 0, 0], [5, 0, 0], [5, 0, -3], "
        "[-5, 0, -3]]]}}, " FURNACE "}",
        spot_meter("[0, 0, 5]", 16384));
    expect_near(render(scene, "").mean[0], 0.25, 0.012, "twice, once at a joint");
}

Test(media, dispersion_separates_the_colours_and_conserves_energy) {
    const char *scene = ball(GLASS ", 'transmission_dispersion_scale': 1", FURNACE, 16384);
    expect_near(kr_max3(kr_abs4(render(scene, "").mean - 1)), 0, 0.003, "furnace");
    /* A ray that enters a ball at h is turned by 2 (asin h - asin (h / n)). Blue turns the most. */
    for (int i = 0; i < 2; i++) {
        double wavelength = i ? 440 : 635, n = 1.5 + 0.025 *
                                                         (pow(wavelength, -2) - pow(587.6, -2)) /
                                                         (pow(486.1, -2) - pow(656.3, -2));
        double turn = 2 * (asin(0.8) - asin(0.8 / n));
        kr_rgb seen = render(scene, text("camera.position.0=0.8; camera.target.0=0.8; "
                                         "camera.height=1e-5; lights.sky={'type': 'distant', "
                                         "'angular_diameter': 0.2, 'to_light': [%g, 0, %g]}",
                                         -sin(turn), -cos(turn)))
                          .mean;
        cr_expect(seen[2 * i] > 1000 && seen[2 - 2 * i] < 0.02F * seen[2 * i], "%g, %g", seen[0],
                  seen[2]);
    }
}

Test(media, alpha_cutouts_pass_camera_rays_and_shadow_rays) {
    const char *scene = text(
        "{%s, 'materials': {'floor': " LAMBERT(
            1) ", 'm': {'type': 'openpbr', 'base_color': 0, 'specular_weight': 0, "
               "'geometry_opacity': 0.25}}, "
               "'objects': {'floor': {'type': 'quad', 'material': 'floor'}, 'a': {'type': 'quad', "
               "'material': 'm', 'transform': {'translate': [0, 2, 0]}}}, " SUN("[0, 1, 0]") "}",
        spot_meter("[0, 0.1, 3]", 65536));
    const struct {
        const char *how;
        double passes;
    } cases[] = {{"", 0.75},
                 {"objects.a.type=sphere", 0.75 * 0.75},
                 {"camera.position=[0, 5, 0.1]", 0.75 * 0.75},
                 {"objects.a.type=strands; objects.a.points=[[[-1, 0, 0], [0, 0, 0], [1, 0, 0]]]; "
                  "objects.a.width=0.1",
                  0.75},
                 {"objects.a.material=floor; objects.a.visible=false; objects.b={'type': "
                  "'instance', 'source': 'a', 'material': 'm'}",
                  0.75},
                 {"render.integrator=dual_scattering", 0.75}};
    for (size_t i = 0; i < KR_COUNT(cases); i++)
        expect_near(render(scene, cases[i].how).mean[0] * KR_PI, cases[i].passes, 0.008, "%s",
                    cases[i].how);
    const char *lamp =
        "lights={}; materials.m.emission_luminance=1; materials.m.geometry_thin_walled=true";
    expect_near(render(scene, lamp).mean[0] /
                    render(scene, text("%s; materials.m.geometry_opacity=1", lamp)).mean[0],
                0.25, 0.005, "emission");
}

#define COATED_SCREEN                                                                              \
    "'type': 'openpbr', 'emission_luminance': 1, 'coat_weight': 1, 'specular_weight': 0, "         \
    "'base_color': [0, 0.5, 1]"

/* Even light inside an index of 1.6 is 65.1% reflected. */
Test(media, emission_keeps_its_power_under_an_exact_coat) {
    const char *scene = bead(COATED_SCREEN, "'lights': {}", 65536);
    for (int darkening = 0; darkening < 2; darkening++) {
        kr_rgb seen = render(scene, text("materials.m.coat_darkening=%d; " EXACT, darkening)).mean;
        for (int c = 0; c < 3; c++)
            expect_near(seen[c], 0.94675 / (darkening ? 2.56 * (1 - 0.6508 * c / 2) : 1), 0.02,
                        "darkening %d", darkening);
    }
}

/* The specification has lerp(1, coat_color, coat_weight) times the emission. */
Test(media, emission_takes_the_colour_of_an_approximate_coat) {
    const char *scene = bead(COATED_SCREEN ", 'coat_color': [1, 0.6, 0.2]", "'lights': {}", 4);
    for (int halves = 1; halves <= 2; halves++) {
        kr_rgb seen = render(scene, text("materials.m.coat_weight=%g", halves / 2.0)).mean;
        for (int c = 0; c < 3; c++)
            expect_near(seen[c], 1 - 0.2 * c * halves, 1e-4, "weight %d / 2", halves);
    }
}

Test(media, white_fog_passes_the_furnace_test_and_dark_fog_attenuates) {
    const char *scene = ball("'type': 'openpbr', 'base_color': 1", FURNACE, 16384);
    const char *fog = "fog={'density': [0.1, 0.3, 0.6], 'radius': 3, 'anisotropy': 0.5}";
    for (int i = 0; i < 2; i++)
        expect_near(
            kr_max3(kr_abs4(
                render(scene, text("%s; render.strategy=%s", fog, i ? "light" : "mis")).mean - 1)),
            0, 0.015, "furnace");
    const char *lamp =
        bead("'type': 'openpbr', 'base_color': 0, 'emission_luminance': 1", "'lights': {}", 16);
    expect_near(
        render(lamp, "fog={'density': 0.01, 'color': 0, 'radius': 200}; camera.position.2=101")
            .mean[0],
        exp(-1), 1e-3, "from afar");
}

/* The ball's radius is a quarter more than the floor's half diagonal. */
Test(media, the_extent_of_fog_depends_on_neither_the_camera_nor_the_lights) {
    const char *scene =
        text("{%s, 'fog': {'density': 0.1, 'color': 0}, 'materials': {'m': " LAMBERT(
                 1) "}, "
                    "'objects': {'a': {'type': 'quad', 'size': 2, 'material': 'm'}}, " SUN(
                        "[0, 1, 0]") "}",
             spot_meter("[0, 3, 1]", 4));
    const char *cases[] = {
        "", "camera.position=[0, 90, 30]",
        "lights.far={'type': 'point', 'position': [50, 0, 0], 'intensity': 1e-9}",
        "lights.far={'type': 'rect', 'position': [50, 0, 0], 'intensity': 1e-9}"};
    for (size_t i = 0; i < KR_COUNT(cases); i++)
        expect_near(render(scene, cases[i]).mean[0] * KR_PI, exp(-0.1 * 2 * 1.25 * sqrt(2)), 1e-3,
                    "%s", cases[i]);
}

Test(media, a_spot_lights_beam_matches_the_single_scattering_integral) {
    const char *scene =
        text("{%s, 'fog': {'density': 0.2, 'color': 0.8, 'anisotropy': 0.4}, "
             "'lights': {'a': {'type': 'spot', 'position': [0, 1, 0], 'angle': 90, 'blend': 0}}}",
             spot_meter("[0, 0, 5]", 16384));
    double expected = 0;
    for (int i = 0; i < 1000; i++) {
        double z = (i + 0.5) / 500 - 1, r = hypot(1, z);
        expected += 0.16 * exp(-0.2 * (5 - z + r)) / (r * r) * 0.84 /
                    (4 * KR_PI * pow(1.16 - 0.8 * z / r, 1.5)) / 500;
    }
    picture p = render(scene, "render.max_bounces=1; film.aovs=hair_lobes");
    expect_near(p.mean[0] / expected, 1, 0.005, "the beam");
    cr_expect_eq(layer(p, "volume").mean[0], p.mean[0]);
    const char *disk =
        "lights.a={'type': 'disk', 'position': [0, 1, 0], 'radius': 0.8}; render.samples=32768";
    expect_near(render(scene, text("%s; render.strategy=bsdf", disk)).mean[0] /
                    render(scene, disk).mean[0],
                1, 0.05, "by chance");
}

Test(media, every_sample_finds_a_narrow_beam_in_fog) {
    const char *scene = text("{%s, 'fog': {'density': 0.01}, 'lights': {'a': {'type': 'spot', "
                             "'position': [0, 1, 0], 'angle': 2, 'blend': 0}}}",
                             spot_meter("[0, 0, 5]", 4));
    double expected = 0.01 * exp(-0.01 * 6) / (4 * KR_PI) * 2 * tan(kr_radians(1));
    expect_near(render(scene, "render.max_bounces=1").mean[0] / expected, 1, 0.005, "the beam");
}

Test(media, alpha_of_fog_on_a_transparent_film_is_its_opacity) {
    const char *scene = text(
        "{%s, 'fog': {'density': 0.1, 'color': 0, 'center': [0, 0, 0], 'radius': 2}, " FURNACE "}",
        spot_meter("[0, 0, 5]", 4));
    expect_near(render(scene, "film.transparent=true").mean[3], 1 - exp(-0.4), 1e-4, "alpha");
}

Test(media, subsurface_is_lit_when_shadows_are_off) {
    const char *scene = ball("'type': 'openpbr', 'subsurface_weight': 1, 'subsurface_radius': 0.1",
                             SUN("[0, 0, 1]"), 1024);
    expect_near(render(scene, "render.integrator=direct; render.shadows=false").mean[0] /
                    render(scene, "render.integrator=direct").mean[0],
                1, 0.03, "a convex ball");
}
