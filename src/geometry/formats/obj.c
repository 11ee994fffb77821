/* Reading an OBJ file. tinyobjloader parses the geometry, and this file checks what goes into it
 * and what comes out. */
#include "geometry/formats/obj.h"

#include "base/statements.h"
#include "geometry/formats/obj_lines.h"
#include "geometry/formats/strand_file.h"

#include <stdlib.h>

/* The state of reading one file. Indices are checked against the counts only at the end, since a
 * face or a line may refer to vertices that follow it. */
typedef struct parser {
    kr_mesh_builder mesh;
    kr_obj_lines lines;
    KR_ARRAY(int) face_line_numbers; /* for messages */
    kr_arena scratch;
    kr_progress *progress;
    kr_error *error;
    kr_status status; /* of the callbacks; a failure ends the parse */
    kr_statements text;
    const char *material; /* from the last `usemtl` */
    uint32_t slot;        /* that material's slot; KR_NO_INDEX until a face uses it */
    uint32_t group;       /* the current smoothing group */
    bool has_widths;      /* the file has KR_OBJ_WIDTHS_MARK */
    bool is_line;         /* the current statement is `l`, though tinyobjloader sees `f` */
    int first_skipped_line, first_colored_line; /* for warnings; 0 if there is none */
} parser;

static void on_position(void *user, float x, float y, float z, float w) {
    parser *p = user;
    if (kr_max3(kr_abs4(kr_vec(x, y, z))) <= KR_MAX_COORDINATE)
        p->status = kr_mesh_builder_add_value(&p->mesh, KR_POSITION, kr_vec(x, y, z));
    else
        p->status = kr_fail_line(p->error, p->text.path, p->text.line,
                                 "a coordinate is past the limit of %g", KR_MAX_COORDINATE);
    if (p->has_widths && p->status == KR_OK)
        p->status = KR_PUSH(&p->scratch, p->lines.widths, w, p->error);
}

static void on_normal(void *user, float x, float y, float z) {
    parser *p = user;
    p->status = kr_mesh_builder_add_value(&p->mesh, KR_NORMAL, kr_vec(x, y, z));
}

static void on_uv(void *user, float u, float v) {
    parser *p = user;
    p->status = kr_mesh_builder_add_value(&p->mesh, KR_UV, kr_vec(u, v, 0));
}

/* What messages call each kind of attribute. */
static const char *const ATTRIBUTE_NAMES[KR_ATTRIBUTE_KINDS] = {"vertex", "texture coordinate",
                                                                "normal"};

/* Makes a corner's indices count from 0. A negative one counts back from the current statement. */
static kr_status resolve_corner(const parser *p, const kr_obj_corner *written, kr_corner *corner) {
    const long given[KR_ATTRIBUTE_KINDS] = {written->position, written->uv, written->normal};
    for (int kind = 0; kind < KR_ATTRIBUTE_KINDS; kind++) {
        size_t count = kr_mesh_builder_value_count(&p->mesh, kind);
        long index = given[kind] < 0 ? (long)count + given[kind] : given[kind] - 1;
        if (index < 0 && given[kind] != 0)
            return kr_fail_line(p->error, p->text.path, p->text.line,
                                "%s index %ld reaches back past the first of %zu",
                                ATTRIBUTE_NAMES[kind], given[kind], count);
        corner->index[kind] = given[kind] == 0 ? KR_NO_INDEX : (uint32_t)index;
    }
    return KR_OK;
}

/* Adds an `f` statement. A material gets a slot only once a face uses it. */
static kr_status add_face(parser *p, const kr_obj_corner *corners, size_t count) {
    if (p->slot == KR_NO_INDEX)
        KR_TRY(kr_mesh_builder_find_slot(&p->mesh, p->material, &p->slot));
    for (size_t i = 0; i < count; i++) {
        kr_corner corner;
        KR_TRY(resolve_corner(p, &corners[i], &corner));
        KR_TRY(kr_mesh_builder_add_corner(&p->mesh, corner));
    }
    KR_TRY(KR_PUSH(&p->scratch, p->face_line_numbers, p->text.line, p->error));
    return kr_mesh_builder_end_face(&p->mesh, (uint32_t)count, p->slot, p->group);
}

