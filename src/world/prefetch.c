/* Prefetching the indices of the triangles that were hit, and then their vertices. */
#include "world/prefetch.h"

/* A mesh with fewer triangles than this is likely to be in the cache already. */
enum { MIN_TRIANGLES = 1024 };

/* Returns the mesh that was hit, or NULL if it is small or the shape is not a mesh. */
static const kr_mesh *large_mesh(const kr_instance *instance) {
    const kr_shape *shape = instance->shape;
    return shape->kind == KR_SHAPE_MESH && shape->mesh.triangle_count >= MIN_TRIANGLES
               ? &shape->mesh
               : NULL;
}

/* Returns a mesh's indices of UVs if a texture may read them, and otherwise NULL. */
static const kr_triangle *needed_uv_indices(const kr_instance *instance) {
    return instance->traits & KR_IS_TEXTURED ? instance->shape->mesh.uv_indices : NULL;
}

static void prefetch_indices(const kr_instance *instance, const kr_mesh *mesh, size_t triangle) {
    const kr_triangle *uv_indices = needed_uv_indices(instance);
    __builtin_prefetch(&mesh->triangles[triangle]);
    if (mesh->normal_indices)
        __builtin_prefetch(&mesh->normal_indices[triangle]);
    if (uv_indices)
        __builtin_prefetch(&uv_indices[triangle]);
}

static void prefetch_vertices(const kr_instance *instance, const kr_mesh *mesh, size_t triangle) {
    const uint32_t *normals = kr_triangle_corners(mesh->normal_indices, triangle),
                   *uvs = kr_triangle_corners(needed_uv_indices(instance), triangle);
    for (int i = 0; i < 3; i++) {
        __builtin_prefetch(&mesh->positions[mesh->triangles[triangle].corner[i]]);
        if (normals)
            __builtin_prefetch(&mesh->normals[normals[i]]);
        if (uvs)
            __builtin_prefetch(&mesh->uvs[uvs[i]]);
    }
}

void kr_prefetch_interactions(const kr_world *world, const kr_hit *const *hits, int count) {
    bool has_large_mesh = false;
    for (int i = 0; i < count; i++) {
        const kr_instance *instance = &world->instances.items[hits[i]->id.instance];
        const kr_mesh *mesh = large_mesh(instance);
        if (mesh)
            prefetch_indices(instance, mesh, hits[i]->id.primitive);
        has_large_mesh |= mesh != NULL;
    }
    for (int i = 0; i < count && has_large_mesh; i++) {
        const kr_instance *instance = &world->instances.items[hits[i]->id.instance];
        const kr_mesh *mesh = large_mesh(instance);
        if (mesh)
            prefetch_vertices(instance, mesh, hits[i]->id.primitive);
    }
}
