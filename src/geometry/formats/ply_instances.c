/* Lists of transforms in PLY. The property "mRC" is row R and column C of a 3 x 4 matrix. */
#include "geometry/formats/ply_geometry.h"
#include "geometry/formats/strand_file.h"

/* In the order of the numbers of a kr_transform. */
static const char *const NAMES[] = {"m00", "m10", "m20", "m01", "m11", "m21",
                                    "m02", "m12", "m22", "m03", "m13", "m23"};
_Static_assert(sizeof(kr_transform) == KR_COUNT(NAMES) * sizeof(double),
               "one name for each number");

static kr_status read_transforms(const char *path, kr_arena *scratch, kr_arena *arena,
                                 kr_transform **transforms, size_t *count, kr_error *error) {
    kr_bytes file;
    kr_ply ply;
    KR_TRY(kr_file_read(path, KR_MAX_BINARY_BYTES, scratch, &file, error));
    KR_TRY(kr_ply_parse(path, file, NULL, scratch, &ply, error));
    const kr_ply_element *rows = kr_ply_element_named(&ply, "instance");
    for (size_t k = 0; k < KR_COUNT(NAMES); k++)
        if (!kr_ply_find_scalar(rows, NAMES[k]) || !rows->row_count)
            return kr_fail(error, path,
                           "it has no element \"instance\" with the properties m00 to m23");
    *count = rows->row_count;
    KR_TRY(KR_ALLOC(arena, *transforms, *count, error));
    for (size_t k = 0; k < KR_COUNT(NAMES); k++) {
        const kr_ply_property *property = kr_ply_find_scalar(rows, NAMES[k]);
        for (size_t i = 0; i < *count; i++)
            ((double *)&(*transforms)[i])[k] = kr_ply_value(property, i);
    }
    return KR_OK;
}

kr_status kr_ply_read_transforms(const char *path, kr_arena *arena, kr_transform **transforms,
                                 size_t *count, kr_error *error) {
    kr_arena scratch = {0};
    kr_status status = read_transforms(path, &scratch, arena, transforms, count, error);
    kr_arena_free(&scratch);
    return status;
}

void kr_ply_write_transforms(FILE *stream, const kr_transform *transforms, size_t count) {
    fprintf(stream, "ply\nformat binary_little_endian 1.0\nelement instance %zu\n", count);
    for (size_t k = 0; k < KR_COUNT(NAMES); k++)
        fprintf(stream, "property double %s\n", NAMES[k]);
    fputs("end_header\n", stream);
    fwrite(transforms, sizeof *transforms, count, stream);
}
