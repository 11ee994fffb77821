/* Area lights on exact shapes: rect, disk and sphere lights, spot lights with a radius, and spheres
 * with an emissive material. */
#include "light/lamps.h"
#include "math/warp.h"

/* The part of a flat light's plane that is sampled uniformly: a rectangle or an ellipse, like the
 * light itself. */
typedef struct flat_region {
    kr_vec3 center, half_x, half_y;
    float inverse_area;
    bool may_overhang; /* it may reach past the light's edges */
} flat_region;

/* Behind a grid, only a spot of the light shines on any one point. If that spot is smaller than the
 * light, it is sampled in the light's place. */
static flat_region region_for(const kr_flat_lamp *lamp, kr_vec3 from) {
    const kr_light *light = &lamp->light;
    const float height = kr_dot(from - light->center, light->axis),
                radius = height * light->beam.tangent;
    const float area = radius * radius * (light->type == KR_EMITTER_DISK ? KR_PI : 4);
    if (!(radius > 0 && area > 0 && area * lamp->inverse_area < 1))
        return (flat_region){light->center, lamp->half_x, lamp->half_y, lamp->inverse_area, false};
    return (flat_region){from - light->axis * height, kr_normalize(lamp->half_x) * radius,
                         kr_normalize(lamp->half_y) * radius, 1 / area, true};
}

/* Whether a point in a flat light's plane is within its edges. */
static bool is_on_lamp(const kr_flat_lamp *lamp, kr_vec3 position) {
    const kr_vec3 offset = position - lamp->light.center;
    const float x = kr_dot(offset, lamp->half_x) / kr_dot(lamp->half_x, lamp->half_x),
                y = kr_dot(offset, lamp->half_y) / kr_dot(lamp->half_y, lamp->half_y);
    return (lamp->light.type == KR_EMITTER_DISK ? x * x + y * y : kr_max(x * x, y * y)) <= 1;
}

/* Samples a rect or a disk uniformly by area. */
static bool sample_flat(const kr_light *light, kr_vec3 from, kr_float4 u, kr_light_sample *out) {
    const kr_flat_lamp *lamp = (const kr_flat_lamp *)light;
    const flat_region region = region_for(lamp, from);
    kr_vec3 local = light->type == KR_EMITTER_DISK ? kr_warp_disk(u[0], u[1]) : 2 * u - 1;
    kr_vec3 position = region.center + region.half_x * local[0] + region.half_y * local[1];
    if (region.may_overhang && !is_on_lamp(lamp, position))
        return false;
    const kr_shape_point point = {.position = position,
                                  .normal = light->axis,
                                  .error =
                                      lamp->plane_error + KR_ROUNDING * kr_max3(kr_abs4(position))};
    out->pdf = kr_light_sample_set_point(out, from, &point) * region.inverse_area;
    out->radiance = kr_emitted_radiance(light, NULL, &point, -out->direction);
    return out->t_max > 0;
}

static float pdf_flat(const kr_light *light, kr_vec3 from, const kr_interaction *at) {
    kr_light_sample unused;
    return kr_light_sample_set_point(&unused, from, &at->point) *
           region_for((const kr_flat_lamp *)light, from).inverse_area;
}

/* Returns 1 - cos of the half-angle of the cone that the unit sphere subtends from a point. From
 * inside it is 2, for all directions. */
static double cone_one_minus_cos(kr_dvec3 local_from) {
    double sine_squared = 1 / kr_ddot(local_from, local_from);
    return sine_squared >= 1 ? 2 : sine_squared / (1 + sqrt(1 - sine_squared));
}

/* Returns the pdf in render space of a direction that is uniform over a cone in object space. A
 * linear map M scales the solid angle about a unit vector w by |det M| / |M w|^3. */
