/* Gathering Alembic's polygon meshes into one. A face's material slot is named after its face set,
 * or else after its object. */
#include "geometry/formats/alembic.h"
#include "geometry/formats/mesh_builder.h"

/* One object's arrays, and where its items start among those of all objects. */
typedef struct mesh_object {
    const kr_abc_shape *shape;
    kr_abc_array sizes, corners, values[KR_ATTRIBUTE_KINDS];
    size_t first[KR_ATTRIBUTE_KINDS], first_face;
    bool has_changing_faces; /* its faces or face sets differ on other frames */
} mesh_object;

/* Resolves the scope of the object's UVs or normals, and drops them with a warning if their number
 * fits none. */
static void check_scope(const kr_alembic *file, mesh_object *p, int kind) {
    size_t n = p->values[kind].count, points = p->values[KR_POSITION].count;
    const size_t counts[KR_ABC_SCOPES] = {[KR_ABC_CONSTANT] = 1,
                                          [KR_ABC_UNIFORM] = p->sizes.count,
                                          [KR_ABC_VARYING] = points,
                                          [KR_ABC_VERTEX] = points,
                                          [KR_ABC_FACE_VARYING] = p->corners.count};
    if (kr_abc_resolve_scope(&p->values[kind], counts))
        return;
    kr_warn(file->request->options, "%s: %s: left out %zu %s, which do not fit its faces",
            file->archive.path, p->shape->path, n, kind == KR_UV ? "UVs" : "normals");
    p->values[kind] = (kr_abc_array){0};
}

/* Transforms and appends the object's positions, UVs or normals. */
static kr_status add_values(kr_alembic *file, const mesh_object *p, int kind,
                            kr_mesh_builder *builder) {
    const kr_transform *t = &p->shape->transform;
    kr_transform inverse = kr_transform_inverse(t);
    for (size_t i = 0; i < p->values[kind].count; i++) {
        kr_vec3 v = kr_abc_vector(&p->values[kind], i);
        if (kind == KR_POSITION)
            v = kr_narrow(kr_transform_point(t, kr_widen(v)));
        if (kind == KR_NORMAL) { /* one that is unusable leaves its face flat */
            v = kr_narrow(kr_dnormalize(kr_transform_normal(&inverse, kr_widen(v))));
            v = kr_is_finite3(v) ? v : kr_splat(0);
        }
        if (!(kr_sum3(kr_abs4(v)) <= KR_MAX_COORDINATE))
            return kr_abc_fail(&file->archive, "%s %zu is past %g, or not a number",
                               kind == KR_UV ? "UV" : "point", i, KR_MAX_COORDINATE);
        KR_TRY(kr_mesh_builder_add_value(builder, kind, v));
    }
    return KR_OK;
}

/* Appends the object's corner number `at`, which belongs to `face`. */
static kr_status add_corner(kr_alembic *file, const mesh_object *p, size_t face, size_t at,
                            kr_mesh_builder *builder) {
    size_t point = kr_abc_index(&p->corners, at), points = p->values[KR_POSITION].count;
    if (point >= points)
        return kr_abc_fail(&file->archive, "face %zu uses a point that is not among its %zu", face,
                           points);
    kr_corner corner;
    for (int kind = 0; kind < KR_ATTRIBUTE_KINDS; kind++) {
        kr_abc_scope scope = p->values[kind].scope;
        size_t item = scope == KR_ABC_FACE_VARYING ? at
                      : scope == KR_ABC_UNIFORM    ? face
                      : scope == KR_ABC_CONSTANT   ? 0
                                                   : point;
        corner.index[kind] =
            p->values[kind].count ? (uint32_t)(p->first[kind] + item) : KR_NO_INDEX;
    }
    return kr_mesh_builder_add_corner(builder, corner);
}

/* Appends the object's faces, without their slots. Alembic winds faces clockwise, so they are
 * reversed unless the transform mirrors them. A mesh without normals is meant to be smooth. */
static kr_status add_faces(kr_alembic *file, const mesh_object *p, kr_mesh_builder *builder) {
    bool is_mirrored = kr_transform_determinant(&p->shape->transform) < 0;
    uint32_t smoothing_group = p->values[KR_NORMAL].count ? 0 : 1;
    size_t at = 0;
    for (size_t face = 0; face < p->sizes.count; face++) {
        KR_TRY(kr_alembic_poll(file, face));
        size_t size = kr_abc_index(&p->sizes, face);
        if (size > p->corners.count - at)
            return kr_abc_fail(&file->archive, "face %zu runs past the %zu corners", face,
                               p->corners.count);
        if (size > KR_MAX_POLYGON_CORNERS)
            return kr_abc_fail(&file->archive, "a face may have at most %d corners",
                               KR_MAX_POLYGON_CORNERS);
        for (size_t i = 0; i < size; i++)
            KR_TRY(add_corner(file, p, face, is_mirrored ? at + i : at + size - 1 - i, builder));
        KR_TRY(kr_mesh_builder_end_face(builder, (uint32_t)size, KR_NO_INDEX, smoothing_group));
        at += size;
    }
    if (at != p->corners.count)
        return kr_abc_fail(&file->archive, "its faces use %zu of its %zu corners", at,
                           p->corners.count);
    return KR_OK;
}

