/* The constants of a MaterialX document: their types, numbers, colour spaces and units. */
#pragma once

#include "bsdf/openpbr/materialx/graph.h"

/* The number of channels of an element's `type`. 0 if it has no type, or one that holds no such
 * value, as a string, a matrix or a shader. */
int kr_mtlx_width(const xmlNode *element);

/* Reads "true", "false" or up to four numbers with commas between them. One number fills all lanes.
 * Returns how many there are, or 0 if the text is anything else. */
int kr_mtlx_parse(const char *text, kr_float4 *numbers);

/* Whether an element's `type` is a colour. */
bool kr_mtlx_is_color(const xmlNode *element);

/* The colour space of what `port` holds or names. It is raw unless that is a colour, and the
 * shader's input takes colour management. */
kr_status kr_mtlx_color_space(const kr_mtlx_compiler *compiler, const xmlNode *port, bool is_color,
                              kr_color_space *space);

/* The `value` of a port. Colours become linear Rec.709, angles degrees, and the real-world sizes of
 * a `tiledimage` metres. Any other distance with a unit is refused. */
kr_status kr_mtlx_compile_constant(kr_mtlx_compiler *compiler, const xmlNode *port,
                                   kr_mtlx_value *value);
