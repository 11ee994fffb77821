/* A hair shader for keratin: one shifted highlight over a diffuse term.
 *
 *     cc -O2 -shared -fPIC -Iinclude docs/examples/shader.c -o shader.so -lm */
#include <keratin/plugin.h>

#include <math.h>

/* Where each parameter's numbers start. */
enum { COLOR = 0, GLOSS = 3, WIDTH, SHIFT };

static const kr_shader_parameter parameters[] = {{"color", 3, 0.1F, 0, 1},
                                                 {"gloss", 1, 0.05F, 0, 2},
                                                 {"width", 1, 0.2F, 0.02F, 1},
                                                 {"shift", 1, -0.07F, -0.5F, 0.5F},
                                                 {0}};

static float dot(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void shade(const kr_shader_input *in, const float *p, kr_shader_output *out) {
    float sin_light = dot(in->to_light, in->tangent), sin_view = dot(in->to_viewer, in->tangent);
    float off_cone = (sin_light + sin_view - p[SHIFT]) / p[WIDTH];
    float cos_light = sqrtf(fmaxf(1 - sin_light * sin_light, 0));
    for (int c = 0; c < 3; c++) {
        out->r[c] = p[GLOSS] * expf(-off_cone * off_cone / 2);
        out->multiple[c] = p[COLOR + c] * cos_light / (3.1415927F * 3.1415927F);
    }
}

const kr_shader keratin_shader = {
    .version = KR_SHADER_VERSION, .name = "example", .parameters = parameters, .shade = shade};
