/* Building the light tree from the top down. A node's emitters are split in two again and again, by
 * a binned form of Conty Estevez and Kulla's surface area orientation heuristic (SAOH), until there
 * is a cluster for each of its children. */
#include "light/light_tree.h"
#include "math/elementary.h"

/* The probability, over a whole descent, of choosing uniformly and not by importance. Importance
 * knows nothing of shadows or of the BSDF, so this keeps a weak light from being starved of samples
 * where a strong one is hidden. */
#define UNIFORM_PROBABILITY 0.2F

/* Emitters are sorted into this many bins along each axis, and split between two of them. */
enum { BINS = 16 };

/* A tree with more emitters than this saves memory by never splitting a cluster that fits in one
 * node. A smaller tree fills its upper nodes, which selects better. */
enum { MAX_EMITTERS_OF_SMALL_TREE = 1 << 14 };

/* Sums over some emitters, from which the cost of their cluster follows. */
typedef struct summary {
    kr_vec3 low, high; /* the box around them */
    kr_vec3 flux;      /* the sum of each one's power times its axis, if it has a front */
    float power;
} summary;

/* The summary of no emitters. */
#define EMPTY_SUMMARY ((summary){.low = kr_splat(INFINITY), .high = kr_splat(-INFINITY)})

/* A run of emitters that becomes one child. */
typedef struct cluster {
    kr_light_bounds *items;
    size_t count;
    summary sums;
} cluster;

static void merge(summary *sums, const summary *other) {
    sums->low = kr_min4(sums->low, other->low);
    sums->high = kr_max4(sums->high, other->high);
    sums->flux += other->flux;
    sums->power += other->power;
}

static summary summary_of(const kr_light_bounds *bounds) {
    float directed = bounds->spread < KR_PI ? bounds->power : 0;
    return (summary){bounds->low, bounds->high, bounds->axis * directed, bounds->power};
}

static cluster cluster_of(kr_light_bounds *items, size_t count) {
    cluster made = {items, count, EMPTY_SUMMARY};
    for (size_t i = 0; i < count; i++) {
        summary own = summary_of(&items[i]);
        merge(&made.sums, &own);
    }
    return made;
}

/* Returns the cost of a cluster: its power, times its size, times its orientation measure. The size
 * is the box's squared diagonal, since a row of point lights has no surface area. The measure runs
 * from pi for parallel normals to 4 pi for ones that cancel, and is estimated from their mean. */
static float cost(const summary *sums) {
    if (!(sums->power > 0))
        return 0;
    kr_vec3 diagonal = sums->high - sums->low;
    return (4 * sums->power - 3 * kr_length(sums->flux)) * kr_dot(diagonal, diagonal);
}

/* The bins of a cluster: a point's bin along each axis is (point - low) * scale. */
typedef struct binning {
    kr_vec3 low, scale;
} binning;

static binning binning_of(const cluster *whole) {
    kr_vec3 low = kr_splat(INFINITY), high = -low;
    for (size_t i = 0; i < whole->count; i++) {
        low = kr_min4(low, whole->items[i].point);
        high = kr_max4(high, whole->items[i].point);
    }
    return (binning){low, BINS / (high - low)};
}

/* Along an axis on which the points all agree, the product is NaN, and the bin is the last. */
static kr_int4 bins_of(const binning *bins, const kr_light_bounds *emitter) {
    kr_float4 position = (emitter->point - bins->low) * bins->scale;
    return __builtin_convertvector(kr_min4(position, kr_splat(BINS - 1)), kr_int4);
}

/* A plane that splits a cluster: the bins before `bin` along `axis` are on its first side. */
typedef struct split {
    int axis, bin;
    float cost;
    summary sides[2];
} split;

/* Replaces `best` with any cheaper split between the bins of one axis. */
static void try_splits(const summary bins[BINS], int axis, split *best) {
    summary after[BINS], before = EMPTY_SUMMARY;
    after[BINS - 1] = bins[BINS - 1];
    for (int bin = BINS - 2; bin > 0; bin--) {
        after[bin] = bins[bin];
        merge(&after[bin], &after[bin + 1]);
    }
    for (int bin = 1; bin < BINS; bin++) {
        if (bins[bin - 1].power == 0)
            continue;
        merge(&before, &bins[bin - 1]);
        float total = cost(&before) + cost(&after[bin]);
        if (after[bin].power > 0 && total < best->cost)
            *best = (split){axis, bin, total, {before, after[bin]}};
    }
}

