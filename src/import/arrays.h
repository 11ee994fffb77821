/* The importer for arrays: a program's own, and those of an imported file. Each function makes an
 * attachment, which holds a checked copy of the arrays. The caller must release its `memory`, even
 * after a failure. */
#pragma once

#include "geometry/arrays.h"
#include "image/picture.h"
#include "image/texture_source.h"
#include "schema/attachment.h"

#include <keratin/arrays.h>

/* The types of attachment, with what their data is. */
extern const kr_type kr_type_strand_arrays;    /* kr_strands */
extern const kr_type kr_type_mesh_arrays;      /* kr_polygon_mesh */
extern const kr_type kr_type_transform_arrays; /* kr_transform_list */

/* Imports strands. */
kr_status kr_import_strand_arrays(const kr_strand_arrays *arrays, kr_attachment *attachment,
                                  kr_error *error);

/* Imports a polygon mesh. */
kr_status kr_import_mesh_arrays(const kr_mesh_arrays *arrays, kr_attachment *attachment,
                                kr_error *error);

/* Imports the RGBA of a picture as a texture's kr_memory_image. */
kr_status kr_import_pixel_array(const kr_picture *picture, kr_attachment *attachment,
                                kr_error *error);

/* Imports strands, or a polygon mesh, from an importer's arrays. */
kr_status kr_import_strands_source(const kr_strands_source *source, kr_attachment *attachment,
                                   kr_error *error);
kr_status kr_import_mesh_source(const kr_mesh_source *source, kr_attachment *attachment,
                                kr_error *error);

/* Imports the transforms of an instance's copies. */
kr_status kr_import_transforms(const kr_transform *transforms, size_t count,
                               kr_attachment *attachment, kr_error *error);

/* Imports an embedded image file, or the tiles of a UDIM set. Each has only its `file`, its `name`
 * and, if it is a tile, its `udim`. */
kr_status kr_import_image_files(const kr_memory_image *files, size_t count,
                                kr_attachment *attachment, kr_error *error);
