/* The Slang file around a user's shader. Each entry point takes the three pointers of `Arguments`
 * in runtime.inc, or the first two of them. */
#include "slang/job.h"

#define ENTRY_POINT "[shader(\"compute\")] [numthreads(1, 1, 1)]\n"

/* Writes the entry point that gives the initial value of the uniform with some index. */
static void write_defaults(const kr_shader_job *job, FILE *stream) {
    fputs(ENTRY_POINT "void kr_default(uniform int *kr_index, uniform float *kr_numbers) {\n",
          stream);
    for (size_t i = 0; i < job->initial_values.count; i++) {
        const kr_initial_value *value = &job->initial_values.items[i];
        if (value->size == 0)
            continue;
        fprintf(stream, "    if (*kr_index == %zu) {\n        %s kr_value = %s;\n", i, value->type,
                value->expression);
        for (int c = 0; c < value->size; c++)
            fprintf(stream, "        kr_numbers[%d] = float(kr_value%s%.*s);\n", c,
                    value->size > 1 ? "." : "", value->size > 1, "xyzw" + c);
        fputs("    }\n", stream);
    }
    fputs("}\n", stream);
}

void kr_write_wrapper(const kr_shader_job *job, const char *preprocessed, FILE *stream) {
    static const char *const MACROS[] = {"KERATIN_HLSL", "KERATIN_GLSL", "KERATIN_SLANG"};
    if (preprocessed)
        fprintf(stream, "%s\n", preprocessed);
    else
        fprintf(stream, "#define KERATIN 1\n#define %s 1\n%s\n#include \"%s\"\n",
                MACROS[job->language], kr_slang_prelude, job->absolute);
    if (!job->has_shade)
        return;
    if (!preprocessed)
        fputs("#undef uniform\n", stream);
    fputs(ENTRY_POINT
          "void kr_shade(uniform KeratinInput *kr_in, uniform KeratinOutput *kr_out) {\n"
          "    keratin_shade(*kr_in, *kr_out);\n}\n",
          stream);
    if (job->has_sky)
        fputs(ENTRY_POINT
              "void kr_sky(uniform KeratinInput *kr_in, uniform KeratinOutput *kr_out,\n"
              "            uniform KeratinSky *kr_harmonics) {\n"
              "    keratin_sky(*kr_in, *kr_harmonics, *kr_out);\n}\n",
              stream);
    write_defaults(job, stream);
}
