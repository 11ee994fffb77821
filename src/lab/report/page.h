/* The report: one HTML page that needs no other file (docs/report.md). */
#pragma once

#include "lab/comparison.h"

/* `heading` names the scene or folder. If it is NULL, the first comparison's title stands in. */
kr_status kr_report_page(const kr_comparison *const *comparisons, size_t count, const char *heading,
                         FILE *stream, kr_error *error);
