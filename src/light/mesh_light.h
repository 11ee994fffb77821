/* Area lights from the emissive triangles of a mesh. One instance of a mesh is one kr_light, whose
 * `sample` selects a triangle by power. The light tree may select the triangle instead. */
#pragma once

#include "light/light.h"
#include "light/light_tree.h"

/* Whether an instance is a mesh with an emissive material. */
bool kr_is_emissive_mesh(const kr_instance *instance);

/* Creates the light of an emissive mesh. Textured emission is importance sampled with about
 * `probe_budget` probes (emission_map.h), or not at all if that is 0. */
kr_status kr_mesh_light(const kr_light_builder *builder, const kr_instance *instance,
                        double probe_budget, kr_light **light);

/* Samples one triangle of a mesh light, as kr_light's `sample` does the whole. */
bool kr_mesh_light_sample_triangle(const kr_light *light, size_t triangle, kr_vec3 from,
                                   kr_float4 u, kr_light_sample *sample);

/* Returns the pdf with which kr_mesh_light_sample_triangle finds a hit, given its triangle. */
float kr_mesh_light_triangle_pdf(const kr_light *light, kr_vec3 from, const kr_interaction *at);

/* Gives the bounds of one triangle of a mesh light. Returns false if it emits nothing. */
bool kr_mesh_light_triangle_bounds(const kr_light *light, size_t triangle, kr_light_bounds *bounds);

/* A triangle that emits the same radiance from every point and in every direction, in render space.
 * That is enough to sample it without its mesh and its material, many lanes at once. */
typedef struct kr_diffuse_triangle {
    kr_vec3 corner, edges[2]; /* its first corner, and the vectors from there to the others */
    kr_vec3 normal;           /* the unit normal of its front */
    kr_rgb radiance;
    float inverse_area;
    float error; /* how far from its plane a point that is computed in floats may be */
    float sides; /* 1 if only its front emits, 2 if both do, and 0 if it is no such triangle */
} kr_diffuse_triangle;

/* Describes one emissive triangle of a mesh light. The result is zeroed if its emission varies. */
kr_diffuse_triangle kr_mesh_light_diffuse_triangle(const kr_light *light, size_t triangle);
