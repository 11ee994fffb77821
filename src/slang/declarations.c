/* Slang ignores the initial value in `uniform float roughness = 0.3;`, and its reflection leaves it
 * out. So the declarations at a file's top level, and in its constant buffers, are read here. This
 * is no parser: it only splits them at brackets, commas and semicolons, and leaves each expression
 * for Slang to evaluate. */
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
        depth +=
            token[1] ? 0 : (strchr("([{", token[0]) != NULL) - (strchr(")]}", token[0]) != NULL);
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
    bool is_array, has_semantic;  /* of the latest variable */
    bool is_list;                 /* a comma has ended a variable, so the type is known */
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

/* Records the initial value whose tokens are `first` up to `end`, and joins them again. */
static kr_status add_initial_value(kr_shader_job *job, const declaration *d,
                                   const token_list *tokens, size_t first, size_t end) {
    if (first == end || !d->type || d->is_constant || (job->language == KR_GLSL && !d->is_uniform))
        return KR_OK;
    for (size_t i = first + 1; i < end; i++)
        *strchr(tokens->items[i - 1], '\0') = ' ';
    const kr_initial_value value = {d->name, d->type, tokens->items[first],
                                    d->is_array ? 0 : size_of_type(d->type)};
    return KR_PUSH(job->arena, job->initial_values, value, job->error);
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
        if (is_identifier(token)) {
            job->has_shade |= is(token, "keratin_shade");
            job->has_sky |= is(token, "keratin_sky");
            read_word(&d, token);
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
    return scan(job, &list);
}
