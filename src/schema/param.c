#include "schema/param.h"

#include "base/decimal.h"
#include "schema/entry_version.h"

#include <stdio.h>
#include <string.h>

const kr_param *kr_table_param(const kr_table *table, size_t index) {
    for (; table; table = table->base)
        for (const kr_param *param = table->params; param && param->name; param++)
            if (index-- == 0)
                return param;
    return NULL;
}

const kr_param *kr_table_param_named(const kr_table *table, const char *name) {
    const kr_param *param;
    for (size_t i = 0; (param = kr_table_param(table, i)); i++)
        if (strcmp(param->name, name) == 0)
            return param;
    return NULL;
}

bool kr_table_has_type(const kr_table *table, const char *type) {
    return strcasecmp(type, table->name) == 0 ||
           (table->alias && strcasecmp(type, table->alias) == 0);
}

const kr_table *kr_family_table_named(const kr_family *family, const char *type) {
    const kr_table *table = NULL;
    for (size_t i = 0; type && (table = family->member(i)); i++)
        if (kr_table_has_type(table, type))
            break;
    return table;
}

kr_range kr_param_range(const kr_param *param) {
    bool has_range = param->range.min < param->range.max;
    return has_range ? param->range : (kr_range){-KR_LARGEST, KR_LARGEST, false};
}

const char *kr_range_describe(kr_range range, char text[64]) {
    if (range.min == -KR_LARGEST)
        text[0] = '\0';
    else if (range.max == KR_LARGEST)
        kr_decimal_print(text, 64, range.excludes_min ? "above %.10g" : "%.10g or more", range.min);
    else
        kr_decimal_print(text, 64,
                         range.excludes_min ? "above %.10g, up to %.10g" : "%.10g to %.10g",
                         range.min, range.max);
    return text;
}

void kr_reader_set_type_error(const kr_reader *reader, const char *expected, const cJSON *node) {
    char found[96];
    if (cJSON_IsString(node))
        snprintf(found, sizeof found, "the string \"%.60s\"", node->valuestring);
    else if (cJSON_IsNumber(node))
        kr_decimal_print(found, sizeof found, "%.10g", node->valuedouble);
    else if (cJSON_IsArray(node))
        snprintf(found, sizeof found, "a list of %d", cJSON_GetArraySize(node));
    else if (cJSON_IsBool(node))
        snprintf(found, sizeof found, "%s", cJSON_IsTrue(node) ? "true" : "false");
    else
        snprintf(found, sizeof found, "%s", cJSON_IsObject(node) ? "an object" : "null");
    kr_document_set_error(reader->document, node, reader->error, "expected %s, not %s", expected,
                          found);
}

kr_status kr_reader_exclude(const kr_reader *reader, const cJSON *node, const char *key,
                            const char *other) {
    if (kr_json_get(node, key) && kr_json_get(node, other))
        return kr_reader_fail(reader, kr_json_get(node, other), "give \"%s\" or \"%s\", not both",
                              key, other);
    return KR_OK;
}

kr_status kr_reader_require(const kr_reader *reader, const cJSON *node, const char *key,
                            const char *needed) {
    if (kr_json_get(node, key) && !kr_json_get(node, needed))
        return kr_reader_fail(reader, kr_json_get(node, key), "this needs \"%s\"", needed);
    return KR_OK;
}

static kr_status require_object(const kr_reader *reader, const cJSON *node) {
    if (cJSON_IsObject(node))
        return KR_OK;
    kr_reader_set_type_error(reader, "an object", node);
    return KR_ERROR_INPUT;
}

static kr_status check_key_is_known(const kr_reader *reader, const kr_table *table,
                                    const cJSON *member) {
    if (kr_table_param_named(table, member->string))
        return KR_OK;
    const kr_param *param;
    kr_suggestion suggestion = {.typed = member->string};
    for (size_t i = 0; (param = kr_table_param(table, i)); i++)
        if (strcmp(param->name, "arrays") != 0)
            kr_suggestion_offer(&suggestion, param->name);
    return kr_reader_fail(reader, member, "unknown key \"%s\" for %s%s", member->string,
                          table->name, kr_suggestion_advice(&suggestion));
}

/* Reads a parameter's default in the same way as a user's value, so that the table states it only
 * once. */
static kr_status read_default(const kr_reader *reader, const kr_param *param, void *field) {
    cJSON *node = cJSON_Parse(param->default_json);
    if (!node)
        return kr_fail_memory(reader->error);
    kr_status status = param->type->read(reader, param, node, field);
    cJSON_Delete(node);
    return status;
}

/* Reads one key of `object` into the struct `values`. An absent key gets its default, or is marked
 * as unset. */
static kr_status read_param(const kr_reader *reader, const kr_param *param, const cJSON *object,
                            char *values) {
    const cJSON *node = kr_json_get(object, param->name);
    if (node)
        return param->type->read(reader, param, node, values + param->offset);
    if (param->required && !kr_json_get(object, "arrays"))
        return kr_reader_fail(reader, object, "the key \"%s\" is missing", param->name);
    if (param->default_json)
        return read_default(reader, param, values + param->offset);
    memset(values + param->offset, 0xff, param->type->unset_size);
    return KR_OK;
}

/* Refuses unknown keys, reads every parameter, and runs the table's checks. `has_type` also allows
 * the key "type". */
