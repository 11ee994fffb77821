/* What the commands share. The program uses the library through its public headers alone. */
#pragma once

#include <keratin/batch.h>
#include <keratin/guard.h>
#include <keratin/lab.h>

#include <cJSON.h>
#include <popt.h>

/* The exit statuses other than 0. A signal's number is added to EXIT_SIGNAL. */
enum { EXIT_DIFFERENT = 1, EXIT_USAGE = 2, EXIT_RUNTIME = 3, EXIT_SIGNAL = 128 };

/* Room for a file's name, for a path, and for an error that kr_error_format has written out. */
enum { NAME_SIZE = 256, PATH_SIZE = 4096 + 2 * NAME_SIZE, MESSAGE_SIZE = sizeof(kr_error) + 64 };

/* A command of the program, such as "render" or "bsdf fit", with the texts of its help. */
typedef struct command {
    const char *name, *operands, *summary;
    const char *details; /* whole lines that its own help adds to the summary */
    const char *example;
    int (*run)(const struct command *self, int argc, const char **argv);
} command;

/* The `run` of each command, which returns the exit status. */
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
int run_fit(const command *self, int argc, const char **argv);
int run_test(const command *self, int argc, const char **argv);
int run_schema(const command *self, int argc, const char **argv);

/* Parsing the command line (arguments.c). */

/* One option of the command line, by the `val` of its row. `value` is NULL if it takes none. */
typedef struct given_option {
    int id;
    char *value;
} given_option;

/* A parsed command line. */
typedef struct arguments {
    poptContext context;
    const char **operands; /* the list ends with NULL */
    given_option *options; /* in the order given */
    int option_count;
    kr_file_guard *guard; /* every file that the command reads or writes is added to it first */
} arguments;

/* Does a command's work, and returns the exit status. */
typedef int (*command_body)(const arguments *args, void *flags);

/* Parses the command line, answers --help and mistakes, and otherwise returns `body`'s exit status.
 * Options with a `val` are gathered in order; `flags` is for those that popt stores itself.
 * A negative `operand_count` asks for at least that many. */
int with_arguments(const command *self, int argc, const char **argv, const struct poptOption *table,
                   int operand_count, command_body body, void *flags);

/* The last value given to an option, or NULL. */
const char *option_value(const arguments *args, int id);

/* Whether an option was given. */
bool has_option(const arguments *args, int id);

/* Every value given to an option, in a list that ends with NULL. Free the list, which is NULL if
 * memory runs out. */
const char **option_values(const arguments *args, int id);

/* Reads a whole number of up to nine digits, and moves `*text` past it. */
bool take_number(const char **text, int *number);

/* Reads an option that is a whole number from `min` to `max`. `*number` stays as it is if the
 * option was not given. `name` is for the message, such as "--threads". */
kr_status read_number(const arguments *args, int id, const char *name, int min, int max,
                      int *number, kr_error *error);

/* Reads --threads into the options. */
kr_status read_threads(const arguments *args, kr_options *options, kr_error *error);

/* The `val` of the options that commands share. A command's own start at OPTION_OTHER. */
enum {
    OPTION_SET = 1,
    OPTION_SAMPLES,
    OPTION_SEED,
    OPTION_WIDTH,
    OPTION_HEIGHT,
    OPTION_EXPOSURE,
    OPTION_TONE_MAP,
    OPTION_PLUGIN,
    OPTION_THREADS,
    OPTION_OTHER
};

/* The options that change a scene, and those that choose how a PNG or a JPEG displays a render. */
extern const struct poptOption scene_options[], display_options[];

/* A row for an option with a value, which is gathered under `id`. */
#define VALUE_OPTION(name, id, value, help)                                                        \
    { name, 0, POPT_ARG_STRING, NULL, id, help, value }

/* A row for an option without a value, which sets the int at `flag`. */
#define FLAG_OPTION(name, flag, help)                                                              \
    { name, 0, POPT_ARG_NONE, flag, 0, help, NULL }

/* A row that includes a table of options, under a title that may be NULL. */
#define OPTION_GROUP(table, title)                                                                 \
    { NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)(table), 0, title, NULL }

