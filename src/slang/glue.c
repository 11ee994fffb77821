/* Writing the C++ that makes a compiled shader a kr_shader, from Slang's reflection of its
 * uniforms.
 *
 * Slang's C++ reads them from one block of memory, in which a constant buffer or a texture is a
 * pointer. The plugin's constants are that block, followed by what those pointers lead to. */
#include "base/decimal.h"
#include "schema/document.h"
#include "slang/job.h"

#include <keratin/plugin.h>

#include <ctype.h>
#include <math.h>
#include <string.h>

/* The room for one texture's C++ object, and the most that all the constants may take. */
enum { TEXTURE_BYTES = 32, MAX_CONSTANTS_BYTES = 1 << 26 };

/* The range of a uniform that states none. It is that of any number in a scene. */
#define NO_LIMIT 1e15

/* A number, vector, matrix or array of those, which becomes one parameter. */
typedef struct uniform {
    const char *name;
    const char *store; /* the function of runtime.inc that writes it */
    size_t offset;     /* in the constants */
    int size;
    double min, max;
    int initial_value; /* an index into the job's, or -1 */
} uniform;

/* A pointer in the constants, to a buffer or a texture. */
typedef struct pointer {
    size_t offset, target;
    const char *name; /* NULL for a buffer */
    int axes;
    bool is_used;
} pointer;

typedef struct reflection {
    const kr_shader_job *job;
    const char *generated;
    size_t size; /* of the constants */
    KR_ARRAY(uniform) uniforms;
    KR_ARRAY(pointer) pointers;
    kr_names names;
} reflection;

/* A variable, or a part of one, that is being laid out. */
typedef struct variable {
    const char *name;   /* with those of the structs and arrays that hold it */
    const char *buffer; /* the name of the constant buffer that it is in, or "" */
    const cJSON *field; /* the declaration that it belongs to */
    size_t offset;
} variable;

static const char *text_of(const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(kr_json_get(object, key));
    return text ? text : "";
}

/* An absent number is 0, and one that is absurd is limited, so that the checks of size refuse it.
 */
static size_t count_of(const cJSON *object, const char *key) {
    const double number = cJSON_GetNumberValue(kr_json_get(object, key));
    return number > 0 ? (size_t)fmin(number, MAX_CONSTANTS_BYTES) : 0;
}

/* Whether the shader reads a variable. Slang names a member after it, with a numbered suffix. */
static bool is_member_used(const reflection *r, const char *name) {
    const size_t length = strlen(name);
    for (const char *at = r->generated; length && (at = strstr(at + 1, name));)
        if ((at[-1] == '>' || at[-1] == '.') && at[length] == '_' &&
            isdigit((unsigned char)at[length + 1]))
            return true;
    return false;
}

static bool is_used(const reflection *r, const variable *v) {
    return is_member_used(r, text_of(v->field, "name"));
}

/* Returns the offset of new room in the constants. */
static size_t reserve(reflection *r, size_t bytes) {
    const size_t offset = (r->size + 15) / 16 * 16;
    r->size = offset + bytes;
    return offset;
}

/* Claims a variable's name. If another has it, the name of its buffer is put before it. */
static kr_status claim_name(reflection *r, variable *v) {
    const kr_shader_job *job = r->job;
    if (kr_names_find(&r->names, v->name) != KR_NOT_FOUND)
        v->name = kr_arena_format(job->arena, "%s_%s", v->buffer, v->name);
    if (!v->name)
        return kr_fail_memory(job->error);
    if (r->uniforms.count + r->pointers.count >= KR_SHADER_MAX_PARAMETERS ||
        r->size > MAX_CONSTANTS_BYTES)
        return kr_fail(job->error, job->path,
                       "the shader has more than %d uniforms, counting each member of an array of "
                       "structs, or they are too large",
                       KR_SHADER_MAX_PARAMETERS);
    return kr_names_add(&r->names, job->arena, v->name, 0, job->error);
}

/* Ignores a variable of a type that keratin cannot fill, unless the shader reads it. */
static kr_status refuse_if_used(const reflection *r, const variable *v) {
    return is_used(r, v) ? kr_fail(r->job->error, r->job->path,
                                   "the shader reads \"%s\", but keratin can give it only numbers, "
                                   "vectors, matrices, arrays and structs of those, and 1D, 2D and "
                                   "3D textures of floats",
                                   v->name)
                         : KR_OK;
}

/* Returns the scalar type of a type that is all numbers, and multiplies `*count` by their number.
 * Returns NULL for any other type. */
