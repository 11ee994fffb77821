/* The shells of a mesh: its sets of triangles that edges connect. A closed shell has an inside,
 * whichever way its file wound the triangles or pointed their normals. */
#pragma once

#include "geometry/mesh.h"

enum { KR_SHELL_EXTREMES = 6 };

typedef struct kr_shell {
    /* It encloses a volume. Holes that are small beside its area, such as a head's neck, do not
     * count against that. */
    bool is_closed;
    bool faces_inward; /* it is closed, and by the file's normals most of its area faces inward */
    size_t triangle;   /* any one of its triangles */
    /* Its corners of least and greatest x, y and z, as indices of positions. */
    uint32_t extremes[KR_SHELL_EXTREMES];
} kr_shell;

typedef struct kr_shells {
    KR_ARRAY(kr_shell) list;
    uint32_t *of_triangle; /* each triangle's index in the list */
    bool *is_wound_inward; /* for each triangle of a closed shell: clockwise, seen from outside */
} kr_shells;

kr_status kr_shells_find(const kr_mesh *mesh, kr_arena *arena, kr_shells *shells, kr_error *error);
