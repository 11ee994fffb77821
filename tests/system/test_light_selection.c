/* Light selection among many lamps and triangles, and importance sampling of textured emission.
 * Each must leave the mean as it is, and lower the noise. */
#include "support/rendering.h"
#include "support/shapes.h"

#include <stdio.h>

SUITE(light_selection);

enum { PIXELS = 16 };

/* A floor that reflects all light, and a camera whose pixels all see the origin. */
static char *floor_scene(int samples, const char *objects, const char *lights) {
    return text(
        "{'camera': {'type': 'orthographic', 'position': [0, 0.01, 0], 'target': [0, 0, 0], "
        "'up': [0, 0, -1], 'height': 0.001}, 'film': {'width': %d, 'height': %d, 'filter': 'box'}, "
        "'render': {'samples': %d}, 'materials': {'floor': " LAMBERT(
            1) ", "
               "'glow': {'type': 'openpbr', 'base_color': 0, 'specular_weight': 0, "
               "'emission_luminance': 1}}, "
               "'objects': {'floor': {'type': 'quad', 'size': 2, 'material': 'floor'}%s}, "
               "'lights': {%s}}",
        PIXELS, PIXELS, samples, objects, lights);
}

/* The red channel must have this mean, and a pixel's standard deviation must be at most `max_noise`
 * times that. */
static void expect_mean_and_noise(picture p, double mean, double max_noise, const char *what) {
    double squares = 0;
    for (int i = 0; i < PIXELS * PIXELS; i++)
        squares += pow(pixel(p, i % PIXELS, i / PIXELS)[0] / mean - 1, 2);
    expect_near(sqrt(squares) / PIXELS, 0, max_noise, "the noise of %s", what);
    expect_near(p.mean[0] / mean, 1, 3 * max_noise / PIXELS, "the mean of %s", what);
}

/* The middle of the lamp with this index, in a grid of 20 by 20 that hangs 1 over the floor. */
static kr_vec3 grid_position(int index) {
    int column = index % 20, row = index / 20;
    return kr_vec(3 * (float)column - 12.4F, 1, 3 * (float)row - 20.8F);
}

enum { GRID_LAMPS = 400 };

/* The floor's radiance under the grid, if a lamp's unit intensity falls off as this power of the
 * cosine. */
static double radiance_under_grid(double exponent) {
    double sum = 0;
    for (int i = 0; i < GRID_LAMPS; i++)
        sum += pow(kr_length(grid_position(i)), -3 - exponent) / KR_PI_DOUBLE;
    return sum;
}

/* Selection by power alone would have a noise of about 4. */
Test(light_selection, a_grid_of_point_lights_sums_to_its_inverse_squares_with_little_noise) {
    const char *lights = "";
    for (int i = 0; i < GRID_LAMPS; i++)
        lights = text("%s%s'l%d': {'type': 'point', 'position': [%g, 1, %g]}", lights,
                      i ? ", " : "", i, grid_position(i)[0], grid_position(i)[2]);
    expect_mean_and_noise(render(floor_scene(16, "", lights), ""), radiance_under_grid(0), 0.15,
                          "the lamps");
}

/* Writes a mesh of `count` triangles that face down, one at each grid position or all at the
 * origin. Their area is 1e-4 at each position. */
static void write_triangles(const char *path, int count, bool is_grid) {
    FILE *file = fopen(path, "w");
    float length = is_grid ? 0.02F : 0.02F / (float)count;
    for (int i = 0; i < count; i++) {
        kr_vec3 p = is_grid ? grid_position(i) : kr_vec((float)i * length - 0.01F, 0, 0);
        fprintf(file, "v %.9g %g %.9g\nv %.9g %g %.9g\nv %.9g %g %.9g\nf -3 -2 -1\n",
                p[0] - length / 2, p[1], p[2] - 0.01F / 3, p[0] + length / 2, p[1],
                p[2] - 0.01F / 3, p[0], p[1], p[2] + 0.02F / 3);
    }
    fclose(file);
}

Test(light_selection, the_triangles_of_one_mesh_are_selected_as_well_as_lamps_are) {
    write_triangles("grid.obj", GRID_LAMPS, true);
    const char *mesh = ", 'grid': {'type': 'mesh', 'file': 'grid.obj', 'material': 'glow'}";
    expect_mean_and_noise(render(floor_scene(16, mesh, ""), ""), 1e-4 * radiance_under_grid(1),
                          0.15, "the triangles");
}

