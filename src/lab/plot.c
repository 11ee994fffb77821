/* Each curve is a histogram of the model's own samples, so it integrates to the lobe's albedo, and
 * no narrow lobe can fall between its points. */
#include "lab/plot.h"

#include "base/utf8.h"
#include "bsdf/hair/fiber.h"
#include "lab/probe.h"
#include "math/sobol.h"

#include <libxml/entities.h>
#include <string.h>

enum { BINS = 180, SAMPLES = 1 << 21, PANELS = 2 };

/* The page, in pixels; and the decades of the vertical axis, from 10^TOP_DECADE down. */
enum {
    LEFT = 70,
    TOP = 60,
    WIDTH = 450,
    HEIGHT = 360,
    STRIDE = 520,
    ROW = 20,
    TOP_DECADE = 1,
    DECADES = 5
};

static const char *const COLORS[KR_MAX_LOBES] = {"#2a6fbb", "#d9822b", "#2e9950", "#999999",
                                                 "#a04fb5", "#c43c39", "#14a0a8", "#7a5c3e"};
static const char *const DASHES[KR_MAX_PLOTTED] = {"none", "8 4", "2 3", "10 3 2 3", "16 5", "2 8"};

/* Far off the axis at both ends. They keep 0, infinity and NaN from becoming coordinates. */
static const double MIN_DRAWN = 1e-6, MAX_DRAWN = 1e30;

typedef double curves[PANELS][KR_MAX_LOBES][BINS];

static void measure(const kr_material *material, float view, curves out) {
    kr_sobol sobol;
    kr_sobol_init(&sobol);
    kr_random random = kr_random_stream(0, 0);
    kr_vec3 wo = kr_vec(sinf(view), 0, cosf(view));
    const kr_frame frame = {{0, 0, 1}, {0, -1, 0}, {1, 0, 0}};
    memset(out, 0, sizeof(curves));
    for (uint32_t i = 0; i < SAMPLES; i++) {
        kr_bsdf_state state;
        kr_bsdf_sample s;
        kr_probe_setup(material, wo, 2 * kr_sobol_point(&sobol, 1, i)[0] - 1, &state);
        if (!material->model->sample(&state, kr_sobol_point(&sobol, 2, i), &random, &s))
            continue;
        kr_fiber_angles wi = kr_fiber_angles_of(&frame, s.wi);
        const float angles[] = {kr_atan2(wi.theta.sin, wi.theta.cos), wi.phi};
        for (int panel = 0; panel < PANELS; panel++) {
            float span = KR_PI * (float)(panel + 1);
            int bin = (int)kr_clamp((angles[panel] / span + 0.5F) * BINS, 0, BINS - 1);
            for (int lobe = 0; material->model->lobe_names[lobe]; lobe++)
                out[panel][lobe][bin] +=
                    kr_mean3(s.value.lobes[lobe]) / s.value.pdf * (BINS / span / SAMPLES);
        }
    }
}

static void draw_axes(FILE *svg, int panel) {
    static const char *const titles[] = {
        "Longitudinal: the light's inclination, root to tip",
        "Azimuthal: the light's angle around the fibre from the viewer"};
    int left = LEFT + panel * STRIDE;
    fprintf(svg, "<text x='%d' y='%d' font-weight='bold'>%s</text>\n", left, TOP - 10,
            titles[panel]);
    for (int i = 0; i <= DECADES; i++) {
        int y = TOP + i * HEIGHT / DECADES;
        fprintf(
            svg,
            "<path d='M%d %dh%d' stroke='#ddd'/><text x='%d' y='%d' text-anchor='end'>%g</text>\n",
            left, y, WIDTH, left - 6, y + 4, pow(10, TOP_DECADE - i));
    }
    for (int i = 0; i <= 6; i++) {
        int x = left + i * WIDTH / 6;
        fprintf(svg,
                "<path d='M%d %dv%d' stroke='#ddd'/><text x='%d' y='%d' "
                "text-anchor='middle'>%d°</text>\n",
                x, TOP, HEIGHT, x, TOP + HEIGHT + 18, (i - 3) * 30 * (panel + 1));
    }
}

