/* Following an input through a MaterialX 1.39 node graph, to a constant or to an image. */
#pragma once

#include "schema/builder.h"
#include "schema/param.h"

#include <libxml/tree.h>

typedef struct kr_mtlx {
    const char *path;
    const xmlNode *root;
    kr_error *error;
} kr_mtlx;

/* These three accept a NULL node. An absent attribute is empty. */
bool kr_mtlx_is(const xmlNode *node, const char *element);
const char *kr_mtlx_attribute(const xmlNode *node, const char *attribute);
const xmlNode *kr_mtlx_child(const xmlNode *node, const char *name); /* by its attribute "name" */

static inline int kr_mtlx_line(const xmlNode *node) {
    return (int)xmlGetLineNo(node);
}

#define kr_mtlx_refuse(file, node, why)                                                            \
    kr_fail_line((file)->error, (file)->path, kr_mtlx_line(node), "cannot use the %s \"%s\": %s",  \
                 (const char *)(node)->name, kr_mtlx_attribute(node, "name"), why)

/* Adds the input's value to the builder's root, unless the input leaves the key at its default. */
kr_status kr_mtlx_input_to_json(const kr_mtlx *file, const xmlNode *input, const kr_param *param,
                                kr_builder *json);
