#include "geometry/formats/faces.h"

const char *kr_corner_kind_name(int kind) {
    return kind == KR_POSITION ? "vertex" : kind == KR_UV ? "texture coordinate" : "normal";
}

size_t kr_faces_count(const kr_faces *f, int kind) {
    return kind == KR_POSITION ? f->positions.count
           : kind == KR_UV     ? f->uvs.count
                               : f->normals.count;
}

kr_status kr_faces_add_value(kr_faces *f, int kind, kr_vec3 value) {
    if (kind == KR_POSITION)
        return KR_PUSH(f->arena, f->positions, kr_pack(value), f->error);
    if (kind == KR_UV)
        return KR_PUSH(f->arena, f->uvs, ((kr_uv){value[0], value[1]}), f->error);
    return KR_PUSH(f->arena, f->normals, kr_pack(value), f->error);
}

kr_status kr_faces_find_slot(kr_faces *f, const char *material, uint32_t *slot) {
    kr_obj *obj = f->obj;
    size_t index = kr_names_find(&obj->slots, material);
    if (index == KR_NOT_FOUND) {
        const char *name = kr_arena_format(f->arena, "%s", material);
        if (!name)
            return kr_fail_memory(f->error);
        index = obj->slot_names.count;
        KR_TRY(KR_PUSH(f->arena, obj->slot_names, name, f->error));
        KR_TRY(kr_names_add(&obj->slots, f->arena, name, index, f->error));
    }
    *slot = (uint32_t)index;
    return KR_OK;
}

kr_status kr_faces_check(const kr_faces *f, const kr_face *face, bool has[KR_CORNER_KINDS]) {
    for (int kind = 0; kind < KR_CORNER_KINDS; kind++) {
        has[kind] = true;
        for (uint32_t i = 0; i < face->corner_count; i++) {
            uint32_t index = f->corners.items[face->first_corner + i].index[kind];
            if (index == KR_NO_INDEX)
                has[kind] = false;
            else if (index >= kr_faces_count(f, kind))
                return kr_fail_line(f->error, f->path, face->line,
                                    "%s index %u is too large: the file has %zu",
                                    kr_corner_kind_name(kind), index + 1, kr_faces_count(f, kind));
        }
    }
    return KR_OK;
}

static kr_status add_triangles(const kr_faces *f, const kr_face *face, kr_polygon_corner *polygon,
                               uint32_t *groups) {
    bool has[KR_CORNER_KINDS];
    KR_TRY(kr_faces_check(f, face, has));
    kr_mesh *mesh = &f->obj->mesh;
    const kr_corner *corners = &f->corners.items[face->first_corner];
    for (uint32_t i = 0; i < face->corner_count; i++)
        polygon[i].position = kr_unpack(mesh->positions[corners[i].index[KR_POSITION]]);
    kr_polygon_triangulate(polygon, face->corner_count, &mesh->triangles[mesh->triangle_count]);

    kr_triangle *const arrays[] = {mesh->triangles, mesh->uv_indices, mesh->normal_indices};
    for (uint32_t i = 2; i < face->corner_count; i++) {
        size_t t = mesh->triangle_count++;
        kr_triangle local = mesh->triangles[t];
        for (int kind = 0; kind < KR_CORNER_KINDS; kind++)
            for (int c = 0; arrays[kind] && c < 3; c++)
                arrays[kind][t].corner[c] =
                    has[kind] ? corners[local.corner[c]].index[kind] : KR_NO_INDEX;
        mesh->slots[t] = face->slot;
        groups[t] = face->group;
    }
    return KR_OK;
}

kr_status kr_faces_finish(kr_faces *f) {
    kr_mesh *mesh = &f->obj->mesh;
    *mesh = (kr_mesh){.positions = f->positions.items,
                      .position_count = f->positions.count,
                      .normals = f->normals.items,
                      .normal_count = f->normals.count,
                      .slot_count = f->obj->slot_names.count,
                      .uvs = f->uvs.items};
    size_t count = 0, most = 0;
    bool has_groups = false;
    for (size_t i = 0; i < f->faces.count; i++) {
        size_t corners = f->faces.items[i].corner_count;
        count += corners < 3 ? 0 : corners - 2;
        most = corners > most ? corners : most;
        has_groups |= f->faces.items[i].group != 0;
    }
    kr_polygon_corner *polygon = NULL;
    uint32_t *groups = NULL;
    KR_TRY(KR_ALLOC(&f->scratch, polygon, most, f->error));
    KR_TRY(KR_ALLOC(&f->scratch, groups, count, f->error));
    KR_TRY(KR_ALLOC(f->arena, mesh->triangles, count, f->error));
    KR_TRY(KR_ALLOC(f->arena, mesh->slots, count, f->error));
    if (f->uvs.count)
        KR_TRY(KR_ALLOC(f->arena, mesh->uv_indices, count, f->error));
    if (f->normals.count)
        KR_TRY(KR_ALLOC(f->arena, mesh->normal_indices, count, f->error));
    for (size_t i = 0; i < f->faces.count; i++)
        if (f->faces.items[i].corner_count >= 3)
            KR_TRY(add_triangles(f, &f->faces.items[i], polygon, groups));
    return has_groups ? kr_mesh_smooth(mesh, groups, f->arena, f->error) : KR_OK;
}