/* The row of -o, which is gathered under `id`. */
#define OUTPUT_OPTION(id, value, help)                                                             \
    { "output", 'o', POPT_ARG_STRING, NULL, id, help, value }

/* The row of -q, which sets the int at `flag`. */
#define QUIET_OPTION(flag)                                                                         \
    { "quiet", 'q', POPT_ARG_NONE, flag, 0, "Hide progress and status messages", NULL }

/* Rows that several commands share. */
#define SCENE_OPTIONS OPTION_GROUP(scene_options, "Overriding the scene:")
#define PLUGIN_OPTION                                                                              \
    VALUE_OPTION("plugin", OPTION_PLUGIN, "FILE",                                                  \
                 "Load a custom shader for materials of type plugin: a .hlsl, .glsl or .slang "    \
                 "file, or a shared library. It runs with your permissions")
#define THREADS_OPTION                                                                             \
    VALUE_OPTION("threads", OPTION_THREADS, "N",                                                   \
                 "Number of CPU threads (default: all cores). It does not change the result")

/* What --tone-map takes, for its help. */
#define TONE_MAP_CHOICES                                                                           \
    "none, filmic, aces, aces2, unreal, agx, pbr_neutral, a LUT as FILE.cube, or DISPLAY/VIEW "    \
    "from the OpenColorIO config in $OCIO"

/* Loading scenes and materials (loading.c). Free each result even after a failure. */

/* The name of a scene on standard input. It has no folder, so the scene's relative paths start at
 * the working folder. */
#define STANDARD_INPUT_NAME "stdin"

/* Whether an operand stands for standard input. */
bool is_standard_input(const char *operand);

/* Refuses an operand that names a pipe, as the shell's <(COMMAND) does, and suggests "-". */
kr_status refuse_named_pipe(const char *operand, kr_error *error);

/* Whether a value of --tone-map is the name of a file. */
bool is_tone_map_file(const char *value);

/* Loads a scene or a material, unchanged, from a file or from standard input. */
kr_status open_scene(const arguments *args, const char *operand, kr_scene **scene, kr_error *error);

/* Loads the libraries of --plugin, and gives the scene their shaders. */
kr_status add_plugins(const arguments *args, kr_scene *scene, kr_error *error);

/* Applies one --set, given as PATH=VALUE. */
kr_status apply_assignment(kr_scene *scene, char *assignment, kr_error *error);

/* Applies --set, --samples and the other options that change values of a scene, in their order. */
kr_status apply_overrides(const arguments *args, kr_scene *scene, kr_error *error);

/* Loads the first operand with its plugins and its overrides. */
kr_status load_scene(const arguments *args, kr_scene **scene, kr_error *error);

/* Guarding outputs (outputs.c). */

/* Adds an image to the command's outputs, unless it must not or cannot be written. */
kr_status add_image_output(const arguments *args, const char *path, kr_error *error);

/* Adds a text file of the kind that `extension` names to the command's outputs. It refuses to
 * replace a file with another extension, which is more likely a slip than an earlier output. */
kr_status add_text_output(const arguments *args, const char *path, const char *extension,
                          kr_error *error);

/* Whether a path names a PNG or a JPEG, which hold a picture as it is displayed. */
bool is_display_image(const char *path);

/* Printing (messages.c). */

/* Prints a warning on standard error. */
void print_warning(const char *message);

/* Options for the library that print its warnings. */
kr_options printing_options(void);

/* Prints JSON on standard output, and deletes it. `json` is NULL if memory ran out. */
kr_status print_json(cJSON *json, kr_error *error);

/* The exit status for a status of the library. */
int exit_status_of(kr_status status);

/* Prints the error, if any, and returns the exit status for it. */
int finish(kr_status status, const kr_error *error);

/* Prints `text` or else the error, frees `text`, and returns the exit status. */
int finish_with_text(kr_status status, char *text, const kr_error *error);

/* Fills `error` and returns KR_ERROR_RUNTIME. */
kr_status memory_error(kr_error *error);

/* Fills `error` and returns KR_ERROR_INPUT. */
kr_status usage_error(kr_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
