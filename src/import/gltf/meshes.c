/* Gathering the primitives of a glTF mesh into one mesh, with a material slot for each material. A
 * solid whose faces have several materials then stays closed. */
#include "import/gltf/reader.h"

/* OpenGL's numbers for the kinds of primitive that have triangles. Points and lines come before. */
enum { TRIANGLES = 4, TRIANGLE_STRIP, TRIANGLE_FAN };

/* The triangles of one primitive. Primitives may share a large accessor, so each takes only the
 * vertices that it uses. */
typedef struct primitive {
    const cJSON *json;
    size_t material;
    size_t vertex_count; /* in its accessors */
    uint32_t *corners;   /* three indices in `used` for each triangle */
    size_t corner_count;
    uint32_t *used; /* indices in its accessors */
    size_t used_count;
} primitive;

/* The building of one mesh. */
typedef struct builder {
    kr_gltf *g;
    const char *name;
    kr_arena arena;
    KR_ARRAY(primitive) primitives;
    uint32_t *slots_of_vertices; /* scratch: each vertex's place in `used`, from 1 */
    size_t vertex_capacity;
    kr_mesh_source mesh; /* its arrays belong to `arena` */
    kr_material_slots slots;
} builder;

size_t kr_gltf_material_of(kr_gltf *g, const cJSON *json) {
    const cJSON *chosen = json, *mapping = NULL, *variant = NULL;
    cJSON_ArrayForEach (mapping,
                        kr_json_get(kr_gltf_extension(json, "KHR_materials_variants"), "mappings"))
        cJSON_ArrayForEach (variant, kr_json_get(mapping, "variants"))
            if (g->variant != KR_GLTF_NONE && kr_gltf_index(g, variant, &g->variants) == g->variant)
                chosen = mapping;
    const size_t index = kr_gltf_index(g, kr_json_get(chosen, "material"), &g->materials);
    return index == KR_GLTF_NONE ? g->materials.count : index;
}

static const cJSON *attribute(const cJSON *json, const char *name) {
    return kr_json_get(kr_json_get(json, "attributes"), name);
}

kr_status kr_gltf_survey_materials(kr_gltf *g) {
    for (size_t i = 0; i < g->meshes.count; i++) {
        const cJSON *json = NULL;
        cJSON_ArrayForEach (json, kr_json_get(g->meshes.items[i], "primitives")) {
            kr_gltf_material *needs = &g->material_needs[kr_gltf_material_of(g, json)];
            const size_t colors = kr_gltf_index(g, attribute(json, "COLOR_0"), &g->accessors);
            needs->has_colors |= colors != KR_GLTF_NONE;
            needs->has_alpha |= kr_tinygltf_get_accessor(g->model, colors).width == 4;
        }
    }
    return g->status;
}

/* Which of a primitive's indices is a corner of one of its triangles. */
static size_t index_of_corner(int mode, size_t triangle, size_t corner) {
    if (mode == TRIANGLE_FAN)
        return corner == 2 ? 0 : triangle + 1 + corner;
    if (mode == TRIANGLE_STRIP) /* every other triangle of a strip is wound backward */
        return triangle + (triangle % 2 && corner ? 3 - corner : corner);
    return 3 * triangle + corner;
}

/* Strips are joined by triangles that repeat a vertex, and those are dropped. */
static kr_status list_corners(builder *b, primitive *p, int mode) {
    kr_gltf *g = b->g;
    const cJSON *value = kr_json_get(p->json, "indices");
    const kr_gltf_array indices = kr_gltf_integers(g, value, 1);
    const size_t count = indices.integers ? indices.count : p->vertex_count;
    const size_t triangles = mode == TRIANGLES ? count / 3 : count > 2 ? count - 2 : 0;
    p->corners = kr_gltf_allocate(g, &b->arena, 3 * triangles, sizeof *p->corners);
    KR_TRY(g->status);
    for (size_t t = 0; t < triangles; t++) {
        uint32_t *corners = p->corners + p->corner_count;
        for (size_t c = 0; c < 3; c++) {
            const size_t at = index_of_corner(mode, t, c);
            corners[c] = indices.integers ? indices.integers[at] : (uint32_t)at;
            if (corners[c] >= p->vertex_count)
                return kr_gltf_fail(g, value, "it uses vertex %u, but there are only %zu",
                                    corners[c], p->vertex_count);
        }
        p->corner_count +=
            corners[0] != corners[1] && corners[1] != corners[2] && corners[0] != corners[2] ? 3
                                                                                             : 0;
    }
    return KR_OK;
}

