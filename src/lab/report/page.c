/* The build joins page.html, page.css and the scripts into one string. This file replaces the mark
 * @DATA@ in that string by a script element with the results as JSON, and then one with the base64
 * of each packed plane that the JSON refers to. */
#include "lab/report/page.h"

#include "base/utf8.h"
#include "lab/report/tone_table.h"

#include <libxml/xmlwriter.h>
#include <string.h>

extern const char kr_report_html[];

#define DATA_MARK "@DATA@"

/* A tone map whose table is already on the page. */
typedef struct known_table {
    const kr_tone_map *map;
    kr_packed_plane table;
} known_table;

/* The state of a page being written. */
typedef struct page {
    kr_builder json;
    kr_arena arena;
    kr_error *error;
    /* The planes to embed. Each is stored once, however many comparisons show it. */
    KR_ARRAY(kr_packed_plane) planes;
    KR_ARRAY(known_table) tables;
} page;

static cJSON *put_object(page *p, cJSON *parent, const char *key) {
    return kr_put(&p->json, parent, key, cJSON_CreateObject());
}

/* Adds a plane's description under `key`, and queues its data for embedding. It does nothing for an
 * absent plane. */
static kr_status put_plane(page *p, cJSON *parent, const char *key, const kr_packed_plane *plane) {
    if (!plane->bytes)
        return KR_OK;
    size_t id = 0;
    while (id < p->planes.count && !kr_packed_planes_equal(&p->planes.items[id], plane))
        id++;
    cJSON *object = put_object(p, parent, key);
    kr_put_number(&p->json, object, "id", (double)id);
    kr_put_number(&p->json, object, "width", plane->width);
    kr_put_number(&p->json, object, "height", plane->height);
    kr_put_number(&p->json, object, "channels", plane->channels);
    kr_put_number(&p->json, object, "mantissa_bits", plane->mantissa_bits);
    return id < p->planes.count ? KR_OK : KR_PUSH(&p->arena, p->planes, *plane, p->error);
}

static bool is_same_tone_map(const kr_tone_map *a, const kr_tone_map *b) {
    return strcmp(kr_tone_map_name(a), kr_tone_map_name(b)) == 0 &&
           strcmp(kr_tone_map_digest(a), kr_tone_map_digest(b)) == 0;
}

static kr_status put_tone_table(page *p, cJSON *snapshot, const kr_tone_map *map) {
    size_t i = 0;
    while (i < p->tables.count && !is_same_tone_map(p->tables.items[i].map, map))
        i++;
    if (i == p->tables.count) {
        known_table made = {.map = map};
        KR_TRY(kr_tone_table_make(map, &p->arena, &made.table, p->error));
        KR_TRY(KR_PUSH(&p->arena, p->tables, made, p->error));
    }
    KR_TRY(put_plane(p, snapshot, "tone_table", &p->tables.items[i].table));
    cJSON *table = cJSON_GetObjectItemCaseSensitive(snapshot, "tone_table");
    kr_put_number(&p->json, table, "toe", KR_TONE_TABLE_TOE);
    kr_put_number(&p->json, table, "nodes_per_stop", KR_TONE_TABLE_NODES_PER_STOP);
    return KR_OK;
}

static void put_source(page *p, cJSON *object, const kr_snapshot_source *source) {
    kr_put(&p->json, object, "is_display", cJSON_CreateBool(source->is_display));
    cJSON *attributes = put_object(p, object, "attributes");
    for (size_t i = 0; i < source->attributes.count; i++) {
        const kr_attribute *a = &source->attributes.items[i];
        kr_put(&p->json, attributes, a->name,
               a->text ? cJSON_CreateString(a->text) : cJSON_CreateNumber(a->number));
    }
}

static kr_status put_layer(page *p, cJSON *object, const kr_snapshot_layer *layer) {
    kr_put(&p->json, object, "name",
           layer->name ? cJSON_CreateString(layer->name) : cJSON_CreateNull());
    kr_put(&p->json, object, "is_data", cJSON_CreateBool(layer->is_data));
    for (int i = 0; i < 2; i++) {
        cJSON *side = put_object(p, object, i == 0 ? "reference" : "test");
        KR_TRY(put_plane(p, side, "values", &layer->sides[i].values));
        KR_TRY(put_plane(p, side, "displayed", &layer->sides[i].displayed));
        KR_TRY(put_plane(p, side, "resampled", &layer->sides[i].resampled));
    }
    return put_plane(p, object, "flip", &layer->flip);
}

