/* The steps and their constants are those of ACES 2.0 as OpenColorIO implements it, at a peak
 * of 100 nits: a tone scale on lightness, then compression of
 * chroma, then of the gamut. The table by hue is evenly spaced here, and twice as fine. */
#include "image/aces2.h"

#include "image/jmh.h"

#include <pthread.h>

/* Inputs are clipped to this, in AP1. */
#define MAX_INPUT 1024.0F

/* The display's light for 18% grey. */
#define MIDDLE_GREY 0.10013F

/* The exponent of the gamut's boundary from black to the cusp. */
#define LOWER_GAMMA 1.14F

/* The boundary's corner at the cusp is rounded over this share of the cusp's colourfulness, which
 * is raised by the second share of that to make up for it. */
#define CUSP_SMOOTHING 0.12F
#define CUSP_RAISE 0.27F

/* Colours within at least this share of the boundary's colourfulness are not compressed. */
#define MIN_UNCOMPRESSED 0.75F

enum { HUES = 720, HALVINGS = 18 };

/* The gamuts at one hue. */
typedef struct slice {
    float cusp_j, cusp_m; /* the display's most colourful colour */
    float upper_gamma;    /* the exponent of its boundary from white to the cusp */
    float reach_m;        /* the most colourfulness that AP1 has at white's lightness */
} slice;

/* From the hue -pi to pi, with both ends. */
static slice slices[HUES + 1];

static float middle_grey_j;

static float lightness_of_grey(float light) {
    return kr_jmh_of(kr_splat(light), KR_JMH_AP1).j;
}

/* Daniele Siragusano's curve: a Michaelis-Menten function with contrast, and then flare. The
 * first two constants follow from MIDDLE_GREY, and from 128 reaching white. */
static float tone_scale(float j) {
    const float m_2 = 1.0471038F, s_2 = 0.9198583F, contrast = 1.15F, flare = 0.04F;
    float light = kr_jmh_to_rgb((kr_jmh){.j = j}, KR_JMH_AP1)[1];
    float f = m_2 * powf(light / (light + s_2), contrast);
    return lightness_of_grey(f * f / (f + flare));
}

/* Lowers values between 0 and `limit`, and keeps both ends. */
static float toe(float x, float limit, float strength, float softness) {
    if (x > limit)
        return x;
    float k2 = fmaxf(softness, 0.001F), k1 = hypotf(strength, k2);
    float scaled = x * (limit + k1) / (limit + k2);
    return (scaled - k1 + sqrtf(kr_square(scaled - k1) + 4 * k2 * scaled)) / 2;
}

/* A Fourier series for the colourfulness of AP1's cusp. */
static float chroma_unit(float hue) {
    static const float cosines[] = {11.34072F, 16.46899F, 7.88380F};
    static const float sines[] = {14.66441F, -6.37224F, 9.19364F};
    float sum = 77.12896F;
    for (int i = 0; i < 3; i++)
        sum += cosines[i] * cosf((float)(i + 1) * hue) + sines[i] * sinf((float)(i + 1) * hue);
    return sum;
}

/* The colourfulness of a colour whose lightness becomes `j`: more in shadows, less in highlights.
 */
static float compress_chroma(kr_jmh color, float j, float reach_m) {
    const float expansion = 1.3F, compression = 2.4F, noise_threshold = 0.005F, margin = 0.001F;
    float unit = chroma_unit(color.h), level = j / KR_JMH_WHITE, below = fmaxf(1 - level, 0);
    float limit = powf(level, 1 / KR_JMH_GAMMA) * reach_m / unit;
    float m = color.m * powf(j / color.j, 1 / KR_JMH_GAMMA) / unit;
    m = limit -
        toe(limit - m, limit - margin, below * expansion, sqrtf(level * level + noise_threshold));
    return toe(m, limit, level * compression, below) * unit;
}

