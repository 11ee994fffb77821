/* Building the light sampler: creating the lights, grouping them, and computing the pmf of each. */
#include "light/light_sampler.h"

#include "light/emission_map.h"

/* The probability of selecting a light uniformly and not by power, so that a weak light is never
 * starved of samples where a strong one is hidden. */
#define UNIFORM_PROBABILITY 0.2

/* The light tree takes the triangles of each mesh's first emissive instance, and at most this many
 * from all further instances. An instance that does not fit is selected as a whole, and its
 * textures are not probed, so that instancing still saves memory. */
enum { MAX_REPEATED_TRIANGLES = 1 << 18 };

/* The instances with textured emission share about this many probes of it. */
#define EMISSION_PROBES 0x1p20

/* Registers a light, which may be NULL. `entry` is NULL for an emissive object. A light that the
 * sampling strategy leaves to BSDF samples joins no group, and keeps a pmf of 0. */
static kr_status add_light(const kr_light_builder *builder, const kr_description *description,
                           kr_light_sampler *sampler, int group, const kr_entry *entry,
                           kr_light *light) {
    if (!light)
        return KR_OK;
    light->entry = entry ? (size_t)(entry - description->lights.items) : KR_NOT_FOUND;
    if (entry)
        sampler->by_entry[light->entry] = light;
    light->is_local = group == KR_GROUP_LOCAL;
    light->emitter = KR_NO_INDEX;
    sampler->has_objects |= !entry;
    if (light->power == 0)
        return KR_OK;
    sampler->count++;
    sampler->can_be_hit |= !kr_light_is_delta(light);
    if (kr_light_is_infinite(light))
        KR_TRY(KR_PUSH(builder->arena, sampler->at_infinity, light, builder->error));
    kr_strategy strategy = (kr_strategy)description->render.strategy;
    bool left_to_bsdf = strategy == KR_STRATEGY_BSDF  ? !kr_light_is_delta(light)
                        : strategy == KR_STRATEGY_MIS ? light->is_uniform
                                                      : false;
    return left_to_bsdf
               ? KR_OK
               : KR_PUSH(builder->arena, sampler->groups[group].lights, light, builder->error);
}

/* Creates one of the scene's `lights`, unless it has a shape, in which case add_area_light does. */
static kr_status add_entry(const kr_light_builder *builder, const kr_description *description,
                           kr_light_sampler *sampler, const kr_entry *entry) {
    kr_light *light = NULL;
    int group = KR_GROUP_LOCAL;
    if (entry->kind == KR_LIGHT_DISTANT) {
        group = KR_GROUP_DISTANT;
        KR_TRY(kr_distant_light(builder, entry->values, &light));
    } else if (entry->kind == KR_LIGHT_ENVIRONMENT) {
        group = KR_GROUP_ENVIRONMENT;
        KR_TRY(kr_environment_light(builder, entry->values, &light));
    } else if (!kr_is_area_light(entry)) {
        KR_TRY(kr_point_light(builder, entry, &light));
    }
    return add_light(builder, description, sampler, group, entry, light);
}

/* What the emissive meshes may still spend. */
typedef struct mesh_budget {
    bool *has_light;           /* for each shape: whether an instance of it has a light yet */
    size_t repeated_triangles; /* what is left of MAX_REPEATED_TRIANGLES */
    double probes;             /* each instance's share of EMISSION_PROBES */
} mesh_budget;

static kr_status start_mesh_budget(const kr_light_builder *builder, mesh_budget *budget) {
    const kr_world *world = builder->world;
    double textured = 0;
    for (size_t i = 0; i < world->instances.count; i++)
        textured += kr_is_emissive_mesh(&world->instances.items[i]) &&
                    kr_has_textured_emission(&world->instances.items[i]);
    *budget = (mesh_budget){NULL, MAX_REPEATED_TRIANGLES, EMISSION_PROBES / fmax(textured, 1)};
    return KR_ALLOC(builder->arena, budget->has_light, world->shape_count, builder->error);
}

