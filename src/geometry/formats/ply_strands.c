/* Making strands from the elements of a PLY file. PLY has no curves, so each program has its own
 * way of saying which points belong together. */
#include "geometry/formats/ply_geometry.h"
#include "geometry/formats/point_runs.h"

#include <string.h>

const char *const kr_ply_basis_names[] = {"linear", "catmull_rom", "bspline", "bezier", NULL};

/* Points that are stored as doubles keep their precision far from the origin. */
static kr_status gather_points(kr_ply_reader *r, kr_strands_source *source) {
    static const char *const AXES[] = {"x", "y", "z", NULL};
    if (kr_ply_find_scalar(r->vertices, "x")->type != KR_PLY_DOUBLE)
        return kr_ply_gather(r, r->vertices, AXES, &source->points);
    double *points = NULL;
    KR_TRY(KR_ALLOC(&r->scratch, points, 3 * source->point_count, r->error));
    for (size_t axis = 0; axis < 3; axis++) {
        const kr_ply_property *property = kr_ply_find_scalar(r->vertices, AXES[axis]);
        for (size_t i = 0; i < source->point_count; i++)
            points[3 * i + axis] = kr_ply_value(property, i);
    }
    source->double_points = points;
    return KR_OK;
}

static kr_status find_basis(const kr_ply_reader *r, kr_basis *basis) {
    for (size_t i = 0; kr_ply_basis_names[i]; i++)
        if (!r->ply.basis || strcasecmp(r->ply.basis, kr_ply_basis_names[i]) == 0) {
            *basis = (kr_basis)i;
            return KR_OK;
        }
    return kr_fail(r->error, r->request->path,
                   "the basis \"%.60s\" is not linear, catmull_rom, bspline or bezier",
                   r->ply.basis);
}

static kr_status gather_widths(kr_ply_reader *r, kr_strands_source *source) {
    KR_TRY(KR_PLY_GATHER(r, r->vertices, &source->widths, "width"));
    KR_TRY(KR_PLY_GATHER(r, r->vertices, &source->widths, "thickness"));
    if (source->widths)
        return KR_OK;
    KR_TRY(KR_PLY_GATHER(r, r->vertices, &source->widths, "radius"));
    for (size_t i = 0; source->widths && i < source->point_count; i++)
        ((float *)source->widths)[i] *= 2;
    return KR_OK;
}

/* Replaces an array of items of `size` bytes, which may be NULL, with those that `chains` lists. */
static kr_status reorder(kr_ply_reader *r, const kr_point_runs *chains, size_t size,
                         const void **items) {
    char *ordered = NULL;
    if (!*items)
        return KR_OK;
    KR_TRY(KR_ALLOC(&r->scratch, ordered, chains->point_count * size, r->error));
    for (size_t i = 0; i < chains->point_count; i++)
        memcpy(ordered + i * size, (const char *)*items + chains->order[i] * size, size);
    *items = ordered;
    return KR_OK;
}

/* Open3D's line sets, and Blender's loose edges, have a row for each segment. */
static kr_status chain_edges(kr_ply_reader *r, const kr_ply_element *edges,
                             kr_strands_source *source, kr_point_runs *runs) {
    const uint32_t *from = NULL, *to = NULL;
    KR_TRY(kr_ply_gather_integers(r, kr_ply_find_scalar(edges, "vertex1"), 0, &from));
    KR_TRY(kr_ply_gather_integers(r, kr_ply_find_scalar(edges, "vertex2"), 0, &to));
    if (!from || !to)
        return kr_fail(r->error, r->request->path, "its edges need vertex1 and vertex2");
    KR_TRY(kr_runs_from_edges(from, to, edges->row_count, runs));
    source->point_count = runs->point_count;
    KR_TRY(reorder(r, runs, 3 * sizeof(float), (const void **)&source->points));
    KR_TRY(reorder(r, runs, 3 * sizeof(double), (const void **)&source->double_points));
    KR_TRY(reorder(r, runs, sizeof(float), (const void **)&source->widths));
    return reorder(r, runs, 3 * sizeof(float), (const void **)&source->colors);
}

/* Divides the points of a file that has no element "strand". */
static kr_status divide_points(kr_ply_reader *r, kr_strands_source *source) {
    const kr_ply_element *edges = kr_ply_element_named(&r->ply, "edge");
    const size_t each = r->request->points_per_strand;
    kr_point_runs runs = {r->request->path, &r->scratch, r->error,
                          .point_count = source->point_count};
    const float *ids = NULL, *positions = source->points;
    KR_TRY(KR_PLY_GATHER(r, r->vertices, &ids, "strand_id"));
    KR_TRY(KR_PLY_GATHER(r, r->vertices, &ids, "curve_id"));
    if (each && source->point_count % each)
        return kr_fail(r->error, runs.path, "its %zu points do not divide into strands of %zu",
                       source->point_count, each);
    if (each) {
        runs.count = source->point_count / each;
    } else if (edges && edges->row_count) {
        KR_TRY(chain_edges(r, edges, source, &runs));
    } else if (ids) {
        KR_TRY(kr_runs_from_labels(ids, 1, &runs));
    } else {
        KR_TRY(KR_PLY_GATHER(r, r->vertices, &positions, "x", "y", "z"));
        KR_TRY(kr_runs_from_gaps((const kr_packed3 *)positions, source->colors, &runs));
    }
    source->strand_count = runs.count;
    source->counts = runs.lengths;
    return KR_OK;
}

kr_status kr_ply_make_strands(kr_ply_reader *r, kr_strands *strands) {
    const kr_ply_element *rows = kr_ply_element_named(&r->ply, "strand");
    kr_strands_source source = {.point_count = r->vertices->row_count};
    if (!source.point_count || (rows && !rows->row_count))
        return kr_fail(r->error, r->request->path, "it has no strands or faces");
    KR_TRY(find_basis(r, &source.basis));
    KR_TRY(gather_points(r, &source));
    KR_TRY(gather_widths(r, &source));
    KR_TRY(kr_ply_gather_colors(r, r->vertices, &source.colors));
    if (rows) {
        source.strand_count = rows->row_count;
        KR_TRY(kr_ply_gather_integers(r, kr_ply_find_scalar(rows, "nsegs"), 1, &source.counts));
        KR_TRY(kr_ply_gather_uvs(r, rows, &source.root_uvs));
    } else {
        KR_TRY(divide_points(r, &source));
    }
    return kr_strands_from_arrays(&source, r->request->path, r->request->arena, strands, r->error);
}
