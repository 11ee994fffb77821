/* Reading and changing a picture's metadata, one item at a time. */
#pragma once

#include "image/picture.h"

/* "" or 0 if it is absent, or of the other kind. */
const char *kr_attribute_text(const kr_picture *picture, const char *name);
int kr_attribute_number(const kr_picture *picture, const char *name);

/* Adds or replaces an item, whose strings must last as long as `arena`. */
kr_status kr_attribute_set(kr_picture *picture, kr_attribute item, kr_arena *arena,
                           kr_error *error);
void kr_attribute_remove(kr_picture *picture, const char *name);
