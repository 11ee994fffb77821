/* The light tree, or light BVH: selecting one of many emitters roughly in proportion to the light
 * that it gives a receiver (Conty Estevez and Kulla 2018, "Importance Sampling of Many Lights with
 * Adaptive Tree Splitting"; pbrt-v4, section 12.6.3).
 *
 * Each child of a node bounds its emitters by a box, and by a cone of their normals. From those
 * comes its importance: an estimate of the irradiance at the receiver. A descent from the root
 * chooses among the children by importance, and rescales its one random number at each level, so
 * that stratified numbers give stratified emitters.
 *
 * It differs from those sources in three ways:
 * - A node has 16 children, which are weighed at once, one in each lane of a packet. The tree is a
 *   quarter as deep as a binary one, and its first choice already compares small clusters.
 * - Cosines are bounded by the box itself and not by a sphere around it. That is much tighter for
 *   a ceiling full of lamps.
 * - No emitter ever has a probability of 0, so no rounding or odd normal can lose light. */
#pragma once

#include "base/isa.h"
#include "light/light_context.h"

/* The most children that a node has. */
enum { KR_LIGHT_TREE_WIDTH = 16 };

/* Where an emitter is, and how it emits, like pbrt's LightBounds. */
typedef struct kr_light_bounds {
    kr_vec3 low, high; /* the corners of its box */
    kr_vec3 point;     /* the middle of its surface, or its position */
    kr_vec3 axis;      /* the unit vector in the middle of the directions in which it emits */
    /* Its normals are within this many radians of the axis, and light leaves within a right angle
     * of a normal. So it is 0 for a flat emitter, and pi for one that emits to all sides. A spot
     * light's beam makes it negative. */
    float spread;
    float power;    /* above 0 */
    uint32_t index; /* the emitter's, which kr_light_tree_build sets before it sorts them */
} kr_light_bounds;

/* A node. Each array has an element for each child. */
typedef struct kr_light_node {
    float center[3][KR_LIGHT_TREE_WIDTH];      /* of the box */
    float half_extent[3][KR_LIGHT_TREE_WIDTH]; /* of the box */
    float axis[3][KR_LIGHT_TREE_WIDTH];        /* of the cone of normals */
    float cos_spread[KR_LIGHT_TREE_WIDTH], sin_spread[KR_LIGHT_TREE_WIDTH];
    /* How far in front of any of the emitters the box's centre is, at most. */
    float setback[KR_LIGHT_TREE_WIDTH];
    float power[KR_LIGHT_TREE_WIDTH];     /* as a fraction of the whole tree's */
    float intensity[KR_LIGHT_TREE_WIDTH]; /* `power` per steradian, in its brightest directions */
    /* The index of a node, or the bitwise complement of the index of an emitter. */
    int32_t child[KR_LIGHT_TREE_WIDTH];
    int count;      /* the number of children */
    uint32_t place; /* this node's place in its parent, as in kr_light_tree */
} kr_light_node;

/* A tree over two or more emitters, which it knows by their indices. Node 0 is the root. */
typedef struct kr_light_tree {
    KR_ARRAY(kr_light_node) nodes;
    /* Each emitter's place: its node's index times the width, plus its index among the children. */
    uint32_t *places;
    /* The probability that a choice is uniform among the children that face the receiver. */
    float uniform_probability;
    kr_isa isa; /* the instruction set with which baseline code descends the tree */
} kr_light_tree;

/* The most emitters that a tree can have. */
enum { KR_MAX_EMITTERS = UINT32_MAX / KR_LIGHT_TREE_WIDTH };

/* Builds the tree over `count` emitters, from 2 to KR_MAX_EMITTERS. To save memory, it
 * reorders and rescales them in place (light_tree_build.c). */
kr_status kr_light_tree_build(kr_light_tree *tree, kr_light_bounds *emitters, size_t count,
                              kr_arena *arena, kr_error *error);

/* Selects an emitter for a receiver, and gives its probability. It remaps `*u` to [0, 1), so that
 * the number can be used again. */
uint32_t kr_light_tree_sample(const kr_light_tree *tree, const kr_light_context *context, float *u,
                              float *pmf) KR_PER_ISA(kr_light_tree_sample);
KR_DISPATCHED(kr_light_tree_sample);

/* Selects an emitter as kr_light_tree_sample does, but by its power and its distance from the
 * segment between two points, whichever way it faces. */
uint32_t kr_light_tree_sample_near(const kr_light_tree *tree, kr_vec3 start, kr_vec3 end, float *u,
                                   float *pmf) KR_PER_ISA(kr_light_tree_sample_near);
KR_DISPATCHED(kr_light_tree_sample_near);

/* Returns the probability that kr_light_tree_sample selects an emitter for a receiver. */
float kr_light_tree_pmf(const kr_light_tree *tree, const kr_light_context *context,
                        uint32_t emitter) KR_PER_ISA(kr_light_tree_pmf);
KR_DISPATCHED(kr_light_tree_pmf);
