#include "lab/gate/squares.h"

#include <stdlib.h>
#include <string.h>

/* The chance that two renders of one scene fail the gate is at most this. */
#define FALSE_ALARM_RATE 1e-4

/* A square is borderline past the limit that this rate would give. The bounds on the noise are
 * generous, so far fewer squares than this pass that limit by chance. */
#define BORDERLINE_RATE 3.0

/* The normal deviate that is exceeded once in 100 times. */
#define ONE_IN_A_HUNDRED 2.33

/* The list of failed squares is pruned whenever it grows to this length. */
enum { PRUNING_LENGTH = 16 * KR_GATE_MAX_SQUARES };

/* The sums over a grid of cells, which do not overlap. */
typedef struct grid {
    kr_difference *cells;
    int columns, rows;
    int cell_side; /* in pixels */
} grid;

/* A test in progress, at one size of square. */
typedef struct scan {
    const kr_gate_pictures *pictures;
    const kr_square_test *test;
    int side;                 /* of the squares, in pixels */
    double limit, borderline; /* as normal deviates */
    kr_arena *arena;
    kr_gate *gate;
    kr_error *error;
} scan;

/* The normal deviate whose magnitude is exceeded with this chance, by bisection. */
static double normal_quantile(double chance) {
    double low = 0, high = 16;
    for (int i = 0; i < 40; i++) {
        double middle = (low + high) / 2;
        *(erfc(middle / sqrt(2)) > chance ? &low : &high) = middle;
    }
    return high;
}

/* The sum over `span` by `span` cells, of those that there are. */
static kr_difference sum_cells(const grid *g, int column, int row, int span) {
    kr_difference sum = {0};
    for (int r = row; r < row + span && r < g->rows; r++)
        for (int c = column; c < column + span && c < g->columns; c++)
            kr_difference_add(&sum, &g->cells[(size_t)r * (size_t)g->columns + (size_t)c]);
    return sum;
}

/* Doubles the side of the cells, in place. */
static void coarsen(grid *g) {
    grid coarse = {g->cells, (g->columns + 1) / 2, (g->rows + 1) / 2, 2 * g->cell_side};
    kr_difference *cell = coarse.cells;
    for (int row = 0; row < coarse.rows; row++)
        for (int column = 0; column < coarse.columns; column++)
            *cell++ = sum_cells(g, 2 * column, 2 * row, 2);
    *g = coarse;
}

static double severity(const kr_gate_square *square) {
    return square->sigmas / square->limit;
}

static double freedom_of(const scan *s, const kr_difference *sum) {
    return fmax(kr_difference_freedom(sum), s->test->min_freedom);
}

static kr_status test_square(const scan *s, const kr_difference *sum, int x, int y) {
    kr_gate *gate = s->gate;
    kr_tails tails = s->test->tails;
    if (sum->gap == 0 || (tails != KR_BOTH_TAILS && (sum->gap > 0) != (tails == KR_UPPER_TAIL)))
        return KR_OK;
    double t = fabs(sum->gap) / fmax(kr_difference_deviation(sum), sqrt(s->test->min_variance));
    if (t <= s->borderline && t / s->limit <= severity(&gate->worst))
        return KR_OK; /* The normal deviate is never more than t. */
    const kr_window *window = &s->pictures->input->window;
    const kr_gate_square square = {.channel = s->test->channel,
                                   .statistic = s->test->statistic,
                                   .x = window->x + x,
                                   .y = window->y + y,
                                   .side = s->side,
                                   .reference = sum->reference / sum->weight,
                                   .test = (sum->reference + sum->gap) / sum->weight,
                                   .sigmas = kr_normal_of_t(t, freedom_of(s, sum)),
                                   .limit = s->limit};
    gate->is_borderline |= square.sigmas > s->borderline;
    if (severity(&square) > severity(&gate->worst))
        gate->worst = square;
    if (square.sigmas <= square.limit)
        return KR_OK;
    if (gate->failed_squares.count >= PRUNING_LENGTH)
        kr_prune_squares(gate);
    return KR_PUSH(s->arena, gate->failed_squares, square, s->error);
}

