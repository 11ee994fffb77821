#include "import/gltf/textures.h"

#include <string.h>

/* OpenGL's numbers for a sampler's choices. */
enum { NEAREST = 9728, CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };

/* The most TEXCOORD_n that a texture may name. */
enum { MAX_TEXCOORD = 1000 };

static kr_value one(const kr_gltf_shader *s) {
    return kr_value_constant(&s->e, kr_splat(1));
}

static cJSON *start_node(const kr_gltf_shader *s, const char *type) {
    cJSON *keys = cJSON_CreateObject();
    kr_put_string(s->g->json, keys, "type", type);
    return keys;
}

static int texcoord_of(kr_gltf *g, const cJSON *info) {
    const double own = kr_gltf_number(g, info, "texCoord", 0);
    return (int)fmin(
        fmax(kr_gltf_number(g, kr_gltf_extension(info, "KHR_texture_transform"), "texCoord", own),
             0),
        MAX_TEXCOORD);
}

void kr_gltf_choose_first_uv_set(kr_gltf_shader *s, const cJSON *normal_texture) {
    s->needs->uv_sets[0] = texcoord_of(s->g, normal_texture);
    s->needs->uv_set_count = 1;
}

/* Reads an attribute of the vertices, which gets one of the mesh's UV sets if it has none yet. */
static kr_value read_uv_set(kr_gltf_shader *s, int source) {
    kr_gltf_material *needs = s->needs;
    int set = 0;
    while (set < needs->uv_set_count && needs->uv_sets[set] != source)
        set++;
    if (set > KR_EXTRA_UV_SETS) {
        if (s->g->status == KR_OK)
            s->g->status = kr_imported_omit(
                s->g->scene,
                "these materials read more than four UV sets, so the first stands in for the rest",
                needs->name);
        if (source == KR_GLTF_VERTEX_ALPHA)
            return one(s);
        set = 0;
    } else if (set == needs->uv_set_count) {
        needs->uv_sets[needs->uv_set_count++] = source;
    }
    cJSON *keys = start_node(s, "uv");
    if (set)
        kr_put_number(s->g->json, keys, "set", set);
    return kr_value_node(&s->e, keys, NULL);
}

kr_value kr_gltf_vertex_color(kr_gltf_shader *s) {
    return s->needs->has_colors ? kr_value_node(&s->e, start_node(s, "vertex_color"), NULL)
                                : one(s);
}

kr_value kr_gltf_vertex_alpha(kr_gltf_shader *s) {
    return s->needs->has_alpha ? kr_value_lane(&s->e, read_uv_set(s, KR_GLTF_VERTEX_ALPHA), 0)
                               : one(s);
}

/* KHR_texture_transform scales, rotates and then offsets glTF's UVs, in which v runs down from the
 * top. The mesh's v and the image's are both 1 less glTF's. */
static kr_value transform_uv(kr_gltf_shader *s, const cJSON *transform, kr_value uv) {
    const kr_expressions *e = &s->e;
    double offset[2] = {0, 0}, scale[2] = {1, 1};
    kr_gltf_numbers(s->g, transform, "offset", 2, offset);
    kr_gltf_numbers(s->g, transform, "scale", 2, scale);
    const double angle = kr_gltf_number(s->g, transform, "rotation", 0), c = cos(angle),
                 sine = sin(angle);
    const kr_float4 along = {(float)(c * scale[0]), (float)(c * scale[1])},
                    across = {(float)(-sine * scale[1]), (float)(sine * scale[0])},
                    shift = {(float)(offset[0] + sine * scale[1]),
                             (float)(1 - offset[1] - c * scale[1])};
    const kr_value swapped = kr_value_pair(e, kr_value_lane(e, uv, 1), kr_value_lane(e, uv, 0));
    const kr_value turned =
        kr_value_apply(e, KR_ADD, kr_value_apply(e, KR_MULTIPLY, uv, kr_value_constant(e, along)),
                       kr_value_apply(e, KR_MULTIPLY, swapped, kr_value_constant(e, across)));
    return kr_value_apply(e, KR_ADD, turned, kr_value_constant(e, shift));
}

