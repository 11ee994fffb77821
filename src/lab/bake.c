/* Defines each baked table, fills it, and writes it as an EXR. docs/baking.md gives the layouts. */
#include "lab/bake.h"

#include "base/folder.h"
#include "base/guard.h"
#include "bsdf/hair/dual.h"
#include "bsdf/hair/marschner.h"
#include "bsdf/openpbr/albedo.h"
#include "bsdf/openpbr/openpbr_params.h"
#include "image/picture.h"
#include "lab/probe.h"
#include "lab/separable.h"

#include <string.h>

/* The tables' `keratin:format` attribute. */
enum { FORMAT_VERSION = 1 };

/* The largest width of a table, in texels. */
enum { MAX_SIZE = 4096 };

/* A material, and the data that its tables are computed from. */
typedef struct bake_state {
    kr_arena arena;
    const kr_material *material;
    kr_scattering_table scattering;
    /* The fitted M and N. It is not set if the material is exactly separable. */
    kr_separable separable;
    kr_dual dual;
    kr_fiber fiber;
    /* The specular index of refraction of an OpenPBR material. */
    float ior;
} bake_state;

/* The definition of one table. */
typedef struct table_spec {
    /* The file's name, without ".exr". */
    const char *name;
    /* Computes the texel at (u, v). It is NULL for the 3D table. */
    kr_float4 (*texel)(const bake_state *baker, int which, float u, float v);
    /* The argument that tells `texel` which lobe or quantity to compute. */
    int which;
    /* Descriptions of the axes, for the EXR's attributes. If `v` is NULL, the table has one row. */
    const char *u, *v;
    /* A description of the third axis. Only the 3D table has one. */
    const char *w;
    /* A description of the channels, for the EXR's attributes. */
    const char *channels;
} table_spec;

/* Returns whether the material is exactly a product of M and N, so that those need no fit. */
static bool is_separable(const kr_material *material) {
    return material->model == &kr_hair_marschner && !(material->traits & KR_IS_ELLIPTICAL);
}

/* Sets up the Marschner model for a viewer at the inclination theta_o. */
static const kr_far_field_state *setup_marschner(const bake_state *baker, float sin_theta_o,
                                                 kr_bsdf_state *state) {
    kr_shape_point point = kr_probe_point(baker->material, 0);
    kr_far_field_setup_fiber(baker->material->data, &baker->fiber, &point,
                             kr_vec(sin_theta_o, 0, kr_complement(sin_theta_o)), state);
    return (const kr_far_field_state *)state;
}

/* Returns the longitudinal scattering functions M of R, TT and TRT, and cos(theta_d) in alpha
 * (Marschner et al. 2003, "Light Scattering from Human Hair Fibers"). */
static kr_float4 marschner_m(const bake_state *baker, int which, float u, float v) {
    (void)which;
    kr_bsdf_state state;
    kr_angle theta_i = {2 * u - 1, kr_complement(2 * u - 1)};
    kr_angle theta_o = {2 * v - 1, kr_complement(2 * v - 1)};
    kr_float4 m = is_separable(baker->material)
                      ? kr_marschner_m(setup_marschner(baker, theta_o.sin, &state), theta_i)
                      : kr_separable_m(&baker->separable, theta_i, theta_o);
    m[3] = kr_cos_theta_d(theta_i, theta_o);
    return m;
}

static kr_float4 opaque(kr_rgb value) {
    value[3] = 1;
    return value;
}

/* Returns one lobe's azimuthal scattering function N. */
static kr_float4 marschner_n(const bake_state *baker, int lobe, float u, float v) {
    if (!is_separable(baker->material))
        return opaque(kr_lut_sample(&baker->separable.n[lobe], u, v, 0));
    kr_bsdf_state state;
    kr_rgb lobes[3];
    kr_marschner_n(setup_marschner(baker, 0, &state), v, KR_PI * u, lobes);
    return opaque(lobes[lobe]);
}

/* The quantities of dual scattering that `dual_moment` computes. */
enum { FORWARD, FORWARD_VARIANCE, BACKWARD, BACKSCATTER, BACKSCATTER_SHIFT, BACKSCATTER_VARIANCE };

/* Returns one of the averaged quantities of Zinke et al. 2008, "Dual Scattering Approximation for
 * Fast Multiple Scattering in Hair". */
static kr_float4 dual_moment(const bake_state *baker, int which, float u, float v) {
    (void)v;
    kr_dual_albedos albedos = kr_dual_albedos_at(baker->dual.tables, u, baker->fiber.absorption);
    kr_lobe_shape shape = kr_fiber_shape(baker->dual.hair.data, &baker->fiber);
    kr_mean_lobe forward = kr_dual_mean_lobe(albedos.forward, shape),
                 backward = kr_dual_mean_lobe(albedos.backward, shape);
    kr_mean_lobe back = kr_dual_backscatter(forward, backward);
    const kr_rgb moments[] = {forward.albedo, forward.variance, backward.albedo,
                              back.albedo,    back.shift,       back.variance};
    return opaque(moments[which]);
}

