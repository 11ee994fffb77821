/* Each classic mistake is undone in turn. If that removes most of the difference, it is named. */
#include "image/color.h"
#include "lab/comparison.h"
#include "lab/display_search.h"

#include <ctype.h>
#include <string.h>

/* A mistake is named if the difference is above the first share of the picture's brightness, and
 * undoing it leaves less than the second share of the difference. */
#define MIN_DIFFERENCE 0.01
#define MAX_SHARE_LEFT 0.3

/* A smaller change of exposure, in stops, is not named. */
#define MIN_STOPS 0.02

/* An exposure this near to a factor of pi, in stops, is named as that. */
#define PI_TOLERANCE 0.05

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

/* The search for a hint. */
typedef struct search {
    kr_comparison *comparison;
    const kr_alignment *alignment;
    const kr_pair *pair;
    double given; /* the error as the pictures are */
    double least; /* the error that a mistake must leave less than, to become the hint */
    kr_arena scratch;
    kr_error *error;
} search;

/* A factor comes before clipping and the tone map, so try_display looks for it if there are any. */
static void try_mistakes(search *s, double whole, bool is_displayed) {
    float ratio = (float)(sum_of(&s->pair->test) / whole);
    for (int mistake = 0; mistake < (is_displayed ? PI_MORE : MISTAKES); mistake++) {
        double left = error_without(mistake, s->pair, ratio);
        if (mistake == SCALED) /* it fits any constant, so it must do clearly better than pi */
            left += s->comparison->hint ? 0.1 * whole : 0;
        if (left < s->least) {
            s->least = left;
            s->comparison->hint = HINTS[mistake];
        }
    }
}

/* A name as one word of a shell's command. NULL if memory runs out. */
static const char *quote_for_shell(kr_arena *arena, const char *name) {
    bool is_plain = true;
    for (const char *c = name; *c; c++)
        is_plain &= isalnum((unsigned char)*c) || strchr("/._-", *c);
    if (is_plain)
        return name;
    const char *start = "'";
    for (const char *quote; start && (quote = strchr(name, '\'')); name = quote + 1)
        start = kr_arena_format(arena, "%s%.*s'\\''", start, (int)(quote - name), name);
    return start ? kr_arena_format(arena, "%s%s'", start, name) : NULL;
}

/* `found` is how the side numbered `shown` must be displayed to match the screenshot. */
static const char *describe_display(kr_comparison *c, const kr_encoding *found, bool is_close,
                                    int shown) {
    const kr_encoding *given = &c->viewing.encoding;
    const char *shot = shown ? "reference" : "test", *name = kr_tone_map_name(found->tone_map);
    double stops = found->exposure - given->exposure, test_stops = shown ? -stops : stops;
    double option = round(100 * (found->exposure - found->ev100_stops)) / 100 + 0.0;
    const char *word = quote_for_shell(&c->arena, name);
    const char *look = is_close ? "looks tone-mapped with"
                                : "fits no known tone map closely, and may have a look or a curve "
                                  "of its own. It is nearest to";
    if (!word)
        return NULL;
    if (stops == 0)
        return kr_arena_format(&c->arena, "The %s %s %s: give --tone-map %s.", shot, look, name,
                               word);
    if (found->tone_map != given->tone_map)
        return kr_arena_format(&c->arena,
                               "The %s %s %s, and %.2f stops %s: give "
                               "--tone-map %s --exposure %g, or check the lights' units.",
                               shot, look, name, fabs(stops), stops > 0 ? "brighter" : "darker",
                               word, option);
    if (fabs(fabs(stops) - log2(KR_PI_DOUBLE)) < PI_TOLERANCE)
        return HINTS[test_stops > 0 ? PI_MORE : PI_LESS];
    return kr_arena_format(&c->arena,
                           "The test is the reference times a constant, %.3g: give --exposure %g, "
                           "or check the lights' units.",
                           exp2(test_stops), option);
}

static kr_status try_display(search *s) {
    const kr_alignment *a = s->alignment;
    if (s->comparison->viewing.encoding.missing)
        return KR_OK; /* that explains the difference */
    kr_encoding found;
    double share_left = 1;
    bool is_close = false;
    KR_TRY(kr_search_display(a, &s->scratch, &found, &share_left, &is_close, s->error));
    const kr_encoding *given = &s->comparison->viewing.encoding;
    bool is_slight =
        found.tone_map == given->tone_map && fabs(found.exposure - given->exposure) < MIN_STOPS;
    if (is_slight || !(share_left * s->given < s->least))
        return KR_OK;
    s->comparison->hint =
        describe_display(s->comparison, &found, is_close, a->sides[0].display ? 0 : 1);
    return s->comparison->hint ? KR_OK : kr_fail_memory(s->error);
}

static kr_status try_applied_tone_map(search *s) {
    kr_comparison *c = s->comparison;
    const kr_tone_map *found = NULL;
    KR_TRY(kr_search_applied_tone_map(s->alignment, &c->viewing.encoding, &s->scratch, &found,
                                      s->error));
    if (!found)
        return KR_OK;
    c->hint = kr_arena_format(&c->arena,
                              "The test looks tone-mapped with %s, but a file of floats is taken "
                              "to hold the scene's light: save it as a PNG and give --tone-map %s.",
                              kr_tone_map_name(found), kr_tone_map_name(found));
    return c->hint ? KR_OK : kr_fail_memory(s->error);
}

kr_status kr_comparison_find_hint(kr_comparison *c, const kr_alignment *a, kr_error *error) {
    const kr_pair *pair = &c->layers.items[0].pair;
    double whole = sum_of(&pair->reference), given = error_without(MISTAKES, pair, 1);
    if (!(whole > 0 && given > MIN_DIFFERENCE * whole))
        return KR_OK;
    search s = {c, a, pair, given, MAX_SHARE_LEFT * given, .error = error};
    bool is_displayed = a->sides[0].display || a->sides[1].display;
    try_mistakes(&s, whole, is_displayed);
    kr_status status = is_displayed                          ? try_display(&s)
                       : c->viewing.is_hdr && !pair->is_data ? try_applied_tone_map(&s)
                                                             : KR_OK;
    kr_arena_free(&s.scratch);
    return status;
}
