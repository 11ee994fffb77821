/* Compiling the nodes of a texture in a scene's JSON into a node graph. */
#include "image/node_json.h"

#include "base/hash.h"
#include "image/node_builder.h"
#include "schema/attachment.h"
#include "schema/entry_version.h"
#include "schema/types.h"

#include <string.h>

enum { MAX_INPUTS = 4 };

/* Each type of node, with its operation and the fewest and the most inputs that it takes. */
#define NODE_TYPES(X)                                                                              \
    X(uv, UV, 0, 0), X(root_uv, ROOT_UV, 0, 0), X(root_to_tip, ROOT_TO_TIP, 0, 0),                 \
        X(strand_random, STRAND_RANDOM, 0, 0), X(vertex_color, VERTEX_COLOR, 0, 0),                \
        X(image, IMAGE, 0, 1), X(ramp, RAMP, 1, 1), X(extract, SHUFFLE, 1, 1),                     \
        X(combine, SHUFFLE, 2, 4), X(add, ADD, 2, 2), X(subtract, SUBTRACT, 2, 2),                 \
        X(multiply, MULTIPLY, 2, 2), X(divide, DIVIDE, 2, 2), X(min, MIN, 2, 2),                   \
        X(max, MAX, 2, 2), X(power, POWER, 2, 2), X(atan2, ATAN2, 2, 2),                           \
        X(greater, GREATER, 2, 2), X(select, SELECT, 3, 3), X(abs, ABS, 1, 1),                     \
        X(floor, FLOOR, 1, 1), X(sqrt, SQRT, 1, 1), X(log, LOG, 1, 1), X(exp, EXP, 1, 1),          \
        X(sin, SIN, 1, 1), X(cos, COS, 1, 1), X(tan, TAN, 1, 1), X(asin, ASIN, 1, 1),              \
        X(acos, ACOS, 1, 1), X(sum, SUM, 1, 1), X(normalize, NORMALIZE, 1, 1),                     \
        X(rgb_to_hsv, RGB_TO_HSV, 1, 1), X(hsv_to_rgb, HSV_TO_RGB, 1, 1)

typedef struct node_type {
    kr_op op;
    int min_inputs, max_inputs;
    const char *inputs; /* their number, for messages */
} node_type;

