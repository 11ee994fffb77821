/* Fitting shaders, and baking tables. */
#include "image/picture.h"
#include "lab/bake.h"
#include "lab/fit.h"
#include "math/transform.h"
#include "support/scattering.h"

#include <keratin/plugin.h>

SUITE(fit);

static const cJSON *fit(const char *reference, const char *start, const char *fixed,
                        kr_fit_errors *errors) {
    kr_material target = make_material(reference);
    kr_document document;
    assert_ok(kr_document_parse(&document, "start.json", json("%s", start), &error));
    assert_ok(KR_PUSH(&document.arena, document.shaders, &keratin_shader, &error));
    assert_ok(kr_fit(&target, &document, (const char *[]){fixed, NULL}, errors, &error));
    char *printed = cJSON_Print(document.root);
    const cJSON *result = parse_json(printed);
    cJSON_free(printed);
    kr_document_free(&document);
    return result;
}

Test(fit, karis_recovers_its_own_parameters) {
    kr_fit_errors errors;
    const cJSON *found = fit("{'type': 'karis', 'base_color': [0.6, 0.35, 0.1], 'roughness': 0.27, "
                             "'specular': 0.8, 'scatter': 0.55, 'backlit': 0.7}",
                             "{'type': 'karis'}", NULL, &errors);
    cr_expect(errors.before > 0.1 && errors.after < 1e-4, "%g to %g", errors.before, errors.after);
    const char *keys[] = {"roughness", "specular", "scatter", "backlit"};
    const double values[] = {0.27, 0.8, 0.55, 0.7}, color[] = {0.6, 0.35, 0.1};
    for (size_t i = 0; i < KR_COUNT(keys); i++)
        expect_near(number_in(found, keys[i]), values[i], 1e-3, "%s", keys[i]);
    for (int c = 0; c < 3; c++)
        expect_near(cJSON_GetArrayItem(cJSON_GetObjectItem(found, "base_color"), c)->valuedouble,
                    color[c], 1e-3, "colour");
}

Test(fit, so_do_kajiya_kay_and_a_plugin) {
    kr_fit_errors errors;
    const cJSON *found =
        fit("{'type': 'kajiya_kay', 'exponent': 333}", "{'type': 'kajiya_kay'}", NULL, &errors);
    expect_near(number_in(found, "exponent"), 333, 0.5, "exponent");
    found = fit("{'type': 'plugin', 'parameters': {'shift': 0.11}}", "{'type': 'plugin'}", NULL,
                &errors);
    expect_near(number_in(cJSON_GetObjectItem(found, "parameters"), "shift"), 0.11, 1e-3, "shift");
}

Test(fit, karis_comes_closer_to_blond_brown_and_black_hair) {
    const double melanin[] = {0.3, 1.3, 8};
    for (size_t i = 0; i < KR_COUNT(melanin); i++) {
        kr_fit_errors errors;
        const cJSON *found = fit(text("{'type': 'hair', 'eumelanin': %g}", melanin[i]),
                                 "{'type': 'karis', 'backlit': 0.9}", "backlit", &errors);
        cr_expect_lt(errors.after, 0.7 * errors.before, "%g to %g", errors.before, errors.after);
        cr_expect_eq(number_in(found, "backlit"), 0.9);
    }
}

static void bake(const char *source) {
    kr_material material = make_material(source);
    FILE *list = fopen("list.txt", "w");
    assert_ok(kr_bake(&material, &(kr_file_list){0}, 128, "tables", list, &error));
    fclose(list);
}

static kr_picture table(const char *name) {
    kr_picture picture;
    assert_ok(kr_picture_read(text("tables/%s.exr", name), &arena, &picture, &error));
    return picture;
}

/* As a GPU samples it: bilinear, and clamped at the edges. */
static kr_float4 look_up(const kr_picture *t, double u, double v) {
    kr_float4 sum = {0};
    double x = u * t->window.width - 0.5, y = v * t->window.height - 0.5;
    for (int row = (int)floor(y); row <= floor(y) + 1; row++)
        for (int column = (int)floor(x); column <= floor(x) + 1; column++) {
            size_t at = (size_t)(fmin(fmax(row, 0), t->window.height - 1) * t->window.width +
                                 fmin(fmax(column, 0), t->window.width - 1));
            sum += ((const kr_float4 *)t->pixels)[at] *
                   (float)((1 - fabs(x - column)) * (1 - fabs(y - row)));
        }
    return sum;
}

/* By the recipe in docs/baking.md. */
Test(fit, baked_tables_rebuild_marschner) {
    const char *source = "{'type': 'hair_marschner', 'eumelanin': 0.4, 'roughness': 0.4}";
    bake(source);
    const kr_picture m = table("marschner_m"),
                     n[] = {table("marschner_n_r"), table("marschner_n_tt"),
                            table("marschner_n_trt")};
    kr_material material = make_material(source);
    kr_random random = kr_random_stream(3, 0);
    double gap = 0, whole = 0;
    for (int i = 0; i < 400; i++) {
        double view = uniform(&random, -50, 50), light = uniform(&random, -20, 20) - view,
               phi = uniform(&random, -180, 180);
        kr_float4 along =
            look_up(&m, (sin(kr_radians(light)) + 1) / 2, (sin(kr_radians(view)) + 1) / 2);
        probe p = make_probe(material, view_at(view), 0);
        kr_bsdf_value value = evaluate(&p, fiber_direction(light, phi));
        for (int lobe = 0; lobe < 3; lobe++) {
            double rebuilt = along[lobe] * look_up(&n[lobe], fabs(phi) / 180, along[3])[0] *
                             cos(kr_radians(light)) / pow(along[3], 2);
            gap += fabs(rebuilt - value.lobes[lobe][0]);
            whole += value.lobes[lobe][0];
        }
    }
    expect_near(gap / whole, 0, 0.02, "the mean error");
    cr_expect_str_eq(kr_picture_attribute(&m, "keratin:u")->text, "(sin(theta_i) + 1) / 2");
    kr_picture forward = table("dual_forward"), backward = table("dual_backward");
    expect_near(look_up(&forward, 0.8, 0)[1] + look_up(&backward, 0.8, 0)[1],
                far_albedo(material, view_at(36.87)).total[1], 0.02, "a_f + a_b");
}

Test(fit, baked_ggx_albedo_is_that_of_an_uncompensated_mirror) {
    bake("{'type': 'openpbr'}");
    kr_picture ggx = table("ggx_albedo");
    probe p = make_probe(make_material("{'type': 'openpbr', 'base_metalness': 1, 'base_color': 1, "
                                       "'specular_roughness': 0.7, 'energy_compensation': false}"),
                         view_at(60), 0);
    expect_near(look_up(&ggx, 0.5, 0.7)[0], albedo(&p, 16384).total[0], 0.005, "mirror");
    expect_near(look_up(&ggx, 1, 0)[1], 0.04, 0.002, "smooth glass, head-on");
}
