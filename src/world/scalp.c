/* Taking strands' root UVs from the surface that they stand on. */
#include "geometry/closest_point.h"
#include "world/loader.h"

/* The search is in the scene's axes, about the scalp's centre, where floats are precise. */
static kr_status find_uvs(kr_loader *l, kr_object *source, kr_object *scalp, kr_arena *scratch) {
    const kr_object *surface = scalp->source;
    const bool is_sphere = surface->entry->kind == KR_OBJECT_SPHERE;
    kr_strands *strands = &source->given.strands;
    kr_mesh mesh;
    KR_TRY(is_sphere ? kr_mesh_sphere(&mesh, scratch, l->error)
                     : kr_mesh_copy(&surface->given.mesh, scratch, &mesh, l->error));
    KR_TRY(KR_ALLOC(&source->given.memory->arena, strands->root_uvs, strands->count, l->error));
    if (!mesh.triangle_count)
        return KR_OK;
    if (!mesh.uv_indices)
        return kr_fail_in(l->error, ("objects.%s.scalp", source->entry->name),
                          "\"%s\" has no UVs to give the strands", scalp->entry->name);
    const kr_dvec3 center =
        kr_transform_point(&scalp->after, kr_box_center(&surface->given.bounds));
    const kr_transform centered = kr_translation(kr_dscale(center, -1));
    const kr_transform own =
        is_sphere ? kr_sphere_transform(surface->params) : surface->params->transform;
    const kr_transform from_scalp =
        kr_transform_then(kr_transform_then(own, scalp->after), centered);
    const kr_transform from_strands =
        kr_transform_then(kr_transform_then(source->params->transform, source->after), centered);
    kr_mesh_transform(&mesh, &from_scalp);
    kr_closest_point_tree tree;
    KR_TRY(kr_closest_point_tree_build(&mesh, scratch, &tree, l->error));
    for (size_t i = 0; i < strands->count; i++) {
        if (strands->first[i] == strands->first[i + 1])
            continue;
        const kr_dvec3 root =
            kr_dstep(strands->origin, kr_widen(strands->points[strands->first[i]]), 1);
        const kr_mesh_location at =
            kr_closest_point(&tree, kr_narrow(kr_transform_point(&from_strands, root)));
        strands->root_uvs[i] = kr_mesh_uv(&mesh, at.triangle, at.weights);
    }
    return kr_progress_check(l->context.progress, 0, l->error);
}

kr_status kr_take_root_uvs_from_scalp(kr_loader *l, kr_object *source) {
    kr_object *scalp = kr_loader_object(l, source->params->scalp);
    KR_TRY(kr_load_given_geometry(l, scalp->source));
    kr_arena scratch = {0};
    kr_status status = find_uvs(l, source, scalp, &scratch);
    kr_arena_free(&scratch);
    return status;
}
