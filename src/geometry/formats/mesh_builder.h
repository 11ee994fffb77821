/* The growing arrays in which a file's reader gathers a polygon mesh. */
#pragma once

#include "geometry/polygon_mesh.h"

/* The attributes for which a corner has an index, in the order in which OBJ writes them. */
typedef enum kr_attribute_kind {
    KR_POSITION,
    KR_UV,
    KR_NORMAL,
    KR_ATTRIBUTE_KINDS
} kr_attribute_kind;

/* One vertex of a face or of a polyline. */
typedef struct kr_corner {
    uint32_t index[KR_ATTRIBUTE_KINDS]; /* counted from 0; KR_NO_INDEX if the corner has none */
} kr_corner;

typedef KR_ARRAY(uint32_t) kr_index_list;

/* Start from `{.arena = arena, .error = error}`. The reader checks the ranges of its indices. */
typedef struct kr_mesh_builder {
    kr_arena *arena;
    kr_error *error;
    KR_ARRAY(kr_packed3) positions, normals;
    KR_ARRAY(kr_uv) uvs;
    /* The corners' indices. Those of UVs and normals stop at the last corner that has one, so a
     * mesh without them pays nothing. */
    kr_index_list indices[KR_ATTRIBUTE_KINDS];
    kr_index_list face_sizes, face_slots;
    kr_index_list smoothing_groups; /* it stops at the last face whose group is not 0 */
    kr_index_list holes;            /* for each face, up to the last that is a hole */
    KR_ARRAY(kr_crease) creases;
    kr_material_slots material_slots;
} kr_mesh_builder;

/* The number of positions, UVs or normals so far. */
size_t kr_mesh_builder_value_count(const kr_mesh_builder *builder, kr_attribute_kind kind);

/* Appends a position, a UV or a normal. */
kr_status kr_mesh_builder_add_value(kr_mesh_builder *builder, kr_attribute_kind kind,
                                    kr_vec3 value);

/* Appends a corner to the face that the next call of kr_mesh_builder_end_face completes. */
kr_status kr_mesh_builder_add_corner(kr_mesh_builder *builder, kr_corner corner);

/* Makes a face of the last `size` corners. Smoothing group 0 is flat. */
kr_status kr_mesh_builder_end_face(kr_mesh_builder *builder, uint32_t size, uint32_t slot,
                                   uint32_t smoothing_group);

/* Marks a face as a hole. */
kr_status kr_mesh_builder_add_hole(kr_mesh_builder *builder, size_t face);

/* Gives the index of the material slot called `name`, which is added if it is new. */
kr_status kr_mesh_builder_find_slot(kr_mesh_builder *builder, const char *name, uint32_t *slot);

/* Points `polygons` at the builder's arrays. Faces of fewer than three corners are dropped, and a
 * face keeps its UVs or normals only if all its corners have them. */
kr_status kr_mesh_builder_finish(kr_mesh_builder *builder, kr_polygon_mesh *polygons);
