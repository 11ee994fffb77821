/* A pixel's error is its colour difference, after the eye's blur, raised toward 1 where edges or
 * points differ. HDR takes the largest error over a range of exposures. */
#include "lab/flip.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* One picture, as seen. */
typedef struct view {
    kr_plane color;    /* Y, X - Y, and Y - Z twice over; each relative to white */
    kr_plane features; /* of Y: the first and second derivative across, and then down */
} view;

typedef struct flip {
    kr_kernel blur, detectors;
    kr_plane scratch;
    view views[2];
    kr_arena arena;
} flip;

/* Contrast sensitivity is a Gaussian for Y and for red-green, and a sum of two for blue-yellow. */
static void make_blur(double pixels_per_degree, kr_kernel *k) {
    const kr_float4 gains = {1, 1, 34.1F, 13.5F}, spreads = {0.0047F, 0.0053F, 0.04F, 0.025F};
    k->radius = (int)ceil(3 * sqrt(0.04 / 2) / KR_PI_DOUBLE * pixels_per_degree);
    kr_float4 sum = {0};
    for (int i = 0; i <= 2 * k->radius; i++) {
        float angle = (float)(KR_PI_DOUBLE * (i - k->radius) / pixels_per_degree);
        for (int c = 0; c < 4; c++)
            k->across[i][c] =
                sqrtf(gains[c] * sqrtf(KR_PI / spreads[c])) * expf(-angle * angle / spreads[c]);
        sum += k->across[i];
    }
    sum[2] = sum[3] = hypotf(sum[2], sum[3]);
    for (int i = 0; i <= 2 * k->radius; i++)
        k->down[i] = k->across[i] /= sum;
}

/* A Gaussian's derivatives, with the positive and the negative weights each summing to 1. */
static void make_detectors(double pixels_per_degree, kr_kernel *k) {
    float deviation = (float)(0.041 * pixels_per_degree);
    k->radius = (int)ceilf(3 * deviation);
    kr_float4 positive = {0}, negative = {0};
    for (int i = 0; i <= 2 * k->radius; i++) {
        float x = (float)(i - k->radius) / deviation;
        k->across[i] = (kr_float4){-x, x * x - 1, 1, 1} * expf(-x * x / 2);
        positive += kr_max4(k->across[i], kr_splat(0));
        negative -= kr_min4(k->across[i], kr_splat(0));
    }
    for (int i = 0; i <= 2 * k->radius; i++) {
        kr_float4 w = k->across[i] /= kr_select4(k->across[i] < 0, negative, positive);
        k->down[i] = (kr_float4){w[2], w[3], w[0], w[1]};
    }
}

static kr_vec3 relative_xyz(kr_rgb c) {
    return kr_vec(kr_dot(c, kr_vec(0.4123866F, 0.3575915F, 0.1804505F)) / 0.9504285F,
                  kr_dot(c, kr_vec(0.2126368F, 0.7151830F, 0.0721802F)),
                  kr_dot(c, kr_vec(0.0193306F, 0.1191972F, 0.9503726F)) / 1.0889004F);
}

static kr_rgb rgb_of_opponents(kr_float4 c) {
    kr_vec3 xyz = kr_vec((c[0] + c[1]) * 0.9504285F, c[0], (c[0] - c[2] - c[3]) * 1.0889004F);
    kr_rgb rgb = {kr_dot(xyz, kr_vec(3.2410032F, -1.5373989F, -0.4986159F)),
                  kr_dot(xyz, kr_vec(-0.9692243F, 1.8759300F, 0.0415542F)),
                  kr_dot(xyz, kr_vec(0.0556394F, -0.2040112F, 1.0571490F))};
    return kr_min4(kr_max4(rgb, kr_splat(0)), kr_splat(1));
}

/* CIELAB, with chroma fading in the dark as Hunt found. */
static kr_vec3 hunt_lab(kr_rgb rgb) {
    kr_vec3 f = relative_xyz(rgb);
    for (int c = 0; c < 3; c++)
        f[c] = f[c] > 216 / 24389.F ? cbrtf(f[c]) : f[c] * (841 / 108.F) + 4 / 29.F;
    float lightness = 116 * f[1] - 16;
    return kr_vec(1, 5 * (f[0] - f[1]), 2 * (f[1] - f[2])) * lightness;
}

/* The HyAB distance, compressed. */
static float color_distance(kr_rgb a, kr_rgb b) {
    kr_vec3 gap = hunt_lab(a) - hunt_lab(b);
    return powf(fabsf(gap[0]) + sqrtf(gap[1] * gap[1] + gap[2] * gap[2]), 0.7F);
}

/* The ACES curve as Narkowicz fitted it. */
#define ACES_TOP(x) ((x) * (0.9036F * (x) + 0.018F))
#define ACES_BOTTOM(x) ((x) * (0.8748F * (x) + 0.354F) + 0.14F)
#define ACES_AT_85_PERCENT 2.1188723F