/* The instances have more triangles than the tree takes, so the later ones are selected whole. */
Test(light_selection, mirrored_instances_light_the_floor_whether_selected_whole_or_by_triangle) {
    write_triangles("lamp.obj", 2000, false);
    const char *objects = ", 'lamp': {'type': 'mesh', 'file': 'lamp.obj', 'visible': false}";
    for (int i = 0; i < GRID_LAMPS; i++)
        objects = text(
            "%s, 'i%d': {'type': 'instance', 'source': 'lamp', 'material': 'glow', 'transform': "
            "[{'scale': [-2, 1, 1]}, {'translate': [%g, 1, %g]}]}",
            objects, i, grid_position(i)[0], grid_position(i)[2]);
    expect_mean_and_noise(render(floor_scene(64, objects, ""), ""), 2e-4 * radiance_under_grid(1),
                          0.15, "the instances");
}

enum { TEXELS = 64 };

/* Writes a black texture with one bright texel. Returns the floor's radiance under a square of side
 * 2 that shows it, 1 above the origin. */
static double write_bright_texel(void) {
    static float rgb[TEXELS][TEXELS][3];
    enum { ROW = 20, COLUMN = 41 };
    rgb[ROW][COLUMN][0] = rgb[ROW][COLUMN][1] = rgb[ROW][COLUMN][2] = 1000;
    write_exr("spot.exr", TEXELS, TEXELS, &rgb[0][0][0]);
    double side = 2.0 / TEXELS, x = (COLUMN + 0.5) * side - 1, z = (ROW + 0.5) * side - 1;
    return 1000 * side * side / pow(1 + x * x + z * z, 2) / KR_PI_DOUBLE;
}

#define OVERHEAD "'material': 'glow', 'transform': [{'rotate_x': 180}, {'translate': [0, 1, 0]}]}"
#define BRIGHT_TEXEL "materials.glow.emission_luminance={'file': 'spot.exr'}; "

/* Uniform sampling would have a noise of about 10. */
Test(light_selection, a_bright_texel_is_found_within_a_large_quad_and_among_small_triangles) {
    double radiance = write_bright_texel();
    const char *scene = floor_scene(16, ", 'screen': {'type': 'quad', 'size': 2, " OVERHEAD, "");
    expect_mean_and_noise(render(scene, BRIGHT_TEXEL), radiance, 0.4, "the quad");

    FILE *file = fopen("screen.obj", "w");
    for (int row = 0; row <= TEXELS; row++)
        for (int column = 0; column <= TEXELS; column++) {
            double u = (double)column / TEXELS, v = (double)row / TEXELS;
            fprintf(file, "v %g 0 %g\nvt %g %g\n", 2 * u - 1, 1 - 2 * v, u, v);
            if (row > 0 && column > 0)
                fprintf(file, "f %d/%d %d/%d -1/-1 -2/-2\n", -TEXELS - 3, -TEXELS - 3, -TEXELS - 2,
                        -TEXELS - 2);
        }
    fclose(file);
    scene = floor_scene(16, ", 'screen': {'type': 'mesh', 'file': 'screen.obj', " OVERHEAD, "");
    expect_mean_and_noise(render(scene, BRIGHT_TEXEL), radiance, 0.4, "the mesh");
}

/* The screen is so near that both techniques have much weight. */
Test(light_selection, light_samples_and_bsdf_samples_share_a_textured_emitter_without_loss) {
    float rgb[8][8][3];
    kr_random random = kr_random_stream(1, 0);
    for (int i = 0; i < 8 * 8 * 3; i++)
        (&rgb[0][0][0])[i] = powf(uniform(&random, 0, 1), 4);
    write_exr("spot.exr", 8, 8, &rgb[0][0][0]);
    const char *scene = floor_scene(128, ", 'screen': {'type': 'quad', 'size': 6, " OVERHEAD, "");
    double by_bsdf = render(scene, BRIGHT_TEXEL "render.strategy=bsdf").mean[0];
    expect_near(render(scene, BRIGHT_TEXEL).mean[0] / by_bsdf, 1, 0.01, "both techniques");
    expect_near(render(scene, BRIGHT_TEXEL PLAIN).mean[0] / by_bsdf, 1, 0.01, "plain");
    expect_near(render(scene, BRIGHT_TEXEL "render.strategy=light").mean[0] / by_bsdf, 1, 0.02,
                "light samples");
}