/* The extension of an embedded image, by its first bytes, for when it is saved as a file. */
static const char *extension_of(kr_tinygltf_view bytes) {
    return !bytes.size               ? ""
           : bytes.data[0] == 'R'    ? ".webp"
           : bytes.data[0] == '\xff' ? ".jpg"
                                     : ".png";
}

static kr_status embed_image(kr_gltf *g, size_t index, kr_tinygltf_view bytes, const char **id) {
    if (!bytes.data || (g->budget -= (double)bytes.size) < 0)
        return kr_gltf_fail(g, g->images.items[index],
                            "its data is not valid, or does not fit in its buffer");
    const kr_memory_image file = {.file = {(char *)bytes.data, bytes.size},
                                  .name = kr_arena_format(&g->scratch, "%s: image %zu%s",
                                                          g->request->file, index,
                                                          extension_of(bytes))};
    kr_attachment attachment;
    return file.name ? kr_imported_attach(g->scene,
                                          kr_import_image_files(&file, 1, &attachment, g->error),
                                          &attachment, id)
                     : kr_fail_memory(g->error);
}

/* Finds an image's file, or else gives the scene its bytes. */
static kr_status find_image(kr_gltf *g, size_t index, kr_gltf_image *found) {
    const cJSON *image = g->images.items[index];
    const char *uri = kr_gltf_text(image, "uri"), *base64 = strstr(uri, ";base64,");
    found->is_embedded = !uri[0] || strncmp(uri, "data:", strlen("data:")) == 0;
    if (!found->is_embedded)
        return kr_gltf_find_file(g, kr_json_get(image, "uri"), &found->source);
    const int view = (int)fmin(fmax(kr_gltf_number(g, image, "bufferView", -1), -1), INT32_MAX);
    return embed_image(g, index,
                       base64 ? kr_tinygltf_decode(g->model, base64 + strlen(";base64,"))
                              : kr_tinygltf_get_view(g->model, view),
                       &found->source);
}

static void put_sampler(kr_gltf *g, const cJSON *sampler, cJSON *keys) {
    const char *wraps[2];
    for (int axis = 0; axis < 2; axis++) {
        const double mode = kr_gltf_number(g, sampler, axis ? "wrapT" : "wrapS", 0);
        wraps[axis] = mode == CLAMP_TO_EDGE     ? "clamp"
                      : mode == MIRRORED_REPEAT ? "mirror"
                                                : "repeat";
    }
    kr_put_string(g->json, keys, "wrap", wraps[0]);
    if (strcmp(wraps[0], wraps[1]) != 0)
        kr_put_string(g->json, keys, "wrap_v", wraps[1]);
    if (kr_gltf_number(g, sampler, "magFilter", 0) == NEAREST)
        kr_put_string(g->json, keys, "filter", "closest");
}

/* glTF ignores an image's own colour space. */
kr_value kr_gltf_texture(kr_gltf_shader *s, const cJSON *parent, const char *key, bool is_color) {
    kr_gltf *g = s->g;
    const cJSON *info = kr_json_get(parent, key),
                *texture = kr_gltf_follow(g, info, "index", &g->textures);
    const cJSON *webp = kr_gltf_extension(texture, "EXT_texture_webp"),
                *transform = kr_gltf_extension(info, "KHR_texture_transform");
    const size_t index = kr_gltf_index(g, kr_json_get(webp ? webp : texture, "source"), &g->images);
    if (texture && index == KR_GLTF_NONE && g->status == KR_OK)
        g->status = kr_imported_omit(
            g->scene,
            "left out the textures that have no image that keratin can read, in these materials",
            s->needs->name);
    if (index == KR_GLTF_NONE || g->status != KR_OK)
        return one(s);
    kr_gltf_image *image = &g->image_sources[index];
    if (!image->source && (g->status = find_image(g, index, image)) != KR_OK)
        return one(s);
    cJSON *keys = start_node(s, "image");
    kr_put_string(g->json, keys, image->is_embedded ? "arrays" : "file", image->source);
    kr_put_string(g->json, keys, "color_space", is_color ? "srgb" : "raw");
    put_sampler(g, kr_gltf_follow(g, texture, "sampler", &g->samplers), keys);
    const kr_value uv = read_uv_set(s, texcoord_of(g, info));
    return kr_value_node(&s->e, keys, transform ? transform_uv(s, transform, uv) : uv);
}
