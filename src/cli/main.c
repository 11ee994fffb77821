/* The keratin program: its list of commands, and the choice among them. */
#include "cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

/* Lines of help that several commands share. */
#define SCENE_OPERAND                                                                              \
    "SCENE is a JSON, USD, glTF, groom or mesh file, or - for JSON on standard input.\n"
#define MATERIAL_OPERAND                                                                           \
    "MATERIAL is a JSON or MaterialX material, a scene that holds one, or - for JSON\n"            \
    "on standard input.\n"

static const command commands[] = {
    {"render", "SCENE [OPTION...]", "Render a scene, groom or mesh to EXR, PNG or JPEG",
     SCENE_OPERAND, "keratin render scenes/demo.json -o hair.exr -o hair.png --samples 256",
     run_render},
    {"merge", "PART... -o OUT", "Join the parts of a render, or average several renders",
     "Each PART is an EXR from render --part, or a whole render with its own seed.\n",
     "keratin merge hair.part-1.exr hair.part-2.exr -o hair.exr", run_merge},
    {"farm", "SCENE [OPTION...]", "Submit frames or parts to a Slurm render farm",
     "For another render farm, --dry-run prints the commands to run.\n",
     "keratin farm shot.json --frames 1-100 -o 'shot.####.exr' --sbatch=--cpus-per-task=16",
     run_farm},
    {"check", "SCENE [OPTION...]", "Validate a scene and list its assets, without rendering",
     SCENE_OPERAND, "keratin check scenes/demo.json --set materials.hair.roughness=0.2", run_check},
    {"info", "FILE [--json]", "Describe a groom, mesh, image, material or scene",
     "FILE may be - for a JSON scene or material on standard input.\n",
     "keratin info scenes/demo.json", run_info},
    {"convert", "IN OUT [OPTION...]", "Convert an EXR, a groom, or a USD or glTF file",
     "OUT's extension chooses the format: .png, .jpg or .jpeg for an image, and .hair,\n"
     ".obj, .ply or Mitsuba's .txt for a groom. With .json, IN is written as a keratin\n"
     "scene, and its geometry and textures go into the folder \"assets\" beside it.\n",
     "keratin convert hair.exr hair.png --exposure 1 --tone-map filmic", run_convert},
    {"compare", "REFERENCE TEST", "Measure the difference between two images",
     "The error metrics are FLIP, RMSE, relative MSE and SSIM. Each image is a render\n"
     "or a screenshot. The exit status is 1 if a limit or the noise gate fails.\n",
     "keratin compare reference.exr screenshot.png --block 4 --report report", run_compare},
    {"assess", "SCENE [OPTION...]", "Compare shaders and hair passes with a path-traced reference",
     "It renders the scene as it is, and then with each --material or --candidate, and\n"
     "traces each candidate's error to its parts.\n" SCENE_OPERAND,
     "keratin assess scenes/demo.json --candidate engine.json --report report", run_assess},
    {"fit", "SCENE [OPTION...]", "Fit a shader and a hair pass to the path-traced picture",
     "It adjusts the shaders that the candidate sets, and its integrator's "
     "settings.\n" SCENE_OPERAND,
     "keratin fit scenes/demo.json --candidate engine.json -o fitted.json", run_fit},
    {"test", "DIR|SCENE [OPTION...]", "Run golden image (regression) tests",
     "It renders each scene NAME.json, and compares that with golden/NAME.exr beside\n"
     "it. The exit status is 1 if a test fails or is inconclusive.\n",
     "keratin test tests/scenes --junit results.xml --report failures", run_test},
    {"bsdf eval", "MATERIAL [OPTION...]", "Print a material's BSDF values as CSV test vectors",
     "The values include the cosine factor. The normal is +Z, and the tangent "
     "+X.\n" MATERIAL_OPERAND,
     "keratin bsdf eval blond.json --count 1000 > vectors.csv", run_bsdf_eval},
    {"bsdf albedo", "MATERIAL [OPTION...]",
     "Print how much light a material reflects and transmits", MATERIAL_OPERAND,
     "keratin bsdf albedo gold.json --cos 1,0.7 --json", run_bsdf_albedo},
    {"bsdf plot", "MATERIAL...", "Plot the lobes of up to six hair materials as SVG",
     MATERIAL_OPERAND, "keratin bsdf plot blond.json karis.json -o lobes.svg", run_bsdf_plot},
    {"bsdf fit", "MATERIAL [OPTION...]", "Fit a real-time shader's parameters to a hair material",
     MATERIAL_OPERAND, "keratin bsdf fit blond.json --model karis -o karis.json", run_bsdf_fit},
    {"bsdf bake", "MATERIAL [OPTION...]",
     "Bake a material into look-up textures (LUTs) for a shader", MATERIAL_OPERAND,
     "keratin bsdf bake shot.json --material blond -o tables", run_bsdf_bake},
    {"schema", "[--markdown]", "Print the JSON Schema of the scene format",
     "An editor can use the schema to complete and check scene files.\n",
     "keratin schema > scene.schema.json", run_schema},
    {0}};

static void print_help(FILE *stream) {
    fputs("keratin: a physically based path tracer for hair and surfaces\n\n"
          "Usage: keratin COMMAND ...\n\n",
          stream);
    for (const command *c = commands; c->name; c++)
        fprintf(stream, "  %-12s %-21s %s\n", c->name, c->operands, c->summary);
    fputs("\n'keratin COMMAND --help' lists a command's options.\n"
          "'keratin --version' prints the version.\n\n"
          "Exit status:\n"
          "  0      success\n"
          "  1      a comparison or a test failed\n"
          "  2      a mistake in the command line or in an input file\n"
          "  3      out of memory or disk space\n"
          "  128+N  stopped by signal N\n",
          stream);
}

/* How many words of the command line name this command; 0 if they do not. */
static int words_naming(const command *c, int argc, const char **argv) {
    size_t first = strcspn(c->name, " ");
    if (argc < 2 || strncmp(argv[1], c->name, first) != 0 || argv[1][first])
        return 0;
    return !c->name[first] ? 1 : argc > 2 && strcmp(argv[2], c->name + first + 1) == 0 ? 2 : 0;
}

/* Runs the command that the line names, or answers --version and --help. */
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
