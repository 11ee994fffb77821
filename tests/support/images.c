/* Loading images, and checking their colours. */
#include "support/images.h"

kr_texture load_texture(const char *path, kr_color_space space) {
    kr_texture texture;
    assert_ok(kr_texture_load(path, space, KR_STORE_FLOATS, &arena, &texture, &error));
    return texture;
}

kr_picture load_picture(const char *path) {
    kr_picture picture;
    assert_ok(kr_picture_read(path, &arena, &picture, &error));
    return picture;
}

void expect_rgba(kr_float4 actual, kr_float4 expected, double tolerance, const char *what) {
    for (int c = 0; c < 4; c++)
        expect_near(actual[c], expected[c], tolerance, "%s, %c", what, "RGBA"[c]);
}

void expect_first_pixel(const char *path, kr_float4 straight, double tolerance, const char *what) {
    kr_texture texture = load_texture(path, KR_COLOR_SPACE_AUTO);
    expect_rgba(kr_texture_texel(&texture, 0, 0), straight, tolerance,
                text("%s as a texture", what));
    const float *p = load_picture(path).pixels, alpha = straight[3];
    expect_rgba((kr_float4){p[0], p[1], p[2], p[3]}, straight * (kr_float4){alpha, alpha, alpha, 1},
                tolerance, text("%s as a picture", what));
}

void expect_image_refusal(const char *path, const char *cause) {
    expect_refusal(kr_texture_load(path, KR_COLOR_SPACE_AUTO, KR_STORE_FLOATS, &arena,
                                   &(kr_texture){0}, &error),
                   cause);
    expect_refusal(kr_picture_read(path, &arena, &(kr_picture){0}, &error), cause);
    expect_contains(message(), path);
}
