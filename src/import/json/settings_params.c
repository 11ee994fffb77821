/* The keys of the film and the renderer. */
#include "bsdf/hair/dual.h"
#include "image/color.h"
#include "image/tone_map_key.h"
#include "import/json/tables.h"

#define FILM(...) KR_KEY(kr_film_params, __VA_ARGS__)
#define RENDER(...) KR_KEY(kr_render_params, __VA_ARGS__)

/* Reads a crop's four edges, in whole pixels. Edges that were interpolated between keyframes are
 * rounded. */
static kr_status read_crop(const kr_reader *reader, const kr_param *param, const cJSON *node,
                           void *field) {
    double *edges = field;
    KR_TRY(kr_read_numbers(reader, param, node, 4, false, edges));
    for (int i = 0; i < 4; i++)
        if (kr_json_is_interpolated(node))
            edges[i] = round(edges[i]);
        else if (edges[i] != floor(edges[i]))
            return kr_reader_fail(reader, node, "a crop is in whole pixels, not %g", edges[i]);
    return KR_OK;
}

static const kr_type kr_type_crop = {.name = "[x0, y0, x1, y1]",
                                     .expected = "[x0, y0, x1, y1]",
                                     .schema = KR_SCHEMA_LIST("{\"type\": \"integer\"}", 4, 4),
                                     .unset_size = 4 * sizeof(double),
                                     .read = read_crop};

static const char *const FILTERS[] = {"box", "gaussian", "blackman_harris", "center", NULL};

static const char *const AOVS[] = {
    "hair_lobes", "surface_lobes", "dual_scattering", "lights",  "variance", "samples",
    "depth",      "normal",        "albedo",          "tangent", "h",        "root_to_tip",
    "strand_id",  "hair_coverage", "shadow_strands",  NULL};
_Static_assert(KR_COUNT(AOVS) == KR_AOV_COUNT + 1, "one name for each kr_aov");

static const kr_param film_rows[] = {
    {FILM(width, integer, "512", "The width of the image, before any `crop`."),
     .range = {1, KR_MAX_IMAGE_SIDE, false}, .unit = "pixels"},
    {FILM(height, integer, "512", "The height of the image, before any `crop`."),
     .range = {1, KR_MAX_IMAGE_SIDE, false}, .unit = "pixels"},
    {FILM(filter, choice, "\"blackman_harris\"",
          "The pixel filter, which weights the light around each pixel's centre for antialiasing. "
          "`center` samples only the centre of the pixel, as a rasteriser does."),
     .choices = FILTERS},
    {FILM(filter_radius, number, NULL,
          "The radius of the pixel filter. The default is 0.5 for `box`, and 1.5 for the other "
          "filters. For `gaussian`, the radius is three standard deviations."),
     .range = {0, 16, false}, .unit = "pixels"},
    {FILM(crop, crop, NULL,
          "The region of the image to render: the pixels with x0 <= x < x1 and y0 <= y < y1, "
          "counted from the top left corner. By default, the whole image is rendered."),
     .range = {0, KR_MAX_IMAGE_SIDE, false}, .unit = "pixels"},
    {FILM(transparent, boolean, "false",
          "Set this to true for a transparent background, with an alpha of 0. The environment "
          "still lights the scene.")},
    {FILM(half, boolean, "false",
          "Set this to true to store the EXR's colour channels as 16-bit half floats instead of "
          "32-bit floats. Values are then clamped to 65504.")},
    {FILM(exposure, number, "0",
          "The exposure of PNG and JPEG output. Each stop doubles the brightness. It does not "
          "change the pixels of an EXR, which are always in nits."),
     .range = {-64, 64, false}, .unit = "stops"},
    {FILM(ev100, number, NULL,
          "The exposure of PNG and JPEG output, given as a camera's exposure value at ISO 100. A "
          "luminance of 1.2 times 2^`ev100` nits becomes white. The `exposure` key applies on top "
          "of it."),
     .range = {-32, 32, false}},
    {FILM(tone_map, tone_map, "\"none\"",
          "The [tone map](tone-maps.md) (view transform) for PNG and JPEG output: `none`, "
          "`filmic`, `aces`, `aces2`, `unreal`, `agx`, `pbr_neutral`, the path of a `.cube` LUT, "
          "or an OpenColorIO view written as `DISPLAY/VIEW`.")},
    {FILM(aovs, choices, "[]",
          "The [AOVs](layers.md) (render passes) to add to the EXR as extra layers."),
     .choices = AOVS},
    {FILM(shadow_light, string, NULL,
          "The name of the light for the `shadow_strands` AOV, which counts the strands between "
          "each point and that light. The default is the scene's first light.")},
    {0}};