/* Returns the cheapest split of a cluster. Its cost is infinite if there is none. */
static split best_split(const cluster *whole, const binning *grid) {
    summary bins[3][BINS];
    for (int axis = 0; axis < 3; axis++)
        for (int bin = 0; bin < BINS; bin++)
            bins[axis][bin] = EMPTY_SUMMARY;
    for (size_t i = 0; i < whole->count; i++) {
        summary own = summary_of(&whole->items[i]);
        kr_int4 bin = bins_of(grid, &whole->items[i]);
        for (int axis = 0; axis < 3; axis++)
            merge(&bins[axis][bin[axis]], &own);
    }
    split best = {.cost = INFINITY};
    for (int axis = 0; axis < 3; axis++)
        try_splits(bins[axis], axis, &best);
    return best;
}

/* Moves the emitters on the first side of a split to the front, and returns how many they are. */
static size_t partition(const cluster *whole, const binning *grid, const split *plane) {
    kr_light_bounds *front = whole->items, *back = whole->items + whole->count;
    for (;;) {
        while (front < back && bins_of(grid, front)[plane->axis] < plane->bin)
            front++;
        while (front < back && bins_of(grid, back - 1)[plane->axis] >= plane->bin)
            back--;
        if (front == back)
            return (size_t)(front - whole->items);
        kr_light_bounds moved = *front;
        *front++ = *--back;
        *back = moved;
    }
}

/* Splits a cluster of two or more emitters. If they are all in one place, it is halved. */
static void split_cluster(cluster whole, cluster halves[2]) {
    binning grid = binning_of(&whole);
    split plane = best_split(&whole, &grid);
    if (plane.cost == INFINITY) {
        halves[0] = cluster_of(whole.items, whole.count / 2);
        halves[1] = cluster_of(whole.items + whole.count / 2, whole.count - whole.count / 2);
        return;
    }
    size_t count = partition(&whole, &grid, &plane);
    halves[0] = (cluster){whole.items, count, plane.sides[0]};
    halves[1] = (cluster){whole.items + count, whole.count - count, plane.sides[1]};
}

/* Returns the costliest of the clusters that have at least `min_count` emitters, or -1. Of equally
 * costly ones it is the largest, which keeps a tree of coincident emitters balanced. */
static int costliest(const cluster *clusters, int count, size_t min_count) {
    int best = -1;
    float best_cost = 0;
    for (int i = 0; i < count; i++) {
        float own = cost(&clusters[i].sums);
        if (clusters[i].count >= min_count &&
            (best < 0 || own > best_cost ||
             (own == best_cost && clusters[i].count > clusters[best].count))) {
            best = i;
            best_cost = own;
        }
    }
    return best;
}

/* Divides a cluster among the children of its node, and returns how many there are. The halves of a
 * split stay side by side, so that nearby random numbers select nearby emitters. */
static int divide(cluster whole, bool is_small_tree, cluster children[KR_LIGHT_TREE_WIDTH]) {
    int count = 0;
    if (!is_small_tree && whole.count <= KR_LIGHT_TREE_WIDTH) {
        for (; (size_t)count < whole.count; count++)
            children[count] = cluster_of(whole.items + count, 1);
        return count;
    }
    for (children[count++] = whole; count < KR_LIGHT_TREE_WIDTH; count++) {
        int chosen = costliest(children, count, is_small_tree ? 2 : KR_LIGHT_TREE_WIDTH + 1);
        if (chosen < 0)
            break;
        for (int i = count; i > chosen + 1; i--)
            children[i] = children[i - 1];
        split_cluster(children[chosen], &children[chosen]);
    }
    return count;
}

/* Returns the spread, as in kr_light_bounds, of a cone about `axis` that holds all of a cluster's
 * normals. Of the flat emitters, only the farthest from the axis needs its angle worked out. */
static float spread_about(const cluster *c, kr_vec3 axis) {
    float spread = -KR_PI, max_flat_chord = -1;
    for (const kr_light_bounds *emitter = c->items; emitter < c->items + c->count; emitter++) {
        float own = emitter->spread, chord = kr_length(emitter->axis - axis);
        if (own == 0)
            max_flat_chord = kr_max(max_flat_chord, chord);
        else
            spread = kr_max(spread, own >= KR_PI ? own : own + 2 * asinf(kr_min(chord / 2, 1)));
    }
    if (max_flat_chord >= 0)
        spread = kr_max(spread, 2 * asinf(kr_min(max_flat_chord / 2, 1)));
    return kr_min(spread, KR_PI);
}

/* Returns how far in front of any of a cluster's emitters a point is, at most. For one that is not
 * flat, it is simply the distance. */
static float setback(const cluster *c, kr_vec3 point) {
    float most = -INFINITY;
    for (const kr_light_bounds *emitter = c->items; emitter < c->items + c->count; emitter++) {
        kr_vec3 offset = point - emitter->point;
        most =
            kr_max(most, emitter->spread == 0 ? kr_dot(emitter->axis, offset) : kr_length(offset));
    }
    return most;
}