/* Adds an `l` statement. */
static kr_status add_line(parser *p, const kr_obj_corner *corners, size_t count) {
    kr_obj_line line = {p->lines.corners.count, (uint32_t)count, p->text.line};
    for (size_t i = 0; i < count; i++) {
        kr_corner corner;
        KR_TRY(resolve_corner(p, &corners[i], &corner));
        KR_TRY(KR_PUSH(&p->scratch, p->lines.corners, corner, p->error));
    }
    return KR_PUSH(&p->scratch, p->lines.list, line, p->error);
}

static void on_face(void *user, const kr_obj_corner *corners, size_t count) {
    parser *p = user;
    if (count >= (p->is_line ? 1 : 3))
        p->status = p->is_line ? add_line(p, corners, count) : add_face(p, corners, count);
    else if (!p->first_skipped_line)
        p->first_skipped_line = p->text.line;
}

/* Moves past the integer at `*text`, and gives its absolute value, or some value above INT32_MAX if
 * it is larger than that. Gives -1 if there is no integer. It runs for every index of a file, where
 * strtol would be a noticeable part of the time. */
static int64_t take_magnitude(const char **text) {
    const char *c = *text + (**text == '-' || **text == '+');
    if (*c < '0' || *c > '9')
        return -1;
    int64_t magnitude = 0;
    for (; *c >= '0' && *c <= '9'; c++)
        if (magnitude <= INT32_MAX)
            magnitude = 10 * magnitude + (*c - '0');
    *text = c;
    return magnitude;
}

/* Why the word at `c` is not v, v/vt, v//vn or v/vt/vn, or NULL if it is. */
static const char *corner_problem(const char *c) {
    for (int kind = 0; kind < KR_ATTRIBUTE_KINDS; kind++, c++) {
        int64_t magnitude = take_magnitude(&c);
        bool is_given = magnitude >= 0;
        if (magnitude == 0)
            return "has index 0, but OBJ counts from 1";
        if (magnitude > INT32_MAX)
            return "has too large an index";
        if (kind == KR_POSITION && !is_given)
            break;
        if (*c == ' ' || *c == '\0')
            return NULL;
        if (*c != '/')
            break;
    }
    return "is not of the form v, v/vt, v//vn or v/vt/vn";
}

/* Checks the form of the corners of an `f` or `l` statement, and removes their trailing slashes,
 * after which tinyobjloader would read on into the next corner. */
static kr_status check_face(const parser *p) {
    const int max_quoted = 40;
    const kr_statements *s = &p->text;
    size_t count = 0;
    for (char *c = s->arguments; *c; c += strspn(c, " ")) {
        size_t length = strcspn(c, " ");
        const char *problem = corner_problem(c);
        if (problem)
            return kr_fail_line(p->error, s->path, s->line, "the corner \"%.*s\" %s",
                                length < (size_t)max_quoted ? (int)length : max_quoted, c, problem);
        if (++count > KR_MAX_POLYGON_CORNERS && !p->is_line)
            return kr_fail_line(p->error, s->path, s->line, "a face may have at most %d corners",
                                KR_MAX_POLYGON_CORNERS);
        c += length;
        for (char *last = c - 1; *last == '/'; last--)
            *last = ' ';
    }
    return KR_OK;
}

/* Reads OpenSubdiv's tags "t crease 2/1/0 FROM TO SHARPNESS" and "t corner 1/1/0 VERTEX SHARPNESS".
 * The numbers with slashes count the vertices and the sharpnesses. A crease may be a longer chain,
 * and its vertices count from 0. Other tags are skipped. */
