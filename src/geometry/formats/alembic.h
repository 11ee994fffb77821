/* Alembic's curves and polygon meshes, at one moment, each placed by the transforms above it. */
#pragma once

#include "geometry/formats/contents.h"
#include "geometry/formats/ogawa.h"

kr_status kr_alembic_read(const kr_request *request, kr_contents *contents);

/* For the files that implement it: an object that is visible and chosen. */
typedef struct kr_abc_shape {
    const char *path;
    kr_abc_node object, geometry;
    kr_abc_node holder; /* the schema of the nearest transform, where Maya puts attributes */
    kr_transform transform;
    bool is_subdivided;
} kr_abc_shape;

typedef KR_ARRAY(kr_abc_shape) kr_abc_shapes;

typedef struct kr_alembic {
    kr_archive archive;
    const kr_request *request;
    kr_arena scratch;
    kr_abc_shapes curves, meshes;
} kr_alembic;

kr_status kr_alembic_curves(kr_alembic *file, kr_contents *contents);
kr_status kr_alembic_meshes(kr_alembic *file, kr_obj *obj);