/* Lowers the smallest bias of the square's pixels to the one that the square would reveal. */
static void note_power(const scan *s, const kr_difference *sum, int left, int top) {
    if (!(sum->brightness > 0))
        return;
    double t = kr_t_of_normal(s->limit + ONE_IN_A_HUNDRED, freedom_of(s, sum));
    float bias = (float)fmin(t * kr_difference_deviation(sum) / sum->brightness, 1e30);
    float *overall = s->test->smallest_bias, *local = s->test->smallest_local_bias;
    int width = s->pictures->width;
    for (int y = top; y < top + s->side && y < s->pictures->height; y++)
        for (int x = left; x < left + s->side && x < width; x++) {
            size_t i = (size_t)y * (size_t)width + (size_t)x;
            overall[i] = kr_min(overall[i], bias);
            if (s->side <= KR_GATE_LOCAL_SIDE)
                local[i] = kr_min(local[i], bias);
        }
}

/* Tests every square of `span` by `span` cells. `share` is their part of the false alarms. */
static kr_status test_size(scan *s, const grid *g, int span, double share) {
    int columns = g->columns > span ? g->columns - span + 1 : 1;
    int rows = g->rows > span ? g->rows - span + 1 : 1;
    share /= (double)columns * rows;
    s->side = span * g->cell_side;
    s->limit = normal_quantile(FALSE_ALARM_RATE * share);
    s->borderline = normal_quantile(BORDERLINE_RATE * share);
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++) {
            kr_difference sum = sum_cells(g, column, row, span);
            KR_TRY(test_square(s, &sum, column * g->cell_side, row * g->cell_side));
            if (s->test->smallest_bias)
                note_power(s, &sum, column * g->cell_side, row * g->cell_side);
        }
    return KR_OK;
}

kr_status kr_test_squares(const kr_gate_pictures *pictures, const kr_square_test *test,
                          kr_arena *arena, kr_gate *gate, kr_error *error) {
    scan s = {pictures, test, .arena = arena, .gate = gate, .error = error};
    grid g = {test->pixels, pictures->width, pictures->height, 1};
    int sizes = 1 + (int)ceil(log2(fmax(g.columns, g.rows)));
    kr_differences_weigh(pictures, test->pixels);
    KR_TRY(test_size(&s, &g, 1, test->share / sizes));
    for (int size = 1; size < sizes; size++) {
        KR_TRY(test_size(&s, &g, 2, test->share / sizes));
        coarsen(&g);
    }
    return KR_OK;
}

/* For qsort: the worst first. Ties are broken by place and channel, so that the order is fixed. */
static int by_severity(const void *first, const void *second) {
    const kr_gate_square *a = first, *b = second;
    if (severity(a) != severity(b))
        return severity(a) > severity(b) ? -1 : 1;
    if (a->y != b->y || a->x != b->x)
        return a->y != b->y ? a->y - b->y : a->x - b->x;
    return strcmp(a->channel, b->channel);
}

static bool overlap(const kr_gate_square *a, const kr_gate_square *b) {
    return a->x < b->x + b->side && b->x < a->x + a->side && a->y < b->y + b->side &&
           b->y < a->y + a->side;
}

void kr_prune_squares(kr_gate *gate) {
    kr_gate_square *squares = gate->failed_squares.items;
    size_t count = gate->failed_squares.count, kept = 0;
    if (count)
        qsort(squares, count, sizeof *squares, by_severity);
    for (size_t i = 0; i < count && kept < KR_GATE_MAX_SQUARES; i++) {
        size_t k = 0;
        while (k < kept && !(overlap(&squares[k], &squares[i]) &&
                             kr_gate_share_layer(squares[k].channel, squares[i].channel)))
            k++;
        if (k == kept)
            squares[kept++] = squares[i];
    }
    gate->failed_squares.count = kept;
}
