/* Opening a glTF file: its container, its JSON, its extensions and its buffers. */
#include "base/file.h"
#include "base/name_summary.h"
#include "geometry/formats/bytes.h"
#include "import/gltf/reader.h"

#include <ctype.h>
#include <string.h>

/* A GLB's lengths have 32 bits. */
#define MAX_FILE_BYTES ((size_t)UINT32_MAX)

/* What is decoded may be this many times the size of the file and its buffers, plus the second
 * number of bytes. A crowd of skinned characters needs a copy of the mesh for each. */
#define BUDGET_PER_BYTE 1024.0
#define BUDGET_BASE (256.0 * (1 << 20))

/* A GLB starts with "glTF", its version and its length. Its first chunk's length and type follow.
 */
enum { GLB_VERSION_AT = 4, GLB_LENGTH_AT = 8, JSON_LENGTH_AT = 12, GLB_HEADER_BYTES = 20 };

static const char *const EXTENSIONS[] = {
    "EXT_mesh_gpu_instancing", "EXT_texture_webp", "KHR_lights_punctual",
    "KHR_materials_anisotropy", "KHR_materials_clearcoat", "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion", "KHR_materials_emissive_strength", "KHR_materials_ior",
    "KHR_materials_iridescence", "KHR_materials_pbrSpecularGlossiness", "KHR_materials_sheen",
    "KHR_materials_specular", "KHR_materials_transmission", "KHR_materials_unlit",
    "KHR_materials_variants", "KHR_materials_volume", "KHR_mesh_quantization",
    "KHR_node_visibility", "KHR_texture_transform",
    /* These hold only credits and other metadata. */
    "KHR_xmp", "KHR_xmp_json_ld"};

static bool is_supported(const char *extension) {
    for (size_t i = 0; i < KR_COUNT(EXTENSIONS); i++)
        if (strcmp(extension, EXTENSIONS[i]) == 0)
            return true;
    return false;
}

static kr_status check_extensions(kr_gltf *g) {
    const cJSON *root = g->document.root, *item = NULL;
    kr_name_summary lacking = {0};
    cJSON_ArrayForEach (item, kr_json_get(root, "extensionsRequired"))
        if (cJSON_IsString(item) && !is_supported(item->valuestring))
            kr_name_summary_add(&lacking, item->valuestring);
    if (lacking.count)
        return kr_gltf_fail(
            g, NULL,
            "it requires the extension%s %s, which keratin lacks; export it again without %s",
            lacking.count > 1 ? "s" : "", kr_name_summary_text(&lacking),
            lacking.count > 1 ? "them" : "it");
    cJSON_ArrayForEach (item, kr_json_get(root, "extensionsUsed"))
        if (cJSON_IsString(item) && !is_supported(item->valuestring))
            KR_TRY(kr_imported_omit(g->scene, "left out the extensions that keratin lacks",
                                    item->valuestring));
    return KR_OK;
}

static kr_status check_version(kr_gltf *g) {
    const cJSON *asset = kr_json_get(g->document.root, "asset");
    const char *version = kr_gltf_text(asset, "version");
    if (!version[0])
        return kr_gltf_fail(g, NULL, "not valid glTF: it has no asset.version");
    return version[0] == '2'
               ? KR_OK
               : kr_gltf_fail(g, NULL, "it is glTF %.20s, and keratin reads only glTF 2", version);
}

/* Gives the JSON of a GLB, which must be whole. */
static kr_status unpack_json(const char *path, kr_bytes file, kr_arena *arena, kr_bytes *text,
                             kr_error *error) {
    if (file.size < GLB_HEADER_BYTES)
        return kr_fail(error, path, "the file is cut short");
    if (kr_bytes_u32(file, GLB_VERSION_AT) != 2)
        return kr_fail(error, path, "it is binary glTF %u, and keratin reads only glTF 2",
                       kr_bytes_u32(file, GLB_VERSION_AT));
    text->size = kr_bytes_u32(file, JSON_LENGTH_AT);
    if (kr_bytes_u32(file, GLB_LENGTH_AT) > file.size || text->size > file.size - GLB_HEADER_BYTES)
        return kr_fail(error, path, "the file is cut short: it has %zu of its %u bytes", file.size,
                       kr_bytes_u32(file, GLB_LENGTH_AT));
    KR_TRY(KR_ALLOC(arena, text->data, text->size + 1, error));
    memcpy(text->data, file.data + GLB_HEADER_BYTES, text->size);
    return KR_OK;
}

