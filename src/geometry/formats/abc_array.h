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

/* What an attribute has one value for: Alembic's GeometryScope. */
typedef enum kr_abc_scope {
    KR_ABC_UNKNOWN_SCOPE,
    KR_ABC_CONSTANT,     /* the whole object */
    KR_ABC_UNIFORM,      /* each face, or each curve */
    KR_ABC_VARYING,      /* each point of a mesh, or each end of a curve's spans */
    KR_ABC_VERTEX,       /* each point */
    KR_ABC_FACE_VARYING, /* each corner of each face */
    KR_ABC_SCOPES
} kr_abc_scope;

/* Items of `extent` numbers each, perhaps reached through indices. */
typedef struct kr_abc_array {
    size_t count, extent;
    kr_bytes values, indices;
    unsigned type;
    kr_abc_scope scope; /* as its "geoScope" tag says, until kr_abc_settle_scope checks that */
} kr_abc_array;

/* Keeps the array's scope if its length is what `counts` gives for that scope. Exporters leave the
 * tag out or get it wrong, so otherwise it takes the finest scope that its length fits. False if
 * the array has items and fits none. */
bool kr_abc_settle_scope(kr_abc_array *array, const size_t counts[KR_ABC_SCOPES]);

/* In bytes; 0 for a type that is not a number. */
size_t kr_abc_type_size(unsigned type);

double kr_abc_number(const kr_abc_array *array, size_t item, size_t lane);

/* The first three numbers of an item, or as many as it has. */
kr_vec3 kr_abc_vector(const kr_abc_array *array, size_t item);

/* A count or an index: SIZE_MAX if it is negative, or past 32 bits. */
size_t kr_abc_index(const kr_abc_array *array, size_t item);
