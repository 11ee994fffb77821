/* Sampling and bounding the emissive triangles of a mesh. A triangle is sampled uniformly by area,
 * unless its emission has a map of its own. */
#include "light/mesh_light.h"

#include "light/emission_map.h"
#include "math/warp.h"

#include <float.h>

typedef struct mesh_light {
    kr_light light;
    const kr_triangle_emission *emission; /* for each triangle; NULL if it was not probed */
    kr_distribution triangles;            /* by power */
} mesh_light;

/* Returns a triangle's area in render space. */
static float triangle_area(const kr_instance *instance, size_t triangle) {
    kr_dvec3 area = kr_mesh_area_vector(&instance->shape->mesh, triangle);
    if (instance->is_instanced)
        area = kr_dscale(kr_transform_normal(&instance->inverse, area),
                         kr_transform_determinant(&instance->transform));
    return (float)(kr_dlength(area) / 2);
}

/* Returns the power that leaves a triangle's front. */
static float triangle_power(const mesh_light *mesh, size_t triangle) {
    float radiance =
        mesh->emission
            ? mesh->emission[triangle].mean
            : kr_material_mean_emission(kr_instance_material(mesh->light.instance, triangle));
    return radiance > 0 ? KR_PI * triangle_area(mesh->light.instance, triangle) * radiance : 0;
}

static const kr_distribution_2d *map_of(const mesh_light *mesh, size_t triangle) {
    return mesh->emission ? mesh->emission[triangle].map : NULL;
}

bool kr_mesh_light_sample_triangle(const kr_light *light, size_t triangle, kr_vec3 from,
                                   kr_float4 u, kr_light_sample *out) {
    const mesh_light *mesh = (const mesh_light *)light;
    const kr_distribution_2d *map = map_of(mesh, triangle);
    float density = 1;
    kr_uv weights =
        map ? kr_square_to_triangle(kr_distribution_2d_sample(map, (kr_uv){u[0], u[1]}, &density))
            : kr_warp_triangle(u[0], u[1]);
    kr_shape_point point = kr_instance_mesh_point(mesh->light.instance, triangle, weights);
    out->pdf = kr_light_sample_set_point(out, from, &point) * density /
               triangle_area(mesh->light.instance, triangle);
    out->radiance = kr_expected_emitted_radiance(
        light, kr_instance_material(mesh->light.instance, triangle), &point, -out->direction);
    return out->t_max > 0;
}

float kr_mesh_light_triangle_pdf(const kr_light *light, kr_vec3 from, const kr_interaction *at) {
    const mesh_light *mesh = (const mesh_light *)light;
    const kr_distribution_2d *map = map_of(mesh, at->id.primitive);
    float density = map ? kr_distribution_2d_pdf(map, kr_triangle_to_square(at->barycentrics)) : 1;
    kr_light_sample unused;
    return kr_light_sample_set_point(&unused, from, &at->point) * density /
           triangle_area(mesh->light.instance, at->id.primitive);
}

static bool sample(const kr_light *light, kr_vec3 from, kr_float4 u, kr_light_sample *out) {
    const kr_distribution *triangles = &((const mesh_light *)light)->triangles;
    size_t triangle = kr_distribution_sample(triangles, (float[]){u[2]});
    bool has_direction = kr_mesh_light_sample_triangle(light, triangle, from, u, out);
    out->pdf *= kr_distribution_pmf(triangles, triangle);
    return has_direction;
}

static float pdf(const kr_light *light, kr_vec3 from, const kr_interaction *at) {
    float pmf = kr_distribution_pmf(&((const mesh_light *)light)->triangles, at->id.primitive);
    return pmf > 0 ? pmf * kr_mesh_light_triangle_pdf(light, from, at) : 0;
}

/* Whether a triangle's vertex normals, which decide where its front is, lie on both its sides. */
static bool has_two_fronts(const kr_mesh *mesh, size_t triangle) {
    const uint32_t *corners = kr_triangle_corners(mesh->normal_indices, triangle);
    if (!corners)
        return false;
    kr_dvec3 face = kr_mesh_area_vector(mesh, triangle);
    int behind = 0;
    for (int i = 0; i < 3; i++)
        behind += kr_ddot(kr_widen(kr_unpack(mesh->normals[corners[i]])), face) < 0;
    return behind == 1 || behind == 2;
}

