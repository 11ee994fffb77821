/* Reading checked values from a glTF file's JSON, and naming what is made from them. */
#include "import/gltf/reader.h"

#include <string.h>

void kr_gltf_set_error(kr_gltf *g, const cJSON *node, const char *format, ...) {
    if (g->status != KR_OK)
        return;
    kr_error formatted;
    va_list arguments;
    va_start(arguments, format);
    kr_error_set_list(&formatted, NULL, 0, format, arguments);
    va_end(arguments);
    g->status = kr_fail_at(&g->document, node, g->error, "%s", formatted.cause);
}

void *kr_gltf_allocate(kr_gltf *g, kr_arena *arena, size_t count, size_t size) {
    g->budget -= (double)count * (double)size;
    if (g->budget < 0)
        kr_gltf_set_error(
            g, NULL,
            "its meshes, once their shared data is copied, pass the limit for a file of its size");
    void *memory = g->status == KR_OK ? kr_arena_alloc(arena, count, size) : NULL;
    if (!memory && g->status == KR_OK)
        g->status = kr_fail_memory(g->error);
    return memory;
}

/* A number past the limit, such as the largest float for an infinite distance, is clamped to it. */
static double read_number(kr_gltf *g, const cJSON *value, double fallback) {
    if (cJSON_IsNumber(value))
        return fmin(fmax(value->valuedouble, -KR_LARGEST), KR_LARGEST);
    if (value && !cJSON_IsNull(value))
        kr_gltf_set_error(g, value, "expected a number");
    return fallback;
}

double kr_gltf_number(kr_gltf *g, const cJSON *node, const char *key, double fallback) {
    return read_number(g, kr_json_get(node, key), fallback);
}

void kr_gltf_numbers(kr_gltf *g, const cJSON *node, const char *key, size_t count,
                     double *numbers) {
    const cJSON *list = kr_json_get(node, key);
    if (!list || cJSON_IsNull(list))
        return;
    const cJSON *item = cJSON_IsArray(list) ? list->child : NULL;
    size_t found = 0;
    for (; item && found < count; item = item->next, found++)
        numbers[found] = read_number(g, item, numbers[found]);
    if (found < count)
        kr_gltf_set_error(g, list, "expected a list of %zu numbers", count);
}

const char *kr_gltf_text(const cJSON *node, const char *key) {
    const char *text = cJSON_GetStringValue(kr_json_get(node, key));
    return text ? text : "";
}

size_t kr_gltf_index(kr_gltf *g, const cJSON *value, const kr_gltf_list *list) {
    if (!value || cJSON_IsNull(value))
        return KR_GLTF_NONE;
    const double index = read_number(g, value, -1);
    if (index >= 0 && index < (double)list->count && index == floor(index))
        return (size_t)index;
    kr_gltf_set_error(g, value, "there is no %s %g; the file has %zu", list->noun, index,
                      list->count);
    return KR_GLTF_NONE;
}

const cJSON *kr_gltf_follow(kr_gltf *g, const cJSON *node, const char *key,
                            const kr_gltf_list *list) {
    const size_t index = kr_gltf_index(g, kr_json_get(node, key), list);
    return index == KR_GLTF_NONE ? NULL : list->items[index];
}

kr_status kr_gltf_choose(kr_gltf *g, const kr_gltf_list *list, const char *choice, size_t *index) {
    kr_suggestion suggestion = {.typed = choice};
    for (*index = 0; *index < list->count; ++*index) {
        const char *name = kr_gltf_text(list->items[*index], "name");
        if (strcmp(name, choice) == 0)
            return KR_OK;
        if (name[0])
            kr_suggestion_offer(&suggestion, name);
    }
    char *end = NULL;
    *index = strtoul(choice, &end, 10);
    if (end != choice && !*end && *index < list->count)
        return KR_OK;
    return kr_gltf_fail(g, NULL, "there is no %s \"%s\" among the file's %zu%s", list->noun, choice,
                        list->count,
                        suggestion.offered[0] ? kr_suggestion_advice(&suggestion) : "");
}

cJSON *kr_gltf_add_entry(kr_gltf *g, kr_gltf_section section, const char *name, size_t number,
                         const char *type) {
    static const char *const KEYS[] = {"materials", "objects", "lights"};
    static const char *const NOUNS[] = {"material", "object", "light"};
    kr_names *taken = &g->names[section];
    if (!name[0])
        name = kr_arena_format(&g->scratch, "%s_%zu", NOUNS[section], number);
    while (name && kr_names_find(taken, name) != KR_NOT_FOUND)
        name = kr_arena_format(&g->scratch, "%s_%zu", name, number);
    cJSON *entry = name ? kr_put(g->json, kr_put_section(g->json, g->json->root, KEYS[section]),
                                 name, cJSON_CreateObject())
                        : NULL;
    kr_put_string(g->json, entry, "type", type);
    if (g->status == KR_OK)
        g->status = entry ? kr_names_add(taken, &g->scratch, name, number, g->error)
                          : kr_fail_memory(g->error);
    return g->status == KR_OK ? entry : NULL;
}
