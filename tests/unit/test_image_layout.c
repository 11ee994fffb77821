/* The channels, alpha, windows, parts and orientation of an image file. */
#include "image/color.h"
#include "support/images.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <webp/encode.h>

SUITE(image_layout);

/* TIFF's values of PhotometricInterpretation, and its field ExtraSamples with its values. */
enum { GREY = 1, RGB = 2, CMYK = 5, CIELAB = 8 };
enum { EXTRA_SAMPLES = 338, UNSPECIFIED = 0, ASSOCIATED = 1, UNASSOCIATED = 2 };

static float linear(int code) {
    return kr_srgb_decode((float)code / 255);
}

static void write_channels(const char *path, const char *channels, const float *values) {
    write_exr_parts(path, 1, &(exr_part){.channels = channels, .values = values}, 1);
}

static void write_extra_sample(const char *path, int channels, int meaning,
                               const unsigned char *samples) {
    write_tiff(path, &(tiff_image){1, 1, channels, channels == 2 ? GREY : RGB, .samples = samples,
                                   .fields = {{.tag = EXTRA_SAMPLES, .value = meaning}}});
}

Test(image_layout, channels_are_found_by_name) {
    const struct {
        const char *channels;
        float values[7];
        kr_float4 expected;
    } cases[] = {{"Y", {0.3F}, {0.3F, 0.3F, 0.3F, 1}},
                 {"A Y", {0.5F, 0.3F}, {0.6F, 0.6F, 0.6F, 0.5F}},
                 {"Y Z", {0.3F, 9}, {0.3F, 0.3F, 0.3F, 1}},
                 {"G R Z", {2, 1, 9}, {1, 2, 0, 1}},
                 {"B G R Z", {3, 2, 1, 9}, {1, 2, 3, 1}},
                 {"alpha blue green red", {0.5F, 3, 2, 1}, {2, 4, 6, 0.5F}},
                 {"Z paint.B paint.G paint.R", {9, 3, 2, 1}, {1, 2, 3, 1}},
                 {"V.AO.B V.AO.G V.AO.R V.Combined.A V.Combined.B V.Combined.G V.Combined.R",
                  {9, 9, 9, 0.5F, 3, 2, 1},
                  {2, 4, 6, 0.5F}}};
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        write_channels("a.exr", cases[i].channels, cases[i].values);
        expect_first_pixel("a.exr", cases[i].expected, 0, cases[i].channels);
    }
    write_extra_sample("grey.tif", 2, UNSPECIFIED, (unsigned char[]){188, 9});
    expect_first_pixel("grey.tif", (kr_float4){linear(188), linear(188), linear(188), 1}, 0,
                       "grey and a spare channel");
    write_tiff("ink.tif", &(tiff_image){1, 1, 4, CMYK, .samples = (unsigned char[]){255, 0, 0, 0}});
    expect_first_pixel("ink.tif", (kr_float4){0, 1, 1, 1}, 0, "cyan ink");

    /* Targa stores blue first. Its fourth byte is padding if the header gives alpha no bits. */
    write_bytes("a.tga",
                (unsigned char[22]){[2] = 2, [12] = 1, [14] = 1, [16] = 32, [18] = 63, 124, 203, 0},
                22);
    expect_first_pixel("a.tga", (kr_float4){linear(203), linear(124), linear(63), 1}, 0,
                       "BGR and padding");
}

