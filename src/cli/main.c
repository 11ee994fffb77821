#include "cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static const command commands[] = {
    {"render", "SCENE [OPTION...]", "Render a scene, groom or mesh to EXR or PNG",
     "keratin render scenes/demo.json -o hair.exr -o hair.png --samples 256", run_render},
    {"merge", "PART... -o OUT", "Join the parts of a render, or average renders with other seeds",
     "keratin merge hair.part-1.exr hair.part-2.exr -o hair.exr", run_merge},
    {"farm", "SCENE [OPTION...]", "Hand frames or parts to Slurm, or print their commands",
     "keratin farm shot.json --frames 1-100 -o 'shot.####.exr' --sbatch=--cpus-per-task=16",
     run_farm},
    {"check", "SCENE [OPTION...]", "Validate a scene, and list its assets, without rendering",
     "keratin check scenes/demo.json --set materials.hair.roughness=0.2", run_check},
    {"info", "FILE [--json]", "Show what a groom, mesh, image, material or scene holds",
     "keratin info scenes/demo.json", run_info},
    {"convert", "IN OUT [OPTION...]", "Turn an EXR into a PNG, or a groom into another format",
     "keratin convert hair.exr hair.png --exposure 1 --tone-map filmic", run_convert},
    {"compare", "REFERENCE TEST", "Measure how two pictures differ",
     "keratin compare reference.exr screenshot.png --block 4 --report report", run_compare},
    {"assess", "SCENE [OPTION...]",
     "Render other materials in a scene, and compare them with its own",
     "keratin assess scenes/demo.json --material hair=karis.json --report report", run_assess},
    {"test", "DIR|SCENE [OPTION...]", "Render scenes, and compare each with its golden picture",
     "keratin test tests/scenes --junit results.xml --report failures", run_test},
    {"bsdf eval", "MATERIAL|SCENE [OPTION...]",
     "Print a material's values as CSV, to test a shader with",
     "keratin bsdf eval blond.json --count 1000 > vectors.csv", run_bsdf_eval},
    {"bsdf albedo", "MATERIAL|SCENE [OPTION...]", "Show how much light a material returns",
     "keratin bsdf albedo gold.json --cos 1,0.7 --json", run_bsdf_albedo},
    {"bsdf plot", "MATERIAL|SCENE...", "Plot materials' lobes as SVG",
     "keratin bsdf plot blond.json karis.json -o lobes.svg", run_bsdf_plot},
    {"bsdf fit", "MATERIAL|SCENE [OPTION...]", "Fit a real-time model to a hair material",
     "keratin bsdf fit blond.json --model karis -o karis.json", run_bsdf_fit},
    {"bsdf bake", "MATERIAL|SCENE [OPTION...]", "Write look-up textures for a shader",
     "keratin bsdf bake shot.json --material blond -o tables", run_bsdf_bake},
    {"schema", "[--markdown]", "Print every key of the scene format, as JSON Schema",
     "keratin schema > scene.schema.json", run_schema},
    {0}};

static void print_help(FILE *stream) {
    fputs("keratin: a physically based path tracer for hair and surfaces\n\n"
          "Usage: keratin COMMAND ...\n\n",
          stream);
    for (const command *c = commands; c->name; c++)
        fprintf(stream, "  %-12s %-21s %s\n", c->name, c->operands, c->summary);
    fputs("\n'keratin COMMAND --help' lists a command's options; 'keratin --version' gives the "
          "version.\n"
          "Exit status: 0 done; 1 a comparison or test failed; 2 bad usage or input; 3 out of "
          "memory\n"
          "or disk; 128+N stopped by signal N.\n",
          stream);
}

/* How many words of the command line name this command; 0 if they do not. */
static int words_naming(const command *c, int argc, const char **argv) {
    size_t first = strcspn(c->name, " ");
    if (argc < 2 || strncmp(argv[1], c->name, first) != 0 || argv[1][first])
        return 0;
    return !c->name[first] ? 1 : argc > 2 && strcmp(argv[2], c->name + first + 1) == 0 ? 2 : 0;
}

static int dispatch(int argc, const char **argv) {
    for (const command *c = commands; c->name; c++) {
        int words = words_naming(c, argc, argv);
        if (words) {
            argv[words] = "keratin"; /* popt prints the first word as the program's name */
            return c->run(c, argc - words, argv + words);
        }
    }
    bool is_group = argc > 1 && strcmp(argv[1], "bsdf") == 0;
    const char *name = argc > 1 + is_group ? argv[1 + is_group] : "";
    if (strcmp(name, "--version") == 0) {
        printf("keratin %s\n", kr_version());
        return 0;
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_help(stdout);
        return 0;
    }
    if (name[0])
        fprintf(stderr, "keratin: unknown command \"%s\"\n\n", name);
    print_help(stderr);
    return EXIT_USAGE;
}

int main(int argc, const char **argv) {
    signal(SIGXFSZ, SIG_IGN); /* past a file size limit, let the write fail and be reported */
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        kr_error error;
        usage_error(&error, "cannot write to standard output: %s", strerror(errno));
        return finish(KR_ERROR_RUNTIME, &error);
    }
    return status;
}
