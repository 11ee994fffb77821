/* tinyobjloader parses the materials. This file checks what goes in, and finds the files named. */
#include "geometry/formats/obj.h"
#include "geometry/formats/statements.h"

#include <ctype.h>
#include <string.h>

#define MAX_FILE_BYTES ((size_t)256 << 20)

typedef struct parser {
    kr_mtl_library *library;
    kr_arena *arena;
    kr_error *error;
    kr_status status;
    kr_statements text;
    const kr_options *options;
    unsigned warned; /* a bit for each kind of statement left out */
} parser;

static const char *make_line(parser *p, const char *line) {
    if (!line)
        p->status = kr_fail_memory(p->error);
    return line;
}

typedef struct map_option {
    const char *name;
    int words;
    const char *filler; /* for numbers that may be left out */
} map_option;

static const map_option *find_option(const char *word, size_t length) {
    static const map_option options[] = {
        {"-s", 3, " 1"},          {"-o", 3, " 0"},      {"-t", 3, " 0"},       {"-mm", 2, " 1"},
        {"-bm", 1, " 1"},         {"-boost", 1, " 1"},  {"-texres", 1, " 1"},  {"-clamp", 1, NULL},
        {"-blendu", 1, NULL},     {"-blendv", 1, NULL}, {"-imfchan", 1, NULL}, {"-type", 1, NULL},
        {"-colorspace", 1, NULL}, {"-cc", 1, NULL}};
    for (size_t i = 0; i < KR_COUNT(options); i++)
        if (strlen(options[i].name) == length && strncasecmp(word, options[i].name, length) == 0)
            return &options[i];
    return NULL;
}

/* Copies an option's words from `*rest` to `out`, and returns the new end of that. */
static char *copy_option(const map_option *option, const char **rest, char *out) {
    out = stpcpy(stpcpy(out, " "), option->name);
    for (int i = 0; i < option->words; i++) {
        size_t length = strcspn(*rest, " ");
        if (!length || (option->filler && strspn(*rest, "0123456789+-.eE") != length)) {
            out = stpcpy(out, option->filler ? option->filler : " off");
            continue;
        }
        *out++ = ' ';
        for (size_t k = 0; k < length; k++)
            *out++ = (char)tolower((unsigned char)(*rest)[k]);
        *rest += length + strspn(*rest + length, " ");
    }
    return out;
}

/* Copies part of a file's name, in which a backslash before a space is an escape. Returns the end.
 */
static char *copy_unescaped(char *out, const char *start, size_t length) {
    for (const char *c = start; c < start + length; c++)
        if (c[0] != '\\' || c[1] != ' ')
            *out++ = *c;
    return out;
}

/* tinyobjloader takes three words after -s, -o and -t, even the file's name, and takes any option
 * that follows the name as a part of it. So options are completed, and moved to the front. */
static const char *regular_map(parser *p, const char *keyword) {
    const char *rest = p->text.arguments;
    char *line = kr_arena_alloc(p->arena, 4 * strlen(rest) + 32, 1);
    char *name = kr_arena_alloc(p->arena, strlen(rest) + 1, 1), *name_end = name;
    if (!line || !name)
        return make_line(p, NULL);
    char *end = stpcpy(line, keyword);
    while (*rest) {
        size_t length = strcspn(rest, " ");
        const map_option *option = find_option(rest, length);
        length += strspn(rest + length, " ");
        if (!option)
            name_end = copy_unescaped(name_end, rest, length);
        rest += length;
        if (option && strcmp(option->name, "-cc") == 0) /* which it does not know */
            rest += strcspn(rest, " ") + strspn(rest + strcspn(rest, " "), " ");
        else if (option)
            end = copy_option(option, &rest, end);
    }
    while (name_end > name && name_end[-1] == ' ')
        name_end--;
    bool is_quoted = name_end - name >= 2 && name[0] == '"' && name_end[-1] == '"';
    name_end[-is_quoted] = '\0';
    stpcpy(stpcpy(end, " "), name + is_quoted);
    return name[is_quoted] ? line : NULL;
}

/* Ambient colour is not among these, since a path tracer has no use for it. */
static void warn_if_left_out(parser *p) {
    static const char *const unused[] = {"map_Ns", "map_Tr", "map_Tf",   "map_refl",
                                         "refl",   "disp",   "map_disp", "decal"};
    for (size_t i = 0; i < KR_COUNT(unused); i++)
        if (kr_statement_is(&p->text, unused[i]) && !(p->warned >> i & 1)) {
            p->warned |= 1U << i;
            kr_warn(p->options, "%s:%d: \"%s\" has no counterpart here, and is left out",
                    p->text.path, p->text.line, unused[i]);
        }
}