Test(image_layout, colour_is_the_same_whether_or_not_the_file_is_premultiplied) {
    const kr_float4 expected = {linear(200), linear(100), linear(50), 0.2F};
    const unsigned char straight[] = {200, 100, 50, 51};
    write_tagged_png("a.png", 1, 4, straight, NULL);
    write_extra_sample("straight.tif", 4, UNASSOCIATED, straight);
    write_extra_sample("associated.tif", 4, ASSOCIATED, (unsigned char[]){40, 20, 10, 51});
    write_channels("a.exr", "A B G R",
                   (float[]){0.2F, expected[2] / 5, expected[1] / 5, expected[0] / 5});
    const char *const paths[] = {"a.png", "straight.tif", "associated.tif", "a.exr"};
    for (size_t i = 0; i < KR_COUNT(paths); i++) {
        expect_first_pixel(paths[i], expected, 1e-6, paths[i]);
        kr_texture texture = load_texture(paths[i], KR_COLOR_SPACE_AUTO);
        const kr_texture *sky = NULL;
        assert_ok(kr_texture_over_black(&texture, &arena, &sky, &error));
        expect_near(kr_texture_texel(sky, 0, 0)[0], expected[0] / 5, 1e-6, "%s as a sky", paths[i]);
    }
    kr_texture data = load_texture("associated.tif", KR_COLOR_SPACE_RAW);
    expect_near(kr_texture_texel(&data, 0, 0)[0], 40 / 255.0, 1e-6, "data is not divided");

    write_channels("flame.exr", "A Y", (float[]){0, 3});
    kr_texture flame = load_texture("flame.exr", KR_COLOR_SPACE_AUTO);
    cr_expect_eq(kr_texture_premultiplied_texel(&flame, 0, 0)[0], 3, "light that hides nothing");
    cr_expect_eq(load_picture("flame.exr").pixels[0], 3);

    write_dds("a.dds", "DXT2", 0,
              (unsigned char[16]){0x55, [8] = 0x00, 0x50}); /* red 82, alpha 85 and 0 */
    expect_first_pixel("a.dds", (kr_float4){linear(246), 0, 0, 1.0F / 3}, 1e-6, "DXT2");

    uint8_t *webp = NULL;
    size_t size = WebPEncodeLosslessRGBA((uint8_t[]){200, 100, 50, 2}, 1, 1, 4, &webp);
    write_bytes("a.webp", webp, size);
    WebPFree(webp);
    expect_first_pixel("a.webp", (kr_float4){linear(200), linear(100), linear(50), 2.0F / 255}, 0,
                       "a faint WebP");
}

Test(image_layout, the_edge_of_a_premultiplied_texture_has_no_dark_fringe) {
    write_exr_parts("a.exr", 2, &(exr_part){.channels = "A Y", .values = (float[]){1, 0.8F}}, 1);
    kr_texture texture = load_texture("a.exr", KR_COLOR_SPACE_AUTO);
    expect_rgba(kr_texture_lookup(&texture, (kr_uv){0.5F, 0.5F}, KR_WRAP_CLAMP, KR_WRAP_CLAMP),
                (kr_float4){0.8F, 0.8F, 0.8F, 0.25F}, 1e-6,
                "between one opaque texel and three clear");
}

static bool is_inside(const int *window, int x, int y) {
    return x >= window[0] && y >= window[1] && x <= window[2] && y <= window[3];
}

Test(image_layout, multipart_data_windows_are_placed_in_the_display_window) {
    enum { SIZE = 6 };
    kr_random random = kr_random_stream(12, 0);
    for (int trial = 0; trial < 20; trial++) {
        exr_part parts[] = {{.name = "depth", .channels = "Z", .values = (float[]){7}},
                            {.name = "beauty", .channels = "B G R", .values = (float[]){3, 2, 1}}};
        for (int i = 0; i < 4; i++) {
            int *window = parts[i / 2].data_window + i % 2;
            window[0] = (int)uniform(&random, -4, SIZE + 2);
            window[2] = window[0] + (int)uniform(&random, 0, SIZE + 2);
        }
        write_exr_parts("a.exr", SIZE, parts, 2);
        kr_texture texture = load_texture("a.exr", KR_COLOR_SPACE_AUTO);
        kr_picture picture = load_picture("a.exr");
        const kr_window whole = {0, 0, SIZE, SIZE, SIZE, SIZE};
        cr_assert_arr_eq(&texture.window, &whole, sizeof whole);
        cr_assert_arr_eq(&picture.window, &whole, sizeof whole);
        cr_assert_str_eq(picture.channel_names[4], "depth.Z");
        for (int i = 0; i < SIZE * SIZE; i++) {
            int x = i % SIZE, y = i / SIZE;
            float green = is_inside(parts[1].data_window, x, y) ? 2 : 0,
                  depth = is_inside(parts[0].data_window, x, y) ? 7 : 0;
            const float *pixel = picture.pixels + 5 * i;
            cr_assert(kr_texture_texel(&texture, x, y)[1] == green && pixel[1] == green &&
                          pixel[3] == 1 && pixel[4] == depth,
                      "trial %d, pixel (%d, %d)", trial, x, y);
        }
    }
}

