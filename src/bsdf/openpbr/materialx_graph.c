#include "bsdf/openpbr/materialx_graph.h"

#include "base/decimal.h"
#include "image/color.h"
#include "image/input.h"

#include <string.h>

/* Also ends a cycle. */
enum { MAX_STEPS = 256 };

bool kr_mtlx_is(const xmlNode *node, const char *element) {
    return node && node->type == XML_ELEMENT_NODE && strcmp((const char *)node->name, element) == 0;
}

const char *kr_mtlx_attribute(const xmlNode *node, const char *attribute) {
    const xmlAttr *found = node && node->type == XML_ELEMENT_NODE ? node->properties : NULL;
    while (found && strcmp((const char *)found->name, attribute) != 0)
        found = found->next;
    bool is_text = found && found->children && found->children->type == XML_TEXT_NODE;
    return is_text ? (const char *)found->children->content : "";
}

const xmlNode *kr_mtlx_child(const xmlNode *node, const char *name) {
    const xmlNode *child = node && name[0] ? node->children : NULL;
    while (child && strcmp(kr_mtlx_attribute(child, "name"), name) != 0)
        child = child->next;
    return child;
}

static const char *inherited(const xmlNode *node, const char *attribute) {
    while (node && !kr_mtlx_attribute(node, attribute)[0])
        node = node->parent;
    return kr_mtlx_attribute(node, attribute);
}

static bool is_among(const char *word, const char *const *words) {
    while (*words && strcasecmp(word, *words) != 0)
        words++;
    return *words;
}

/* A constant; or, with an image, what multiplies it. */
typedef struct source {
    bool is_default;
    kr_float4 value;
    const xmlNode *image, *file;
    int channel; /* -1 for all */
} source;

typedef struct tracer {
    const kr_mtlx *file;
    bool converts; /* colours; not for lengths or a direction that merely have that type */
    int steps;
} tracer;

/* As a texture's `color_space`. */
static kr_status color_space_of(const tracer *t, const xmlNode *node, const char *type,
                                const char **space) {
    static const char *const linear[] = {
        "lin_rec709", "lin_rec709_scene", "lin_srgb", "none", "raw", "data", NULL};
    static const char *const srgb[] = {"srgb_texture", "srgb_rec709_scene", "srgb_tx", "srgb",
                                       NULL};
    static const char *const aces[] = {"acescg", "lin_ap1", "lin_ap1_scene", NULL};
    const char *name =
        t->converts && strncmp(type, "color", 5) == 0 ? inherited(node, "colorspace") : "none";
    *space = !name[0]                 ? "auto"
             : is_among(name, linear) ? "linear"
             : is_among(name, srgb)   ? "srgb"
             : is_among(name, aces)   ? "acescg"
                                      : NULL;
    if (*space)
        return KR_OK;
    return kr_fail_line(t->file->error, t->file->path, kr_mtlx_line(node),
                        "the colour space \"%s\" is not one of acescg, lin_rec709 and srgb_texture",
                        name);
}

/* Returns how many numbers there are, or 0 if the text is anything else. */
static int parse_list(const char *text, kr_float4 *value) {
    for (int count = 0; count < 4; text++) {
        char *end = NULL;
        float number = (*value)[count++] = (float)kr_decimal_read(text, &end);
        if (end == text || !isfinite(number))
            return 0;
        text = end + strspn(end, " ");
        if (*text != ',')
            return *text ? 0 : count;
    }
    return 0;
}

static kr_status read_numbers(const tracer *t, const xmlNode *input, kr_float4 *value) {
    const char *text = kr_mtlx_attribute(input, "value"), *type = kr_mtlx_attribute(input, "type");
    const char *word = text + strspn(text, " ");
    if (strncasecmp(word, "true", 4) == 0 || strncasecmp(word, "false", 5) == 0) {
        *value = kr_splat(word[0] == 't' || word[0] == 'T');
        return KR_OK;
    }
    int count = parse_list(text, value);
    int wanted =
        type[0] && strchr("234", type[strlen(type) - 1]) ? type[strlen(type) - 1] - '0' : 1;
    if (count != wanted && (type[0] || count == 0))
        return kr_fail_line(t->file->error, t->file->path, kr_mtlx_line(input),
                            "\"%.60s\" is not a %s", text, type[0] ? type : "number");
    *value = count == 1 ? kr_splat((*value)[0]) : *value;
    return KR_OK;
}

