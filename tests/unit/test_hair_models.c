/* Marschner, d'Eon, Huang and the far field, against brute force and closed forms. */
#include "bsdf/hair/fiber_lobes.h"
#include "bsdf/hair/smooth_cylinder.h"
#include "support/scattering.h"

SUITE(hair_models);

static const char *const TYPES[] = {"'hair'", "'hair', 'far_field': true", "'hair_marschner'",
                                    "'hair_deon'", "'hair_huang', 'aspect_ratio': 1"};

static kr_material hair(const char *type, const char *keys) {
    return make_material(text("{'type': %s, %s}", type, keys));
}

static kr_bsdf_value value_of(kr_material material, double theta_o, double theta_i, double phi) {
    probe p = make_probe(material, view_at(theta_o), 0);
    return evaluate(&p, fiber_direction(theta_i, phi));
}

Test(hair_models, the_far_field_is_the_near_field_averaged_over_h) {
    kr_random random = kr_random_stream(21, 0);
    for (int i = 0; i < 8; i++) {
        const char *keys = text("'absorption': [0, %g, %g], 'azimuthal_roughness': %g, 'ior': %g",
                                uniform(&random, 0, 0.5F), uniform(&random, 0.5F, 2),
                                uniform(&random, 0.2F, 0.9F), uniform(&random, 1.3F, 1.8F));
        kr_material near = hair(TYPES[0], keys), far = hair(TYPES[1], keys);
        for (int k = 0; k < 100; k++) {
            double theta = uniform(&random, -80, 80), phi = uniform(&random, -180, 180);
            kr_rgb expected =
                far_field_value(near, view_at(theta), fiber_direction(-theta, phi), 512).total;
            kr_rgb ratio = value_of(far, theta, -theta, phi).total / expected;
            expect_near(kr_max3(kr_abs4(ratio - 1)), 0, 0.02, "%s at %g, %g", keys, theta, phi);
        }
    }
}

static double fresnel(double cosine, double ior) {
    double inside = sqrt(1 - (1 - cosine * cosine) / (ior * ior));
    return (pow((cosine - ior * inside) / (cosine + ior * inside), 2) +
            pow((ior * cosine - inside) / (ior * cosine + inside), 2)) /
           2;
}

static double attenuation(int p, double theta, double gamma, double absorption) {
    double f = fresnel(cos(theta) * cos(gamma), 1.55), sin_theta_t = sin(theta) / 1.55;
    double sin_gamma_t = sin(gamma) * cos(theta) / sqrt(1.55 * 1.55 - pow(sin(theta), 2));
    double t = exp(-2 * absorption * sqrt((1 - pow(sin_gamma_t, 2)) / (1 - pow(sin_theta_t, 2))));
    return p == 0 ? f : pow(1 - f, 2) * pow(f, p - 1) * pow(t, p);
}

/* The paper's M, with I0 as an integral. */
static double deon_m(double theta_i, double theta_o, double v) {
    double bessel = 0;
    for (int i = 0; i < 200; i++)
        bessel += exp(cos(theta_i) * cos(theta_o) / v * cos(KR_PI_DOUBLE * (i + 0.5) / 200)) / 200;
    return exp(-sin(theta_i) * sin(theta_o) / v) * bessel / (2 * v * sinh(1 / v));
}

static double deon_n(int p, double theta_d, double phi, double beta, double absorption) {
    double bravais = sqrt(1.55 * 1.55 - pow(sin(theta_d), 2)) / cos(theta_d), sum = 0;
    for (int i = 0; i < 2000; i++) {
        double gamma = KR_PI_DOUBLE * ((i + 0.5) / 2000 - 0.5);
        double exit = p * (2 * asin(sin(gamma) / bravais) + KR_PI_DOUBLE) - 2 * gamma;
        double offset = remainder(phi - exit, 2 * KR_PI_DOUBLE) / beta;
        sum += (p ? attenuation(p, theta_d, gamma, absorption) : 1) * cos(gamma) *
               exp(-offset * offset / 2);
    }
    return sum * KR_PI_DOUBLE / 4000 / (beta * sqrt(2 * KR_PI_DOUBLE));
}

