#include "cli/test_results.h"

#include <cJSON.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { JSON_FORMAT_VERSION = 1 };

void test_result_free(test_result *result) {
    free(result->name);
    free(result->summary);
    free(result->details);
    free(result->comparison);
    free(result->picture);
}

int count_verdicts(const test_result *results, int count, verdict which) {
    int found = 0;
    for (int i = 0; i < count; i++)
        found += results[i].verdict == which;
    return found;
}

void print_test_result(const test_result *r) {
    static const char *const words[VERDICT_COUNT] = {"ok",    "FAILED",  "INCONCLUSIVE",
                                                     "ERROR", "updated", "ORPHAN"};
    printf("%-7s %s%s%s\n", words[r->verdict], r->name, r->summary ? ": " : "",
           r->summary ? r->summary : "");
    if (r->verdict != PASSED && r->details)
        fputs(r->details, stdout);
    if (r->picture)
        printf("The render is saved as %s\n", r->picture);
    fflush(stdout);
}

void print_test_totals(const test_result *results, int count, bool is_update) {
    int orphans = count_verdicts(results, count, ORPHANED);
    int inconclusive = count_verdicts(results, count, INCONCLUSIVE);
    printf("%d of %d %s", count_verdicts(results, count, is_update ? UPDATED : PASSED),
           count - orphans, is_update ? "updated" : "passed");
    if (inconclusive)
        printf("; %d inconclusive", inconclusive);
    if (orphans)
        printf("; %d %s no scene", orphans, orphans == 1 ? "golden has" : "goldens have");
    putchar('\n');
}

/* Text of any bytes as a JSON string without a final line break, or null for NULL. */
static cJSON *create_text(const char *text) {
    char utf8[KR_UTF8_GROWTH * PATH_SIZE];
    if (!text)
        return cJSON_CreateNull();
    kr_text_to_utf8(text, utf8, sizeof utf8);
    size_t length = strlen(utf8);
    if (length > 0 && utf8[length - 1] == '\n')
        utf8[length - 1] = '\0';
    return cJSON_CreateString(utf8);
}

/* Adds `item` under `key`, or to a list if `key` is NULL. It is freed if that fails. */
static bool add(cJSON *parent, const char *key, cJSON *item) {
    bool is_added =
        key ? cJSON_AddItemToObject(parent, key, item) : cJSON_AddItemToArray(parent, item);
    if (!is_added)
        cJSON_Delete(item);
    return is_added;
}

static bool add_test(cJSON *tests, const test_result *r) {
    static const char *const verdicts[VERDICT_COUNT] = {"passed", "failed", "inconclusive", "error",
                                                        "updated"};
    cJSON *test = cJSON_CreateObject();
    return add(tests, NULL, test) && add(test, "name", create_text(r->name)) &&
           cJSON_AddStringToObject(test, "verdict", verdicts[r->verdict]) &&
           cJSON_AddNumberToObject(test, "samples", r->samples) &&
           cJSON_AddNumberToObject(test, "seconds", r->seconds) &&
           add(test, "picture", create_text(r->picture)) &&
           add(test, "error", create_text(r->comparison ? NULL : r->details)) &&
           add(test, "comparison", r->comparison ? cJSON_Parse(r->comparison) : cJSON_CreateNull());
}

kr_status print_test_json(const test_result *results, int count, kr_error *error) {
    int good = count_verdicts(results, count, PASSED) + count_verdicts(results, count, UPDATED) +
               count_verdicts(results, count, ORPHANED);
    cJSON *root = cJSON_CreateObject();
    bool is_whole = cJSON_AddNumberToObject(root, "version", JSON_FORMAT_VERSION) &&
                    cJSON_AddBoolToObject(root, "passed", good == count);
    cJSON *tests = cJSON_AddArrayToObject(root, "tests");
    cJSON *orphans = cJSON_AddArrayToObject(root, "orphans");
    for (int i = 0; i < count && is_whole; i++)
        is_whole = results[i].verdict == ORPHANED ? add(orphans, NULL, create_text(results[i].name))
                                                  : add_test(tests, &results[i]);
    char *text = is_whole && tests && orphans ? cJSON_Print(root) : NULL;
    cJSON_Delete(root);
    if (!text)
        return memory_error(error);
    puts(text);
    cJSON_free(text);
    return KR_OK;
}