static kr_status read_constant(const tracer *t, const xmlNode *input, source *out) {
    const char *space = NULL;
    *out = (source){.is_default = !kr_mtlx_attribute(input, "value")[0], .channel = -1};
    if (!input || out->is_default)
        return KR_OK;
    KR_TRY(read_numbers(t, input, &out->value));
    KR_TRY(color_space_of(t, input, kr_mtlx_attribute(input, "type"), &space));
    if (kr_mtlx_attribute(input, "unit")[0])
        return kr_mtlx_refuse(t->file, input,
                              "it has a unit; give the key in the scene, in the scene's units");
    if (strcmp(space, "acescg") == 0) /* the wider gamut is clamped */
        out->value = kr_min4(kr_max4(kr_acescg_to_rec709(out->value), kr_splat(0)),
                             kr_splat(kr_max(kr_max3(out->value), 1)));
    for (int c = 0; c < 3 && strcmp(space, "srgb") == 0; c++)
        out->value[c] = kr_srgb_decode(out->value[c]);
    return KR_OK;
}

/* What an input or output connects to: a node, another port, or, with no connection, itself. */
static kr_status connection(tracer *t, const xmlNode *port, const xmlNode **next) {
    const xmlNode *scope = kr_mtlx_is(port, "output") ? port->parent : port->parent->parent;
    const char *graph = kr_mtlx_attribute(port, "nodegraph"),
               *output = kr_mtlx_attribute(port, "output");
    const char *name = kr_mtlx_attribute(port, "nodename");
    name = name[0] ? name : kr_mtlx_attribute(port, "interfacename");
    *next = name[0] ? kr_mtlx_child(scope, name) : output[0] ? kr_mtlx_child(scope, output) : port;
    if (graph[0]) {
        const xmlNode *inside = kr_mtlx_child(t->file->root, graph);
        *next = output[0] ? kr_mtlx_child(inside, output) : inside ? inside->children : NULL;
        while (*next && !kr_mtlx_is(*next, "output"))
            *next = (*next)->next;
    }
    if (!*next)
        return kr_mtlx_refuse(t->file, port, "what it connects to is not in the file");
    return t->steps++ < MAX_STEPS
               ? KR_OK
               : kr_mtlx_refuse(t->file, port, "the graph has a cycle, or is too large");
}

/* Follows ports until it reaches a node, or a port with a value of its own. */
static kr_status resolve(tracer *t, const xmlNode **at) {
    for (const xmlNode *port = NULL;
         *at != port && (kr_mtlx_is(*at, "input") || kr_mtlx_is(*at, "output"));)
        KR_TRY(connection(t, port = *at, at));
    return KR_OK;
}

static kr_status trace(tracer *t, const xmlNode *port, source *out);

static kr_status trace_constant(tracer *t, const xmlNode *node, const char *name,
                                kr_float4 *value) {
    source s;
    KR_TRY(trace(t, kr_mtlx_child(node, name), &s));
    if (s.image)
        return kr_mtlx_refuse(t->file, node, "only its first input may be an image");
    *value = s.is_default ? *value : s.value;
    return KR_OK;
}

static kr_status trace_image(tracer *t, const xmlNode *node, source *out) {
    const xmlNode *file = kr_mtlx_child(node, "file"), *uv = kr_mtlx_child(node, "texcoord");
    KR_TRY(resolve(t, &file));
    KR_TRY(resolve(t, &uv));
    if (uv && !kr_mtlx_is(uv, "texcoord") && !kr_mtlx_is(uv, "geompropvalue") &&
        !kr_mtlx_is(uv, "input"))
        return kr_mtlx_refuse(t->file, uv, "an image takes the mesh's own UVs");
    if (!kr_mtlx_attribute(file, "value")[0])
        return trace(t, kr_mtlx_child(node, "default"), out);
    *out = (source){.value = kr_splat(1), .image = node, .file = file, .channel = -1};
    return KR_OK;
}

static kr_status trace_multiply(tracer *t, const xmlNode *node, source *out) {
    source other;
    KR_TRY(trace(t, kr_mtlx_child(node, "in1"), out));
    KR_TRY(trace(t, kr_mtlx_child(node, "in2"), &other));
    if (out->image && other.image)
        return kr_mtlx_refuse(t->file, node, "only one of its inputs may be an image");
    kr_float4 product = out->value * (other.is_default ? kr_splat(1) : other.value);
    *out = other.image ? other : *out;
    out->is_default = false;
    out->value = product;
    return KR_OK;
}

static kr_status trace_extract(tracer *t, const xmlNode *node, source *out) {
    kr_float4 index = {0};
    KR_TRY(trace(t, kr_mtlx_child(node, "in"), out));
    KR_TRY(trace_constant(t, node, "index", &index));
    out->channel = (int)kr_clamp(index[0], 0, 3);
    out->value = kr_splat(out->value[out->channel]);
    return KR_OK;
}

static kr_status trace_normal_map(tracer *t, const xmlNode *node, source *out) {
    kr_float4 scale = kr_splat(1);
    KR_TRY(trace(t, kr_mtlx_child(node, "in"), out));
    KR_TRY(trace_constant(t, node, "scale", &scale));
    out->value = (out->image ? out->value : 2 * out->value - 1) * kr_vec(scale[0], scale[1], 1);
    return KR_OK;
}