/* The line J = j + slope M, along which a colour moves into the gamut. */
typedef struct path {
    float j, slope;
    float cusp_j; /* where the like line through the cusp meets the neutral axis */
} path;

/* Where the line through (j, m) meets the neutral axis. Lines lean toward the lightness `focus`. */
static float axis_crossing(float j, float m, float focus, float distance) {
    float a = m / (distance * focus);
    if (j < focus) {
        float b = 1 - a * focus;
        return 2 * j / (b + sqrtf(b * b + 4 * a * j));
    }
    float b = 1 + a * (focus + KR_JMH_WHITE), c = j + a * focus * KR_JMH_WHITE;
    return 2 * c / (b + sqrtf(fmaxf(b * b - 4 * a * c, 0)));
}

static path path_of(float j, float m, const slice *s) {
    const float grey_blend = 1.3F, focus_distance = 1.35F, flattening_start = 0.3F, least = 1e-4F;
    float focus =
        s->cusp_j + (middle_grey_j - s->cusp_j) * fminf(grey_blend - s->cusp_j / KR_JMH_WHITE, 1);
    float headroom = (KR_JMH_WHITE - s->cusp_j) * (1 - flattening_start);
    float flattening = fmaxf(log10f(headroom / fmaxf(KR_JMH_WHITE - j, least)), 0);
    float distance = KR_JMH_WHITE * focus_distance * (1 + flattening * flattening);
    float start = axis_crossing(j, m, focus, distance);
    float to_end = start < focus ? start : KR_JMH_WHITE - start;
    return (path){start, to_end * (start - focus) / (focus * distance),
                  axis_crossing(s->cusp_j, s->cusp_m, focus, distance)};
}

/* The colourfulness at which a path meets a power curve from (0, 0) to (end_j, end_m). */
static float curve_crossing(path p, float gamma, float end_j, float end_m) {
    return p.cusp_j * powf(fmaxf(p.j, 0) / p.cusp_j, 1 / gamma) * end_m / (end_j - p.slope * end_m);
}

/* The colourfulness at which a path leaves the display's gamut. */
static float boundary_of(path p, const slice *s) {
    const path from_white = {KR_JMH_WHITE - p.j, -p.slope, KR_JMH_WHITE - p.cusp_j};
    float lower = curve_crossing(p, LOWER_GAMMA, s->cusp_j, s->cusp_m);
    float upper = curve_crossing(from_white, s->upper_gamma, KR_JMH_WHITE - s->cusp_j, s->cusp_m);
    float width = CUSP_SMOOTHING * s->cusp_m, near = fmaxf(1 - fabsf(lower - upper) / width, 0);
    return fminf(lower, upper) - near * near * near * width / 6;
}

/* Brings what AP1 can reach inside the display's boundary, by Reinhard's curve. */
static kr_jmh compress_gamut(kr_jmh color, const slice *s) {
    path p = path_of(color.j, color.m, s);
    float boundary = boundary_of(p, s);
    if (color.j > KR_JMH_WHITE || !(boundary > 0))
        return (kr_jmh){color.j, 0, color.h};
    float reach =
        curve_crossing((path){p.j, p.slope, KR_JMH_WHITE}, KR_JMH_GAMMA, KR_JMH_WHITE, s->reach_m);
    float knee = boundary * fmaxf(boundary / reach, MIN_UNCOMPRESSED), excess = color.m - knee;
    if (excess > 0 && boundary < reach)
        color.m = knee + 1 / (1 / excess + 1 / (boundary - knee) - 1 / (reach - knee));
    color.j = p.j + p.slope * color.m;
    return color;
}

/* The display's fully saturated colours, from red at 0 through yellow to red at 6. */
static kr_jmh saturated(float position) {
    kr_rgb color = {0};
    for (int c = 0; c < 3; c++)
        color[c] = kr_clamp(2 - fabsf(remainderf(position - (float)(2 * c), 6)), 0, 1);
    return kr_jmh_of(color, KR_JMH_REC709);
}

