#include "geometry/closest_point.h"

#include <float.h>
#include <stdlib.h>

enum { MAX_LEAF_TRIANGLES = 8 };

typedef struct kr_tree_triangle {
    float key; /* its centroid's place along the axis that is being sorted */
    uint32_t index;
} tree_triangle;

typedef struct kr_tree_bounds {
    kr_vec3 low, high;
} tree_bounds;

static int by_key(const void *a, const void *b) {
    const tree_triangle *first = a, *second = b;
    return first->key != second->key
               ? (first->key < second->key ? -1 : 1)
               : (first->index > second->index) - (first->index < second->index);
}

/* Bounds a node's triangles, and splits them at the median of the longest axis. */
static void build(kr_closest_point_tree *tree, size_t node, tree_triangle *triangles,
                  size_t count) {
    tree_bounds box = {kr_splat(INFINITY), kr_splat(-INFINITY)};
    for (size_t i = 0; i < 3 * count; i++) {
        const kr_vec3 corner = kr_mesh_corner(tree->mesh, triangles[i / 3].index, (int)(i % 3));
        box = (tree_bounds){kr_min4(box.low, corner), kr_max4(box.high, corner)};
    }
    tree->bounds[node] = box;
    if (count <= MAX_LEAF_TRIANGLES)
        return;
    const kr_vec3 sides = box.high - box.low;
    const int axis = sides[0] == kr_max3(sides) ? 0 : sides[1] > sides[2] ? 1 : 2;
    for (tree_triangle *t = triangles; t != triangles + count; t++)
        t->key =
            (kr_mesh_corner(tree->mesh, t->index, 0) + kr_mesh_corner(tree->mesh, t->index, 1) +
             kr_mesh_corner(tree->mesh, t->index, 2))[axis];
    qsort(triangles, count, sizeof *triangles, by_key);
    build(tree, 2 * node, triangles, count / 2);
    build(tree, 2 * node + 1, triangles + count / 2, count - count / 2);
}

kr_status kr_closest_point_tree_build(const kr_mesh *mesh, kr_arena *arena,
                                      kr_closest_point_tree *tree, kr_error *error) {
    size_t leaves = 1;
    while (leaves * MAX_LEAF_TRIANGLES < mesh->triangle_count)
        leaves *= 2;
    tree->mesh = mesh;
    KR_TRY(KR_ALLOC(arena, tree->triangles, mesh->triangle_count, error));
    KR_TRY(KR_ALLOC(arena, tree->bounds, 2 * leaves, error));
    for (uint32_t i = 0; i < mesh->triangle_count; i++)
        tree->triangles[i].index = i;
    build(tree, 1, tree->triangles, mesh->triangle_count);
    return KR_OK;
}

/* One search. */
typedef struct search {
    const kr_closest_point_tree *tree;
    kr_vec3 query;
    kr_mesh_location best;
    float squared_distance; /* of `best` */
} search;

static void offer(search *s, size_t triangle, const kr_vec3 corners[3], kr_uv weights) {
    const kr_vec3 gap =
        corners[0] + (corners[1] - corners[0]) * weights.u + (corners[2] - corners[0]) * weights.v;
    if (kr_dot(gap, gap) < s->squared_distance) {
        s->squared_distance = kr_dot(gap, gap);
        s->best = (kr_mesh_location){triangle, weights};
    }
}

/* The closest point is the query's projection onto the plane if that is inside the triangle, and
 * otherwise lies on an edge. */
static void search_triangle(search *s, size_t triangle) {
    kr_vec3 corners[3]; /* relative to the query */
    for (int i = 0; i < 3; i++)
        corners[i] = kr_mesh_corner(s->tree->mesh, triangle, i) - s->query;
    const kr_uv inside = kr_mesh_barycentric_offset(s->tree->mesh, triangle, kr_widen(-corners[0]));
    if (inside.u >= 0 && inside.v >= 0 && inside.u + inside.v <= 1) {
        offer(s, triangle, corners, inside);
        return;
    }
    for (int i = 0; i < 3; i++) {
        const kr_vec3 edge = corners[(i + 1) % 3] - corners[i];
        const float along =
            kr_clamp(-kr_dot(corners[i], edge) / kr_max(kr_dot(edge, edge), FLT_MIN), 0, 1);
        kr_vec3 weights = {0};
        weights[i] = 1 - along;
        weights[(i + 1) % 3] = along;
        offer(s, triangle, corners, (kr_uv){weights[1], weights[2]});
    }
}

static float squared_distance_to(const search *s, size_t node) {
    const tree_bounds *box = &s->tree->bounds[node];
    const kr_vec3 gap = kr_max4(kr_max4(box->low - s->query, s->query - box->high), kr_splat(0));
    return kr_dot(gap, gap);
}

/* Visits the nearer child first, so that the farther is usually skipped. */
static void search_node(search *s, size_t node, const tree_triangle *triangles, size_t count) {
    if (squared_distance_to(s, node) >= s->squared_distance)
        return;
    if (count <= MAX_LEAF_TRIANGLES) {
        for (size_t i = 0; i < count; i++)
            search_triangle(s, triangles[i].index);
        return;
    }
    const size_t nearer = squared_distance_to(s, 2 * node + 1) < squared_distance_to(s, 2 * node);
    for (size_t visit = 0; visit < 2; visit++) {
        const size_t side = nearer ^ visit;
        search_node(s, 2 * node + side, triangles + side * (count / 2), (count + side) / 2);
    }
}

kr_mesh_location kr_closest_point(const kr_closest_point_tree *tree, kr_vec3 query) {
    search s = {tree, query, .squared_distance = INFINITY};
    search_node(&s, 1, tree->triangles, tree->mesh->triangle_count);
    return s.best;
}
