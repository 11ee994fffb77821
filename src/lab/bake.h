/* A material's functions as look-up textures for a shader (docs/baking.md). */
#pragma once

#include "bsdf/bsdf.h"

/* Whether materials of this model have tables. */
bool kr_can_bake(const kr_bsdf_model *model);

/* Writes an EXR for each into `folder`, and its path to `list`. Writes none if any would replace
 * one of the `inputs`. */
kr_status kr_bake(const kr_material *material, const kr_file_list *inputs, int size,
                  const char *folder, FILE *list, kr_error *error);