/* Decodes percent escapes in place. */
static void decode_uri(char *text) {
    char *out = text;
    for (const char *c = text; *c; c++) {
        const bool is_escape =
            c[0] == '%' && isxdigit((unsigned char)c[1]) && isxdigit((unsigned char)c[2]);
        *out++ = is_escape ? (char)strtol((char[]){c[1], c[2], '\0'}, NULL, 16) : *c;
        c += is_escape ? 2 : 0;
    }
    *out = '\0';
}

/* Some exporters do not escape their files' names, so a name is also tried as it is written. */
kr_status kr_gltf_find_file(kr_gltf *g, const cJSON *uri, const char **name) {
    const char *path = g->request->file, *written = uri->valuestring;
    written += strncasecmp(written, "file://", strlen("file://")) == 0 ? strlen("file://") : 0;
    if (strstr(written, "://"))
        return kr_gltf_fail(
            g, uri, "\"%.100s\" is a network address, and keratin reads only files; download it",
            written);
    char *decoded = kr_arena_format(&g->scratch, "%s", written);
    if (!decoded)
        return kr_fail_memory(g->error);
    decode_uri(decoded);
    const char *found = kr_path_find(&g->scratch, path, decoded),
               *other = kr_path_find(&g->scratch, path, written);
    if (!found || !other)
        return kr_fail_memory(g->error);
    found = kr_file_problem(found) && !kr_file_problem(other) ? other : found;
    if (kr_file_problem(found))
        return kr_gltf_fail(g, uri, "cannot read \"%s\": %s", found, kr_file_problem(found));
    const size_t folder = (size_t)(basename(path) - path);
    *name = strncmp(found, path, folder) == 0 ? found + folder : found;
    return KR_OK;
}

/* Reads a buffer's file, which may be longer than the buffer. */
static kr_status read_buffer(kr_gltf *g, const cJSON *buffer, kr_arena *arena, kr_bytes *bytes) {
    const char *name = NULL;
    KR_TRY(kr_gltf_find_file(g, kr_json_get(buffer, "uri"), &name));
    const char *path = kr_path_resolve(&g->scratch, g->request->file, name);
    const double length = kr_gltf_number(g, buffer, "byteLength", 0);
    const size_t known_files = g->scene->files.paths.count;
    KR_TRY(path ? kr_file_list_add(&g->scene->files, path, g->error) : kr_fail_memory(g->error));
    if (g->scene->files.paths.count > known_files)
        g->budget += BUDGET_PER_BYTE * length;
    if ((g->budget -= length) < 0)
        return kr_gltf_fail(g, buffer, "too many buffers name one file");
    KR_TRY(kr_file_read(path, MAX_FILE_BYTES, arena, bytes, g->error));
    if (!(length >= 0 && length <= (double)bytes->size))
        return kr_fail(g->error, path, "the file is cut short: it has %zu of its %.0f bytes",
                       bytes->size, length);
    bytes->size = (size_t)length;
    return g->status;
}

static void free_model(void *model) {
    kr_tinygltf_free(model);
}

static kr_status load_model(kr_gltf *g, kr_bytes file, bool is_binary, kr_arena *arena) {
    const cJSON *buffers = kr_json_get(g->document.root, "buffers"), *buffer = NULL;
    const char **files = NULL;
    size_t *sizes = NULL, count = 0;
    KR_TRY(KR_ALLOC(arena, files, (size_t)cJSON_GetArraySize(buffers), g->error));
    KR_TRY(KR_ALLOC(arena, sizes, (size_t)cJSON_GetArraySize(buffers), g->error));
    cJSON_ArrayForEach (buffer, buffers) {
        const char *uri = kr_gltf_text(buffer, "uri");
        kr_bytes bytes;
        if (is_binary && !uri[0] && buffer != buffers->child)
            return kr_gltf_fail(g, buffer, "only the first buffer of a GLB may lack a URI");
        if (!uri[0] || strncmp(uri, "data:", strlen("data:")) == 0)
            continue;
        KR_TRY(read_buffer(g, buffer, arena, &bytes));
        files[count] = bytes.data;
        sizes[count++] = bytes.size;
    }
    const kr_tinygltf_request request = {file.data, file.size, is_binary, count, files, sizes};
    kr_error why;
    const kr_status status = kr_tinygltf_load(&request, &g->model, &why);
    KR_TRY(kr_arena_adopt(&g->scratch, g->model, free_model, g->error));
    if (status == KR_ERROR_INPUT)
        return kr_gltf_fail(g, NULL, "%s", why.cause);
    return status == KR_OK ? KR_OK : kr_fail_memory(g->error);
}

