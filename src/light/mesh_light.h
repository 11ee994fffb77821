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
