/* Choosing the reader for a file of strands or polygons. */
#include "geometry/formats/geometry_file.h"

#include "base/decimal.h"
#include "base/file_format.h"
#include "geometry/formats/alembic.h"
#include "geometry/formats/ply.h"
#include "geometry/formats/strand_file.h"

bool kr_is_geometry_file(const char *path) {
    return kr_is_strand_file(path) || kr_path_has_extension(path, ".abc") ||
           kr_path_has_extension(path, ".obj") || kr_path_has_extension(path, ".ply");
}

/* Calls the reader that the file's extension names. */
static kr_status read_by_extension(const kr_geometry_request *r, kr_geometry_file *contents) {
    const kr_alembic_selection *chosen = &r->selection;
    if (kr_path_has_extension(r->path, ".abc"))
        return kr_alembic_read(r, contents);
    if (chosen->object || !isnan(chosen->frame) || !isnan(chosen->fps) || chosen->group >= 0)
        return kr_fail(r->error, r->path,
                       "only an Alembic file has objects, groups and frames to choose from");
    if (kr_path_has_extension(r->path, ".obj"))
        return kr_obj_read(r->path, r->options, r->progress, r->arena,
                           r->wants & KR_WANT_MESH ? &contents->polygons : NULL,
                           r->wants & KR_WANT_STRANDS ? &contents->strands : NULL, r->error);
    if (kr_path_has_extension(r->path, ".ply"))
        return kr_ply_read(r, contents);
    if (!(r->wants & KR_WANT_STRANDS))
        return kr_fail(r->error, r->path, "%s",
                       kr_is_strand_file(r->path)
                           ? "this format holds strands, not a mesh"
                           : "unknown mesh format: the name must end in .obj, .abc or .ply");
    if (!kr_is_strand_file(r->path))
        return kr_fail(r->error, r->path,
                       "unknown strand format: the name must end in " KR_GEOMETRY_EXTENSIONS);
    return kr_strand_file_read(r->path, r->progress, r->arena, &contents->strands, r->error);
}

kr_status kr_geometry_file_read(const kr_geometry_request *request, kr_geometry_file *contents) {
    *contents = (kr_geometry_file){.frames = {NAN, NAN}, .fps = NAN};
    locale_t callers_locale = kr_decimal_begin();
    kr_status status = read_by_extension(request, contents);
    kr_decimal_end(callers_locale);
    unsigned reads = (request->wants & KR_WANT_STRANDS ? KR_READS_STRANDS : 0U) |
                     (request->wants & KR_WANT_MESH ? KR_READS_MESH : 0U);
    if (status == KR_ERROR_INPUT && reads)
        KR_TRY(kr_file_refuse_foreign(request->path, reads, request->error));
    return status;
}
