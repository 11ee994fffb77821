#include "cli/junit.h"

#include <libxml/xmlwriter.h>
#include <stdlib.h>
#include <string.h>

static bool start(xmlTextWriter *xml, const char *element) {
    return xmlTextWriterStartElement(xml, BAD_CAST element) >= 0;
}

/* Any bytes as characters that XML 1.0 allows (section 2.2): UTF-8, with no control character but
 * tabs and line breaks. Free the result, which is NULL if memory runs out. */
static char *to_xml_characters(const char *text) {
    size_t size = KR_UTF8_GROWTH * strlen(text) + 1;
    char *copy = malloc(size);
    kr_text_to_utf8(text, copy, size);
    for (char *c = copy; c && *c; c++)
        if ((unsigned char)*c < ' ' && !strchr("\t\n\r", *c))
            *c = '?';
    return copy;
}

/* Cuts each absolute path in a message down to its last name. A path starts with a slash at the
 * start of a word, and ends at a quote, a colon or the end of the line, since it may hold spaces.
 */
static void shorten_paths(char *text) {
    for (char *slash = text; (slash = strchr(slash, '/')); slash++) {
        if (slash[1] == ' ' || (slash > text && !strchr(" \n\"'(", slash[-1])))
            continue;
        const char *last = memrchr(slash, '/', strcspn(slash, "\":\n"));
        memmove(slash, last + 1, strlen(last + 1) + 1);
        if (!*slash)
            return;
    }
}

static bool put_text(xmlTextWriter *xml, const char *attribute, const char *text) {
    char *value = to_xml_characters(text);
    bool written =
        value && xmlTextWriterWriteAttribute(xml, BAD_CAST attribute, BAD_CAST value) >= 0;
    free(value);
    return written;
}

static bool put_details(xmlTextWriter *xml, const char *details) {
    char *text = to_xml_characters(details ? details : "");
    if (text)
        shorten_paths(text);
    bool written = text && xmlTextWriterWriteString(xml, BAD_CAST text) >= 0;
    free(text);
    return written;
}

static bool put_number(xmlTextWriter *xml, const char *attribute, double number) {
    return xmlTextWriterWriteFormatAttribute(xml, BAD_CAST attribute, "%.10g", number) >= 0;
}

static bool write_case(xmlTextWriter *xml, const char *suite, const test_result *result) {
    static const struct {
        const char *element, *message;
    } kinds[VERDICT_COUNT] = {[PASSED] = {"system-out", NULL},
                              [FAILED] = {"failure", "it does not match its golden"},
                              [INCONCLUSIVE] = {"failure", "there is too much noise to tell"},
                              [BROKEN] = {"error", "it could not be tested"},
                              [UPDATED] = {"system-out", NULL},
                              [ORPHANED] = {"skipped", "this golden has no scene"}};
    const char *message = kinds[result->verdict].message;
    return start(xml, "testcase") && put_text(xml, "classname", suite) &&
           put_text(xml, "name", result->name) &&
           xmlTextWriterWriteFormatAttribute(xml, BAD_CAST "time", "%.3f", result->seconds) >= 0 &&
           start(xml, kinds[result->verdict].element) &&
           (!message || put_text(xml, "message", message)) && put_details(xml, result->details) &&
           xmlTextWriterEndElement(xml) >= 0 && xmlTextWriterEndElement(xml) >= 0;
}

static bool write_suite(xmlTextWriter *xml, const char *suite, const test_result *results,
                        int count) {
    int failures =
        count_verdicts(results, count, FAILED) + count_verdicts(results, count, INCONCLUSIVE);
    bool written = xmlTextWriterSetIndent(xml, 1) >= 0 &&
                   xmlTextWriterStartDocument(xml, NULL, "UTF-8", NULL) >= 0 &&
                   start(xml, "testsuite") && put_text(xml, "name", suite) &&
                   put_number(xml, "tests", count) && put_number(xml, "failures", failures) &&
                   put_number(xml, "errors", count_verdicts(results, count, BROKEN)) &&
                   put_number(xml, "skipped", count_verdicts(results, count, ORPHANED));
    for (int i = 0; i < count && written; i++)
        written = write_case(xml, suite, &results[i]);
    return written && xmlTextWriterEndDocument(xml) >= 0;
}

kr_status junit_write(const char *suite, const test_result *results, int count, const char *path,
                      kr_error *error) {
    xmlBuffer *buffer = xmlBufferCreate();
    xmlTextWriter *xml = buffer ? xmlNewTextWriterMemory(buffer, 0) : NULL;
    bool written = xml && write_suite(xml, suite, results, count);
    xmlFreeTextWriter(xml);
    kr_status status = written ? kr_text_write((const char *)xmlBufferContent(buffer), path, error)
                               : memory_error(error);
    xmlBufferFree(buffer);
    return status;
}
