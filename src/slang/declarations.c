/* Slang ignores the initial value in `uniform float roughness = 0.3;`, and its reflection leaves it
 * out. Its C++ target also has no varying variables. So the declarations at a file's top level, and
 * in its constant buffers, are read here. This is no parser: it only splits them at brackets,
 * commas and semicolons, and leaves each expression for Slang to evaluate. */
#include "slang/job.h"

#include <ctype.h>
#include <string.h>

typedef KR_ARRAY(char *) token_list;

static bool is(const char *token, const char *text) {
    return strcmp(token, text) == 0;
}

static bool is_identifier(const char *token) {
    return isalpha((unsigned char)token[0]) || token[0] == '_';
}

/* Returns the index after the token at `i`, or after the group that it opens. */
static size_t skip(const token_list *tokens, size_t i) {
    int depth = 0;
    do {
        const char *token = tokens->items[i++];
        depth += !token[0] || token[1]
                     ? 0
                     : (strchr("([{", token[0]) != NULL) - (strchr(")]}", token[0]) != NULL);
    } while (depth > 0 && i < tokens->count);
    return i;
}

/* The components of a scalar or vector type, or 0 for any other. */
static int size_of_type(const char *type) {
    static const char *const STEMS[] = {"float", "double", "int",  "uint", "bool",
                                        "vec",   "dvec",   "ivec", "uvec", "bvec"};
    for (size_t i = 0; i < KR_COUNT(STEMS); i++) {
        const size_t length = strlen(STEMS[i]);
        if (strncmp(type, STEMS[i], length) != 0)
            continue;
        const char *rest = type + length;
        if (!rest[0])
            return 1;
        if (rest[0] >= '2' && rest[0] <= '4' && !rest[1])
            return rest[0] - '0';
    }
    return 0;
}

/* What has been read of one declaration, which may declare several variables. */
typedef struct declaration {
    const char *type, *name;
    bool is_uniform, is_constant; /* it has a word that makes it a uniform, or that rules it out */
    bool is_buffer;               /* it starts a constant buffer */
    bool is_specialization; /* it is a specialization constant, which is reflected as a uniform */
    char **varying;         /* its word `in` or `out` in GLSL, or NULL */
    bool is_array, has_semantic; /* of the latest variable */
    bool is_list;                /* a comma has ended a variable, so the type is known */
} declaration;

static void read_word(declaration *d, const char *word) {
    d->is_uniform |= is(word, "uniform");
    d->is_constant |=
        is(word, "static") || is(word, "const") || is(word, "groupshared") || is(word, "typealias");
    d->is_buffer |= is(word, "cbuffer") || is(word, "tbuffer");
    if (d->has_semantic)
        return;
    d->type = d->is_list ? d->type : d->name;
    d->name = word;
    d->is_array = false;
}

/* Joins the tokens from `first` up to `end` with spaces. */
static kr_status join(kr_shader_job *job, const token_list *tokens, size_t first, size_t end,
                      const char **text) {
    size_t size = 1;
    for (size_t i = first; i < end; i++)
        size += strlen(tokens->items[i]) + 1;
    char *to = NULL;
    KR_TRY(KR_ALLOC(job->arena, to, size, job->error));
    *text = to;
    for (size_t i = first; i < end; i++)
        to = stpcpy(stpcpy(to, tokens->items[i]), " ");
    return KR_OK;
}

/* Records the initial value whose tokens are `first` up to `end`. */
static kr_status add_initial_value(kr_shader_job *job, const declaration *d,
                                   const token_list *tokens, size_t first, size_t end) {
    const bool is_uniform = !d->is_constant && (job->language != KR_GLSL || d->is_uniform);
    if (first == end || !d->type || !(is_uniform || d->is_specialization))
        return KR_OK;
    kr_initial_value value = {d->name, d->type, .size = d->is_array ? 0 : size_of_type(d->type)};
    KR_TRY(join(job, tokens, first, end, &value.expression));
    return KR_PUSH(job->arena, job->initial_values, value, job->error);
}

/* Whether a variable, or a member of it, is assigned anywhere. */
static bool is_assigned(const token_list *tokens, const char *name) {
    for (size_t i = 0; i < tokens->count; i++) {
        if (!is(tokens->items[i], name))
            continue;
        size_t after = i + 1;
        while (after + 2 < tokens->count && is(tokens->items[after], "."))
            after += 2;
        if (after < tokens->count && is(tokens->items[after], "="))
            return true;
    }
    return false;
}

