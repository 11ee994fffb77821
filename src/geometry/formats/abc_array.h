/* Alembic's arrays of numbers, of any type, read where they lie in the file. */
#pragma once

#include "geometry/formats/bytes.h"

enum {
    KR_ABC_BOOL,
    KR_ABC_U8,
    KR_ABC_I8,
    KR_ABC_U16,
    KR_ABC_I16,
    KR_ABC_U32,
    KR_ABC_I32,
    KR_ABC_U64,
    KR_ABC_I64,
    KR_ABC_F16,
    KR_ABC_F32,
    KR_ABC_F64,
    KR_ABC_STRING
};

/* Items of `extent` numbers each, perhaps reached through indices. */
typedef struct kr_abc_array {
    size_t count, extent;
    kr_bytes values, indices;
    unsigned type;
} kr_abc_array;

/* In bytes; 0 for a type that is not a number. */
size_t kr_abc_type_size(unsigned type);

double kr_abc_number(const kr_abc_array *array, size_t item, size_t lane);

/* The first three numbers of an item, or as many as it has. */
kr_vec3 kr_abc_vector(const kr_abc_array *array, size_t item);

/* A count or an index: SIZE_MAX if it is negative, or past 32 bits. */
size_t kr_abc_index(const kr_abc_array *array, size_t item);