static const char *scalar_of(const cJSON *type, double *count) {
    const char *kind = text_of(type, "kind");
    if (strcmp(kind, "scalar") == 0)
        return text_of(type, "scalarType");
    if (strcmp(kind, "matrix") == 0)
        *count *= (double)(count_of(type, "rowCount") * count_of(type, "columnCount"));
    else if (strcmp(kind, "vector") == 0 || strcmp(kind, "array") == 0)
        *count *= (double)count_of(type, "elementCount");
    else
        return NULL;
    return scalar_of(kr_json_get(type, "elementType"), count);
}

static const char *store_for(const char *scalar) {
    static const char *const STORES[][2] = {
        {"float32", "put_reals<float>"},      {"float64", "put_reals<double>"},
        {"bool", "put_integers<bool>"},       {"int32", "put_integers<int32_t>"},
        {"uint32", "put_integers<uint32_t>"}, {"int16", "put_integers<int16_t>"},
        {"uint16", "put_integers<uint16_t>"}, {"int64", "put_integers<int64_t>"},
        {"uint64", "put_integers<uint64_t>"}};
    for (size_t i = 0; i < KR_COUNT(STORES); i++)
        if (strcmp(scalar, STORES[i][0]) == 0)
            return STORES[i][1];
    return NULL;
}

/* Reads a declaration's attribute [Range(min, max)]. */
static kr_status read_range(const reflection *r, const variable *v, uniform *u) {
    const cJSON *attribute = NULL;
    cJSON_ArrayForEach (attribute, kr_json_get(v->field, "userAttribs")) {
        if (strcmp(text_of(attribute, "name"), "Range") != 0)
            continue;
        const cJSON *arguments = kr_json_get(attribute, "arguments");
        u->min = cJSON_GetNumberValue(cJSON_GetArrayItem(arguments, 0));
        u->max = cJSON_GetNumberValue(cJSON_GetArrayItem(arguments, 1));
        if (!(-NO_LIMIT <= u->min && u->min < u->max && u->max <= NO_LIMIT))
            return kr_fail(r->job->error, r->job->path,
                           "the Range of \"%s\" needs two plain numbers, the lower first", v->name);
    }
    return KR_OK;
}

/* Finds the initial value of a variable, and refuses one that cannot be honoured. */
static kr_status find_initial_value(const reflection *r, const variable *v, int *index) {
    const kr_shader_job *job = r->job;
    *index = -1;
    for (size_t i = 0; i < job->initial_values.count; i++)
        if (strcmp(job->initial_values.items[i].name, v->name) == 0)
            *index = (int)i;
    if (*index < 0 || job->initial_values.items[*index].size > 0)
        return KR_OK;
    *index = -1;
    return is_used(r, v)
               ? kr_fail(job->error, job->path,
                         "the uniform \"%s\" has an initial value, which only a number or "
                         "a vector can have; make it a constant, or give the value in the "
                         "material",
                         v->name)
               : KR_OK;
}

static kr_status add_texture(reflection *r, const cJSON *type, variable v) {
    static const char *const SHAPES[] = {"texture1D", "texture2D", "texture3D"};
    double channels = 1;
    const char *scalar = scalar_of(kr_json_get(type, "resultType"), &channels);
    int axes = 0;
    for (int i = 0; i < 3; i++)
        axes = strcmp(text_of(type, "baseShape"), SHAPES[i]) == 0 ? i + 1 : axes;
    if (!axes || !scalar || strcmp(scalar, "float32") != 0 || channels > 4 ||
        kr_json_get(type, "array") || kr_json_get(type, "multisample") ||
        kr_json_get(type, "access"))
        return refuse_if_used(r, &v);
    KR_TRY(claim_name(r, &v));
    const pointer texture = {v.offset, reserve(r, TEXTURE_BYTES), v.name, axes, is_used(r, &v)};
    return KR_PUSH(r->job->arena, r->pointers, texture, r->job->error);
}

static kr_status add_variable(reflection *r, const cJSON *type, variable v);

/* Adds each of a list of fields. Their names follow that of `parent`, unless it is empty. */
static kr_status add_fields(reflection *r, const cJSON *fields, variable parent) {
    const cJSON *field = NULL;
    cJSON_ArrayForEach (field, fields) {
        const variable v = {kr_arena_format(r->job->arena, "%s%s%s", parent.name,
                                            parent.name[0] ? "_" : "", text_of(field, "name")),
                            parent.buffer, field,
                            parent.offset + count_of(kr_json_get(field, "binding"), "offset")};
        KR_TRY(add_variable(r, kr_json_get(field, "type"), v));
    }
    return KR_OK;
}