static kr_status add_tag(parser *p) {
    char *text = p->text.arguments;
    const bool is_corner = strncasecmp(text, "corner ", 7) == 0;
    if (!is_corner && strncasecmp(text, "crease ", 7) != 0)
        return KR_OK;
    const long vertices = strtol(text + 7, &text, 10),
               values = *text == '/' ? strtol(text + 1, NULL, 10) : 0;
    text += strcspn(text, " ");
    const size_t first = p->mesh.creases.count;
    bool is_valid = values > 0;
    for (long i = 0, previous = 0; i < vertices && is_valid; i++) {
        const char *start = text;
        const long vertex = strtol(start, &text, 10);
        const kr_crease crease = {{(uint32_t)(is_corner ? vertex : previous), (uint32_t)vertex}, 0};
        is_valid = text != start && vertex >= 0 && (size_t)vertex < p->mesh.positions.count;
        if (is_corner || i > 0)
            KR_TRY(KR_PUSH(p->mesh.arena, p->mesh.creases, crease, p->error));
        previous = vertex;
    }
    double sharpness = 0;
    for (size_t i = first; i < p->mesh.creases.count && is_valid; i++) {
        const char *start = text;
        if (i - first < (size_t)values)
            is_valid = (sharpness = strtod(start, &text)) >= 0 && text != start;
        p->mesh.creases.items[i].sharpness = (float)fmin(fmax(sharpness, 0), KR_INFINITE_SHARPNESS);
    }
    return is_valid
               ? KR_OK
               : kr_fail_line(p->error, p->text.path, p->text.line,
                              "expected a tag such as \"t crease 2/1/0 0 1 2.5\", whose vertices "
                              "count from 0 and come before it");
}

/* Handles a statement that is not a vertex, a face or a line. These are kept from tinyobjloader,
 * which would cut names at a space, and drop backslashes. */
static kr_status handle_statement(parser *p) {
    kr_statements *s = &p->text;
    if (kr_statement_is(s, "usemtl")) {
        p->material = s->arguments;
        p->slot = KR_NO_INDEX;
    } else if (kr_statement_is(s, "s")) {
        p->group = strcasecmp(s->arguments, "on") ? (uint32_t)strtoul(s->arguments, NULL, 10) : 1;
    } else if (kr_statement_is(s, "t")) {
        return add_tag(p);
    } else if (kr_statement_is(s, "mtllib") && *s->arguments) {
        return kr_material_slots_add_library(&p->mesh.material_slots, s->arguments, p->mesh.arena,
                                             p->error);
    } else if (kr_statement_is(s, "p") || kr_statement_is(s, "curv") ||
               kr_statement_is(s, "surf")) {
        p->first_skipped_line = p->first_skipped_line ? p->first_skipped_line : s->line;
    } else if (!strchr("abcdefghijklmnopqrstuvwxyz", *s->keyword | 0x20)) {
        return kr_fail_line(p->error, s->path, s->line, "not an OBJ statement: \"%.40s\"",
                            s->keyword);
    }
    return KR_OK;
}

/* Gives tinyobjloader the next vertex, face or line, once it is checked. Gives NULL at the end, or
 * after an error. */
static const char *next_line(void *user) {
    parser *p = user;
    kr_statements *s = &p->text;
    int count = 0;
    while (p->status == KR_OK && kr_statements_next(s)) {
        p->status = kr_statements_poll(s, p->progress, p->error);
        if (p->status != KR_OK)
            break;
        if (kr_statement_is(s, "v") || kr_statement_is(s, "vn")) {
            p->status = kr_statement_check_numbers(s, 3, &count, p->error);
            if (count >= 6 && !p->first_colored_line)
                p->first_colored_line = s->line;
        } else if (kr_statement_is(s, "vt")) {
            p->status = kr_statement_check_numbers(s, 1, &count, p->error);
        } else if (kr_statement_is(s, "f") || kr_statement_is(s, "l")) {
            p->is_line = s->keyword[0] == 'l';
            s->keyword[0] = 'f'; /* tinyobjloader reports no lines, but they have a face's form */
            p->status = check_face(p);
        } else {
            p->status = handle_statement(p);
            continue;
        }
        return p->status == KR_OK ? s->keyword : NULL;
    }
    return NULL;
}

static kr_status parse(parser *p, const char *path) {
    kr_bytes text;
    KR_TRY(kr_file_read_text(path, KR_MAX_TEXT_BYTES, &p->scratch, &text, p->error));
    p->has_widths = strcasestr(text.data, KR_OBJ_WIDTHS_MARK) != NULL;
    p->text = kr_statements_start(path, text);
    kr_tinyobj_client client = {p, next_line, on_position, on_normal, on_uv, on_face, NULL};
    KR_TRY(kr_tinyobj_parse_obj(&client, p->error));
    kr_arena_release(&p->scratch, text.data);
    return p->status;
}