static kr_status read_members(const kr_reader *reader, const kr_table *table, const cJSON *node,
                              bool has_type, void *values) {
    for (const cJSON *member = node->child; member; member = member->next)
        if (!has_type || strcmp(member->string, "type") != 0)
            KR_TRY(check_key_is_known(reader, table, member));
    const kr_param *param;
    for (size_t i = 0; (param = kr_table_param(table, i)); i++)
        KR_TRY(read_param(reader, param, node, values));
    for (; table; table = table->base)
        if (table->check)
            KR_TRY(table->check(reader, node, values));
    return KR_OK;
}

kr_status kr_table_read(const kr_reader *reader, const kr_table *table, const cJSON *node,
                        void *values) {
    KR_TRY(require_object(reader, node));
    return read_members(reader, table, node, false, values);
}

/* Finds the index of the family's table that the "type" of `node` names, ignoring case. */
static kr_status find_kind(const kr_reader *reader, const kr_family *family, const cJSON *node,
                           size_t *kind) {
    const cJSON *type = kr_json_get(node, "type");
    *kind = 0;
    if (!type && family->first_is_default)
        return KR_OK;
    if (type && !cJSON_IsString(type)) {
        kr_reader_set_type_error(reader, "a string", type);
        return KR_ERROR_INPUT;
    }
    kr_suggestion suggestion = {.typed = type ? type->valuestring : ""};
    for (const kr_table *table; (table = family->member(*kind)); ++*kind) {
        if (kr_table_has_type(table, suggestion.typed))
            return KR_OK;
        if (table->alias)
            kr_suggestion_offer(&suggestion, table->alias);
        kr_suggestion_offer(&suggestion, table->name);
    }
    const char *advice = kr_suggestion_advice(&suggestion);
    if (!type)
        return kr_reader_fail(reader, node, "the key \"type\" is missing%s", advice);
    return kr_reader_fail(reader, type, "unknown %s type \"%s\"%s", family->noun, suggestion.typed,
                          advice);
}

kr_status kr_entry_read(const kr_reader *reader, const kr_family *family, const cJSON *node,
                        kr_entry *entry) {
    KR_TRY(require_object(reader, node));
    KR_TRY(find_kind(reader, family, node, &entry->kind));
    const kr_table *table = family->member(entry->kind);
    entry->name = kr_arena_format(reader->arena, "%s", node->string ? node->string : "");
    entry->values = kr_arena_alloc(reader->arena, 1, table->size);
    if (!entry->name || !entry->values)
        return kr_fail_memory(reader->error);
    return read_members(reader, table, node, true, entry->values);
}

static kr_status read_section(const kr_reader *reader, const kr_param *param, const cJSON *node,
                              void *field) {
    return kr_table_read(reader, param->table, node, field);
}

static kr_status read_variant(const kr_reader *reader, const kr_param *param, const cJSON *node,
                              void *field) {
    return kr_entry_read(reader, param->family, node, field);
}

/* Reads an entry into an arena of its own, and gives it a version. */
static kr_status read_versioned_entry(const kr_reader *reader, const kr_family *family,
                                      const cJSON *node, kr_entry *entry) {
    kr_shared_arena *memory = kr_shared_arena_create();
    if (!memory)
        return kr_fail_memory(reader->error);
    kr_status status = kr_arena_keep_alive(reader->arena, memory, reader->error);
    kr_shared_arena_release(memory);
    KR_TRY(status);

    kr_file_list files = {.arena = &memory->arena};
    kr_document document = *reader->document;
    document.files = &files;
    const kr_reader own_reader = {&document, &memory->arena, reader->error, reader->options};
    KR_TRY(kr_entry_read(&own_reader, family, node, entry));
    for (size_t i = 0; i < files.paths.count; i++)
        KR_TRY(kr_file_list_add(reader->document->files, files.paths.items[i], reader->error));
    entry->version = kr_entry_version(&document, node, family->unversioned_keys, &files);
    entry->memory = memory;
    return KR_OK;
}

kr_status kr_entry_make_default(const kr_family *family, const char *type, kr_arena *arena,
                                kr_entry *entry, kr_error *error) {
    const kr_document document = {.path = "", .root = cJSON_CreateObject()};
    const kr_reader reader = {&document, arena, error, NULL};
    kr_status status = cJSON_AddStringToObject(document.root, "type", type)
                           ? read_versioned_entry(&reader, family, document.root, entry)
                           : kr_fail_memory(error);
    cJSON_Delete(document.root);
    return status;
}

static kr_status read_map(const kr_reader *reader, const kr_param *param, const cJSON *node,
                          void *field) {
    if (!cJSON_IsObject(node))
        return kr_reader_fail_type(reader, param, node);
    kr_entries *entries = field;
    KR_TRY(
        KR_ALLOC(reader->arena, entries->items, (size_t)cJSON_GetArraySize(node), reader->error));
    for (const cJSON *member = node->child; member; member = member->next) {
        kr_entry *entry = &entries->items[entries->count];
        KR_TRY(read_versioned_entry(reader, param->family, member, entry));
        KR_TRY(kr_names_add(&entries->names, reader->arena, entry->name, entries->count++,
                            reader->error));
    }
    return KR_OK;
}

const kr_type kr_type_section = {.name = "object", .read = read_section};
const kr_type kr_type_variant = {.name = "object", .read = read_variant};
const kr_type kr_type_map = {
    .name = "map", .expected = "an object of named entries", .read = read_map};