Test(image_layout, the_layers_of_every_part_can_be_shown) {
    const exr_part parts[] = {{.name = "V.Depth", .channels = "V.Depth.Z", .values = (float[]){7}},
                              {.name = "V.Combined",
                               .channels = "V.Combined.A V.Combined.B V.Combined.G V.Combined.R",
                               .values = (float[]){0.25F, 3, 2, 1}},
                              {.name = "shine", .channels = "B G R", .values = (float[]){6, 5, 4}}};
    write_exr_parts("a.exr", 1, parts, KR_COUNT(parts));
    expect_first_pixel("a.exr", (kr_float4){4, 8, 12, 0.25F}, 0, "the part named Combined");
    kr_picture picture = load_picture("a.exr"), layer;
    const float reds[] = {7, 1, 4};
    for (size_t i = 0; i < KR_COUNT(parts); i++) {
        assert_ok(kr_picture_layer(&picture, parts[i].name, &arena, &layer, &error));
        cr_expect_eq(layer.pixels[0], reds[i], "%s", parts[i].name);
    }
    expect_refusal(kr_picture_layer(&picture, "V.Dept", &arena, &layer, &error), "V.Depth");
}

static void expect_upright(const char *path, int width, const char *digits, float scale,
                           const char *what) {
    kr_texture texture = load_texture(path, KR_COLOR_SPACE_RAW);
    char seen[7] = {0};
    cr_assert_eq(texture.window.width, width, "%s", what);
    for (size_t i = 0; i < kr_window_area(&texture.window); i++)
        seen[i] = (char)('0' + lrintf(scale * kr_texture_texel(&texture, (int)i % width,
                                                               (int)i / width)[0]));
    cr_expect_str_eq(seen, digits, "%s: %s", what, seen);
}

Test(image_layout, each_exif_orientation_is_turned_upright) {
    /* The stored rows are 123 and 456. These are the upright rows, from TIFF 6.0's Orientation. */
    const char *const upright[] = {"123456", "321654", "654321", "456123",
                                   "142536", "415263", "635241", "362514"};
    const char *const radiance[] = {"-Y 2 +X 3", "-Y 2 -X 3", "+Y 2 -X 3", "+Y 2 +X 3",
                                    "+X 2 -Y 3", "-X 2 -Y 3", "-X 2 +Y 3", "+X 2 +Y 3"};
    for (int i = 0; i < 8; i++) {
        write_tiff("a.tif", &(tiff_image){3, 2, 1, GREY, i + 1,
                                          .samples = (unsigned char[]){1, 2, 3, 4, 5, 6}});
        expect_upright("a.tif", i < 4 ? 3 : 2, upright[i], 255, text("TIFF orientation %d", i + 1));
        write_text("a.hdr", text("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n%"
                                 "s\n\x10xx\x80\x20xx\x80\x30xx\x80\x40xx\x80\x50xx\x80\x60xx\x80",
                                 radiance[i]));
        expect_upright("a.hdr", i < 4 ? 3 : 2, upright[i], 16, radiance[i]);
    }
    const unsigned char exif[26] = {'M', 'M', 0, 42, 0, 0, 0, 8, 0, 1,
                                    1,   18,  0, 3,  0, 0, 0, 1, 0, 8};
    write_tagged_png("a.png", 3, 1, (unsigned char[]){1, 2, 3},
                     (image_tag[]){{"eXIf", NULL, exif, sizeof exif}, {0}});
    expect_upright("a.png", 1, "321", 255, "PNG with Exif");
}

