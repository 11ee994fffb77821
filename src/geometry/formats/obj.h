/* Wavefront OBJ meshes and their MTL libraries. */
#pragma once

#include "base/names.h"
#include "geometry/formats/tinyobj.h"
#include "geometry/mesh.h"
#include "geometry/strands.h"

/* OBJ has no widths. A file that has this comment keeps them where other readers see a
 * weight, which they ignore. */
#define KR_OBJ_WIDTHS_MARK "# keratin: the fourth number of a vertex is its width"

typedef struct kr_obj {
    kr_mesh mesh;
    KR_ARRAY(const char *) slot_names; /* from `usemtl`; "" for faces before the first */
    kr_names slots;
    KR_ARRAY(const char *) libraries; /* the text after each `mtllib` */
} kr_obj;

/* Faces go to `obj` and lines to `strands`. Either may be NULL. */
kr_status kr_obj_read(const char *path, const kr_options *options, kr_arena *arena, kr_obj *obj,
                      kr_strands *strands, kr_error *error);

/* Materials by name, with their textures' paths resolved. Zero is empty. */
typedef struct kr_mtl_library {
    KR_ARRAY(kr_mtl) materials;
    kr_names names;
    KR_ARRAY(const char *) files; /* even those that are missing */
} kr_mtl_library;

/* Reads the libraries that the OBJ file at `path` names. A missing one is a warning. */
kr_status kr_mtl_read(const char *path, const kr_obj *obj, const kr_options *options,
                      kr_arena *arena, kr_mtl_library *library, kr_error *error);