/* Returns dual scattering's N^G: one lobe's N for light that is spread over the forward half. */
static kr_float4 dual_spread(const bake_state *baker, int lobe, float u, float v) {
    kr_dual_albedos albedos = kr_dual_albedos_at(baker->dual.tables, v, baker->fiber.absorption);
    kr_rgb value = {0};
    for (int c = 0; c < 3; c++)
        value[c] = albedos.forward[c][lobe] + albedos.backward[c][lobe];
    return opaque(value * kr_dual_azimuthal_at(baker->dual.tables, v, KR_PI * u)[lobe]);
}

/* Returns GGX's directional albedo as a mirror and as a dielectric, and the mirror's hemispherical
 * average, which is integrated by the midpoint rule. `u` is n . v, and `v` is the roughness. */
static kr_float4 ggx_albedo(const bake_state *baker, int which, float u, float v) {
    (void)which;
    enum { STEPS = 32 };
    float mean = 0;
    for (int i = 0; i < STEPS; i++) {
        float cosine = ((float)i + 0.5F) / STEPS;
        mean += kr_ggx_mirror_albedo(cosine, v) * cosine * (2.F / STEPS);
    }
    kr_dielectric_rows dielectric = kr_dielectric_rows_at(v, baker->ior);
    return (kr_float4){kr_ggx_mirror_albedo(u, v), kr_dielectric_reflected_albedo(&dielectric, u),
                       mean, 1};
}

#define PHI "abs(phi) / pi"
#define COS_D "cos(theta_d)"

static const table_spec HAIR_TABLES[] = {
    {"marschner_m", marschner_m, 0, "(sin(theta_i) + 1) / 2", "(sin(theta_o) + 1) / 2", NULL,
     "M_R, M_TT, M_TRT, cos(theta_d)"},
    {"marschner_n_r", marschner_n, KR_R, PHI, COS_D, NULL, "N_R"},
    {"marschner_n_tt", marschner_n, KR_TT, PHI, COS_D, NULL, "N_TT"},
    {"marschner_n_trt", marschner_n, KR_TRT, PHI, COS_D, NULL, "N_TRT"},
    {"dual_forward", dual_moment, FORWARD, "cos(theta)", NULL, NULL, "a_f"},
    {"dual_forward_variance", dual_moment, FORWARD_VARIANCE, "cos(theta)", NULL, NULL, "beta_f^2"},
    {"dual_backward", dual_moment, BACKWARD, "cos(theta)", NULL, NULL, "a_b"},
    {"dual_backscatter", dual_moment, BACKSCATTER, COS_D, NULL, NULL, "A_b"},
    {"dual_backscatter_shift", dual_moment, BACKSCATTER_SHIFT, COS_D, NULL, NULL, "Delta_b"},
    {"dual_backscatter_variance", dual_moment, BACKSCATTER_VARIANCE, COS_D, NULL, NULL,
     "sigma_b^2"},
    {"dual_n_r", dual_spread, KR_R, PHI, COS_D, NULL, "N^G_R"},
    {"dual_n_tt", dual_spread, KR_TT, PHI, COS_D, NULL, "N^G_TT"},
    {"dual_n_trt", dual_spread, KR_TRT, PHI, COS_D, NULL, "N^G_TRT"},
    {"dual_n_residual", dual_spread, KR_RESIDUAL, PHI, COS_D, NULL, "N^G_residual"},
    {"scattering", NULL, 0, "(1 + sign(x) sqrt(abs(x) / pi)) / 2, where x = theta_i + theta_o", PHI,
     "theta_o / pi + 0.5", "S"},
    {0}};

static const table_spec SURFACE_TABLES[] = {
    {"ggx_albedo", ggx_albedo, 0, "n . v", "roughness", NULL,
     "mirror albedo, dielectric albedo, mirror albedo over all views"},
    {0}};

static void fill_from_function(const bake_state *baker, const table_spec *spec, const kr_lut *lut) {
    for (int y = 0; y < lut->height; y++)
        for (int x = 0; x < lut->width; x++)
            *kr_lut_texel(lut, x, y, 0) = spec->texel(
                baker, spec->which, kr_lut_center(x, lut->width), kr_lut_center(y, lut->height));
}

static void fill_with_sum_of_lobes(const kr_scattering_table *table, const kr_lut *lut) {
    const kr_lut *lobes = table->lobes;
    for (size_t i = 0; i < (size_t)lut->width * (size_t)lut->height * (size_t)lut->depth; i++)
        lut->texels[i] =
            opaque(lobes[KR_R].texels[i] + lobes[KR_TT].texels[i] + lobes[KR_TRT].texels[i]);
}