/* The statement as tinyobjloader should see it, or NULL if it is not one that we use. */
static const char *regular_line(parser *p) {
    static const char *const colors[] = {"Kd", "Ks", "Ke", "Tf", "Kt"};
    static const char *const numbers[] = {"Ns", "Ni", "d",   "Tr",    "Pr",   "Pm",
                                          "Ps", "Pc", "Pcr", "aniso", "illum"};
    static const char *const maps[] = {"map_Kd", "map_Ks", "map_Ke", "map_d", "map_Pr",
                                       "map_Pm", "map_Ps", "norm",   "bump",  "map_bump"};
    kr_statements *s = &p->text;
    int count = 0;
    for (size_t i = 0; i < KR_COUNT(colors); i++)
        if (kr_statement_is(s, colors[i])) {
            /* One number is a grey; tinyobjloader would make it red. */
            const char *value = s->arguments;
            p->status = kr_statement_check_numbers(s, strchr(value, ' ') ? 3 : 1, &count, p->error);
            return count > 1 ? s->keyword
                             : make_line(p, kr_arena_format(p->arena, "%s %s %s", s->keyword, value,
                                                            value));
        }
    for (size_t i = 0; i < KR_COUNT(numbers); i++)
        if (kr_statement_is(s, numbers[i])) {
            if (strncasecmp(s->arguments, "-halo ", 6) == 0)
                memset(s->arguments, ' ', 5);
            p->status = kr_statement_check_numbers(s, 1, &count, p->error);
            return s->keyword;
        }
    for (size_t i = 0; i < KR_COUNT(maps); i++)
        if (kr_statement_is(s, maps[i]))
            return regular_map(p, maps[i]);
    if (kr_statement_is(s, "newmtl")) /* the "+" lets an empty name through; defaults follow */
        return make_line(p,
                         kr_arena_format(p->arena, "newmtl +%s\nKd .8 .8 .8\nPr -1\nPm -1\nPcr -1",
                                         s->arguments));
    warn_if_left_out(p);
    return NULL;
}

static const char *next_line(void *user) {
    parser *p = user;
    while (p->status == KR_OK && kr_statements_next(&p->text)) {
        const char *line = regular_line(p);
        if (line && p->status == KR_OK)
            return line;
    }
    return NULL;
}

/* The first material of a name is the one that counts. */
static kr_status add_material(parser *p, kr_mtl material) {
    kr_mtl_library *library = p->library;
    if (material.name[0] != '+' ||
        kr_names_find(&library->names, material.name + 1) != KR_NOT_FOUND)
        return KR_OK;
    for (kr_mtl_map *map = material.maps; map != material.maps + KR_MTL_MAP_KINDS; map++) {
        map->file = map->file[0] ? kr_path_find(p->arena, p->text.path, map->file) : "";
        if (!map->file)
            return kr_fail_memory(p->error);
    }
    material.name = kr_arena_format(p->arena, "%s", material.name + 1);
    if (!material.name)
        return kr_fail_memory(p->error);
    KR_TRY(KR_PUSH(p->arena, library->materials, material, p->error));
    return kr_names_add(&library->names, p->arena, material.name, library->materials.count - 1,
                        p->error);
}

static void on_material(void *user, const kr_mtl *material) {
    parser *p = user;
    if (p->status == KR_OK)
        p->status = add_material(p, *material);
}

static kr_status read_library(parser *p, const char *path) {
    kr_bytes text;
    KR_TRY(kr_file_read_text(path, MAX_FILE_BYTES, p->arena, &text, p->error));
    p->text = kr_statements_start(path, text);
    kr_tinyobj_client client = {.user = p, .next_line = next_line, .material = on_material};
    KR_TRY(kr_tinyobj_parse_mtl(&client, p->error));
    return p->status;
}

/* Takes the first name from an `mtllib` list. Names may hold spaces, so one that is not quoted
 * ends only where a space follows ".mtl". */
static char *take_name(kr_arena *arena, const char **rest) {
    bool is_quoted = **rest == '"';
    const char *start = *rest + is_quoted,
               *end = is_quoted ? strchr(start, '"') : strcasestr(start, ".mtl ");
    end = !end ? strchr(start, '\0') : is_quoted ? end : end + 4;
    *rest = end + (*end == '"');
    char *name = kr_arena_alloc(arena, (size_t)(end - start) + 1, 1);
    if (name)
        copy_unescaped(name, start, (size_t)(end - start));
    return name;
}

kr_status kr_mtl_read(const char *path, const kr_obj *obj, const kr_options *options,
                      kr_arena *arena, kr_mtl_library *library, kr_error *error) {
    parser p = {.library = library, .arena = arena, .error = error, .options = options};
    kr_names seen = {0};
    for (size_t i = 0; i < obj->libraries.count; i++)
        for (const char *rest = obj->libraries.items[i]; *rest; rest += strspn(rest, " ")) {
            const char *name = take_name(arena, &rest);
            const char *file = name ? kr_path_find(arena, path, name) : NULL;
            if (!file)
                return kr_fail_memory(error);
            if (kr_names_find(&seen, file) != KR_NOT_FOUND)
                continue;
            KR_TRY(kr_names_add(&seen, arena, file, 0, error));
            KR_TRY(KR_PUSH(arena, library->files, file, error));
            const char *problem = kr_file_problem(file);
            if (problem)
                kr_warn(options, "%s: cannot read its materials, \"%s\": %s", path, file, problem);
            else
                KR_TRY(read_library(&p, file));
        }
    return KR_OK;
}
