/* Building, evaluating and sampling the table of N_p. */
#include "bsdf/hair/azimuthal.h"

#include "bsdf/fresnel.h"

#include <string.h>

/* The table has ROWS inclinations, with RAYS rays traced at each. A full circle has TURN steps of
 * azimuth, but N_p is symmetric, so only the first STEPS are stored. */
enum { ROWS = 49, STEPS = KR_AZIMUTH_STEPS, TURN = 2 * STEPS, RAYS = 1024 };

/* One step of azimuth, in radians. */
#define STEP (KR_PI / STEPS)

/* A floor on D_p. It keeps the sums clear of denormal numbers, and the pdf above zero. */
#define MIN_KERNEL 1e-12F

/* The cosine of the first row, which stands for a ray along the fibre. */
#define MIN_COS_THETA 1e-3F

/* Each lobe's energy, times its path length in radii to the powers 0, 1 and 2. Unlike a mean or a
 * variance, these moments can be summed and interpolated. The residual's lane has the length of one
 * crossing. */
typedef struct moments {
    kr_float4 energy, length, squared;
} moments;

/* The table's entry for one azimuth. */
typedef struct node {
    moments density;      /* Per radian. */
    kr_float4 cumulative; /* The energy from phi = 0 to here: the CDF, not normalised. */
} node;

/* The table at one inclination. Rows are evenly spaced in its cosine. */
typedef struct row {
    node nodes[STEPS + 1];
    moments total;     /* The integral over all azimuths. */
    kr_float4 medians; /* The median of |phi| in each lobe. */
    float reflected;   /* The residual's energy times its Fresnel reflectance. */
} row;

struct kr_azimuthal {
    row rows[ROWS];
};

static void add_moments(moments *sum, const moments *term, kr_float4 weight) {
    sum->energy += term->energy * weight;
    sum->length += term->length * weight;
    sum->squared += term->squared * weight;
}

/* Adds each lobe of a ray to the two bins of the histogram that are nearest its exit azimuth. */
static void deposit(moments histogram[TURN], const moments *ray, kr_float4 exit_azimuth) {
    kr_float4 position = kr_wrap_angle4(exit_azimuth) / STEP + (float)TURN;
    for (int p = 0; p < 4; p++) {
        int index = (int)position[p];
        kr_float4 lane = {0};
        lane[p] = 1;
        float across = position[p] - (float)index;
        add_moments(&histogram[index % TURN], ray, lane * (1 - across));
        add_moments(&histogram[(index + 1) % TURN], ray, lane * across);
    }
}

/* Fills the histogram of a smooth fibre's exit azimuths. The rays are evenly spaced in gamma, which
 * puts more of them at the edges, where the lobes change fast. */
static void trace_row(float cos_theta, float ior, moments histogram[TURN], row *out) {
    kr_angle theta = {kr_complement(cos_theta), cos_theta};
    for (int i = 0; i < RAYS; i++) {
        kr_angle gamma = kr_angle_of(KR_PI * (((float)i + 0.5F) / RAYS - 0.5F));
        kr_fiber_paths paths = kr_fiber_trace(theta, gamma.sin, ior, kr_splat(0));
        kr_float4 energy = kr_lobe_means(paths.attenuation) * (gamma.cos * KR_PI / (2 * RAYS));
        kr_float4 length = (kr_float4){0, 1, 2, 1} * paths.chord;
        moments ray = {energy, energy * length, energy * length * length};
        deposit(histogram, &ray, paths.exit_azimuth);
        add_moments(&out->total, &ray, kr_splat(1));
        out->reflected += energy[KR_RESIDUAL] * paths.attenuation[KR_R][0];
    }
}

/* Convolves the histogram with D_p, and sums the CDF. */
static void convolve_row(const moments histogram[TURN], const kr_float4 kernel[TURN], row *out) {
    for (int i = 0; i <= STEPS; i++) {
        node *entry = &out->nodes[i];
        for (int k = 0; k < TURN; k++)
            add_moments(&entry->density, &histogram[k], kernel[(i - k + TURN) % TURN]);
        if (i > 0)
            entry->cumulative = entry[-1].cumulative +
                                (entry[-1].density.energy + entry->density.energy) * (STEP / 2);
    }
}

/* Finds each lobe's median to the nearest step, by counting the steps that lie below it. */
static void find_medians(row *out) {
    kr_float4 half = out->nodes[STEPS].cumulative / 2;
    for (int i = 0; i < STEPS; i++)
        out->medians += kr_select4(out->nodes[i].cumulative < half, kr_splat(STEP), kr_splat(0));
    out->medians -= STEP / 2;
}

kr_status kr_azimuthal_build(float ior, kr_float4 (*distribution)(float offset, float width),
                             float width, kr_arena *arena, const kr_azimuthal **table,
                             kr_error *error) {
    kr_azimuthal *built = NULL;
    KR_TRY(KR_ALLOC(arena, built, 1, error));
    *table = built;
    kr_float4 kernel[TURN], area = {0};
    for (int k = 0; k < TURN; k++) {
        kernel[k] = distribution(STEP * (float)(k < STEPS ? k : TURN - k), width);
        kernel[k] = kr_max4(kernel[k], kr_splat(MIN_KERNEL));
        kernel[k][KR_RESIDUAL] = 1;
        area += kernel[k] * STEP;
    }
    for (int k = 0; k < TURN; k++)
        kernel[k] /= area;
    for (int i = 0; i < ROWS; i++) {
        moments histogram[TURN];
        memset(histogram, 0, sizeof histogram);
        trace_row(kr_max((float)i / (ROWS - 1), MIN_COS_THETA), ior, histogram, &built->rows[i]);
        convolve_row(histogram, kernel, &built->rows[i]);
        find_medians(&built->rows[i]);
    }
    return KR_OK;
}