static kr_status trace_node(tracer *t, const xmlNode *port, source *out) {
    if (!port || kr_mtlx_is(port, "input") || kr_mtlx_is(port, "output"))
        return read_constant(t, port, out);
    if (kr_mtlx_is(port, "normal") || kr_mtlx_is(port, "tangent"))
        return read_constant(t, NULL, out);
    if (kr_mtlx_is(port, "constant"))
        return trace(t, kr_mtlx_child(port, "value"), out);
    if (kr_mtlx_is(port, "dot") || kr_mtlx_is(port, "convert"))
        return trace(t, kr_mtlx_child(port, "in"), out);
    if (kr_mtlx_is(port, "image") || kr_mtlx_is(port, "tiledimage"))
        return trace_image(t, port, out);
    if (kr_mtlx_is(port, "multiply"))
        return trace_multiply(t, port, out);
    if (kr_mtlx_is(port, "extract"))
        return trace_extract(t, port, out);
    if (kr_mtlx_is(port, "normalmap"))
        return trace_normal_map(t, port, out);
    return kr_mtlx_refuse(
        t->file, port, "it is not a constant or an image; give the key that it feeds in the scene");
}

/* Before version 1.39, a port could pick a channel itself. */
static kr_status trace(tracer *t, const xmlNode *port, source *out) {
    const char *channels = kr_mtlx_attribute(port, "channels"), *letters = "rgbaxyzw";
    if (channels[0] && (channels[1] || !strchr(letters, channels[0])))
        return kr_mtlx_refuse(t->file, port, "its \"channels\" must be one letter");
    KR_TRY(resolve(t, &port));
    KR_TRY(trace_node(t, port, out));
    if (channels[0]) {
        out->channel = (int)(strchr(letters, channels[0]) - letters) % 4;
        out->value = kr_splat(out->value[out->channel]);
    }
    return KR_OK;
}

static kr_status wrap_of(const tracer *t, const xmlNode *image, const char **wrap) {
    const char *u = kr_mtlx_attribute(kr_mtlx_child(image, "uaddressmode"), "value");
    const char *v = kr_mtlx_attribute(kr_mtlx_child(image, "vaddressmode"), "value");
    u = u[0] ? u : "periodic";
    *wrap = strcmp(u, "periodic") == 0 ? "repeat" : strcmp(u, "clamp") == 0 ? "clamp" : NULL;
    if (!*wrap || strcmp(u, v[0] ? v : "periodic") != 0)
        return kr_mtlx_refuse(t->file, image,
                              "both its address modes must be periodic, or both clamp");
    return KR_OK;
}

static kr_status put_image(tracer *t, const source *s, kr_builder *json, cJSON *map) {
    const char *space = NULL, *wrap = NULL, *type = kr_mtlx_attribute(s->image, "type");
    kr_float4 tiling = kr_splat(1), offset = {0};
    KR_TRY(color_space_of(t, s->file, type, &space));
    KR_TRY(wrap_of(t, s->image, &wrap));
    KR_TRY(trace_constant(t, s->image, "uvtiling", &tiling));
    KR_TRY(trace_constant(t, s->image, "uvoffset", &offset));
    offset = -offset;
    char path[4096];
    snprintf(path, sizeof path, "%s%s", inherited(s->file, "fileprefix"),
             kr_mtlx_attribute(s->file, "value"));
    kr_put_string(json, map, "file", path);
    kr_put_string(json, map, "color_space", space);
    kr_put_string(json, map, "wrap", wrap);
    kr_put_floats(json, map, "scale", (const float *)&s->value, 3);
    kr_put_floats(json, map, "uv_scale", (const float *)&tiling, 2);
    kr_put_floats(json, map, "uv_offset", (const float *)&offset, 2);
    if (s->channel >= 0 || strcmp(type, "float") == 0)
        kr_put_string(json, map, "channel",
                      (const char[]){"rgba"[s->channel < 0 ? 0 : s->channel], 0});
    return KR_OK;
}

kr_status kr_mtlx_input_to_json(const kr_mtlx *file, const xmlNode *input, const kr_param *param,
                                kr_builder *json) {
    tracer t = {file, param->type != &kr_type_vector_input && !strstr(param->name, "radius"), 0};
    if (param->type == &kr_type_scalar_input && strpbrk(kr_mtlx_attribute(input, "type"), "234"))
        return kr_mtlx_refuse(file, input, "its type must be float");
    source s;
    KR_TRY(trace(&t, input, &s));
    if (s.is_default)
        return KR_OK;
    if (s.image)
        return put_image(&t, &s, json, kr_put(json, json->root, param->name, cJSON_CreateObject()));

    if (param->type == &kr_type_boolean)
        kr_put(json, json->root, param->name, cJSON_CreateBool(s.value[0] != 0));
    else if (param->type == &kr_type_scalar_input)
        kr_put_float(json, json->root, param->name, s.value[0]);
    else
        kr_put_floats(json, json->root, param->name, (const float *)&s.value, 3);
    return KR_OK;
}
