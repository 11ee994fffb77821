/* tinyobjloader parses the geometry. This file checks what goes in and what comes out. */
#include "geometry/formats/obj.h"

#include "base/statements.h"
#include "geometry/formats/obj_lines.h"
#include "geometry/formats/strand_file.h"

#include <stdlib.h>

/* Faces and lines are kept until the end, since they may refer to vertices that follow them. */
typedef struct parser {
    kr_faces faces;
    KR_ARRAY(kr_face) lines;
    KR_ARRAY(float) widths;
    kr_error *error;
    kr_status status; /* of the callbacks; a failure ends the parse */
    kr_statements text;
    const char *material;
    uint32_t slot, group;
    bool has_widths, is_line;
    int first_skipped_line, first_colored_line;
} parser;

static void on_position(void *user, float x, float y, float z, float w) {
    parser *p = user;
    if (kr_max3(kr_abs4(kr_vec(x, y, z))) <= KR_MAX_COORDINATE)
        p->status = kr_faces_add_value(&p->faces, KR_POSITION, kr_vec(x, y, z));
    else
        p->status = kr_fail_line(p->error, p->text.path, p->text.line,
                                 "a coordinate is past the limit of %g", KR_MAX_COORDINATE);
    if (p->has_widths && p->status == KR_OK)
        p->status = KR_PUSH(&p->faces.scratch, p->widths, w, p->error);
}

static void on_normal(void *user, float x, float y, float z) {
    parser *p = user;
    p->status = kr_faces_add_value(&p->faces, KR_NORMAL, kr_vec(x, y, z));
}

static void on_uv(void *user, float u, float v) {
    parser *p = user;
    p->status = kr_faces_add_value(&p->faces, KR_UV, kr_vec(u, v, 0));
}

static kr_status add_corner(parser *p, const kr_obj_corner *written) {
    const long given[KR_CORNER_KINDS] = {written->position, written->uv, written->normal};
    kr_corner resolved;
    for (int kind = 0; kind < KR_CORNER_KINDS; kind++) {
        size_t count = kr_faces_count(&p->faces, kind);
        long index = given[kind] < 0 ? (long)count + given[kind] : given[kind] - 1;
        if (index < 0 && given[kind] != 0)
            return kr_fail_line(p->error, p->text.path, p->text.line,
                                "%s index %ld reaches back past the first of %zu",
                                kr_corner_kind_name(kind), given[kind], count);
        resolved.index[kind] = (uint32_t)index;
    }
    return KR_PUSH(&p->faces.scratch, p->faces.corners, resolved, p->error);
}

/* A material gets a slot only once a face uses it. */
static kr_status add_face(parser *p, const kr_obj_corner *corners, size_t count) {
    kr_faces *f = &p->faces;
    if (p->slot == KR_NO_INDEX && !p->is_line)
        KR_TRY(kr_faces_find_slot(f, p->material, &p->slot));
    kr_face added = {f->corners.count, (uint32_t)count, p->slot, p->group, p->text.line};
    for (size_t i = 0; i < count; i++)
        KR_TRY(add_corner(p, &corners[i]));
    if (p->is_line)
        return KR_PUSH(&f->scratch, p->lines, added, p->error);
    return KR_PUSH(&f->scratch, f->faces, added, p->error);
}

static void on_face(void *user, const kr_obj_corner *corners, size_t count) {
    parser *p = user;
    if (count >= (p->is_line ? 1 : 3))
        p->status = add_face(p, corners, count);
    else if (!p->first_skipped_line)
        p->first_skipped_line = p->text.line;
}

/* Why the word at `c` is not v, v/vt, v//vn or v/vt/vn, or NULL if it is. */
static const char *corner_problem(const char *c) {
    for (int kind = 0; kind < KR_CORNER_KINDS; kind++, c++) {
        char *end = NULL;
        long index = *c == ' ' ? 0 : strtol(c, &end, 10);
        bool is_given = end && end != c;
        if (is_given && index == 0)
            return "has index 0, but OBJ counts from 1";
        if (index > INT32_MAX || index < -INT32_MAX)
            return "has too large an index";
        c = is_given ? end : c;
        if (kind == KR_POSITION && !is_given)
            break;
        if (*c == ' ' || *c == '\0')
            return NULL;
        if (*c != '/')
            break;
    }
    return "is not of the form v, v/vt, v//vn or v/vt/vn";
}

