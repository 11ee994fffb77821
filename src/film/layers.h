/* Which layers a render has, and where each lies among a pixel's sums and the picture's channels.
 * The integrator gives each sample one kr_float4 for each layer. */
#pragma once

#include "image/picture.h"
#include "scene/description.h"

enum { KR_MAX_LAYERS = 301 };

/* How a layer's samples become a pixel. */
typedef enum kr_layer_rule {
    KR_LAYER_MEAN,
    KR_LAYER_MEAN_OF_HITS, /* lane 0, over the samples whose lane 1 is 1; 0 if there are none */
    KR_LAYER_FIRST_HIT,    /* lane 0 of the first such sample; -1 if there is none */
    KR_LAYER_VARIANCE,     /* of the first layer's colour */
    KR_LAYER_SAMPLES       /* their number */
} kr_layer_rule;

typedef struct kr_layer {
    const char *name;     /* NULL for the picture itself, which is the first layer */
    const char *channels; /* a letter each */
    kr_layer_rule rule;
    bool is_data; /* needs 32 bits */
} kr_layer;

typedef struct kr_layers {
    KR_ARRAY(kr_layer) list;
    int first[KR_AOV_COUNT]; /* each AOV's first layer; 0 if it is off */
    size_t
        emissive_objects; /* the layer for light that is from none of the scene's `lights`, or 0 */
    bool has_first_hit;   /* some layer describes what the camera ray hit */
} kr_layers;

/* The layers of `hair_lobes`, in order. */
enum {
    KR_LAYER_HAIR_MULTIPLE = 4, /* after R, TT, TRT and the residual */
    KR_LAYER_SURFACE,
    KR_LAYER_VOLUME,
    KR_LAYER_BACKGROUND
};

/* Those of `surface_lobes` are a surface's lobes, and then this. */
enum { KR_LAYER_EMISSION = KR_SURFACE_LOBES };

/* The reader's arena owns the result. */
kr_status kr_layers_plan(const kr_reader *reader, const kr_description *description,
                         bool has_emissive_objects, kr_layers *layers);

/* The kind of layer that a channel such as "depth.Z" belongs to. One that is not known is light. */
kr_layer kr_layer_of_channel(const char *channel);

/* How to write a layer that is a picture of its own, where light is written by `of_light`. */
kr_encoding kr_layer_encoding(const char *name, const kr_picture *layer, kr_encoding of_light);

/* Fills in `is_data` from the channels' names. */
kr_status kr_layers_mark_data(kr_picture *picture, kr_arena *arena, kr_error *error);
