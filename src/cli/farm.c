/* keratin farm: finding the work, and every mistake that would otherwise fail on the farm. */
#include "cli/farm.h"

#include "cli/events.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OPTION_PARTS = OPTION_AFTER_PLAN, OPTION_WORK_DIR, OPTION_SBATCH };

/* A command must stay one line, for whatever reads the dry run. */
static kr_status check_lines(const farm *f, kr_error *error) {
    const arguments *args = f->plan.args;
    bool has_break = strpbrk(args->operands[0], "\r\n") || strpbrk(f->here, "\r\n") ||
                     strpbrk(f->program, "\r\n");
    for (int i = 0; i < args->option_count; i++)
        has_break |= args->options[i].value && strpbrk(args->options[i].value, "\r\n");
    return has_break ? usage_error(error, "on a farm, no name or value may hold a line break")
                     : KR_OK;
}

/* The work folder is beside the first output, by default. */
static kr_status find_places(farm *f, kr_error *error) {
    const arguments *args = f->plan.args;
    const char *output = f->plan.outputs[0];
    char stem[NAME_SIZE];
    snprintf(f->default_folder, sizeof f->default_folder, "%.*s%s.farm",
             (int)(basename(output) - output), output, stem_of(args->operands[0], stem));
    f->folder =
        has_option(args, OPTION_WORK_DIR) ? option_value(args, OPTION_WORK_DIR) : f->default_folder;
    if (!f->folder[0] || strchr(f->folder, '\\'))
        return usage_error(
            error,
            "give a --work-dir that is not empty, and has no backslash, which Slurm would drop");
    if (!getcwd(f->here, sizeof f->here) ||
        readlink("/proc/self/exe", f->program, sizeof f->program - 1) < 0)
        return usage_error(error, "cannot find the current folder, or this program");
    return check_lines(f, error);
}

/* Goes on with an FNV-1a hash. */
static unsigned long long hash_text(unsigned long long key, const char *text) {
    for (; *text; text++)
        key = (key ^ (unsigned char)*text) * 0x100000001b3U;
    return key;
}

/* A changed scene gets other work files, so that it starts afresh instead of being refused by the
 * old checkpoints. So does another release, whose pictures must not be made from the old one's
 * samples. This also reads every asset. */
static kr_status name_work(farm *f, const kr_options *options, kr_error *error) {
    unsigned long long key = 0;
    kr_scene *scene = NULL;
    kr_status status = plan_scene(&f->plan, 0, &scene, error);
    if (status == KR_OK && f->plan.sequence.frames) /* any range of frames shares the files */
        status = kr_scene_set(scene, "frame", "0", error);
    if (status == KR_OK)
        status = kr_scene_fingerprint(scene, options, &key, error);
    kr_scene_free(scene);
    const arguments *args = f->plan.args;
    for (const given_option *o = args->options; o != args->options + args->option_count; o++)
        if (o->id == OPTION_SWEEP || o->id == OPTION_TURNTABLE)
            key = hash_text(key, o->value);
    snprintf(f->name, sizeof f->name, "%016llx", hash_text(key, kr_version()));
    return status;
}

static kr_status find_work(farm *f, kr_error *error) {
    const plan *p = &f->plan;
    if (!(f->pictures = calloc((size_t)p->sequence.count, sizeof *f->pictures)))
        return memory_error(error);
    kr_status status = p->sheet ? add_image_output(p->args, p->sheet, error) : KR_OK;
    for (int i = 0; i < p->sequence.count && status == KR_OK; i++) {
        kr_scene *scene = NULL;
        char path[PATH_SIZE];
        status = plan_check(p, i, error);
        if (status == KR_OK)
            status = plan_scene(p, i, &scene, error);
        if (status == KR_OK && !plan_is_done(p, i, scene, &p->render))
            f->pictures[f->picture_count++] = i;
        else if (status == KR_OK)
            print_event("skipped", "path", sequence_path(&p->sequence, i, p->outputs[0], path),
                        NULL);
        kr_scene_free(scene);
    }
    return status;
}

/* The checkpoints and parts. If their folder is still to be made, they can replace nothing. */
static kr_status add_work_files(const farm *f, kr_error *error) {
    const arguments *args = f->plan.args;
    char number[16], path[WORK_PATH_SIZE];
    kr_status status = KR_OK;
    int count = access(f->folder, F_OK) == 0 ? f->picture_count : 0;
    for (int i = 0; i < count; i++) {
        snprintf(number, sizeof number, "%d", sequence_number(&f->plan.sequence, f->pictures[i]));
        for (int part = f->parts > 0; part <= f->parts && status == KR_OK; part++) {
            work_path(f, number, part, "checkpoint", path);
            status = kr_file_guard_add_output(args->guard, path, error);
            if (status == KR_OK && part)
                status = add_image_output(args, work_path(f, number, part, "exr", path), error);
        }
    }
    return status;
}

