/* A root table, and all that it leads to, written out for people and for editors. */
#pragma once

#include "schema/param.h"

#include <stdio.h>

/* Markdown: a heading and a table of keys for each kind of object. */
void kr_table_write_reference(const kr_table *root, FILE *stream);

/* JSON Schema, draft 7. The caller deletes it. NULL if memory runs out. */
cJSON *kr_table_json_schema(const kr_table *root);