#define TYPE_NAME(name, op, fewest, most) #name
#define TYPE_ROW(name, op, fewest, most)                                                           \
    { KR_OP_##op, fewest, most, (fewest) == (most) ? #most : #fewest " to " #most }
static const char *const TYPE_NAMES[] = {NODE_TYPES(TYPE_NAME), NULL};
static const node_type TYPES[] = {NODE_TYPES(TYPE_ROW)};

/* In the order of kr_address_mode, kr_texel_filter and the lanes. */
static const char *const WRAPS[] = {"repeat", "clamp", "mirror", "clip", NULL};
static const char *const FILTERS[] = {"linear", "closest", "cubic", NULL};
static const char *const CHANNELS[] = {"r", "g", "b", "a", NULL};

/* The keys of one node. */
typedef struct node_params {
    int type;
    const char *file;
    const kr_memory_image *array;
    int color_space, wrap, wrap_v, filter, channel;
    int64_t set;
    kr_ramp stops;
} node_params;

/* The `read` function of a key that is read later, when the graph is known. */
static kr_status read_later(const kr_reader *reader, const kr_param *param, const cJSON *node,
                            void *field) {
    (void)reader, (void)param, (void)node, (void)field;
    return KR_OK;
}

/* Reads a number, which fills every lane, or a list of 2 to 4 numbers, after which the lanes
 * are 0. The list starts at `item`, and is part of `node`. */
static kr_status read_lanes(const kr_reader *reader, const cJSON *node, const cJSON *item,
                            kr_float4 *value) {
    int count = 0;
    *value = kr_splat(0);
    for (; item && count < 4 && cJSON_IsNumber(item) && fabs(item->valuedouble) <= KR_LARGEST;
         item = item == node ? NULL : item->next)
        (*value)[count++] = (float)item->valuedouble;
    if (item || count == 0)
        return kr_reader_fail(reader, node, "expected a value of 1 to 4 numbers, within %g of zero",
                              KR_LARGEST);
    *value = count == 1 ? kr_splat((*value)[0]) : *value;
    return KR_OK;
}

static kr_status read_stops(const kr_reader *reader, const kr_param *param, const cJSON *node,
                            void *field) {
    kr_ramp *ramp = field;
    if (!cJSON_IsArray(node) || !node->child)
        return kr_reader_fail_type(reader, param, node);
    KR_TRY(
        KR_ALLOC(reader->arena, ramp->positions, (size_t)cJSON_GetArraySize(node), reader->error));
    KR_TRY(KR_ALLOC(reader->arena, ramp->colors, (size_t)cJSON_GetArraySize(node), reader->error));
    for (const cJSON *stop = node->child; stop; stop = stop->next, ramp->count++) {
        const cJSON *position = cJSON_IsArray(stop) ? stop->child : NULL;
        if (!position || !cJSON_IsNumber(position) || !(fabs(position->valuedouble) <= KR_LARGEST))
            return kr_reader_fail(reader, stop,
                                  "expected [position, value] or [position, r, g, b]");
        ramp->positions[ramp->count] = (float)position->valuedouble;
        if (ramp->count && ramp->positions[ramp->count] < ramp->positions[ramp->count - 1])
            return kr_reader_fail(reader, stop, "the stops must be in order of position");
        KR_TRY(read_lanes(reader, stop, position->next, &ramp->colors[ramp->count]));
    }
    return KR_OK;
}

static const kr_type kr_type_node_inputs = {
    .name = "list of names and values",
    .schema = KR_SCHEMA_LIST(KR_SCHEMA_EITHER(KR_SCHEMA_EITHER(KR_SCHEMA_STRING, KR_SCHEMA_NUMBER),
                                              KR_SCHEMA_LIST(KR_SCHEMA_NUMBER, 1, 4)),
                             0, 4),
    .read = read_later};

static const kr_type kr_type_stops = {
    .name = "list of [position, r, g, b]",
    .expected = "a list of [position, r, g, b]",
    .schema = "{\"type\": \"array\", \"items\": " KR_SCHEMA_LIST(KR_SCHEMA_NUMBER, 2, 5) "}",
    .read = read_stops};

#define KEY(...) KR_KEY(node_params, __VA_ARGS__)

static const kr_param node_rows[] = {
    {KEY(type, choice, NULL, "What the node [computes](nodes.md#types-of-node)."),
     .choices = TYPE_NAMES, .required = true},
    {.name = "inputs",
     .type = &kr_type_node_inputs,
     .help = "The node's arguments. Each is the name of another node, a number, or a list of up "
             "to four numbers."},
    {KEY(set, integer, "0", "For a `uv`: the number of the mesh's [UV set](nodes.md#uv-sets)."),
     .range = {0, KR_EXTRA_UV_SETS, false}},
    {KEY(file, image_file, NULL,
         "For an `image`: the image file, or a [UDIM set](images.md#udim-tiles).")},
    KR_ARRAYS_KEY(node_params, array, kr_type_memory_image),
    {KEY(color_space, choice, "\"auto\"",
         "For an `image`: the [colour space](images.md#colour-spaces) of the file. `auto` reads it "
         "as a colour, so give `raw` for a roughness map or a normal map."),
     .choices = kr_color_space_names},
    {KEY(wrap, choice, "\"repeat\"",
         "For an `image`: what UVs outside the range 0 to 1 give. `clip` gives 0."),
     .choices = WRAPS},
    {KEY(wrap_v, choice, NULL, "For an `image`: the wrap mode along v, if it differs from `wrap`."),
     .choices = WRAPS},
    {KEY(filter, choice, "\"linear\"",
         "For an `image`: how values between texels are interpolated. `cubic` is a B-spline."),
     .choices = FILTERS},
    {KEY(channel, choice, "\"r\"", "For an `extract`: the channel to take."), .choices = CHANNELS},
    {KEY(stops, stops, NULL,
         "For a `ramp`: its stops, in order of position. After its position, a stop has one number "
         "for a grey, three for a colour, or four for a colour and its alpha.")},
    {0}};

/* Refuses a key that belongs to another type of node, and a node that lacks its own. */
static kr_status check_node(const kr_reader *reader, const cJSON *node, void *values) {
    static const char *const OWNERS[][2] = {
        {"file", "image"}, {"arrays", "image"}, {"color_space", "image"},
        {"wrap", "image"}, {"filter", "image"}, {"channel", "extract"},
        {"stops", "ramp"}, {"wrap_v", "image"}, {"set", "uv"}};
    const node_params *params = values;
    if (!kr_json_get(node, "type"))
        return kr_reader_fail(reader, node, "the key \"type\" is missing");
    for (size_t i = 0; i < KR_COUNT(OWNERS); i++)
        if (kr_json_get(node, OWNERS[i][0]) && strcmp(TYPE_NAMES[params->type], OWNERS[i][1]) != 0)
            return kr_reader_fail(reader, kr_json_get(node, OWNERS[i][0]),
                                  "only a node of the type \"%s\" has this key", OWNERS[i][1]);
    const kr_op op = TYPES[params->type].op;
    if ((op == KR_OP_IMAGE && !params->file && !params->array) ||
        (op == KR_OP_RAMP && !params->stops.count))
        return kr_reader_fail(reader, node, "the key \"%s\" is missing",
                              op == KR_OP_IMAGE ? "file" : "stops");
    return kr_reader_exclude(reader, node, "arrays", "file");
}

static const kr_table node_table = {.name = "node",
                                    .help =
                                        "A node is one step of a texture's [node graph](nodes.md).",
                                    .size = sizeof(node_params),
                                    .params = node_rows,
                                    .check = check_node};

const kr_type kr_type_nodes = {
    .name = "map",
    .schema = "{\"type\": \"object\", \"additionalProperties\": " KR_SCHEMA_TABLE("node") "}",
    .nested_table = &node_table,
    .read = read_later};

/* One of the JSON's nodes. */
typedef struct named_node {
    const cJSON *json;
    enum { WAITING, STARTED, COMPILED } state;
    kr_node_id id; /* once it is compiled */
} named_node;

/* The state of one call of kr_read_node_texture. */
typedef struct compiler {
    kr_reader reader;
    const cJSON *json; /* the value of "nodes" */
    kr_arena scratch;
    kr_node_builder builder;
    KR_ARRAY(named_node) nodes;
} compiler;

static kr_status compile_node(compiler *c, const cJSON *node, kr_node_id *id);

/* Gives the value of the node `name`, and compiles it first if need be. Messages point to `user`.
 */
static kr_status find_node(compiler *c, const char *name, const cJSON *user, kr_node_id *id) {
    for (named_node *node = c->nodes.items; node != c->nodes.items + c->nodes.count; node++) {
        if (strcmp(node->json->string, name) != 0)
            continue;
        if (node->state == STARTED)
            return kr_reader_fail(&c->reader, user, "the node \"%s\" depends on itself", name);
        if (node->state == WAITING) {
            node->state = STARTED;
            KR_TRY(compile_node(c, node->json, &node->id));
            node->state = COMPILED;
        }
        *id = node->id;
        return KR_OK;
    }
    kr_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < c->nodes.count; i++)
        kr_suggestion_offer(&suggestion, c->nodes.items[i].json->string);
    return kr_reader_fail(&c->reader, user, "no node is called \"%s\"%s", name,
                          kr_suggestion_advice(&suggestion));
}

