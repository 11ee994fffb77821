/* Finding the points nearest a place, with a k-d tree (Bentley 1975). */
#pragma once

#include "base/arena.h"
#include "math/vector.h"

enum { KR_MAX_NEIGHBORS = 32 };

typedef struct kr_site {
    kr_packed3 position;
    uint32_t index; /* the caller's */
} kr_site;

/* Fill the sites, and then build. Building reorders them. */
typedef struct kr_site_tree {
    kr_site *sites;
    unsigned char *axes;
    size_t count;
} kr_site_tree;

kr_status kr_site_tree_alloc(kr_site_tree *tree, size_t count, kr_arena *arena, kr_error *error);
void kr_site_tree_build(kr_site_tree *tree);

/* Nearest first. */
typedef struct kr_neighbors {
    int count;
    uint32_t indices[KR_MAX_NEIGHBORS];
    float distances[KR_MAX_NEIGHBORS];
} kr_neighbors;

kr_neighbors kr_site_tree_nearest(const kr_site_tree *tree, kr_vec3 place, int wanted);
