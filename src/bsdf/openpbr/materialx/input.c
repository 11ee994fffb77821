/* Turning one compiled input of a MaterialX shader into a constant, a texture or a node graph. */
#include "bsdf/openpbr/materialx/input.h"

#include "bsdf/openpbr/materialx/values.h"

/* A number that is written this little outside its range was rounded, and is clamped. */
#define ROUNDING 1e-3F

kr_status kr_mtlx_read_json(const kr_mtlx_compiler *compiler, const xmlNode *element,
                            const kr_param *param, kr_builder *json, void *field) {
    cJSON *root = kr_builder_finish(json);
    if (!root)
        return kr_fail_memory(compiler->file->error);
    kr_json_forget_positions(root);
    const kr_document document = {
        .path = compiler->file->path, .root = root, .files = compiler->reader->document->files};
    kr_reader reader = *compiler->reader;
    reader.document = &document;
    kr_status status = param->type->read(&reader, param, root->child, field);
    if (status != KR_OK)
        reader.error->line = kr_mtlx_line(element);
    cJSON_Delete(root);
    return status;
}

/* What nodes compute is clamped to the key's range, as a texture is. A number that is written
 * outside that range is a mistake, and is left for the key to refuse. */
static kr_status read_constant(const kr_mtlx_compiler *compiler, const xmlNode *input,
                               kr_float4 value, void *field) {
    const kr_param *param = compiler->param;
    kr_mtlx_element end;
    KR_TRY(kr_mtlx_follow_all(compiler->file, (kr_mtlx_element){input, NULL}, &end));
    kr_range range = kr_param_range(param);
    kr_float4 clamped =
        kr_min4(kr_max4(value, kr_splat((float)range.min)), kr_splat((float)range.max));
    if (!kr_mtlx_is_port(end.element) || kr_max3(kr_abs4(clamped - value)) < ROUNDING)
        value = clamped;
    kr_builder json = kr_builder_start();
    if (param->type == &kr_type_boolean)
        kr_put(&json, json.root, param->name, cJSON_CreateBool(value[0] != 0));
    else if (param->type == &kr_type_scalar_input)
        kr_put_float(&json, json.root, param->name, value[0]);
    else
        kr_put_floats(&json, json.root, param->name, (const float *)&value, 3);
    return kr_mtlx_read_json(compiler, input, param, &json, field);
}

/* The node for a normal or tangent, whose length does not matter. An image that is connected
 * without a `normalmap` is taken for a normal map. */
static kr_status direction_of(kr_mtlx_compiler *compiler, const xmlNode *input, kr_mtlx_value value,
                              kr_node_id *root) {
    kr_node node = compiler->builder.nodes[value.node];
    *root = node.op == KR_OP_NORMALIZE ? node.args[0] : value.node;
    if (value.is_direction)
        return KR_OK;
    if (node.op != KR_OP_IMAGE)
        return kr_mtlx_refuse(
            compiler->file, input,
            "it would be a direction in world space; pass it through a normalmap");
    *root = kr_node_add(
        &compiler->builder,
        (kr_node){.op = KR_OP_NORMAL_IMAGE, .image = node.image, .args = {node.args[0]}});
    return KR_OK;
}

/* Stores a value that varies over the surface: as a plain texture if it is one, and otherwise as a
 * graph. */
static kr_status read_map(kr_mtlx_compiler *compiler, kr_node_id root, kr_input *input) {
    kr_arena *arena = compiler->reader->arena;
    kr_error *error = compiler->file->error;
    KR_TRY(KR_ALLOC(arena, input->map, 1, error));
    kr_map *map = input->map;
    KR_TRY(kr_node_builder_finish(&compiler->builder, root,
                                  compiler->param->type == &kr_type_vector_input, arena, map,
                                  error));
    if (map->graph)
        map->file = compiler->file->path;
    map->min = (float)kr_param_range(compiler->param).min;
    map->max = (float)kr_param_range(compiler->param).max;
    return KR_OK;
}

static kr_status compile(kr_mtlx_compiler *compiler, const xmlNode *input, void *field) {
    const kr_type *type = compiler->param->type;
    bool is_scalar = type == &kr_type_scalar_input || type == &kr_type_boolean;
    kr_mtlx_value value;
    KR_TRY(kr_node_builder_start(&compiler->builder, &compiler->scratch, compiler->file->error));
    if (is_scalar && kr_mtlx_width(input) > 1)
        return kr_mtlx_refuse(compiler->file, input, "its type must be %s",
                              type == &kr_type_boolean ? "boolean" : "float");
    KR_TRY(kr_mtlx_compile_port(compiler, (kr_mtlx_element){input, NULL}, &value));
    if (!value.width)
        return KR_OK;
    if (value.width == 2)
        return kr_mtlx_refuse(compiler->file, input, "its type cannot be vector2");
    if (value.is_direction && type != &kr_type_vector_input)
        return kr_mtlx_refuse(compiler->file, input, "it cannot be a normal or a tangent");
    kr_node_id root = value.node;
    bool is_constant = compiler->builder.nodes[root].op == KR_OP_CONSTANT;
    if (type == &kr_type_vector_input && !is_constant)
        KR_TRY(direction_of(compiler, input, value, &root));
    if (compiler->builder.is_full)
        return kr_mtlx_refuse(compiler->file, input, "its graph takes more than %d operations",
                              KR_MAX_GRAPH_NODES);
    if (is_constant)
        return read_constant(compiler, input, compiler->builder.nodes[root].constant, field);
    if (type == &kr_type_boolean)
        return kr_mtlx_refuse(compiler->file, input, "it cannot vary over the surface");
    return read_map(compiler, root, field);
}

kr_status kr_mtlx_read_input(const kr_reader *reader, const kr_mtlx *file, const xmlNode *input,
                             const kr_param *param, void *field) {
    kr_mtlx_compiler compiler = {.file = file, .reader = reader, .param = param};
    kr_status status = compile(&compiler, input, field);
    kr_arena_free(&compiler.scratch);
    return status;
}
