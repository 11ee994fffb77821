/* Finding the first error in what a compiler has printed. There are three layouts:
 *
 *     error[E30015]: undefined identifier      Slang since 2026
 *      --> hair.hlsl:12:5
 *       |    ^^^ undefined identifier 'x'.
 *
 *     hair.hlsl(12): error 30015: undefined identifier 'x'.      older Slang
 *
 *     hair.hlsl:12:5: error: no matching function      GCC and Clang, by Slang's #line directives
 */
#include "slang/job.h"

#include <limits.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

/* A layout, and which of its groups hold each part. 0 stands for a part that it lacks. */
typedef struct layout {
    const char *pattern;
    int file, line, column, cause, detail;
} layout;

static const layout LAYOUTS[] = {{"^(fatal )?error\\[[^]]*\\]: (.*)\n *--> (.*):([0-9]+):([0-9]+)\n"
                                  "(.*\n.*\n *\\| *[-^]+ (.*))?",
                                  3, 4, 5, 2, 7},
                                 {"^(.*)\\(([0-9]+)\\): (fatal )?error[^:]*: (.*)$", 1, 2, 0, 4, 0},
                                 {"^(.*):([0-9]+):([0-9]+): (fatal )?error: (.*)$", 1, 2, 3, 5, 0}};

enum { MAX_GROUPS = 8 };

static bool find(const layout *kind, const char *text, regmatch_t groups[MAX_GROUPS]) {
    regex_t pattern;
    if (regcomp(&pattern, kind->pattern, REG_EXTENDED | REG_NEWLINE) != 0)
        return false;
    const bool is_found = regexec(&pattern, text, MAX_GROUPS, groups, 0) == 0;
    regfree(&pattern);
    return is_found;
}

/* A copy of one group's text. It is empty if there is no such group, or no memory. */
static const char *group_text(const kr_shader_job *job, const char *text, const regmatch_t *groups,
                              int group) {
    const regmatch_t *match = &groups[group];
    const char *copy = group && match->rm_so >= 0
                           ? kr_arena_format(job->arena, "%.*s", (int)(match->rm_eo - match->rm_so),
                                             text + match->rm_so)
                           : NULL;
    return copy ? copy : "";
}

/* For a function that its target lacks, Slang blames the entry point, and a note names the use. */
static bool report_missing_function(const kr_shader_job *job, const char *text) {
    static const layout NOTE = {"^note: see using of '(.*)'\n *--> (.*):([0-9]+):", 2, 3, 0, 1, 0};
    regmatch_t groups[MAX_GROUPS];
    const char *start = strstr(text, "error[E36107]");
    if (!start || !find(&NOTE, start, groups))
        return false;
    kr_error_set(job->error, group_text(job, start, groups, NOTE.file),
                 (int)strtol(group_text(job, start, groups, NOTE.line), NULL, 10),
                 "'%s' is not available on the CPU; docs/shaders.md lists what a shader cannot use",
                 group_text(job, start, groups, NOTE.cause));
    return true;
}

/* An error in a file of the job's own comes from the way in which the adapter declares its
 * functions, or from something that Slang cannot turn into C++. */
kr_status kr_fail_with_diagnostics(const kr_shader_job *job, const char *text) {
    if (report_missing_function(job, text))
        return KR_ERROR_INPUT;
    for (const layout *kind = LAYOUTS; kind < LAYOUTS + KR_COUNT(LAYOUTS); kind++) {
        regmatch_t groups[MAX_GROUPS];
        if (!find(kind, text, groups))
            continue;
        const char *file = group_text(job, text, groups, kind->file),
                   *cause = group_text(job, text, groups, kind->cause),
                   *detail = group_text(job, text, groups, kind->detail);
        if (strncmp(detail, cause, strlen(cause)) == 0)
            cause = "";
        const char *separator = cause[0] && detail[0] ? ": " : "";
        if (strstr(file, basename(job->folder)) || kr_file_problem(file))
            return kr_fail(job->error, job->path,
                           "%s%s%s; docs/shaders.md shows how to declare keratin_shade and "
                           "keratin_sky, and what a shader cannot use",
                           cause, separator, detail);
        char absolute[PATH_MAX], own[PATH_MAX];
        if (realpath(file, absolute) && realpath(job->path, own) && strcmp(absolute, own) == 0)
            file = job->path;
        kr_error_set(job->error, file,
                     (int)strtol(group_text(job, text, groups, kind->line), NULL, 10), "%s%s%s",
                     cause, separator, detail);
        job->error->column = (int)strtol(group_text(job, text, groups, kind->column), NULL, 10);
        return KR_ERROR_INPUT;
    }
    return kr_fail(job->error, job->path, "the shader does not compile: %s",
                   text[0] ? text : "the compiler crashed");
}
