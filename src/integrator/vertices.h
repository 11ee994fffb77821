/* A packet of path vertices that are being shaded: hits on surfaces or strands, or scattering
 * points in a medium. The stages from emission to Russian roulette all work on one such packet in
 * turn. */
#pragma once

#include "integrator/path_lanes.h"
#include "integrator/shading/hair.h"
#include "integrator/transmittance/shadow_ray.h"
#include "light/light_packet.h"

/* What scalar code knows of one vertex. */
typedef struct kr_vertex {
    kr_interaction at;
    kr_bsdf_state bsdf;
    kr_hair_vertex hair;            /* set only under learned Russian roulette and splitting */
    kr_specular_transmission lobe;  /* the surface's specular transmission, if it has one */
    kr_coincident_faces coincident; /* `at` may point into this */
    kr_medium_stack far_side;       /* the media of a shadow ray that enters or leaves a solid */
} kr_vertex;

/* The BSDF times the cosine, or the phase function, toward each lane's light sample. */
typedef struct kr_bsdf_values {
    kr_vrgb total;
    kr_vfloat pdf;
    kr_mask is_on_far_side; /* the lanes whose shadow ray starts in their vertex's `far_side` */
    kr_bsdf_value by_lobe[KR_LANES]; /* the models' own values, in the lanes of `has_bsdf` */
} kr_bsdf_values;

/* A sampled direction for each lane. */
typedef struct kr_bsdf_samples {
    kr_vvec3 wi;
    kr_vrgb weight; /* the factor on the throughput: the BSDF times the cosine, over the pdf */
    kr_vfloat pdf;  /* the pdf for MIS */
    kr_bsdf_sample by_lane[KR_LANES]; /* the models' own samples, in the lanes of `has_bsdf` */
} kr_bsdf_samples;

typedef struct kr_vertices kr_vertices;

/* Evaluates the scattering at each of `lanes` toward its light sample. */
typedef void kr_evaluate_function(kr_path_pool *pool, kr_vertices *vertices, kr_mask lanes,
                                  const kr_light_samples *light, kr_bsdf_values *values);

/* Samples the direction of one branch at each of `lanes`, with the numbers of `sampler`. Returns
 * the lanes that have one. */
typedef kr_mask kr_sample_function(kr_path_pool *pool, kr_vertices *vertices, kr_mask lanes,
                                   const kr_vsampler *sampler, int branch,
                                   kr_bsdf_samples *samples);

struct kr_vertices {
    kr_vpath state;            /* the paths' state on arriving */
    kr_light_contexts context; /* where rays leave from, and the side that light counts on */
    /* What a packet that is shaded without a model needs: the shading normal and the albedo on
     * Lambertian surfaces, or in a medium the direction of travel and the phase function's g. */
    kr_vvec3 axis;
    kr_vrgb albedo;
    kr_vfloat anisotropy;
    kr_vint light_samples;     /* how many each lane takes from the group that is being sampled */
    kr_vfloat4 light_u;        /* the numbers of the light sample that is being taken */
    int light_group;           /* the group that is being sampled */
    kr_vec3 origins[KR_LANES]; /* a copy of `context.position` for scalar code */
    kr_path_packet packet;
    kr_evaluate_function *evaluate;
    kr_mask has_interaction;   /* the lanes whose `at` is set */
    kr_mask has_bsdf;          /* the lanes whose `bsdf` is set */
    kr_mask has_specular_lobe; /* the lanes whose `lobe` is set */
    kr_mask may_emit;          /* the lanes that hit a light, or a material that may emit */
    kr_mask is_on_strand;
    bool is_in_medium; /* the vertices are scattering points, and not hits */
    kr_vertex lanes[KR_LANES];
};

/* Starts to describe a new packet, with all its masks empty. */
static inline void kr_vertices_reset(kr_vertices *vertices, kr_evaluate_function *evaluate) {
    vertices->evaluate = evaluate;
    vertices->has_interaction = vertices->has_bsdf = vertices->has_specular_lobe = 0;
    vertices->may_emit = vertices->is_on_strand = 0;
    vertices->is_in_medium = false;
}

/* Returns a vertex's specular transmission lobe, or NULL if it has none. */
static inline const kr_specular_transmission *kr_vertex_specular_lobe(const kr_vertices *vertices,
                                                                      int lane) {
    return kr_has_lane(vertices->has_specular_lobe, lane) ? &vertices->lanes[lane].lobe : NULL;
}

/* Whether `wi` passes through a surface within its specular transmission lobe, which may be NULL.
 */
static inline bool kr_is_specular_transmission(const kr_interaction *at,
                                               const kr_specular_transmission *lobe, kr_vec3 wi) {
    return lobe && kr_interaction_crosses(at, wi) && kr_specular_pdf(lobe, wi) > 0;
}

/* Whether a path has met a smooth thin wall after its first vertex. Going straight through such a
 * wall is not a bounce, since the last vertex's shadow rays cross it too. */
static inline bool kr_path_at_smooth_thin_wall(const kr_path *path,
                                               const kr_specular_transmission *lobe) {
    return lobe && path->depth > 0 && kr_specular_is_straight(lobe);
}
