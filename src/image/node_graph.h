/* A shading network, compiled from MaterialX or from a texture's "nodes": a value that is computed
 * at each point of a surface or a strand from images, constants and the point's attributes. Every
 * value has four lanes, and a scalar fills them all. */
#pragma once

#include "image/node_image.h"

/* The most nodes in a graph. Evaluation keeps the value of every node on the stack. */
enum { KR_MAX_GRAPH_NODES = 2048 };

/* What a node computes from its arguments a, b and c, lane by lane unless it says otherwise. Where
 * a function has no finite result, as in a division by zero, it gives 0. */
typedef enum kr_op {
    KR_OP_CONSTANT,
    KR_OP_UV,            /* (u, v, 0, 0) */
    KR_OP_EXTRA_UV,      /* (u, v, 0, 0) in the further UV set that `lanes[0]` numbers */
    KR_OP_ROOT_UV,       /* (u, v, 0, 0) at a strand's root */
    KR_OP_ROOT_TO_TIP,   /* the position along a strand, from 0 to 1 */
    KR_OP_STRAND_RANDOM, /* a number from 0 to 1 for each strand */
    KR_OP_VERTEX_COLOR,  /* the colour that the strand or the mesh has at the point */
    KR_OP_HANDEDNESS,    /* of tangent space: -1 where the UVs are mirrored, and otherwise 1 */
    KR_OP_IMAGE,         /* RGBA at the UVs in a, or b where the image has none */
    KR_OP_NORMAL_IMAGE,  /* the direction that a normal map holds at the UVs in a */
    KR_OP_RAMP,          /* the colour of a ramp at the first lane of a */
    KR_OP_SHUFFLE,       /* lanes chosen from a and b */
    KR_OP_ADD,
    KR_OP_SUBTRACT,
    KR_OP_MULTIPLY,
    KR_OP_DIVIDE,
    KR_OP_MIN,
    KR_OP_MAX,
    KR_OP_POWER,
    KR_OP_SIGNED_POWER, /* |a| to the power b, with the sign of a */
    KR_OP_ATAN2,        /* the angle of the point (b, a), in radians */
    KR_OP_GREATER,      /* 1 where a > b, and otherwise 0 */
    KR_OP_SELECT,       /* b where a is not 0, and otherwise c */
    KR_OP_ABS,
    KR_OP_FLOOR,
    KR_OP_ROUND,
    KR_OP_SQRT,
    KR_OP_LOG,
    KR_OP_EXP,
    KR_OP_SIN,
    KR_OP_COS,
    KR_OP_TAN,
    KR_OP_ASIN,
    KR_OP_ACOS,
    KR_OP_SUM,        /* of all four lanes */
    KR_OP_NORMALIZE,  /* the first three lanes, as a vector */
    KR_OP_RGB_TO_HSV, /* the first three lanes, with the hue in turns; the last is kept */
    KR_OP_HSV_TO_RGB
} kr_op;

/* An index among a graph's nodes. The first node is always the constant 0. */
typedef uint32_t kr_node_id;

/* A piecewise linear function, which is constant beyond its first and last stops. */
typedef struct kr_ramp {
    size_t count;     /* at least 1 */
    float *positions; /* they never fall; two that are equal make a step */
    kr_float4 *colors;
} kr_ramp;

/* One operation and its arguments. */
typedef struct kr_node {
    kr_float4 constant;   /* of KR_OP_CONSTANT */
    kr_node_image *image; /* of KR_OP_IMAGE and KR_OP_NORMAL_IMAGE */
    const kr_ramp *ramp;  /* of KR_OP_RAMP */
    kr_op op;
    kr_node_id args[3]; /* earlier nodes; 0 for those that the operation does not take */
    uint8_t lanes[4];   /* of KR_OP_SHUFFLE: 0 to 3 choose from a, and 4 to 7 from b */
} kr_node;

/* Nodes in the order in which they are evaluated. The last gives the graph's value. */
typedef struct kr_node_graph {
    kr_node *nodes;
    size_t count;
    unsigned attributes; /* the KR_ATTRIBUTE flags of all that it reads */
    uint64_t version;    /* a hash of its JSON and its files; 0 if it is from MaterialX */
} kr_node_graph;

/* The shading point at which a graph is evaluated. */
typedef struct kr_graph_point {
    kr_rgb color;
    kr_uv uv, root_uv;
    kr_uv extra_uvs[KR_EXTRA_UV_SETS];
    float root_to_tip;
    uint32_t strand;  /* its index in the groom */
    bool is_mirrored; /* the directions of u and v and the normal are left-handed */
} kr_graph_point;

/* The KR_ATTRIBUTE flag of what an operation reads from the shading point, or 0 if nothing. */
unsigned kr_op_attribute(kr_op op);

/* One node's value, given those of its arguments. */
kr_float4 kr_node_apply(const kr_node *node, kr_float4 a, kr_float4 b, kr_float4 c,
                        const kr_graph_point *point);

/* The graph's value, which is finite. Its images must be bound. */
kr_float4 kr_node_graph_evaluate(const kr_node_graph *graph, const kr_graph_point *point);

/* The value of a map that has a graph, clamped to the map's range. */
kr_rgb kr_map_evaluate(const kr_map *map, const kr_graph_point *point);

/* Loads the graph's images. */
kr_status kr_node_graph_bind(const kr_node_graph *graph, kr_texture_cache *cache, kr_error *error);

/* Estimates the mean of a map that has a graph or a UDIM set, over the unit square, or over the
 * tiles of its first UDIM set. The result is above 0, since the estimate may miss a small bright
 * spot. */
kr_rgb kr_map_estimate_mean(const kr_map *map);

/* Evaluates a map at the centre of each texel of an RGB texture that covers the
 * unit square. The texture is as fine as the graph's finest image, and at least `min_width` by
 * `min_height`. */
kr_status kr_node_graph_bake(const kr_map *map, int min_width, int min_height, kr_arena *arena,
                             kr_texture *texture, kr_error *error);