static bool is_past_hue(float position, float hue, const slice *s) {
    (void)s;
    float red = saturated(0).h;
    return fmodf(saturated(position).h - red + 2 * KR_PI, 2 * KR_PI) >
           fmodf(hue - red + 2 * KR_PI, 2 * KR_PI);
}

static bool is_past_reach(float m, float hue, const slice *s) {
    (void)s;
    return kr_min3(kr_jmh_to_rgb((kr_jmh){KR_JMH_WHITE, m, hue}, KR_JMH_AP1)) < 0;
}

/* Whether the upper boundary with this exponent lies outside the true one, at five places. */
static bool encloses_gamut(float gamma, float hue, const slice *s) {
    static const float places[] = {0.01F, 0.1F, 0.5F, 0.8F, 0.99F};
    const slice tried = {s->cusp_j, s->cusp_m, .upper_gamma = gamma};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        path p = path_of(s->cusp_j + (KR_JMH_WHITE - s->cusp_j) * places[i], s->cusp_m, s);
        float m = boundary_of(p, &tried);
        if (!(kr_max3(kr_jmh_to_rgb((kr_jmh){p.j + p.slope * m, m, hue}, KR_JMH_REC709)) > 1))
            return false;
    }
    return true;
}

/* The least value above 0 for which `holds` does. It is found in steps, and then by halving. */
static float find_least(bool (*holds)(float value, float hue, const slice *s), float step,
                        float most, float hue, const slice *s) {
    float value = step;
    while (value < most && !holds(value, hue, s))
        value += step;
    for (int i = 0; i < HALVINGS; i++) {
        step /= 2;
        value -= holds(value - step, hue, s) ? step : 0;
    }
    return value;
}

static void fill_slices(void) {
    const float m_step = 50, max_m = 1300, gamma_step = 0.4F, max_gamma = 5;
    middle_grey_j = lightness_of_grey(MIDDLE_GREY);
    for (int i = 0; i <= HUES; i++) {
        float hue = 2 * KR_PI * (float)i / HUES - KR_PI;
        slice *s = &slices[i];
        kr_jmh cusp = saturated(find_least(is_past_hue, 6, 6, hue, s));
        s->cusp_j = cusp.j;
        s->cusp_m = cusp.m * (1 + CUSP_RAISE * CUSP_SMOOTHING);
        s->upper_gamma = find_least(encloses_gamut, gamma_step, max_gamma, hue, s);
        s->reach_m = find_least(is_past_reach, m_step, max_m, hue, s);
    }
}

static slice slice_at(float hue) {
    static pthread_once_t filled = PTHREAD_ONCE_INIT;
    pthread_once(&filled, fill_slices);
    float position = kr_clamp((hue + KR_PI) / (2 * KR_PI) * HUES, 0, HUES);
    int index = (int)fminf(position, HUES - 1);
    const slice *a = &slices[index], *b = a + 1;
    float t = position - (float)index;
    return (slice){a->cusp_j + (b->cusp_j - a->cusp_j) * t, a->cusp_m + (b->cusp_m - a->cusp_m) * t,
                   a->upper_gamma + (b->upper_gamma - a->upper_gamma) * t,
                   a->reach_m + (b->reach_m - a->reach_m) * t};
}

kr_rgb kr_aces2_tone_map(kr_rgb color) {
    color = kr_max4(kr_color_multiply(KR_REC709_TO_AP1, color), kr_splat(0));
    kr_jmh scene = kr_jmh_of(kr_min4(color, kr_splat(MAX_INPUT)), KR_JMH_AP1);
    float j = tone_scale(scene.j);
    if (!(j > 0))
        return kr_splat(0);
    slice s = slice_at(scene.h);
    kr_jmh shown = {j, fmaxf(compress_chroma(scene, j, s.reach_m), 0), scene.h};
    return kr_jmh_to_rgb(compress_gamut(shown, &s), KR_JMH_REC709);
}
