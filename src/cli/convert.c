/* keratin convert */
#include "cli/cli.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPTION_LAYER = OPTION_OTHER, OPTION_OBJECT, OPTION_FRAME };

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

static int convert_image(const arguments *args) {
    kr_image *image = NULL;
    kr_error error;
    const char *output = args->operands[1], *extension = strrchr(output, '.');
    const char *exposure = option_value(args, OPTION_EXPOSURE);
    const char *tone_map = option_value(args, OPTION_TONE_MAP);
    kr_status status =
        extension && strcasecmp(extension, ".png") == 0
            ? add_image_output(args, output, &error)
            : usage_error(&error, "%s: the output's name must end in .png, since %s is not a groom",
                          output, args->operands[0]);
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

static int convert(const arguments *args, void *flags) {
    (void)flags;
    kr_error error;
    bool is_groom = kr_file_is_geometry(args->operands[0]);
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
        {"layer", 0, POPT_ARG_STRING, NULL, OPTION_LAYER, "show this layer, such as hair_R",
         "NAME"},
        {"object", 0, POPT_ARG_STRING, NULL, OPTION_OBJECT,
         "convert only this object of an Alembic file", "NAME"},
        {"frame", 0, POPT_ARG_STRING, NULL, OPTION_FRAME,
         "convert this frame of an Alembic file; by default the first", "N"},
        {NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)png_options, 0, NULL, NULL},
        POPT_TABLEEND};
    return with_arguments(self, argc, argv, options, 2, convert, NULL);
}