/* Interpolates in phi, and by `row_t` between `rows[0]` and `rows[1]`. */
static moments density_at(const row *rows, float row_t, float phi) {
    kr_cell at = kr_cell_at(fabsf(phi) * (1 / KR_PI), STEPS + 1);
    moments sum = {0};
    for (int r = 0; r < 2; r++) {
        float weight = r ? row_t : 1 - row_t;
        add_moments(&sum, &rows[r].nodes[at.index].density, kr_splat(weight * (1 - at.across)));
        add_moments(&sum, &rows[r].nodes[at.index + 1].density, kr_splat(weight * at.across));
    }
    return sum;
}

/* Applies absorption to each lobe. Two path lengths, a standard deviation either side of the mean,
 * stand for all, which is exact to second order in the absorption. The residual's further crossings
 * are a geometric series. */
static void apply_absorption(const moments *sums, const row *rows, float row_t, kr_rgb absorption,
                             kr_rgb out[4]) {
    kr_float4 inverse = 1 / kr_max4(sums->energy, kr_splat(1e-30F)), mean = sums->length * inverse;
    kr_float4 variance = kr_max4(sums->squared * inverse - mean * mean, kr_splat(0));
    kr_float4 deviation = kr_min4(kr_sqrt4(variance), mean);
    out[KR_R] = kr_splat(sums->energy[KR_R]);
    for (int p = KR_TT; p <= KR_TRT; p++)
        out[p] = (kr_exp4(absorption * (deviation[p] - mean[p])) +
                  kr_exp4(absorption * (-deviation[p] - mean[p]))) *
                 (sums->energy[p] / 2);
    float total =
        kr_lerp(rows[0].total.energy[KR_RESIDUAL], rows[1].total.energy[KR_RESIDUAL], row_t);
    float f = kr_lerp(rows[0].reflected, rows[1].reflected, row_t) / kr_max(total, 1e-30F);
    kr_rgb t = kr_exp4(absorption * -mean[KR_RESIDUAL]);
    out[KR_RESIDUAL] = t * t * t * (sums->energy[KR_RESIDUAL] * (1 - f)) / (1 - f * t);
}

void kr_azimuthal_albedos(const kr_azimuthal *table, float cos_theta, kr_rgb absorption,
                          kr_rgb albedos[4]) {
    kr_cell at = kr_cell_at(cos_theta, ROWS);
    const row *rows = &table->rows[at.index];
    moments total = {0};
    add_moments(&total, &rows[0].total, kr_splat(1 - at.across));
    add_moments(&total, &rows[1].total, kr_splat(at.across));
    apply_absorption(&total, rows, at.across, absorption, albedos);
}

void kr_azimuthal_eval(const kr_azimuthal *table, float cos_theta, float phi, kr_rgb absorption,
                       kr_rgb lobes[4]) {
    kr_cell at = kr_cell_at(cos_theta, ROWS);
    moments density = density_at(&table->rows[at.index], at.across, phi);
    apply_absorption(&density, &table->rows[at.index], at.across, absorption, lobes);
}

kr_float4 kr_azimuthal_medians(const kr_azimuthal *table, float cos_theta) {
    return table->rows[kr_cell_at(cos_theta, ROWS).index].medians;
}

static kr_float4 cumulative_at(const row *rows, float row_t, int index) {
    return kr_lerp4(rows[0].nodes[index].cumulative, rows[1].nodes[index].cumulative, row_t);
}

kr_float4 kr_azimuthal_pdf(const kr_azimuthal *table, float cos_theta, float phi) {
    kr_cell at = kr_cell_at(cos_theta, ROWS);
    const row *rows = &table->rows[at.index];
    return density_at(rows, at.across, phi).energy /
           kr_max4(2 * cumulative_at(rows, at.across, STEPS), kr_splat(1e-30F));
}

/* Inverts the CDF of the pdf exactly as that is interpolated: linear within each step.
 * The sign of phi comes from which half of its range `u` is in. */
float kr_azimuthal_sample(const kr_azimuthal *table, float cos_theta, int lobe, float u) {
    kr_cell at = kr_cell_at(cos_theta, ROWS);
    const row *rows = &table->rows[at.index];
    float side = 2 * u - 1 + KR_HALF_RANDOM_STEP;
    float target = fabsf(side) * cumulative_at(rows, at.across, STEPS)[lobe];
    int index = 0;
    for (int stride = STEPS / 2; stride > 0; stride /= 2)
        index += cumulative_at(rows, at.across, index + stride)[lobe] < target ? stride : 0;
    const node *low = &rows[0].nodes[index], *high = &rows[1].nodes[index];
    float start = kr_lerp(low[0].density.energy[lobe], high[0].density.energy[lobe], at.across);
    float end = kr_lerp(low[1].density.energy[lobe], high[1].density.energy[lobe], at.across);
    float rest = (target - cumulative_at(rows, at.across, index)[lobe]) / STEP;
    float reached = kr_sqrt(start * start + 2 * (end - start) * rest);
    float across = kr_clamp(2 * rest / (start + reached), 0, 1);
    return copysignf(((float)index + across) * STEP, side);
}
