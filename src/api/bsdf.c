/* The public calls that evaluate, plot, fit and bake one material. */
#include "api/handles.h"
#include "import/json/dependencies.h"
#include "lab/bake.h"
#include "lab/bake_error.h"
#include "lab/fit.h"
#include "lab/plot.h"
#include "lab/probe.h"
#include "scene/place.h"

#include <stdlib.h>

_Static_assert(KR_BSDF_MAX_LOBES >= KR_MAX_LOBES, "callers size their arrays by this");

struct kr_bsdf {
    kr_arena arena;
    kr_material material;
    bool varies;            /* from place to place */
    kr_dependencies inputs; /* the files that it was made from, which a bake must not replace */
};

static kr_status load(const kr_document *document, kr_bsdf *bsdf, kr_error *error) {
    bsdf->inputs = kr_dependencies_start(&bsdf->arena);
    KR_TRY(kr_file_list_add(&bsdf->inputs.files, document->path, error));
    KR_TRY(kr_dependencies_add(&bsdf->inputs, document, error));
    return kr_probe_load(document, &bsdf->arena, &bsdf->material, &bsdf->varies, error);
}

kr_status kr_bsdf_create(const kr_scene *material, kr_bsdf **bsdf, kr_error *error) {
    KR_REQUIRE_RESULT(bsdf, material);
    *bsdf = calloc(1, sizeof **bsdf);
    if (!*bsdf)
        return kr_fail_memory(error);
    kr_status status = load(&material->document, *bsdf, error);
    if (status != KR_OK) {
        kr_bsdf_free(*bsdf);
        *bsdf = NULL;
    }
    return status;
}

bool kr_bsdf_varies(const kr_bsdf *bsdf) {
    return bsdf && bsdf->varies;
}

const char *kr_bsdf_lobe_name(const kr_bsdf *bsdf, int lobe) {
    if (!bsdf)
        return NULL;
    const char *const *names = bsdf->material.model->lobe_names;
    for (int i = 0; names[i]; i++)
        if (i == lobe)
            return names[i];
    return NULL;
}

static void to_doubles(kr_float4 value, double out[3]) {
    for (int c = 0; c < 3; c++)
        out[c] = value[c];
}

/* Normalises a caller's direction, and refuses one that is zero or not finite. */
static kr_status read_direction(const double v[3], kr_vec3 *direction, kr_error *error) {
    kr_dvec3 wide = {v[0], v[1], v[2]};
    if (!(kr_dlength(wide) > 0 && isfinite(kr_dlength(wide))))
        return kr_fail(error, NULL, "%g, %g, %g is not a direction", v[0], v[1], v[2]);
    *direction = kr_narrow(kr_dnormalize(wide));
    return KR_OK;
}

kr_status kr_bsdf_eval(const kr_bsdf *bsdf, const double wo[3], const double wi[3], double h,
                       double lobes[][3], kr_error *error) {
    KR_REQUIRE(bsdf, wo, wi, lobes);
    kr_vec3 to_viewer, to_light;
    KR_TRY(read_direction(wo, &to_viewer, error));
    KR_TRY(read_direction(wi, &to_light, error));
    if (!(fabs(h) <= 1))
        return kr_fail(error, NULL, "h must be -1 to 1, not %g", h);
    kr_bsdf_value value = kr_probe_eval(&bsdf->material, to_viewer, to_light, (float)h);
    for (int lobe = 0; bsdf->material.model->lobe_names[lobe]; lobe++)
        to_doubles(value.lobes[lobe], lobes[lobe]);
    return KR_OK;
}