/* Lists the vertices that the corners use, and renumbers the corners. */
static kr_status list_used_vertices(builder *b, primitive *p) {
    if (p->vertex_count > b->vertex_capacity) {
        b->vertex_capacity = p->vertex_count;
        KR_TRY(KR_ALLOC(&b->arena, b->slots_of_vertices, p->vertex_count, b->g->error));
    }
    KR_TRY(KR_ALLOC(&b->arena, p->used,
                    p->corner_count < p->vertex_count ? p->corner_count : p->vertex_count,
                    b->g->error));
    for (size_t i = 0; i < p->corner_count; i++) {
        uint32_t *slot = &b->slots_of_vertices[p->corners[i]];
        if (!*slot) {
            p->used[p->used_count++] = p->corners[i];
            *slot = (uint32_t)p->used_count;
        }
        p->corners[i] = *slot - 1;
    }
    for (size_t i = 0; i < p->used_count; i++)
        b->slots_of_vertices[p->used[i]] = 0;
    return KR_OK;
}

static kr_status add_primitive(builder *b, const cJSON *json) {
    kr_gltf *g = b->g;
    const double mode = kr_gltf_number(g, json, "mode", TRIANGLES);
    if (mode != TRIANGLES && mode != TRIANGLE_STRIP && mode != TRIANGLE_FAN)
        return kr_imported_omit(g->scene, "left out points and lines, which have no width",
                                b->name);
    primitive p = {json, kr_gltf_material_of(g, json),
                   .vertex_count = kr_gltf_floats(g, attribute(json, "POSITION"), 3, 3).count};
    if (!p.vertex_count)
        return g->status;
    KR_TRY(list_corners(b, &p, (int)mode));
    if (!p.corner_count)
        return KR_OK;
    KR_TRY(list_used_vertices(b, &p));
    KR_TRY(kr_gltf_convert_material(g, p.material));
    b->mesh.position_count += p.used_count;
    b->mesh.index_count += p.corner_count;
    return KR_PUSH(&b->arena, b->primitives, p, g->error);
}

/* The accessor that fills one of the mesh's UV sets, or NULL. */
static const cJSON *source_of_uv_set(const kr_gltf *g, const primitive *p, int set) {
    const kr_gltf_material *needs = &g->material_needs[p->material];
    char key[32];
    if (set >= needs->uv_set_count)
        return NULL;
    snprintf(key, sizeof key, "TEXCOORD_%d", needs->uv_sets[set]);
    return attribute(p->json, needs->uv_sets[set] == KR_GLTF_VERTEX_ALPHA ? "COLOR_0" : key);
}

/* Allocates an attribute of `width` floats, if it is needed and not there yet. */
static void provide(builder *b, bool is_needed, size_t width, const float **values) {
    if (is_needed && !*values)
        *values = kr_gltf_allocate(b->g, &b->arena, b->mesh.position_count, width * sizeof(float));
}

/* The mesh has each attribute that any of its primitives has, or that any of their materials reads.
 */
static kr_status allocate_arrays(builder *b) {
    kr_mesh_source *mesh = &b->mesh;
    mesh->indices = kr_gltf_allocate(b->g, &b->arena, mesh->index_count, sizeof(uint32_t));
    mesh->material_indices =
        kr_gltf_allocate(b->g, &b->arena, mesh->index_count / 3, sizeof(uint32_t));
    provide(b, true, 3, &mesh->positions);
    for (const primitive *p = b->primitives.items; p != b->primitives.items + b->primitives.count;
         p++) {
        const kr_gltf_material *needs = &b->g->material_needs[p->material];
        provide(b, attribute(p->json, "NORMAL"), 3, &mesh->normals);
        provide(b, attribute(p->json, "NORMAL") && attribute(p->json, "TANGENT"), 6,
                &mesh->tangents);
        provide(b, needs->has_colors, 3, &mesh->colors);
        provide(b, source_of_uv_set(b->g, p, 0) || needs->uv_set_count > 1, 2, &mesh->uvs);
        for (int set = 1; set < needs->uv_set_count; set++)
            provide(b, true, 2, &mesh->extra_uvs[set - 1]);
    }
    return b->g->status;
}

/* Reads an attribute that is not deformed. */
static kr_gltf_array read_attribute(kr_gltf *g, const primitive *p, const cJSON *value,
                                    size_t min_width, size_t max_width) {
    const kr_gltf_array array = kr_gltf_floats(g, value, min_width, max_width);
    if (!array.floats || array.count == p->vertex_count)
        return array;
    kr_gltf_set_error(g, value, "it has %zu elements, but the primitive has %zu vertices",
                      array.count, p->vertex_count);
    return (kr_gltf_array){0};
}

