/* A user's own real-time shader, written against <keratin/plugin.h>. A scene can only name a shader
 * that the calling program has added. */
#include "bsdf/realtime/plugin_texture.h"
#include "bsdf/realtime/shader.h"

#include <string.h>

_Static_assert(KR_SHADER_MAX_PARAMETERS <= KR_MAX_FIT_PARAMS, "each can be fitted");

/* The widths of the lobes by which any plugin is sampled, in radians. */
static const kr_float4 SAMPLED_WIDTHS = {0.1F, 0.2F, 0.2F, 0.4F};

typedef struct plugin_params {
    kr_shader_params shader;
    const char *name;
    /* The loaded shader that `name` chooses. The fields that its version lacks are zero. */
    kr_shader code;
    float *numbers; /* The values of the shader's parameters, packed as it takes them. */
    kr_plugin_texture *textures; /* One for each of the shader's texture keys. */
    size_t texture_count;
    void *constants; /* What the shader's `prepare` wrote, or NULL. */
} plugin_params;

/* Only checks that "parameters" is an object. `check` reads it, once the shader is known. */
static kr_status read_later(const kr_reader *reader, const kr_param *param, const cJSON *node,
                            void *field) {
    (void)field;
    return cJSON_IsObject(node) ? KR_OK : kr_reader_fail_type(reader, param, node);
}

static const kr_type kr_type_parameters = {.name = "object",
                                           .expected = "an object",
                                           .schema = "{\"type\": \"object\"}",
                                           .read = read_later};

static const kr_param table_rows[] = {
    {KR_KEY(plugin_params, name, string, NULL,
            "The name of the shader to use. It is needed only if several shaders are loaded.")},
    {.name = "parameters",
     .type = &kr_type_parameters,
     .help = "The values of the shader's own parameters: numbers, colours, lists and "
             "textures, under the names that the shader declares."},
    {0}};

static kr_status find_shader(const kr_reader *reader, const cJSON *node, plugin_params *params) {
    const kr_document *document = reader->document;
    if (document->shaders.count == 0)
        return kr_reader_fail(reader, node, "no shader is loaded; name its file with --plugin");
    kr_suggestion suggestion = {.typed = params->name ? params->name : ""};
    for (size_t i = 0; i < document->shaders.count; i++) {
        const kr_shader *code = document->shaders.items[i];
        if (params->name ? strcmp(params->name, code->name) == 0 : document->shaders.count == 1) {
            memcpy(&params->code, code,
                   code->version == 1 ? offsetof(kr_shader, defaults) : sizeof *code);
            return KR_OK;
        }
        kr_suggestion_offer(&suggestion, code->name);
    }
    return kr_reader_fail(reader, node, "\"name\" must be that of a loaded shader%s",
                          kr_suggestion_advice(&suggestion));
}

/* Runs the statement after it for each of a shader's parameters `p`. */
#define FOR_PARAMETERS(p, code)                                                                    \
    for (const kr_shader_parameter *(p) = (code)->parameters; (p) && (p)->name; (p)++)

/* Appends the numbers of a value to `numbers`, as far as `size` of them fit, and adds them all to
 * `*count`. Lists may be nested, as the rows of a matrix are. A boolean is 0 or 1. */
static kr_status flatten(const kr_reader *reader, const kr_param *row, const cJSON *node, int size,
                         float *numbers, int *count) {
    if (cJSON_IsArray(node)) {
        for (const cJSON *item = node->child; item; item = item->next)
            KR_TRY(flatten(reader, row, item, size, numbers, count));
        return KR_OK;
    }
    double value = cJSON_IsTrue(node);
    if (!cJSON_IsBool(node))
        KR_TRY(kr_type_number.read(reader, row, node, &value));
    if (++*count <= size)
        numbers[*count - 1] = (float)value;
    return KR_OK;
}

/* Reads one parameter. A single number stands for all of its components, and a hex colour for the
 * first three of three or four. */
static kr_status read_numbers(const kr_reader *reader, const kr_shader_parameter *p,
                              const cJSON *node, float *numbers) {
    kr_param row = {.type = &kr_type_number,
                    .range = {kr_decimal(p->min), kr_decimal(p->max), false}};
    if (cJSON_IsObject(node))
        return kr_reader_fail(reader, node,
                              "this parameter takes no texture; declare one in the shader instead");
    if (cJSON_IsString(node) && (p->size == 3 || p->size == 4)) {
        kr_rgb color;
        row.type = &kr_type_color;
        KR_TRY(kr_type_color.read(reader, &row, node, &color));
        color[3] = 1;
        memcpy(numbers, &color, (size_t)p->size * sizeof *numbers);
        return KR_OK;
    }
    int count = 0;
    KR_TRY(flatten(reader, &row, node, p->size, numbers, &count));
    if (cJSON_IsArray(node) && count != p->size)
        return kr_reader_fail(reader, node, "expected %d %s, not a list of %d", p->size,
                              p->size == 1 ? "number" : "numbers", count);
    for (int i = count; i < p->size; i++)
        numbers[i] = numbers[0];
    return KR_OK;
}

