/* The results of golden tests, and the ways to print them. */
#pragma once

#include "cli/cli.h"

/* How one scene's test ended. */
typedef enum verdict {
    PASSED,
    FAILED,
    INCONCLUSIVE, /* there is too much noise to tell */
    BROKEN,       /* the scene could not be rendered */
    UPDATED,      /* its golden was written */
    ORPHANED,     /* a golden has no scene */
    VERDICT_COUNT
} verdict;

/* One scene's test. Its strings are from malloc, and any may be NULL. */
typedef struct test_result {
    char *name; /* of the scene's file; or of the golden, if it is orphaned */
    verdict verdict;
    double seconds;
    int samples;      /* of the last render */
    char *summary;    /* a line on what the test could detect */
    char *details;    /* lines on the comparison, or on why there is none */
    char *comparison; /* as JSON */
    char *picture;    /* the path where a render that did not pass is saved */
} test_result;

/* Frees the result's strings. */
void test_result_free(test_result *result);

/* The number of results that have this verdict. */
int count_verdicts(const test_result *results, int count, verdict which);

/* Prints a result for people. */
void print_test_result(const test_result *result);

/* Prints the line that ends a run. */
void print_test_totals(const test_result *results, int count, bool is_update);

/* Prints all of a run as the JSON of docs/golden-tests.md. */
kr_status print_test_json(const test_result *results, int count, kr_error *error);
