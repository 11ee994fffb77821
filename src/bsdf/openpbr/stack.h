/* The slabs of one patch of the surface, in order from the viewer. A weight is the chance that a
 * patch has that slab, so each walk draws its own stack. */
#pragma once

#include "bsdf/openpbr/slabs.h"

typedef enum kr_sheet_kind {
    KR_SHEET_FUZZ,
    KR_SHEET_DIELECTRIC,
    KR_SHEET_METAL,
    KR_SHEET_DIFFUSE
} kr_sheet_kind;

/* Anything that scatters in the stack: a slab, or the boundary between two. */
typedef struct kr_sheet {
    kr_sheet_kind kind;
    int lobe;         /* of the light that turns back from this deep */
    bool is_reversed; /* its outside is away from the viewer */
    float roughness;
    const kr_frame *frame;
    const kr_facet *facet;
    kr_vec3 alpha;
    kr_rgb reflected, transmitted; /* multiply what it sends each way */
    kr_rgb color;                  /* of a diffuse sheet's own multiple scattering */
    kr_rgb gap;                    /* the optical depth from here to the next, face on */
} kr_sheet;

/* A thin wall has fuzz, coat and boundary on both sides of its middle. */
enum { KR_MAX_SHEETS = 7 };

typedef struct kr_stack {
    kr_sheet sheets[KR_MAX_SHEETS];
    int count;
    int base;        /* the first sheet of the base */
    int beyond_lobe; /* of the light that passes through */
    kr_rgb boost;    /* of light that the base sends back, for a coat_darkening under 1 */
    kr_facet coat_facet, base_facet;
} kr_stack;

/* `u` is uniform. The stack points into itself and into the slabs. */
void kr_stack_draw(const kr_slabs *slabs, float u, kr_stack *stack);
