/* Results of tests as JUnit XML, which CI servers read. */
#pragma once

#include "cli/cli.h"

typedef enum verdict { PASSED, FAILED, BROKEN } verdict;

typedef struct outcome {
    const char *name;
    verdict verdict;
    double seconds;
    char *details; /* from malloc; may be NULL */
} outcome;

/* Writes well-formed XML whatever the names hold, with no absolute path in the details. */
kr_status junit_write(const char *suite, const outcome *outcomes, int count, const char *path,
                      kr_error *error);
