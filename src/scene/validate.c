/* Checking the references between the entries of a scene. */
#include "scene/description.h"
#include "scene/place.h"

#include <stdio.h>

enum { MAX_INSTANCE_DEPTH = 64 };

/* Refuses a name that is not among `entries`. The caller gives the error its place. */
static kr_status find_entry(const kr_entries *entries, const char *noun, const char *name,
                            const kr_entry **entry, kr_error *error) {
    size_t index = kr_entries_index(entries, name);
    if (index != KR_NOT_FOUND) {
        *entry = &entries->items[index];
        return KR_OK;
    }
    kr_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < entries->count; i++)
        kr_suggestion_offer(&suggestion, entries->items[i].name);
    return kr_fail(error, NULL, "there is no %s named \"%s\"%s", noun, name,
                   kr_suggestion_advice(&suggestion));
}

/* Passes `status` on. A failure gets the place of one key of an object, or of that key's `item` if
 * that is not NULL. */
static kr_status at_key(kr_status status, const kr_entry *object, const char *key, const char *item,
                        kr_error *error) {
    if (status != KR_OK)
        kr_error_set_place(error, "objects.%s.%s%s%s", object->name, key, item ? "." : "",
                           item ? item : "");
    return status;
}

/* Refuses an instance that has "transforms", where one object is needed. */
static kr_status refuse_many_copies(const kr_entry *object, kr_error *error) {
    return ((const kr_object_params *)object->values)->transforms
               ? kr_fail(error, NULL, "\"%s\" stands for many copies, and this needs one object",
                         object->name)
               : KR_OK;
}

/* Follows a chain of instances from `object` to the object that has the geometry. */
static kr_status find_source(const kr_description *scene, const kr_entry *object,
                             const kr_entry **source, kr_error *error) {
    *source = object;
    for (int depth = 0; (*source)->kind == KR_OBJECT_INSTANCE; depth++) {
        if (depth == MAX_INSTANCE_DEPTH)
            return kr_fail_in(error, ("objects.%s.source", object->name),
                              "instances form a loop, or a chain of more than %d",
                              MAX_INSTANCE_DEPTH);
        const kr_entry *instance = *source;
        const kr_object_params *params = instance->values;
        KR_TRY(at_key(find_entry(&scene->objects, "object", params->source, source, error),
                      instance, "source", NULL, error));
        KR_TRY(at_key(refuse_many_copies(*source, error), instance, "source", NULL, error));
    }
    return KR_OK;
}

/* The kind of the geometry of the object called `name`. All instances must be valid. */
static kr_status find_source_kind(const kr_description *scene, const char *name, size_t *kind,
                                  kr_error *error) {
    const kr_entry *object = NULL, *source = NULL;
    KR_TRY(find_entry(&scene->objects, "object", name, &object, error));
    KR_TRY(refuse_many_copies(object, error));
    KR_TRY(find_source(scene, object, &source, error));
    *kind = source->kind;
    return KR_OK;
}

static kr_status check_surface(const kr_description *scene, const char *name, kr_error *error) {
    size_t kind = 0;
    KR_TRY(find_source_kind(scene, name, &kind, error));
    if (kr_object_has_strands(kind))
        return kr_fail(error, NULL, "\"%s\" is not a sphere, a quad or a mesh", name);
    return KR_OK;
}

static kr_status check_guides(const kr_description *scene, const char *name, kr_error *error) {
    size_t kind = 0;
    KR_TRY(find_source_kind(scene, name, &kind, error));
    if (kind != KR_OBJECT_STRANDS)
        return kr_fail(error, NULL, "\"%s\" is not of the type \"strands\"", name);
    return KR_OK;
}

static kr_status check_groom(const kr_description *scene, const kr_entry *object, kr_error *error) {
    const kr_object_params *params = object->values;
    if (params->surface)
        KR_TRY(
            at_key(check_surface(scene, params->surface, error), object, "surface", NULL, error));
    if (params->scalp)
        KR_TRY(at_key(check_surface(scene, params->scalp, error), object, "scalp", NULL, error));
    for (size_t i = 0; i < params->avoid.count; i++) {
        char item[24];
        snprintf(item, sizeof item, "%zu", i);
        KR_TRY(at_key(check_surface(scene, params->avoid.items[i], error), object, "avoid", item,
                      error));
    }
    if (params->guides)
        KR_TRY(at_key(check_guides(scene, params->guides, error), object, "guides", NULL, error));
    return KR_OK;
}

static kr_status check_materials(const kr_description *scene, const kr_entry *object,
                                 kr_error *error) {
    const kr_object_params *params = object->values;
    const kr_entry *found = NULL;
    if (params->material)
        KR_TRY(at_key(find_entry(&scene->materials, "material", params->material, &found, error),
                      object, "material", NULL, error));
    for (size_t i = 0; i < params->materials.count; i++) {
        const kr_material_binding *binding = &params->materials.items[i];
        KR_TRY(at_key(find_entry(&scene->materials, "material", binding->material, &found, error),
                      object, "materials", binding->slot, error));
    }
    return KR_OK;
}

kr_status kr_description_validate(const kr_description *description, kr_error *error) {
    const kr_entries *objects = &description->objects;
    const kr_entry *found = NULL;
    for (size_t i = 0; i < objects->count; i++)
        KR_TRY(find_source(description, &objects->items[i], &found, error));
    for (size_t i = 0; i < objects->count; i++) {
        KR_TRY(check_groom(description, &objects->items[i], error));
        KR_TRY(check_materials(description, &objects->items[i], error));
    }
    const char *light = description->film.shadow_light;
    return kr_error_in_entry(light ? find_entry(&description->lights, "light", light, &found, error)
                                   : KR_OK,
                             "film", "shadow_light", error);
}
