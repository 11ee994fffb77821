/* The keys of the realtime integrator. Each part has one table for all its types, so that changing
 * only the type, as a sweep does, leaves a valid scene. */
#include "bsdf/hair/dual.h"
#include "import/json/tables.h"

/* The defaults of `shadows.resolution`, and its limit for a voxel grid. */
enum { MAP_RESOLUTION = 512, VOXEL_RESOLUTION = 128, MAX_VOXEL_RESOLUTION = 1024 };

#define SHADOWS(...) KR_KEY(kr_shadows_params, __VA_ARGS__)

static const char *const SHADOW_TYPES[] = {"exact",  "none", "shadow_map", "deep_opacity_map",
                                           "voxels", NULL};

static const kr_param shadows_rows[] = {
    {SHADOWS(type, choice, "\"exact\"",
             "The method that finds the hair's shadow. `exact` traces rays. `shadow_map` estimates "
             "the strand count from the depth behind the nearest hair, as TressFX does. "
             "`deep_opacity_map` stores it in layers (Yuksel and Keyser 2008). `voxels` marches "
             "through a grid of density, as Unreal does."),
     .choices = SHADOW_TYPES},
    {SHADOWS(resolution, integer, NULL,
             "The number of texels across each light's map, which is 512 by default. For `voxels`, "
             "it is the number of voxels along the grid's longest side: 128 by default, and at "
             "most 1024."),
     .range = {1, 8192, false}},
    {SHADOWS(layers, integer, "4", "The number of layers in a deep opacity map."),
     .range = {1, KR_MAX_OPACITY_LAYERS, false}},
    {SHADOWS(depth, number, NULL,
             "The thickness of all the layers of a deep opacity map together. The last layer also "
             "takes any hair beyond it. The default is the radius of the hair's bounds."),
     .range = KR_POSITIVE, .unit = "units"},
    {SHADOWS(layer_exponent, number, "3",
             "Spaces the layers of a deep opacity map: layer k of n ends at `depth` times (k / n) "
             "to this power. With 1, the layers are equally thick."),
     .range = {1, 8, false}},
    {SHADOWS(strand_spacing, number, NULL,
             "The depth behind the nearest hair that a shadow map counts as one strand. By "
             "default, it is measured from the hair for each light."),
     .range = KR_POSITIVE, .unit = "units"},
    {SHADOWS(filter_radius, number, "1",
             "The radius of the tent filter with which a map is read. 1 is bilinear filtering, and "
             "a larger radius softens the shadow."),
     .range = {1, 8, false}, .unit = "texels"},
    {SHADOWS(
         bias, number, "0",
         "The distance by which a point is moved toward the light before its shadow is read, "
         "in texels or voxels. It lightens the shadow that a strand or a card casts on itself."),
     .range = {0, 32, false}},
    {SHADOWS(density, number, "1",
             "Multiplies the strand count of a map or a voxel grid. A lower density gives lighter "
             "shadows."),
     .range = {0, 10, false}},
    {0}};

static kr_status check_shadows(const kr_reader *reader, const cJSON *node, void *values) {
    kr_shadows_params *params = values;
    bool is_grid = params->type == KR_SHADOWS_VOXELS;
    if (params->resolution < 0)
        params->resolution = is_grid ? VOXEL_RESOLUTION : MAP_RESOLUTION;
    if (is_grid && params->resolution > MAX_VOXEL_RESOLUTION)
        return kr_reader_fail(reader, kr_json_get(node, "resolution"),
                              "a voxel grid has at most %d voxels along a side",
                              MAX_VOXEL_RESOLUTION);
    return KR_OK;
}

static const kr_table shadows_table = {
    .name = "shadows",
    .help = "The keys under `render.realtime.shadows` set the hair's "
            "[self-shadowing](hair-pass.md#self-shadowing).",
    .size = sizeof(kr_shadows_params),
    .params = shadows_rows,
    .check = check_shadows};

