/* Parameter tables. One table describes a C struct as JSON keys, and drives parsing, validation,
 * the reference page and the JSON Schema. */
#pragma once

#include "schema/document.h"
#include "schema/entry.h"

typedef struct kr_param kr_param;
typedef struct kr_table kr_table;

/* The context in which values are read from a document. */
typedef struct kr_reader {
    const kr_document *document;
    kr_arena *arena; /* owns what is read */
    kr_error *error;
    const kr_options *options; /* for warnings; may be NULL */
} kr_reader;

/* Reports an error at `node` of the reader's document, and evaluates to KR_ERROR_INPUT. */
#define kr_reader_fail(reader, node, ...)                                                          \
    kr_fail_at((reader)->document, node, (reader)->error, __VA_ARGS__)

/* The type of a parameter's value. Other folders define their own, such as textures and
 * transforms. */
typedef struct kr_type {
    /* The type's name on the reference page. */
    const char *name;
    /* What an error message says was expected, such as "a number". */
    const char *expected;
    /* The type's JSON Schema. The parameter's range is added to each number in it. */
    const char *schema;
    /* The keys of an object that such a value may contain, or NULL. */
    const kr_table *nested_table;
    /* How many bytes of the field are set to all ones (NaN, or -1) when an optional key is
     * absent. */
    size_t unset_size;
    /* Validates `node`, and stores its value in `field`. */
    kr_status (*read)(const kr_reader *reader, const kr_param *param, const cJSON *node,
                      void *field);
} kr_type;

/* The valid range of every number in a value. A zeroed range means -KR_LARGEST to KR_LARGEST. */
typedef struct kr_range {
    double min, max;
    bool excludes_min;
} kr_range;

/* The largest magnitude of any number in a scene. The product of two such numbers fits in a
 * float. */
#define KR_LARGEST 1e15

/* The range [0, 1]. */
#define KR_UNIT_RANGE                                                                              \
    { 0, 1, false }

/* The range of numbers that are 0 or more. */
#define KR_NOT_NEGATIVE                                                                            \
    { 0, KR_LARGEST, false }

/* The range of numbers above 0. */
#define KR_POSITIVE                                                                                \
    { 0, KR_LARGEST, true }

/* A set of tables, one of which is selected by an object's "type" key. The materials are one
 * family, and the lights are another. */
typedef struct kr_family {
    /* What a member is called in messages, such as "material". */
    const char *noun;
    /* Returns the table at `index`, or NULL past the last. */
    const kr_table *(*member)(size_t index);
    /* If true, an object with no "type" key has the first table. */
    bool first_is_default;
    /* The keys that do not count toward an entry's version, since nothing that is cached by that
     * version depends on them. The list ends with NULL, or is NULL. */
    const char *const *unversioned_keys;
} kr_family;

/* One row of a parameter table: a JSON key, and the field that its value is read into. */
struct kr_param {
    const char *name;
    /* The field's byte offset in the table's struct. */
    size_t offset;
    const kr_type *type;
    /* The default value as JSON text, or NULL if the key has none. */
    const char *default_json;
    /* The key's description in the reference. It is NULL for a key that only keratin writes, which
     * is not published. */
    const char *help;
    kr_range range;
    const char *unit;
    /* A required key may still be absent if the object has the key "arrays", which takes the place
     * of a file. */
    bool required;
    /* For kr_type_choice and kr_type_choices, the valid names. The list ends with NULL. */
    const char *const *choices;
    /* For kr_type_section, the section's keys. */
    const kr_table *table;
    /* For kr_type_variant and kr_type_map, the tables to select from. */
    const kr_family *family;
};

/* The first designators of a kr_param, for a key that is named after `field` of the struct `owner`.
 * `kind` names a kr_type without its prefix, `json` is the default, and `text` is the
 * description. */
#define KR_KEY(owner, field, kind, json, text)                                                     \
    .name = #field, .offset = offsetof(owner, field), .type = &kr_type_##kind,                     \
    .default_json = (json), .help = (text)

/* The keys of one kind of JSON object, and the C struct that they are read into. */
struct kr_table {
    /* In a family, "type" selects the table by either name. The alias may be NULL. */
    const char *name, *alias;
    const char *help;
    /* The size of the struct in bytes. */
    size_t size;
    /* The rows, which end with a row of zeros. */
    const kr_param *params;
    /* A table whose keys this one inherits, or NULL. The base's struct must be the first member of
     * this table's struct. */
    const kr_table *base;
    /* Checks rules that involve several keys, after all have been read. It may also complete
     * `values`. It may be NULL. */
    kr_status (*check)(const kr_reader *reader, const cJSON *node, void *values);
};

/* A nested object with fixed keys. The field is the struct of the parameter's `table`. */
extern const kr_type kr_type_section;

/* A nested object whose "type" selects a table of the parameter's `family`. The field is a
 * kr_entry. */
extern const kr_type kr_type_variant;

/* An object of variants under names that the user chooses. The field is a kr_entries. */
extern const kr_type kr_type_map;

/* Fills the zeroed struct `values` from the object `node`. */
kr_status kr_table_read(const kr_reader *reader, const kr_table *table, const cJSON *node,
                        void *values);

/* Reads the object `node` with the table of `family` that its "type" selects. The reader's arena
 * owns the entry's name and values. */
kr_status kr_entry_read(const kr_reader *reader, const kr_family *family, const cJSON *node,
                        kr_entry *entry);

/* Makes an entry of the type called `type`, with the default of every parameter. */
kr_status kr_entry_make_default(const kr_family *family, const char *type, kr_arena *arena,
                                kr_entry *entry, kr_error *error);

/* Fails if the object `node` has both `key` and `other`. */
kr_status kr_reader_exclude(const kr_reader *reader, const cJSON *node, const char *key,
                            const char *other);

/* Fails if the object `node` has `key` but not `needed`. */
kr_status kr_reader_require(const kr_reader *reader, const cJSON *node, const char *key,
                            const char *needed);

/* Fills the reader's error with "expected EXPECTED, not ...", which describes what `node` is. */
void kr_reader_set_type_error(const kr_reader *reader, const char *expected, const cJSON *node);

/* Reports that `node` does not have the parameter's type, and evaluates to KR_ERROR_INPUT. */
#define kr_reader_fail_type(reader, param, node)                                                   \
    (kr_reader_set_type_error(reader, (param)->type->expected, node), KR_ERROR_INPUT)

/* Returns the row at `index`, counting the table's own rows and then those that it inherits.
 * Returns NULL past the last. */
const kr_param *kr_table_param(const kr_table *table, size_t index);

/* Returns the row of this name, among the table's own and those that it inherits, or NULL. */
const kr_param *kr_table_param_named(const kr_table *table, const char *name);

/* Whether the "type" of an entry names this table or its alias, ignoring case. */
bool kr_table_has_type(const kr_table *table, const char *type);

/* The table of a family that `type` names, or NULL if there is none or if `type` is NULL. */
const kr_table *kr_family_table_named(const kr_family *family, const char *type);

/* Returns the parameter's range, or -KR_LARGEST to KR_LARGEST if it states none. */
kr_range kr_param_range(const kr_param *param);

/* Writes a range in words, such as "0 to 1" or "above 0", and returns `text`. The text is empty for
 * a range with no lower bound. */
const char *kr_range_describe(kr_range range, char text[64]);