Test(hair_models, unnormalized_deon_matches_the_papers_integral) {
    kr_material material = hair("'hair_deon'", "'absorption': 0.4, 'beta': 12, 'azimuthal_beta': "
                                               "15, 'tilt': 3, 'normalize': false");
    const double shifts[] = {-6, 3, 12}, widths[] = {12, 6, 24};
    kr_random random = kr_random_stream(22, 0);
    for (int i = 0; i < 200; i++) {
        double o = uniform(&random, -65, 65), in = uniform(&random, -15, 15) - o;
        double phi = uniform(&random, -180, 180),
               between = kr_dot(view_at(o), fiber_direction(in, phi));
        kr_bsdf_value value = value_of(material, o, in, phi);
        for (int p = 0; p < 3; p++) {
            double expected =
                deon_m(kr_radians(in), kr_radians(o - shifts[p]), pow(kr_radians(widths[p]), 2)) *
                deon_n(p, kr_radians(o - in) / 2, kr_radians(phi), kr_radians(15), 0.4) *
                (p ? 1 : fresnel(sqrt((1 + between) / 2), 1.55));
            expect_near(value.lobes[p][0], expected, 0.01 * expected + 1e-3 * value.total[0],
                        "lobe %d at %g, %g, %g", p, o, in, phi);
        }
    }
}

#define PUBLISHED "'absorption': 0, 'normalize': false, 'alpha_r': -7.5, 'beta_r': 7.5"

Test(hair_models, unnormalized_marschner_has_an_albedo_of_about_two) {
    kr_material material = hair("'hair_marschner'", PUBLISHED ", 'glint_width': 0");
    expect_near(far_field_albedo(material, view_at(0)).total[0], 1.901, 0.004, "side on");
    expect_near(far_field_albedo(material, view_at(60)).total[0], 2.101, 0.004, "at 60 degrees");
    cr_expect(material.traits & KR_GAINS_ENERGY);
}

/* Light at even h, binned by where the cubic sends it. The caustics need a fine quadrature. */
Test(hair_models, marschners_azimuthal_roots_match_a_histogram_of_traced_rays) {
    enum { BINS = 36, RAYS = 400000, FINE = 6400 };
    for (int degrees = 0; degrees < 80; degrees += 25) {
        double theta = kr_radians(degrees), bins[3][BINS] = {{0}};
        double c = asin(cos(theta) / sqrt(1.55 * 1.55 - pow(sin(theta), 2))) / KR_PI_DOUBLE;
        for (int i = 0; i < RAYS; i++) {
            int p = i % 3;
            double gamma = asin(2 * (i + 0.5) / RAYS - 1);
            double turns =
                ((6 * p * c - 2) * gamma - 8 * p * c * pow(gamma, 3) / pow(KR_PI_DOUBLE, 2)) /
                    (2 * KR_PI_DOUBLE) +
                (p + 1) / 2.0;
            bins[p][(int)((turns - floor(turns)) * BINS)] +=
                attenuation(p, theta, gamma, 0.2) * 3 / RAYS;
        }
        for (int bin = 0; bin < BINS; bin++) {
            kr_rgb sums[3] = {{0}}, lobes[3];
            for (int k = 0; k < FINE; k++) {
                float phi = 2 * KR_PI * (((float)bin + ((float)k + 0.5F) / FINE) / BINS - 0.5F);
                kr_cylinder_lobes(kr_angle_of((float)theta), phi, 1.55F, 1.55F, kr_splat(0.2F),
                                  &(kr_glints){.fade = 1}, lobes);
                for (int p = 0; p < 3; p++)
                    sums[p] += lobes[p] * (2 * KR_PI / (BINS * FINE));
            }
            for (int p = 0; p < 3; p++)
                expect_near(sums[p][0], bins[p][bin], 1.5e-4, "lobe %d, bin %d at %d", p, bin,
                            degrees);
        }
    }
}

/* The azimuth, in degrees, at which TRT is brightest on one side. */
static double glint_azimuth(const char *keys, int side) {
    kr_material material =
        hair("'hair_marschner'", text("%s, 'glint_width': 3, %s", PUBLISHED, keys));
    double best = 0, brightest = 0;
    for (int tenths = 0; tenths < 900; tenths++) {
        float value = value_of(material, 0, 0, side * tenths / 10.0).lobes[KR_TRT][0];
        best = value > brightest ? tenths / 10.0 : best;
        brightest = fmax(brightest, value);
    }
    return best;
}

