/* keratin convert: an image to PNG or JPEG, a groom to another format, or an imported file to a
 * scene. */
#include "cli/cli.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPTION_LAYER = OPTION_OTHER, OPTION_OBJECT, OPTION_FRAME };

/* Reads an image, or only its layer if `layer` is not NULL. */
static kr_status read_image(const char *path, const char *layer, kr_image **image,
                            kr_error *error) {
    kr_status status = kr_image_read(path, image, error);
    if (status != KR_OK || !layer)
        return status;
    kr_image *whole = *image;
    status = kr_image_layer(whole, layer, image, error);
    kr_image_free(whole);
    snprintf(error->file, sizeof error->file, "%s", path);
    return status;
}

/* Refuses an output that is not a PNG or a JPEG. If the input is not an image either, that error is
 * reported instead, because it names the input's format. */
static kr_status refuse_output(const char *input, const char *output, kr_error *error) {
    kr_image *image = NULL;
    kr_status status = kr_image_read(input, &image, error);
    kr_image_free(image);
    return status != KR_OK ? status
                           : usage_error(error,
                                         "%s: the output's name must end in .png, .jpg or .jpeg, "
                                         "since %s is not a groom",
                                         output, input);
}

static int convert_image(const arguments *args) {
    kr_image *image = NULL;
    kr_error error;
    const char *output = args->operands[1];
    const char *exposure = option_value(args, OPTION_EXPOSURE);
    const char *tone_map = option_value(args, OPTION_TONE_MAP);
    kr_status status = is_display_image(output) ? add_image_output(args, output, &error)
                                                : refuse_output(args->operands[0], output, &error);
    if (status == KR_OK)
        status = kr_file_guard_add_input(args->guard, args->operands[0], &error);
    if (status == KR_OK && is_tone_map_file(tone_map))
        status = kr_file_guard_add_input(args->guard, tone_map, &error);
    if (status == KR_OK)
        status = read_image(args->operands[0], option_value(args, OPTION_LAYER), &image, &error);
    if (status == KR_OK && exposure)
        status = kr_image_set(image, "exposure", exposure, &error);
    if (status == KR_OK && tone_map)
        status = kr_image_set(image, "tone_map", tone_map, &error);
    if (status == KR_OK)
        status = kr_image_write(image, output, &error);
    kr_image_free(image);
    return finish(status, &error);
}

static int convert_groom(const arguments *args) {
    kr_error error;
    kr_options options = printing_options();
    const char *given = option_value(args, OPTION_FRAME);
    char *end = NULL;
    double frame = given ? strtod(given, &end) : 0;
    if (given && (end == given || *end || !isfinite(frame)))
        return finish(usage_error(&error, "--frame takes a number, not \"%s\"", given), &error);
    return finish(kr_groom_convert(args->operands[0], option_value(args, OPTION_OBJECT),
                                   given ? &frame : NULL, args->operands[1], &options, &error),
                  &error);
}

/* The options of an image's display are stored in the scene, as for a render. */
static int convert_scene(const arguments *args) {
    kr_scene *scene = NULL;
    kr_error error;
    kr_options options = printing_options();
    const char *frame = option_value(args, OPTION_FRAME), *output = args->operands[1];
    kr_status status =
        option_value(args, OPTION_LAYER) || option_value(args, OPTION_OBJECT)
            ? usage_error(&error, "%s: --layer and --object are not for scenes", args->operands[0])
            : load_scene(args, &scene, &error);
    if (status == KR_OK && frame)
        status = kr_scene_set(scene, "frame", frame, &error);
    if (status == KR_OK)
        status = kr_file_guard_add_input(args->guard, args->operands[0], &error);
    if (status == KR_OK)
        status = kr_file_guard_add_output(args->guard, output, &error);
    if (status == KR_OK)
        status = kr_scene_convert(scene, output, &options, &error);
    kr_scene_free(scene);
    return finish(status, &error);
}

static bool is_scene_name(const char *path) {
    const char *extension = strrchr(path, '.');
    return extension &&
           (strcasecmp(extension, ".json") == 0 || strcasecmp(extension, ".jsonc") == 0);
}

static int convert(const arguments *args, void *flags) {
    (void)flags;
    kr_error error;
    if (is_scene_name(args->operands[1]))
        return convert_scene(args);
    if (option_value(args, OPTION_SET) || kr_file_is_imported(args->operands[0]))
        return finish(usage_error(&error,
                                  "%s: a scene is converted only to a name that ends in .json",
                                  args->operands[1]),
                      &error);
    if (is_standard_input(args->operands[0]))
        return finish(
            usage_error(
                &error,
                "an image or a groom cannot be read from standard input (-); name its file"),
            &error);
    bool is_groom =
        kr_file_is_geometry(args->operands[0]) || kr_file_is_geometry(args->operands[1]);
    for (int i = 0; i < args->option_count; i++)
        if (is_groom != (args->options[i].id >= OPTION_OBJECT))
            return finish(usage_error(&error, "%s: %s", args->operands[0],
                                      is_groom ? "a groom takes only --object and --frame"
                                               : "--object and --frame are for grooms"),
                          &error);
    return is_groom ? convert_groom(args) : convert_image(args);
}

int run_convert(const command *self, int argc, const char **argv) {
    const struct poptOption options[] = {
        VALUE_OPTION("layer", OPTION_LAYER, "NAME",
                     "Convert this layer (AOV) of the EXR, such as hair_R, instead of its colour"),
        VALUE_OPTION("object", OPTION_OBJECT, "NAME",
                     "Convert only this object of an Alembic file"),
        VALUE_OPTION("frame", OPTION_FRAME, "N",
                     "Convert this frame of an Alembic, USD or glTF file (default: its first)"),
        VALUE_OPTION("set", OPTION_SET, "PATH=VALUE", "Change a key of the scene that is written"),
        OPTION_GROUP(display_options, NULL),
        POPT_TABLEEND};
    return with_arguments(self, argc, argv, options, 2, convert, NULL);
}