/* Reads one member of "parameters". */
static kr_status read_member(const kr_reader *reader, const cJSON *member, plugin_params *params) {
    const kr_shader *code = &params->code;
    kr_suggestion suggestion = {.typed = member->string};
    float *numbers = params->numbers;
    FOR_PARAMETERS (p, code) {
        if (strcmp(p->name, member->string) == 0)
            return read_numbers(reader, p, member, numbers);
        kr_suggestion_offer(&suggestion, p->name);
        numbers += p->size;
    }
    for (size_t i = 0; i < params->texture_count; i++) {
        if (strcmp(code->textures[i].name, member->string) == 0)
            return kr_plugin_texture_read(reader, member, &params->textures[i]);
        kr_suggestion_offer(&suggestion, code->textures[i].name);
    }
    return kr_reader_fail(reader, member, "unknown key \"%s\" for %s%s", member->string, code->name,
                          kr_suggestion_advice(&suggestion));
}

/* Makes room for the shader's numbers and textures, and sets the numbers' defaults. */
static kr_status set_defaults(const kr_reader *reader, plugin_params *params) {
    const kr_shader *code = &params->code;
    size_t count = 0;
    FOR_PARAMETERS (p, code)
        count += (size_t)p->size;
    while (code->textures && code->textures[params->texture_count].name)
        params->texture_count++;
    KR_TRY(KR_ALLOC(reader->arena, params->numbers, count, reader->error));
    KR_TRY(KR_ALLOC(reader->arena, params->textures, params->texture_count, reader->error));
    size_t number = 0;
    FOR_PARAMETERS (p, code)
        for (int i = 0; i < p->size; i++, number++)
            params->numbers[number] = code->defaults ? code->defaults[number] : p->initial;
    return KR_OK;
}

/* Finds the shader, and reads its parameters. */
static kr_status check(const kr_reader *reader, const cJSON *node, void *values) {
    plugin_params *params = values;
    KR_TRY(find_shader(reader, node, params));
    KR_TRY(set_defaults(reader, params));
    const cJSON *given = kr_json_get(node, "parameters"), *member = NULL;
    cJSON_ArrayForEach (member, given)
        KR_TRY(read_member(reader, member, params));
    for (size_t i = 0; i < params->texture_count; i++) {
        const kr_shader_texture_key *key = &params->code.textures[i];
        if (!key->is_optional && !kr_json_get(given, key->name))
            return kr_reader_fail(
                reader, given ? given : node,
                "the shader reads the texture \"%s\"; add \"%s\": {\"file\": ...} "
                "to \"parameters\"",
                key->name, key->name);
    }
    return KR_OK;
}

/* Loads the textures, and lets the shader prepare its constants. */
static kr_status bind(void *values, kr_texture_cache *cache, kr_error *error) {
    plugin_params *params = values;
    const kr_shader_texture **textures = NULL;
    KR_TRY(KR_ALLOC(cache->arena, textures, params->texture_count, error));
    for (size_t i = 0; i < params->texture_count; i++) {
        KR_TRY(kr_plugin_texture_bind(&params->textures[i], cache, error));
        textures[i] = &params->textures[i].interface;
    }
    if (!params->code.prepare)
        return KR_OK;
    params->constants = kr_arena_alloc(cache->arena, 1, params->code.constants_size);
    if (!params->constants)
        return kr_fail_memory(error);
    params->code.prepare(params->numbers, textures, params->constants);
    return KR_OK;
}

static const char *const lobe_names[] = {"R", "TT", "TRT", "residual", "multiple", NULL};

static void copy_vector(float to[3], kr_vec3 from) {
    memcpy(to, &from, 3 * sizeof *to);
}