/* `arena` holds the bytes that are needed only until tinygltf has its own copies. */
static kr_status read_file(kr_gltf *g, kr_arena *arena) {
    const char *path = g->request->file;
    kr_bytes file, text;
    KR_TRY(kr_file_read(path, MAX_FILE_BYTES, arena, &file, g->error));
    const bool is_binary = strncmp(file.data, "glTF", 4) == 0;
    if (is_binary) {
        KR_TRY(unpack_json(path, file, arena, &text, g->error));
    } else if (kr_path_has_extension(path, ".gltf") || file.data[0] == '{') {
        KR_TRY(kr_text_prepare(path, &file, g->error));
        text = file;
    } else {
        return kr_fail(g->error, path, "it does not start as a binary glTF file does");
    }
    KR_TRY(kr_document_parse(&g->document, path, text.data, g->error));
    if (is_binary)
        g->document.text = NULL; /* a line and a column would not help */
    g->budget = BUDGET_PER_BYTE * (double)file.size + BUDGET_BASE;
    KR_TRY(check_version(g));
    KR_TRY(check_extensions(g));
    return load_model(g, file, is_binary, arena);
}

static void index_list(kr_gltf *g, const cJSON *parent, const char *key, const char *noun,
                       kr_gltf_list *list) {
    const cJSON *items = kr_json_get(parent, key), *item = NULL;
    *list = (kr_gltf_list){
        noun, kr_gltf_allocate(g, &g->scratch, (size_t)cJSON_GetArraySize(items), sizeof(cJSON *)),
        0};
    if (items && !cJSON_IsArray(items) && !cJSON_IsNull(items))
        kr_gltf_set_error(g, items, "expected a list");
    if (g->status == KR_OK)
        cJSON_ArrayForEach (item, items)
            list->items[list->count++] = item;
}

kr_status kr_gltf_open(kr_gltf *g) {
    kr_arena arena = {0};
    const kr_status status = read_file(g, &arena);
    kr_arena_free(&arena);
    KR_TRY(status);
    const cJSON *root = g->document.root;
    index_list(g, root, "accessors", "accessor", &g->accessors);
    index_list(g, root, "animations", "animation", &g->animations);
    index_list(g, root, "cameras", "camera", &g->cameras);
    index_list(g, root, "images", "image", &g->images);
    index_list(g, root, "materials", "material", &g->materials);
    index_list(g, root, "meshes", "mesh", &g->meshes);
    index_list(g, root, "nodes", "node", &g->nodes);
    index_list(g, root, "samplers", "sampler", &g->samplers);
    index_list(g, root, "scenes", "scene", &g->scenes);
    index_list(g, root, "skins", "skin", &g->skins);
    index_list(g, root, "textures", "texture", &g->textures);
    index_list(g, kr_gltf_extension(root, "KHR_lights_punctual"), "lights", "light", &g->lights);
    index_list(g, kr_gltf_extension(root, "KHR_materials_variants"), "variants", "material variant",
               &g->variants);
    g->arrays = kr_gltf_allocate(g, &g->scratch, g->accessors.count, sizeof *g->arrays);
    g->poses = kr_gltf_allocate(g, &g->scratch, g->nodes.count, sizeof *g->poses);
    g->material_needs =
        kr_gltf_allocate(g, &g->scratch, g->materials.count + 1, sizeof *g->material_needs);
    g->image_sources = kr_gltf_allocate(g, &g->scratch, g->images.count, sizeof *g->image_sources);
    return g->status;
}
