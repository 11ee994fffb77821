/* Prefetching the indices of the triangles that were hit, and then their vertices. The steps must
 * be inlined, because GCC removes a call to a function that only prefetches. */
#include "world/prefetch.h"

/* A mesh with fewer triangles than this is likely to be in the cache already. */
enum { MIN_TRIANGLES = 1024 };

static bool is_large_mesh(const kr_shape *shape) {
    return shape->kind == KR_SHAPE_MESH && shape->mesh.triangle_count >= MIN_TRIANGLES;
}

/* Returns a mesh's indices of UVs if a texture may read them, and otherwise NULL. */
static const kr_triangle *needed_uv_indices(const kr_instance *instance) {
    return instance->traits & KR_IS_TEXTURED ? instance->shape->mesh.uv_indices : NULL;
}

KR_INLINE void prefetch_indices(const kr_instance *instance, size_t triangle) {
    const kr_mesh *mesh = &instance->shape->mesh;
    const kr_triangle *uv_indices = needed_uv_indices(instance);
    __builtin_prefetch(&mesh->triangles[triangle]);
    if (mesh->normal_indices)
        __builtin_prefetch(&mesh->normal_indices[triangle]);
    if (uv_indices)
        __builtin_prefetch(&uv_indices[triangle]);
}

KR_INLINE void prefetch_vertices(const kr_instance *instance, size_t triangle) {
    const kr_mesh *mesh = &instance->shape->mesh;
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

void kr_prefetch_interactions(const kr_world *world, kr_mask lanes,
                              const kr_hit *const hits[KR_LANES]) {
    if (world->triangle_count < MIN_TRIANGLES)
        return;
    const kr_instance *instances = world->instances.items;
    kr_mask on_large_mesh = 0;
    KR_FOR_LANES (lane, lanes)
        on_large_mesh |= kr_lane_if(is_large_mesh(instances[hits[lane]->id.instance].shape), lane);
    KR_FOR_LANES (lane, on_large_mesh)
        prefetch_indices(&instances[hits[lane]->id.instance], hits[lane]->id.primitive);
    KR_FOR_LANES (lane, on_large_mesh)
        prefetch_vertices(&instances[hits[lane]->id.instance], hits[lane]->id.primitive);
}
