/* Polygons as a reader gathers them, and the mesh that they become. */
#pragma once

#include "geometry/formats/obj.h"
#include "geometry/polygon.h"

enum { KR_POSITION, KR_UV, KR_NORMAL, KR_CORNER_KINDS };
enum { KR_MAX_MESH_CORNERS = 1 << 30 };

typedef struct kr_corner {
    uint32_t index[KR_CORNER_KINDS]; /* from 0, or KR_NO_INDEX */
} kr_corner;

typedef struct kr_face {
    size_t first_corner;
    uint32_t corner_count, slot;
    uint32_t group; /* for smoothing; 0 is flat */
    int line;       /* for messages */
} kr_face;

/* Set the first four fields, and free `scratch` afterwards. */
typedef struct kr_faces {
    const char *path;
    kr_obj *obj;
    kr_arena *arena;
    kr_error *error;
    kr_arena scratch; /* owns the faces and corners */
    KR_ARRAY(kr_packed3) positions, normals;
    KR_ARRAY(kr_uv) uvs;
    KR_ARRAY(kr_face) faces;
    KR_ARRAY(kr_corner) corners;
} kr_faces;

size_t kr_faces_count(const kr_faces *faces, int kind);
kr_status kr_faces_add_value(kr_faces *faces, int kind, kr_vec3 value);

/* Adds a slot if the material has none yet. */
kr_status kr_faces_find_slot(kr_faces *faces, const char *material, uint32_t *slot);

/* Refuses an index that is too large. `has` says which attributes every corner has. */
kr_status kr_faces_check(const kr_faces *faces, const kr_face *face, bool has[KR_CORNER_KINDS]);

const char *kr_corner_kind_name(int kind);

/* Fills the obj's mesh. Faces of under three corners are left out. */
kr_status kr_faces_finish(kr_faces *faces);
