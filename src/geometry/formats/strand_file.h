/* Reading the formats that hold only strands, and writing strands. Each format that is read has a
 * source file, and a row in strand_file.c. */
#pragma once

#include "base/progress.h"
#include "geometry/formats/bytes.h"
#include "geometry/strands.h"

/* The size of the largest binary geometry file that is read. */
#define KR_MAX_BINARY_BYTES ((size_t)16 << 30)

/* The size of the largest text geometry file that is read. */
#define KR_MAX_TEXT_BYTES ((size_t)4 << 30)

/* The flags of a .hair file: which arrays it has. */
enum {
    KR_HAIR_SEGMENTS = 1,
    KR_HAIR_POINTS = 2,
    KR_HAIR_THICKNESS = 4,
    KR_HAIR_TRANSPARENCY = 8,
    KR_HAIR_COLORS = 16
};

/* Whether the path has the extension of a format that holds only strands. */
bool kr_is_strand_file(const char *path);

/* Reads and validates a file of strands. Its extension chooses the format. `progress` is polled,
 * and may be NULL. */
kr_status kr_strand_file_read(const char *path, kr_progress *progress, kr_arena *arena,
                              kr_strands *strands, kr_error *error);

/* Parses the bytes of a file, which it may rewrite. `path` is for messages. Only the text formats
 * are slow enough to poll `progress`. */
typedef kr_status kr_strand_parser(const char *path, kr_bytes file, kr_progress *progress,
                                   kr_arena *arena, kr_strands *strands, kr_error *error);

/* The parsers of Cem Yuksel's .hair, of TressFX's .tfx in any version and in its text version, of
 * USC-HairSalon's .data and of Mitsuba's curve text. */
kr_strand_parser kr_hair_parse, kr_tfx_parse, kr_tfx_parse_text, kr_usc_parse, kr_mitsuba_parse;

/* Converts a TressFX UV. TressFX follows Direct3D, where v = 0 is the top of an image, but here it
 * is the bottom. */
static inline kr_uv kr_tfx_uv(float u, float v) {
    return (kr_uv){u, 1 - v};
}

/* Writes polylines as .hair, .obj, .ply or Mitsuba's .txt, with a warning for what that cannot
 * hold. */
kr_status kr_strand_file_write(const char *path, const kr_strands *strands,
                               const kr_options *options, kr_error *error);

/* Fails if kr_strand_file_write would refuse the extension or could not write the path, so that
 * this is found before any work is done. */
kr_status kr_strand_file_check_output(const char *path, kr_error *error);
