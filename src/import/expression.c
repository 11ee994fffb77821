#include "import/expression.h"

#include "image/node_graph.h"

#include <string.h>

struct kr_expression {
    kr_float4 lanes;   /* of a constant */
    const cJSON *keys; /* NULL for a constant */
    kr_value inputs[2];
};

static const kr_expression ZERO = {.keys = NULL};

static kr_value store(const kr_expressions *e, kr_expression expression) {
    kr_expression *copy = kr_arena_alloc(e->arena, 1, sizeof *copy);
    e->json->failed |= !copy;
    return copy ? memcpy(copy, &expression, sizeof expression) : &ZERO;
}

kr_value kr_value_constant(const kr_expressions *e, kr_float4 lanes) {
    return store(e, (kr_expression){.lanes = lanes});
}

static void delete_json(void *node) {
    cJSON_Delete(node);
}

static kr_value make_node(const kr_expressions *e, cJSON *keys, kr_value a, kr_value b) {
    kr_error ignored;
    if (keys && kr_arena_adopt(e->arena, keys, delete_json, &ignored) == KR_OK)
        return store(e, (kr_expression){.keys = keys, .inputs = {a, b}});
    e->json->failed = true;
    return &ZERO;
}

kr_value kr_value_node(const kr_expressions *e, cJSON *keys, kr_value input) {
    return make_node(e, keys, input, NULL);
}

static cJSON *keys_of_type(const kr_expressions *e, const char *type) {
    cJSON *keys = cJSON_CreateObject();
    kr_put_string(e->json, keys, "type", type);
    return keys;
}

bool kr_value_is(kr_value value, float number) {
    return !value->keys && kr_equal3(value->lanes, kr_splat(number));
}

static bool fills_lanes(kr_value value, float number) {
    return kr_value_is(value, number) && value->lanes[3] == number;
}

kr_value kr_value_apply(const kr_expressions *e, kr_binary operation, kr_value a, kr_value b) {
    static const struct {
        const char *type;
        kr_op op;
    } OPERATIONS[] = {{"add", KR_OP_ADD},           {"subtract", KR_OP_SUBTRACT},
                      {"multiply", KR_OP_MULTIPLY}, {"divide", KR_OP_DIVIDE},
                      {"min", KR_OP_MIN},           {"max", KR_OP_MAX},
                      {"power", KR_OP_POWER},       {"greater", KR_OP_GREATER}};
    if (!a->keys && !b->keys)
        return kr_value_constant(e, kr_node_apply(&(kr_node){.op = OPERATIONS[operation].op},
                                                  a->lanes, b->lanes, kr_splat(0), NULL));
    const bool multiplies = operation == KR_MULTIPLY;
    if ((multiplies && (fills_lanes(a, 0) || fills_lanes(b, 1))) ||
        (operation <= KR_SUBTRACT && fills_lanes(b, 0)))
        return a;
    if ((multiplies && (fills_lanes(b, 0) || fills_lanes(a, 1))) ||
        (operation == KR_ADD && fills_lanes(a, 0)))
        return b;
    return make_node(e, keys_of_type(e, OPERATIONS[operation].type), a, b);
}

kr_value kr_value_lane(const kr_expressions *e, kr_value value, int lane) {
    if (!value->keys)
        return kr_value_constant(e, kr_splat(value->lanes[lane]));
    cJSON *keys = keys_of_type(e, "extract");
    kr_put_string(e->json, keys, "channel", kr_channel_names[lane]);
    return make_node(e, keys, value, NULL);
}

kr_value kr_value_pair(const kr_expressions *e, kr_value x, kr_value y) {
    return x->keys || y->keys ? make_node(e, keys_of_type(e, "combine"), x, y)
                              : kr_value_constant(e, (kr_float4){x->lanes[0], y->lanes[0]});
}

/* One number if the first `width` lanes are equal, and otherwise a list. Each has the fewest digits
 * that give the same float. */
static cJSON *print_lanes(kr_float4 lanes, int width) {
    double numbers[4] = {0};
    bool is_uniform = true;
    for (int i = 0; i < width; i++) {
        const float lane = isnan(lanes[i]) ? 0 : kr_clamp(lanes[i], -1e14F, 1e14F);
        numbers[i] = (float)kr_decimal(lane) == lane ? kr_decimal(lane) : lane;
        is_uniform &= numbers[i] == numbers[0];
    }
    return is_uniform ? cJSON_CreateNumber(numbers[0]) : cJSON_CreateDoubleArray(numbers, width);
}

/* The nodes that have been written for one key. */
typedef struct printer {
    const kr_expressions *e;
    cJSON *nodes;
    KR_ARRAY(kr_value) printed;
} printer;

/* Adds a value's node, after those of its inputs, unless it is there. Gives what refers to it. */
static cJSON *print_node(printer *p, kr_value value, const char *name) {
    if (!value->keys)
        return print_lanes(value->lanes, 4);
    size_t number = 0;
    while (number < p->printed.count && p->printed.items[number] != value)
        number++;
    char own_name[32];
    snprintf(own_name, sizeof own_name, "%s_%zu",
             cJSON_GetStringValue(cJSON_GetObjectItem(value->keys, "type")), number);
    if (number == p->printed.count) {
        kr_error ignored;
        p->e->json->failed |= KR_PUSH(p->e->arena, p->printed, value, &ignored) != KR_OK;
        cJSON *keys = cJSON_Duplicate(value->keys, true);
        cJSON *inputs =
            value->inputs[0] ? kr_put(p->e->json, keys, "inputs", cJSON_CreateArray()) : NULL;
        for (int i = 0; i < 2 && value->inputs[i]; i++)
            kr_put(p->e->json, inputs, NULL, print_node(p, value->inputs[i], NULL));
        kr_put(p->e->json, p->nodes, name ? name : own_name, keys);
    }
    return name ? NULL : cJSON_CreateString(own_name);
}

cJSON *kr_value_to_json(const kr_expressions *e, kr_value value, int width, float min, float max) {
    if (!value->keys)
        return print_lanes(kr_min4(kr_max4(value->lanes, kr_splat(min)), kr_splat(max)), width);
    cJSON *texture = cJSON_CreateObject();
    print_node(&(printer){e, .nodes = kr_put(e->json, texture, "nodes", cJSON_CreateObject())},
               value, "output");
    return texture;
}
