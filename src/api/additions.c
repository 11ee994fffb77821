/* Adding shaders, materials and layers to a scene. */
#include "api/handles.h"
#include "import/json/material_change.h"

#include <math.h>
#include <string.h>

enum { MAX_PARAMETER_NAME_LENGTH = 128 };

static bool is_plain_name(const char *name) {
    const char *letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    return name[0] && !name[strspn(name, letters)] && strlen(name) <= MAX_PARAMETER_NAME_LENGTH;
}

static bool is_valid_parameter(const kr_shader_parameter *p) {
    return is_plain_name(p->name) && p->size >= 1 && p->size <= KR_SHADER_MAX_SIZE &&
           p->min < p->max && p->min <= p->initial && p->initial <= p->max &&
           isfinite(p->max - p->min);
}

static kr_status check_textures(const kr_shader *shader, kr_error *error) {
    for (const kr_shader_texture_key *key = shader->textures; key && key->name; key++)
        if (key - shader->textures == KR_SHADER_MAX_PARAMETERS || !is_plain_name(key->name))
            return kr_fail(error, NULL, "a shader has at most %d textures, each with a plain name",
                           KR_SHADER_MAX_PARAMETERS);
    return KR_OK;
}

kr_status kr_scene_add_shader(kr_scene *scene, const kr_shader *shader, kr_error *error) {
    KR_REQUIRE(scene, shader);
    kr_document *d = &scene->document;
    if (shader->version < 1 || shader->version > KR_SHADER_VERSION)
        return kr_fail(error, NULL,
                       "the shader is for version %d of the interface; this keratin has %d",
                       shader->version, KR_SHADER_VERSION);
    if (!shader->name || !shader->shade)
        return kr_fail(error, NULL, "the shader needs a name and a function");
    for (const kr_shader_parameter *p = shader->parameters; p && p->name; p++) {
        if (p - shader->parameters == KR_SHADER_MAX_PARAMETERS)
            return kr_fail(error, NULL, "a shader has at most %d parameters",
                           KR_SHADER_MAX_PARAMETERS);
        if (!is_valid_parameter(p))
            return kr_fail(error, NULL,
                           "the parameter \"%s\" needs a plain name, a size of 1 to %d, and an "
                           "initial value within a finite range",
                           p->name, KR_SHADER_MAX_SIZE);
    }
    if (shader->version >= 2)
        KR_TRY(check_textures(shader, error));
    for (size_t i = 0; i < d->shaders.count; i++)
        if (strcmp(d->shaders.items[i]->name, shader->name) == 0)
            return kr_fail(error, NULL, "two shaders are named \"%s\"", shader->name);
    return KR_PUSH(&d->arena, d->shaders, shader, error);
}

kr_status kr_scene_set_material(kr_scene *scene, const char *name, const kr_scene *material,
                                kr_error *error) {
    KR_REQUIRE(scene, name, material);
    return kr_document_set_material(&scene->document, name, &material->document, error);
}

kr_status kr_scene_add_aov(kr_scene *scene, const char *name, kr_error *error) {
    KR_REQUIRE(scene, name);
    kr_document *d = &scene->document;
    const cJSON *given = kr_json_get(kr_json_get(d->root, "film"), "aovs");
    if (!given || cJSON_IsString(given)) {
        const char *single = given ? kr_arena_format(&d->arena, "%s", given->valuestring) : NULL;
        KR_TRY(kr_document_set(d, "film.aovs", "[]", error));
        if (single)
            KR_TRY(kr_document_set(d, "film.aovs.0", single, error));
    }
    char path[32];
    snprintf(path, sizeof path, "film.aovs.%d",
             cJSON_GetArraySize(kr_json_get(kr_json_get(d->root, "film"), "aovs")));
    return kr_document_set(d, path, name, error);
}

bool kr_scene_is_material(const kr_scene *scene) {
    return scene && kr_json_get(scene->document.root, "type");
}
