/* Every name and value is quoted, and is joined to its option or follows "--", so it stays text. */
#include "cli/farm.h"

#include <string.h>

static const char PLAIN[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:";

static void print_quoted(FILE *stream, const char *text) {
    if (text[0] && !text[strspn(text, PLAIN)]) {
        fputs(text, stream);
        return;
    }
    fputc('\'', stream);
    for (; *text; text++)
        fprintf(stream, *text == '\'' ? "'\\%c'" : "%c", *text);
    fputc('\'', stream);
}

void print_word(FILE *stream, const char *start, const char *rest) {
    fprintf(stream, " %s", start);
    print_quoted(stream, rest);
}

static const char *name_of_option(const struct poptOption *table, int id) {
    for (; table->longName || table->arg; table++) {
        const char *name = table->longName ? (table->val == id ? table->longName : NULL)
                                           : name_of_option(table->arg, id);
        if (name)
            return name;
    }
    return NULL;
}

/* With exec, the farm's signals reach the program itself. */
static void print_start(FILE *stream, const farm *f, const char *subcommand) {
    fputs("cd", stream);
    print_word(stream, "", f->here);
    fputs(" && exec", stream);
    print_word(stream, "", f->program);
    print_word(stream, "", subcommand);
}

static void print_given_options(FILE *stream, const arguments *args, int left_out) {
    for (const given_option *o = args->options; o != args->options + args->option_count; o++) {
        if (o->id >= OPTION_OUTPUT || o->id == left_out)
            continue;
        char start[64];
        snprintf(start, sizeof start, "--%s=", name_of_option(plan_options, o->id));
        if (o->value)
            print_word(stream, start, o->value);
        else
            fprintf(stream, " %.*s", (int)strlen(start) - 1, start);
    }
}

const char *work_path(const farm *f, const char *number, int part, const char *extension,
                      char path[WORK_PATH_SIZE]) {
    char share[32] = "";
    if (part)
        snprintf(share, sizeof share, ".part-%d-of-%d", part, f->parts);
    snprintf(path, WORK_PATH_SIZE, "%s/%s%s%s%s.%s", f->folder, f->name,
             f->plan.sequence.kind ? "." : "", f->plan.sequence.kind ? number : "", share,
             extension);
    return path;
}

static void print_work_file(FILE *stream, const farm *f, const char *start, const char *number,
                            int part, const char *extension) {
    char path[WORK_PATH_SIZE];
    print_word(stream, start, work_path(f, number, part, extension, path));
}

static void print_scene(FILE *stream, const farm *f) {
    fputs(" --", stream);
    print_word(stream, "", f->plan.args->operands[0]);
}

void print_render_command(FILE *stream, const farm *f, int index, int part) {
    print_start(stream, f, "render");
    print_given_options(stream, f->plan.args, 0);
    if (f->plan.sequence.kind)
        fprintf(stream, " --only=%d", sequence_number(&f->plan.sequence, index));
    if (part) {
        fprintf(stream, " --part=%d/%d", part, f->parts);
        print_work_file(stream, f, "--output=", "#", part, "exr");
    }
    for (const char **output = f->plan.outputs; *output && !part; output++)
        print_word(stream, "--output=", *output);
    print_work_file(stream, f, "--checkpoint=", "#", part, "checkpoint");
    print_scene(stream, f);
}

void print_merge_command(FILE *stream, const farm *f, int index) {
    char path[PATH_SIZE], number[16];
    snprintf(number, sizeof number, "%d", sequence_number(&f->plan.sequence, index));
    print_start(stream, f, "merge");
    for (const char **output = f->plan.outputs; *output; output++)
        print_word(stream, "--output=", sequence_path(&f->plan.sequence, index, *output, path));
    fputs(" --", stream);
    for (int part = 1; part <= f->parts; part++)
        print_work_file(stream, f, "", number, part, "exr");
}

/* It finds every picture up to date, and so only reads them. */
void print_sheet_command(FILE *stream, const farm *f) {
    print_start(stream, f, "render");
    print_given_options(stream, f->plan.args, OPTION_FORCE);
    for (const char **output = f->plan.outputs; *output; output++)
        print_word(stream, "--output=", *output);
    print_word(stream, "--contact-sheet=", f->plan.sheet);
    print_scene(stream, f);
}