static const char *const MULTIPLE_TYPES[] = {"shader", "none", "dual_scattering", NULL};

static const kr_param multiple_rows[] = {
    {KR_KEY(kr_multiple_scattering_params, type, choice, "\"shader\"",
            "The approximation of light that scatters between strands. `shader` keeps a real-time "
            "shader's own term, which physical hair does not have. `none` drops that term, and "
            "`dual_scattering` replaces it, using the strand count of the shadows."),
     .choices = MULTIPLE_TYPES},
    {0}};

static const kr_table multiple_table = {
    .name = "multiple_scattering",
    .help = "The keys under `render.realtime.multiple_scattering` set the hair's [multiple "
            "scattering](hair-pass.md#multiple-scattering).",
    .size = sizeof(kr_multiple_scattering_params),
    .params = multiple_rows,
    .base = &kr_dual_params_table};

static const char *const SKY_TYPES[] = {"exact", "spherical_harmonics", "directions", NULL};

static const kr_param sky_rows[] = {
    {KR_KEY(kr_sky_params, type, choice, "\"exact\"",
            "The way in which environment lights reach the hair. `exact` integrates over the sky. "
            "`spherical_harmonics` turns it into one light for each point, as Unreal does. "
            "`directions` turns it into a few distant lights."),
     .choices = SKY_TYPES},
    {KR_KEY(kr_sky_params, directions, integer, "16",
            "The number of directions that stand for a sky. They are the lights of the type "
            "`directions`, and the directions in which a sky's shadows are mapped or averaged."),
     .range = {1, KR_MAX_SKY_DIRECTIONS, false}},
    {KR_KEY(kr_sky_params, intensity, number, "1", "Multiplies the light of an approximate sky."),
     .range = {0, 10, false}},
    {KR_KEY(kr_sky_params, widening, number, "1",
            "Multiplies the amount by which an approximate sky widens the hair's highlights."),
     .range = {0, 10, false}},
    {0}};

static const kr_table sky_table = {
    .name = "sky",
    .help =
        "The keys under `render.realtime.sky` set how [the sky](hair-pass.md#sky-and-area-lights) "
        "lights the hair.",
    .size = sizeof(kr_sky_params),
    .params = sky_rows};

static const char *const AREA_LIGHT_TYPES[] = {"exact", "point", NULL};

static const kr_param area_lights_rows[] = {
    {KR_KEY(kr_area_lights_params, type, choice, "\"exact\"",
            "The way in which lights that have a size reach the hair. `exact` integrates over "
            "them. `point` puts each light at its centre, and widens the highlights instead."),
     .choices = AREA_LIGHT_TYPES},
    {KR_KEY(kr_area_lights_params, widening, number, "1",
            "Multiplies the amount by which the type `point` widens the hair's highlights."),
     .range = {0, 10, false}},
    {0}};

static const kr_table area_lights_table = {
    .name = "area_lights",
    .help = "The keys under `render.realtime.area_lights` set how [area "
            "lights](hair-pass.md#sky-and-area-lights) light the hair.",
    .size = sizeof(kr_area_lights_params),
    .params = area_lights_rows};

static const char *const THIN_STRAND_TYPES[] = {"exact", "blended", "k_buffer", "dithered", NULL};

static const kr_param thin_strands_rows[] = {
    {KR_KEY(kr_thin_strands_params, type, choice, "\"exact\"",
            "The way in which strands are drawn. `exact` gives them their true width. The others "
            "widen them to `min_width`, and lower their alpha to match. `blended` blends them in "
            "order of depth, `k_buffer` sorts only the nearest `layers`, and `dithered` keeps or "
            "drops each at random."),
     .choices = THIN_STRAND_TYPES},
    {KR_KEY(kr_thin_strands_params, min_width, number, "1",
            "The least width at which a strand is drawn, unless the type is `exact`."),
     .range = {0, 16, false}, .unit = "pixels"},
    {KR_KEY(kr_thin_strands_params, layers, integer, "8",
            "The number of fragments that a k-buffer sorts. Those behind them are blended in the "
            "order in which the strands are drawn."),
     .range = {0, 4096, false}},
    {0}};

