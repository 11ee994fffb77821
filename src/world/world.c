/* The steps of an update, in order, and placing the objects and lights as instances. */
#include "world/loader.h"

/* An instance counts as evenly scaled up to this kr_transform_stretch, which one axis that is a
 * tenth longer than the others gives. */
#define MAX_EVEN_STRETCH 1.002

/* The fractions of loading that are done when its second and third steps start. */
#define MATERIALS_START 0.5
#define SHAPES_START 0.6

/* Follows a chain of instances to the object that has the geometry. */
static void link_to_source(const kr_loader *l, kr_object *object) {
    kr_object *source = object;
    object->after = KR_IDENTITY;
    while (source->entry->kind == KR_OBJECT_INSTANCE) {
        if (!source->params->transforms)
            object->after = kr_transform_then(source->params->transform, object->after);
        source = kr_loader_object(l, source->params->source);
    }
    if (source->params->has_motion)
        object->after = kr_transform_then(source->params->motion, object->after);
    object->source = source;
    source->is_instanced |= source != object && object->params->visible;
}

static kr_status list_objects(kr_loader *l) {
    const kr_entries *entries = &l->description->objects;
    KR_TRY(KR_ALLOC(&l->scratch, l->objects, entries->count, l->error));
    for (size_t i = 0; i < entries->count; i++)
        l->objects[i] =
            (kr_object){.entry = &entries->items[i], .params = entries->items[i].values};
    for (size_t i = 0; i < entries->count; i++)
        link_to_source(l, &l->objects[i]);
    return KR_OK;
}

/* Whether to load an object for its own sake. One that a groom needs is loaded by that groom. */
static bool is_wanted(const kr_loader *l, const kr_object *object) {
    return object->params->visible || !l->context.skips_unused;
}

static kr_status summarize_object(kr_loader *l, kr_object *object) {
    KR_TRY(kr_summarize_geometry(l, object->source));
    object->is_drawn = object->params->visible && !object->source->summary->is_absent;
    return KR_OK;
}

static kr_status add_instance(const kr_loader *l, kr_instance instance) {
    l->world->traits |= instance.traits;
    l->world->has_hidden_lights |= instance.is_hidden_light;
    return KR_PUSH(l->context.arena, l->world->instances, instance, l->error);
}

static bool has_fiber_material(const kr_instance *instance) {
    for (size_t i = 0; i < instance->material_count; i++)
        if (instance->materials[i].model && instance->materials[i].model->is_fiber)
            return true;
    return false;
}

/* Adds one copy of an object. `instance` has all that the copies share. */
static kr_status place_copy(kr_loader *l, const kr_object *object, size_t copy,
                            kr_instance instance) {
    const kr_object *source = object->source;
    const kr_transform placement = kr_object_placement(object, copy);
    const kr_transform to_render = kr_transform_then(placement, l->world->to_render);
    const kr_box bounds = kr_box_transform(&source->summary->bounds, &placement);
    instance.size =
        kr_max3(kr_narrow(kr_dscale(kr_dsub(bounds.high, bounds.low), l->world->scale)));
    if (source->entry->kind == KR_OBJECT_SPHERE) {
        kr_transform placed = kr_transform_then(kr_sphere_transform(source->params), to_render);
        KR_TRY(
            kr_add_quadric_shape(l, kr_quadric_make(KR_QUADRIC_SPHERE, placed), &instance.shape));
        return add_instance(l, instance);
    }
    instance.shape = source->shape;
    instance.is_instanced = source->is_instanced;
    instance.transform = kr_transform_then(source->shape_to_scene, to_render);
    instance.inverse = kr_transform_inverse(&instance.transform);
    instance.is_stretched =
        instance.is_instanced && kr_transform_stretch(&instance.transform) > MAX_EVEN_STRETCH;
    return add_instance(l, instance);
}

/* The realtime integrator's rays may pass through cards (kr_card_filter), so for it even opaque
 * cards have an alpha test. */
