/* Parsing a PLY file into its elements' columns. */
#include "geometry/formats/ply.h"

#include <stdlib.h>
#include <string.h>

/* The most elements in a file, and the most properties in an element. */
enum { MAX_DECLARATIONS = 1024 };

/* Progress is polled after each run of this many rows. */
enum { ROWS_BETWEEN_POLLS = 1 << 16 };

/* Indexed by kr_ply_type. Each type has an old name and a new one. */
static const struct {
    const char *names[2];
    size_t size;
    double min, max;
} TYPES[] = {{{"char", "int8"}, 1, INT8_MIN, INT8_MAX},
             {{"uchar", "uint8"}, 1, 0, UINT8_MAX},
             {{"short", "int16"}, 2, INT16_MIN, INT16_MAX},
             {{"ushort", "uint16"}, 2, 0, UINT16_MAX},
             {{"int", "int32"}, 4, INT32_MIN, INT32_MAX},
             {{"uint", "uint32"}, 4, 0, UINT32_MAX},
             {{"float", "float32"}, 4, -INFINITY, INFINITY},
             {{"double", "float64"}, 8, -INFINITY, INFINITY}};

/* The storage of a number of any type. */
typedef union number {
    char bytes[8];
    int8_t int8;
    uint8_t uint8;
    int16_t int16;
    uint16_t uint16;
    int32_t int32;
    uint32_t uint32;
    float float32;
    double float64;
} number;

typedef struct parser {
    const char *path;
    char *cursor, *end;
    int line; /* of the header, from 1 */
    enum { UNKNOWN, ASCII, LITTLE_ENDIAN_BINARY, BIG_ENDIAN_BINARY } format;
    kr_progress *progress;
    kr_arena *arena;
    kr_error *error;
    const kr_ply_element *element; /* the one being read, with its row, for messages */
    size_t row;
} parser;

static double widen(number n, kr_ply_type type) {
    const double values[] = {n.int8, n.uint8, n.int16, n.uint16, n.int32, n.uint32};
    return type == KR_PLY_FLOAT ? n.float32 : type == KR_PLY_DOUBLE ? n.float64 : values[type];
}

double kr_ply_value(const kr_ply_property *property, size_t index) {
    number n;
    memcpy(&n, property->values + index * TYPES[property->type].size, sizeof n); /* see arena.h */
    return widen(n, property->type);
}

const kr_ply_element *kr_ply_element_named(const kr_ply *ply, const char *name) {
    for (size_t i = 0; i < ply->elements.count; i++)
        if (strcasecmp(ply->elements.items[i].name, name) == 0)
            return &ply->elements.items[i];
    return NULL;
}

const kr_ply_property *kr_ply_property_named(const kr_ply_element *element, const char *name) {
    for (size_t i = 0; element && i < element->properties.count; i++)
        if (strcasecmp(element->properties.items[i].name, name) == 0)
            return &element->properties.items[i];
    return NULL;
}

static kr_status fail_header(const parser *p, const char *cause, const char *word) {
    kr_status status = kr_fail(p->error, p->path, "%s \"%.60s\"", cause, word);
    p->error->line = p->line;
    return status;
}

static kr_status parse_type(const parser *p, const char *word, kr_ply_type *type) {
    for (size_t i = 0; i < KR_COUNT(TYPES); i++)
        if (strcasecmp(word, TYPES[i].names[0]) == 0 || strcasecmp(word, TYPES[i].names[1]) == 0) {
            *type = (kr_ply_type)i;
            return KR_OK;
        }
    return fail_header(p, "PLY has no type", word);
}

/* `words` follow the keyword: "TYPE NAME", or "list LENGTH_TYPE TYPE NAME". */
static kr_status add_property(parser *p, kr_ply *ply, const char *const *words) {
    kr_ply_property property = {.is_list = strcasecmp(words[0], "list") == 0};
    if (property.is_list)
        KR_TRY(parse_type(p, words[1], &property.length_type));
    words += property.is_list ? 2 : 0;
    KR_TRY(parse_type(p, words[0], &property.type));
    property.name = words[1];
    if (ply->elements.count == 0)
        return fail_header(p, "no element comes before the property", property.name);
    kr_ply_element *element = &ply->elements.items[ply->elements.count - 1];
    if (element->properties.count == MAX_DECLARATIONS)
        return fail_header(p, "there are too many properties in the element", element->name);
    return KR_PUSH(p->arena, element->properties, property, p->error);
}