static kr_status add_buffer(reflection *r, const cJSON *type, variable v) {
    const cJSON *layout = kr_json_get(type, "elementVarLayout");
    const pointer buffer = {v.offset,
                            .target = reserve(r, count_of(kr_json_get(layout, "binding"), "size"))};
    KR_TRY(KR_PUSH(r->job->arena, r->pointers, buffer, r->job->error));
    return add_fields(r, kr_json_get(kr_json_get(layout, "type"), "fields"),
                      (variable){"", v.name, .offset = buffer.target});
}

static kr_status add_elements(reflection *r, const cJSON *type, variable v) {
    for (size_t i = 0; i < count_of(type, "elementCount") && i <= KR_SHADER_MAX_PARAMETERS; i++) {
        const variable element = {kr_arena_format(r->job->arena, "%s_%zu", v.name, i), v.buffer,
                                  v.field, v.offset + i * count_of(type, "uniformStride")};
        KR_TRY(add_variable(r, kr_json_get(type, "elementType"), element));
    }
    return KR_OK;
}

static kr_status add_variable(reflection *r, const cJSON *type, variable v) {
    if (!v.name)
        return kr_fail_memory(r->job->error);
    uniform u = {.offset = v.offset, .min = -NO_LIMIT, .max = NO_LIMIT};
    KR_TRY(find_initial_value(r, &v, &u.initial_value));
    double count = 1;
    const char *kind = text_of(type, "kind"), *scalar = scalar_of(type, &count);
    u.store = scalar ? store_for(scalar) : NULL;
    if (u.store && count >= 1 && count <= KR_SHADER_MAX_SIZE) {
        KR_TRY(claim_name(r, &v));
        KR_TRY(read_range(r, &v, &u));
        u.name = v.name;
        u.size = (int)count;
        return KR_PUSH(r->job->arena, r->uniforms, u, r->job->error);
    }
    if (strcmp(kind, "struct") == 0)
        return add_fields(r, kr_json_get(type, "fields"), v);
    if (strcmp(kind, "constantBuffer") == 0 || strcmp(kind, "parameterBlock") == 0)
        return add_buffer(r, type, v);
    if (strcmp(kind, "array") == 0 && !scalar && count >= 1)
        return add_elements(r, type, v);
    if (strcmp(kind, "resource") == 0)
        return add_texture(r, type, v);
    return strcmp(kind, "samplerState") == 0 ? KR_OK : refuse_if_used(r, &v);
}

/* Writes any bytes as a string of C++. */
static void write_string(FILE *stream, const char *text, size_t length) {
    fputc('"', stream);
    for (size_t i = 0; i < length; i++)
        fprintf(stream, "\\%03o", (unsigned char)text[i]);
    fputc('"', stream);
}

static void write_tables(const reflection *r, FILE *stream) {
    int numbers = 1;
    fputs("static const kr_shader_parameter parameters[] = {\n", stream);
    for (size_t i = 0; i < r->uniforms.count; i++) {
        const uniform *u = &r->uniforms.items[i];
        fputs("    {", stream);
        write_string(stream, u->name, strlen(u->name));
        fprintf(stream, ", %d, float(%a), float(%a), float(%a)},\n", u->size,
                fmin(fmax(0, u->min), u->max), u->min, u->max);
        numbers += u->size;
    }
    fputs("    {}};\nstatic const kr_shader_texture_key textures[] = {\n", stream);
    for (size_t i = 0; i < r->pointers.count; i++) {
        const pointer *p = &r->pointers.items[i];
        if (!p->name)
            continue;
        fputs("    {", stream);
        write_string(stream, p->name, strlen(p->name));
        fprintf(stream, ", %d},\n", !p->is_used);
    }
    fprintf(stream, "    {}};\nstatic float defaults[%d];\n", numbers);
}

/* Writes the function that fills the defaults when the library is loaded. */
static void write_defaults(const reflection *r, FILE *stream) {
    fputs("__attribute__((constructor)) static void find_defaults() {\n", stream);
    int first = 0;
    for (size_t i = 0; i < r->uniforms.count; first += r->uniforms.items[i++].size) {
        const uniform *u = &r->uniforms.items[i];
        if (u->initial_value >= 0)
            fprintf(stream, "    get_default<kr_default_Thread>(%d, defaults + %d, %d);\n",
                    u->initial_value, first, u->size);
        else
            fprintf(
                stream,
                "    for (int i = 0; i < %d; i++) defaults[%d + i] = parameters[%zu].initial;\n",
                u->size, first, i);
    }
    fputs("}\n", stream);
}