/* Turns a varying's declaration into that of a plain variable, at the token `i` that ends one of
 * its names. An interface block becomes a struct, or without an instance's name, its bare members.
 */
static kr_status remove_varying(kr_shader_job *job, const token_list *tokens, size_t i,
                                const declaration *d) {
    static char nothing[] = "", struct_word[] = "struct";
    const bool is_input = !is(*d->varying, "out");
    size_t first = i, end = i + 1; /* the tokens that may follow a variable's name */
    job->without_varyings = "";
    if (is(tokens->items[i], "{")) {
        const size_t after = skip(tokens, i);
        const bool has_name = after < tokens->count && is_identifier(tokens->items[after]);
        *d->varying = has_name ? struct_word : nothing;
        first = has_name ? after + 1 : i;
        end = has_name ? after + 2 : after;
        if (!has_name)
            tokens->items[i - 1] = tokens->items[i] = tokens->items[after - 1] = nothing;
    } else if (is(tokens->items[i], ";")) {
        *d->varying = nothing;
    }
    for (size_t k = first; is_input && k < end && k < tokens->count; k++) {
        const char *name = tokens->items[k - 1];
        if (strpbrk(tokens->items[k], ",;") && is_identifier(name) && !is_assigned(tokens, name))
            KR_TRY(KR_PUSH(job->arena, job->unset_inputs, name, job->error));
    }
    return KR_OK;
}

/* Whether the group of tokens at `i` holds a word. */
static bool group_has(const token_list *tokens, size_t i, const char *word) {
    for (const size_t end = skip(tokens, i); i < end; i++)
        if (is(tokens->items[i], word))
            return true;
    return false;
}

/* Notes a function of the adapter, whose name is the token at `i`. */
static kr_status find_adapter(kr_shader_job *job, const token_list *tokens, size_t i) {
    const char *name = tokens->items[i];
    const bool is_shade = is(name, "keratin_shade"), is_sky = is(name, "keratin_sky");
    job->has_shade |= is_shade;
    job->has_sky |= is_sky;
    if ((is_shade || is_sky) && i + 1 < tokens->count && !group_has(tokens, i + 1, "inout") &&
        !group_has(tokens, i + 1, "out"))
        return kr_fail(job->error, job->path, "%s must take `inout KeratinOutput o`", name);
    return KR_OK;
}

/* Returns the index of the comma or semicolon that ends an expression. */
static size_t end_of_expression(const token_list *tokens, size_t i) {
    while (i < tokens->count && !is(tokens->items[i], ",") && !is(tokens->items[i], ";"))
        i = skip(tokens, i);
    return i;
}

static kr_status scan(kr_shader_job *job, const token_list *tokens) {
    declaration d = {0};
    for (size_t i = 0, next = 0; i < tokens->count; i = next) {
        const char *token = tokens->items[i];
        next = skip(tokens, i);
        if (d.varying && (is(token, "{") || is(token, ",") || is(token, ";")))
            KR_TRY(remove_varying(job, tokens, i, &d));
        if (is_identifier(token)) {
            KR_TRY(find_adapter(job, tokens, i));
            read_word(&d, token);
            if (job->language == KR_GLSL && (is(token, "in") || is(token, "out")))
                d.varying = &tokens->items[i];
        } else if (is(token, "=")) {
            next = end_of_expression(tokens, next);
            KR_TRY(add_initial_value(job, &d, tokens, i + 1, next));
        } else if (is(token, "{") || is(token, "}") || is(token, ";")) {
            next = d.is_buffer ? i + 1 : next; /* go into a buffer, and past any other block */
            d = (declaration){0};
        } else if (is(token, ",")) {
            d.is_list = true;
            d.has_semantic = false;
        } else {
            d.has_semantic |= is(token, ":");
            d.is_array |= is(token, "[");
            d.is_specialization |= group_has(tokens, i, "constant_id") ||
                                   group_has(tokens, i, "SpecializationConstant");
        }
    }
    return KR_OK;
}

kr_status kr_scan_declarations(kr_shader_job *job, char *tokens) {
    token_list list = {0};
    char *rest = NULL;
    for (char *token = strtok_r(tokens, " \r\n", &rest); token;
         token = strtok_r(NULL, " \r\n", &rest))
        KR_TRY(KR_PUSH(job->arena, list, token, job->error));
    KR_TRY(scan(job, &list));
    return job->without_varyings ? join(job, &list, 0, list.count, &job->without_varyings) : KR_OK;
}