kr_status kr_bsdf_eval_many(const kr_bsdf *bsdf, size_t count, const double *wo, const double *wi,
                            const double *h, double *lobes, kr_error *error) {
    KR_REQUIRE(bsdf, wo, wi, h, lobes);
    size_t lobe_count = 0;
    while (bsdf->material.model->lobe_names[lobe_count])
        lobe_count++;
    for (size_t i = 0; i < count; i++) {
        kr_status status = kr_bsdf_eval(bsdf, wo + 3 * i, wi + 3 * i, h[i],
                                        (double(*)[3])lobes + lobe_count * i, error);
        if (status != KR_OK) {
            kr_error_set_place(error, "%zu", i);
            return status;
        }
    }
    return KR_OK;
}

void kr_bsdf_test_case(const kr_bsdf *bsdf, size_t seed, size_t index, double wo[3], double wi[3],
                       double *h) {
    if (!bsdf || !wo || !wi || !h)
        return;
    kr_probe_case c = kr_probe_case_at(&bsdf->material, seed, index);
    to_doubles(c.wo, wo);
    to_doubles(c.wi, wi);
    *h = c.h;
}

kr_status kr_bsdf_albedo(const kr_bsdf *bsdf, double cosine, double reflectance[3],
                         double transmittance[3], kr_error *error) {
    KR_REQUIRE(bsdf, reflectance, transmittance);
    if (!(cosine > 0 && cosine <= 1))
        return kr_fail(error, NULL, "a cosine must be above 0, up to 1, not %g", cosine);
    kr_rgb above, below;
    kr_probe_albedo(&bsdf->material, (float)cosine, &above, &below);
    to_doubles(above, reflectance);
    to_doubles(below, transmittance);
    return KR_OK;
}

kr_status kr_bsdf_plot(const kr_bsdf *const *bsdfs, const char *const *names, size_t count,
                       double view, char **svg, kr_error *error) {
    KR_REQUIRE_RESULT(svg, bsdfs, names);
    kr_plot_series materials[KR_MAX_PLOT_SERIES];
    for (size_t i = 0; i < count && i < KR_MAX_PLOT_SERIES; i++) {
        KR_REQUIRE(bsdfs[i], names[i]);
        materials[i] = (kr_plot_series){names[i], &bsdfs[i]->material};
    }
    kr_text text;
    KR_TRY(kr_text_start(&text, error));
    return kr_text_finish(&text, kr_plot(materials, count, view, text.stream, error), svg, error);
}

kr_status kr_bsdf_fit(const kr_bsdf *reference, kr_scene *material, const char *const *fixed,
                      double errors[2], char **json, kr_error *error) {
    KR_REQUIRE_RESULT(json, reference, material, errors);
    kr_fit_errors found;
    KR_TRY(kr_fit(&reference->material, &material->document, fixed, &found, error));
    errors[0] = found.before;
    errors[1] = found.after;
    return kr_scene_to_json(material, NULL, json, error);
}

kr_status kr_bsdf_bake(const kr_bsdf *bsdf, int size, const char *folder, char **paths,
                       kr_error *error) {
    KR_REQUIRE_RESULT(paths, bsdf, folder);
    kr_text text;
    KR_TRY(kr_text_start(&text, error));
    kr_status status =
        kr_bake(&bsdf->material, &bsdf->inputs.files, size, folder, text.stream, error);
    return kr_text_finish(&text, status, paths, error);
}

kr_status kr_bsdf_measure_tables(const kr_bsdf *bsdf, const char *folder, char **summary,
                                 kr_error *error) {
    KR_REQUIRE_RESULT(summary, bsdf, folder);
    const kr_material *material = &bsdf->material;
    kr_bake_errors errors = {0};
    if (material->model->setup_fiber)
        KR_TRY(kr_bake_errors_measure(material, folder, &errors, error));
    kr_text text;
    KR_TRY(kr_text_start(&text, error));
    if (material->model->setup_fiber)
        kr_bake_errors_print(material, &errors, text.stream);
    return kr_text_finish(&text, KR_OK, summary, error);
}

void kr_bsdf_free(kr_bsdf *bsdf) {
    if (bsdf)
        kr_arena_free(&bsdf->arena);
    free(bsdf);
}
