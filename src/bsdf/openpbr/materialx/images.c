/* Compiling MaterialX's image nodes into texture look-ups. */
#include "bsdf/openpbr/materialx/images.h"

#include "bsdf/openpbr/materialx/expression.h"
#include "bsdf/openpbr/materialx/files.h"
#include "bsdf/openpbr/materialx/input.h"
#include "bsdf/openpbr/materialx/values.h"

#include <string.h>

/* The names that one kind of image node gives to the inputs that all kinds have. */
typedef struct dialect {
    const char *texcoord, *address[2];
    const char *fallback;             /* The input that gives the value where there is no image. */
    const char *default_fallback;     /* The default of that input. */
    const char *const *address_modes; /* The modes' names, in the order of kr_address_mode. */
} dialect;

static const char *const ADDRESS_MODES[] = {"periodic", "clamp", "mirror", "constant", NULL};
static const char *const USD_ADDRESS_MODES[] = {"periodic", "clamp", "mirror", "black", NULL};
static const char *const FILTERS[] = {"linear", "closest", "cubic", NULL};

static const dialect STANDARD = {
    "texcoord", {"uaddressmode", "vaddressmode"}, "default", "0", ADDRESS_MODES};
static const dialect USD = {"st", {"wrapS", "wrapT"}, "fallback", "0,0,0,1", USD_ADDRESS_MODES};

bool kr_mtlx_is_image(const xmlNode *element) {
    return kr_mtlx_is(element, "image") || kr_mtlx_is(element, "tiledimage") ||
           kr_mtlx_is(element, "UsdUVTexture");
}

/* The index of a string input's text among `choices`, or 0 if it is not given. */
static kr_status read_choice(const kr_mtlx_compiler *compiler, kr_mtlx_element node,
                             const char *name, const char *const *choices, int *index) {
    kr_suggestion suggestion = {0};
    KR_TRY(kr_mtlx_input_text(compiler, node, name, &suggestion.typed));
    for (*index = 0; choices[*index]; ++*index) {
        if (!suggestion.typed[0] || strcmp(suggestion.typed, choices[*index]) == 0)
            return KR_OK;
        kr_suggestion_offer(&suggestion, choices[*index]);
    }
    return kr_mtlx_refuse(compiler->file, node.element, "its %s cannot be \"%s\"%s", name,
                          suggestion.typed, kr_suggestion_advice(&suggestion));
}

/* Reads an image node's address modes and filter. */
static kr_status read_sampling(const kr_mtlx_compiler *compiler, kr_mtlx_element node,
                               const dialect *names, kr_node_image *image) {
    int choice = 0;
    const char *layer = NULL;
    for (int axis = 0; axis < 2; axis++) {
        KR_TRY(read_choice(compiler, node, names->address[axis], names->address_modes, &choice));
        image->address[axis] = (kr_address_mode)choice;
    }
    KR_TRY(read_choice(compiler, node, "filtertype", FILTERS, &choice));
    image->filter = (kr_texel_filter)choice;
    KR_TRY(kr_mtlx_input_text(compiler, node, "layer", &layer));
    return layer[0] ? kr_mtlx_refuse(compiler->file, node.element,
                                     "a layer of an image cannot be chosen")
                    : KR_OK;
}

/* Reads the map as a scene's `{"file": ...}` is read, which checks the file and lists it. Only a
 * colour input takes a file of unknown colour space for sRGB. */
static kr_status read_map(const kr_mtlx_compiler *compiler, const xmlNode *port, const char *path,
                          kr_color_space space, kr_map **map) {
    bool is_color = compiler->param->type == &kr_type_color_input;
    const kr_param param = {.name = compiler->param->name,
                            .type = is_color ? &kr_type_color_input : &kr_type_vector_input};
    kr_builder json = kr_builder_start();
    cJSON *keys = kr_put(&json, json.root, param.name, cJSON_CreateObject());
    kr_put_string(&json, keys, "file", path);
    kr_put_string(&json, keys, "color_space", kr_color_space_names[space]);
    kr_input input = {0};
    KR_TRY(kr_mtlx_read_json(compiler, port, &param, &json, &input));
    *map = input.map;
    (*map)->scale = kr_splat(1);
    return KR_OK;
}