/* The schema of a mesh's child, or 0 if that child is not a face set. */
static kr_abc_node face_set_schema(kr_abc_archive *a, const kr_abc_object *set) {
    return set->name.size ? kr_abc_compound(a, kr_abc_properties(a, set->node), ".faceset") : 0;
}

static kr_status find_set_slot(kr_alembic *file, const kr_abc_object *set, kr_mesh_builder *builder,
                               uint32_t *slot) {
    const char *name = kr_arena_format(&file->scratch, "%.*s", (int)set->name.size, set->name.data);
    return name ? kr_mesh_builder_find_slot(builder, name, slot) : kr_fail_memory(builder->error);
}

/* Gives the slot that is named after the object itself. */
static kr_status find_own_slot(const kr_abc_shape *shape, kr_mesh_builder *builder,
                               uint32_t *slot) {
    return kr_mesh_builder_find_slot(builder, strrchr(shape->path, '/') + 1, slot);
}

/* Gives a slot to each name that the mesh may use on another frame, so that a scene that names one
 * is valid on every frame. */
static kr_status reserve_slots(kr_alembic *file, const kr_abc_shape *shape,
                               kr_mesh_builder *builder) {
    kr_abc_archive *a = &file->archive;
    uint32_t slot = 0;
    for (kr_abc_object set = kr_abc_children(a, shape->object); kr_abc_next(a, &set);)
        if (face_set_schema(a, &set))
            KR_TRY(find_set_slot(file, &set, builder, &slot));
    KR_TRY(a->status);
    return find_own_slot(shape, builder, &slot);
}

/* Gives the faces of one face set its slot. Faces that no longer exist are skipped if the mesh
 * changes, because Blender writes a face set only once, even for a mesh that later loses faces. */
static kr_status apply_face_set(kr_alembic *file, mesh_object *p, const kr_abc_object *set,
                                kr_mesh_builder *builder) {
    kr_abc_archive *a = &file->archive;
    kr_abc_node schema = face_set_schema(a, set);
    kr_abc_array members = kr_abc_read(a, schema, ".faces", 1);
    p->has_changing_faces |= kr_abc_timing_of(a, schema, ".faces").sampling != NULL;
    if (!members.count)
        return a->status;
    uint32_t slot = 0;
    KR_TRY(find_set_slot(file, set, builder, &slot));
    for (size_t i = 0; i < members.count; i++) {
        size_t face = kr_abc_index(&members, i);
        if (face < p->sizes.count)
            builder->face_slots.items[p->first_face + face] = slot;
        else if (!p->has_changing_faces)
            return kr_abc_fail(a, "the set \"%.60s\" has a face that is not among its %zu",
                               builder->material_slots.names.items[slot], p->sizes.count);
    }
    return KR_OK;
}

/* Gives each of the object's faces the slot of its face set, or else the object's own. */
static kr_status assign_slots(kr_alembic *file, mesh_object *p, kr_mesh_builder *builder) {
    kr_abc_archive *a = &file->archive;
    for (kr_abc_object set = kr_abc_children(a, p->shape->object); kr_abc_next(a, &set);)
        KR_TRY(apply_face_set(file, p, &set, builder));
    uint32_t own = KR_NO_INDEX;
    for (size_t i = p->first_face; i < builder->face_sizes.count; i++) {
        if (builder->face_slots.items[i] != KR_NO_INDEX)
            continue;
        if (own == KR_NO_INDEX)
            KR_TRY(find_own_slot(p->shape, builder, &own));
        builder->face_slots.items[i] = own;
    }
    return p->has_changing_faces ? reserve_slots(file, p->shape, builder) : a->status;
}

/* Appends a crease between two of the object's points, which `points` lists. */
static kr_status add_crease(kr_alembic *file, const mesh_object *p, const kr_abc_array *points,
                            size_t from, size_t to, double sharpness, kr_mesh_builder *builder) {
    kr_crease crease = {.sharpness = (float)fmin(fmax(sharpness, 0), KR_INFINITE_SHARPNESS)};
    for (int end = 0; end < 2; end++) {
        const size_t point = to < points->count ? kr_abc_index(points, end ? to : from) : SIZE_MAX;
        if (point >= p->values[KR_POSITION].count)
            return kr_abc_fail(&file->archive, "a crease uses a point that is not among its %zu",
                               p->values[KR_POSITION].count);
        crease.ends[end] = (uint32_t)(p->first[KR_POSITION] + point);
    }
    return KR_PUSH(builder->arena, builder->creases, crease, builder->error);
}

