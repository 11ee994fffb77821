/* Recognising files in formats that keratin does not read, so that the error can name the format.
 */
#pragma once

#include "base/error.h"

/* What a caller is prepared to read from a file. The values are bits, which may be combined. */
enum {
    KR_READS_JSON = 1,      /* a scene or a material */
    KR_READS_MATERIALX = 2, /* a material */
    KR_READS_STRANDS = 4,
    KR_READS_MESH = 8,
    KR_READS_IMAGE = 16,
    KR_READS_IMPORT = 32, /* glTF or USD */
    /* A groom, a mesh or a material can be rendered in place of a scene. */
    KR_READS_SCENE =
        KR_READS_JSON | KR_READS_IMPORT | KR_READS_MATERIALX | KR_READS_STRANDS | KR_READS_MESH
};

/* Fails if the file is in a known format that is not among `reads`, or if it is in one of those but
 * has the wrong extension. The message says what the file is, what is read in this place, and what
 * to do. The file is recognised by its first bytes, or else by its extension.
 *
 * It succeeds, and leaves `error` as it is, if the file is unreadable or is not recognised. A
 * binary file may start with any bytes by chance, so a reader of binary formats calls this only
 * after it has failed. */
kr_status kr_file_refuse_foreign(const char *path, unsigned reads, kr_error *error);

/* Fails, and names the format, if the contents of a stream are in a known format other than JSON.
 * The `size` bytes must be followed by a zero byte. `name` stands for the stream in the message. */
kr_status kr_stream_refuse_foreign(const char *name, const char *bytes, size_t size,
                                   kr_error *error);
