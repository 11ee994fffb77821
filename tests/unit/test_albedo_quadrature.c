/* The SIMD quadrature of microfacet albedos, against the scalar formulas point by point. */
#include "bsdf/openpbr/albedo_quadrature.h"
#include "support/support.h"

SUITE(albedo_quadrature);

static const kr_lattice *const LATTICES[] = {&kr_coarse_lattice, &kr_medium_lattice,
                                             &kr_fine_lattice};

/* Near a critical angle, a square root magnifies the rounding of a cosine. */
#define TOLERANCE 1e-4

static float unshadowed(kr_vec3 alpha, kr_vec3 wo, kr_vec3 wi) {
    return wi[2] > 0 ? kr_ggx_g2_over_g1(alpha, wo, wi) : 0;
}

static kr_microfacet_albedos scalar_albedos(const kr_lattice *lattice,
                                            const kr_microfacet_interface *top, kr_vec3 wo) {
    kr_microfacet_albedos sum = {0};
    float eta = top->refraction_eta;
    for (int i = 0; i < lattice->count; i++) {
        kr_vec3 m;
        float weight = kr_lattice_normal(top->alpha, wo, i, lattice->count, lattice->stride, &m);
        float cosine = kr_clamp(kr_dot(wo, m), 0, 1);
        kr_rgb fresnel = kr_splat(1);
        if (kr_complement(cosine) < eta)
            fresnel = kr_microfacet_fresnel_dielectric(&top->fresnel, cosine, top->from_below);
        float mirrored = weight * unshadowed(top->alpha, wo, kr_reflect(wo, m));
        sum.mirror += mirrored;
        sum.reflected += fresnel * mirrored;
        if (top->refracts || eta < 1)
            sum.refracted +=
                (1 - fresnel) * weight * unshadowed(top->alpha, wo, -kr_refract(wo, m, eta));
    }
    return sum;
}

static bool one_time_in(kr_random *random, int times) {
    return uniform(random, 0, (float)times) < 1;
}

/* Returns a random number in a range, or one of its ends. */
static float with_ends(kr_random *random, float low, float high) {
    float margin = (high - low) / 8;
    return kr_clamp(uniform(random, low - margin, high + margin), low, high);
}

/* Returns an interface with or without a coat and a film, seen from either side. */
static kr_microfacet_interface random_interface(kr_random *random) {
    kr_microfacet_interface top = {.from_below = one_time_in(random, 3)};
    float roughness = with_ends(random, 0, 1);
    top.alpha = kr_ggx_anisotropic(roughness, with_ends(random, 0, 1));
    top.refracts = one_time_in(random, 2);
    kr_microfacet_fresnel *fresnel = &top.fresnel;
    fresnel->incident_ior = 1;
    fresnel->ior_above = one_time_in(random, 2) ? 1 : uniform(random, 0.7F, 2);
    fresnel->eta = one_time_in(random, 8) ? 1 : uniform(random, 0.5F, 3);
    fresnel->ior_below = fresnel->ior_above * fresnel->eta;
    fresnel->film.weight = one_time_in(random, 3) ? 0 : with_ends(random, 0, 1);
    fresnel->film.ior = uniform(random, 0.7F, 3);
    fresnel->film.thickness = uniform(random, 0, one_time_in(random, 8) ? 20 : 1);
    top.refraction_eta = top.from_below ? 1 / fresnel->ior_below : fresnel->ior_below;
    return top;
}

/* Returns a view from between the zenith and a grazing angle. */
static kr_vec3 random_view(kr_random *random) {
    float cosine = with_ends(random, 1e-3F, 1);
    return kr_spherical_direction(kr_complement(cosine), cosine, uniform(random, -KR_PI, KR_PI));
}

static void expect_same_albedos(const kr_microfacet_albedos *actual,
                                const kr_microfacet_albedos *expected, const char *label) {
    expect_near(actual->mirror, expected->mirror, TOLERANCE, "mirror, %s", label);
    for (int c = 0; c < 3; c++) {
        expect_near(actual->reflected[c], expected->reflected[c], TOLERANCE, "reflected, %s",
                    label);
        expect_near(actual->refracted[c], expected->refracted[c], TOLERANCE, "refracted, %s",
                    label);
    }
}

Test(albedo_quadrature, packets_match_the_scalar_formulas_under_every_instruction_set) {
    kr_random random = kr_random_stream(1, 0);
    kr_isa best = kr_isa_best();
    for (int i = 0; i < 1500; i++) {
        const kr_lattice *lattice = LATTICES[i % KR_COUNT(LATTICES)];
        kr_microfacet_interface top = random_interface(&random);
        kr_vec3 wo = random_view(&random);
        kr_microfacet_albedos expected = scalar_albedos(lattice, &top, wo);
        for (kr_isa isa = KR_ISA_BASELINE; isa <= best; isa++) {
            const char *label = text("interface %d, ISA %d", i, isa);
            kr_microfacet_albedos actual =
                KR_DISPATCH(isa, kr_integrate_albedos)(lattice, &top, wo);
            expect_same_albedos(&actual, &expected, label);
            expect_near(KR_DISPATCH(isa, kr_integrate_mirror_albedo)(lattice, top.alpha, wo),
                        expected.mirror, TOLERANCE, "mirror alone, %s", label);
        }
    }
}

/* At a roughness of 1 and normal incidence, the albedo has the closed form 1 - ln 2. */
Test(albedo_quadrature, the_roughest_mirror_has_its_closed_form_albedo) {
    for (kr_isa isa = KR_ISA_BASELINE; isa <= kr_isa_best(); isa++)
        expect_near(KR_DISPATCH(isa, kr_integrate_mirror_albedo)(
                        &kr_fine_lattice, kr_ggx_isotropic(1), kr_vec(0, 0, 1)),
                    1 - log(2), 1e-5, "ISA %d", isa);
}
