/* Making users' names, which may be any bytes, fit for formats that must be UTF-8. */
#pragma once

#include "base/arena.h"

/* A copy of `text` as `kr_text_to_utf8` in keratin/common.h makes it, of whatever length. NULL if
 * `text` is, or if memory runs out. */
char *kr_utf8_copy(kr_arena *arena, const char *text);

/* Turns each ASCII control character, line breaks among them, into a question mark. */
void kr_replace_control_characters(char *text);
