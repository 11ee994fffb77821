/* The C interface to tinygltf, which unpacks a glTF file's container and buffers, and validates its
 * structure. No exception crosses it. It passes extensions on as JSON, and they are half of a
 * modern file, so the scene's description is read from the JSON throughout, and only binary data
 * from here. */
#pragma once

#include <keratin/common.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kr_tinygltf kr_tinygltf;

/* A file to load. tinygltf would look for its buffers in the working folder too, and would read a
 * "+" in their names as a space, so the caller reads them. */
typedef struct kr_tinygltf_request {
    const char *bytes; /* with 8 more that may be read after them */
    size_t size;
    bool is_binary;
    size_t file_count; /* of the buffers whose URIs name files, in their order */
    const char *const *files;
    const size_t *file_sizes;
} kr_tinygltf_request;

/* Loads a file. On KR_ERROR_INPUT, the error has only a cause. Free the model even after a failure.
 */
kr_status kr_tinygltf_load(const kr_tinygltf_request *request, kr_tinygltf **model,
                           kr_error *error);

void kr_tinygltf_free(kr_tinygltf *model);

/* A buffer view. */
typedef struct kr_tinygltf_view {
    const char *data; /* NULL if there is no such view, or if it does not fit in its buffer */
    size_t size, stride;
} kr_tinygltf_view;

kr_tinygltf_view kr_tinygltf_get_view(const kr_tinygltf *model, int index);

/* Where a run of elements starts, and the OpenGL number of their components' type. */
typedef struct kr_tinygltf_run {
    int view; /* -1 for none */
    size_t offset;
    int component_type;
} kr_tinygltf_run;

typedef struct kr_tinygltf_accessor {
    kr_tinygltf_run values;
    size_t count, width; /* of its elements, and of the components in each */
    bool is_normalized;
    size_t sparse_count; /* the elements that are replaced */
    kr_tinygltf_run sparse_indices, sparse_values;
} kr_tinygltf_accessor;

/* An accessor that does not exist has a width of 0. */
kr_tinygltf_accessor kr_tinygltf_get_accessor(const kr_tinygltf *model, size_t index);

/* Decodes the base64 text of a data URI, which follows its comma, into bytes that last until the
 * next call. They are NULL if the text is not valid. */
kr_tinygltf_view kr_tinygltf_decode(kr_tinygltf *model, const char *base64);

#ifdef __cplusplus
}
#endif
