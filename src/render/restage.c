/* Changing a material between renders, with the geometry left as it is loaded. */
#include "render/stage.h"

#include <string.h>

static kr_status check_fit(const kr_placement *placement, const kr_material *material,
                           const char *path, kr_error *error) {
    bool on_strands = placement->shape->kind == KR_SHAPE_STRANDS;
    if (material->traits & KR_NEEDS_ROOT_UVS && on_strands && !placement->shape->segments.root_uvs)
        return kr_fail(error, path, "this has a texture, but the strands have no root UVs");
    if (material->traits & KR_NEEDS_COLORS && !(on_strands && placement->shape->segments.colors))
        return kr_fail(error, path,
                       "this has \"file_color\", but the object has no colours along its strands");
    return KR_OK;
}

static kr_status create(kr_stage *stage, const kr_document *document, kr_material *material,
                        kr_error *error) {
    kr_entry entry;
    kr_texture_cache textures = {.arena = &stage->arena};
    KR_TRY(kr_entry_read(&(kr_reader){document, &stage->arena, error, NULL}, &kr_material_family,
                         document->root, &entry));
    KR_TRY(kr_material_create(&entry, &textures, material, error));
    return kr_material_equip(material, &stage->description.render, &stage->arena, error);
}

static kr_status find_index(const kr_entries *materials, const char *name, size_t *index,
                            kr_error *error) {
    *index = kr_names_find(&materials->names, name);
    if (*index != KR_NOT_FOUND)
        return KR_OK;
    kr_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < materials->count; i++)
        kr_suggestion_offer(&suggestion, materials->items[i].name);
    return kr_fail(error, NULL, "the scene has no material \"%s\"%s", name,
                   kr_suggestion_advice(&suggestion));
}

/* Meshes hold copies of their materials, which are known by their data. */
static void replace(kr_world *world, size_t index, kr_material material) {
    const void *old = world->materials[index].data;
    ((kr_material *)world->materials)[index] = material;
    world->traits = 0;
    for (size_t i = 0; i < world->placements.count; i++) {
        kr_placement *placement = &world->placements.items[i];
        placement->traits = 0;
        for (size_t slot = 0; slot < placement->material_count; slot++) {
            kr_material *own = (kr_material *)&placement->materials[slot];
            *own = own->data == old ? material : *own;
            placement->traits |= own->traits;
        }
        world->traits |= placement->traits;
    }
}

/* The cut of a card belongs with the geometry, so it stays unless the new material says otherwise.
 */
static void keep_cards(const kr_material *own, const cJSON *keys, kr_material *material) {
    kr_card_keys *card = (kr_card_keys *)material->card;
    if (!card || !own->card)
        return;
    if (!kr_json_get(keys, "card_tangent"))
        card->card_tangent = own->card->card_tangent;
    if (!kr_json_get(keys, "opacity")) {
        card->opacity = own->card->opacity;
        material->traits |= own->traits & KR_HAS_HOLES;
    }
}

kr_status kr_stage_set_material(kr_stage *stage, const char *name, const kr_document *document,
                                int threads, kr_error *error) {
    kr_world *world = &stage->world;
    size_t index = 0;
    KR_TRY(find_index(&stage->description.materials, name, &index, error));
    const kr_material old = world->materials[index];
    kr_material material;
    if (!stage->own_materials) {
        KR_TRY(KR_ALLOC(&stage->arena, stage->own_materials, stage->description.materials.count,
                        error));
        memcpy(stage->own_materials, world->materials,
               stage->description.materials.count * sizeof old);
    }
    material = stage->own_materials[index];
    if (document) {
        KR_TRY(create(stage, document, &material, error));
        keep_cards(&stage->own_materials[index], document->root, &material);
    }
    for (size_t i = 0; i < world->placements.count && document; i++)
        for (size_t slot = 0; slot < world->placements.items[i].material_count; slot++)
            if (world->placements.items[i].materials[slot].data == old.data)
                KR_TRY(check_fit(&world->placements.items[i], &material, document->path, error));
    replace(world, index, material);
    KR_TRY(kr_light_set_build(&(kr_light_maker){world, &stage->arena, error}, &stage->description,
                              &stage->lights));
    if ((material.traits ^ old.traits) & (KR_ACCEL_TRAITS | KR_CASTS_CAUSTICS) ||
        material.model->is_fiber != old.model->is_fiber) {
        kr_accel_release(stage->accel);
        stage->accel = NULL;
    }
    return kr_stage_build(stage, threads, error);
}