static kr_status compile_input(compiler *c, const cJSON *input, kr_node_id *id) {
    if (cJSON_IsString(input))
        return find_node(c, input->valuestring, input, id);
    kr_float4 value;
    KR_TRY(read_lanes(&c->reader, input, cJSON_IsArray(input) ? input->child : input, &value));
    *id = kr_node_constant(&c->builder, value);
    return KR_OK;
}

static kr_status make_image(const kr_reader *reader, const node_params *params,
                            kr_node_image **image) {
    kr_map *map = NULL;
    KR_TRY(KR_ALLOC(reader->arena, *image, 1, reader->error));
    KR_TRY(KR_ALLOC(reader->arena, map, 1, reader->error));
    *map = (kr_map){
        params->file,  params->array,      kr_splat(1),      .color_space = params->color_space,
        .channel = -1, .uv_scale = {1, 1}, .min = -INFINITY, .max = INFINITY};
    const int wrap_v = params->wrap_v < 0 ? params->wrap : params->wrap_v;
    **image = (kr_node_image){map,
                              {(kr_address_mode)params->wrap, (kr_address_mode)wrap_v},
                              (kr_texel_filter)params->filter};
    return kr_udim_set_make(kr_map_source(map), reader->arena, &map->udim, reader->error);
}

/* Joins the first lanes of four nodes. */
static kr_node_id combine(kr_node_builder *builder, const kr_node_id parts[MAX_INPUTS]) {
    kr_node_id halves[2];
    for (size_t i = 0; i < 2; i++)
        halves[i] = kr_node_add(builder, (kr_node){.op = KR_OP_SHUFFLE,
                                                   .args = {parts[2 * i], parts[2 * i + 1]},
                                                   .lanes = {0, 4, 0, 4}});
    return kr_node_add(
        builder,
        (kr_node){.op = KR_OP_SHUFFLE, .args = {halves[0], halves[1]}, .lanes = {0, 1, 4, 5}});
}

