/* Keeping random walks in dense media within the precision of floats.
 *
 * The steps of a random walk must be long beside the offset with which a ray leaves a surface. That
 * offset grows with the distance from the origin of render space. So a dense solid that stands far
 * from there is traced in its object space, from a ray origin that is kept in double precision. */
#pragma once

#include "world/interaction.h"

/* How the medium behind a point of a solid's surface is traced. */
typedef struct kr_walk_precision {
    float min_free_path;  /* in render units; a denser medium is thinned to this */
    bool in_object_space; /* the walk is traced in the solid's object space */
} kr_walk_precision;

/* Decides how to trace the medium behind a hit. `scattering` is the greatest channel of the
 * medium's sigma_s, per render unit. */
kr_walk_precision kr_walk_precision_at(const kr_interaction *at, float scattering);

/* Returns the origin of a ray that leaves a solid's surface, in render space and double precision,
 * with only the offset that tracing in object space needs. */
kr_dvec3 kr_precise_origin(const kr_interaction *at, kr_vec3 direction);

/* Warns of each subsurface whose mean free path is larger than its object, or so much smaller that
 * the medium must be thinned. `path` is the scene's file, for the messages. */
void kr_check_mean_free_paths(const kr_world *world, const kr_options *options, const char *path);
