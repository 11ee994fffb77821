#include "integrator/boundary.h"

enum { MAX_GATHERED = 16 };

static bool share_a_corner(const kr_mesh *mesh, size_t a, size_t b) {
    for (int i = 0; i < 9; i++) {
        kr_vec3 apart = kr_mesh_corner(mesh, a, i / 3) - kr_mesh_corner(mesh, b, i % 3);
        if (kr_dot(apart, apart) == 0)
            return true;
    }
    return false;
}

/* A neighbour across an edge, or a triangle that the file has twice, is the same face. */
static bool is_known(const kr_boundary *boundary, const kr_interaction *face) {
    for (const kr_interaction *f = boundary->faces; f < boundary->faces + boundary->count; f++)
        if (f->placement == face->placement && kr_is_entering(f) == kr_is_entering(face) &&
            share_a_corner(&f->placement->shape->mesh, f->piece.primitive, face->piece.primitive))
            return true;
    return false;
}

/* The most by which any triangle's plane is blurred. */
static float largest_error(const kr_world *world) {
    const kr_box *box = &world->object_bounds;
    return 4 * KR_ROUNDING *
           kr_max3(kr_max4(kr_abs4(kr_narrow(box->low)), kr_abs4(kr_narrow(box->high))));
}

/* Only from a common origin do rays start clear of all the faces, on either side. */
static void unite(kr_boundary *boundary, kr_vec3 origin, kr_interaction *at) {
    at->origin = origin;
    at->boundary = boundary;
    for (int i = 0; i < boundary->count; i++) {
        boundary->faces[i].point.position = at->point.position;
        boundary->faces[i].origin = origin;
    }
}

void kr_boundary_find(const kr_accel *accel, const kr_world *world, const kr_ray *ray,
                      const kr_hit *hit, kr_interaction *at, kr_boundary *boundary) {
    boundary->faces[0] = *at;
    boundary->count = 1;
    if (at->placement->shape->kind != KR_SHAPE_MESH)
        return;
    kr_vec3 back = kr_is_entering(at) ? at->point.normal : -at->point.normal;
    float step = kr_dot(at->origin - at->point.position, back), margin = 0;
    float half = step + largest_error(world);
    kr_ray across = {
        {at->point.position + back * half, -back}, 2 * half, KR_NO_PIECE, false, ray->seed};
    kr_hit hits[MAX_GATHERED];
    size_t count = kr_accel_gather_triangles(accel, &across, hits, MAX_GATHERED);
    for (size_t i = 0; i < count && boundary->count < KR_MAX_FLUSH_FACES; i++) {
        if (kr_piece_equal(hits[i].piece, at->piece))
            continue;
        kr_interaction *face = &boundary->faces[boundary->count];
        float gap = fabsf(hits[i].distance - half);
        hits[i].distance = hit->distance;
        kr_interaction_at(world, ray, &hits[i], face);
        if (gap <= step + face->point.error && !is_known(boundary, face)) {
            boundary->count++;
            margin = kr_max(margin, 2 * face->point.error);
        }
    }
    if (boundary->count > 1)
        unite(boundary, at->origin + back * margin, at);
}
