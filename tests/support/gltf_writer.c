#include "support/gltf_writer.h"

#include "base/file.h"

#include <stdio.h>

static char buffer[1 << 14];
static size_t used;
static const char *views = "", *accessors = "";
static int view_count, accessor_count;

int gltf_view(const void *bytes, size_t size) {
    cr_assert_leq(used + size + 3, sizeof buffer);
    memcpy(buffer + used, bytes, size);
    views = text("%s%s{'buffer': 0, 'byteOffset': %zu, 'byteLength': %zu}", views,
                 view_count ? ", " : "", used, size);
    used += (size + 3) / 4 * 4;
    return view_count++;
}

int gltf_accessor(const char *type, int component, const char *numbers, const char *keys) {
    const size_t size = component == GLTF_FLOAT ? 4 : component == GLTF_SHORT ? 2 : 1;
    const int width = type[0] == 'S' ? 1 : type[0] == 'M' ? 16 : type[3] - '0';
    char bytes[1024];
    int count = 0;
    for (const cJSON *item = parse_json(numbers)->child; item; item = item->next) {
        const float real = (float)item->valuedouble;
        memcpy(bytes + size * count++,
               component == GLTF_FLOAT ? (const void *)&real : &item->valueint, size);
    }
    accessors = text("%s%s{'bufferView': %d, 'type': '%s', 'componentType': %d, 'count': %d%s}",
                     accessors, accessor_count ? ", " : "", gltf_view(bytes, size * count), type,
                     component, count / width, keys);
    return accessor_count++;
}

void write_gltf(const char *path, const char *members) {
    const bool is_binary = kr_path_has_extension(path, ".glb");
    const char *root = json(
        "{%s%s, 'buffers': [{'byteLength': %zu%s}], 'bufferViews': [%s], 'accessors': [%s]}   ",
        strstr(members, "'asset'") ? "" : "'asset': {'version': '2.0'}, ", members, used,
        is_binary ? "" : ", 'uri': 'buffer%20data.bin'", views, accessors);
    if (!is_binary) {
        write_text(path, root);
        write_bytes("buffer data.bin", buffer, used);
        return;
    }
    const uint32_t length = (uint32_t)strlen(root) / 4 * 4;
    const uint32_t header[] = {0x46546C67, 2, 28 + length + (uint32_t)used, length, 0x4E4F534A},
                   chunk[] = {(uint32_t)used, 0x004E4942};
    FILE *file = fopen(path, "wb");
    cr_assert(file);
    fwrite(header, sizeof header, 1, file);
    fwrite(root, length, 1, file);
    fwrite(chunk, sizeof chunk, 1, file);
    fwrite(buffer, used, 1, file);
    fclose(file);
}
