/* The interface of all light sources. Radiance is in nits, and pdfs are per solid angle.
 * light_sampler.h selects among the lights. */
#pragma once

#include "light/beam.h"
#include "math/distribution.h"
#include "world/interaction.h"

/* A sample of the light that arrives at a point, like pbrt's LightLiSample. */
typedef struct kr_light_sample {
    kr_vec3 direction; /* the unit vector toward the light */
    float t_max;       /* where the shadow ray ends, just short of the light's own surface */
    kr_rgb radiance;   /* for a delta light this is the irradiance, and the pdf is 1 */
    float pdf;
} kr_light_sample;

/* The types of light, by the code that samples them. */
typedef enum kr_emitter_type {
    KR_EMITTER_POINT, /* a point or spot light */
    KR_EMITTER_RECT,
    KR_EMITTER_DISK,
    KR_EMITTER_SPHERE, /* a sphere light, or an emissive sphere that shines just like one */
    KR_EMITTER_OBJECT, /* any other mesh or sphere with an emissive material */
    KR_EMITTER_DISTANT,
    KR_EMITTER_MAP,    /* an environment light with a map */
    KR_EMITTER_UNIFORM /* an environment light of one colour */
} kr_emitter_type;

typedef struct kr_light kr_light;

/* A light source. Each kind of light puts this at the start of its own struct. */
struct kr_light {
    /* Samples a direction from a point toward the light, like pbrt's SampleLi. `u` is uniform in
     * its first three lanes. Returns false if no light can arrive from that sample. */
    bool (*sample)(const kr_light *light, kr_vec3 from, kr_float4 u, kr_light_sample *sample);

    /* Returns the pdf with which `sample` finds the hit `at`. Only area lights have this
     * function. */
    float (*pdf)(const kr_light *light, kr_vec3 from, const kr_interaction *at);

    /* Returns the radiance that a ray sees when it leaves the scene, and the pdf with which
     * `sample` finds its direction. Only infinite lights that a ray can hit have this function. */
    kr_rgb (*radiance)(const kr_light *light, kr_vec3 direction, float *pdf);

    kr_rgb emitted_radiance; /* what the rect, disk and sphere types emit from their front */
    kr_vec3 center;          /* the light's position, if `has_center` */
    kr_vec3 axis;            /* the direction in which a spot, rect or disk light points */
    kr_beam beam;            /* the falloff about that axis */
    float cone_cosine; /* of the half angle of a spot light with no radius; otherwise 0 or less */
    size_t entry;      /* its index in the scene's `lights`; KR_NOT_FOUND for an object */
    float power;       /* its weight for light selection, comparable only within its group */
    /* The probability of selecting it from its group by power, or 0 if it is never sampled. The
     * light tree has other probabilities, so ask kr_light_sampler_pmf for a local light's. */
    float pmf;
    kr_emitter_type type;
    uint32_t emitter; /* its index in the light tree, if that selects it as a whole */
    /* For a mesh whose triangles are in the light tree: each one's index there, or KR_NO_INDEX if
     * it emits nothing. It is NULL for any other light. */
    uint32_t *triangle_emitters;
    const kr_instance *instance; /* the surface of an area light */
    bool is_uniform;             /* it is the same in all directions, so BSDF sampling is ideal */
    bool is_local;               /* it is not at infinity */
    bool hidden_from_camera, has_center;
};

/* Whether a light has a surface, which rays can hit. */
static inline bool kr_light_is_area(const kr_light *light) {
    return light->pdf;
}

/* Whether a light is infinitely far, and is seen by rays that leave the scene. */
static inline bool kr_light_is_infinite(const kr_light *light) {
    return light->radiance;
}

/* Whether a light is a single point or direction, which no ray can hit. */
static inline bool kr_light_is_delta(const kr_light *light) {
    return !kr_light_is_area(light) && !kr_light_is_infinite(light);
}

/* What is needed to create a light. The arena owns the result. */
typedef struct kr_light_builder {
    const kr_world *world;
    kr_arena *arena;
    kr_error *error;
    kr_cache *cache; /* Holds the sampling tables of environment maps. */
    bool is_plain;   /* Turns off the light tree, the probing of emission, and MIS compensation. */
} kr_light_builder;

/* Creates a distant light, such as the sun. */
kr_status kr_distant_light(const kr_light_builder *builder, const kr_light_params *params,
                           kr_light **light);

/* Creates an environment light, of one colour or from a latitude-longitude map. */
kr_status kr_environment_light(const kr_light_builder *builder, const kr_light_params *params,
                               kr_light **light);

/* Creates a point light, or a spot light with no radius, as the entry's kind says. */
kr_status kr_point_light(const kr_light_builder *builder, const kr_entry *entry, kr_light **light);

/* Creates the area light of a rect, disk, sphere or spot light, or of a sphere with an emissive
 * material. It leaves `*light` alone if the instance emits nothing. */
kr_status kr_quadric_light(const kr_light_builder *builder, const kr_instance *instance,
                           kr_light **light);

/* Returns the radiance that a surface emits toward `wo`. `light` is the surface's area light, if it
 * has one. `material` is NULL on a rect, disk or sphere light. */
static inline kr_rgb kr_emitted_radiance(const kr_light *light, const kr_material *material,
                                         const kr_shape_point *point, kr_vec3 wo) {
    if (material)
        return material->model->emission ? material->model->emission(material->data, point, wo)
                                         : kr_splat(0);
    if (!light || !(kr_dot(point->normal, wo) > 0))
        return kr_splat(0);
    return light->emitted_radiance *
           (light->beam.kind ? kr_beam_falloff(&light->beam, light->axis, wo) : 1);
}

/* Returns the emitted radiance times the opacity. A light sample needs this, since its point has
 * not been through the alpha test as a ray's hit has. */
static inline kr_rgb kr_expected_emitted_radiance(const kr_light *light,
                                                  const kr_material *material,
                                                  const kr_shape_point *point, kr_vec3 wo) {
    return kr_emitted_radiance(light, material, point, wo) * kr_material_opacity(material, point);
}

/* Whether an emissive material gives the same radiance at every point, and in every direction in
 * which it emits. */
static inline bool kr_has_constant_emission(const kr_material *material) {
    kr_emission_traits traits = material->model->emission_traits(material->data);
    return traits.is_diffuse && traits.resolution == 0 && !(material->traits & KR_HAS_ALPHA_CUTOUT);
}

/* A shadow ray stops short of its light by this fraction of the distance, to allow for rounding. */
#define KR_SHADOW_EPSILON (16 * KR_ROUNDING)

/* Sets a sample's direction and t_max for a point on an area light. Returns distance^2 / cosine,
 * which converts a pdf per area to one per solid angle. */
static inline float kr_light_sample_set_point(kr_light_sample *sample, kr_vec3 from,
                                              const kr_shape_point *to) {
    kr_vec3 gap = to->position - from;
    float distance = kr_length(gap);
    sample->direction = gap / distance;
    float cosine = fabsf(kr_dot(to->normal, sample->direction));
    sample->t_max = distance - (2 * to->error + KR_SHADOW_EPSILON * distance) / cosine;
    return distance * distance / cosine;
}