Test(image_layout, a_normal_map_of_two_channels_gets_its_z) {
    const unsigned char unsigned_block[16] = {192, 192, [8] = 128, 128},
                        signed_block[16] = {64, 64};
    write_dds("legacy.dds", "ATI2", 0, unsigned_block);
    write_dds("typeless.dds", "DX10", 82, unsigned_block);
    write_dds("signed.dds", "DX10", 84, signed_block);
    write_channels("rg.exr", "G R", (float[]){0.5F, 0.75F});
    write_extra_sample("two.tif", 2, UNSPECIFIED, (unsigned char[]){192, 128});
    write_tagged_png("noisy.png", 1, 3, (unsigned char[]){192, 128, 5}, NULL);
    write_tagged_png("whole.png", 1, 3, (unsigned char[]){192, 128, 238}, NULL);
    write_tagged_png("grey_alpha.png", 1, 2, (unsigned char[]){192, 128}, NULL);
    const char *const paths[] = {"grey_alpha.png", "legacy.dds", "typeless.dds", "signed.dds",
                                 "rg.exr",         "two.tif",    "noisy.png",    "whole.png"};
    for (size_t i = 0; i < KR_COUNT(paths); i++) {
        kr_texture texture = load_texture(paths[i], KR_COLOR_SPACE_RAW);
        kr_vec3 normal = 2 * kr_texture_decode_normal(&texture, kr_texture_texel(&texture, 0, 0));
        normal[3] = 0;
        expect_rgba(normal, (kr_float4){0.5F, 0, 0.866F, 0}, 0.004, paths[i]);
        cr_expect_eq(kr_texture_is_normal_map(&texture), texture.channels > 2, "%s", paths[i]);
    }
    write_tagged_png("heights.png", 1, 1, (unsigned char[]){20}, NULL);
    kr_texture heights = load_texture("heights.png", KR_COLOR_SPACE_RAW);
    cr_expect(!kr_texture_is_normal_map(&heights));
}

Test(image_layout, images_that_are_not_flat_rgb_are_refused_with_the_cause) {
    const float values[] = {1, 2, 3};
    write_channels("chroma.exr", "BY RY Y", values);
    write_exr_parts(
        "subsampled.exr", 2,
        &(exr_part){
            .channels = "BY RY Y", .values = values, .data_window = {0, 0, 1, 1}, .sampling = 2},
        1);
    write_channels("layers.exr", "a.Y b.Y", values);
    write_exr_parts("deep.exr", 1,
                    (exr_part[]){{.name = "a", .channels = "Y", .values = values},
                                 {"b", "Z", values, .type = "deepscanline",
                                  .attributes = {{"version", "int", &(int){1}, 4}}}},
                    2);
    write_exr_parts("frame.exr", 100000, &(exr_part){.channels = "Y", .values = values}, 1);
    write_tiff("lab.tif", &(tiff_image){1, 1, 3, CIELAB, .samples = (unsigned char[3]){0}});
    write_tiff("camera.dng", &(tiff_image){1, 1, 3, RGB, .samples = (unsigned char[3]){0}});
    write_dds("float.dds", "DX10", 2, (unsigned char[16]){0});
    write_text("xyz.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 1\nxxxx");
    const char *const cases[][2] = {{"chroma.exr", "luminance and chroma"},
                                    {"subsampled.exr", "luminance and chroma"},
                                    {"layers.exr", "\"a\" to \"b\""},
                                    {"deep.exr", "deep image"},
                                    {"frame.exr", "past the limit"},
                                    {"lab.tif", "CIELAB"},
                                    {"camera.dng", "(raw)"},
                                    {"float.dds", "DXGI format is 2"},
                                    {"xyz.hdr", "XYZE"}};
    for (size_t i = 0; i < KR_COUNT(cases); i++)
        expect_image_refusal(cases[i][0], cases[i][1]);

    write_channels("vectors.exr", "X Y Z", values);
    write_text("fisheye.hdr",
               "#?RADIANCE\nVIEW= -vta -vh 360 -vv 360\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\nxxxx");
    const char *const as_textures[][2] = {{"vectors.exr", "not named as colours"},
                                          {"fisheye.hdr", "fisheye"}};
    for (size_t i = 0; i < KR_COUNT(as_textures); i++) {
        expect_refusal(kr_texture_load(as_textures[i][0], KR_COLOR_SPACE_AUTO, KR_STORE_FLOATS,
                                       &arena, &(kr_texture){0}, &error),
                       as_textures[i][1]);
        cr_expect_eq(load_picture(as_textures[i][0]).window.width, 1);
    }
}

