/* The difference between two pictures in one channel, with its variance: in a pixel, or summed
 * over a square of pixels, whose noise is independent. */
#pragma once

#include "lab/gate/channel.h"

/* Every field is a sum over the pixels. */
typedef struct kr_difference {
    double weight;     /* from the mask */
    double reference;  /* the reference's value */
    double gap;        /* the test's value less the reference's */
    double brightness; /* the reference's value, in the pixels that are noisy */
    double tolerance;  /* a gap that is no error, such as rounding, as a standard deviation */

    /* Three estimates of the gap's variance, of which the greatest counts. */
    double variance; /* from what the two pictures show in the pixel */
    /* From the picture with more samples alone. The other often misses rare, bright samples, and
     * then is too dark while it seems to have little noise. */
    double borrowed_variance;
    double neighbor_variance; /* from the pixels around */

    double added_variance; /* what those estimates cannot show, and is added to them */
    /* The estimate's square over its degrees of freedom (Satterthwaite 1946). */
    double variance_square;
} kr_difference;

/* Rounding alone moves a value by no more than this many tolerances. */
enum { KR_ROUNDING_TOLERANCES = 3 };

/* Whether two values differ by no more than rounding does. */
bool kr_is_rounding(double reference, double test);

/* Starts a pixel's difference from its two values, with the tolerance for rounding, and with a
 * variance that limits what a pixel of few samples can show. `scale` is the least magnitude that
 * rounding is relative to. The result still has to be weighted. */
kr_difference kr_difference_start(const kr_gate_pictures *p, kr_channel_pair channel, double scale,
                                  int x, int y);

/* The ratio of the larger to the smaller number of samples in a pixel, or 0 if either picture has
 * no noise. `*more` is set to the picture that has the larger. */
double kr_sample_ratio(const kr_gate_pictures *p, int x, int y, int *more);

/* Multiplies each pixel's difference by its weight in the mask. */
void kr_differences_weigh(const kr_gate_pictures *p, kr_difference *pixels);

/* Adds `b` to `a`. */
void kr_difference_add(kr_difference *a, const kr_difference *b);

/* The standard deviation of the gap, if the pictures differ only by noise. It is never 0. */
double kr_difference_deviation(const kr_difference *d);

/* The degrees of freedom of that deviation. */
double kr_difference_freedom(const kr_difference *d);

/* The normal deviate that is as rare as Student's t is, or a little less so (Wallace 1959). */
double kr_normal_of_t(double t, double freedom);

/* The inverse of kr_normal_of_t. */
double kr_t_of_normal(double z, double freedom);
