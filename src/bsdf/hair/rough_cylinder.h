/* A walk through an elliptical fibre whose wall is a rough dielectric, covered in tilted scales
 * (Huang, Hullin and Hanika 2022, "A Microfacet-based Hair Scattering Model").
 *
 * The frame has x along the major axis, which is one radius, y along the minor, and z toward the
 * tip. The walk meets the wall three times: light leaves the first as R, the second as TT and the
 * third as TRT. */
#pragma once

#include "math/elementary.h"
#include "math/random.h"
#include "math/vector.h"

enum { KR_WALL_VIEWS = 33 };

/* The light that one microfacet bounce keeps, from outside and from inside. The lanes are three
 * roughnesses. Dividing by it restores what further bounces would return (Turquin 2019). */
typedef struct kr_wall_albedo {
    kr_vec3 sides[2][KR_WALL_VIEWS];
} kr_wall_albedo;

void kr_wall_albedo_measure(kr_vec3 alphas, float ior, kr_wall_albedo *albedo);

typedef struct kr_rough_cylinder {
    kr_rgb absorption;
    kr_vec3 albedo_weights; /* of the albedo's lanes */
    const kr_wall_albedo *albedo;
    kr_angle tilt;
    float alpha, ior, aspect_ratio;
} kr_rough_cylinder;

/* Where the walk met the wall, and how it could leave the fibre there. */
typedef struct kr_wall_hit {
    kr_frame scale;  /* z is the tilted normal, on the walk's side */
    kr_vec3 normal;  /* of the untilted wall, likewise */
    kr_vec3 back;    /* toward where the walk came from, in the scale's frame */
    kr_rgb arriving; /* the walk's weight, over the wall's albedo; zero if it never got here */
    kr_vec3 exit;    /* a sampled way out, */
    kr_rgb leaving;  /* and the weight of taking it */
} kr_wall_hit;

typedef struct kr_cylinder_walk {
    kr_wall_hit hits[3];
    kr_rgb residual; /* all that leaves later, or that the tilt turns into a neighbouring scale */
} kr_cylinder_walk;

/* `h` spans the ellipse as `wo` sees it. `first` chooses the first microfacet. */
void kr_cylinder_walk_trace(const kr_rough_cylinder *cylinder, kr_vec3 wo, float h, kr_uv first,
                            kr_random *random, kr_cylinder_walk *walk);

/* Estimates a lobe's value, with its cosine, by leaving that lobe's hit toward `wi`. */
kr_rgb kr_cylinder_walk_connect(const kr_rough_cylinder *cylinder, const kr_cylinder_walk *walk,
                                int lobe, kr_vec3 wi);