/* Returns the orientation measure of a cone of normals: its power over its peak intensity. It is
 * Conty Estevez and Kulla's equation 1, with the cosine falling to 0 over a right angle. For a
 * beam, it is the solid angle. */
static float orientation_measure(float spread) {
    if (spread <= 0)
        return spread == 0 ? KR_PI : 4 * KR_PI * kr_square(sinf(spread / 2 + KR_PI / 4));
    float outer = kr_min(spread + KR_PI / 2, KR_PI);
    kr_angle inner = kr_angle_of(spread);
    return 2 * KR_PI * (1 - inner.cos) +
           KR_PI / 2 * (2 * (outer - spread) * inner.sin - cosf(spread - 2 * outer) + inner.cos);
}

/* Writes a cluster's bounds into a node, as one of its children. */
static void set_bounds(kr_light_node *node, int child, const cluster *c) {
    kr_vec3 center = (c->sums.low + c->sums.high) / 2;
    float rounding = KR_ROUNDING * kr_max3(kr_abs4(center));
    kr_vec3 axis = c->items->axis;
    if (c->count > 1)
        axis = kr_normalize_or(c->sums.flux / c->sums.power, axis);
    float spread = spread_about(c, axis);
    for (int i = 0; i < 3; i++) {
        node->center[i][child] = center[i];
        node->half_extent[i][child] = c->sums.high[i] - center[i] + rounding;
        node->axis[i][child] = axis[i];
    }
    node->cos_spread[child] = cosf(spread);
    node->sin_spread[child] = spread < KR_PI ? sinf(spread) : 0;
    node->setback[child] = setback(c, center) + rounding;
    node->power[child] = c->sums.power;
    node->intensity[child] = c->sums.power / orientation_measure(spread);
}

/* The state of a build. Node i is made from the cluster `pending.items[i]`. */
typedef struct builder {
    kr_light_tree *tree;
    kr_arena *arena, scratch;
    kr_error *error;
    KR_ARRAY(cluster) pending;
} builder;

/* Adds a node for a cluster, to be filled in its turn. */
static kr_status add_node(builder *b, const cluster *c, uint32_t place) {
    KR_TRY(KR_PUSH(&b->scratch, b->pending, *c, b->error));
    return KR_PUSH(b->arena, b->tree->nodes, (kr_light_node){.place = place}, b->error);
}

static kr_status fill_node(builder *b, size_t index) {
    cluster children[KR_LIGHT_TREE_WIDTH];
    bool is_small_tree = b->pending.items[0].count <= MAX_EMITTERS_OF_SMALL_TREE;
    int count = divide(b->pending.items[index], is_small_tree, children);
    b->tree->nodes.items[index].count = count;
    for (int i = 0; i < count; i++) {
        kr_light_node *node = &b->tree->nodes.items[index]; /* adding a node may move them all */
        uint32_t place = (uint32_t)index * KR_LIGHT_TREE_WIDTH + (uint32_t)i;
        set_bounds(node, i, &children[i]);
        if (children[i].count == 1) {
            node->child[i] = ~(int32_t)children[i].items->index;
            b->tree->places[children[i].items->index] = place;
        } else {
            node->child[i] = (int32_t)b->tree->nodes.count;
            KR_TRY(add_node(b, &children[i], place));
        }
    }
    return KR_OK;
}

/* Powers become fractions of the total, so that no cost or importance overflows. */
static kr_status build_nodes(builder *b, kr_light_bounds *emitters, size_t count) {
    const float min_fraction = 1e-30F;
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += emitters[i].power;
    for (size_t i = 0; i < count; i++) {
        emitters[i].index = (uint32_t)i;
        emitters[i].power = kr_max((float)(emitters[i].power / total), min_fraction);
    }
    cluster root = cluster_of(emitters, count);
    KR_TRY(add_node(b, &root, KR_NO_INDEX));
    for (size_t i = 0; i < b->pending.count; i++)
        KR_TRY(fill_node(b, i));
    return KR_OK;
}

kr_status kr_light_tree_build(kr_light_tree *tree, kr_light_bounds *emitters, size_t count,
                              kr_arena *arena, kr_error *error) {
    float levels = ceilf(log2f((float)count) / log2f(KR_LIGHT_TREE_WIDTH));
    *tree =
        (kr_light_tree){.uniform_probability = UNIFORM_PROBABILITY / levels, .isa = kr_isa_best()};
    KR_TRY(KR_ALLOC(arena, tree->places, count, error));
    builder b = {.tree = tree, .arena = arena, .error = error};
    kr_status status = build_nodes(&b, emitters, count);
    kr_arena_free(&b.scratch);
    return status;
}
