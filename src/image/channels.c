#include "image/channels.h"

#include <string.h>

/* A layer's name, at the start of a longer text. */
typedef struct layer {
    const char *name;
    size_t length;
} layer;

static const layer TOP_LEVEL = {"", 0};

size_t kr_layer_name_length(const char *channel_name) {
    const char *dot = strrchr(channel_name, '.');
    return dot ? (size_t)(dot - channel_name) : 0;
}

static layer layer_of(const kr_picture *shape, int channel) {
    const char *name = shape->channel_names[channel];
    return (layer){name, kr_layer_name_length(name)};
}

static bool is_in(const kr_picture *shape, int channel, layer l) {
    layer own = layer_of(shape, channel);
    return own.length == l.length && strncmp(own.name, l.name, l.length) == 0;
}

/* Finds a channel by its letter or, as Nuke writes it, its word. Ignores case. */
static int find(const kr_picture *shape, layer l, const char *letter, const char *word) {
    for (int c = 0; c < shape->channel_count; c++) {
        const char *dot = strrchr(shape->channel_names[c], '.');
        const char *own = dot ? dot + 1 : shape->channel_names[c];
        if (is_in(shape, c, l) && (strcasecmp(own, letter) == 0 || strcasecmp(own, word) == 0))
            return c;
    }
    return KR_NO_CHANNEL;
}

/* Returns how many of R, G and B the layer has. */
static int find_colors(const kr_picture *shape, layer l, int color[3]) {
    color[0] = find(shape, l, "R", "red");
    color[1] = find(shape, l, "G", "green");
    color[2] = find(shape, l, "B", "blue");
    return (color[0] >= 0) + (color[1] >= 0) + (color[2] >= 0);
}

bool kr_channels_find_rgb(const kr_picture *shape, int channel, int color[3]) {
    return find_colors(shape, layer_of(shape, channel), color) == 3 && color[0] == channel;
}

bool kr_is_main_layer_name(const char *name, size_t length) {
    static const char *const names[] = {"Combined", "rgba", "rgb", "beauty"};
    const char *dot = memrchr(name, '.', length), *last = dot ? dot + 1 : name;
    size_t last_length = length - (size_t)(last - name);
    for (size_t i = 0; i < KR_COUNT(names); i++)
        if (last_length == strlen(names[i]) && strncasecmp(last, names[i], last_length) == 0)
            return true;
    return false;
}

/* In order: colours outside any layer; a layer named as the picture; luminance outside any layer;
 * the only layer of colours; whatever is outside any layer; the only layer. */
static bool choose_layer(const kr_picture *shape, layer *chosen) {
    int color[3], rgb_layers = 0, red = 0;
    bool has_one_layer = true, has_top_level = false;
    *chosen = TOP_LEVEL;
    if (find_colors(shape, TOP_LEVEL, color) > 0)
        return true;
    for (int c = 0; c < shape->channel_count; c++) {
        layer l = layer_of(shape, c);
        if (kr_is_main_layer_name(l.name, l.length)) {
            *chosen = l;
            return true;
        }
        if (kr_channels_find_rgb(shape, c, color)) {
            rgb_layers++;
            red = c;
        }
        has_one_layer &= is_in(shape, 0, l);
        has_top_level |= l.length == 0;
    }
    if (find(shape, TOP_LEVEL, "Y", "luminance") >= 0 || (rgb_layers == 0 && has_top_level))
        return true;
    *chosen = layer_of(shape, red);
    return rgb_layers == 1 || has_one_layer;
}

static kr_status fail_ambiguous(const char *path, const kr_picture *shape, kr_error *error) {
    layer first = layer_of(shape, 0), last = layer_of(shape, shape->channel_count - 1);
    return kr_fail(error, path,
                   "it has layers, from \"%.*s\" to \"%.*s\", but no channels R, G and B outside "
                   "them, and no layer named Combined, rgba or beauty, to be the picture",
                   (int)first.length, first.name, (int)last.length, last.name);
}

static void use_grey(kr_channel_layout *layout, int channel) {
    layout->color[0] = layout->color[1] = layout->color[2] = channel;
}

/* Takes the layer's channels in their order. One alone is a grey, even if it is alpha. */
static void use_in_order(const kr_picture *shape, layer l, kr_channel_layout *layout) {
    int count = 0;
    layout->color[0] = layout->color[1] = layout->color[2] = KR_NO_CHANNEL;
    for (int c = 0; c < shape->channel_count && count < 3; c++)
        if (c != layout->alpha && is_in(shape, c, l))
            layout->color[count++] = c;
    if (count < 2)
        use_grey(layout, count == 1 ? layout->color[0] : layout->alpha);
    layout->is_color = count < 2;
}

kr_status kr_channels_find_main(const char *path, const kr_picture *shape, kr_arena *arena,
                                kr_channel_layout *layout, kr_error *error) {
    layer l;
    if (!choose_layer(shape, &l))
        return fail_ambiguous(path, shape, error);
    *layout = (kr_channel_layout){.layer = kr_arena_format(arena, "%.*s", (int)l.length, l.name),
                                  .alpha = find(shape, l, "A", "alpha"),
                                  .is_color = true};
    if (!layout->layer)
        return kr_fail_memory(error);
    if (layout->alpha < 0)
        layout->alpha = find(shape, TOP_LEVEL, "A", "alpha");
    int *color = layout->color, count = find_colors(shape, l, color);
    int luminance = find(shape, l, "Y", "luminance");
    if (count == 0 && find(shape, l, "RY", "BY") >= 0)
        return kr_fail(error, path, KR_LUMINANCE_CHROMA_REFUSAL);
    if (count == 1)
        use_grey(layout, color[color[0] >= 0 ? 0 : color[1] >= 0 ? 1 : 2]);
    else if (count == 0 && luminance >= 0 && find(shape, l, "X", "X") < 0)
        use_grey(layout, luminance);
    else if (count == 0)
        use_in_order(shape, l, layout);
    return KR_OK;
}