/* Refuses an index that is past the file's last position, UV or normal. */
static kr_status check_index(const parser *p, kr_attribute_kind kind, uint32_t index,
                             int line_number) {
    size_t count = kr_mesh_builder_value_count(&p->mesh, kind);
    if (index != KR_NO_INDEX && index >= count)
        return kr_fail_line(p->error, p->text.path, line_number,
                            "%s index %u is too large: the file has %zu", ATTRIBUTE_NAMES[kind],
                            index + 1, count);
    return KR_OK;
}

static kr_status check_face_indices(const parser *p) {
    for (size_t face = 0, first = 0; face < p->mesh.face_sizes.count; face++) {
        size_t end = first + p->mesh.face_sizes.items[face];
        for (int kind = 0; kind < KR_ATTRIBUTE_KINDS; kind++) {
            const kr_index_list *indices = &p->mesh.indices[kind];
            for (size_t i = first; i < end && i < indices->count; i++)
                KR_TRY(check_index(p, kind, indices->items[i], p->face_line_numbers.items[face]));
        }
        first = end;
    }
    return KR_OK;
}

static kr_status check_line_indices(const parser *p) {
    for (size_t n = 0; n < p->lines.list.count; n++) {
        const kr_obj_line *line = &p->lines.list.items[n];
        const kr_corner *corners = &p->lines.corners.items[line->first_corner];
        for (int kind = 0; kind < KR_ATTRIBUTE_KINDS; kind++)
            for (uint32_t i = 0; i < line->corner_count; i++)
                KR_TRY(check_index(p, kind, corners[i].index[kind], line->line_number));
    }
    return KR_OK;
}

/* Makes the results that are asked for from the parsed file, and warns of what is left out. */
static kr_status build(parser *p, const kr_options *options, kr_arena *arena,
                       kr_polygon_mesh *polygons, kr_strands *strands) {
    const char *path = p->text.path;
    bool wants_mesh = polygons != NULL;
    size_t faces = p->mesh.face_sizes.count, lines = p->lines.list.count;
    if (!(wants_mesh && faces) && !(strands && lines))
        return kr_fail(p->error, path, "the file has no %s%s",
                       !strands     ? "faces"
                       : wants_mesh ? "faces or lines"
                                    : "lines",
                       lines                   ? ", only lines, which are for the type \"strands\""
                       : faces                 ? ", only faces, which are for the type \"mesh\""
                       : p->first_skipped_line ? ", only points or free-form curves and surfaces"
                                               : "");
    if (p->first_colored_line)
        kr_warn(options, "%s:%d: vertex colours are left out", path, p->first_colored_line);
    if (p->first_skipped_line && (wants_mesh || !faces))
        kr_warn(options,
                "%s:%d: points, free-form shapes and faces of under three corners are left out",
                path, p->first_skipped_line);
    if (lines && !strands)
        kr_warn(options, "%s:%d: lines are left out of a mesh", path,
                p->lines.list.items[0].line_number);
    if (lines && strands) {
        KR_TRY(check_line_indices(p));
        KR_TRY(kr_obj_chain_lines(&p->lines, &p->mesh, path, arena, strands, p->error));
    }
    if (!wants_mesh)
        return KR_OK;
    KR_TRY(check_face_indices(p));
    return kr_mesh_builder_finish(&p->mesh, polygons);
}

kr_status kr_obj_read(const char *path, const kr_options *options, kr_progress *progress,
                      kr_arena *arena, kr_polygon_mesh *polygons, kr_strands *strands,
                      kr_error *error) {
    parser p = {.progress = progress, .error = error, .material = "", .slot = KR_NO_INDEX};
    p.mesh = (kr_mesh_builder){.arena = polygons ? arena : &p.scratch, .error = error};
    kr_status status = parse(&p, path);
    if (status == KR_OK)
        status = build(&p, options, arena, polygons, strands);
    kr_arena_free(&p.scratch);
    return status;
}
