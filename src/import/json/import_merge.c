/* Merging a scene's own keys over those that it imports. That follows JSON merge patch (RFC 7396):
 * an object's members are merged one by one, null removes a key, and any other value replaces what
 * was there. An imported key is also dropped where it would conflict with one of the scene's. */
#include "import/json/import_key.h"
#include "import/json/preview.h"
#include "import/json/tables.h"

#include <string.h>

/* When the scene gives any key of `own`, the imported keys of `dropped` go. Each key has a space on
 * either side. */
static const struct {
    const char *own, *dropped;
} CONFLICTS[] = {{" file arrays points nodes transforms ", " file arrays points nodes transforms "},
                 {" nodes ", " color_space scale offset channel wrap uv_scale uv_offset "},
                 {" material ", " materials "},
                 {" irradiance intensity power radiance ", " irradiance intensity power radiance "},
                 {" color absorption file_color melanin melanin_redness ",
                  " color absorption file_color eumelanin pheomelanin "},
                 {" color absorption file_color eumelanin pheomelanin ",
                  " color absorption file_color melanin melanin_redness "},
                 {" from ", " position target up clip shift aperture focus_distance "},
                 {" position target ", " clip "},
                 {" ev100 ", " exposure "}};

static bool is_listed(const char *list, const char *key) {
    const size_t length = strlen(key);
    for (const char *at = list; length && (at = strstr(at + 1, key));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

/* Whether an imported key cannot stay beside the keys of the scene's object `own`. */
static bool conflicts(const char *key, const cJSON *own) {
    for (const cJSON *given = own->child; given; given = given->next)
        for (size_t i = 0; i < KR_COUNT(CONFLICTS) && strcmp(given->string, key) != 0; i++)
            if (is_listed(CONFLICTS[i].own, given->string) && is_listed(CONFLICTS[i].dropped, key))
                return !kr_json_get(own, key);
    return false;
}

/* `family` is that of an entry, whose "type" the scene may change, or NULL. */
static void drop_conflicts(cJSON *imported, const cJSON *own, const kr_family *family) {
    const kr_table *table =
        family ? kr_family_table_named(family, cJSON_GetStringValue(kr_json_get(own, "type")))
               : NULL;
    for (cJSON *key = imported->child, *next; key; key = next) {
        next = key->next;
        if (conflicts(key->string, own) || (table && !kr_table_param_named(table, key->string)))
            cJSON_Delete(cJSON_DetachItemViaPointer(imported, key));
    }
}

/* One merge in progress. */
typedef struct merger {
    const kr_document *document;
    kr_arena scratch;
    kr_error *error;
    KR_ARRAY(cJSON *) members; /* of the imported objects that are being merged into */
} merger;

/* Refuses to change or remove an entry that was not imported, since its name is probably misspelt.
 */
static kr_status fail_unknown_entry(const merger *m, const cJSON *section, const cJSON *own) {
    kr_suggestion suggestion = {.typed = own->string};
    const size_t length = strlen(own->string);
    bool is_cut_at_dot = false;
    for (const cJSON *entry = section->child; entry; entry = entry->next) {
        kr_suggestion_offer(&suggestion, entry->string);
        is_cut_at_dot |=
            strncmp(entry->string, own->string, length) == 0 && entry->string[length] == '.';
    }
    return kr_fail_at(m->document, own, m->error, "the imported file has no %s of this name%s%s",
                      kr_family_of_section(section->string)->noun,
                      cJSON_IsNull(own) ? "" : ", and a new one needs a \"type\"",
                      is_cut_at_dot    ? "; in a dotted path, write a name's own dot as \\."
                      : section->child ? kr_suggestion_advice(&suggestion)
                                       : "");
}

static kr_status merge(merger *m, cJSON *target, const cJSON *own, int depth);

/* Merges the scene's value `own` into the object `target`, in which `old` has the same key or is
 * NULL. */
static kr_status merge_member(merger *m, cJSON *target, cJSON *old, const cJSON *own, int depth) {
    const kr_family *family = depth == 1 ? kr_family_of_section(target->string) : NULL;
    if (family && !old && (cJSON_IsNull(own) || (cJSON_IsObject(own) && !kr_json_get(own, "type"))))
        return fail_unknown_entry(m, target, own);
    if (cJSON_IsNull(own)) {
        cJSON_Delete(cJSON_DetachItemViaPointer(target, old));
        return KR_OK;
    }
    const bool is_section = depth == 0 && kr_family_of_section(own->string);
    if (!old || !cJSON_IsObject(old) || !cJSON_IsObject(own) ||
        (depth == 2 && strcmp(own->string, "transform") == 0)) {
        cJSON *copy = cJSON_Duplicate(own, !cJSON_IsObject(own)); /* with its key */
        if (!copy || !(old ? cJSON_ReplaceItemViaPointer(target, old, copy)
                           : cJSON_AddItemToArray(target, copy)))
            return kr_fail_memory(m->error);
        old = copy;
    } else if (!is_section) {
        drop_conflicts(old, own,
                       depth == 0 && strcmp(own->string, "camera") == 0 ? &kr_camera_family
                                                                        : family);
    }
    old->valueint = own->valueint; /* messages point to the scene's text */
    return cJSON_IsObject(own) ? merge(m, old, own, depth + 1) : KR_OK;
}

/* Both objects may have very many members, so the imported ones are found through a hash table. */
static kr_status merge(merger *m, cJSON *target, const cJSON *own, int depth) {
    kr_names names = {0};
    for (cJSON *member = target->child; member; member = member->next) {
        const char *name = kr_arena_format(&m->scratch, "%s", member->string);
        KR_TRY(name ? kr_names_add(&names, &m->scratch, name, m->members.count, m->error)
                    : kr_fail_memory(m->error));
        KR_TRY(KR_PUSH(&m->scratch, m->members, member, m->error));
    }
    for (const cJSON *member = own->child; member; member = member->next) {
        const size_t index = kr_names_find(&names, member->string);
        KR_TRY(merge_member(m, target, index < m->members.count ? m->members.items[index] : NULL,
                            member, depth));
    }
    return KR_OK;
}

static bool has_own_light(const cJSON *root) {
    const cJSON *light = NULL;
    cJSON_ArrayForEach (light, kr_json_get(root, "lights"))
        if (kr_json_get(light, "type"))
            return true;
    return false;
}

kr_status kr_import_merge(const kr_document *document, const kr_imported_scene *imported,
                          cJSON **merged, kr_error *error) {
    *merged = cJSON_Duplicate(imported->json.root, true);
    if (!*merged)
        return kr_fail_memory(error);
    KR_TRY(kr_preview_complete(*merged, !has_own_light(document->root), error));
    (*merged)->valueint = document->root->valueint;
    merger m = {document, .error = error};
    kr_status status = merge(&m, *merged, document->root, 0);
    kr_arena_free(&m.scratch);
    return status;
}
