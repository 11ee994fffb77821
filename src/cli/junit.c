#include "cli/junit.h"

#include <libxml/xmlwriter.h>

static bool start(xmlTextWriter *xml, const char *element) {
    return xmlTextWriterStartElement(xml, BAD_CAST element) >= 0;
}

static bool put_text(xmlTextWriter *xml, const char *attribute, const char *text) {
    return xmlCheckUTF8(BAD_CAST text) &&
           xmlTextWriterWriteAttribute(xml, BAD_CAST attribute, BAD_CAST text) >= 0;
}

static bool put_number(xmlTextWriter *xml, const char *attribute, double number) {
    return xmlTextWriterWriteFormatAttribute(xml, BAD_CAST attribute, "%.10g", number) >= 0;
}

static bool write_case(xmlTextWriter *xml, const char *suite, const outcome *o) {
    static const char *const elements[] = {"system-out", "failure", "error"};
    static const char *const messages[] = {NULL, "it does not match its golden",
                                           "it could not be tested"};
    return start(xml, "testcase") && put_text(xml, "classname", suite) &&
           put_text(xml, "name", o->name) &&
           xmlTextWriterWriteFormatAttribute(xml, BAD_CAST "time", "%.3f", o->seconds) >= 0 &&
           start(xml, elements[o->verdict]) &&
           (o->verdict == PASSED || put_text(xml, "message", messages[o->verdict])) &&
           xmlTextWriterWriteString(xml, BAD_CAST(o->details ? o->details : "")) >= 0 &&
           xmlTextWriterEndElement(xml) >= 0 && xmlTextWriterEndElement(xml) >= 0;
}

static bool write_suite(xmlTextWriter *xml, const char *suite, const outcome *outcomes, int count) {
    int tally[3] = {0};
    for (int i = 0; i < count; i++)
        tally[outcomes[i].verdict]++;
    bool written = xmlTextWriterSetIndent(xml, 1) >= 0 &&
                   xmlTextWriterStartDocument(xml, NULL, "UTF-8", NULL) >= 0 &&
                   start(xml, "testsuite") && put_text(xml, "name", suite) &&
                   put_number(xml, "tests", count) && put_number(xml, "failures", tally[FAILED]) &&
                   put_number(xml, "errors", tally[BROKEN]);
    for (int i = 0; i < count && written; i++)
        written = write_case(xml, suite, &outcomes[i]);
    return written && xmlTextWriterEndDocument(xml) >= 0;
}

kr_status junit_write(const char *suite, const outcome *outcomes, int count, const char *path,
                      kr_error *error) {
    xmlBuffer *buffer = xmlBufferCreate();
    xmlTextWriter *xml = buffer ? xmlNewTextWriterMemory(buffer, 0) : NULL;
    bool written = xml && write_suite(xml, suite, outcomes, count);
    xmlFreeTextWriter(xml);
    kr_status status =
        written ? kr_text_write((const char *)xmlBufferContent(buffer), path, error)
                : usage_error(error, "%s: cannot make the XML; is a name not UTF-8?", path);
    xmlBufferFree(buffer);
    return status;
}