static kr_status check_face(const parser *p) {
    const kr_statements *s = &p->text;
    size_t count = 0;
    for (char *c = s->arguments; *c; c += strspn(c, " ")) {
        size_t length = strcspn(c, " ");
        const char *problem = corner_problem(c);
        if (problem)
            return kr_fail_line(p->error, s->path, s->line, "the corner \"%.*s\" %s",
                                length < 40 ? (int)length : 40, c, problem);
        if (++count > KR_MAX_POLYGON_CORNERS && !p->is_line)
            return kr_fail_line(p->error, s->path, s->line, "a face may have at most %d corners",
                                KR_MAX_POLYGON_CORNERS);
        c += length;
        for (char *last = c - 1; *last == '/';
             last--) /* tinyobjloader would read the next corner */
            *last = ' ';
    }
    return KR_OK;
}

/* Statements that set state. tinyobjloader would cut names at a space, and drop backslashes. */
static kr_status note_statement(parser *p) {
    kr_statements *s = &p->text;
    if (kr_statement_is(s, "usemtl")) {
        p->material = s->arguments;
        p->slot = KR_NO_INDEX;
    } else if (kr_statement_is(s, "s")) {
        p->group = strcasecmp(s->arguments, "on") ? (uint32_t)strtoul(s->arguments, NULL, 10) : 1;
    } else if (kr_statement_is(s, "mtllib") && *s->arguments) {
        const char *names = kr_arena_format(p->faces.arena, "%s", s->arguments);
        return names ? KR_PUSH(p->faces.arena, p->faces.obj->libraries, names, p->error)
                     : kr_fail_memory(p->error);
    } else if (kr_statement_is(s, "p") || kr_statement_is(s, "curv") ||
               kr_statement_is(s, "surf")) {
        p->first_skipped_line = p->first_skipped_line ? p->first_skipped_line : s->line;
    } else if (!strchr("abcdefghijklmnopqrstuvwxyz", *s->keyword | 0x20)) {
        return kr_fail_line(p->error, s->path, s->line, "not an OBJ statement: \"%.40s\"",
                            s->keyword);
    }
    return KR_OK;
}

static const char *next_line(void *user) {
    parser *p = user;
    kr_statements *s = &p->text;
    int count = 0;
    while (p->status == KR_OK && kr_statements_next(s)) {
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
            p->status = note_statement(p);
            continue;
        }
        return p->status == KR_OK ? s->keyword : NULL;
    }
    return NULL;
}

static kr_status parse(parser *p, const char *path) {
    kr_bytes text;
    KR_TRY(kr_file_read_text(path, KR_MAX_TEXT_BYTES, &p->faces.scratch, &text, p->error));
    p->has_widths = strcasestr(text.data, KR_OBJ_WIDTHS_MARK) != NULL;
    p->text = kr_statements_start(path, text);
    kr_tinyobj_client client = {p, next_line, on_position, on_normal, on_uv, on_face, NULL};
    KR_TRY(kr_tinyobj_parse_obj(&client, p->error));
    kr_arena_release(&p->faces.scratch, text.data);
    return p->status;
}

static kr_status build(parser *p, const kr_options *options, bool wants_mesh, kr_strands *strands) {
    const char *path = p->faces.path;
    size_t faces = p->faces.faces.count, lines = p->lines.count;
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
        kr_warn(options, "%s:%d: lines are left out of a mesh", path, p->lines.items[0].line);
    if (lines && strands)
        KR_TRY(kr_obj_chain_lines(&p->faces, p->lines.items, lines, p->widths.items, strands));
    return wants_mesh ? kr_faces_finish(&p->faces) : KR_OK;
}

kr_status kr_obj_read(const char *path, const kr_options *options, kr_arena *arena, kr_obj *obj,
                      kr_strands *strands, kr_error *error) {
    kr_obj unwanted;
    parser p = {
        .faces = {.path = path, .obj = obj ? obj : &unwanted, .arena = arena, .error = error},
        .error = error,
        .material = "",
        .slot = KR_NO_INDEX};
    *p.faces.obj = (kr_obj){0};
    kr_status status = parse(&p, path);
    if (status == KR_OK)
        status = build(&p, options, obj != NULL, strands);
    kr_arena_free(&p.faces.scratch);
    return status;
}
