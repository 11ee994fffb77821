/* The list of all scattering models, and making a material from a model's parameters. */
#include "bsdf/bsdf.h"

#include "image/input.h"

/* Every model, in the order of the scene reference. A new model needs only a line here. */
#define MODELS(MODEL)                                                                              \
    MODEL(kr_hair_chiang)                                                                          \
    MODEL(kr_hair_marschner)                                                                       \
    MODEL(kr_hair_deon)                                                                            \
    MODEL(kr_hair_huang)                                                                           \
    MODEL(kr_hair_dual)                                                                            \
    MODEL(kr_openpbr)                                                                              \
    MODEL(kr_kajiya_kay)                                                                           \
    MODEL(kr_scheuermann)                                                                          \
    MODEL(kr_karis)                                                                                \
    MODEL(kr_toon)                                                                                 \
    MODEL(kr_plugin)

#define DECLARE(name) extern const kr_bsdf_model name;
MODELS(DECLARE)

const kr_bsdf_model *kr_bsdf_model_at(size_t index) {
#define LIST(name) &(name),
    static const kr_bsdf_model *const models[] = {MODELS(LIST)};
    return index < KR_COUNT(models) ? models[index] : NULL;
}

/* Returns the parameter table of the model at `index`, or NULL past the last. */
static const kr_table *table_at(size_t index) {
    const kr_bsdf_model *model = kr_bsdf_model_at(index);
    return model ? &model->table : NULL;
}

/* Returns the parameter table at `index` among the physical hair models, or NULL past the last. */
static const kr_table *hair_table_at(size_t index) {
    const kr_bsdf_model *model;
    for (size_t i = 0; (model = kr_bsdf_model_at(i)); i++)
        if (model->setup_fiber && index-- == 0)
            return &model->table;
    return NULL;
}

const kr_family kr_material_family = {.noun = "material", .member = table_at};
const kr_family kr_hair_family = {"physical hair", hair_table_at, .first_is_default = true};

/* Returns the hair card parameters of a fibre material, which are the first member of its values. A
 * model whose first parameter is another material uses that material's. */
static const kr_card_params *card_params_of(const kr_table *table, const void *values) {
    const kr_param *first = table->params;
    if (first && first->type == &kr_type_variant)
        return ((const kr_entry *)((const char *)values + first->offset))->values;
    return values;
}

/* The flags that follow from what a material's textures read. */
static unsigned texture_traits(const kr_bsdf_model *model, const void *values) {
    const unsigned read = kr_inputs_attributes(&model->table, values);
    const unsigned at_root = KR_ATTRIBUTE_ROOT_UV | (model->is_fiber ? KR_ATTRIBUTE_UV : 0U);
    return (read ? KR_IS_TEXTURED : 0U) | (read & KR_ATTRIBUTE_UV ? KR_READS_UVS : 0U) |
           (read & at_root ? KR_NEEDS_ROOT_UVS : 0U) |
           (read & KR_ATTRIBUTE_COLOR ? KR_NEEDS_COLORS : 0U);
}

kr_status kr_material_prepare(const kr_family *family, const kr_entry *entry, kr_arena *arena,
                              kr_material *material, kr_error *error) {
    const kr_bsdf_model *model = (const kr_bsdf_model *)family->member(entry->kind);
    void *data = kr_arena_alloc(arena, 1, model->material_size);
    if (!data)
        return kr_fail_memory(error);
    *material = (kr_material){.model = model, .data = data};
    KR_TRY(model->prepare(entry->values, data, arena, error));
    material->traits = model->traits ? model->traits(data) : 0;
    material->traits |= texture_traits(model, entry->values);
    material->lambertian_color = model->lambertian_color ? model->lambertian_color(data) : NULL;
    if (model->is_fiber) {
        const kr_card_params *card = material->card = card_params_of(&model->table, entry->values);
        const kr_map *map = card->opacity.map;
        if (map && map->texture && map->channel == KR_CHANNEL_A && map->texture->channels % 2)
            return kr_fail(error, map->file, "it has no alpha channel for \"opacity\" to read");
        material->traits |=
            card->opacity.map || card->opacity.value[0] < 1 ? KR_HAS_ALPHA_CUTOUT : 0U;
    }
    return KR_OK;
}

kr_status kr_material_create(const kr_entry *entry, kr_texture_cache *textures,
                             kr_material *material, kr_error *error) {
    const kr_bsdf_model *model = kr_bsdf_model_at(entry->kind);
    KR_TRY(kr_inputs_bind(textures, &model->table, entry->values, error));
    if (model->bind)
        KR_TRY(model->bind(entry->values, textures, error));
    return kr_material_prepare(&kr_material_family, entry, textures->arena, material, error);
}