/* Adds `ev100` to the exposure, sets `crop` to the whole frame if none was given, and checks the
 * crop. */
static kr_status check_film(const kr_reader *reader, const cJSON *node, void *values) {
    kr_film_params *film = values;
    double *crop = film->crop, width = (double)film->width, height = (double)film->height;
    film->exposure += kr_stops_of_ev100(film->ev100);
    if (!kr_is_set(crop[0])) {
        crop[0] = crop[1] = 0;
        crop[2] = width;
        crop[3] = height;
    }
    if (crop[0] >= crop[2] || crop[1] >= crop[3] || crop[2] > width || crop[3] > height)
        return kr_reader_fail(reader, kr_json_get(node, "crop"),
                              "[x0, y0, x1, y1] must have x0 < x1 <= %g and y0 < y1 <= %g", width,
                              height);
    if ((crop[2] - crop[0]) * (crop[3] - crop[1]) > KR_MAX_IMAGE_PIXELS)
        return kr_reader_fail(reader, node, "the limit is %d pixels at a time; use \"crop\"",
                              KR_MAX_IMAGE_PIXELS);
    return KR_OK;
}

const kr_table kr_film_table = {
    .name = "film",
    .help = "The keys under `film` set the output image's resolution, pixel filter and encoding.",
    .size = sizeof(kr_film_params),
    .params = film_rows,
    .check = check_film};

static const char *const DUAL_METHODS[] = {"rays", "grid", NULL};

static const kr_param dual_rows[] = {
    {KR_KEY(kr_dual_settings, method, choice, "\"rays\"",
            "The method that finds global multiple scattering. `rays` intersects every strand "
            "along the shadow ray, and `grid` reads a voxel grid of the hair's density."),
     .choices = DUAL_METHODS},
    {KR_KEY(kr_dual_settings, voxels, integer, "128",
            "The resolution of the voxel grid that the `grid` method uses, as the number of cells "
            "along its longest side."),
     .range = {1, 512, false}},
    {0}};

static const kr_table dual_table = {.name = "dual_scattering",
                                    .help = "The keys under `render.dual_scattering` set up the "
                                            "[dual scattering integrator](dual-scattering.md).",
                                    .size = sizeof(kr_dual_settings),
                                    .params = dual_rows,
                                    .base = &kr_dual_params_table};

static const char *const INTEGRATORS[] = {"path", "dual_scattering", "direct", "realtime", NULL};
static const char *const QUALITIES[] = {"reference", "fast", NULL};
static const char *const STRATEGIES[] = {"mis", "light", "bsdf", NULL};

