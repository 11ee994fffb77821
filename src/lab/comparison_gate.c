/* Gives the noise gate what it needs from a comparison's two pictures. */
#include "lab/comparison.h"

kr_status kr_comparison_run_gate(kr_comparison *c, const kr_alignment *a, kr_error *error) {
    kr_noise noises[2] = {0};
    for (int i = 0; i < 2; i++) {
        kr_channels layer = kr_find_layer(a->sides[i].picture, "variance");
        const kr_attribute *samples = kr_picture_attribute(a->sides[i].picture, "keratin:samples");
        noises[i].samples = samples && samples->number > 0 ? samples->number : 0;
        if (layer.count)
            KR_TRY(
                kr_alignment_read(a, &a->sides[i], layer, &c->arena, &noises[i].variance, error));
        if ((layer = kr_find_layer(a->sides[i].picture, "samples")).count)
            KR_TRY(kr_alignment_read(a, &a->sides[i], layer, &c->arena, &noises[i].counts, error));
        if (kr_find_layer(a->sides[i].picture, "raw").count)
            return kr_fail(error, NULL, "the noise gate cannot judge a denoised picture");
    }
    if (!c->viewing.is_hdr || (!noises[0].variance.pixels && !noises[1].variance.pixels))
        return kr_fail(error, NULL,
                       "the noise gate needs two EXRs, and a variance layer in at least one; "
                       "render with --set film.aovs=variance");
    kr_gate *gate = &c->gate;
    *gate = kr_noise_gate(&c->layers.items[0].pair, &noises[0], &noises[1]);
    if (gate->passed && noises[0].samples && noises[1].samples && c->has_alpha)
        KR_TRY(kr_noise_gate_alpha(&c->layers.items[1].pair, noises, &c->arena, gate, error));
    gate->x += a->window.x;
    gate->y += a->window.y;
    c->has_gate = true;
    return KR_OK;
}
