/* The command line, through popt. */
#include "cli/cli.h"
#include "cli/events.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct poptOption scene_options[] = {
    {"set", 0, POPT_ARG_STRING, NULL, OPTION_SET,
     "change a value of the scene, such as lights.sun.irradiance=0; null removes the key",
     "PATH=VALUE"},
    {"samples", 0, POPT_ARG_STRING, NULL, OPTION_SAMPLES, "samples for each pixel", "N"},
    {"seed", 0, POPT_ARG_STRING, NULL, OPTION_SEED, "choose the noise", "N"},
    PLUGIN_OPTION,
    POPT_TABLEEND};

const struct poptOption png_options[] = {
    {"exposure", 0, POPT_ARG_STRING, NULL, OPTION_EXPOSURE, "brighten or darken the PNG", "STOPS"},
    {"tone-map", 0, POPT_ARG_STRING, NULL, OPTION_TONE_MAP, "the PNG's tone map: " TONE_MAP_CHOICES,
     "NAME"},
    POPT_TABLEEND};

static int complain(const command *self, const char *subject, const char *problem) {
    kr_error error;
    if (has_events())
        return finish(usage_error(&error, "%s%s%s", subject, subject[0] ? ": " : "", problem),
                      &error);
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
    kr_error error;
    if (args.context && args.options && kr_file_guard_create(&args.guard, &error) == KR_OK) {
        poptSetOtherOptionHelp(args.context, usage);
        status = parse_and_run(self, &args, &wants_help, operand_count, body, flags);
    }
    for (int i = 0; i < args.option_count; i++)
        free(args.options[i].value);
    free(args.options);
    kr_file_guard_free(args.guard);
    poptFreeContext(args.context);
    return status;
}

const char *option_value(const arguments *args, int id) {
    for (int i = args->option_count - 1; i >= 0; i--)
        if (args->options[i].id == id)
            return args->options[i].value;
    return NULL;
}

kr_status read_count(const arguments *args, int id, const char *name, int *count, kr_error *error) {
    const char *text = option_value(args, id);
    if (!text)
        return KR_OK;
    if (!text[0] || text[strspn(text, "0123456789")] || strlen(text) > 9)
        return usage_error(error, "%s takes a whole number, not \"%s\"", name, text);
    *count = (int)strtol(text, NULL, 10);
    return KR_OK;
}

kr_status read_threads(const arguments *args, kr_options *options, kr_error *error) {
    return read_count(args, OPTION_THREADS, "--threads", &options->threads, error);
}

const char *stem_of(const char *path, char stem[NAME_SIZE]) {
    const char *name = basename(path), *dot = strrchr(name, '.');
    snprintf(stem, NAME_SIZE, "%.*s", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
    return stem;
}

const char *shown_path(const char *path, char shown[PATH_SIZE]) {
    if (path[0] != '/')
        return path;
    snprintf(shown, PATH_SIZE, "%s", path);
    for (char *end = strchr(shown, '\0'); end > shown && end[-1] == '/';)
        *--end = '\0';
    return basename(shown);
}
