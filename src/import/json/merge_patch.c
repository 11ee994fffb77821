#include "import/json/merge_patch.h"

#include "import/json/animation.h"
#include "import/json/relocate.h"
#include "import/json/tables.h"

#include <string.h>

/* One patching in progress. */
typedef struct merger {
    kr_document *scene;
    kr_arena scratch;
    kr_error *error;
} merger;

/* The dotted path of a member of the object at `parent`, which is "" for the root. */
static const char *member_path(merger *m, const char *parent, const char *name) {
    const char *path = kr_entry_path(parent, name, &m->scratch);
    return path && !parent[0] ? path + 1 : path;
}

static kr_status set_value(const merger *m, const char *path, const cJSON *value) {
    char *text = cJSON_PrintUnformatted(value);
    kr_status status =
        text ? kr_animation_override(m->scene, path, text, m->error) : kr_fail_memory(m->error);
    cJSON_free(text);
    return status;
}

/* Removes the keys of the entry `target` that the type in its patch does not have. */
static kr_status drop_foreign_keys(merger *m, const kr_family *family, const char *path,
                                   const cJSON *target, const cJSON *patch) {
    const kr_table *table =
        kr_family_table_named(family, cJSON_GetStringValue(kr_json_get(patch, "type")));
    for (const cJSON *key = table ? target->child : NULL, *next; key; key = next) {
        next = key->next;
        if (kr_table_param_named(table, key->string) || strcmp(key->string, "type") == 0)
            continue;
        const char *key_path = member_path(m, path, key->string);
        KR_TRY(key_path ? kr_animation_override(m->scene, key_path, "null", m->error)
                        : kr_fail_memory(m->error));
    }
    return KR_OK;
}

/* Merges the object `patch` into the object `target`, which is at `path`. */
static kr_status merge(merger *m, const char *path, const cJSON *target, const cJSON *patch) {
    for (const cJSON *member = patch->child; member; member = member->next) {
        const char *own = member_path(m, path, member->string);
        if (!own)
            return kr_fail_memory(m->error);
        const cJSON *old = kr_json_get(target, member->string);
        if (!cJSON_IsObject(member)) {
            if (old || !cJSON_IsNull(member) || kr_json_get(m->scene->root, "import"))
                KR_TRY(set_value(m, own, member));
            continue;
        }
        if (!cJSON_IsObject(old))
            KR_TRY(kr_document_set(m->scene, own, "{}", m->error));
        old = kr_json_get(target, member->string);
        const kr_family *family =
            strcmp(own, "camera") == 0 ? &kr_camera_family : kr_family_of_section(path);
        if (family)
            KR_TRY(drop_foreign_keys(m, family, own, old, member));
        KR_TRY(merge(m, own, old, member));
    }
    return KR_OK;
}

kr_status kr_document_patch(kr_document *scene, const kr_document *patch, kr_error *error) {
    if (!cJSON_IsObject(patch->root) || !cJSON_IsObject(scene->root))
        return kr_fail(error, cJSON_IsObject(patch->root) ? scene->path : patch->path,
                       "expected a JSON object");
    if (kr_json_get(patch->root, "type"))
        return kr_fail(error, patch->path,
                       "this is a material, and not a patch of a scene; put it under its name, as "
                       "in {\"materials\": {\"hair\": {...}}}");
    merger m = {scene, .error = error};
    cJSON *copy = cJSON_Duplicate(patch->root, true);
    kr_status status =
        copy ? kr_json_relocate(copy, patch->path, NULL, error) : kr_fail_memory(error);
    if (status == KR_OK)
        status = merge(&m, "", scene->root, copy);
    cJSON_Delete(copy);
    kr_arena_free(&m.scratch);
    return status;
}

kr_status kr_patch_locate_error(const kr_document *patch, kr_status status, kr_error *error) {
    if (status != KR_ERROR_INPUT || !patch || error->line > 0 || !error->place[0])
        return status;
    kr_arena scratch = {0};
    char *path = kr_arena_format(&scratch, "%s", error->place),
         *remark = path ? strstr(path, " (") : NULL;
    if (remark)
        *remark = '\0';
    const cJSON *node = path ? kr_document_find(patch, path, &scratch) : NULL;
    if (node) {
        const kr_error given = *error;
        kr_document_set_error(patch, node, error, "%s", given.cause);
    }
    kr_arena_free(&scratch);
    return status;
}
