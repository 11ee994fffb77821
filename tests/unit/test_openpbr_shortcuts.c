/* The short cuts of OpenPBR's approximate layering, each against the general way. */
#include "bsdf/openpbr/ggx_view.h"
#include "math/sobol.h"
#include "support/scattering.h"

SUITE(openpbr_shortcuts);

/* A texture of ones, whose `scale` and `offset` follow. */
#define TEXTURE "{'file': 'ones.exr', "

/* Makes a material depend on a texture, though not in any way that shows. */
#define IDLE_TEXTURE "'transmission_dispersion_abbe_number': " TEXTURE "'scale': 20}"

static const char *const LAYERS[] = {
    "'specular_roughness': 0.4",
    "'base_metalness': 0.6, 'thin_film_weight': 0.5",
    "'base_metalness': 0.3, 'coat_weight': 0.8, 'coat_color': [0.9, 0.5, 0.3], 'fuzz_weight': 0.4",
    "'subsurface_weight': 0.7, 'transmission_weight': 0.2, 'transmission_depth': 2",
    "'transmission_weight': 0.6, 'subsurface_weight': 0.5, 'base_diffuse_roughness': 0.5",
    "'transmission_weight': 0.5, 'subsurface_weight': 0.5, 'geometry_thin_walled': true",
    "'coat_weight': 1, 'coat_roughness': 0.3, 'layering': 'exact'"};

static kr_material openpbr(const char *keys) {
    write_exr("ones.exr", 1, 1, (const float[]){1, 1, 1});
    return make_material(text("{'type': 'openpbr', %s}", keys));
}

static bool is_close(kr_rgb a, kr_rgb b) {
    return kr_max3(kr_abs4(a - b)) <= 1e-5F * kr_max3(a + b);
}

/* Compares two materials from random directions, inside and outside, in air and in water. */
static void expect_same_scattering(kr_material a, kr_material b, const char *what) {
    kr_random random = kr_random_stream(1, 0);
    for (int i = 0; i < 200; i++) {
        kr_shape_point point = {.normal = {0, 0, 1}, .shading_normal = {0, 0, 1}};
        point.path = (kr_path_context){.ambient_ior = i % 5 ? 1 : 1.33F, .in_subsurface = i % 2};
        kr_vec3 wo = random_direction(&random), wi = random_direction(&random);
        kr_bsdf_value values[2];
        kr_interior interiors[2];
        for (int k = 0; k < 2; k++) {
            const kr_material *m = k ? &b : &a;
            kr_bsdf_state state;
            kr_random walk = random;
            m->model->setup(m->data, &point, wo, &state);
            m->model->eval(&state, wi, &walk, &values[k]);
            int lobes[] = {-1, KR_TRANSMISSION, KR_SUBSURFACE};
            interiors[k] = m->model->interior(m->data, &point, lobes[i % 3]);
        }
        cr_assert(is_close(values[0].total, values[1].total), "value %d of %s", i, what);
        cr_assert(is_close(kr_splat(values[0].pdf), kr_splat(values[1].pdf)), "pdf of %s", what);
        cr_assert(is_close(interiors[0].medium.scattering, interiors[1].medium.scattering) &&
                      interiors[0].is_subsurface == interiors[1].is_subsurface,
                  "interior %d of %s", i, what);
    }
}

Test(openpbr_shortcuts, a_precomputed_material_matches_one_that_is_read_at_each_hit) {
    for (size_t i = 0; i < KR_COUNT(LAYERS); i++)
        expect_same_scattering(openpbr(LAYERS[i]), openpbr(text("%s, " IDLE_TEXTURE, LAYERS[i])),
                               LAYERS[i]);
}

Test(openpbr_shortcuts, a_textured_base_colour_matches_the_same_constant) {
    for (size_t i = 0; i < KR_COUNT(LAYERS); i++)
        expect_same_scattering(
            openpbr(text("%s, 'base_color': [0.7, 0.3, 0.1], " IDLE_TEXTURE, LAYERS[i])),
            openpbr(text("%s, 'base_color': " TEXTURE "'scale': [0.7, 0.3, 0.1]}", LAYERS[i])),
            LAYERS[i]);
}