/* The nested element clips it. */
static void draw_curve(FILE *svg, int panel, const double *values, const char *style) {
    fprintf(svg, "<svg x='%d' y='%d' width='%d' height='%d'><polyline %s points='",
            LEFT + panel * STRIDE, TOP, WIDTH, HEIGHT, style);
    for (int bin = 0; bin < BINS; bin++)
        fprintf(svg, "%.1f,%.1f ", (bin + 0.5) * WIDTH / BINS,
                (TOP_DECADE - log10(fmin(fmax(values[bin], MIN_DRAWN), MAX_DRAWN))) * HEIGHT /
                    DECADES);
    fputs("'/></svg>\n", svg);
}

/* A lobe of hair has the colour of its role, so that models can be told apart by their dashes. */
static void draw_material(FILE *svg, const char *name, const kr_bsdf_model *model, int index,
                          curves values) {
    int x = LEFT, y = TOP + HEIGHT + 50 + 2 * index * ROW;
    fprintf(svg, "<text x='%d' y='%d' font-weight='bold'>%s (%s)</text>\n", x, y, name,
            model->table.name);
    for (int lobe = 0; model->lobe_names[lobe]; lobe++) {
        double albedo = 0;
        for (int bin = 0; bin < BINS; bin++)
            albedo += values[0][lobe][bin] * KR_PI_DOUBLE / BINS;
        if (albedo == 0)
            continue;
        char style[128];
        snprintf(style, sizeof style,
                 "fill='none' stroke-width='2' stroke='%s' stroke-dasharray='%s'",
                 COLORS[model->lobe_roles ? model->lobe_roles[lobe] : lobe], DASHES[index]);
        for (int panel = 0; panel < PANELS; panel++)
            draw_curve(svg, panel, values[panel][lobe], style);
        fprintf(svg, "<path d='M%d %dh36' %s/><text x='%d' y='%d'>%s %.3f</text>\n", x, y + ROW - 6,
                style, x + 42, y + ROW - 2, model->lobe_names[lobe], albedo);
        x += 165;
    }
}

/* Any bytes as XML text, which can hold no control character. NULL if memory runs out. */
static xmlChar *escape(const char *name) {
    kr_arena scratch = {0};
    char *utf8 = kr_utf8_copy(&scratch, name);
    if (utf8)
        kr_replace_control_characters(utf8);
    xmlChar *escaped = xmlEncodeSpecialChars(NULL, (const xmlChar *)utf8);
    kr_arena_free(&scratch);
    return escaped;
}

kr_status kr_plot(const kr_plotted *materials, size_t count, double view, FILE *svg,
                  kr_error *error) {
    if (count < 1 || count > KR_MAX_PLOTTED)
        return kr_fail(error, NULL, "a plot takes 1 to %d materials", KR_MAX_PLOTTED);
    if (!(fabs(view) < 90))
        return kr_fail(error, NULL, "the view must be between -90 and 90 degrees, not %g", view);
    int width = LEFT + PANELS * STRIDE - 30, height = TOP + HEIGHT + 45 + 2 * ROW * (int)count;
    fprintf(svg,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='sans-serif' font-size='13'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n<text x='%d' y='22'>Seen from %g° "
            "toward the tip. Each curve is albedo per radian, as the mean of R, G and B; the "
            "legend has its integral.</text>\n",
            width, height, width, height, LEFT, view);
    for (int panel = 0; panel < PANELS; panel++)
        draw_axes(svg, panel);
    for (size_t i = 0; i < count; i++) {
        curves values;
        measure(materials[i].material, (float)kr_radians(view), values);
        xmlChar *name = escape(materials[i].name);
        if (!name)
            return kr_fail_memory(error);
        draw_material(svg, (const char *)name, materials[i].material->model, (int)i, values);
        xmlFree(name);
    }
    fputs("</svg>\n", svg);
    return KR_OK;
}