/* Finds the image's file or its UDIM set. `port` holds the file's name. */
static kr_status read_file(kr_mtlx_compiler *compiler, const xmlNode *node, const xmlNode *port,
                           kr_node_image *image) {
    kr_color_space space = KR_COLOR_SPACE_RAW;
    const char *path = NULL;
    if (kr_mtlx_attribute(port, "unit")[0])
        return kr_mtlx_refuse(compiler->file, node,
                              "its values have a unit; give the key in the scene");
    bool is_color = kr_mtlx_is_color(node) || kr_mtlx_is(node, "UsdUVTexture");
    KR_TRY(kr_mtlx_color_space(compiler, port, is_color, &space));
    KR_TRY(kr_mtlx_find_file(compiler->file, port, &compiler->scratch, &path));
    return read_map(compiler, port, path, space, &image->map);
}

/* An operation whose second argument is a node's input, which has this name and default. */
typedef struct step {
    kr_op op;
    const char *input, *fallback;
} step;

/* Applies each step to `*x` in turn. */
static kr_status apply_steps(kr_mtlx_compiler *compiler, kr_mtlx_element node, const step *steps,
                             size_t count, kr_node_id *x) {
    for (size_t i = 0; i < count; i++) {
        kr_mtlx_value operand;
        KR_TRY(kr_mtlx_compile_input(compiler, node, steps[i].input, steps[i].fallback, &operand));
        *x = binary(&compiler->builder, steps[i].op, *x, operand.node);
    }
    return KR_OK;
}

kr_status kr_mtlx_compile_image(kr_mtlx_compiler *compiler, kr_mtlx_element node,
                                kr_mtlx_value *value) {
    static const step TILING[] = {{KR_OP_MULTIPLY, "uvtiling", "1"},
                                  {KR_OP_SUBTRACT, "uvoffset", "0"},
                                  {KR_OP_DIVIDE, "realworldimagesize", "1"},
                                  {KR_OP_MULTIPLY, "realworldtilesize", "1"}};
    static const step USD_SCALING[] = {{KR_OP_MULTIPLY, "scale", "1"}, {KR_OP_ADD, "bias", "0"}};
    const dialect *names = kr_mtlx_is(node.element, "UsdUVTexture") ? &USD : &STANDARD;
    kr_mtlx_element file;
    KR_TRY(kr_mtlx_follow_all(compiler->file, kr_mtlx_input(node, "file"), &file));
    if (file.element && !kr_mtlx_is_port(file.element))
        return kr_mtlx_refuse(compiler->file, file.element, "a file's name must be a constant");
    KR_TRY(kr_mtlx_compile_input(compiler, node, names->fallback, names->default_fallback, value));
    if (kr_mtlx_attribute(file.element, "value")[0]) {
        kr_mtlx_value uv;
        kr_node lookup = {.op = KR_OP_IMAGE};
        KR_TRY(kr_mtlx_compile_input(compiler, node, names->texcoord, "UV0", &uv));
        KR_TRY(apply_steps(compiler, node, TILING, KR_COUNT(TILING), &uv.node));
        KR_TRY(KR_ALLOC(compiler->reader->arena, lookup.image, 1, compiler->file->error));
        KR_TRY(read_sampling(compiler, node, names, lookup.image));
        KR_TRY(read_file(compiler, node.element, file.element, lookup.image));
        lookup.args[0] = uv.node;
        lookup.args[1] = value->node;
        value->node = kr_node_add(&compiler->builder, lookup);
    }
    if (names == &USD)
        KR_TRY(apply_steps(compiler, node, USD_SCALING, KR_COUNT(USD_SCALING), &value->node));
    value->width = kr_mtlx_width(node.element) ? kr_mtlx_width(node.element) : 4;
    if (value->width == 1)
        value->node = lane(&compiler->builder, value->node, 0);
    return KR_OK;
}