Test(hair_models, glints_sit_on_the_caustics_and_follow_the_ellipse) {
    kr_caustic caustic = kr_cylinder_caustic(1.55F);
    expect_near(sinf(caustic.gamma), 0.71077, 1e-5, "h");
    expect_near(caustic.phi * 180 / KR_PI, 20.490, 1e-3, "phi");
    expect_near(glint_azimuth("'glint_gain': 5", -1), 20.49, 0.2, "round");
    /* The caustic lies where the paper's index for that azimuth puts it: wider from the major axis.
     */
    const char *axes[] = {"[0, 0, 1]", "[0, 1, 0]"};
    for (int i = 0; i < 2; i++) {
        double phi = glint_azimuth(
            text("'glint_gain': 5, 'eccentricity': 0.9, 'major_axis': %s", axes[i]), 1);
        double along = 1.1 * 0.81 + 0.45, across = 1.1 / 0.81 + 0.45;
        double ior = (along + across + (along - across) * cos(kr_radians(phi + 180 * i))) / 2;
        expect_near(phi, kr_cylinder_caustic((float)ior).phi * 180 / KR_PI, 0.5, "%s", axes[i]);
        cr_expect(i ? phi < 8 : phi > 30, "%s: %g", axes[i], phi);
    }
}

Test(hair_models, smooth_huang_is_a_smooth_cylinder) {
    kr_material material = hair(TYPES[4], "'absorption': 0.2, 'alpha': 0, 'tilt': 0");
    const double expected[] = {0.0536737, 0.5980376, 0.0214356, 0.0007969};
    probe p = make_probe(material, view_at(30), 0.5F);
    kr_bsdf_value lobes = albedo(&p, 1 << 16);
    for (int lobe = 0; lobe < 4; lobe++)
        expect_near(lobes.lobes[lobe][0], expected[lobe], 2e-4, "lobe %d", lobe);
}

/* Side on along the minor axis, the middle of an ellipse is a thick lens. */
Test(hair_models, an_elliptical_fibre_focuses_as_the_lens_formula_says) {
    const double b = 0.6, h = 0.1, power = 0.55 * b, focus = power * (2 - power * 2 * b / 1.55);
    kr_material material = hair("'hair_huang'", "'absorption': 0.5, 'alpha': 0, 'tilt': 0, "
                                                "'aspect_ratio': 0.6, 'major_axis': [0, 1, 0]");
    probe p = make_probe(material, view_at(0), (float)h);
    kr_bsdf_sample s;
    cr_assert(p.model->sample(&p.state, (kr_float4){0.5F, 0.01F, 0.3F, 0}, &p.random, &s));
    expect_near(s.wi[1], -h * focus, 0.002, "TT's direction");
    expect_near(albedo(&p, 4096).lobes[KR_TT][0], 0.9091 * exp(-b), 0.003, "TT's light");
}

/* Of a lobe along the fibre, in degrees: the middle and the width at half its height. */
static void measure_highlight(kr_material material, int lobe, double phi, double out[2]) {
    enum { STEPS = 240 };
    double values[STEPS], peak = 0, low = INFINITY, high = -INFINITY;
    for (int i = 0; i < STEPS; i++) {
        kr_vec3 wi = fiber_direction((i - STEPS / 2.0) / 4, phi);
        values[i] = far_field_value(material, view_at(0), wi,
                                    material.traits & KR_IS_STOCHASTIC ? 4000 : 100)
                        .lobes[lobe][0];
        peak = fmax(peak, values[i]);
    }
    for (int i = 0; i < STEPS; i++)
        if (values[i] > peak / 2) {
            low = fmin(low, (i - STEPS / 2.0) / 4);
            high = (i - STEPS / 2.0) / 4;
        }
    out[0] = (low + high) / 2;
    out[1] = high - low + 0.25;
}

