/* Textured parameters. An input is a material's or light's parameter that is either a constant or a
 * texture map, which a scene writes as `{"file": ...}` or `{"nodes": ...}`. */
#pragma once

#include "image/udim.h"

struct kr_table;
struct kr_type;

/* Which value of a texel a scalar input reads. The first four are its lanes. */
typedef enum kr_channel {
    KR_CHANNEL_R,
    KR_CHANNEL_G,
    KR_CHANNEL_B,
    KR_CHANNEL_A,
    KR_CHANNEL_LUMINANCE
} kr_channel;

/* The scene format's name for each kr_channel, and then NULL. */
extern const char *const kr_channel_names[];

/* A texture map: one use of an image, with its colour space, UV transform, scale and offset. If it
 * has a graph instead, only the range applies, and `file` is the MaterialX file that the graph came
 * from, if it did. */
typedef struct kr_map {
    const char *file;
    const kr_memory_image *array; /* in place of the file */
    kr_rgb scale, offset;
    int color_space; /* kr_color_space */
    int wrap;        /* kr_wrap */
    int channel;     /* kr_channel; -1 if not given */
    double uv_scale[2], uv_offset[2];

    float min, max;              /* the parameter's range, to which look-ups are clamped */
    const kr_texture *texture;   /* once it is bound, unless it has a UDIM set or a graph */
    kr_udim_set *udim;           /* NULL for a single image */
    const kr_mip_map *mips;      /* only if the cache that bound it makes them */
    struct kr_node_graph *graph; /* NULL for a plain image */
} kr_map;

/* A parameter that is a constant or a texture map. */
typedef struct kr_input {
    kr_rgb value; /* if there is no map; a scalar is a grey */
    kr_map *map;
} kr_input;

/* The parameter types whose field is a kr_input. */
extern const struct kr_type kr_type_color_input, kr_type_scalar_input, kr_type_vector_input;

/* A parameter type whose field is a kr_input, and which takes only a texture. */
extern const struct kr_type kr_type_texture;

/* The keys of a texture, which fill a kr_map. */
extern const struct kr_table kr_map_table;

/* The type of a path that names an image file or a UDIM set. Its field is a `const char *`. */
extern const struct kr_type kr_type_image_file;

/* The type of an attachment whose data is a kr_memory_image. */
extern const struct kr_type kr_type_memory_image;

/* Loads a map's image, or those of its graph. */
kr_status kr_map_bind(kr_map *map, kr_texture_cache *cache, kr_error *error);

/* The image of a map that has no graph. */
static inline kr_texture_source kr_map_source(const kr_map *map) {
    return (kr_texture_source){map->file, map->array, (kr_color_space)map->color_space};
}

/* A hash of all that `kr_map_texel` depends on, or all that a graph from JSON does. */
uint64_t kr_map_texels_version(const kr_map *map);

/* Loads the image of every input in `values`, which was read through `table`. */
kr_status kr_inputs_bind(kr_texture_cache *cache, const struct kr_table *table, void *values,
                         kr_error *error);

/* What a texture reads from the shading point, as flags. */
enum {
    KR_ATTRIBUTE_UV = 1 << 0,
    KR_ATTRIBUTE_ROOT_UV = 1 << 1,
    KR_ATTRIBUTE_STRAND = 1 << 2, /* the position along a strand, or the strand's index */
    KR_ATTRIBUTE_COLOR = 1 << 3,
    KR_ATTRIBUTE_ANY = 1 << 4 /* every texture has this flag, even a graph of constants */
};

/* The KR_ATTRIBUTE flags of an input. They are 0 for a constant. */
unsigned kr_input_attributes(const kr_input *input);

/* The KR_ATTRIBUTE flags of all the inputs in `values`, which was read through `table`. */
unsigned kr_inputs_attributes(const struct kr_table *table, const void *values);

/* Clamps a value to the map's range. */
static inline kr_rgb kr_map_clamp(const kr_map *map, kr_rgb value) {
    return kr_min4(kr_max4(value, kr_splat(map->min)), kr_splat(map->max));
}

/* The map's value at `uv`, after its UV transform, scale and offset, and clamped to its range. A
 * graph gets the middle of the range of any other attribute that it reads. */
kr_rgb kr_map_lookup(const kr_map *map, kr_uv uv);

/* Does what kr_map_lookup does, through the map's mip map if it has one. `footprint` is how far u
 * and v change across a pixel. Unless the map has a graph, the last lane is the image's alpha. */
kr_float4 kr_map_lookup_filtered(const kr_map *map, kr_uv uv, kr_uv footprint);

/* Does what kr_map_lookup does with the nearest texel alone. A graph or a UDIM set keeps its
 * own filter. */
kr_rgb kr_map_lookup_nearest(const kr_map *map, kr_uv uv);

/* Starts to load the texels that kr_map_lookup will read. It does so only for a single image. */
void kr_map_prefetch(const kr_map *map, kr_uv uv);

/* Looks up a latitude-longitude environment map, which wraps from side to side but not over the
 * poles. The UV transform is not applied. */
kr_rgb kr_map_lookup_panorama(const kr_map *map, kr_uv uv);

/* One texel of a single image, with rows counted from the top and the UV transform left out. */
kr_rgb kr_map_texel(const kr_map *map, int x, int y);

/* The unnormalised normal in a tangent-space normal map that has no graph. x runs along u, and y
 * along v. */
kr_vec3 kr_map_normal(const kr_map *map, kr_uv uv);

/* An input's constant, or the mean of its map's texels. For a graph or a UDIM set, see
 * kr_map_estimate_mean. */
kr_rgb kr_input_mean(const kr_input *input);

/* The value of a colour input at `uv`. */
static inline kr_rgb kr_input_color(const kr_input *input, kr_uv uv) {
    return input->map ? kr_map_lookup(input->map, uv) : input->value;
}

/* Starts to load an input's texels at `uv`, if it has a texture. Look-ups at many points are faster
 * if all are prefetched first, because their cache misses then overlap. */
static inline void kr_input_prefetch(const kr_input *input, kr_uv uv) {
    if (input->map)
        kr_map_prefetch(input->map, uv);
}

/* The value of a scalar input at `uv`. */
static inline float kr_input_scalar(const kr_input *input, kr_uv uv) {
    return kr_input_color(input, uv)[0];
}

/* Whether a weight may be above 0 somewhere. */
static inline bool kr_input_is_used(const kr_input *input) {
    return input->map || input->value[0] > 0;
}
