/* Preparing materials through the cache. Equal materials share their textures and their tables. */
#include "base/file_version.h"
#include "base/hash.h"
#include "bsdf/hair/dual.h"
#include "bsdf/realtime/shader_dual.h"
#include "image/udim_files.h"
#include "import/mtl/material.h"
#include "world/loader.h"

#include <string.h>

kr_status kr_list_materials(kr_loader *l) {
    static const char *const DEFAULT_TYPES[KR_DEFAULT_MATERIALS] = {
        [KR_DEFAULT_SURFACE] = "openpbr", [KR_DEFAULT_HAIR] = "hair"};
    const kr_entries *entries = &l->description->materials;
    size_t count = entries->count + KR_DEFAULT_MATERIALS;
    KR_TRY(KR_ALLOC(l->context.arena, l->materials, count, l->error));
    KR_TRY(KR_ALLOC(&l->scratch, l->material_entries, count, l->error));
    l->world->materials = l->materials;
    for (size_t i = 0; i < entries->count; i++)
        l->material_entries[i] = entries->items[i];
    for (size_t i = 0; i < KR_DEFAULT_MATERIALS; i++)
        KR_TRY(kr_entry_make_default(&kr_material_family, DEFAULT_TYPES[i], &l->scratch,
                                     &l->material_entries[entries->count + i], l->error));
    return KR_OK;
}

/* The integrator tells solids apart by the address of their material's data, and merges those that
 * have one material. So each material gets its own copy of that small struct, which still points to
 * the shared tables and textures. */
static kr_status copy_for_world(const kr_loader *l, const kr_material *shared,
                                kr_material *material) {
    void *data = kr_arena_alloc(l->context.arena, 1, shared->model->material_size);
    if (!data)
        return kr_fail_memory(l->error);
    *material = *shared;
    material->data = memcpy(data, shared->data, shared->model->material_size);
    return KR_OK;
}

/* The context of the functions that make a material of the list, or its tables. */
typedef struct material_request {
    const kr_loader *loader;
    const kr_entry *entry;
} material_request;

/* Whether a material's textures get mip maps. Only cards use them, and only hair can be a card. */
static bool has_mips(const material_request *request) {
    const kr_render_params *render = &request->loader->description->render;
    return render->integrator == KR_INTEGRATOR_REALTIME && render->realtime.cards.mip_maps &&
           kr_bsdf_model_at(request->entry->kind)->is_fiber;
}

/* A hash of all that the cached form of a material is made from. */
static uint64_t version_of(const material_request *request) {
    const bool mips = has_mips(request);
    return KR_HASH_VALUE(request->entry->version, mips);
}

static kr_status make_material(void *context, kr_arena *arena, void *material, kr_error *error) {
    const material_request *request = context;
    kr_texture_cache textures = kr_loader_textures(request->loader, arena);
    textures.makes_mips = has_mips(request);
    KR_TRY(kr_arena_keep_alive(arena, request->entry->memory, error));
    return kr_material_create(request->entry, &textures, material, error);
}

static const kr_resource_type MATERIAL = {sizeof(kr_material), .make = make_material};

/* Gets the cached form of a material, which `owner` then keeps alive. */
static kr_status get_shared(material_request *request, kr_arena *owner, const kr_material **shared,
                            kr_error *error) {
    const char *name = request->entry->name;
    const kr_resource_request resource = {&MATERIAL, version_of(request), request};
    kr_status status = kr_cache_get(request->loader->context.cache, resource, owner, shared, error);
    return kr_memory_for(kr_error_in_entry(status, "materials", name, error), error,
                         "the material \"%s\"", name);
}

static void warn_of_energy_gain(const kr_loader *l, size_t index) {
    const kr_render_params *render = &l->description->render;
    if (l->materials[index].traits & KR_GAINS_ENERGY && render->integrator == KR_INTEGRATOR_PATH &&
        render->max_bounces < 0)
        kr_warn(l->context.options,
                "%s: materials.%s can return more light than it receives, so path tracing may not "
                "converge; the integrator \"direct\" suits it",
                l->description->name, l->material_entries[index].name);
}

/* The resource is a pointer to the far-field form of a material's data, or NULL if the material is
 * in that form already. */
static kr_status make_far_field(void *context, kr_arena *arena, void *resource, kr_error *error) {
    const kr_material *hair = NULL;
    KR_TRY(get_shared(context, arena, &hair, error));
    return hair->model->average(hair->data, arena, resource, error);
}

static const kr_resource_type FAR_FIELD = {sizeof(const void *), .make = make_far_field};