bool kr_mesh_light_triangle_bounds(const kr_light *light, size_t triangle,
                                   kr_light_bounds *bounds) {
    const kr_instance *instance = light->instance;
    const kr_mesh *mesh = &instance->shape->mesh;
    float power = triangle_power((const mesh_light *)light, triangle);
    if (!(power > 0))
        return false;
    const kr_material *material = kr_instance_material(instance, triangle);
    bool is_two_sided = material->model->emission_traits(material->data).is_two_sided;
    kr_shape_point middle = kr_instance_mesh_point(instance, triangle, KR_TRIANGLE_CENTER);
    *bounds =
        (kr_light_bounds){.low = middle.position,
                          .high = middle.position,
                          .point = middle.position,
                          .axis = middle.normal,
                          .spread = is_two_sided || has_two_fronts(mesh, triangle) ? KR_PI : 0,
                          .power = is_two_sided ? kr_min(2 * power, FLT_MAX) : power};
    for (int i = 0; i < 3; i++) {
        kr_vec3 corner = kr_instance_vertex(instance, kr_mesh_corner(mesh, triangle, i));
        bounds->low = kr_min4(bounds->low, corner);
        bounds->high = kr_max4(bounds->high, corner);
    }
    return true;
}

kr_diffuse_triangle kr_mesh_light_diffuse_triangle(const kr_light *light, size_t triangle) {
    const kr_instance *instance = light->instance;
    const kr_material *material = kr_instance_material(instance, triangle);
    if (!kr_has_constant_emission(material) || has_two_fronts(&instance->shape->mesh, triangle))
        return (kr_diffuse_triangle){0};
    kr_shape_point a = kr_instance_mesh_point(instance, triangle, (kr_uv){0, 0}),
                   b = kr_instance_mesh_point(instance, triangle, (kr_uv){1, 0}),
                   c = kr_instance_mesh_point(instance, triangle, (kr_uv){0, 1});
    return (kr_diffuse_triangle){
        .corner = a.position,
        .edges = {b.position - a.position, c.position - a.position},
        .normal = a.normal,
        .radiance = kr_emitted_radiance(light, material, &a, a.normal),
        .inverse_area = 1 / triangle_area(instance, triangle),
        .error = kr_max3(kr_vec(a.error, b.error, c.error)),
        .sides = material->model->emission_traits(material->data).is_two_sided ? 2 : 1};
}

bool kr_is_emissive_mesh(const kr_instance *instance) {
    if (instance->shape->kind != KR_SHAPE_MESH)
        return false;
    size_t count = instance->has_slots ? instance->shape->mesh.material_slots.names.count : 1;
    for (size_t i = 0; i < count; i++)
        if (kr_material_mean_emission(&instance->materials[i]) > 0)
            return true;
    return false;
}

kr_status kr_mesh_light(const kr_light_builder *builder, const kr_instance *instance,
                        double probe_budget, kr_light **light) {
    size_t count = instance->shape->mesh.triangle_count;
    mesh_light *mesh = NULL;
    KR_TRY(KR_ALLOC(builder->arena, mesh, 1, builder->error));
    mesh->light =
        (kr_light){.type = KR_EMITTER_OBJECT, .sample = sample, .pdf = pdf, .instance = instance};
    if (probe_budget > 0)
        KR_TRY(kr_emission_map_build(builder, instance, probe_budget, &mesh->emission));
    KR_TRY(kr_distribution_alloc(&mesh->triangles, count, builder->arena, builder->error));
    for (size_t i = 0; i < count; i++)
        mesh->triangles.cdf[i] = triangle_power(mesh, i);
    kr_distribution_finish(&mesh->triangles);
    mesh->light.power = (float)mesh->triangles.total;
    *light = &mesh->light;
    return KR_OK;
}