Test(openpbr_shortcuts, the_lambertian_colour_is_given_only_where_it_is_the_whole_material) {
    const char *const pure[] = {"'base_color': [0.2, 0.4, 0.6], 'base_weight': 0.5",
                                "'base_color': " TEXTURE "'scale': [0.1, 0.2, 0.3]}"};
    for (size_t i = 0; i < KR_COUNT(pure); i++) {
        kr_material material = openpbr(text("'specular_weight': 0, %s", pure[i]));
        cr_assert_not_null(material.lambertian_color, "%s", pure[i]);
        cr_expect(is_close(kr_input_color(material.lambertian_color, (kr_uv){0}),
                           kr_vec(0.1F, 0.2F, 0.3F)),
                  "%s", pure[i]);
    }
    const char *const mixed[] = {"'emission_luminance': 1",
                                 "'geometry_opacity': 0.5",
                                 "'geometry_normal': [0.1, 0, 1]",
                                 "'base_diffuse_roughness': 0.1",
                                 "'coat_weight': 0.1",
                                 ("'base_weight': " TEXTURE "'scale': 0.5}"),
                                 ("'base_weight': 0.5, 'base_color': " TEXTURE "'scale': 1}")};
    for (size_t i = 0; i < KR_COUNT(mixed); i++)
        cr_expect_null(openpbr(text("'specular_weight': 0, %s", mixed[i])).lambertian_color, "%s",
                       mixed[i]);
}

Test(openpbr_shortcuts, ggx_for_one_view_matches_the_general_formulas) {
    kr_random random = kr_random_stream(2, 0);
    for (int i = 0; i < 1000; i++) {
        kr_vec3 alpha = kr_ggx_anisotropic(uniform(&random, 0.3F, 1), uniform(&random, 0, 0.8F));
        kr_float4 u = kr_random_next4(&random);
        kr_vec3 wo = kr_warp_cosine(u[2], u[3]);
        kr_ggx_view view = kr_ggx_view_make(alpha, wo);
        kr_vec3 m = kr_ggx_sample_visible_normal(alpha, wo, u[0], u[1]), wi = kr_reflect(wo, m);
        kr_vec3 azimuth = kr_spherical_direction(1, 0, 2 * KR_PI * u[1]);
        cr_assert_lt(kr_length(kr_ggx_view_sample_reflection(&view, u[0], azimuth) - wi), 1e-3F);
        if (wi[2] > 0) {
            float value = kr_ggx_reflection_pdf(alpha, wo, m) * kr_ggx_g2_over_g1(alpha, wo, wi);
            expect_near(kr_ggx_view_reflection(&view, wi).value / value, 1, 1e-3, "reflection");
        }
        float eta = i % 2 ? 1.5F : 0.7F;
        wi = kr_refract(wo, m, eta);
        if (wi[2] < 0 && kr_complement(kr_dot(wo, m)) < 0.99F * eta)
            expect_near(kr_ggx_view_refraction(&view, eta, wi).pdf /
                            kr_ggx_refraction_pdf(alpha, eta, wo, wi, &m),
                        1, 1e-3, "refraction");
    }
}

/* Any 256 Sobol points that start at a multiple of 256 put the same number, give or take one, in
 * each lobe, and spread those evenly around the normal. Independent numbers would be off by 5. */
Test(openpbr_shortcuts, samples_are_stratified_within_each_lobe) {
    probe p = make_probe(openpbr("'specular_roughness': 0, 'base_color': 0.2"), view_at(0), 0);
    kr_sobol sobol;
    kr_sobol_init(&sobol);
    for (uint64_t key = 0; key < 20; key++) {
        int diffuse_by_quadrant[4] = {0};
        for (uint32_t i = 0; i < 256; i++) {
            kr_bsdf_sample s;
            if (p.model->sample(&p.state, kr_sobol_point(&sobol, key, i), &p.random, &s) &&
                s.value.lobes[KR_DIFFUSE][0] > s.value.lobes[KR_SPECULAR][0])
                diffuse_by_quadrant[(s.wi[0] > 0) + 2 * (s.wi[1] > 0)]++;
        }
        for (int quadrant = 1; quadrant < 4; quadrant++)
            expect_near(diffuse_by_quadrant[quadrant], diffuse_by_quadrant[0], 2, "a quadrant");
    }
}