/* glTF has v = 0 at the top of an image. Exporters leave NaNs in unused UVs, and those become 0. */
static void copy_uv_set(builder *b, const primitive *p, int set, kr_uv *out) {
    const bool is_alpha = b->g->material_needs[p->material].uv_sets[set] == KR_GLTF_VERTEX_ALPHA;
    const kr_gltf_array array =
        read_attribute(b->g, p, source_of_uv_set(b->g, p, set), is_alpha ? 3 : 2, is_alpha ? 4 : 2);
    for (size_t i = 0; i < p->used_count; i++) {
        const float *v =
            array.floats ? array.floats + p->used[i] * array.width : (const float[]){0, 0, 0, 1};
        out[i] = is_alpha ? (kr_uv){array.width == 4 ? v[3] : 1, 0} : (kr_uv){v[0], 1 - v[1]};
        out[i] = fabsf(out[i].u) + fabsf(out[i].v) <= KR_MAX_COORDINATE ? out[i] : (kr_uv){0};
    }
}

static void copy_colors(builder *b, const primitive *p, kr_packed3 *out) {
    const kr_gltf_array array = read_attribute(b->g, p, attribute(p->json, "COLOR_0"), 3, 4);
    for (size_t i = 0; i < p->used_count; i++) {
        const float *v =
            array.floats ? array.floats + p->used[i] * array.width : (const float[]){1, 1, 1};
        out[i] = (kr_packed3){v[0], v[1], v[2]};
    }
}

/* Copies a primitive to its place: from the vertex `first`, and from the corner `corner`. */
static kr_status copy_primitive(builder *b, const primitive *p,
                                const kr_gltf_deformation *deformation, size_t first,
                                size_t corner) {
    const kr_mesh_source *mesh = &b->mesh;
    const kr_gltf_material *needs = &b->g->material_needs[p->material];
    const kr_gltf_vertices out = {(kr_packed3 *)mesh->positions + first,
                                  mesh->normals ? (kr_packed3 *)mesh->normals + first : NULL,
                                  mesh->tangents ? (kr_vertex_tangents *)mesh->tangents + first
                                                 : NULL};
    uint32_t slot = 0;
    KR_TRY(kr_gltf_deform(b->g, p->json, deformation, p->used, p->used_count, out));
    KR_TRY(kr_material_slots_intern(&b->slots, needs->name, &b->arena, &slot, b->g->error));
    for (size_t i = 0; i < p->corner_count; i++) {
        ((uint32_t *)mesh->indices)[corner + i] = (uint32_t)(first + p->corners[i]);
        ((uint32_t *)mesh->material_indices)[(corner + i) / 3] = slot;
    }
    for (int set = 0; set < needs->uv_set_count && mesh->uvs; set++)
        copy_uv_set(b, p, set, (kr_uv *)(set ? mesh->extra_uvs[set - 1] : mesh->uvs) + first);
    if (mesh->colors)
        copy_colors(b, p, (kr_packed3 *)mesh->colors + first);
    return b->g->status;
}

static kr_status build(builder *b, const cJSON *json, const kr_gltf_deformation *deformation,
                       const char **id, kr_box *bounds) {
    kr_gltf *g = b->g;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, kr_json_get(json, "primitives"))
        KR_TRY(add_primitive(b, item));
    if (!b->primitives.count)
        return g->status;
    KR_TRY(allocate_arrays(b));
    for (size_t i = 0, first = 0, corner = 0; i < b->primitives.count; i++) {
        const primitive *p = &b->primitives.items[i];
        KR_TRY(copy_primitive(b, p, deformation, first, corner));
        first += p->used_count;
        corner += p->corner_count;
    }
    b->mesh.material_names = b->slots.names.items;
    b->mesh.material_count = b->slots.names.count;
    kr_attachment attachment;
    const kr_status status = kr_imported_attach(
        g->scene, kr_import_mesh_source(&b->mesh, &attachment, g->error), &attachment, id);
    if (status == KR_ERROR_INPUT)
        return kr_gltf_fail(g, json, "%s", g->error->cause);
    for (size_t i = 0; i < b->mesh.position_count; i++)
        kr_box_add(bounds, kr_widen(kr_unpack(((const kr_packed3 *)b->mesh.positions)[i])));
    return status;
}

kr_status kr_gltf_build_mesh(kr_gltf *g, const cJSON *mesh, const char *name,
                             const kr_gltf_deformation *deformation, const char **id,
                             kr_box *bounds) {
    builder b = {g, .name = name};
    *id = NULL;
    *bounds = KR_EMPTY_BOX;
    const kr_status status = build(&b, mesh, deformation, id, bounds);
    kr_arena_free(&b.arena);
    return status;
}
