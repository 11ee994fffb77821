/* Writing Alembic files that no exporter at hand would write. */
#pragma once

#include "support/support.h"

/* `source` is JSON. A key that starts with "/" is an object, whose schema follows from its
 * properties. Any other is a compound, a string, or "NAME:TYPE EXTENT;METADATA" with a list of
 * numbers, or a list of such lists for frames 1, 2 and so on at 25 a second. The types are b
 * (byte), h (the bits of a half), i, f and d. A string "metadata" at the top is the archive's. */
void write_abc(const char *path, const char *source);