static const kr_table thin_strands_table = {
    .name = "thin_strands",
    .help = "The keys under `render.realtime.thin_strands` set how [strands thinner than a "
            "pixel](hair-pass.md#thin-strands) are drawn.",
    .size = sizeof(kr_thin_strands_params),
    .params = thin_strands_rows};

static const kr_param level_rows[] = {
    {KR_KEY(kr_level_of_detail, share, number, "1",
            "The fraction of the strands that is drawn and casts shadows."),
     .range = {1e-4, 1, false}},
    {KR_KEY(kr_level_of_detail, width_scale, number, NULL,
            "Multiplies the strands' widths. The default is 1 / `share`, which keeps their total "
            "area."),
     .range = {0.01, 1e4, false}},
    {0}};

static kr_status check_level(const kr_reader *reader, const cJSON *node, void *values) {
    (void)reader, (void)node;
    kr_level_of_detail *level = values;
    if (!kr_is_set(level->width_scale))
        level->width_scale = 1 / level->share;
    return KR_OK;
}

static const kr_table level_table = {
    .name = "level_of_detail",
    .help = "The keys under `render.realtime.level_of_detail` draw [fewer, wider "
            "strands](hair-pass.md#level-of-detail).",
    .size = sizeof(kr_level_of_detail),
    .params = level_rows,
    .check = check_level};

static const char *const CARD_TYPES[] = {"exact", "alpha_test", "blended", NULL};

static const kr_param cards_rows[] = {
    {KR_KEY(kr_cards_params, type, choice, "\"exact\"",
            "The way in which the camera sees a hair card's `opacity`. With `exact`, each ray "
            "stops with that probability. `alpha_test` keeps only the points where it reaches "
            "`cutoff`, and `blended` blends the cards in order of depth."),
     .choices = CARD_TYPES},
    {KR_KEY(kr_cards_params, cutoff, number, "0.5",
            "The least opacity that passes the alpha test."),
     .range = {0, 1, true}},
    {KR_KEY(kr_cards_params, mip_maps, boolean, "false",
            "Set this to true to read the cards' textures from mip maps, with trilinear "
            "filtering.")},
    {KR_KEY(kr_cards_params, mip_bias, number, "0",
            "Is added to the mip level. A negative bias gives sharper textures, much as "
            "anisotropic filtering does."),
     .range = {-16, 16, false}},
    {0}};

static const kr_table cards_table = {
    .name = "cards",
    .help = "The keys under `render.realtime.cards` set how [hair cards](hair-pass.md#cards) are "
            "drawn.",
    .size = sizeof(kr_cards_params),
    .params = cards_rows};

#define PART(field, help) KR_KEY(kr_realtime_params, field, section, "{}", help)

static const kr_param realtime_rows[] = {
    {PART(shadows, "The shadow that hair casts on itself and on surfaces."),
     .table = &shadows_table},
    {PART(multiple_scattering, "The light that scatters between strands."),
     .table = &multiple_table},
    {PART(sky, "The light from environment lights."), .table = &sky_table},
    {PART(area_lights, "The light from lamps that have a size."), .table = &area_lights_table},
    {PART(thin_strands, "The drawing of strands that are thinner than a pixel."),
     .table = &thin_strands_table},
    {PART(level_of_detail, "The share of the strands that is drawn."), .table = &level_table},
    {PART(cards, "The drawing of hair cards."), .table = &cards_table},
    {0}};

const kr_table kr_realtime_table = {
    .name = "realtime",
    .help = "The keys under `render.realtime` set up each part of [an engine's hair "
            "pass](hair-pass.md). With the defaults, the picture is that of the `direct` "
            "integrator.",
    .size = sizeof(kr_realtime_params),
    .params = realtime_rows};