/* A crease is a chain of points. It has one sharpness, or one for each of its edges. */
static kr_status add_creases(kr_alembic *file, const mesh_object *p, kr_mesh_builder *builder) {
    kr_abc_archive *a = &file->archive;
    const kr_abc_array points = kr_abc_read(a, p->shape->geometry, ".creaseIndices", 1),
                       lengths = kr_abc_read(a, p->shape->geometry, ".creaseLengths", 1),
                       values = kr_abc_read(a, p->shape->geometry, ".creaseSharpnesses", 1);
    for (size_t chain = 0, start = 0, edge = 0; chain < lengths.count; chain++) {
        const size_t length = kr_abc_index(&lengths, chain);
        for (size_t i = 1; i < length; i++, edge++) {
            const size_t item = values.count == lengths.count ? chain : edge;
            const double sharpness = item < values.count ? kr_abc_number(&values, item, 0) : 0;
            KR_TRY(add_crease(file, p, &points, start + i - 1, start + i, sharpness, builder));
        }
        start += length;
    }
    return a->status;
}

static kr_status add_corners_and_holes(kr_alembic *file, const mesh_object *p,
                                       kr_mesh_builder *builder) {
    kr_abc_archive *a = &file->archive;
    const kr_abc_array points = kr_abc_read(a, p->shape->geometry, ".cornerIndices", 1),
                       values = kr_abc_read(a, p->shape->geometry, ".cornerSharpnesses", 1),
                       holes = kr_abc_read(a, p->shape->geometry, ".holes", 1);
    for (size_t i = 0; i < points.count && i < values.count; i++)
        KR_TRY(add_crease(file, p, &points, i, i, kr_abc_number(&values, i, 0), builder));
    for (size_t i = 0; i < holes.count; i++)
        if (kr_abc_index(&holes, i) < p->sizes.count)
            KR_TRY(kr_mesh_builder_add_hole(builder, p->first_face + kr_abc_index(&holes, i)));
    return a->status;
}

static kr_status add_mesh(kr_alembic *file, const kr_abc_shape *shape, kr_mesh_builder *builder) {
    kr_abc_archive *a = &file->archive;
    a->place = shape->path;
    a->time = shape->time;
    mesh_object p = {.shape = shape, .first_face = builder->face_sizes.count};
    p.sizes = kr_abc_read(a, shape->geometry, ".faceCounts", 1);
    p.corners = kr_abc_read(a, shape->geometry, ".faceIndices", 1);
    p.values[KR_POSITION] = kr_abc_read(a, shape->geometry, "P", 3);
    p.values[KR_UV] = kr_abc_find_attribute(a, shape, KR_ABC_NAMES("uv", "st"), 2, false);
    p.values[KR_NORMAL] = kr_abc_find_attribute(a, shape, KR_ABC_NAMES("N"), 3, false);
    p.values[KR_POSITION].scope = KR_ABC_VERTEX;
    p.has_changing_faces = kr_abc_timing_of(a, shape->geometry, ".faceCounts").sampling != NULL;
    KR_TRY(a->status);
    for (int kind = 0; kind < KR_ATTRIBUTE_KINDS; kind++) {
        check_scope(file, &p, kind);
        p.first[kind] = kr_mesh_builder_value_count(builder, kind);
        if (builder->indices[KR_POSITION].count + p.corners.count > KR_MAX_MESH_CORNERS ||
            p.first[kind] + p.values[kind].count > KR_MAX_MESH_CORNERS)
            return kr_abc_fail(a, "the meshes pass the limit of %d points or corners",
                               KR_MAX_MESH_CORNERS);
        KR_TRY(add_values(file, &p, kind, builder));
    }
    KR_TRY(add_faces(file, &p, builder));
    if (shape->is_subdivided) {
        KR_TRY(add_creases(file, &p, builder));
        KR_TRY(add_corners_and_holes(file, &p, builder));
    }
    return assign_slots(file, &p, builder);
}

kr_status kr_alembic_meshes(kr_alembic *file, kr_polygon_mesh *polygons) {
    const kr_geometry_request *r = file->request;
    kr_mesh_builder builder = {.arena = r->arena, .error = r->error};
    bool has_subdivided = false;
    for (size_t i = 0; i < file->meshes.count; i++) {
        KR_TRY(add_mesh(file, &file->meshes.items[i], &builder));
        has_subdivided |= file->meshes.items[i].is_subdivided;
    }
    for (size_t i = 0; i < file->absent_meshes.count; i++) {
        file->archive.place = file->absent_meshes.items[i].path;
        KR_TRY(reserve_slots(file, &file->absent_meshes.items[i], &builder));
    }
    if (has_subdivided && !r->is_for_subdivision)
        kr_warn(r->options,
                "%s: subdivision surfaces are drawn as their control meshes; give the mesh the key "
                "\"subdivision\" to smooth them",
                r->path);
    KR_TRY(kr_mesh_builder_finish(&builder, polygons));
    if (!polygons->face_count && !file->curves.count && !r->may_be_absent)
        return kr_fail(r->error, r->path, "its meshes have no faces");
    return KR_OK;
}
