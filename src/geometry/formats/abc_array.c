/* Decoding the numbers of Alembic's arrays, and deciding their scope. */
#include "geometry/formats/abc_array.h"

#include "math/half.h"

bool kr_abc_resolve_scope(kr_abc_array *array, const size_t counts[KR_ABC_SCOPES]) {
    const kr_abc_scope preferred[] = {array->scope,   KR_ABC_FACE_VARYING, KR_ABC_VERTEX,
                                      KR_ABC_UNIFORM, KR_ABC_CONSTANT,     KR_ABC_VARYING};
    for (size_t i = 0; i < KR_COUNT(preferred); i++)
        if (preferred[i] != KR_ABC_UNKNOWN_SCOPE && counts[preferred[i]] == array->count) {
            array->scope = preferred[i];
            return true;
        }
    return array->count == 0;
}

size_t kr_abc_type_size(unsigned type) {
    static const size_t sizes[KR_ABC_STRING] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
    return type < KR_ABC_STRING ? sizes[type] : 0;
}

double kr_abc_number(const kr_abc_array *array, size_t item, size_t component) {
    kr_bytes values = array->values;
    item = array->indices.size ? kr_bytes_u32(array->indices, 4 * item) : item;
    size_t at = (item * array->extent + component) * kr_abc_type_size(array->type);
    switch (array->type) {
    case KR_ABC_F32:
        return kr_bytes_f32(values, at);
    case KR_ABC_F64:
        return kr_bytes_f64(values, at);
    case KR_ABC_F16:
        return kr_half_to_float((uint16_t)kr_bytes_u16(values, at));
    case KR_ABC_I8:
        return (int8_t)kr_bytes_u8(values, at);
    case KR_ABC_U16:
        return kr_bytes_u16(values, at);
    case KR_ABC_I16:
        return (int16_t)kr_bytes_u16(values, at);
    case KR_ABC_U32:
        return kr_bytes_u32(values, at);
    case KR_ABC_I32:
        return (int32_t)kr_bytes_u32(values, at);
    case KR_ABC_U64:
        return (double)kr_bytes_u64(values, at);
    case KR_ABC_I64:
        return (double)(int64_t)kr_bytes_u64(values, at);
    default:
        return kr_bytes_u8(values, at);
    }
}

kr_vec3 kr_abc_vector(const kr_abc_array *array, size_t item) {
    kr_vec3 v = {0};
    for (size_t component = 0; component < 3 && component < array->extent; component++)
        v[component] = (float)kr_abc_number(array, item, component);
    return v;
}

size_t kr_abc_index(const kr_abc_array *array, size_t item) {
    double value = kr_abc_number(array, item, 0);
    return value >= 0 && value < UINT32_MAX ? (size_t)value : SIZE_MAX;
}
