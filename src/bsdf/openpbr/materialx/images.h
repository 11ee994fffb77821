/* MaterialX's nodes that read images: `image`, `tiledimage` and `UsdUVTexture`. */
#pragma once

#include "bsdf/openpbr/materialx/graph.h"

/* Whether an element is one of those nodes. */
bool kr_mtlx_is_image(const xmlNode *element);

/* The value of such a node. Its files must exist, but are not read until the material is bound. */
kr_status kr_mtlx_compile_image(kr_mtlx_compiler *compiler, kr_mtlx_place node,
                                kr_mtlx_value *value);
