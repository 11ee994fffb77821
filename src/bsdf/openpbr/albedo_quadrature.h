/* The directional albedos that no table holds: those of anisotropic lobes, of thin films, and of
 * refraction under a coat. Each is a quadrature over the visible normals, which is done at every
 * hit, and so takes 16 normals at a time. */
#pragma once

#include "bsdf/openpbr/lattice.h"
#include "bsdf/openpbr/microfacet_bsdf.h"

/* Returns the albedo with a Fresnel factor of 1, for a view above the horizon. */
float kr_integrate_mirror_albedo(const kr_lattice *lattice, kr_vec3 alpha, kr_vec3 wo)
    KR_PER_ISA(kr_integrate_mirror_albedo);
KR_DISPATCHED(kr_integrate_mirror_albedo);

/* Returns the albedos of an interface, for a view above the horizon. */
kr_microfacet_albedos kr_integrate_albedos(const kr_lattice *lattice,
                                           const kr_microfacet_interface *interface, kr_vec3 wo)
    KR_PER_ISA(kr_integrate_albedos);
KR_DISPATCHED(kr_integrate_albedos);