/* Creates the light of an emissive mesh, with room for its triangles' indices in the light tree if
 * the budget allows them there. */
static kr_status make_mesh_light(const kr_light_builder *builder, const kr_instance *instance,
                                 mesh_budget *budget, kr_light **light) {
    size_t triangles = instance->shape->mesh.triangle_count;
    size_t repeated = budget->has_light[instance->shape->index] ? triangles : 0;
    if (builder->is_plain || repeated > budget->repeated_triangles)
        return kr_mesh_light(builder, instance, 0, light);
    budget->has_light[instance->shape->index] = true;
    budget->repeated_triangles -= repeated;
    KR_TRY(kr_mesh_light(builder, instance, budget->probes, light));
    KR_TRY(KR_ALLOC(builder->arena, (*light)->triangle_emitters, triangles, builder->error));
    for (size_t i = 0; i < triangles; i++)
        (*light)->triangle_emitters[i] = KR_NO_INDEX;
    return KR_OK;
}

/* Creates an instance's area light, if it emits. Emissive strands are never sampled, so only BSDF
 * samples find them. */
static kr_status add_area_light(const kr_light_builder *builder, const kr_description *description,
                                kr_light_sampler *sampler, mesh_budget *budget, size_t index) {
    const kr_instance *instance = &builder->world->instances.items[index];
    kr_light **light = &sampler->by_instance[index];
    if (instance->shape->kind == KR_SHAPE_QUADRIC)
        KR_TRY(kr_quadric_light(builder, instance, light));
    else if (kr_is_emissive_mesh(instance))
        KR_TRY(make_mesh_light(builder, instance, budget, light));
    else if (instance->shape->kind == KR_SHAPE_STRANDS &&
             kr_material_mean_emission(instance->materials) > 0) {
        sampler->count++;
        sampler->can_be_hit = sampler->has_objects = true;
    }
    return add_light(builder, description, sampler, KR_GROUP_LOCAL, instance->light, *light);
}

/* Computes the pmf of selecting each light of a group by power. */
static kr_status build_distribution(const kr_light_builder *builder, kr_light_group *group) {
    size_t count = group->lights.count;
    KR_TRY(kr_distribution_alloc(&group->distribution, count, builder->arena, builder->error));
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += group->lights.items[i]->power;
    if (!isfinite(total))
        return kr_fail(builder->error, NULL, "the lights are too bright for 32-bit floats");
    for (size_t i = 0; i < count; i++)
        group->distribution.cdf[i] =
            (float)((1 - UNIFORM_PROBABILITY) * group->lights.items[i]->power / total +
                    UNIFORM_PROBABILITY / (double)count);
    kr_distribution_finish(&group->distribution);
    for (size_t i = 0; i < count; i++)
        group->lights.items[i]->pmf = kr_distribution_pmf(&group->distribution, i);
    return KR_OK;
}

kr_status kr_light_sampler_build(const kr_light_builder *builder, const kr_description *description,
                                 kr_light_sampler *sampler) {
    *sampler = (kr_light_sampler){0};
    size_t instances = builder->world->instances.count;
    KR_TRY(KR_ALLOC(builder->arena, sampler->by_instance, instances, builder->error));
    KR_TRY(KR_ALLOC(builder->arena, sampler->by_entry, description->lights.count, builder->error));
    for (size_t i = 0; i < description->lights.count; i++)
        KR_TRY(add_entry(builder, description, sampler, &description->lights.items[i]));
    mesh_budget budget;
    KR_TRY(start_mesh_budget(builder, &budget));
    for (size_t i = 0; i < instances; i++)
        KR_TRY(add_area_light(builder, description, sampler, &budget, i));
    for (int group = 0; group < KR_LIGHT_GROUPS; group++)
        KR_TRY(build_distribution(builder, &sampler->groups[group]));
    return builder->is_plain ? KR_OK : kr_light_sampler_build_tree(builder, sampler);
}
