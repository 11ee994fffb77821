/* JSON merge patches of a scene. */
#include "import/json/merge_patch.h"
#include "support/support.h"

#include <sys/stat.h>

SUITE(merge_patch);

static cJSON *patched(const char *target, const char *patch, const char *patch_path) {
    kr_document scene, changes;
    assert_ok(kr_document_parse(&scene, "scene.json", target, &error));
    assert_ok(kr_document_parse(&changes, patch_path, patch, &error));
    assert_ok(kr_document_patch(&scene, &changes, &error));
    char *printed = cJSON_PrintUnformatted(scene.root);
    cJSON *result = parse_json(printed);
    cJSON_free(printed);
    kr_document_free(&scene);
    kr_document_free(&changes);
    return result;
}

static void expect_patched(const char *target, const char *patch, const char *expected) {
    cr_expect(cJSON_Compare(patched(json("%s", target), json("%s", patch), "p.json"),
                            parse_json(json("%s", expected)), true),
              "%s with %s", target, patch);
}

/* A random object with a few keys, one of which has a dot. */
static char *random_object(kr_random *random, int depth) {
    const char *keys[] = {"a", "b.c", "0"},
               *leaves[] = {"null", "1", "[1, {\"a\": null}]", "\"x\""};
    char *members = text("%s", "");
    for (size_t i = 0; i < KR_COUNT(keys); i++) {
        const int kind = (int)uniform(random, 0, depth > 0 ? 8 : 5);
        if (kind != 4)
            members = text("%s%s\"%s\": %s", members, members[0] ? ", " : "", keys[i],
                           kind < 4 ? leaves[kind] : random_object(random, depth - 1));
    }
    return text("{%s}", members);
}

/* Whether `result` is what RFC 7396 asks for. `target` and `result` may be NULL. */
static bool is_merged(const cJSON *target, const cJSON *patch, const cJSON *result) {
    if (!patch)
        return target ? cJSON_Compare(target, result, true) : !result;
    if (!cJSON_IsObject(patch))
        return cJSON_IsNull(patch) ? !result : cJSON_Compare(patch, result, true);
    const char *keys[] = {"a", "b.c", "0"};
    bool holds = cJSON_IsObject(result);
    for (size_t i = 0; i < KR_COUNT(keys); i++)
        holds &= is_merged(cJSON_IsObject(target) ? kr_json_get(target, keys[i]) : NULL,
                           kr_json_get(patch, keys[i]), kr_json_get(result, keys[i]));
    return holds;
}

Test(merge_patch, random_patches_follow_the_rfc) {
    kr_random random = kr_random_stream(7, 0);
    for (int i = 0; i < 60; i++) {
        const char *target = random_object(&random, 2), *patch = random_object(&random, 2);
        cJSON *parsed[] = {cJSON_Parse(target), cJSON_Parse(patch)};
        cr_expect(is_merged(parsed[0], parsed[1], patched(target, patch, "p.json")), "%s with %s",
                  target, patch);
        cJSON_Delete(parsed[0]);
        cJSON_Delete(parsed[1]);
    }
}

Test(merge_patch, a_new_type_drops_only_the_keys_that_it_lacks) {
    expect_patched(
        "{'materials': {'m': {'type': 'hair', 'tilt': 3, 'roughness': 0.2, 'opacity': 0.5}}}",
        "{'materials': {'m': {'type': 'Karis'}}}",
        "{'materials': {'m': {'type': 'Karis', 'roughness': 0.2, 'opacity': 0.5}}}");
    expect_patched("{'camera': {'fov': 20, 'position': [0, 0, 1]}}",
                   "{'camera': {'type': 'orthographic'}}",
                   "{'camera': {'position': [0, 0, 1], 'type': 'orthographic'}}");
}

Test(merge_patch, a_patched_value_holds_at_every_frame) {
    expect_patched(
        "{'animation': {'camera.fov': {'keys': [[0, 10]]}, 'film.exposure': {'keys': [[0, 1]]}}}",
        "{'camera': {'fov': 5}}",
        "{'animation': {'film.exposure': {'keys': [[0, 1]]}}, 'camera': {'fov': 5}}");
}

Test(merge_patch, its_files_are_found_from_its_own_folder) {
    cr_assert_eq(mkdir("engine", 0777), 0);
    write_text("engine/a.png", "");
    const cJSON *result = patched("{}", json("{'opacity': {'file': 'a.png'}}"), "engine/p.json");
    expect_contains(kr_json_get(kr_json_get(result, "opacity"), "file")->valuestring,
                    "/engine/a.png");
}