static float cone_pdf(const kr_quadric *sphere, double one_minus_cos, kr_dvec3 local_direction) {
    double stretch = kr_dlength(kr_transform_vector(&sphere->transform, local_direction));
    double determinant = fabs(kr_transform_determinant(&sphere->transform));
    return (float)(stretch * stretch * stretch / (determinant * 2 * KR_PI_DOUBLE * one_minus_cos));
}

/* Samples a sphere uniformly over the cone that it subtends in object space, which also serves for
 * an ellipsoid. */
static bool sample_sphere(const kr_light *light, kr_vec3 from, kr_float4 u, kr_light_sample *out) {
    const kr_quadric *sphere = &light->instance->shape->quadric;
    kr_dvec3 local_from = kr_transform_point(&sphere->inverse, kr_widen(from));
    double one_minus_cos = cone_one_minus_cos(local_from);
    kr_frame frame = kr_frame_about(kr_normalize_or(-kr_narrow(local_from), kr_vec(0, 0, 1)));
    kr_dvec3 direction = kr_dnormalize(
        kr_widen(kr_from_frame(&frame, kr_warp_cone(u[0], u[1], (float)one_minus_cos))));

    /* Rounding may carry a direction past the rim, which then lands on the rim. */
    double middle = -kr_ddot(local_from, direction);
    kr_dvec3 nearest = kr_dstep(local_from, direction, middle);
    double half_chord = sqrt(fmax(1 - kr_ddot(nearest, nearest), 0));
    kr_shape_point point = kr_quadric_point_at(
        sphere, kr_dstep(nearest, direction, one_minus_cos == 2 ? half_chord : -half_chord));
    kr_light_sample_set_point(out, from, &point);
    out->pdf = cone_pdf(sphere, one_minus_cos, direction);
    out->radiance =
        kr_expected_emitted_radiance(light, light->instance->materials, &point, -out->direction);
    return out->t_max > 0;
}

static float pdf_sphere(const kr_light *light, kr_vec3 from, const kr_interaction *at) {
    const kr_quadric *sphere = &light->instance->shape->quadric;
    kr_dline local = kr_dline_transform(&sphere->inverse, kr_line_widen((kr_line){from, -at->wo}));
    double one_minus_cos = cone_one_minus_cos(local.origin);
    if (one_minus_cos < 2 && kr_dot(at->point.normal, at->wo) < 0) /* the far side, by a cutout */
        return 0;
    return cone_pdf(sphere, one_minus_cos, kr_dnormalize(local.direction));
}

/* Converts a light's power or intensity to radiance. A light of area A and radiance L emits pi A L
 * lumens, times its beam's efficiency. Its intensity is L times its projected area: A for a flat
 * light, and A / 4 for a sphere. */
static kr_rgb emitted_radiance(const kr_entry *light, double square_meters, float efficiency,
                               bool is_sphere) {
    const kr_light_params *params = light->values;
    if (kr_is_set(params->power[0]))
        return params->power / (float)(KR_PI_DOUBLE * square_meters * efficiency);
    const bool has_intensity = kr_is_set(params->intensity[0]);
    if (has_intensity || light->kind == KR_LIGHT_SPOT)
        return (has_intensity ? params->intensity : kr_splat(1)) /
               (float)(is_sphere ? square_meters / 4 : square_meters);
    return kr_is_set(params->radiance[0]) ? params->radiance : kr_splat(1);
}

/* Makes a rect or disk light from what all area lights have. Only rounding along the normal moves a
 * point off its plane, so a huge level light still gets a small error bound. */