/* A gain of 0 leaves the values as they are. */
static void look(const flip *f, const kr_plane *picture, float gain, const view *v) {
    for (size_t i = 0; i < kr_plane_area(picture); i++) {
        kr_rgb rgb = picture->pixels[i], exposed = kr_min4(rgb * gain, kr_splat(1e9F));
        rgb = gain > 0 ? ACES_TOP(exposed) / ACES_BOTTOM(exposed) : rgb;
        kr_vec3 xyz = relative_xyz(kr_min4(kr_max4(rgb, kr_splat(0)), kr_splat(1)));
        v->color.pixels[i] = (kr_float4){xyz[1], xyz[0] - xyz[1], xyz[1] - xyz[2], xyz[1] - xyz[2]};
        v->features.pixels[i] = kr_splat(xyz[1]);
    }
    kr_plane_filter(&v->color, &f->blur, &f->scratch);
    kr_plane_filter(&v->features, &f->detectors, &f->scratch);
}

static float feature_difference(kr_float4 a, kr_float4 b) {
    a *= a;
    b *= b;
    kr_float4 lengths = kr_sqrt4((kr_float4){a[0] + a[2], b[0] + b[2], a[1] + a[3], b[1] + b[3]});
    return sqrtf(kr_max(fabsf(lengths[0] - lengths[1]), fabsf(lengths[2] - lengths[3])) / sqrtf(2));
}

/* The first 40% of the largest distance, green from blue, takes 95% of the range. */
static void raise_errors(const flip *f, const kr_plane *reference, const kr_plane *test, float gain,
                         float *errors) {
    const view *a = &f->views[0], *b = &f->views[1];
    float largest = color_distance(kr_vec(0, 1, 0), kr_vec(0, 0, 1));
    look(f, reference, gain, a);
    look(f, test, gain, b);
    for (size_t i = 0; i < kr_plane_area(reference); i++) {
        float share = color_distance(rgb_of_opponents(a->color.pixels[i]),
                                     rgb_of_opponents(b->color.pixels[i])) /
                      largest;
        float color =
            share < 0.4F ? share * (0.95F / 0.4F) : 0.95F + (share - 0.4F) * (0.05F / 0.6F);
        float feature = feature_difference(a->features.pixels[i], b->features.pixels[i]);
        errors[i] = kr_max(errors[i], powf(color, 1 - feature));
    }
}

static int by_size(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* From where the reference's brightest pixel is nearly white, to where its median is. */
static void raise_over_exposures(const flip *f, const kr_plane *reference, const kr_plane *test,
                                 float *errors) {
    size_t area = 0;
    float *levels = (float *)f->scratch.pixels;
    for (size_t i = 0; i < kr_plane_area(reference); i++)
        if (reference->pixels[i][3] > 0)
            levels[area++] = kr_luminance(reference->pixels[i]);
    qsort(levels, area, sizeof *levels, by_size);
    float first = log2f(ACES_AT_85_PERCENT / kr_max(levels[area - 1], FLT_EPSILON));
    float last = log2f(ACES_AT_85_PERCENT / kr_max(levels[area / 2], FLT_EPSILON));
    int count = (int)kr_max(ceilf(last - first), 2);
    for (int i = 0; i < count; i++)
        raise_errors(f, reference, test, exp2f(kr_lerp(first, last, (float)i / (float)(count - 1))),
                     errors);
}

static kr_status prepare(flip *f, const kr_plane *shape, double pixels_per_degree, float *errors,
                         kr_error *error) {
    make_blur(pixels_per_degree, &f->blur);
    make_detectors(pixels_per_degree, &f->detectors);
    kr_plane *planes[] = {&f->scratch, &f->views[0].color, &f->views[0].features,
                          &f->views[1].color, &f->views[1].features};
    for (size_t i = 0; i < KR_COUNT(planes); i++)
        KR_TRY(kr_plane_alloc(planes[i], shape->width, shape->height, &f->arena, error));
    memset(errors, 0, kr_plane_area(shape) * sizeof *errors);
    return KR_OK;
}

kr_status kr_flip_ldr(const kr_plane *reference, const kr_plane *test, double pixels_per_degree,
                      float *errors, kr_error *error) {
    flip f = {0};
    kr_status status = prepare(&f, reference, pixels_per_degree, errors, error);
    if (status == KR_OK)
        raise_errors(&f, reference, test, 0, errors);
    kr_arena_free(&f.arena);
    return status;
}

kr_status kr_flip_hdr(const kr_plane *reference, const kr_plane *test, double pixels_per_degree,
                      float *errors, kr_error *error) {
    flip f = {0};
    kr_status status = prepare(&f, reference, pixels_per_degree, errors, error);
    if (status == KR_OK)
        raise_over_exposures(&f, reference, test, errors);
    kr_arena_free(&f.arena);
    return status;
}