/* `words` follow the keyword: "NAME COUNT". */
static kr_status add_element(parser *p, kr_ply *ply, const char *const *words) {
    char *end = NULL;
    const long long count = strtoll(words[1], &end, 10);
    if (end == words[1] || *end || count < 0 || count > KR_MAX_STRAND_POINTS)
        return fail_header(p, "expected a count of up to 2^30, not", words[1]);
    if (ply->elements.count == MAX_DECLARATIONS)
        return fail_header(p, "there are too many elements before", words[0]);
    const kr_ply_element element = {.name = words[0], .row_count = (size_t)count};
    return KR_PUSH(p->arena, ply->elements, element, p->error);
}

static kr_status set_format(parser *p, const char *word) {
    p->format = strcasecmp(word, "ascii") == 0                  ? ASCII
                : strcasecmp(word, "binary_little_endian") == 0 ? LITTLE_ENDIAN_BINARY
                : strcasecmp(word, "binary_big_endian") == 0    ? BIG_ENDIAN_BINARY
                                                                : UNKNOWN;
    return p->format ? KR_OK : fail_header(p, "PLY has no format", word);
}

/* Splits the header's next line into `count` words, of which those past its end are empty. Only a
 * file whose first line ends with a bare carriage return has lines that end so, because binary data
 * may start with a line feed. */
static bool next_line(parser *p, char line_end, const char **words, size_t count) {
    char *line = p->cursor, *end = memchr(line, line_end, (size_t)(p->end - line)), *rest = NULL;
    if (line == p->end)
        return false;
    p->cursor = end ? end + 1 : p->end;
    p->line++;
    if (end)
        *end = '\0';
    for (size_t i = 0; i < count; i++) {
        const char *word = strtok_r(i ? NULL : line, " \t\r", &rest);
        words[i] = word ? word : "";
    }
    return true;
}

static bool is_remark(const char *keyword) {
    return strcasecmp(keyword, "comment") == 0 || strcasecmp(keyword, "obj_info") == 0;
}

/* Before the first element, any line may be a remark, since some exporters sign a file so. */
static kr_status parse_header(parser *p, kr_ply *ply) {
    const char *words[5], *first_break = p->cursor + strcspn(p->cursor, "\r\n");
    const char line_end = first_break[0] == '\r' && first_break[1] != '\n' ? '\r' : '\n';
    if (!next_line(p, line_end, words, 1) || strcasecmp(words[0], "ply") != 0)
        return kr_fail(p->error, p->path, "this is not a PLY file, which starts with \"ply\"");
    while (next_line(p, line_end, words, KR_COUNT(words))) {
        if (strcasecmp(words[0], "end_header") == 0)
            return p->format ? KR_OK : fail_header(p, "no \"format\" comes before", words[0]);
        if (strcasecmp(words[0], "format") == 0)
            KR_TRY(set_format(p, words[1]));
        else if (strcasecmp(words[0], "element") == 0)
            KR_TRY(add_element(p, ply, words + 1));
        else if (strcasecmp(words[0], "property") == 0)
            KR_TRY(add_property(p, ply, words + 1));
        else if (strcasecmp(words[0], "obj_info") == 0 && strcasecmp(words[1], "basis") == 0)
            ply->basis = words[2];
        else if (ply->elements.count && words[0][0] && !is_remark(words[0]))
            return fail_header(p, "PLY has no keyword", words[0]);
    }
    return kr_fail(p->error, p->path, "the header has no \"end_header\"");
}

static kr_status fail_row(const parser *p, const char *cause) {
    kr_status status = kr_fail(p->error, p->path, "%s", cause);
    snprintf(p->error->place, sizeof p->error->place, "%.60s %zu", p->element->name, p->row);
    return status;
}