Test(image_layout, files_open_with_any_characters_in_the_path_or_a_wrong_extension) {
    const char *const names[] = {"why?", "a?b=c&d", "100%s %04d {}", "#@ <UDIM> [1]*",
                                 "caf\xe9\n\\"};
    const kr_float4 white = {1, 1, 1, 1};
    kr_picture picture;
    assert_ok(kr_picture_alloc(&picture, (kr_window){0, 0, 1, 1, 1, 1}, 4, &arena, &error));
    memcpy(picture.pixels, &white, sizeof white);
    for (size_t i = 0; i < KR_COUNT(names); i++) {
        cr_assert_eq(mkdir(names[i], 0700), 0);
        const char *stem = text("%s/%s", names[i], names[i]);
        const char *const paths[] = {text("%s.exr", stem), text("%s.png", stem),
                                     text("%s.tif", stem)};
        for (int k = 0; k < 2; k++)
            assert_ok(kr_picture_write(&picture, paths[k], &(kr_encoding){0}, &error));
        write_tiff(paths[2], &(tiff_image){1, 1, 1, GREY, .samples = (unsigned char[]){255}});
        for (int k = 0; k < 3; k++) {
            expect_first_pixel(paths[k], white, 1e-6, paths[k]);
            cr_assert_eq(rename(paths[k], text("%s.jpg", stem)), 0);
            expect_first_pixel(text("%s.jpg", stem), white, 1e-6, "misnamed");
        }
    }
}

Test(image_layout, damaged_files_are_refused_and_no_library_prints) {
    unsigned char noise[3 * 64];
    kr_random random = kr_random_stream(3, 0);
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (unsigned char)uniform(&random, 0, 255);
    write_tagged_png("a.png", 64, 3, noise, NULL);
    write_tiff("a.tif", &(tiff_image){64, 1, 3, RGB, .samples = noise});
    write_channels("a.exr", "B G R", (float[]){1, 2, 3});
    write_dds("a.dds", "DX10", 99, noise);
    const char *jpeg = SOURCE_DIR "/docs/images/demo.jpg";
    const char *const paths[] = {"a.png", "a.tif", "a.exr", "a.dds", jpeg};

    int saved_stderr = dup(STDERR_FILENO), log = open("stderr.txt", O_WRONLY | O_CREAT, 0600);
    cr_assert(saved_stderr >= 0 && log >= 0 && dup2(log, STDERR_FILENO) >= 0);
    for (size_t i = 0; i < KR_COUNT(paths); i++) {
        size_t size = 0;
        const char *whole = read_text(paths[i], &size),
                   *cut = text("cut%s", strrchr(paths[i], '.'));
        for (size_t tenths = 0; tenths < 10; tenths += 3) {
            write_bytes(cut, whole, size * tenths / 10);
            expect_image_refusal(cut, "cannot read the image");
        }
    }
    /* This file's checksums are right, but its pixels are not a zlib stream. */
    write_tagged_png("b.png", 64, 3, noise,
                     (image_tag[]){{"IDAT", NULL, noise, sizeof noise}, {0}});
    expect_image_refusal("b.png", "cannot read the image");
    dup2(saved_stderr, STDERR_FILENO);
    cr_expect_str_empty(read_text("stderr.txt", NULL));
}