Test(light_selection, plain_turns_off_the_tree_and_the_sampling_of_textures) {
    write_bright_texel();
    write_triangles("grid.obj", GRID_LAMPS, true);
    const char *scenes[] = {
        floor_scene(16, ", 'screen': {'type': 'quad', 'size': 2, " OVERHEAD, ""),
        floor_scene(16, ", 'grid': {'type': 'mesh', 'file': 'grid.obj', 'material': 'glow'}", "")};
    for (size_t i = 0; i < KR_COUNT(scenes); i++) {
        picture plain = render(scenes[i], i == 0 ? BRIGHT_TEXEL PLAIN : PLAIN);
        int dim = 0;
        for (int j = 0; j < PIXELS * PIXELS; j++)
            dim += pixel(plain, j % PIXELS, j / PIXELS)[0] < plain.mean[0] / 2;
        cr_expect_gt(dim, PIXELS * PIXELS / 2, "most pixels of scene %zu must miss the main light",
                     i);
    }
}

/* Blue lamps that block nothing. They make a tree, and must not change the red channel. */
#define BLUE_LAMPS                                                                                 \
    "lights.b={'type': 'point', 'position': [0.5, 0.4, 0], 'color': [0, 0, 0.3]}; "                \
    "lights.c={'type': 'rect', 'position': [-1, 2.8, 0], 'color': [0, 0, 9], 'visible': false}; "  \
    "lights.d={'type': 'spot', 'position': [0, -2, 1], 'color': [0, 0, 2]}; "

#define BLUE_NEAR_FLOOR "lights.b={'type': 'point', 'position': [0, 0.3, 0], 'color': [0, 0, 1]}; "

/* A lone lamp is sampled without the tree, so it is the reference for the same lamp among others.
 */
static void expect_same_among_others(const char *lamp, const char *settings, const char *others,
                                     int samples, double tolerance) {
    const char *scene = floor_scene(samples, "", text("'a': {%s}", lamp));
    double alone = render(scene, settings).mean[0];
    cr_expect_gt(alone, 0, "%s", settings);
    expect_near(render(scene, text("%s%s", others, settings)).mean[0] / alone, 1, tolerance,
                "%s with %s", lamp, settings);
}

#define WIDE_LAMP "'type': 'rect', 'position': [0, 3, 0], 'size': 4"

Test(light_selection, a_lamp_behind_a_translucent_surface_or_a_strand_keeps_its_light) {
    const char *below = "'type': 'point', 'position': [0.3, -1, 0]";
    expect_same_among_others(
        below, "materials.floor.geometry_thin_walled=true; materials.floor.subsurface_weight=1",
        BLUE_LAMPS, 32, 0.01);
    expect_same_among_others(
        below,
        "materials.floor={'type': 'hair'}; objects.floor={'type': 'strands', "
        "'points': [[[0, 0, -1], [0, 0, 1]]], 'width': 0.002, 'material': 'floor'}",
        BLUE_LAMPS, 32, 0.02);
}

Test(light_selection, equiangular_and_phase_samples_share_a_lamp_in_fog_without_loss) {
    expect_same_among_others(WIDE_LAMP,
                             "fog={'density': 0.3, 'radius': 5}; render.max_bounces=2; "
                             "camera.position=[0, 2.5, 4]; camera.target=[0, 2, 0]",
                             BLUE_LAMPS, 128, 0.02);
}

#define SLAB                                                                                       \
    "materials.glass={'type': 'openpbr', 'transmission_weight': 1, 'specular_roughness': 0}; "     \
    "objects.slab={'type': 'mesh', 'file': 'slab.obj', 'material': 'glass'}; "                     \
    "materials.floor.base_color=0.01; "

static void write_slab(void) {
    write_text("slab.obj", box_obj(kr_vec(-9, 1, -9), kr_vec(9, 2.5F, 9), false));
}

/* The beam is 3 degrees wide, and the straight line to the origin is 4 degrees off its axis. */
Test(light_selection, a_spot_that_reaches_the_floor_only_by_refraction_keeps_its_light) {
    write_slab();
    expect_same_among_others(
        "'type': 'spot', 'position': [4, 5, 0], 'target': [-0.61, 0, 0], 'angle': 3, "
        "'blend': 0, 'intensity': 2000",
        SLAB, BLUE_LAMPS, 32, 0.04);
}

/* The blue lamp is close to the floor, so the red one's pmf there is far below that at the top of
 * the glass. MIS weights that mixed the two would lose a third of the light. */
Test(light_selection, the_three_techniques_share_a_lamp_behind_frosted_glass_without_loss) {
    write_slab();
    expect_same_among_others("'type': 'rect', 'position': [0, 4, 0], 'size': 0.6, 'intensity': 10",
                             SLAB "materials.glass.specular_roughness=0.3; render.max_bounces=3",
                             BLUE_NEAR_FLOOR, 64, 0.08);
}