static kr_status make_flat(const kr_light_builder *builder, kr_light common, kr_light **light) {
    const kr_quadric *quadric = &common.instance->shape->quadric;
    kr_flat_lamp *lamp = NULL;
    KR_TRY(KR_ALLOC(builder->arena, lamp, 1, builder->error));
    common.type = quadric->kind == KR_QUADRIC_DISK ? KR_EMITTER_DISK : KR_EMITTER_RECT;
    common.sample = sample_flat;
    common.pdf = pdf_flat;
    common.axis = quadric->normal;
    kr_vec3 half_x = kr_narrow(quadric->transform.x), half_y = kr_narrow(quadric->transform.y);
    kr_vec3 extent = kr_abs4(common.center) + kr_abs4(half_x) + kr_abs4(half_y);
    *lamp = (kr_flat_lamp){common, half_x, half_y, (float)(1 / kr_quadric_area(quadric)),
                           KR_ROUNDING * kr_dot(kr_abs4(quadric->normal), extent)};
    *light = &lamp->light;
    return KR_OK;
}

/* Whether a sphere with an emissive material shines just like a sphere light: it is neither turned
 * nor stretched, and emits one radiance, only outward. */
static bool is_like_sphere_light(const kr_instance *instance) {
    const kr_transform *t = &instance->shape->quadric.transform;
    const kr_material *material = instance->materials;
    float radius = (float)t->x.x;
    return radius > 0 && kr_equal3(kr_narrow(t->x), kr_vec(radius, 0, 0)) &&
           kr_equal3(kr_narrow(t->y), kr_vec(0, radius, 0)) &&
           kr_equal3(kr_narrow(t->z), kr_vec(0, 0, radius)) && kr_has_constant_emission(material) &&
           !material->model->emission_traits(material->data).is_two_sided;
}

/* Makes the light of a sphere from what all area lights have. */
static kr_status make_sphere(const kr_light_builder *builder, kr_light common, kr_light **light) {
    kr_sphere_lamp *lamp = NULL;
    KR_TRY(KR_ALLOC(builder->arena, lamp, 1, builder->error));
    const kr_instance *instance = common.instance;
    common.type =
        instance->light || is_like_sphere_light(instance) ? KR_EMITTER_SPHERE : KR_EMITTER_OBJECT;
    if (common.type == KR_EMITTER_SPHERE && !instance->light) {
        kr_shape_point point = kr_quadric_point_at(&instance->shape->quadric, (kr_dvec3){0, 0, 1});
        common.emitted_radiance =
            kr_emitted_radiance(&common, instance->materials, &point, point.normal);
    }
    common.sample = sample_sphere;
    common.pdf = pdf_sphere;
    float radius = (float)kr_dlength(instance->shape->quadric.transform.x);
    *lamp =
        (kr_sphere_lamp){common, radius, KR_ROUNDING * (kr_max3(kr_abs4(common.center)) + radius)};
    *light = &lamp->light;
    return KR_OK;
}

kr_status kr_quadric_light(const kr_light_builder *builder, const kr_instance *instance,
                           kr_light **light) {
    const kr_quadric *quadric = &instance->shape->quadric;
    bool is_sphere = quadric->kind == KR_QUADRIC_SPHERE;
    double area = kr_quadric_area(quadric);
    kr_rgb radiance = {0};
    kr_vec3 axis = {0};
    kr_beam beam = {.efficiency = 1};
    if (instance->light) {
        const kr_light_params *params = instance->light->values;
        double square_meters = area * pow(builder->world->meters_per_unit, 2);
        beam = kr_beam_make(instance->light);
        radiance = emitted_radiance(instance->light, square_meters, beam.efficiency, is_sphere) *
                   params->color;
        if (beam.kind == KR_BEAM_SPOT)
            axis = kr_narrow(kr_dnormalize(kr_dsub(params->target, params->position)));
    }
    float mean =
        instance->light ? kr_mean3(radiance) : kr_material_mean_emission(instance->materials);
    if (mean == 0)
        return KR_OK;
    const kr_light common = {.emitted_radiance = radiance,
                             .center = kr_narrow(quadric->transform.origin),
                             .has_center = true,
                             .axis = axis,
                             .beam = beam,
                             .instance = instance,
                             .power = KR_PI * (float)area * mean * beam.efficiency};
    return is_sphere ? make_sphere(builder, common, light) : make_flat(builder, common, light);
}