Test(hair_models, equal_parameters_give_similar_highlight_and_colour_in_every_model) {
    const double width = 2.355 * (0.726 * 0.1 + 0.812 * 0.01) * 180 / KR_PI_DOUBLE;
    const char *keys = "'eumelanin': 0.3, 'roughness': 0.1, 'tilt': 3";
    /* In Huang's model, rough walls trap light inside, so only smooth hair is as bright. */
    const char *level = "'eumelanin': 0.3, 'roughness': 0.02, 'tilt': 0";
    kr_rgb reference = far_field_albedo(hair(TYPES[0], level), view_at(20)).total;
    for (size_t i = 0; i < KR_COUNT(TYPES); i++) {
        kr_material material = hair(TYPES[i], keys);
        double highlight[2];
        measure_highlight(material, KR_R, 0, highlight);
        expect_near(highlight[0], -6, 0.3, "%s: R's place", TYPES[i]);
        expect_near(highlight[1], width, 0.06 * width, "%s: R's width", TYPES[i]);
        kr_rgb ratio = far_field_albedo(hair(TYPES[i], level), view_at(20)).total / reference;
        expect_near(kr_max3(kr_abs4(ratio - 1)), 0, 0.03, "%s: albedo", TYPES[i]);
    }
}

Test(hair_models, lobe_weights_scale_their_lobes) {
    const float weights[] = {0.5F, 0, 0.25F, 1};
    for (size_t i = 0; i < KR_COUNT(TYPES); i++) {
        kr_bsdf_value plain = far_field_albedo(hair(TYPES[i], "'absorption': 0.05"), view_at(40));
        kr_bsdf_value weighted = far_field_albedo(
            hair(TYPES[i],
                 "'absorption': 0.05, 'r_weight': 0.5, 'tt_weight': 0, 'trt_weight': 0.25"),
            view_at(40));
        for (int p = 0; p < 4; p++)
            expect_near(weighted.lobes[p][0], plain.lobes[p][0] * weights[p], 6e-4, "%s: %d",
                        TYPES[i], p);
    }
}

/* The estimate differs only in the residual lobe, which this hair does not have. */
Test(hair_models, the_estimate_at_other_offsets_is_the_bsdf_of_rays_that_hit_there) {
    const kr_material material =
        make_material("{'type': 'hair', 'eumelanin': 0.4, 'tilt': 3, 'residual_weight': 0}");
    kr_random random = {7};
    for (int i = 0; i < 200; i++) {
        const kr_vec3 wo = view_at(uniform(&random, -70, 70));
        const double theta = uniform(&random, -70, 70), phi = uniform(&random, -180, 180);
        kr_fiber_offsets offsets;
        for (int k = 0; k < KR_FIBER_OFFSETS; k++) {
            offsets.h[k] = uniform(&random, -1, 1);
            offsets.rotation[k] = uniform(&random, -0.2F, 0.2F);
        }
        const probe own = make_probe(material, wo, uniform(&random, -1, 1));
        kr_rgb values[KR_FIBER_OFFSETS];
        cr_assert(
            own.model->eval_at_offsets(&own.state, fiber_direction(theta, phi), &offsets, values));
        for (int k = 0; k < KR_FIBER_OFFSETS; k++) {
            probe other = make_probe(material, wo, offsets.h[k]);
            const double turned = phi - offsets.rotation[k] / kr_radians(1);
            const kr_rgb exact = evaluate(&other, fiber_direction(theta, turned)).total;
            for (int c = 0; c < 3; c++)
                expect_near(values[k][c], exact[c], 1e-3 * exact[c] + 1e-7, "case %d", i);
        }
    }
}

Test(hair_models, a_coat_smooths_only_the_white_highlight) {
    const kr_vec3 wo = view_at(20), wi = fiber_direction(-22, 30);
    probe coated = make_probe(make_material("{'type': 'hair', 'roughness': 0.4, 'coat': 0.75}"), wo,
                              0.2F),
          rough = make_probe(make_material("{'type': 'hair', 'roughness': 0.4}"), wo, 0.2F),
          smooth = make_probe(make_material("{'type': 'hair', 'roughness': 0.1}"), wo, 0.2F);
    expect_near(evaluate(&coated, wi).lobes[0][0] / evaluate(&smooth, wi).lobes[0][0], 1, 1e-4,
                "R");
    expect_near(evaluate(&coated, wi).lobes[2][0] / evaluate(&rough, wi).lobes[2][0], 1, 1e-4,
                "TRT");
}