static void write_prepare(const reflection *r, FILE *stream) {
    fputs("static void prepare(const float *numbers, const kr_shader_texture *const *bound, void "
          "*constants) {\n"
          "    char *bytes = static_cast<char *>(constants);\n",
          stream);
    int first = 0, texture = 0;
    for (size_t i = 0; i < r->uniforms.count; first += r->uniforms.items[i++].size) {
        const uniform *u = &r->uniforms.items[i];
        fprintf(stream, "    %s(bytes + %zu, numbers + %d, %d);\n", u->store, u->offset, first,
                u->size);
    }
    for (size_t i = 0; i < r->pointers.count; i++) {
        const pointer *p = &r->pointers.items[i];
        if (p->name)
            fprintf(stream, "    put_texture(bytes + %zu, bytes + %zu, bound[%d], %d);\n",
                    p->offset, p->target, texture++, p->axes);
        else
            fprintf(stream, "    put_buffer(bytes + %zu, bytes + %zu);\n", p->offset, p->target);
    }
    fputs("}\n", stream);
}

/* The shader is named after its file. */
static void write_shader(const reflection *r, FILE *stream) {
    const kr_shader_job *job = r->job;
    fputs("static void shade(const kr_shader_input *in, const float *, kr_shader_output *out) {\n"
          "    call<kr_shade_Thread>(in, nullptr, out);\n}\n",
          stream);
    if (job->has_sky)
        fputs("static void sky(const kr_shader_input *in, const float harmonics[9][3], const float "
              "*,\n"
              "                kr_shader_output *out) {\n"
              "    call<kr_sky_Thread>(in, harmonics, out);\n}\n",
              stream);
    const char *name = basename(job->path);
    fputs("} // namespace keratin\n\nconst kr_shader keratin_shader = {KR_SHADER_VERSION, ",
          stream);
    write_string(stream, name, (size_t)(strrchr(name, '.') - name));
    fprintf(stream,
            ",\n    keratin::parameters, keratin::shade, keratin::defaults, keratin::textures,\n"
            "    keratin::prepare, KERATIN_CONSTANTS_BYTES, %s};\n",
            job->has_sky ? "keratin::sky" : "nullptr");
}

static kr_status refuse_unset_inputs(const reflection *r) {
    const kr_shader_job *job = r->job;
    for (size_t i = 0; i < job->unset_inputs.count; i++)
        if (is_member_used(r, job->unset_inputs.items[i]))
            return kr_fail(job->error, job->path,
                           "the shader reads its input \"%s\"; assign that in keratin_shade",
                           job->unset_inputs.items[i]);
    return KR_OK;
}

/* Writes Slang's C++, with the guards of preamble.inc in the shader's divisions. The shader follows
 * Slang's own library, and starts at the first #line. Slang puts a space on each side of an
 * operator. */
static void write_generated(const char *generated, FILE *stream) {
    const char *shader = strstr(generated, "\n#line ");
    fputs(kr_slang_preamble, stream);
    for (const char *at = generated; *at; at++) {
        fputc(*at, stream);
        if (shader && at > shader && strchr("/%", *at) && at[-1] == ' ' && at[1] == ' ')
            fprintf(stream, " keratin::Guard() %c", *at);
    }
}

kr_status kr_write_glue(const kr_shader_job *job, const cJSON *json, const char *generated,
                        FILE *stream) {
    reflection r = {job, generated, .size = 1};
    const cJSON *globals = kr_json_get(json, "parameters"), *global = NULL;
    cJSON_ArrayForEach (global, globals) {
        const cJSON *binding = kr_json_get(global, "binding");
        const size_t end = count_of(binding, "offset") + count_of(binding, "size");
        r.size = end > r.size ? end : r.size;
    }
    KR_TRY(add_fields(&r, globals, (variable){"", "", .offset = 0}));
    bool has_textures = false;
    for (size_t i = 0; i < r.pointers.count; i++)
        has_textures |= r.pointers.items[i].name != NULL;
    KR_TRY(refuse_unset_inputs(&r));
    write_generated(generated, stream);
    fprintf(stream,
            "\n#line 1 \"glue.cpp\"\n%s\n#define KERATIN_TEXTURE_BYTES %d\n"
            "#define KERATIN_HAS_TEXTURES %d\n#define KERATIN_CONSTANTS_BYTES %zu\n%s\n"
            "namespace keratin {\n",
            kr_slang_plugin_header, TEXTURE_BYTES, has_textures, r.size, kr_slang_runtime);
    locale_t callers = kr_decimal_begin();
    write_tables(&r, stream);
    kr_decimal_end(callers);
    write_defaults(&r, stream);
    write_prepare(&r, stream);
    write_shader(&r, stream);
    return KR_OK;
}
