/* A transform in a scene: a list of steps, applied in order. */
#include "import/json/tables.h"

/* One step of a transform. The user gives one field, and the others default to the identity. */
typedef struct step {
    kr_dvec3 scale, translate;
    double rotate_x, rotate_y, rotate_z;
    kr_transform matrix;
} step;

static kr_status read_factors(const kr_reader *reader, const kr_param *param, const cJSON *node,
                              void *field) {
    double v[3];
    KR_TRY(kr_read_numbers(reader, param, node, 3, true, v));
    *(kr_dvec3 *)field = (kr_dvec3){v[0], v[1], v[2]};
    return KR_OK;
}

kr_status kr_read_matrix(const kr_reader *reader, const kr_param *param, const cJSON *node,
                         void *numbers) {
    double *row = numbers;
    if (!cJSON_IsArray(node) || cJSON_GetArraySize(node) != 4)
        return kr_read_numbers(reader, param, node, 16, false, row);
    for (const cJSON *item = node->child; item; item = item->next, row += 4)
        KR_TRY(kr_read_numbers(reader, param, item, 4, false, row));
    return KR_OK;
}

/* Reads a row-major affine matrix as a kr_transform. */
static kr_status read_matrix(const kr_reader *reader, const kr_param *param, const cJSON *node,
                             void *field) {
    double m[16] = {0};
    KR_TRY(kr_read_matrix(reader, param, node, m));
    if (m[12] != 0 || m[13] != 0 || m[14] != 0 || m[15] != 1)
        return kr_reader_fail(reader, node,
                              "the last row must be 0, 0, 0, 1; write the matrix row by row, with "
                              "the translation in the last column");
    *(kr_transform *)field = kr_transform_of_rows(m);
    return KR_OK;
}

static const kr_type kr_type_factors = {.name = "number or [x, y, z]",
                                        .expected = "a number or [x, y, z]",
                                        .schema = KR_SCHEMA_TRIPLE,
                                        .read = read_factors};

static const kr_type kr_type_matrix = {.name = "4 x 4 numbers",
                                       .expected = "16 numbers, or 4 rows of 4",
                                       .schema = KR_SCHEMA_MATRIX,
                                       .unset_size = sizeof(kr_transform),
                                       .read = read_matrix};

static const kr_param step_rows[] = {
    {KR_KEY(step, scale, factors, "1",
            "Scales the object about the origin, by one factor or by one for each axis. A negative "
            "factor mirrors the object.")},
    {KR_KEY(step, rotate_x, number, "0",
            "Rotates the object about the X axis. A positive angle turns +Y toward +Z, by the "
            "right-hand rule."),
     .unit = "degrees"},
    {KR_KEY(step, rotate_y, number, "0",
            "Rotates the object about the Y axis. A positive angle turns +Z toward +X."),
     .unit = "degrees"},
    {KR_KEY(step, rotate_z, number, "0",
            "Rotates the object about the Z axis. A positive angle turns +X toward +Y."),
     .unit = "degrees"},
    {KR_KEY(step, translate, vector, "[0, 0, 0]", "Moves the object by this offset."),
     .unit = "units"},
    {KR_KEY(step, matrix, matrix, NULL,
            "Transforms the object by a matrix. Write it row by row, with the translation in the "
            "last column.")},
    {0}};

static const kr_table step_table = {
    .name = "transform",
    .help =
        "A transform is a single step, or a list of steps that are applied in order, such as "
        "`[{\"scale\": 2}, {\"translate\": [0, 1, 0]}]`. Each step has exactly one of these keys.",
    .size = sizeof(step),
    .params = step_rows};

/* Reads one step, and composes it after `*transform`. */
static kr_status apply_step(const kr_reader *reader, const cJSON *node, kr_transform *transform) {
    step s = {0};
    KR_TRY(kr_table_read(reader, &step_table, node, &s));
    if (cJSON_GetArraySize(node) > 1)
        return kr_reader_fail(reader, node,
                              "a step has one key; to give an order, write a list such as "
                              "[{\"scale\": 2}, {\"translate\": [0, 1, 0]}]");
    /* A step has one key, so all but one of these are the identity. */
    const kr_transform parts[] = {
        kr_scaling(s.scale),         kr_rotation(0, s.rotate_x),
        kr_rotation(1, s.rotate_y),  kr_rotation(2, s.rotate_z),
        kr_translation(s.translate), kr_is_set(s.matrix.x.x) ? s.matrix : KR_IDENTITY};
    for (size_t i = 0; i < KR_COUNT(parts); i++)
        *transform = kr_transform_then(*transform, parts[i]);
    double scale = kr_transform_mean_scale(transform);
    if (!(scale >= 1 / KR_LARGEST && scale <= KR_LARGEST))
        return kr_reader_fail(reader, node, "%s",
                              scale > 1
                                  ? "this scales the object past 1e15"
                                  : "this flattens the object: a scale may be small, but not 0");
    return KR_OK;
}

static kr_status read_transform(const kr_reader *reader, const kr_param *param, const cJSON *node,
                                void *field) {
    kr_transform *transform = field;
    *transform = KR_IDENTITY;
    if (cJSON_IsObject(node))
        return apply_step(reader, node, transform);
    if (!cJSON_IsArray(node))
        return kr_reader_fail_type(reader, param, node);
    for (const cJSON *item = node->child; item; item = item->next)
        KR_TRY(apply_step(reader, item, transform));
    return KR_OK;
}

#define STEP KR_SCHEMA_TABLE("transform")

const kr_type kr_type_transform = {
    .name = "transform",
    .expected = "a list of steps, such as [{\"scale\": 2}]",
    .schema = KR_SCHEMA_EITHER(STEP, "{\"type\": \"array\", \"items\": " STEP "}"),
    .nested_table = &step_table,
    .read = read_transform};

static kr_status read_transform_list(const kr_reader *reader, const kr_param *param,
                                     const cJSON *node, void *field) {
    if (!cJSON_IsArray(node) || !node->child)
        return kr_reader_fail_type(reader, param, node);
    kr_transform_list *list = NULL;
    kr_transform *items = NULL;
    KR_TRY(KR_ALLOC(reader->arena, list, 1, reader->error));
    KR_TRY(KR_ALLOC(reader->arena, items, (size_t)cJSON_GetArraySize(node), reader->error));
    for (const cJSON *item = node->child; item; item = item->next)
        KR_TRY(read_transform(reader, &(kr_param){.type = &kr_type_transform}, item,
                              &items[list->count++]));
    list->items = items;
    *(const kr_transform_list **)field = list;
    return KR_OK;
}

const kr_type kr_type_transform_list = {
    .name = "list of transforms",
    .expected = "a list of transforms, such as [{\"translate\": [1, 0, 0]}]",
    .schema = "{\"type\": \"array\", \"minItems\": 1, \"items\": " KR_SCHEMA_EITHER(
        STEP, "{\"type\": \"array\", \"items\": " STEP "}") "}",
    .read = read_transform_list};
