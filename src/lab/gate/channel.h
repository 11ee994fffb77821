/* One channel of the two pictures that the gate judges, and what is known of its noise. */
#pragma once

#include "lab/gate/noise_gate.h"

/* The indices of the two pictures. */
enum { KR_REFERENCE, KR_TEST };

/* The index of a channel that a picture lacks. */
enum { KR_ABSENT = -1 };

/* A channel's index in each of the two pictures. */
typedef struct kr_channel_pair {
    int index[2];
} kr_channel_pair;

/* The two pictures, with the channels that describe their noise. */
typedef struct kr_gate_pictures {
    const kr_alignment *input;
    int width, height;           /* of the shared window */
    kr_channel_pair variance[3]; /* of red, green and blue */
    kr_channel_pair counts;      /* the layer "samples" */
    double samples[2]; /* in the first pixel, and in all if there is no such layer; INFINITY if it
                          has no noise */
    /* What a variance may have lost in being stored: nothing, unless it was as a half float. */
    double lost_variance[2];
} kr_gate_pictures;

/* Whether a channel is the picture's red, green or blue. */
bool kr_gate_is_color(const char *channel);

/* Room for a layer's name, which OpenEXR limits to 255 bytes. */
enum { KR_LAYER_NAME_SIZE = 256 };

/* The name of a channel's layer, as a comparison lists it, which may be written to `name`. It is
 * empty for the picture's colour. */
const char *kr_gate_layer_name(const char *channel, char name[KR_LAYER_NAME_SIZE]);

/* Whether two channels are of one layer. */
bool kr_gate_share_layer(const char *a, const char *b);

/* Looks a channel up by its name. */
kr_channel_pair kr_gate_find_channel(const kr_alignment *input, const char *name);

/* Finds the channels that describe the pictures' noise. */
kr_gate_pictures kr_gate_pictures_of(const kr_alignment *input);

/* The value at (x, y) of the shared window in one of the pictures, which must have the channel. */
static inline double kr_gate_value(const kr_gate_pictures *p, kr_channel_pair channel, int side,
                                   int x, int y) {
    const kr_side *s = &p->input->sides[side];
    size_t pixel = (size_t)(s->y + y) * (size_t)s->picture->window.width + (size_t)(s->x + x);
    const float *values = s->picture->pixels + pixel * (size_t)s->picture->channel_count;
    return values[channel.index[side]];
}

/* The samples in a pixel: at least 1, and INFINITY in a picture that has no noise. */
static inline double kr_gate_samples(const kr_gate_pictures *p, int side, int x, int y) {
    return p->counts.index[side] == KR_ABSENT ? p->samples[side]
                                              : fmax(kr_gate_value(p, p->counts, side, x, y), 1);
}

/* The variance of a pixel's red, green or blue; 0 if the picture has no variance layer. */
static inline double kr_gate_variance(const kr_gate_pictures *p, int color, int side, int x,
                                      int y) {
    if (p->variance[color].index[side] == KR_ABSENT)
        return 0;
    double variance = kr_gate_value(p, p->variance[color], side, x, y);
    return (isfinite(variance) && variance > 0 ? variance : 0) + p->lost_variance[side];
}

/* The pixels within `radius` of one, cut to the shared window. The ends are exclusive. */
typedef struct kr_neighborhood {
    int left, top, right, bottom;
} kr_neighborhood;

static inline kr_neighborhood kr_neighborhood_of(const kr_gate_pictures *p, int x, int y,
                                                 int radius) {
    return (kr_neighborhood){x < radius ? 0 : x - radius, y < radius ? 0 : y - radius,
                             x + radius < p->width ? x + radius + 1 : p->width,
                             y + radius < p->height ? y + radius + 1 : p->height};
}

/* The least and the greatest of some values. */
typedef struct kr_value_range {
    double least, greatest;
} kr_value_range;

/* The range of a channel over a pixel and its eight neighbours, in one of the pictures. */
kr_value_range kr_gate_local_range(const kr_gate_pictures *p, kr_channel_pair channel, int side,
                                   int x, int y);
