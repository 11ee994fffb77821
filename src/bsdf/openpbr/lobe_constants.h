/* What approximate layering derives from the slabs before it knows the view or the base's colour.
 * A uniform material computes it once (precomputed.h), and any other at each hit. */
#pragma once

#include "bsdf/openpbr/microfacet_bsdf.h"
#include "bsdf/openpbr/slabs.h"

/* The slabs, with all that their lobes have in common for every view. */
typedef struct kr_lobe_constants {
    kr_slabs slabs;
    kr_microfacet_interface base;
    kr_microfacet_interface coat;            /* It is set only where there is a coat. */
    kr_coat_interreflection interreflection; /* It is set only where a coat darkens the base. */
} kr_lobe_constants;

/* Computes the rest of `constants` from its slabs, which must be filled in. */
void kr_lobe_constants_derive(kr_lobe_constants *constants);

/* Sets `*top` to the base's interface, roughened by the coat. */
void kr_base_interface(const kr_slabs *slabs, kr_microfacet_interface *top);
