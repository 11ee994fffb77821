/* The command line, through popt. */
#include "cli/cli.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const struct poptOption scene_options[] = {
    {"set", 0, POPT_ARG_STRING, NULL, OPTION_SET,
     "change a value of the scene, such as lights.sun.irradiance=0; null removes the key",
     "PATH=VALUE"},
    {"samples", 0, POPT_ARG_STRING, NULL, OPTION_SAMPLES, "samples for each pixel", "N"},
    {"seed", 0, POPT_ARG_STRING, NULL, OPTION_SEED, "choose the noise", "N"},
    PLUGIN_OPTION,
    POPT_TABLEEND};

const struct poptOption png_options[] = {
    {"exposure", 0, POPT_ARG_STRING, NULL, OPTION_EXPOSURE, "brighten or darken", "STOPS"},
    {"tone-map", 0, POPT_ARG_STRING, NULL, OPTION_TONE_MAP, "clip highlights, or roll them off",
     "none|filmic"},
    POPT_TABLEEND};

static int complain(const command *self, const char *subject, const char *problem) {
    fprintf(stderr, "keratin %s: %s%s%s\nUsage: keratin %s %s\nTry 'keratin %s --help'.\n",
            self->name, subject, subject[0] ? ": " : "", problem, self->name, self->operands,
            self->name);
    return EXIT_USAGE;
}

static int parse_and_run(const command *self, arguments *args, const int *wants_help,
                         int operand_count, command_body body, void *flags) {
    int id;
    while ((id = poptGetNextOpt(args->context)) > 0)
        args->options[args->option_count++] = (given_option){id, poptGetOptArg(args->context)};
    if (id != -1)
        return complain(self, poptBadOption(args->context, POPT_BADOPTION_NOALIAS),
                        poptStrerror(id));
    if (*wants_help) {
        poptPrintHelp(args->context, stdout, 0);
        printf("\nExample:\n  %s\n", self->example);
        return 0;
    }
    args->operands = poptGetArgs(args->context);
    int count = 0;
    while (args->operands && args->operands[count])
        count++;
    if (args->operands && operand_count >= 0 && count > operand_count)
        return complain(self, args->operands[operand_count], "unexpected argument");
    return count < abs(operand_count) ? complain(self, "", "a file name is missing")
                                      : body(args, flags);
}

int with_arguments(const command *self, int argc, const char **argv, const struct poptOption *table,
                   int operand_count, command_body body, void *flags) {
    int wants_help = 0;
    const struct poptOption all[] = {
        {"help", 'h', POPT_ARG_NONE, &wants_help, 0, "show this help", NULL},
        {NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)table, 0, NULL, NULL},
        POPT_TABLEEND};
    char usage[400];
    snprintf(usage, sizeof usage, "%s %s\n%s.\n", self->name, self->operands, self->summary);
    arguments args = {.context = poptGetContext("keratin", argc, argv, all, POPT_CONTEXT_NO_EXEC),
                      .options = calloc((size_t)argc, sizeof(given_option))};
    int status = EXIT_RUNTIME;
    if (args.context && args.options) {
        poptSetOtherOptionHelp(args.context, usage);
        status = parse_and_run(self, &args, &wants_help, operand_count, body, flags);
    }
    for (int i = 0; i < args.option_count; i++)
        free(args.options[i].value);
    free(args.options);
    poptFreeContext(args.context);
    return status;
}

const char *option_value(const arguments *args, int id) {
    for (int i = args->option_count - 1; i >= 0; i--)
        if (args->options[i].id == id)
            return args->options[i].value;
    return NULL;
}

kr_status read_threads(const arguments *args, kr_options *options, kr_error *error) {
    const char *threads = option_value(args, OPTION_THREADS);
    if (!threads)
        return KR_OK;
    if (!threads[0] || threads[strspn(threads, "0123456789")] || strlen(threads) > 9)
        return usage_error(error, "--threads takes a whole number, not \"%s\"", threads);
    options->threads = (int)strtol(threads, NULL, 10);
    return KR_OK;
}

const char *stem_of(const char *path, char stem[NAME_SIZE]) {
    const char *name = basename(path), *dot = strrchr(name, '.');
    snprintf(stem, NAME_SIZE, "%.*s", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
    return stem;
}

static bool is_same_inode(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static const char *folder_of(const char *path, char folder[PATH_SIZE]) {
    snprintf(folder, PATH_SIZE, "%.*s.", (int)(basename(path) - path), path);
    return folder;
}

bool is_same_file(const char *a, const char *b) {
    char first[PATH_SIZE], second[PATH_SIZE];
    return a && b &&
           (is_same_inode(a, b) || (strcmp(basename(a), basename(b)) == 0 &&
                                    is_same_inode(folder_of(a, first), folder_of(b, second))));
}

kr_status check_text_output(const char *path, const char *extension, kr_error *error) {
    const char *dot = strrchr(path, '.');
    if (dot && (strcasecmp(dot, ".png") == 0 || strcasecmp(dot, ".exr") == 0))
        return usage_error(error, "%s: this output is text, so its name should end in %s", path,
                           extension);
    if (access(path, F_OK) == 0 && strncmp(path, "/dev/", 5) != 0 &&
        (!dot || strcasecmp(dot, extension) != 0))
        return usage_error(error, "%s: will not replace a file whose name does not end in %s", path,
                           extension);
    return kr_text_check_output(path, error);
}
