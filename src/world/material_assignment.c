/* Deciding which materials each object gets, and checking that they suit its geometry. */
#include "base/file_version.h"
#include "world/loader.h"

static size_t material_index(const kr_loader *l, const char *name) {
    return kr_entries_index(&l->description->materials, name);
}

static size_t default_index(const kr_loader *l, kr_default_material which) {
    return l->description->materials.count + which;
}

/* Why the material cannot go on the object, as words that follow its name; NULL if it can. */
static const char *find_mismatch(const kr_object *object, const kr_material *material) {
    const kr_geometry_summary *geometry = object->source->summary;
    size_t kind = object->source->entry->kind;
    if (geometry->is_absent)
        return NULL;
    if (material->card && kind == KR_OBJECT_MESH && !geometry->has_uvs && !geometry->is_incomplete)
        return "is hair, but this mesh has no UVs to give it a direction";
    if (material->traits & KR_NEEDS_ROOT_UVS && kr_object_has_strands(kind) && !geometry->has_uvs)
        return "has a texture, but these strands have no root UVs; give them \"root_uvs\"";
    if (material->traits & KR_NEEDS_COLORS && !geometry->has_colors)
        return "has \"file_color\" or a \"vertex_color\" node, but this object has no colours";
    return NULL;
}

static void warn_of_missing_uvs(const kr_loader *l, const kr_object *object, const char *material) {
    kr_warn(l->context.options,
            "%s: objects.%s has faces with no UVs, so the texture of its material \"%s\" gives "
            "them one colour",
            l->description->name, object->entry->name, material);
}

/* Fills the slots that the mesh's key "materials" names. */
static kr_status apply_bindings(kr_loader *l, const kr_object *mesh, kr_material *materials) {
    const kr_material_bindings *bindings = &mesh->params->materials;
    for (size_t i = 0; i < bindings->count; i++) {
        const kr_material_binding *binding = &bindings->items[i];
        const kr_material *material = NULL;
        size_t slot = 0;
        KR_TRY(kr_prepare_material(l, material_index(l, binding->material), &material));
        kr_status status =
            kr_find_material_slot(&mesh->summary->material_slots, binding->slot, &slot, l->error);
        const char *mismatch = find_mismatch(mesh, material);
        if (status == KR_OK && mismatch && mesh->summary->slots[slot].has_faces)
            status = kr_fail(l->error, NULL, "\"%s\" %s", binding->material, mismatch);
        if (status != KR_OK) {
            kr_error_set_place(l->error, "objects.%s.materials.%s", mesh->entry->name,
                               binding->slot);
            return status;
        }
        materials[slot] = *material;
    }
    return KR_OK;
}

/* Finds the material of a slot that neither the mesh's keys nor an MTL file have filled. That is
 * the scene's material of the same name, or else the default. */
static kr_status find_by_slot_name(kr_loader *l, const kr_object *mesh, size_t slot,
                                   const kr_material **material) {
    const char *file = mesh->params->file, *name = mesh->summary->material_slots.names.items[slot];
    const char *origin = file ? file : l->description->name;
    size_t index = material_index(l, name);
    if (index != KR_NOT_FOUND) {
        KR_TRY(kr_prepare_material(l, index, material));
        const char *mismatch = find_mismatch(mesh, *material);
        if (!mismatch)
            return KR_OK;
        if (mesh->summary->slots[slot].has_faces)
            kr_warn(l->context.options, "%s: the material \"%s\" %s; using grey", origin, name,
                    mismatch);
    } else if (name[0] && (!file || kr_path_has_extension(file, ".obj"))) {
        kr_warn(l->context.options, "%s: %s \"%s\"; using grey", origin,
                file ? "no library has the material" : "the scene has no material", name);
    } else if (name[0] && mesh->summary->slots[slot].has_faces) {
        kr_name_summary_add(&l->unmatched_slots, name);
    }
    return kr_prepare_material(l, default_index(l, KR_DEFAULT_SURFACE), material);
}

/* Fills the slots that are still empty, from the mesh's MTL libraries or else by name. */
static kr_status fill_remaining_slots(kr_loader *l, const kr_object *mesh, kr_material *materials) {
    const kr_material_slots *slots = &mesh->summary->material_slots;
    const char *file = mesh->params->file;
    kr_mtl_library library = {0};
    if (file)
        KR_TRY(kr_mtl_read(file, slots, l->context.options, &l->scratch, &library, l->error));
    uint64_t library_version = 0;
    for (size_t i = 0; i < library.files.count; i++) {
        library_version = kr_file_version(library_version, library.files.items[i]);
        KR_TRY(kr_file_list_add(l->context.files, library.files.items[i], l->error));
    }
    for (size_t slot = 0; slot < slots->names.count; slot++) {
        if (materials[slot].model)
            continue;
        size_t index = kr_names_find(&library.names, slots->names.items[slot]);
        if (index != KR_NOT_FOUND) {
            kr_status status = kr_prepare_mtl_material(l, &library.materials.items[index],
                                                       library_version, file, &materials[slot]);
            KR_TRY(kr_error_in_entry(status, "objects", mesh->entry->name, l->error));
            continue;
        }
        const kr_material *material = NULL;
        KR_TRY(find_by_slot_name(l, mesh, slot, &material));
        materials[slot] = *material;
    }
    return KR_OK;
}