static kr_status compile_node(compiler *c, const cJSON *node, kr_node_id *id) {
    node_params *params = NULL; /* it lasts, since a ramp's node points to its stops */
    KR_TRY(KR_ALLOC(c->reader.arena, params, 1, c->reader.error));
    KR_TRY(kr_table_read(&c->reader, &node_table, node, params));
    const node_type *type = &TYPES[params->type];
    const cJSON *inputs = kr_json_get(node, "inputs");
    const int count = cJSON_GetArraySize(inputs);
    if ((inputs && !cJSON_IsArray(inputs)) || count < type->min_inputs || count > type->max_inputs)
        return kr_reader_fail(&c->reader, inputs ? inputs : node,
                              "the inputs of \"%s\" must be a list of %s", TYPE_NAMES[params->type],
                              type->inputs);
    kr_node_id args[MAX_INPUTS] = {0};
    for (int i = 0; i < count; i++)
        KR_TRY(compile_input(c, cJSON_GetArrayItem(inputs, i), &args[i]));

    kr_node made = {.op = type->op, .args = {args[0], args[1], args[2]}};
    made.ramp = type->op == KR_OP_RAMP ? &params->stops : NULL;
    memset(made.lanes, params->channel, sizeof made.lanes);
    if (params->set > 0)
        made = (kr_node){.op = KR_OP_EXTRA_UV, .lanes = {(uint8_t)(params->set - 1)}};
    if (type->op == KR_OP_IMAGE)
        KR_TRY(make_image(&c->reader, params, &made.image));
    if (type->op == KR_OP_IMAGE && count == 0)
        made.args[0] = kr_node_add(&c->builder, (kr_node){.op = KR_OP_UV});
    *id = type->op == KR_OP_SHUFFLE && count > 1 ? combine(&c->builder, args)
                                                 : kr_node_add(&c->builder, made);
    return KR_OK;
}

static uint64_t version_of(const compiler *c, const kr_node_graph *graph) {
    uint64_t version = kr_entry_version(c->reader.document, c->json, NULL, &(kr_file_list){0});
    for (const kr_node *node = graph->nodes; node != graph->nodes + graph->count; node++) {
        const uint64_t texels = node->image ? kr_map_texels_version(node->image->map) : 0;
        version = KR_HASH_VALUE(version, texels);
    }
    return version;
}

static kr_status compile(compiler *c, bool is_vector, kr_map *map) {
    const kr_reader *reader = &c->reader;
    if (!cJSON_IsObject(c->json) || cJSON_GetArraySize(c->json) > KR_MAX_GRAPH_NODES)
        return kr_reader_fail(reader, c->json, "expected a map of up to %d nodes",
                              KR_MAX_GRAPH_NODES);
    KR_TRY(kr_node_builder_start(&c->builder, &c->scratch, reader->error));
    for (const cJSON *node = c->json->child; node; node = node->next)
        KR_TRY(KR_PUSH(&c->scratch, c->nodes, (named_node){.json = node}, reader->error));
    kr_node_id id = 0;
    for (const cJSON *node = c->json->child; node; node = node->next)
        KR_TRY(find_node(c, node->string, node, &id)); /* even an unused node must be valid */
    KR_TRY(find_node(c, "output", c->json, &id));
    if (c->builder.is_full)
        return kr_reader_fail(reader, c->json, "the graph takes more than %d operations",
                              KR_MAX_GRAPH_NODES);
    KR_TRY(kr_node_builder_finish(&c->builder, id, is_vector, reader->arena, map, reader->error));
    if (map->graph)
        map->graph->version = version_of(c, map->graph);
    return KR_OK;
}

kr_status kr_read_node_texture(const kr_reader *reader, const cJSON *texture, bool is_vector,
                               kr_map *map) {
    compiler c = {*reader, kr_json_get(texture, "nodes"), .scratch = {0}};
    for (const cJSON *key = texture->child; key; key = key->next)
        if (key != c.json)
            return kr_reader_fail(reader, key, "a texture that has \"nodes\" has no other keys");
    kr_status status = compile(&c, is_vector, map);
    kr_arena_free(&c.scratch);
    return status;
}
