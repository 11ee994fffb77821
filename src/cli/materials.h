/* The materials that the bsdf commands study: material files, and materials of scenes by name. */
#pragma once

#include "cli/cli.h"

/* The `val` of --material. A command's own options come after it. */
enum { OPTION_MATERIAL_NAME = OPTION_OTHER, OPTION_AFTER_MATERIAL };

#define MATERIAL_OPTIONS                                                                            \
    {"material",                                                                                    \
     0,                                                                                             \
     POPT_ARG_STRING,                                                                               \
     NULL,                                                                                          \
     OPTION_MATERIAL_NAME,                                                                          \
     "the material to take from a scene, if it has several",                                        \
     "NAME"},                                                                                       \
        {"set",           0,                                                                        \
         POPT_ARG_STRING, NULL,                                                                     \
         OPTION_SET,      "change a key of the material, or a scene's frame or materials.NAME.KEY", \
         "KEY=VALUE"},                                                                              \
        PLUGIN_OPTION

/* A material, with the name under which a plot shows it. */
typedef struct labeled_bsdf {
    kr_bsdf *bsdf;
    char label[PATH_SIZE];
} labeled_bsdf;

/* Loads each operand that is a material file, and from each that is a scene, every --material or
 * else the one that suits `use`. Adds their files to the command's inputs. More than `limit`
 * materials are an error. Free the first `*count` of them even after a failure. */
kr_status load_bsdfs(const arguments *args, kr_material_use use, labeled_bsdf *bsdfs, size_t limit,
                     size_t *count, kr_error *error);

/* The same for a command that takes one. Free `*bsdf` even after a failure. */
kr_status load_bsdf(const arguments *args, kr_material_use use, kr_bsdf **bsdf, kr_error *error);
