/* Comparing two image files through the public API. */
#pragma once

#include "support/support.h"

/* Gives the comparison as JSON. `criteria` is "key=value" settings, separated by spaces. */
kr_status try_compare_files(const char *reference, const char *test, const char *criteria,
                            cJSON **result);

/* The JSON of a comparison that must not be refused. `criteria` is as for try_compare_files. */
cJSON *compare_files(const char *reference, const char *test, const char *criteria);