/* Fills one table and writes it to `path`. The slices of a 3D table are stacked vertically. */
static kr_status write_texture(bake_state *baker, const table_spec *spec, int size,
                               const char *path, kr_error *error) {
    kr_lut lut = spec->w ? baker->scattering.lobes[0] : (kr_lut){size, spec->v ? size : 1, 1, NULL};
    int rows = lut.height * lut.depth;
    kr_picture picture;
    KR_TRY(kr_picture_alloc(&picture, (kr_window){0, 0, lut.width, rows, lut.width, rows}, 4,
                            &baker->arena, error));
    lut.texels = (kr_float4 *)picture.pixels;
    if (spec->w)
        fill_with_sum_of_lobes(&baker->scattering, &lut);
    else
        fill_from_function(baker, spec, &lut);
    /* The number of attributes at the end of the list that only the 3D table has. */
    enum { ONLY_IN_3D = 2 };
    const kr_attribute attributes[] = {
        {"keratin:format", NULL, FORMAT_VERSION},
        {"keratin:table", spec->name, 0},
        {"keratin:u", spec->u, 0},
        {"keratin:v", spec->v ? spec->v : "none", 0},
        {"keratin:texels",
         spec->w ? "u = (x + 0.5) / width, v = (y + 0.5) / rows, w = (slice + 0.5) / slices, with "
                   "slices of rows = height / slices, from the top left"
                 : "u = (x + 0.5) / width, v = (y + 0.5) / height, from the top left",
         0},
        {"keratin:channels", spec->channels, 0},
        {"keratin:w", spec->w, 0},
        {"keratin:slices", NULL, lut.depth}};
    picture.attributes = attributes;
    picture.attribute_count = KR_COUNT(attributes) - (spec->w ? 0 : ONLY_IN_3D);
    KR_TRY(kr_picture_write(&picture, path, &(kr_encoding){0}, error));
    kr_arena_release(&baker->arena, picture.pixels);
    return KR_OK;
}

bool kr_can_bake(const kr_bsdf_model *model) {
    return model->setup_fiber || strcmp(model->table.name, "openpbr") == 0;
}

static kr_status check_material(const kr_material *material, kr_error *error) {
    if (kr_can_bake(material->model))
        return KR_OK;
    return kr_fail(error, NULL, "only physical hair and openpbr have tables to bake; %s is %s",
                   material->model->table.name,
                   material->traits & KR_ADDS_MULTIPLE_SCATTERING
                       ? "computed from the tables of its \"hair\", so bake that material"
                       : "a shader, which an engine evaluates as it is");
}

/* Computes the data that the tables share. */
static kr_status prepare(bake_state *baker, int size, kr_error *error) {
    const kr_material *material = baker->material;
    if (!material->model->is_fiber) {
        baker->ior = kr_input_scalar(&((const kr_openpbr_params *)material->data)->specular_ior,
                                     kr_probe_point(material, 0).uv);
        return KR_OK;
    }
    baker->fiber = kr_baked_fiber(material);
    KR_TRY(kr_scattering_table_build(material, size, &baker->arena, &baker->scattering, error));
    if (!is_separable(material))
        KR_TRY(kr_separable_fit(&baker->scattering, &baker->arena, &baker->separable, error));
    return kr_dual_prepare(material, &(kr_dual_params){0}, &baker->arena, &baker->dual, error);
}

/* Returns the path of a table's file, or NULL if memory runs out. */
static const char *path_of(const table_spec *spec, const char *folder, kr_arena *arena) {
    return kr_arena_format(arena, "%s/%s.exr", folder, spec->name);
}

/* Creates the folder, and fails if a table would overwrite an input. */
static kr_status check_outputs(const table_spec *specs, const kr_file_list *inputs,
                               const char *folder, kr_error *error) {
    kr_guard guard = {0};
    kr_status status = kr_folder_make(folder, error);
    for (size_t i = 0; i < inputs->paths.count && status == KR_OK; i++)
        status = kr_guard_add_input(&guard, inputs->paths.items[i], KR_ROLE_INPUT, error);
    for (const table_spec *spec = specs; spec->name && status == KR_OK; spec++) {
        const char *path = path_of(spec, folder, &guard.arena);
        status = path ? kr_guard_add_output(&guard, path, error) : kr_fail_memory(error);
    }
    kr_arena_free(&guard.arena);
    return status;
}

kr_status kr_bake(const kr_material *material, const kr_file_list *inputs, int size,
                  const char *folder, FILE *list, kr_error *error) {
    if (size < 2 || size > MAX_SIZE)
        return kr_fail(error, NULL, "the size must be 2 to %d, not %d", MAX_SIZE, size);
    const table_spec *specs = material->model->is_fiber ? HAIR_TABLES : SURFACE_TABLES;
    KR_TRY(check_material(material, error));
    KR_TRY(check_outputs(specs, inputs, folder, error));
    bake_state baker = {.material = material};
    kr_status status = prepare(&baker, size, error);
    for (const table_spec *spec = specs; spec->name && status == KR_OK; spec++) {
        const char *path = path_of(spec, folder, &baker.arena);
        status = path ? write_texture(&baker, spec, size, path, error) : kr_fail_memory(error);
        if (status == KR_OK)
            fprintf(list, "%s\n", path);
    }
    kr_arena_free(&baker.arena);
    return status;
}