static kr_status prepare(farm *f, const arguments *args, kr_error *error) {
    kr_options options = printing_options();
    kr_status status =
        read_number(args, OPTION_PARTS, "--parts", 1, MAX_ARRAY_TASKS, &f->parts, error);
    f->parts = f->parts == 1 ? 0 : f->parts;
    if (status == KR_OK)
        status = plan_read(args, &f->plan, error);
    if (status == KR_OK && f->plan.sheet && !f->plan.sequence.kind)
        status = usage_error(error, "a contact sheet needs --frames, --turntable or --sweep");
    if (status == KR_OK)
        status = read_threads(args, &options, error);
    if (status == KR_OK)
        status = find_places(f, error);
    if (status == KR_OK)
        status = find_work(f, error);
    if (status == KR_OK)
        status = name_work(f, &options, error);
    return status == KR_OK ? add_work_files(f, error) : status;
}

/* Each line is a subshell, so that all of them also make a script. */
static void print_commands(const farm *f) {
    fputs("# First:\n(cd", stdout);
    print_word(stdout, "", f->here);
    fputs(" && mkdir -p --", stdout);
    print_word(stdout, "", f->folder);
    fputs(")\n# Then these, in any order. Each goes on from its checkpoint if it is run again:\n",
          stdout);
    for (int i = 0; i < f->picture_count; i++)
        for (int part = f->parts > 0; part <= f->parts; part++) {
            fputs("(", stdout);
            print_render_command(stdout, f, f->pictures[i], part);
            fputs(")\n", stdout);
        }
    for (int i = 0; i < f->picture_count && f->parts; i++) {
        fputs(i ? "(" : "# Then these, in any order:\n(", stdout);
        print_merge_command(stdout, f, f->pictures[i]);
        fputs(")\n", stdout);
    }
    if (f->plan.sheet) {
        fputs("# Last:\n(", stdout);
        print_sheet_command(stdout, f);
        fputs(")\n", stdout);
    }
}

static kr_status submit(const farm *f, kr_error *error) {
    const arguments *args = f->plan.args;
    const char **options = calloc((size_t)args->option_count + 1, sizeof *options);
    if (!options)
        return memory_error(error);
    kr_status status = KR_OK;
    for (int i = 0, count = 0; i < args->option_count && status == KR_OK; i++) {
        if (args->options[i].id != OPTION_SBATCH)
            continue;
        options[count++] = args->options[i].value;
        if (args->options[i].value[0] != '-')
            status = usage_error(
                error, "--sbatch takes one of its options, such as --sbatch=--partition=long");
    }
    if (status == KR_OK)
        status = kr_folder_create(f->folder, error);
    if (status == KR_OK)
        status = submit_to_slurm(f, options, error);
    free((void *)options);
    return status;
}

static int plan_and_submit(const arguments *args, void *is_dry) {
    farm f = {0};
    kr_error error;
    kr_status status = prepare(&f, args, &error);
    if (status == KR_OK && f.picture_count < f.plan.sequence.count && !has_events())
        fprintf(stderr, "%d of %d pictures are up to date\n",
                f.plan.sequence.count - f.picture_count, f.plan.sequence.count);
    if (status == KR_OK && *(int *)is_dry)
        print_commands(&f);
    else if (status == KR_OK)
        status = submit(&f, &error);
    free(f.pictures);
    plan_free(&f.plan);
    return finish(status, &error);
}

int run_farm(const command *self, int argc, const char **argv) {
    int is_dry = 0;
    const struct poptOption table[] = {
        {"parts", 0, POPT_ARG_STRING, NULL, OPTION_PARTS,
         "share each picture among N tasks, and merge them", "N"},
        {"work-dir", 0, POPT_ARG_STRING, NULL, OPTION_WORK_DIR,
         "for checkpoints, parts and logs (default: SCENE.farm, beside the output)", "DIR"},
        {"sbatch", 0, POPT_ARG_STRING, NULL, OPTION_SBATCH,
         "pass one option on to sbatch; may be repeated", "OPTION"},
        {"dry-run", 0, POPT_ARG_NONE, &is_dry, 0, "print the commands, and submit nothing", NULL},
        {NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)plan_options, 0, NULL, NULL},
        POPT_TABLEEND};
    start_events_if_asked(argc, argv);
    return with_arguments(self, argc, argv, table, 1, plan_and_submit, &is_dry);
}
