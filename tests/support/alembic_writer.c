/* A minimal writer of Alembic's Ogawa container. */
#include "support/alembic_writer.h"

#include <stdio.h>
#include <stdlib.h>

enum { INLINE_METADATA = 255 };

typedef KR_ARRAY(char) block;
typedef KR_ARRAY(uint64_t) group; /* its children's offsets */

static void put(block *b, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (KR_PUSH(&arena, *b, ((const char *)data)[i], &error) != KR_OK)
            abort();
}

static void put_zeros(block *b, size_t count) {
    put(b, (const char[32]){0}, count);
}

static void put_integer(block *b, uint64_t value, size_t size) {
    put(b, &value, size);
}

static void put_text(block *b, const char *words, size_t length) {
    put_integer(b, length, 4);
    put(b, words, length);
}

static void add_node(FILE *file, group *g, uint64_t is_data, const void *items, uint64_t count) {
    assert_ok(KR_PUSH(&arena, *g, (uint64_t)ftell(file) | is_data << 63, &error));
    fwrite(&count, 8, 1, file);
    if (count)
        fwrite(items, is_data ? 1 : 8, count, file);
}

static void add_data(FILE *file, group *g, const block *b) {
    add_node(file, g, 1, b->items, b->count);
}

static void add_group(FILE *file, group *g, const group *child) {
    add_node(file, g, 0, child->items, child->count);
}

static void add_sample(FILE *file, group *g, const cJSON *values, char type) {
    block b = {0};
    put_zeros(&b, 16);
    if (cJSON_IsString(values))
        put(&b, values->valuestring, strlen(values->valuestring) + 1);
    for (const cJSON *item = values->child; item; item = item->next) {
        double value = cJSON_IsNumber(item) ? item->valuedouble : NAN;
        if (type == 'f')
            put(&b, &(float){(float)value}, 4);
        else if (type == 'd')
            put(&b, &value, 8);
        else
            put_integer(&b, (uint64_t)(int64_t)value, type == 'i' ? 4 : type == 'h' ? 2 : 1);
    }
    add_data(file, g, &b);
    add_data(file, g, &(block){0});
}

static group write_compound(FILE *file, const cJSON *node) {
    static const char TYPES[] = "..b...i..hfds";
    group g = {0};
    block headers = {0};
    for (const cJSON *p = node->child; p; p = p->next) {
        if (p->string[0] == '/')
            continue;
        const char *colon = strchr(p->string, ':'), *type = colon ? colon + 1 : "s1";
        const char *metadata = strchr(type, ';') ? strchr(type, ';') + 1 : "";
        uint64_t bits = 2 << 2 | INLINE_METADATA << 20;
        group inner = cJSON_IsObject(p) ? write_compound(file, p) : (group){0};
        if (cJSON_IsObject(p)) {
            put_integer(&headers, bits, 4);
        } else {
            bool is_animated = cJSON_IsArray(p->child);
            for (const cJSON *s = is_animated ? p->child : p; s; s = is_animated ? s->next : NULL)
                add_sample(file, &inner, s, type[0]);
            put_integer(&headers,
                        bits | 2 | 0x100 | (uint64_t)(strchr(TYPES, type[0]) - TYPES) << 4 |
                            strtoul(type + 1, NULL, 10) << 12,
                        4);
            put_integer(&headers, inner.count / 2, 4);
            put_integer(&headers, 1, 4);
        }
        put_text(&headers, p->string, strcspn(p->string, ":"));
        put_text(&headers, metadata, strlen(metadata));
        add_group(file, &g, &inner);
    }
    add_data(file, &g, &headers);
    return g;
}

static const char *metadata_of(const cJSON *object) {
    const cJSON *geometry = cJSON_GetObjectItem(object, ".geom");
    if (cJSON_HasObjectItem(geometry, ".pointIds:i1"))
        return "schema=AbcGeom_Points_v1";
    if (cJSON_HasObjectItem(geometry, ".scheme"))
        return "schema=AbcGeom_SubD_v1";
    if (cJSON_HasObjectItem(geometry, ".core:d16"))
        return "schema=AbcGeom_Camera_v1";
    if (geometry)
        return cJSON_HasObjectItem(geometry, "nVertices:i1") ? "schema=AbcGeom_Curve_v2"
                                                             : "schema=AbcGeom_PolyMesh_v1";
    if (cJSON_HasObjectItem(object, ".instanceSource"))
        return "isInstance=1";
    return cJSON_HasObjectItem(object, ".xform") ? "schema=AbcGeom_Xform_v3" : "";
}

static group write_object(FILE *file, const cJSON *node) {
    group g = {0}, inner = write_compound(file, node);
    block headers = {0};
    add_group(file, &g, &inner);
    for (const cJSON *child = node->child; child; child = child->next) {
        if (child->string[0] != '/')
            continue;
        inner = write_object(file, child);
        add_group(file, &g, &inner);
        put_text(&headers, child->string + 1, strlen(child->string) - 1);
        put_integer(&headers, INLINE_METADATA, 1);
        put_text(&headers, metadata_of(child), strlen(metadata_of(child)));
    }
    put_zeros(&headers, 32);
    add_data(file, &g, &headers);
    return g;
}

void write_abc(const char *path, const char *source) {
    FILE *file = fopen(path, "wb");
    cr_assert(file);
    fwrite("Ogawa\xff\0\1\0\0\0\0\0\0\0", 1, 16, file);
    const cJSON *tree = parse_json(json("%s", source));
    const char *tags = cJSON_GetStringValue(cJSON_GetObjectItem(tree, "metadata"));
    group root = {0}, holder = {0}, top = write_object(file, tree);
    block version = {0}, time_samplings = {0}, metadata = {0};
    put(&metadata, tags, tags ? strlen(tags) : 0);
    put_integer(&version, 10803, 4);
    for (int i = 0; i < 2; i++) {
        put_integer(&time_samplings, 3, 4);
        put(&time_samplings, &(double){i ? 0.04 : 1}, 8);
        put_integer(&time_samplings, 1, 4);
        put(&time_samplings, &(double){i ? 0.04 : 0}, 8);
    }
    add_data(file, &root, &(block){(char[4]){0}, 4, 4});
    add_data(file, &root, &version);
    add_group(file, &root, &top);
    add_data(file, &root, &metadata);
    add_data(file, &root, &time_samplings);
    add_data(file, &root, &(block){0});
    add_group(file, &holder, &root);
    fseek(file, 8, SEEK_SET);
    fwrite(holder.items, 8, 1, file);
    cr_assert_eq(fclose(file), 0);
}
