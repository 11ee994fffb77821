/* The page is report.html with the findings and the pictures as JSON in its middle. */
#include "base/utf8.h"
#include "lab/comparison.h"

#include <resolv.h>
#include <string.h>
#include <zlib.h>

extern const char kr_report_html[];

#define PLACE "@FINDINGS@"

/* Deflated, and then in base64. */
static kr_status put_bytes(kr_builder *b, cJSON *object, const char *key,
                           const unsigned char *bytes, size_t size, kr_arena *arena,
                           kr_error *error) {
    uLongf packed_size = compressBound(size);
    size_t room = packed_size / 3 * 4 + 8;
    unsigned char *packed = NULL;
    char *text = NULL;
    KR_TRY(KR_ALLOC(arena, packed, packed_size, error));
    KR_TRY(KR_ALLOC(arena, text, room, error));
    if (compress(packed, &packed_size, bytes, size) != Z_OK ||
        b64_ntop(packed, packed_size, text, room) < 0)
        return kr_fail_memory(error);
    kr_put_string(b, object, key, text);
    return KR_OK;
}

/* Ward's shared exponent keeps the range for the exposure slider. Each byte has a plane. */
static void encode(const kr_plane *plane, unsigned char *bytes) {
    size_t area = kr_plane_area(plane);
    for (size_t i = 0; i < area; i++) {
        kr_rgb value = kr_min4(kr_abs4(plane->pixels[i]), kr_splat(1e30F));
        int exponent = 0;
        frexpf(kr_max(kr_max3(value), 1e-30F), &exponent);
        for (size_t c = 0; c < 3; c++)
            bytes[c * area + i] = (unsigned char)lrintf(255 * ldexpf(value[c], -exponent));
        bytes[3 * area + i] = (unsigned char)(exponent + 128);
    }
}

/* The reference's four planes, the test's, and FLIP's. */
static kr_status put_layer(kr_builder *b, cJSON *pictures, const kr_compared_layer *layer,
                           kr_arena *arena, kr_error *error) {
    size_t area = kr_plane_area(&layer->pair.test);
    unsigned char *bytes = NULL;
    KR_TRY(KR_ALLOC(arena, bytes, 9 * area, error));
    encode(&layer->pair.reference, bytes);
    encode(&layer->pair.test, bytes + 4 * area);
    for (size_t i = 0; i < area; i++)
        bytes[8 * area + i] = (unsigned char)lrintf(255 * kr_clamp(layer->measures.flips[i], 0, 1));
    return put_bytes(b, pictures, layer->pair.name ? layer->pair.name : "", bytes, 9 * area, arena,
                     error);
}

static kr_status put_comparison(kr_builder *b, cJSON *object, const kr_comparison *c,
                                kr_error *error) {
    const kr_encoding shown = c->viewing.is_hdr ? c->viewing.encoding : (kr_encoding){0};
    kr_comparison_to_json(c, b, object);
    kr_put_number(b, object, "exposure", shown.exposure);
    cJSON *pictures = kr_put(b, object, "pictures", cJSON_CreateObject());
    for (size_t i = 0; i < c->layers.count; i++) {
        kr_arena scratch = {0};
        kr_status status = put_layer(b, pictures, &c->layers.items[i], &scratch, error);
        kr_arena_free(&scratch);
        KR_TRY(status);
    }
    return KR_OK;
}

/* With no "<" in it, no name can end the script element that holds it. */
static void write_page(const char *json, FILE *stream) {
    const char *place = strstr(kr_report_html, PLACE);
    fwrite(kr_report_html, 1, (size_t)(place - kr_report_html), stream);
    while (*json) {
        size_t length = strcspn(json, "<");
        fwrite(json, 1, length, stream);
        json += length;
        for (; *json == '<'; json++)
            fputs("\\u003c", stream);
    }
    fputs(place + strlen(PLACE), stream);
}

kr_status kr_report_page(const kr_comparison *const *comparisons, size_t count, FILE *stream,
                         kr_error *error) {
    kr_builder b = {.root = cJSON_CreateArray()};
    kr_status status = KR_OK;
    for (size_t i = 0; i < count && status == KR_OK; i++)
        status = put_comparison(&b, kr_put(&b, b.root, NULL, cJSON_CreateObject()), comparisons[i],
                                error);
    char *json = status == KR_OK && !b.failed ? cJSON_PrintUnformatted(b.root) : NULL;
    cJSON_Delete(b.root);
    KR_TRY(status);
    kr_arena scratch = {0};
    const char *utf8 = kr_utf8_copy(&scratch, json);
    if (utf8)
        write_page(utf8, stream);
    cJSON_free(json);
    kr_arena_free(&scratch);
    return utf8 ? KR_OK : kr_fail_memory(error);
}