static const kr_param render_rows[] = {
    {RENDER(integrator, choice, "\"path\"",
            "The rendering algorithm. `path` is unbiased path tracing. `dual_scattering` is a "
            "[fast approximation](dual-scattering.md) of multiple scattering in hair. `direct` "
            "computes only direct lighting, with a single bounce. `realtime` draws hair [as a game "
            "engine does](hair-pass.md)."),
     .choices = INTEGRATORS},
    {RENDER(quality, choice, "\"reference\"",
            "`reference` uses only unbiased techniques. [`fast`](performance.md#fast-quality) "
            "renders dense hair sooner, with less than 1% of bias: after a path bounces between "
            "strands, its light samples use a BSDF that is averaged across the strand's width."),
     .choices = QUALITIES},
    {RENDER(samples, integer, "64",
            "The number of samples per pixel. Powers of two give the least noise for their cost."),
     .range = {1, KR_MAX_SAMPLES, false}},
    {RENDER(noise_target, number, NULL,
            "The noise threshold that turns on [adaptive sampling](sampling.md). Each tile of "
            "pixels stops when its noise is below this value, or when it reaches `samples`. A "
            "noise of 0.01 is barely visible."),
     .range = {1e-6, 1, false}},
    {RENDER(min_samples, integer, NULL,
            "The minimum number of samples per pixel with adaptive sampling, which makes sure that "
            "thin strands are not missed. The default is 1 / `noise_target`, and at least 16."),
     .range = {4, KR_MAX_SAMPLES, false}},
    {RENDER(denoise, boolean, "false",
            "Set this to true to [denoise](sampling.md#denoising) the image with Intel Open Image "
            "Denoise. The EXR keeps the noisy image in the layer `raw`.")},
    {RENDER(seed, integer, "0",
            "The random seed of the render. Renders with different seeds have independent noise."),
     .range = KR_NOT_NEGATIVE},
    {RENDER(max_bounces, integer, NULL,
            "The maximum number of bounces in a path (the ray depth), which is unlimited by "
            "default. 0 shows only lights and emissive surfaces, and 1 adds direct lighting. A "
            "whole random walk of subsurface scattering counts as one bounce."),
     .range = {0, 1 << 30, false}},
    {RENDER(strategy, choice, "\"mis\"",
            "The way in which paths find lights. `mis` combines light sampling and BSDF sampling "
            "by multiple importance sampling. `light` and `bsdf` use only one of the two, to test "
            "a material model. Delta lights, such as point lights, are always found by light "
            "sampling."),
     .choices = STRATEGIES},
    {RENDER(
        plain, boolean, "false",
        "Set this to true to test the renderer without [the techniques that lower its "
        "noise](performance.md#what-makes-it-fast), such as the pilot pass, splitting, the light "
        "tree and Dwivedi sampling. It also turns off the approximation of `fast` quality.")},
    {RENDER(shadows, boolean, "true",
            "Set this to false to turn off shadows, so that light passes through all objects. Only "
            "the `direct` integrator allows that.")},
    {RENDER(dual_scattering, section, "{}", "The settings of the `dual_scattering` integrator."),
     .table = &dual_table},
    {RENDER(realtime, section, "{}", "The settings of the `realtime` integrator."),
     .table = &kr_realtime_table},
    {0}};

/* The lower bound on the default of "min_samples". */
enum { MIN_ADAPTIVE_SAMPLES = 16 };

/* Checks the rules that involve several render keys, and derives the default of "min_samples". */
static kr_status check_render(const kr_reader *reader, const cJSON *node, void *values) {
    kr_render_params *params = values;
    KR_TRY(kr_reader_require(reader, node, "min_samples", "noise_target"));
    if (params->min_samples < 0 && kr_is_set(params->noise_target))
        params->min_samples = (int64_t)fmax(ceil(1 / params->noise_target), MIN_ADAPTIVE_SAMPLES);
    bool is_realtime = params->integrator == KR_INTEGRATOR_REALTIME;
    if (is_realtime && params->strategy != KR_STRATEGY_MIS)
        return kr_reader_fail(reader, kr_json_get(node, "strategy"),
                              "the integrator \"realtime\" has only the strategy \"mis\"");
    if (!is_realtime && kr_json_get(node, "realtime") && !kr_json_get(node, "integrator"))
        kr_warn(reader->options,
                "%s: render.realtime has no effect unless render.integrator is \"realtime\"",
                reader->document->path);
    const cJSON *shadows = kr_json_get(node, "shadows");
    if (!params->shadows && is_realtime)
        return kr_reader_fail(reader, shadows,
                              "to turn off the hair's shadows under the integrator \"realtime\", "
                              "set render.realtime.shadows.type to \"none\"");
    if (!params->shadows && params->integrator != KR_INTEGRATOR_DIRECT)
        return kr_reader_fail(reader, shadows,
                              "only the integrator \"direct\" can render without shadows");
    if (!params->shadows && params->strategy == KR_STRATEGY_BSDF)
        return kr_reader_fail(reader, shadows,
                              "the strategy \"bsdf\" cannot render without shadows");
    return KR_OK;
}

const kr_table kr_render_table = {
    .name = "render",
    .help = "The keys under `render` control how light is traced. The defaults give an unbiased "
            "image, with no clamping and no bounce limit.",
    .size = sizeof(kr_render_params),
    .params = render_rows,
    .check = check_render};
