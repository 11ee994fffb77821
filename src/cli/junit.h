/* Results of tests as JUnit XML, which CI servers read. */
#pragma once

#include "cli/test_results.h"

/* Writes well-formed XML whatever the names hold, with no absolute path in the details. */
kr_status junit_write(const char *suite, const test_result *results, int count, const char *path,
                      kr_error *error);