static kr_status place_object(kr_loader *l, kr_object *object) {
    if (!object->is_drawn)
        return KR_OK;
    kr_object *source = object->source;
    kr_instance instance = {
        .name = object->entry->name,
        .materials = object->materials,
        .has_slots = object->has_slots,
        .material_count = kr_object_material_count(object),
        .traits = kr_object_traits(object) |
                  (object->params->visible_to_camera ? 0U : KR_HAS_ALPHA_CUTOUT),
        .is_hidden_from_camera = !object->params->visible_to_camera,
        .hair = kr_classify_hair(kr_object_has_strands(source->entry->kind), object->materials)};
    if (l->description->render.integrator == KR_INTEGRATOR_REALTIME &&
        source->entry->kind != KR_OBJECT_SPHERE && !kr_hair_is_strands(instance.hair))
        instance.traits |= has_fiber_material(&instance) ? KR_HAS_ALPHA_CUTOUT : 0U;
    if (source->entry->kind != KR_OBJECT_SPHERE) {
        KR_TRY(kr_make_shape(l, source));
        if (source->shape->kind == KR_SHAPE_MESH &&
            instance.traits & (KR_IS_SOLID | KR_CASTS_CAUSTICS))
            KR_TRY(kr_find_shape_shells(l, source->shape));
    }
    for (size_t copy = 0; copy < kr_object_copy_count(object); copy++)
        KR_TRY(place_copy(l, object, copy, instance));
    return KR_OK;
}

/* Loads an environment light's map, or places the surface of an area light. */
static kr_status load_light(kr_loader *l, const kr_entry *light) {
    const kr_light_params *params = light->values;
    if (params->sky.map)
        return kr_loader_bind(l, params->sky.map);
    if (!kr_is_area_light(light))
        return KR_OK;
    kr_instance instance = {.light = light, .is_hidden_light = !params->visible};
    KR_TRY(kr_add_quadric_shape(l, kr_area_light_quadric(light, l->world->to_render),
                                &instance.shape));
    return add_instance(l, instance);
}

/* Runs one step on every wanted object, while progress goes from `from` to `to`. */
static kr_status for_each_object(kr_loader *l, kr_status (*step)(kr_loader *, kr_object *),
                                 double from, double to) {
    size_t count = l->description->objects.count;
    for (size_t i = 0; i < count; i++) {
        if (is_wanted(l, &l->objects[i]))
            KR_TRY(step(l, &l->objects[i]));
        double done = from + (to - from) * (double)(i + 1) / (double)count;
        KR_TRY(kr_progress_check(l->context.progress, done, l->error));
    }
    return KR_OK;
}

static kr_status run_update(kr_loader *l) {
    const kr_description *description = l->description;
    KR_TRY(list_objects(l));
    KR_TRY(kr_list_materials(l));
    KR_TRY(for_each_object(l, summarize_object, 0, MATERIALS_START));
    /* Even a skipped object decides, by being animated, whether all shapes are instanced. */
    for (size_t i = 0; i < description->objects.count; i++)
        if (l->objects[i].params->follows_frame)
            KR_TRY(kr_find_given_version(l, &l->objects[i]));
    KR_TRY(for_each_object(l, kr_assign_materials, MATERIALS_START, SHAPES_START));
    KR_TRY(kr_warn_of_unused_materials(l));
    const kr_material *unused = NULL;
    for (size_t i = 0; i < description->materials.count && !l->context.skips_unused; i++)
        KR_TRY(kr_prepare_material(l, i, &unused));
    kr_choose_render_space(l);
    KR_TRY(for_each_object(l, place_object, SHAPES_START, 1));
    for (size_t i = 0; i < description->lights.count; i++)
        KR_TRY(load_light(l, &description->lights.items[i]));
    return KR_OK;
}

kr_status kr_world_update(kr_world *world, const kr_description *description,
                          const kr_world_context *context, kr_error *error) {
    *world = (kr_world){0};
    kr_loader loader = {description, *context, world, error, .objects = NULL};
    kr_status status = run_update(&loader);
    for (size_t i = 0; loader.objects && i < description->objects.count; i++)
        kr_unload_geometry(&loader.objects[i]);
    kr_arena_free(&loader.scratch);
    return status;
}
