/* The tree is implicit: the middle site of a range splits the rest, along the range's longest axis.
 */
#include "geometry/groom/neighbors.h"

#include <stdlib.h>

kr_status kr_site_tree_alloc(kr_site_tree *tree, size_t count, kr_arena *arena, kr_error *error) {
    tree->count = count;
    KR_TRY(KR_ALLOC(arena, tree->axes, count, error));
    return KR_ALLOC(arena, tree->sites, count, error);
}

static int compare_sites(const void *a, const void *b, void *axis) {
    const kr_site *first = a, *second = b;
    float gap = (kr_unpack(first->position) - kr_unpack(second->position))[*(int *)axis];
    return gap != 0 ? (gap > 0) - (gap < 0) : first->index < second->index ? -1 : 1;
}

static void split(kr_site_tree *tree, size_t first, size_t count) {
    if (count < 2)
        return;
    kr_vec3 low = kr_splat(INFINITY), high = -low;
    for (size_t i = first; i < first + count; i++) {
        low = kr_min4(low, kr_unpack(tree->sites[i].position));
        high = kr_max4(high, kr_unpack(tree->sites[i].position));
    }
    kr_vec3 size = high - low;
    int axis = size[0] == kr_max3(size) ? 0 : size[1] > size[2] ? 1 : 2;
    qsort_r(tree->sites + first, count, sizeof *tree->sites, compare_sites, &axis);
    tree->axes[first + count / 2] = (unsigned char)axis;
    split(tree, first, count / 2);
    split(tree, first + count / 2 + 1, (count - 1) / 2);
}

void kr_site_tree_build(kr_site_tree *tree) {
    split(tree, 0, tree->count);
}

/* Its distances are squared until the end. */
typedef struct search {
    const kr_site_tree *tree;
    kr_vec3 place;
    int wanted;
    kr_neighbors found;
} search;

static bool is_in_reach(const search *s, float squared) {
    return s->found.count < s->wanted || squared < s->found.distances[s->wanted - 1];
}

static void keep(search *s, uint32_t index, float squared) {
    kr_neighbors *found = &s->found;
    found->count += found->count < s->wanted;
    int i = found->count - 1;
    for (; i > 0 && found->distances[i - 1] > squared; i--) {
        found->distances[i] = found->distances[i - 1];
        found->indices[i] = found->indices[i - 1];
    }
    found->distances[i] = squared;
    found->indices[i] = index;
}

static void visit(search *s, size_t first, size_t count) {
    if (count == 0)
        return;
    size_t middle = first + count / 2;
    kr_vec3 gap = s->place - kr_unpack(s->tree->sites[middle].position);
    if (is_in_reach(s, kr_dot(gap, gap)))
        keep(s, s->tree->sites[middle].index, kr_dot(gap, gap));
    float side = gap[s->tree->axes[middle]];
    const size_t firsts[] = {first, middle + 1}, counts[] = {count / 2, (count - 1) / 2};
    visit(s, firsts[side > 0], counts[side > 0]);
    if (is_in_reach(s, side * side))
        visit(s, firsts[!(side > 0)], counts[!(side > 0)]);
}

kr_neighbors kr_site_tree_nearest(const kr_site_tree *tree, kr_vec3 place, int wanted) {
    search s = {.tree = tree, .place = place, .wanted = wanted};
    visit(&s, 0, tree->count);
    for (int i = 0; i < s.found.count; i++)
        s.found.distances[i] = sqrtf(s.found.distances[i]);
    return s.found;
}
