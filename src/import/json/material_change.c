#include "import/json/material_change.h"

#include "base/file.h"
#include "bsdf/bsdf.h"
#include "bsdf/card.h"
#include "import/json/animation.h"
#include "import/json/dependencies.h"
#include "import/json/import_key.h"
#include "schema/attachment.h"

#include <keratin/plugin.h>

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* One replacement in progress. */
typedef struct change {
    kr_document *scene;
    const kr_document *material;
    const char *path;   /* the dotted path of the scene's material */
    cJSON *keys;        /* a copy of the new material, to be written there */
    cJSON *card_tracks; /* the animation of the old material's keys that are kept */
    kr_arena scratch;
    kr_error *error;
} change;

static kr_status require_material(const kr_document *scene, const char *name, kr_error *error) {
    const cJSON *materials = kr_json_get(scene->root, "materials");
    if (kr_json_get(materials, name))
        return KR_OK;
    kr_suggestion suggestion = {.typed = name};
    for (const cJSON *m = cJSON_IsObject(materials) ? materials->child : NULL; m; m = m->next)
        kr_suggestion_offer(&suggestion, m->string);
    return kr_fail(error, scene->path, "the scene has no material \"%s\"%s", name,
                   kr_suggestion_advice(&suggestion));
}

kr_status kr_document_require_material(const kr_document *scene, const char *name,
                                       kr_error *error) {
    kr_document view;
    kr_status status = kr_document_expand(scene, &view, error);
    if (status == KR_OK)
        status = require_material(&view, name, error);
    kr_animation_release(scene, &view);
    return status;
}

/* The context of `make_file_absolute`. */
typedef struct absolute_names {
    const char *folder; /* the material's: absolute, and ending in a slash */
    change *change;
} absolute_names;

static kr_status make_file_absolute(void *context, cJSON *file) {
    const absolute_names *a = context;
    const char *path = kr_path_find(&a->change->scratch, a->folder, file->valuestring);
    return path && cJSON_SetValuestring(file, path) ? KR_OK : kr_fail_memory(a->change->error);
}

/* Makes the material's file names absolute, unless it is in the scene's folder. Symbolic links are
 * resolved only in the folder's path. A file name itself may be a UDIM pattern, or a link whose
 * target names other files relative to the link. */
static kr_status make_files_absolute(change *c) {
    char absolute[PATH_MAX];
    const char *material_folder = kr_path_resolve(&c->scratch, c->material->path, ".");
    const char *scene_folder = kr_path_resolve(&c->scratch, c->scene->path, ".");
    if (!material_folder || !scene_folder)
        return kr_fail_memory(c->error);
    if (strcmp(material_folder, scene_folder) == 0 ||
        !realpath(material_folder, absolute)) /* then it has no files there */
        return KR_OK;
    absolute_names a = {kr_arena_format(&c->scratch, "%s/", absolute), c};
    return a.folder ? kr_json_visit_files(c->keys, make_file_absolute, &a)
                    : kr_fail_memory(c->error);
}

/* Whether a material's table inherits the keys of hair cards, as every hair model's does. */
static bool is_hair(const kr_table *table) {
    while (table && table != &kr_card_table)
        table = table->base;
    return table;
}

/* Moves the tracks at or under a dotted path from one object to another. */
static void move_tracks(cJSON *from, cJSON *to, const char *path) {
    size_t length = strlen(path);
    for (cJSON *track = cJSON_IsObject(from) ? from->child : NULL, *next; track; track = next) {
        next = track->next;
        if (strncmp(track->string, path, length) == 0 && strchr(".", track->string[length]))
            cJSON_AddItemToArray(to, cJSON_DetachItemViaPointer(from, track));
    }
}

/* Carries over the old material's hair card keys, and their tracks, unless the new material sets
 * them. */
static kr_status keep_card_keys(change *c, const cJSON *old) {
    for (const kr_param *key = kr_card_table.params; key->name; key++) {
        if (kr_json_get(c->keys, key->name))
            continue;
        const cJSON *value = kr_json_get(old, key->name);
        const char *path = kr_arena_format(&c->scratch, "%s.%s", c->path, key->name);
        if (!path || (value && !cJSON_AddItemToArray(c->keys, cJSON_Duplicate(value, true))))
            return kr_fail_memory(c->error);
        move_tracks(kr_json_get(c->scene->root, "animation"), c->card_tracks, path);
    }
    return KR_OK;
}

