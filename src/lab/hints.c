/* Each classic mistake is undone in turn. If that removes most of the difference, it is named. */
#include "image/color.h"
#include "lab/comparison.h"

enum { UPSIDE_DOWN, MIRRORED, ENCODED, DECODED, RED_FOR_BLUE, PI_MORE, PI_LESS, SCALED, MISTAKES };

static const char *const HINTS[MISTAKES] = {
    "The test looks flipped upside down: check the order of its rows.",
    "The test looks flipped left to right: check the handedness.",
    "The test looks like sRGB codes taken as linear values, or encoded twice.",
    "The test looks like linear values taken as sRGB codes, or decoded twice.",
    "The test's red and blue look swapped.",
    "The test is brighter by pi: look for a missing 1 / pi in the shader or the light.",
    "The test is darker by pi: look for a 1 / pi in both the shader and the light.",
    "The test is the reference times a constant: check the exposure and the lights' units."};

static kr_rgb undo(int mistake, const kr_plane *test, int x, int y, float ratio) {
    kr_rgb c = kr_plane_row(test, mistake == UPSIDE_DOWN
                                      ? test->height - 1 - y
                                      : y)[mistake == MIRRORED ? test->width - 1 - x : x];
    for (int i = 0; i < 3 && (mistake == ENCODED || mistake == DECODED); i++)
        c[i] = mistake == ENCODED ? kr_srgb_decode(c[i]) : kr_srgb_encode(c[i]);
    if (mistake == RED_FOR_BLUE)
        return kr_vec(c[2], c[1], c[0]);
    return c / (mistake == PI_MORE   ? KR_PI
                : mistake == PI_LESS ? 1 / KR_PI
                : mistake == SCALED  ? ratio
                                     : 1);
}

/* The absolute error over squares, which see past noise and thin strands. */
static double error_without(int mistake, const kr_pair *pair, float ratio) {
    const kr_plane *a = &pair->reference;
    int side = 1 + (a->width < a->height ? a->width : a->height) / 16;
    double total = 0;
    for (int top = 0; top < a->height; top += side)
        for (int left = 0; left < a->width; left += side) {
            kr_rgb gap = {0};
            for (int y = top; y < top + side && y < a->height; y++)
                for (int x = left; x < left + side && x < a->width; x++) {
                    kr_float4 wanted = kr_plane_row(a, y)[x];
                    gap += (undo(mistake, &pair->test, x, y, ratio) - wanted) * wanted[3];
                }
            total += kr_sum3(kr_abs4(gap));
        }
    return total;
}

static double sum_of(const kr_plane *plane) {
    double sum = 0;
    for (size_t i = 0; i < kr_plane_area(plane); i++)
        sum += kr_sum3(plane->pixels[i]) * plane->pixels[i][3];
    return sum;
}

static const char *find_hint(const kr_pair *pair, const kr_pair *undone) {
    double whole = sum_of(&pair->reference);
    if (!(whole > 0))
        return NULL;
    float ratio = (float)(sum_of(&pair->test) / whole);
    double given = error_without(MISTAKES, pair, 1), least = 0.3 * given;
    const char *hint = NULL;
    for (int mistake = 0; mistake < MISTAKES && given > 0.01 * whole; mistake++) {
        double left = undone && (mistake == PI_MORE || mistake == PI_LESS)
                          ? error_without(MISTAKES, &undone[mistake - PI_MORE], 1)
                          : error_without(mistake, pair, ratio);
        if (mistake == SCALED) /* it fits any constant, so it must do clearly better than pi */
            left += hint ? 0.1 * whole : 0;
        if (left < least) {
            least = left;
            hint = HINTS[mistake];
        }
    }
    return hint;
}

/* A factor of pi comes before clipping and the tone map, so an EXR is displayed again with it. */
kr_status kr_comparison_find_hint(kr_comparison *c, const kr_alignment *a, kr_error *error) {
    const kr_pair *pair = &c->layers.items[0].pair;
    kr_pair undone[2] = {*pair, *pair};
    int shown = a->sides[0].display ? 0 : 1;
    kr_side side = a->sides[shown];
    for (int i = 0; i < 2 && side.display; i++) {
        kr_encoding encoding = c->viewing.encoding;
        encoding.exposure += log2(KR_PI_DOUBLE) * (i == shown ? 1 : -1);
        side.display = &encoding;
        KR_TRY(kr_alignment_read(a, &side, KR_COLOR_CHANNELS, &c->arena,
                                 shown ? &undone[i].test : &undone[i].reference, error));
    }
    c->hint = find_hint(pair, a->sides[shown].display ? undone : NULL);
    return KR_OK;
}