static kr_shader_input input_of(const kr_fragment *fragment, kr_vec3 wi) {
    const kr_shape_point *at = &fragment->point;
    kr_shader_input in = {.uv = {at->root_uv.u, at->root_uv.v},
                          .root_to_tip = at->uv.u,
                          .h = at->h,
                          .strand = at->strand,
                          .strand_count = fragment->light.strand_count,
                          .depth = fragment->light.depth,
                          .transmittance = fragment->light.transmittance,
                          .light_width = fragment->light.width,
                          .footprint = {at->path.footprint.u, at->path.footprint.v},
                          .constants = ((const plugin_params *)fragment->params)->constants};
    copy_vector(in.to_viewer, fragment->wo);
    copy_vector(in.to_light, wi);
    copy_vector(in.tangent, at->tangent);
    copy_vector(in.normal, fragment->normal);
    copy_vector(in.position,
                at->path.to_scene
                    ? kr_narrow(kr_transform_point(at->path.to_scene, kr_widen(at->position)))
                    : at->position);
    return in;
}

/* Negative light is dropped, as a frame buffer would. A NaN would be taken for no light, so it
 * becomes an infinity, which reaches the film and is reported. */
static kr_rgb radiance_of(const float rgb[3]) {
    const kr_rgb value = kr_vec(rgb[0], rgb[1], rgb[2]);
    return kr_select4(value >= 0, value, kr_select4(value < 0, kr_splat(0), kr_splat(INFINITY)));
}

static void read_output(const kr_shader_output *out, float transmittance, kr_rgb *lobes) {
    const float *parts[] = {out->r, out->tt, out->trt, out->residual, out->multiple};
    for (size_t i = 0; i < KR_COUNT(parts); i++)
        lobes[i] = radiance_of(parts[i]) * transmittance;
    lobes[KR_MULTIPLE] += radiance_of(out->unshadowed);
}

static void shade(const kr_fragment *fragment, kr_vec3 wi, kr_rgb *lobes) {
    const plugin_params *params = fragment->params;
    const kr_shader_input in = input_of(fragment, wi);
    kr_shader_output out = {0};
    params->code.shade(&in, params->numbers, &out);
    read_output(&out, params->code.version > 1 ? fragment->light.transmittance : 1, lobes);
}

static void shade_sky(const kr_fragment *fragment, const kr_rgb harmonics[KR_SKY_HARMONICS],
                      kr_rgb *lobes) {
    const plugin_params *params = fragment->params;
    const kr_shader_input in = input_of(fragment, kr_fiber_frame(&fragment->point, fragment->wo).x);
    float sky[KR_SKY_HARMONICS][3];
    for (int i = 0; i < KR_SKY_HARMONICS; i++)
        copy_vector(sky[i], harmonics[i]);
    kr_shader_output out = {0};
    params->code.shade_sky(&in, (const float(*)[3])sky, params->numbers, &out);
    read_output(&out, fragment->light.transmittance, lobes);
}

extern const kr_bsdf_model kr_plugin;

static kr_status prepare(const void *values, void *out, kr_arena *arena, kr_error *error) {
    (void)arena, (void)error;
    const plugin_params *params = values;
    bool has_images = false;
    for (size_t i = 0; i < params->texture_count; i++) {
        const kr_texture *image = params->textures[i].map.texture;
        has_images |= image && image->baked_slices <= 0;
    }
    *(kr_shader_material *)out =
        (kr_shader_material){&params->shader,
                             &kr_plugin.table,
                             shade,
                             .widths = SAMPLED_WIDTHS,
                             .shade_sky = params->code.shade_sky ? shade_sky : NULL,
                             .applies_transmittance = params->code.version > 1,
                             .has_own_images = has_images,
                             .has_own_textures = params->texture_count > 0};
    return KR_OK;
}

/* Matrices and arrays are not fitted. */
static int fit_params(const void *values, kr_fit_param *out) {
    const plugin_params *params = values;
    const float *numbers = params->numbers;
    int count = 0;
    FOR_PARAMETERS (p, &params->code) {
        if (p->size <= 4) {
            out[count] =
                (kr_fit_param){"parameters",       p->name,     p->size, kr_decimal(p->min),
                               kr_decimal(p->max), .value = {0}};
            memcpy(&out[count++].value, numbers, (size_t)p->size * sizeof *numbers);
        }
        numbers += p->size;
    }
    return count;
}

const kr_bsdf_model kr_plugin = {
    .table = {.name = "plugin",
              .help = "[Your own real-time shader](shaders.md), from an HLSL, GLSL or Slang "
                      "file or a library that is loaded with `--plugin`.",
              .size = sizeof(plugin_params),
              .params = table_rows,
              .base = &kr_shader_table,
              .check = check},
    .lobe_names = lobe_names,
    .bind = bind,
    .prepare = prepare,
    .fit_params = fit_params,
    KR_SHADER_FIELDS};