/* Adds a shader to the scene, in the place of any that has the same name. */
static kr_status add_shader(kr_document *scene, const kr_shader *shader, kr_error *error) {
    for (size_t i = 0; i < scene->shaders.count; i++)
        if (strcmp(scene->shaders.items[i]->name, shader->name) == 0) {
            scene->shaders.items[i] = shader;
            return KR_OK;
        }
    return KR_PUSH(&scene->arena, scene->shaders, shader, error);
}

static kr_status add_asset(kr_document *scene, const char *path, uint64_t digest, kr_error *error) {
    for (size_t i = 0; i < scene->other_assets.count; i++)
        if (strcmp(scene->other_assets.items[i], path) == 0)
            return KR_OK;
    const char *copy = kr_arena_format(&scene->arena, "%s", path);
    scene->other_digests.count = scene->other_assets.count; /* in step, even after a failure */
    KR_TRY(copy ? KR_PUSH(&scene->arena, scene->other_digests, digest, error)
                : kr_fail_memory(error));
    return KR_PUSH(&scene->arena, scene->other_assets, copy, error);
}

/* Gives the scene the shaders, assets and arrays that the material depends on. */
static kr_status add_dependencies(kr_document *scene, const kr_document *material,
                                  kr_error *error) {
    for (size_t i = 0; i < material->attachments.count; i++)
        KR_TRY(kr_document_attach(scene, &material->attachments.items[i], error));
    kr_document_prune_attachments(scene);
    for (size_t i = 0; i < material->shaders.count; i++)
        KR_TRY(add_shader(scene, material->shaders.items[i], error));
    for (size_t i = 0; i < material->other_assets.count; i++)
        KR_TRY(add_asset(scene, material->other_assets.items[i], material->other_digests.items[i],
                         error));
    return KR_OK;
}

/* The scene's keys are merged over an imported material, so those that the new material lacks are
 * set to null. An imported card keeps its keys, as any other does. */
static kr_status remove_imported_keys(change *c, const char *name, bool keeps_card_keys) {
    const kr_imported_scene *imported = NULL;
    const cJSON *key = NULL;
    if (!kr_json_get(c->scene->root, "import"))
        return KR_OK;
    KR_TRY(kr_import_get(c->scene, &c->scratch, &imported, c->error));
    cJSON_ArrayForEach (key, kr_json_get(kr_json_get(imported->json.root, "materials"), name))
        if (!kr_json_get(c->keys, key->string) &&
            !(keeps_card_keys && kr_table_param_named(&kr_card_table, key->string)) &&
            !cJSON_AddNullToObject(c->keys, key->string))
            return kr_fail_memory(c->error);
    return KR_OK;
}

/* Validates the new material, and writes it over the scene's material `old`. */
static kr_status replace(change *c, const char *name, const cJSON *old) {
    if (!c->path || !c->keys || !c->card_tracks)
        return kr_fail_memory(c->error);
    kr_entry entry;
    KR_TRY(kr_entry_read(&(kr_reader){c->material, &c->scratch, c->error, NULL},
                         &kr_material_family, c->material->root, &entry));
    KR_TRY(make_files_absolute(c));
    if (is_hair(kr_material_family.member(entry.kind)))
        KR_TRY(keep_card_keys(c, old));
    KR_TRY(remove_imported_keys(c, name, is_hair(kr_material_family.member(entry.kind))));
    char *text = cJSON_PrintUnformatted(c->keys);
    kr_status status =
        text ? kr_animation_override(c->scene, c->path, text, c->error) : kr_fail_memory(c->error);
    cJSON_free(text);
    move_tracks(c->card_tracks, kr_json_get(c->scene->root, "animation"), c->path);
    KR_TRY(status);
    return add_dependencies(c->scene, c->material, c->error);
}

kr_status kr_document_set_material(kr_document *scene, const char *name,
                                   const kr_document *material, kr_error *error) {
    KR_TRY(kr_document_require_material(scene, name, error));
    change c = {scene, material, .keys = cJSON_Duplicate(material->root, true),
                .card_tracks = cJSON_CreateObject(), .error = error};
    c.path = kr_entry_path("materials", name, &c.scratch);
    kr_status status = replace(&c, name, kr_json_get(kr_json_get(scene->root, "materials"), name));
    cJSON_Delete(c.keys);
    cJSON_Delete(c.card_tracks);
    kr_arena_free(&c.scratch);
    return status;
}
