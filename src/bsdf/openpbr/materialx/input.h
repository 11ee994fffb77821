/* One input of a MaterialX shader as a key of the material: a constant, a plain texture, or, if it
 * is neither, a node graph. */
#pragma once

#include "bsdf/openpbr/materialx/graph.h"
#include "schema/builder.h"

/* Fills `field`, which has the type of `param`, unless the input leaves the key at its default. */
kr_status kr_mtlx_read_input(const kr_reader *reader, const kr_mtlx *file, const xmlNode *input,
                             const kr_param *param, void *field);

/* Reads the one member of `json` into `field`, as if a scene beside the document had it for
 * `param`, and frees the JSON. An error gets the line of `element`. */
kr_status kr_mtlx_read_json(const kr_mtlx_compiler *compiler, const xmlNode *element,
                            const kr_param *param, kr_builder *json, void *field);