static kr_status make_dual(void *context, kr_arena *arena, void *dual, kr_error *error) {
    const kr_render_params *render = &((material_request *)context)->loader->description->render;
    const kr_material *hair = NULL;
    KR_TRY(get_shared(context, arena, &hair, error));
    return kr_dual_prepare(hair, &render->dual_scattering.shading, arena, dual, error);
}

static const kr_resource_type DUAL_SCATTERING = {sizeof(kr_dual), .make = make_dual};

/* Gives a physical hair material its tables for dual scattering. */
static kr_status get_dual(const kr_loader *l, size_t index) {
    material_request context = {l, &l->material_entries[index]};
    const uint64_t version =
        KR_HASH_VALUE(version_of(&context), l->description->render.dual_scattering.shading);
    return kr_cache_get(l->context.cache,
                        (kr_resource_request){&DUAL_SCATTERING, version, &context},
                        l->context.arena, &l->materials[index].dual, l->error);
}

/* Under the realtime integrator, dual scattering applies to cards as well as strands, and to
 * real-time shaders as well as physical hair. */
static kr_status prepare_for_realtime(const kr_loader *l, size_t index) {
    const kr_render_params *render = &l->description->render;
    kr_material *material = &l->materials[index];
    if (render->integrator != KR_INTEGRATOR_REALTIME ||
        render->realtime.multiple_scattering.type != KR_MULTIPLE_DUAL_SCATTERING)
        return KR_OK;
    if (material->traits & KR_IS_SHADER)
        return kr_shader_dual_prepare(material, l->context.arena, l->error);
    return material->model->setup_fiber ? get_dual(l, index) : KR_OK;
}

kr_status kr_prepare_material(kr_loader *l, size_t index, const kr_material **material) {
    *material = &l->materials[index];
    if (l->materials[index].model)
        return KR_OK;
    const kr_material *shared = NULL;
    KR_TRY(get_shared(&(material_request){l, &l->material_entries[index]}, l->context.arena,
                      &shared, l->error));
    KR_TRY(copy_for_world(l, shared, &l->materials[index]));
    KR_TRY(prepare_for_realtime(l, index));
    warn_of_energy_gain(l, index);
    return kr_progress_check(l->context.progress, 0, l->error);
}

kr_status kr_prepare_material_for_strands(kr_loader *l, size_t index) {
    const kr_render_params *render = &l->description->render;
    kr_material *material = &l->materials[index];
    material_request context = {l, &l->material_entries[index]};
    const uint64_t version = context.entry->version;
    if (render->integrator == KR_INTEGRATOR_PATH && render->quality == KR_QUALITY_FAST &&
        !render->plain && material->model->average) {
        const void *const *far_field = NULL;
        KR_TRY(kr_cache_get(l->context.cache, (kr_resource_request){&FAR_FIELD, version, &context},
                            l->context.arena, &far_field, l->error));
        material->averaged = *far_field;
    }
    return render->integrator == KR_INTEGRATOR_DUAL_SCATTERING && material->model->setup_fiber
               ? get_dual(l, index)
               : KR_OK;
}

/* The context of `make_mtl_material`. */
typedef struct mtl_request {
    const kr_loader *loader;
    const kr_mtl *mtl;
    const char *mesh_path;
} mtl_request;

static kr_status make_mtl_material(void *context, kr_arena *arena, void *material,
                                   kr_error *error) {
    const mtl_request *request = context;
    kr_texture_cache textures = kr_loader_textures(request->loader, arena);
    return kr_mtl_create_material(request->mtl, request->mesh_path,
                                  request->loader->context.options, &textures, material, error);
}

static const kr_resource_type MTL_MATERIAL = {sizeof(kr_material), .make = make_mtl_material};

kr_status kr_prepare_mtl_material(kr_loader *l, const kr_mtl *mtl, uint64_t library_version,
                                  const char *mesh_path, kr_material *material) {
    mtl_request request = {l, mtl, mesh_path};
    uint64_t version = kr_hash_text(library_version, mtl->name);
    kr_file_list textures = {.arena = &l->scratch};
    for (size_t i = 0; i < KR_MTL_MAP_KINDS; i++)
        if (mtl->maps[i].file[0])
            KR_TRY(kr_file_list_add_image(&textures, mtl->maps[i].file, l->error));
    for (size_t i = 0; i < textures.paths.count; i++) {
        version = kr_file_version(version, textures.paths.items[i]);
        KR_TRY(kr_file_list_add(l->context.files, textures.paths.items[i], l->error));
    }
    const kr_material *shared = NULL;
    KR_TRY(kr_cache_get(l->context.cache, (kr_resource_request){&MTL_MATERIAL, version, &request},
                        l->context.arena, &shared, l->error));
    KR_TRY(copy_for_world(l, shared, material));
    return kr_progress_check(l->context.progress, 0, l->error);
}
