/* Building the value of a material's key with arithmetic. Operations on constants are done at once,
 * so a key that no texture affects stays a number. Any other becomes a node graph (docs/nodes.md).
 */
#pragma once

#include "base/arena.h"
#include "math/vector.h"
#include "schema/builder.h"

/* Four lanes: a colour, a vector, or a number that fills them all. */
typedef struct kr_expression kr_expression;
typedef const kr_expression *kr_value;

/* Where values live. If memory runs out, `json` is marked as failed, and the value is 0. */
typedef struct kr_expressions {
    kr_arena *arena;
    kr_builder *json;
} kr_expressions;

kr_value kr_value_constant(const kr_expressions *e, kr_float4 lanes);

/* A node that is not constant, such as an image. `keys` has its "type" and its other keys, and is
 * taken over. `input` may be NULL. */
kr_value kr_value_node(const kr_expressions *e, cJSON *keys, kr_value input);

/* The operations on two values. */
typedef enum kr_binary {
    KR_ADD,
    KR_SUBTRACT,
    KR_MULTIPLY,
    KR_DIVIDE,
    KR_MIN,
    KR_MAX,
    KR_POWER,
    KR_GREATER
} kr_binary;

kr_value kr_value_apply(const kr_expressions *e, kr_binary operation, kr_value a, kr_value b);

/* One lane, as a number. */
kr_value kr_value_lane(const kr_expressions *e, kr_value value, int lane);

/* The vector (x, y, 0, 0) of two numbers. */
kr_value kr_value_pair(const kr_expressions *e, kr_value x, kr_value y);

/* Whether a value is a constant that has `number` in its first three lanes. */
bool kr_value_is(kr_value value, float number);

/* The JSON of a key that takes `width` numbers from `min` to `max`. A constant is clamped to that,
 * as a texture is when it is read. */
cJSON *kr_value_to_json(const kr_expressions *e, kr_value value, int width, float min, float max);
