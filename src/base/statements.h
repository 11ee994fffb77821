/* The lines of a text format, made regular. tinyobjloader, above all, misreads in silence what it
 * does not expect. */
#pragma once

#include "base/file.h"

typedef struct kr_statements {
    const char *path;
    char *cursor; /* the text is rewritten in place */
    int line, next_line;
    char *keyword;   /* of the current statement, whose rest follows it after one space */
    char *arguments; /* that rest */
} kr_statements;

kr_statements kr_statements_start(const char *path, kr_bytes text);

/* Moves to the next statement: continued lines joined, comment and outer spaces removed. */
bool kr_statements_next(kr_statements *statements);

/* Compares the keyword in any letter case. On a match it is respelt as `keyword`. */
bool kr_statement_is(kr_statements *statements, const char *keyword);

/* The arguments must be plain decimal numbers that fit a float, at least `least` of them. */
kr_status kr_statement_check_numbers(const kr_statements *statements, int least, int *count,
                                     kr_error *error);

/* Likewise for `words`, a part of the statement, whose first `most` numbers are stored. */
kr_status kr_statement_read_numbers(const kr_statements *statements, const char *words, int most,
                                    float *values, int *count, kr_error *error);