static kr_status read_text_number(parser *p, kr_ply_type type, number *n) {
    char *end = NULL;
    p->cursor += strspn(p->cursor, " \t\r\n");
    if (p->cursor == p->end)
        return fail_row(p, "the file ends too soon");
    const double value = type == KR_PLY_FLOAT ? strtof(p->cursor, &end) : strtod(p->cursor, &end);
    if (end == p->cursor || !strchr(" \t\r\n", *end))
        return fail_row(p, "expected a number");
    p->cursor = end;
    if (type < KR_PLY_FLOAT &&
        !(value == floor(value) && value >= TYPES[type].min && value <= TYPES[type].max))
        return fail_row(p, "a number does not fit the type of its property");
    if (type >= KR_PLY_FLOAT)
        *n = type == KR_PLY_FLOAT ? (number){.float32 = (float)value} : (number){.float64 = value};
    else
        *n = (number){.uint32 = (uint32_t)(int64_t)value};
    return KR_OK;
}

/* keratin runs only on little-endian processors, where a narrow integer is a wide one's first
 * bytes. */
static kr_status read_number(parser *p, kr_ply_type type, number *n) {
    if (p->format == ASCII)
        return read_text_number(p, type, n);
    const size_t size = TYPES[type].size;
    if ((size_t)(p->end - p->cursor) < size)
        return fail_row(p, "the file ends too soon");
    memcpy(n, p->cursor, sizeof *n); /* the file's allocation has spare bytes at its end */
    for (size_t i = 0; p->format == BIG_ENDIAN_BINARY && i < size; i++)
        n->bytes[i] = p->cursor[size - 1 - i];
    p->cursor += size;
    return KR_OK;
}

/* Reads one row's number or list. It only counts the numbers if the property has no room yet. */
static kr_status read_cell(parser *p, kr_ply_property *property) {
    number n = {{0}};
    size_t length = 1;
    if (property->is_list) {
        KR_TRY(read_number(p, property->length_type, &n));
        const double given = widen(n, property->length_type);
        if (!(given >= 0 && given <= UINT32_MAX))
            return fail_row(p, "a list has an impossible length");
        length = (size_t)given;
        if (property->lengths)
            property->lengths[p->row] = (uint32_t)length;
    }
    for (; length > 0; length--, property->count++) {
        KR_TRY(read_number(p, property->type, &n));
        if (property->values)
            memcpy(property->values + property->count * TYPES[property->type].size, &n, sizeof n);
    }
    return KR_OK;
}

static kr_status read_rows(parser *p, kr_ply_element *element) {
    for (p->row = 0; p->row < element->row_count && element->properties.count; p->row++) {
        for (size_t i = 0; i < element->properties.count; i++)
            KR_TRY(read_cell(p, &element->properties.items[i]));
        if (p->row % ROWS_BETWEEN_POLLS == 0)
            KR_TRY(kr_progress_check(p->progress, 0, p->error));
    }
    return KR_OK;
}

/* The rows are read twice. The first time counts their numbers, and shows that the file holds them
 * all, before any memory is given to them. */
static kr_status read_element(parser *p, kr_ply_element *element) {
    char *start = p->cursor;
    p->element = element;
    KR_TRY(read_rows(p, element));
    for (size_t i = 0; i < element->properties.count; i++) {
        kr_ply_property *property = &element->properties.items[i];
        KR_TRY(KR_ALLOC(p->arena, property->values, property->count * TYPES[property->type].size,
                        p->error));
        if (property->is_list)
            KR_TRY(KR_ALLOC(p->arena, property->lengths, element->row_count, p->error));
        property->count = 0;
    }
    p->cursor = start;
    return read_rows(p, element);
}

kr_status kr_ply_parse(const char *path, kr_bytes file, kr_progress *progress, kr_arena *arena,
                       kr_ply *ply, kr_error *error) {
    static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
    parser p = {path, file.data, file.data + file.size, .progress = progress, arena, error};
    p.cursor += strncmp(file.data, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    *ply = (kr_ply){0};
    KR_TRY(parse_header(&p, ply));
    for (size_t i = 0; i < ply->elements.count; i++)
        KR_TRY(read_element(&p, &ply->elements.items[i]));
    if (p.format == ASCII && strspn(p.cursor + strspn(p.cursor, " \t\r\n"), "+-.0123456789") > 0)
        return kr_fail(error, path, "it has more numbers than its header declares");
    return KR_OK;
}
