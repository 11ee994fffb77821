/* Gathering a polygon mesh from a file, and bringing it into the form that kr_polygon_mesh needs.
 */
#include "geometry/formats/mesh_builder.h"

size_t kr_mesh_builder_value_count(const kr_mesh_builder *b, kr_attribute_kind kind) {
    return kind == KR_POSITION ? b->positions.count
           : kind == KR_UV     ? b->uvs.count
                               : b->normals.count;
}

kr_status kr_mesh_builder_add_value(kr_mesh_builder *b, kr_attribute_kind kind, kr_vec3 value) {
    if (kind == KR_POSITION)
        return KR_PUSH(b->arena, b->positions, kr_pack(value), b->error);
    if (kind == KR_UV)
        return KR_PUSH(b->arena, b->uvs, ((kr_uv){value[0], value[1]}), b->error);
    return KR_PUSH(b->arena, b->normals, kr_pack(value), b->error);
}

/* Appends an index. It runs several times for each corner, so the usual case makes no call. */
static inline kr_status append(kr_mesh_builder *b, kr_index_list *list, uint32_t value) {
    if (list->count == list->capacity)
        return KR_PUSH(b->arena, *list, value, b->error);
    list->items[list->count++] = value;
    return KR_OK;
}

/* Appends `value` until the list has `count` items. */
static kr_status pad(kr_mesh_builder *b, kr_index_list *list, size_t count, uint32_t value) {
    while (list->count < count)
        KR_TRY(append(b, list, value));
    return KR_OK;
}

kr_status kr_mesh_builder_add_corner(kr_mesh_builder *b, kr_corner corner) {
    size_t earlier_corners = b->indices[KR_POSITION].count;
    for (int kind = 0; kind < KR_ATTRIBUTE_KINDS; kind++)
        if (kind == KR_POSITION || corner.index[kind] != KR_NO_INDEX) {
            KR_TRY(pad(b, &b->indices[kind], earlier_corners, KR_NO_INDEX));
            KR_TRY(append(b, &b->indices[kind], corner.index[kind]));
        }
    return KR_OK;
}

kr_status kr_mesh_builder_end_face(kr_mesh_builder *b, uint32_t size, uint32_t slot,
                                   uint32_t smoothing_group) {
    if (smoothing_group != 0) {
        KR_TRY(pad(b, &b->smoothing_groups, b->face_sizes.count, 0));
        KR_TRY(append(b, &b->smoothing_groups, smoothing_group));
    }
    KR_TRY(append(b, &b->face_slots, slot));
    return append(b, &b->face_sizes, size);
}

kr_status kr_mesh_builder_add_hole(kr_mesh_builder *b, size_t face) {
    KR_TRY(pad(b, &b->holes, face + 1, 0));
    b->holes.items[face] = 1;
    return KR_OK;
}

kr_status kr_mesh_builder_find_slot(kr_mesh_builder *b, const char *name, uint32_t *slot) {
    return kr_material_slots_intern(&b->material_slots, name, b->arena, slot, b->error);
}

/* Moves one face's indices down from `from` to `to`. If any corner has none, all lose theirs. */
static void move_indices(uint32_t *indices, size_t from, size_t to, uint32_t size) {
    bool is_complete = true;
    for (uint32_t i = 0; i < size; i++)
        is_complete &= indices[from + i] != KR_NO_INDEX;
    for (uint32_t i = 0; i < size; i++)
        indices[to + i] = is_complete ? indices[from + i] : KR_NO_INDEX;
}

/* Closes the gaps that faces of fewer than three corners leave, and counts what remains. */
static void compact_faces(kr_mesh_builder *b, kr_polygon_mesh *polygons) {
    for (size_t face = 0, first = 0; face < b->face_sizes.count; face++) {
        uint32_t size = b->face_sizes.items[face];
        if (size >= 3) {
            for (int kind = 0; kind < KR_ATTRIBUTE_KINDS; kind++)
                if (b->indices[kind].count)
                    move_indices(b->indices[kind].items, first, polygons->corner_count, size);
            size_t new_index = polygons->face_count++;
            b->face_sizes.items[new_index] = size;
            b->face_slots.items[new_index] = b->face_slots.items[face];
            if (b->smoothing_groups.count)
                b->smoothing_groups.items[new_index] = b->smoothing_groups.items[face];
            if (b->holes.count)
                b->holes.items[new_index] = b->holes.items[face];
            polygons->corner_count += size;
        }
        first += size;
    }
}

kr_status kr_mesh_builder_finish(kr_mesh_builder *b, kr_polygon_mesh *polygons) {
    for (int kind = 0; kind < KR_ATTRIBUTE_KINDS; kind++)
        if (kr_mesh_builder_value_count(b, kind))
            KR_TRY(pad(b, &b->indices[kind], b->indices[KR_POSITION].count, KR_NO_INDEX));
    if (b->smoothing_groups.count)
        KR_TRY(pad(b, &b->smoothing_groups, b->face_sizes.count, 0));
    if (b->holes.count)
        KR_TRY(pad(b, &b->holes, b->face_sizes.count, 0));
    *polygons = (kr_polygon_mesh){.position_count = b->positions.count,
                                  .normal_count = b->normals.count,
                                  .uv_count = b->uvs.count,
                                  .positions = b->positions.items,
                                  .normals = b->normals.items,
                                  .uvs = b->uvs.items,
                                  .position_indices = b->indices[KR_POSITION].items,
                                  .normal_indices = b->indices[KR_NORMAL].items,
                                  .uv_indices = b->indices[KR_UV].items,
                                  .face_sizes = b->face_sizes.items,
                                  .face_slots = b->face_slots.items,
                                  .smoothing_groups = b->smoothing_groups.items,
                                  .holes = b->holes.items,
                                  .crease_count = b->creases.count,
                                  .creases = b->creases.items,
                                  .material_slots = b->material_slots};
    compact_faces(b, polygons);
    return KR_OK;
}
