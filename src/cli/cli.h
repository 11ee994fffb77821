/* What the subcommands share. The program uses the library through its public headers alone. */
#pragma once

#include <keratin/batch.h>
#include <keratin/guard.h>
#include <keratin/lab.h>

#include <popt.h>

enum { EXIT_DIFFERENT = 1, EXIT_USAGE = 2, EXIT_RUNTIME = 3, EXIT_SIGNAL = 128 };

typedef struct command {
    const char *name, *operands, *summary;
    const char *example;
    int (*run)(const struct command *self, int argc, const char **argv);
} command;

int run_render(const command *self, int argc, const char **argv);
int run_merge(const command *self, int argc, const char **argv);
int run_farm(const command *self, int argc, const char **argv);
int run_check(const command *self, int argc, const char **argv);
int run_info(const command *self, int argc, const char **argv);
int run_convert(const command *self, int argc, const char **argv);
int run_bsdf_eval(const command *self, int argc, const char **argv);
int run_bsdf_albedo(const command *self, int argc, const char **argv);
int run_bsdf_plot(const command *self, int argc, const char **argv);
int run_bsdf_fit(const command *self, int argc, const char **argv);
int run_bsdf_bake(const command *self, int argc, const char **argv);
int run_compare(const command *self, int argc, const char **argv);
int run_assess(const command *self, int argc, const char **argv);
int run_test(const command *self, int argc, const char **argv);
int run_schema(const command *self, int argc, const char **argv);

/* An option that has a value, in the order given. */
typedef struct given_option {
    int id;
    char *value;
} given_option;

typedef struct arguments {
    poptContext context;
    const char **operands;
    given_option *options;
    int option_count;
    kr_file_guard *guard; /* every file that the command reads or writes is added to it first */
} arguments;

typedef int (*command_body)(const arguments *args, void *flags);

/* Parses the command line, answers --help and mistakes, and otherwise returns `body`'s exit status.
 * Options with a `val` are gathered in order; `flags` is for those that popt stores itself.
 * A negative `operand_count` is a least number. */
int with_arguments(const command *self, int argc, const char **argv, const struct poptOption *table,
                   int operand_count, command_body body, void *flags);

/* The last value given, or NULL. */
const char *option_value(const arguments *args, int id);

/* The `val` of the options that commands share. */
enum {
    OPTION_SET = 1,
    OPTION_SAMPLES,
    OPTION_SEED,
    OPTION_EXPOSURE,
    OPTION_TONE_MAP,
    OPTION_PLUGIN,
    OPTION_THREADS,
    OPTION_OTHER
};
extern const struct poptOption scene_options[], png_options[];

/* What --tone-map takes, for its help. */
#define TONE_MAP_CHOICES                                                                           \
    "none, filmic, aces, aces2, unreal, agx, pbr_neutral, FILE.cube, or DISPLAY/VIEW of the "      \
    "config that "                                                                                 \
    "$OCIO names"

/* Whether a value of --tone-map is the name of a file. */
bool is_tone_map_file(const char *value);

/* Loads the first operand, applies those options, and adds its files to the command's inputs. Free
 * `*scene` even after a failure. */
kr_status load_scene(const arguments *args, kr_scene **scene, kr_error *error);

/* The same, but with none of the libraries of --plugin. */
kr_status load_scene_without_plugins(const arguments *args, kr_scene **scene, kr_error *error);

/* As load_scene, for any file. */
kr_status load_scene_at(const arguments *args, const char *path, kr_scene **scene, kr_error *error);

/* The same, with only the shaders of --plugin applied. */
kr_status load_material(const arguments *args, const char *path, kr_scene **material,
                        kr_error *error);

/* As kr_scene_set, for a whole number. */
kr_status set_scene_number(kr_scene *scene, const char *path, long long number, kr_error *error);

/* Applies one --set, given as PATH=VALUE. */
kr_status apply_assignment(kr_scene *scene, char *assignment, kr_error *error);

/* Loads the libraries of --plugin, and gives the scene their shaders. */
kr_status add_plugins(const arguments *args, kr_scene *scene, kr_error *error);

#define PLUGIN_OPTION                                                                              \
    {                                                                                              \
        "plugin", 0, POPT_ARG_STRING, NULL, OPTION_PLUGIN,                                         \
            "load a shader, for materials of type plugin; it runs as you", "FILE.so"               \
    }
#define THREADS_OPTION                                                                             \
    {                                                                                              \
        "threads", 0, POPT_ARG_STRING, NULL, OPTION_THREADS,                                       \
            "default: all cores; the pixels are the same for any number", "N"                      \
    }

/* Reads the whole number of an option such as "--threads". `*count` stays if it was not given. */
kr_status read_count(const arguments *args, int id, const char *name, int *count, kr_error *error);

/* Fills in --threads. */
kr_status read_threads(const arguments *args, kr_options *options, kr_error *error);

/* A file's name, without its folder and its extension. */
enum { NAME_SIZE = 256, PATH_SIZE = 4096 + 2 * NAME_SIZE };
const char *stem_of(const char *path, char stem[NAME_SIZE]);

/* A path as a report shows it, which is never absolute: of such a path, only the last name. */
const char *shown_path(const char *path, char shown[PATH_SIZE]);

/* Adds an EXR or a PNG to the command's outputs, unless it must not or cannot be written. */
kr_status add_image_output(const arguments *args, const char *path, kr_error *error);

/* The same for text of the kind that `extension` names. It also refuses to replace a file with
 * another extension, which is more likely a slip than an earlier output. */
kr_status add_text_output(const arguments *args, const char *path, const char *extension,
                          kr_error *error);

/* Options that print warnings. */
kr_options printing_options(void);

/* Prints the error, if any, and returns the exit status for it. */
int finish(kr_status status, const kr_error *error);

/* The same, printing and freeing `text` on success. */
int finish_with_text(kr_status status, char *text, const kr_error *error);

/* Fills `error` and returns KR_ERROR_RUNTIME. */
kr_status memory_error(kr_error *error);

/* Fills `error` and returns KR_ERROR_INPUT. */
kr_status usage_error(kr_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
