/* docs/examples/hair.hlsl, written by hand as a plugin in C. It is the standard for the values and
 * the speed of the compiled shader. */
#include <keratin/plugin.h>

#include <math.h>

#define PI 3.14159265F

/* Where each parameter's numbers start. */
enum { COLOR = 0, WIDTH = 3, SHIFT, SPECULAR, TRANSMISSION, GLINT, SCATTER, SCATTER_COLOR };

static const kr_shader_parameter parameters[] = {
    {"Color", 3, 0, 0, 1},      {"Width", 1, 0.2F, 0.02F, 1}, {"Shift", 1, 0, -0.3F, 0.3F},
    {"Specular", 1, 1, 0, 4},   {"Transmission", 1, 1, 0, 4}, {"Glint", 1, 1, 0, 4},
    {"Scatter", 1, 0.5F, 0, 4}, {"ScatterColor", 3, 0, 0, 1}, {0}};

static const float defaults[] = {0.4F, 0.2F, 0.1F, 0.2F, 0.05F, 1, 1, 1, 0.5F, 0.5F, 0.5F, 0.5F};

static float dot(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static float clamp(float x, float low, float high) {
    return x < low ? low : x > high ? high : x;
}

static float gaussian(float x, float variance) {
    return expf(-x * x / (2 * variance)) / sqrtf(2 * PI * variance);
}

static void shade(const kr_shader_input *in, const float *p, kr_shader_output *out) {
    const float sin_l = dot(in->to_light, in->tangent), sin_v = dot(in->to_viewer, in->tangent);
    const float cos_l = sqrtf(clamp(1 - sin_l * sin_l, 0, 1)),
                cos_v = sqrtf(clamp(1 - sin_v * sin_v, 0, 1));
    const float l_dot_v = dot(in->to_light, in->to_viewer);
    const float cos_phi = clamp((l_dot_v - sin_l * sin_v) / clamp(cos_l * cos_v, 1e-4F, 1), -1, 1);
    const float off_cone = sin_l + sin_v, variance = p[WIDTH] * p[WIDTH],
                blur = in->light_width * in->light_width;
    const float grazing = 1 - sqrtf(clamp(0.5F + 0.5F * l_dot_v, 0, 1)),
                squared = grazing * grazing;
    const float r = p[SPECULAR] * (0.046F + 0.954F * squared * squared * grazing) * 0.25F *
                    sqrtf(0.5F + 0.5F * cos_phi) *
                    gaussian(off_cone + 2 * p[SHIFT], variance + blur);
    const float tt = p[TRANSMISSION] * 0.6F * expf(-3.5F * (1 + cos_phi)) *
                     gaussian(off_cone - p[SHIFT], variance / 4 + blur);
    const float trt = p[GLINT] * 0.025F * expf(2 * (cos_phi - 1)) *
                      gaussian(off_cone - 4 * p[SHIFT], 4 * variance + blur);
    const float scattered =
        p[SCATTER] * cos_l / (4 * PI) * gaussian(off_cone, 0.3F + 4 * variance + blur);
    for (int c = 0; c < 3; c++) {
        const float color = p[COLOR + c], passed = p[SCATTER_COLOR + c];
        out->r[c] = r;
        out->tt[c] = tt * color;
        out->trt[c] = trt * color * color;
        out->unshadowed[c] = scattered * passed * expf(-in->strand_count * (1 - passed));
    }
}

const kr_shader keratin_shader = {.version = KR_SHADER_VERSION,
                                  .name = "hair",
                                  .parameters = parameters,
                                  .shade = shade,
                                  .defaults = defaults};