/* The scene's name for the material in a slot, or else the slot's own name. */
static const char *material_name_in_slot(const kr_object *mesh, size_t slot) {
    const kr_material_slots *slots = &mesh->summary->material_slots;
    const kr_material_bindings *bindings = &mesh->params->materials;
    for (size_t i = 0; i < bindings->count; i++)
        if (kr_names_find(&slots->by_name, bindings->items[i].slot) == slot)
            return bindings->items[i].material;
    return mesh->params->material ? mesh->params->material : slots->names.items[slot];
}

/* `named` is the material that the key "material" names, or NULL. */
static kr_status assign_slots(kr_loader *l, kr_object *mesh, const kr_material *named) {
    size_t count = mesh->summary->material_slots.names.count;
    kr_material *materials = NULL;
    KR_TRY(KR_ALLOC(l->context.arena, materials, count, l->error));
    mesh->materials = materials;
    mesh->has_slots = true;
    for (size_t slot = 0; named && slot < count; slot++)
        materials[slot] = *named;
    KR_TRY(apply_bindings(l, mesh, materials));
    if (!named && mesh->params->materials.count < count)
        KR_TRY(fill_remaining_slots(l, mesh, materials));
    for (size_t slot = 0; slot < count; slot++)
        if (materials[slot].traits & KR_READS_UVS && mesh->summary->slots[slot].lacks_uvs) {
            warn_of_missing_uvs(l, mesh, material_name_in_slot(mesh, slot));
            break;
        }
    return KR_OK;
}

/* An instance that names no material has those of the object that it repeats. */
static kr_status inherit_materials(kr_loader *l, kr_object *instance) {
    kr_object *repeated = kr_loader_object(l, instance->params->source);
    KR_TRY(kr_assign_materials(l, repeated));
    instance->materials = repeated->materials;
    instance->has_slots = repeated->has_slots;
    return KR_OK;
}

kr_status kr_assign_materials(kr_loader *l, kr_object *object) {
    if (object->materials)
        return KR_OK;
    const char *name = object->params->material;
    if (!name && object->entry->kind == KR_OBJECT_INSTANCE)
        return inherit_materials(l, object);
    if (!name && object->entry->kind == KR_OBJECT_MESH)
        return assign_slots(l, object, NULL);

    bool has_strands = kr_object_has_strands(object->source->entry->kind);
    size_t index = name ? material_index(l, name)
                        : default_index(l, has_strands ? KR_DEFAULT_HAIR : KR_DEFAULT_SURFACE);
    const kr_material *material = NULL;
    KR_TRY(kr_prepare_material(l, index, &material));
    const char *mismatch = find_mismatch(object, material);
    if (mismatch)
        return kr_fail_in(l->error, ("objects.%s.material", object->entry->name), "\"%s\" %s", name,
                          mismatch);
    if (object->entry->kind == KR_OBJECT_MESH)
        return assign_slots(l, object, material);
    if (material->traits & KR_READS_UVS && object->source->summary->lacks_uvs)
        warn_of_missing_uvs(l, object, name);
    const kr_geometry_summary *geometry = object->source->summary;
    if (material->traits & KR_MAY_READ_ROOT_UVS && has_strands && !geometry->has_uvs &&
        !geometry->is_absent)
        kr_warn(l->context.options,
                "%s: objects.%s has no root UVs, so the shader of \"%s\" gets the same uv on every "
                "strand",
                l->description->name, object->entry->name, name);
    object->materials = material;
    return has_strands ? kr_prepare_material_for_strands(l, index) : KR_OK;
}

kr_status kr_warn_of_unused_materials(kr_loader *l) {
    const kr_description *scene = l->description;
    bool *is_named = NULL; /* even by an object that was skipped */
    KR_TRY(KR_ALLOC(&l->scratch, is_named, scene->materials.count, l->error));
    for (size_t i = 0; i < scene->objects.count; i++) {
        const kr_object_params *params = l->objects[i].params;
        if (l->objects[i].entry->kind == KR_OBJECT_MESH && !params->material &&
            !l->objects[i].materials)
            return KR_OK; /* it was skipped, and its faces may use any material by its name */
        if (params->material)
            is_named[material_index(l, params->material)] = true;
        for (size_t k = 0; k < params->materials.count; k++)
            is_named[material_index(l, params->materials.items[k].material)] = true;
    }
    kr_name_summary unused = {0};
    for (size_t i = 0; i < scene->materials.count; i++)
        if (!is_named[i] && !l->materials[i].model && !scene->is_material_reserved[i])
            kr_name_summary_add(&unused, scene->materials.items[i].name);
    bool has_grey_faces = l->unmatched_slots.count > 0;
    if (unused.count)
        kr_warn(l->context.options, "%s: no object uses the material%s %s%s%s", scene->name,
                unused.count > 1 ? "s" : "", kr_name_summary_text(&unused),
                has_grey_faces ? "; and no material has the name of the faces " : "",
                has_grey_faces ? kr_name_summary_text(&l->unmatched_slots) : "");
    return KR_OK;
}
