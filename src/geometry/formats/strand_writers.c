/* Writing strands. Each file is made in memory, and then replaces the old one in one step. */
#include "geometry/formats/obj.h"
#include "geometry/formats/ply.h"
#include "geometry/formats/strand_file.h"

#include <stdio.h>

/* Point `i`, with the strands' origin added to its position. */
static kr_float4 placed_point(const kr_strands *strands, size_t i) {
    kr_float4 point = kr_narrow(kr_dstep(strands->origin, kr_widen(strands->points[i]), 1));
    point[3] = strands->points[i][3];
    return point;
}

/* Writes a little-endian integer of `size` bytes. */
static void put_integer(FILE *stream, size_t value, int size) {
    for (int i = 0; i < size; i++)
        putc_unlocked((int)(value >> 8 * i & 0xff), stream);
}

/* Writes the first `count` lanes as little-endian floats. */
static void put_floats(FILE *stream, kr_float4 values, int count) {
    for (int i = 0; i < count; i++)
        put_integer(stream, ((kr_uint4)values)[i], 4);
}

/* Writes Cem Yuksel's .hair format, whose layout hair.c describes. */
static void write_hair(FILE *stream, const kr_strands *strands) {
    static const char note[88] = "Written by keratin. Thickness is the diameter.";
    fputs("HAIR", stream);
    put_integer(stream, strands->count, 4);
    put_integer(stream, strands->point_count, 4);
    put_integer(stream,
                KR_HAIR_SEGMENTS | KR_HAIR_POINTS | (strands->has_widths ? KR_HAIR_THICKNESS : 0) |
                    (strands->colors ? KR_HAIR_COLORS : 0),
                4);
    put_integer(stream, 0, 4); /* the default number of segments, which the array overrides */
    put_floats(stream, (kr_float4){strands->points[0][3]}, 2); /* thickness, and no transparency */
    put_floats(stream, strands->has_colors ? strands->color : kr_splat(0.5F), 3);
    fwrite(note, 1, sizeof note, stream);
    for (size_t s = 0; s < strands->count; s++)
        put_integer(stream, strands->first[s + 1] - strands->first[s] - 1, 2);
    for (size_t i = 0; i < strands->point_count; i++)
        put_floats(stream, placed_point(strands, i), 3);
    for (size_t i = 0; strands->has_widths && i < strands->point_count; i++)
        put_floats(stream, kr_splat(strands->points[i][3]), 1);
    for (size_t i = 0; strands->colors && i < strands->point_count; i++)
        put_floats(stream, kr_unpack(strands->colors[i]), 3);
}

/* Writes each strand as an `l` statement. Nine significant digits give back the same float. */
static void write_obj(FILE *stream, const kr_strands *strands) {
    if (strands->has_widths)
        fputs(KR_OBJ_WIDTHS_MARK "\n", stream);
    for (size_t s = 0; s < strands->count; s++) {
        for (size_t i = strands->first[s]; i < strands->first[s + 1]; i++) {
            kr_float4 p = placed_point(strands, i);
            fprintf(stream, "v %.9g %.9g %.9g", p[0], p[1], p[2]);
            if (strands->has_widths)
                fprintf(stream, " %.9g", p[3]);
            fputc('\n', stream);
        }
        if (strands->root_uvs)
            fprintf(stream, "vt %.9g %.9g\n", strands->root_uvs[s].u, strands->root_uvs[s].v);
        fputc('l', stream);
        for (size_t i = strands->first[s]; i < strands->first[s + 1]; i++) {
            fprintf(stream, " %zu", i + 1);
            if (strands->root_uvs)
                fprintf(stream, "/%zu", s + 1);
        }
        fputc('\n', stream);
    }
}

/* Writes Mitsuba's curve text. Strands without widths get that of human hair. */
static void write_mitsuba(FILE *stream, const kr_strands *strands) {
    float radius = (float)(KR_HAIR_WIDTH_METERS / kr_strands_statistics(strands).unit.meters / 2);
    for (size_t s = 0; s < strands->count; s++) {
        for (size_t i = strands->first[s]; i < strands->first[s + 1]; i++) {
            kr_float4 p = placed_point(strands, i);
            fprintf(stream, "%.9g %.9g %.9g %.9g\n", p[0], p[1], p[2],
                    strands->has_widths ? p[3] / 2 : radius);
        }
        fputc('\n', stream);
    }
}

/* One format that can be written, and what it can hold. */
typedef struct format {
    const char *extension;
    void (*write)(FILE *stream, const kr_strands *strands);
    size_t max_points; /* in a strand */
    bool holds_colors, holds_uvs, needs_widths;
} format;

static const format formats[] = {
    {".hair", write_hair, 1 << 16, .holds_colors = true},
    {".obj", write_obj, SIZE_MAX, .holds_uvs = true},
    {".ply", kr_ply_write_strands, SIZE_MAX, .holds_colors = true, .holds_uvs = true},
    {".txt", write_mitsuba, SIZE_MAX, .needs_widths = true}};

static kr_status find_format(const char *path, const format **chosen, kr_error *error) {
    for (*chosen = formats; *chosen != formats + KR_COUNT(formats); ++*chosen)
        if (kr_path_has_extension(path, (*chosen)->extension))
            return KR_OK;
    return kr_fail(error, path,
                   "a groom's name must end in .hair, .obj, .ply or .txt (Mitsuba's curves)");
}

kr_status kr_strand_file_check_output(const char *path, kr_error *error) {
    const format *chosen = NULL;
    KR_TRY(find_format(path, &chosen, error));
    return kr_file_check_writable(path, error);
}

/* Refuses strands that the format cannot hold, and warns of attributes that it loses or invents. */
static kr_status check_fit(const char *path, const format *f, const kr_strands *strands,
                           const kr_options *options, kr_error *error) {
    if (strands->count == 0)
        return kr_fail(error, path, "there are no strands to write");
    if (kr_strands_max_points(strands) > f->max_points)
        return kr_fail(error, path, "a strand has %zu points, and this format holds %zu",
                       kr_strands_max_points(strands), f->max_points);
    if (strands->colors && !f->holds_colors)
        kr_warn(options, "%s: this format has no colours, so they are left out", path);
    if (strands->root_uvs && !f->holds_uvs)
        kr_warn(options, "%s: this format has no root UVs, so they are left out", path);
    if (!strands->has_widths && f->needs_widths)
        kr_warn(options, "%s: the strands have no width; writing 80 micrometres, as if in %s", path,
                kr_strands_statistics(strands).unit.name);
    return KR_OK;
}

/* The context of `write_strands`. */
typedef struct writing {
    const format *format;
    const kr_strands *strands;
} writing;

static void write_strands(FILE *stream, const void *context) {
    const writing *w = context;
    w->format->write(stream, w->strands);
}

kr_status kr_strand_file_write(const char *path, const kr_strands *strands,
                               const kr_options *options, kr_error *error) {
    const format *chosen = NULL;
    KR_TRY(find_format(path, &chosen, error));
    KR_TRY(check_fit(path, chosen, strands, options, error));
    return kr_file_write_stream(path, write_strands, &(writing){chosen, strands}, error);
}
