/* Resampling the offset across a strand must leave the picture as `render.plain` has it. */
#include "support/rendering.h"

SUITE(offset_resampling);

#define BACKLIGHT SUN("[0.6, 0.1, -1]")

/* The camera sees the middle of one upright strand, and most light comes to that through a second
 * strand behind it. The second lies on the flank of the first's TT lobe, so the BSDF toward it
 * changes greatly from one shifted ray to the next. A thin third strand hides part of it. */
static char *three_strands(const char *lights) {
    return text("{%s, %s, 'materials': {'m': {'type': 'hair', 'absorption': [0.05, 0.2, 0.6], "
                "'roughness': 0.2, 'azimuthal_roughness': 0.2}}, 'objects': {'hair': "
                "{'type': 'strands', 'material': 'm', 'basis': 'linear', 'points': ["
                "[[0, -2, 0, 0.2], [0, 2, 0, 0.2]], "
                "[[0.09, -2, -0.55, 0.2], [0.09, 2, -0.55, 0.2]], "
                "[[0.01, -2, -0.25, 0.03], [0.01, 2, -0.25, 0.03]]]}}}",
                front_view(0.05, 16, 512), lights);
}

static picture render_twice_scattered(const char *scene, const char *settings) {
    return render(scene,
                  text("render.max_bounces=2; film.aovs=['variance', 'hair_lobes']; %s", settings));
}

/* The limit is four standard errors of the whole picture, which must be small beside the light
 * that scatters twice. */
static void expect_as_plain(const char *scene, const char *settings) {
    picture resampled = render_twice_scattered(scene, settings),
            plain = render_twice_scattered(scene, text(PLAIN "%s", settings));
    const kr_float4 variance = layer(resampled, "variance").mean + layer(plain, "variance").mean,
                    twice = layer(plain, "hair_multiple").mean;
    for (int c = 0; c < 3; c += 2) {
        const float limit = 4 * sqrtf(variance[c]) / 16;
        expect_near(resampled.mean[c], plain.mean[c], limit, "%s, channel %d", settings, c);
        cr_expect_lt(limit, 0.1 * twice[c], "%s, channel %d", settings, c);
    }
}

Test(offset_resampling, is_unbiased_for_each_shape_of_strand) {
    const char *shapes[] = {
        "", "objects.hair.taper=0.6", "objects.hair.shape=flat",
        "objects.hair.visible=false; objects.copy={'type': 'instance', 'source': 'hair', "
        "'transform': {'scale': [1.05, -1.1, 1.1]}}"};
    for (size_t i = 0; i < KR_COUNT(shapes); i++)
        expect_as_plain(three_strands(BACKLIGHT), shapes[i]);
}

Test(offset_resampling, is_unbiased_for_lamps_that_are_near) {
    expect_as_plain(three_strands("'lights': {'a': {'type': 'spot', 'position': [0.5, 0, -1.2], "
                                  "'target': [0.1, 0, -0.55]}}"),
                    "");
    /* The pdf of this lamp's samples is above the threshold for resampling on one side of the
     * second strand, and below it on the other. */
    expect_as_plain(three_strands("'lights': {'a': {'type': 'sphere', 'position': [0.6, 0, -1.3], "
                                  "'radius': 0.083}}"),
                    "");
}
