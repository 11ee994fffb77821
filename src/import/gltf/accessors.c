/* Decoding accessors, which are typed arrays that may be interleaved, quantized or sparse. */
#include "import/gltf/reader.h"

#include <string.h>

/* OpenGL's numbers for the types of component. */
enum { BYTE = 5120, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, UNSIGNED_INT = 5125, FLOAT };

/* The bytes of a component, or 0 if the type is not valid. */
static size_t size_of(int type) {
    return type == BYTE || type == UNSIGNED_BYTE     ? 1
           : type == SHORT || type == UNSIGNED_SHORT ? 2
           : type == UNSIGNED_INT || type == FLOAT   ? 4
                                                     : 0;
}

/* Components are little-endian, as every processor is that keratin runs on. */
static double read_component(const char *bytes, int type, bool is_normalized) {
    union {
        int8_t i8;
        uint8_t u8;
        int16_t i16;
        uint16_t u16;
        uint32_t u32;
        float f32;
    } value = {.u32 = 0};
    memcpy(&value, bytes, size_of(type));
    switch (type) {
    case BYTE:
        return is_normalized ? fmax(value.i8 / (double)INT8_MAX, -1) : value.i8;
    case UNSIGNED_BYTE:
        return is_normalized ? value.u8 / (double)UINT8_MAX : value.u8;
    case SHORT:
        return is_normalized ? fmax(value.i16 / (double)INT16_MAX, -1) : value.i16;
    case UNSIGNED_SHORT:
        return is_normalized ? value.u16 / (double)UINT16_MAX : value.u16;
    default:
        return type == FLOAT ? (double)value.f32 : value.u32;
    }
}

/* The decoding of one accessor. */
typedef struct decoder {
    kr_gltf *g;
    const cJSON *node;
    kr_tinygltf_accessor accessor;
    float *floats;
    uint32_t *integers;
} decoder;

/* Finds `count` elements of `width` components. Their data is NULL after an error. */
static kr_tinygltf_view find_run(const decoder *d, kr_tinygltf_run run, size_t count,
                                 size_t width) {
    kr_tinygltf_view view = kr_tinygltf_get_view(d->g->model, run.view);
    const size_t size = width * size_of(run.component_type);
    view.stride = view.stride ? view.stride : size;
    const double end =
        (double)run.offset + ((double)count - 1) * (double)view.stride + (double)size;
    if (!view.data || !size || run.offset > view.size || end > (double)view.size) {
        kr_gltf_set_error(d->g, d->node,
                          "its %zu elements do not fit in its buffer view, or that in its buffer",
                          count);
        return (kr_tinygltf_view){0};
    }
    view.data += run.offset;
    return view;
}

static void store_element(const decoder *d, size_t index, const char *bytes) {
    const kr_tinygltf_accessor *a = &d->accessor;
    for (size_t c = 0; c < a->width; c++, bytes += size_of(a->values.component_type)) {
        const double value =
            read_component(bytes, a->values.component_type, a->is_normalized && d->floats);
        if (d->floats)
            d->floats[index * a->width + c] = (float)value;
        else
            d->integers[index * a->width + c] = (uint32_t)value;
    }
}

static bool is_unsigned(int type) {
    return type == UNSIGNED_BYTE || type == UNSIGNED_SHORT || type == UNSIGNED_INT;
}

static void apply_sparse_values(const decoder *d) {
    const kr_tinygltf_accessor *a = &d->accessor;
    const kr_tinygltf_view indices = find_run(d, a->sparse_indices, a->sparse_count, 1),
                           values = find_run(d, a->sparse_values, a->sparse_count, a->width);
    for (size_t i = 0; indices.data && values.data && i < a->sparse_count; i++) {
        const double index = read_component(indices.data + i * indices.stride,
                                            a->sparse_indices.component_type, false);
        if (!is_unsigned(a->sparse_indices.component_type) || index >= (double)a->count) {
            kr_gltf_set_error(d->g, d->node, "a sparse index is not among its %zu elements",
                              a->count);
            return;
        }
        store_element(d, (size_t)index, values.data + i * values.stride);
    }
}

/* An accessor without a buffer view is all zeros, apart from its sparse values. */
static kr_gltf_array decode(kr_gltf *g, const cJSON *value, size_t min_width, size_t max_width,
                            bool as_floats) {
    const size_t index = kr_gltf_index(g, value, &g->accessors);
    if (index == KR_GLTF_NONE || g->status != KR_OK)
        return (kr_gltf_array){0};
    decoder d = {g, g->accessors.items[index],
                 .accessor = kr_tinygltf_get_accessor(g->model, index)};
    const kr_tinygltf_accessor *a = &d.accessor;
    kr_gltf_array *array = &g->arrays[index];
    if (a->width < min_width || a->width > max_width || a->count > KR_MAX_MESH_CORNERS ||
        !size_of(a->values.component_type) ||
        (!as_floats && !is_unsigned(a->values.component_type)))
        kr_gltf_set_error(g, value,
                          "accessor %zu has the wrong type for this, or too many elements", index);
    else if (as_floats ? array->floats != NULL : array->integers != NULL)
        return *array;
    const kr_tinygltf_view run =
        a->values.view >= 0 ? find_run(&d, a->values, a->count, a->width) : (kr_tinygltf_view){0};
    void *numbers = kr_gltf_allocate(g, &g->scratch, a->count * a->width, sizeof(float));
    if (!numbers)
        return (kr_gltf_array){0};
    if (as_floats)
        array->floats = d.floats = numbers;
    else
        array->integers = d.integers = numbers;
    for (size_t i = 0; run.data && i < a->count; i++)
        store_element(&d, i, run.data + i * run.stride);
    if (a->sparse_count)
        apply_sparse_values(&d);
    array->count = a->count;
    array->width = a->width;
    return g->status == KR_OK ? *array : (kr_gltf_array){0};
}

kr_gltf_array kr_gltf_floats(kr_gltf *g, const cJSON *value, size_t min_width, size_t max_width) {
    return decode(g, value, min_width, max_width, true);
}

kr_gltf_array kr_gltf_integers(kr_gltf *g, const cJSON *value, size_t width) {
    return decode(g, value, width, width, false);
}
