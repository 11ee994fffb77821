/* Cem Yuksel's .hair: a 128-byte header, then the arrays that its flags name, with no padding.
 * Thickness is read as the diameter. Transparency is ignored: writers leave it at any value. */
#include "geometry/formats/strand_file.h"

enum { HEADER_SIZE = 128 };

typedef struct header {
    size_t strands, points;
    uint32_t flags;
    size_t default_segments;
    float default_thickness;
    size_t points_at, thickness_at, colors_at; /* byte offsets */
} header;

static kr_status read_header(const char *path, kr_bytes file, header *h, kr_error *error) {
    if (file.size < HEADER_SIZE || strncasecmp(file.data, "HAIR", 4) != 0)
        return kr_fail(error, path, "not a .hair file: no 128-byte header that starts with HAIR");
    *h = (header){.strands = kr_bytes_u32(file, 4),
                  .points = kr_bytes_u32(file, 8),
                  .flags = kr_bytes_u32(file, 12),
                  .default_segments = kr_bytes_u32(file, 16),
                  .default_thickness = kr_bytes_f32(file, 20)};
    if (!(h->flags & KR_HAIR_POINTS))
        return kr_fail(error, path, "header: the flags say that there are no points");
    if (h->strands > h->points)
        return kr_fail(error, path, "header: %zu strands cannot share %zu points", h->strands,
                       h->points);
    h->points_at = HEADER_SIZE + (h->flags & KR_HAIR_SEGMENTS ? 2 * h->strands : 0);
    h->thickness_at = h->points_at + 12 * h->points;
    size_t further = (h->flags & KR_HAIR_THICKNESS ? 4U : 0) +
                     (h->flags & KR_HAIR_TRANSPARENCY ? 4U : 0) +
                     (h->flags & KR_HAIR_COLORS ? 12U : 0);
    size_t needed = h->thickness_at + further * h->points;
    h->colors_at = needed - 12 * h->points; /* the last array, if it is there */
    if (needed > file.size)
        return kr_fail(error, path, "truncated: %zu points need %zu bytes, and the file has %zu",
                       h->points, needed, file.size);
    return KR_OK;
}

static kr_status read_colors(kr_bytes file, const header *h, kr_arena *arena, kr_strands *strands,
                             kr_error *error) {
    strands->has_colors = true;
    strands->color = kr_bytes_vec3(file, 28);
    if (!(h->flags & KR_HAIR_COLORS))
        return KR_OK;
    KR_TRY(KR_ALLOC(arena, strands->colors, h->points, error));
    for (size_t i = 0; i < h->points; i++)
        strands->colors[i] = kr_pack(kr_bytes_vec3(file, h->colors_at + 12 * i));
    return KR_OK;
}

kr_status kr_hair_parse(const char *path, kr_bytes file, kr_arena *arena, kr_strands *strands,
                        kr_error *error) {
    header h;
    KR_TRY(read_header(path, file, &h, error));
    KR_TRY(kr_strands_alloc(strands, h.strands, h.points, path, arena, error));

    size_t total = 0;
    for (size_t i = 0; i < h.strands; i++) {
        total += 1 + (h.flags & KR_HAIR_SEGMENTS ? kr_bytes_u16(file, HEADER_SIZE + 2 * i)
                                                 : h.default_segments);
        strands->first[i + 1] = (uint32_t)total;
    }
    if (total != h.points)
        return kr_fail(error, path, "the strands have %zu points, but the header says %zu", total,
                       h.points);

    strands->has_widths = (h.flags & KR_HAIR_THICKNESS) || h.default_thickness != 0;
    for (size_t i = 0; i < h.points; i++) {
        strands->points[i] = kr_bytes_vec3(file, h.points_at + 12 * i);
        strands->points[i][3] = h.flags & KR_HAIR_THICKNESS
                                    ? kr_bytes_f32(file, h.thickness_at + 4 * i)
                                    : h.default_thickness;
    }
    return read_colors(file, &h, arena, strands, error);
}
