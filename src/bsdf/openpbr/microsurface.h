/* Multiple scattering among GGX facets (Heitz, Hanika, d'Eon and Dachsbacher 2016,
 * "Multiple-Scattering Microfacet BSDFs with the Smith Model"). */
#pragma once

#include "bsdf/openpbr/facet.h"
#include "bsdf/openpbr/passage.h"

typedef struct kr_microsurface {
    kr_vec3 alpha;
    const kr_facet *facet;
    bool is_metal, from_below;
} kr_microsurface;

kr_passage kr_microsurface_walk(const kr_microsurface *surface, const kr_arrival *arrival);