static kr_status put_snapshot(page *p, cJSON *object, const kr_comparison *c) {
    const kr_snapshot *s = &c->snapshot;
    const kr_encoding *encoding = &c->viewing.encoding;
    kr_builder *b = &p->json;
    kr_put(b, object, "origin", cJSON_CreateIntArray((const int[]){s->window.x, s->window.y}, 2));
    kr_put_number(b, object, "width", s->window.width);
    kr_put_number(b, object, "height", s->window.height);
    kr_put_number(b, object, "block", s->block);
    kr_put_string(b, object, "mask", s->mask);
    kr_put_number(b, object, "exposure", encoding->exposure);
    kr_put_string(b, object, "tone_map", kr_tone_map_name(encoding->tone_map));
    if (c->viewing.is_hdr && strcmp(kr_tone_map_name(encoding->tone_map), "none") != 0)
        KR_TRY(put_tone_table(p, object, encoding->tone_map));
    cJSON *sides = kr_put(b, object, "sides", cJSON_CreateArray());
    for (int i = 0; i < 2; i++)
        put_source(p, put_object(p, sides, NULL), &s->sources[i]);
    cJSON *keys = kr_put(b, object, "changed_keys", cJSON_CreateArray());
    for (size_t i = 0; i < c->changes.keys.count; i++)
        kr_put_string(b, keys, NULL, c->changes.keys.items[i]);
    cJSON *budget = put_object(p, object, "budget");
    for (int i = 0; c->budget && i < KR_BUDGET_PARTS; i++)
        KR_TRY(put_plane(p, budget, kr_budget_part_names[i], &c->budget->parts[i].difference));
    cJSON *layers = kr_put(b, object, "layers", cJSON_CreateArray());
    for (size_t i = 0; i < s->layers.count; i++)
        KR_TRY(put_layer(p, put_object(p, layers, NULL), &s->layers.items[i]));
    return KR_OK;
}

/* Writes the JSON as a script element. Every "<" is escaped, so that no name can close the
 * element. */
static void write_results(const char *json, FILE *stream) {
    fputs("<script id=\"results\" type=\"application/json\">", stream);
    for (; *json; json++)
        if (*json == '<')
            fputs("\\u003c", stream);
        else
            fputc(*json, stream);
    fputs("</script>\n", stream);
}

/* Writes bytes as base64. Returns false if memory runs out. */
static bool write_base64(const unsigned char *bytes, size_t size, FILE *stream) {
    /* libxml2 would break a longer piece into lines. A multiple of 3 needs no padding. */
    enum { PIECE_SIZE = 54 };
    xmlOutputBuffer *buffer = xmlOutputBufferCreateFile(stream, NULL);
    xmlTextWriter *writer = buffer ? xmlNewTextWriter(buffer) : NULL;
    if (!writer) {
        xmlOutputBufferClose(buffer);
        return false;
    }
    bool written = true;
    for (size_t done = 0; done < size && written; done += PIECE_SIZE) {
        int count = size - done < PIECE_SIZE ? (int)(size - done) : PIECE_SIZE;
        written = xmlTextWriterWriteBase64(writer, (const char *)bytes + done, 0, count) >= 0;
    }
    written &= xmlTextWriterFlush(writer) >= 0;
    xmlFreeTextWriter(writer);
    return written;
}

static kr_status write_plane(const kr_packed_plane *plane, size_t id, FILE *stream,
                             kr_error *error) {
    fprintf(stream, "<script id=\"plane-%zu\" type=\"text/plain\">", id);
    if (!write_base64(plane->bytes, plane->size, stream))
        return kr_fail_memory(error);
    fputs("</script>\n", stream);
    return KR_OK;
}

static kr_status write_page(page *p, const kr_comparison *const *comparisons, size_t count,
                            const char *heading, FILE *stream) {
    kr_put_string(&p->json, p->json.root, "heading", heading);
    cJSON *list = kr_put(&p->json, p->json.root, "comparisons", cJSON_CreateArray());
    for (size_t i = 0; i < count; i++) {
        cJSON *object = put_object(p, list, NULL);
        kr_comparison_to_json(comparisons[i], &p->json, object);
        KR_TRY(put_snapshot(p, put_object(p, object, "snapshot"), comparisons[i]));
    }
    char *printed = p->json.failed ? NULL : cJSON_PrintUnformatted(p->json.root);
    const char *json = kr_utf8_copy(&p->arena, printed);
    cJSON_free(printed);
    if (!json)
        return kr_fail_memory(p->error);
    const char *mark = strstr(kr_report_html, DATA_MARK);
    fwrite(kr_report_html, 1, (size_t)(mark - kr_report_html), stream);
    write_results(json, stream);
    for (size_t id = 0; id < p->planes.count; id++)
        KR_TRY(write_plane(&p->planes.items[id], id, stream, p->error));
    fputs(mark + strlen(DATA_MARK), stream);
    return KR_OK;
}

kr_status kr_report_page(const kr_comparison *const *comparisons, size_t count, const char *heading,
                         FILE *stream, kr_error *error) {
    for (size_t i = 0; i < count; i++)
        if (comparisons[i]->snapshot.layers.count == 0)
            return kr_fail(
                error, NULL,
                "a comparison that was made with \"metrics_only\" has no images for a report");
    if (!heading)
        heading = count ? comparisons[0]->title : "No comparisons";
    page p = {.json = kr_builder_start(), .error = error};
    kr_status status = write_page(&p, comparisons, count, heading, stream);
    cJSON_Delete(p.json.root);
    kr_arena_free(&p.arena);
    return status;
}
