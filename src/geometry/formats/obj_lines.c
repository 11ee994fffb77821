/* Blender writes each segment as a record of its own, so a record that starts at the vertex where
 * another ends continues it, wherever it comes in the file. */
#include "geometry/formats/obj_lines.h"

typedef struct joint {
    uint32_t next; /* the line that continues this one, counted from 1 */
    bool is_continuation, is_used;
} joint;

typedef struct chainer {
    kr_faces *faces;
    const kr_face *lines;
    const float *widths;
    joint *joints;
    kr_strand_list list;
    KR_ARRAY(kr_uv) uvs;
} chainer;

static const kr_corner *corner_of(const chainer *c, size_t line, size_t i) {
    return &c->faces->corners.items[c->lines[line].first_corner + i];
}

static kr_status find_joints(chainer *c, size_t count) {
    kr_faces *f = c->faces;
    uint32_t *starting_at = NULL; /* each vertex's first line, counted from 1 */
    KR_TRY(KR_ALLOC(&f->scratch, starting_at, f->positions.count, f->error));
    KR_TRY(KR_ALLOC(&f->scratch, c->joints, count, f->error));
    for (size_t i = 0; i < count; i++) {
        bool has[KR_CORNER_KINDS];
        KR_TRY(kr_faces_check(f, &c->lines[i], has));
        uint32_t *first = &starting_at[corner_of(c, i, 0)->index[KR_POSITION]];
        *first = *first ? *first : (uint32_t)i + 1;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t next =
            starting_at[corner_of(c, i, c->lines[i].corner_count - 1)->index[KR_POSITION]];
        if (next && !c->joints[next - 1].is_continuation) {
            c->joints[i].next = next;
            c->joints[next - 1].is_continuation = true;
        }
    }
    return KR_OK;
}

static kr_status add_strand(chainer *c, size_t head) {
    const kr_faces *f = c->faces;
    uint32_t uv = corner_of(c, head, 0)->index[KR_UV];
    if (uv != KR_NO_INDEX)
        KR_TRY(KR_PUSH(f->arena, c->uvs, f->uvs.items[uv], f->error));
    KR_TRY(kr_strand_list_begin(&c->list, f->error));
    for (size_t next = head + 1; next && !c->joints[next - 1].is_used;
         next = c->joints[next - 1].next) {
        size_t line = next - 1;
        c->joints[line].is_used = true;
        for (size_t i = line != head; i < c->lines[line].corner_count; i++) {
            uint32_t vertex = corner_of(c, line, i)->index[KR_POSITION];
            kr_float4 point = kr_unpack(f->positions.items[vertex]);
            point[3] = c->widths ? c->widths[vertex] : 0;
            KR_TRY(KR_PUSH(f->arena, c->list.points, point, f->error));
        }
    }
    return KR_OK;
}

kr_status kr_obj_chain_lines(kr_faces *faces, const kr_face *lines, size_t count,
                             const float *widths, kr_strands *strands) {
    chainer c = {.faces = faces, .lines = lines, .widths = widths, .list = {.arena = faces->arena}};
    KR_TRY(find_joints(&c, count));
    for (size_t i = 0; i < count; i++)
        if (!c.joints[i].is_continuation)
            KR_TRY(add_strand(&c, i));
    for (size_t i = 0; i < count; i++) /* what remains is loops */
        if (!c.joints[i].is_used)
            KR_TRY(add_strand(&c, i));
    KR_TRY(kr_strand_list_finish(&c.list, faces->path, strands, faces->error));
    strands->has_widths = widths != NULL;
    strands->root_uvs = c.uvs.count == strands->count ? c.uvs.items : NULL;
    return kr_strands_validate(strands, faces->path, faces->error);
}
