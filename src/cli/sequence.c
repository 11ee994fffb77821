/* Frame ranges, turntables and sweeps. */
#include "cli/plan.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static kr_status fail_too_many(kr_error *error) {
    return usage_error(error, "the limit is %d pictures at a time", MAX_PICTURES);
}

static int ascending(const void *a, const void *b) {
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

/* "7", "1-100" or "1-100x5". */
static bool take_range(const char **text, int *first, int *last, int *step) {
    *step = 1;
    if (!take_number(text, first))
        return false;
    *last = *first;
    if (**text == '-' && (++*text, !take_number(text, last)))
        return false;
    if (**text == 'x' && (++*text, !take_number(text, step)))
        return false;
    return *first <= *last && *step > 0 && (**text == ',' || !**text);
}

static kr_status read_frames(const char *given, sequence *s, kr_error *error) {
    if (!(s->frames = calloc(MAX_PICTURES, sizeof *s->frames)))
        return memory_error(error);
    size_t count = 0;
    const char *text = given;
    do {
        int first = 0, last = 0, step = 0;
        if (!take_range(&text, &first, &last, &step))
            return usage_error(error, "--frames takes a list such as 1-24,30,40-100x5, not \"%s\"",
                               given);
        for (long frame = first; frame <= last; frame += step) {
            if (count == MAX_PICTURES)
                return fail_too_many(error);
            s->frames[count++] = (int)frame;
        }
    } while (*text++);
    qsort(s->frames, count, sizeof *s->frames, ascending);
    for (size_t i = 1; i < count; i++)
        if (s->frames[i] != s->frames[s->count - 1])
            s->frames[s->count++] = s->frames[i];
    return KR_OK;
}

/* Up to the next comma that is not inside a JSON list, object or string. */
static size_t value_length(const char *text) {
    size_t length = 0;
    bool in_string = false;
    for (int depth = 0; text[length] && (in_string || depth > 0 || text[length] != ','); length++) {
        char c = text[length];
        length += in_string && c == '\\' && text[length + 1];
        in_string ^= c == '"';
        depth += in_string ? 0 : (c == '[' || c == '{') - (c == ']' || c == '}');
    }
    return length;
}

static kr_status read_list(const char *text, sweep *w, kr_error *error) {
    if (!(w->values = calloc(strlen(text) + 1, sizeof(char *))))
        return memory_error(error);
    do {
        text += strspn(text, " ");
        size_t length = value_length(text);
        if (length == 0)
            return usage_error(error, "--sweep %s has an empty value", w->path);
        if (!(w->values[w->count++] = strndup(text, length)))
            return memory_error(error);
        text += length;
    } while (*text++);
    return KR_OK;
}

/* "FIRST:LAST:COUNT" */
static bool is_span(const char *text, double ends[2], int *count) {
    for (int i = 0; i < 2; i++) {
        char *end = NULL;
        ends[i] = strtod(text, &end);
        if (end == text || *end != ':' || !isfinite(ends[i]))
            return false;
        text = end + 1;
    }
    return take_number(&text, count) && !*text;
}

static kr_status read_sweep(const char *given, sweep *w, kr_error *error) {
    const char *equals = strchr(given, '=');
    if (!equals)
        return usage_error(error, "--sweep takes PATH=A,B,C or PATH=FIRST:LAST:COUNT, not \"%s\"",
                           given);
    if (!(w->path = strndup(given, (size_t)(equals - given))))
        return memory_error(error);
    double ends[2];
    int count = 0;
    if (!is_span(equals + 1, ends, &count))
        return read_list(equals + 1, w, error);
    if (count < 2 || count > MAX_PICTURES)
        return usage_error(error, "--sweep %s needs a count of 2 to %d", w->path, MAX_PICTURES);
    if (!(w->values = calloc((size_t)count, sizeof(char *))))
        return memory_error(error);
    for (; w->count < count; w->count++) {
        double value = (ends[0] * (count - 1 - w->count) + ends[1] * w->count) / (count - 1);
        if (asprintf(&w->values[w->count], "%.9g", value) < 0)
            return memory_error(error);
    }
    return KR_OK;
}

static kr_status add_sweep(const char *given, sequence *s, kr_error *error) {
    if (s->sweep_count == MAX_SWEEPS)
        return usage_error(error, "the limit is %d sweeps at a time", MAX_SWEEPS);
    sweep *w = &s->sweeps[s->sweep_count++];
    kr_status status = read_sweep(given, w, error);
    if (status != KR_OK)
        return status;
    if (w->count > MAX_PICTURES / s->count)
        return fail_too_many(error);
    s->count *= w->count;
    return KR_OK;
}

kr_status sequence_read(const arguments *args, sequence *s, kr_error *error) {
    s->count = 1;
    kr_status status = KR_OK;
    for (int i = 0; i < args->option_count && status == KR_OK; i++) {
        int id = args->options[i].id;
        if (id != OPTION_FRAMES && id != OPTION_TURNTABLE && id != OPTION_SWEEP)
            continue;
        if (s->kind && s->kind != id)
            return usage_error(error, "give only one of --frames, --turntable and --sweep");
        s->kind = id;
        status = id == OPTION_SWEEP ? add_sweep(args->options[i].value, s, error) : KR_OK;
    }
    if (s->kind == OPTION_FRAMES)
        return read_frames(option_value(args, OPTION_FRAMES), s, error);
    return status == KR_OK ? read_number(args, OPTION_TURNTABLE, "--turntable", 1, MAX_PICTURES,
                                         &s->count, error)
                           : status;
}

void sequence_free(sequence *s) {
    for (const sweep *w = s->sweeps; w != s->sweeps + s->sweep_count; w++) {
        for (int i = 0; i < w->count; i++)
            free(w->values[i]);
        free((void *)w->values);
        free(w->path);
    }
    free(s->frames);
}

int sequence_number(const sequence *s, int index) {
    return s->frames ? s->frames[index] : index + 1;
}

/* The first sweep changes fastest. */
static const char *sweep_value(const sequence *s, int which, int index) {
    for (int i = 0; i < which; i++)
        index /= s->sweeps[i].count;
    return s->sweeps[which].values[index % s->sweeps[which].count];
}

const char *sequence_label(const sequence *s, int index, char label[LABEL_SIZE]) {
    label[0] = '\0';
    if (s->kind == OPTION_FRAMES)
        snprintf(label, LABEL_SIZE, "frame %d", s->frames[index]);
    if (s->kind == OPTION_TURNTABLE)
        snprintf(label, LABEL_SIZE, "%.4g degrees", 360.0 * index / s->count);
    for (int i = 0; i < s->sweep_count; i++) {
        char *line = strchr(label, '\0');
        snprintf(line, LABEL_SIZE / MAX_SWEEPS, "%s%s = %s", i ? "\n" : "", s->sweeps[i].path,
                 sweep_value(s, i, index));
        for (char *c = line + (i > 0); *c; c++)
            if ((unsigned char)*c < ' ')
                *c = ' ';
    }
    return label;
}

kr_status sequence_apply(const sequence *s, int index, kr_scene *scene, kr_error *error) {
    char value[32];
    kr_status status = KR_OK;
    for (int i = 0; i < s->sweep_count && status == KR_OK; i++)
        status = kr_scene_set(scene, s->sweeps[i].path, sweep_value(s, i, index), error);
    if (s->kind != OPTION_FRAMES && s->kind != OPTION_TURNTABLE)
        return status;
    snprintf(value, sizeof value, "%.17g", s->frames ? s->frames[index] : 360.0 * index / s->count);
    return kr_scene_set(scene, s->frames ? "frame" : "camera.orbit", value, error);
}

typedef struct place {
    const char *start, *end; /* NULL if there is none */
    int digits;
} place;

static place find_place(const char *pattern) {
    place found = {0};
    for (const char *c = basename(pattern); *c; c++) {
        size_t marks = strspn(c, "#"), width = *c == '%' ? strspn(c + 1, "0123456789") : 0;
        if (marks)
            found = (place){c, c + marks, (int)marks};
        else if (*c == '%' && width <= 2 && c[1 + width] == 'd')
            found = (place){c, c + width + 2, (int)strtol(c + 1, NULL, 10)};
        c += marks ? marks - 1 : 0;
    }
    return found;
}

bool fill_pattern(const char *pattern, const char *text, char path[PATH_SIZE]) {
    place at = find_place(pattern);
    if (at.start)
        snprintf(path, PATH_SIZE, "%.*s%s%s", (int)(at.start - pattern), pattern, text, at.end);
    return at.start;
}

const char *sequence_path(const sequence *s, int index, const char *pattern, char path[PATH_SIZE]) {
    if (!s->kind || !pattern)
        return pattern;
    char number[NAME_SIZE];
    snprintf(number, sizeof number, "%0*d", find_place(pattern).digits, sequence_number(s, index));
    return fill_pattern(pattern, number, path) ? path : pattern;
}

kr_status sequence_check_pattern(const sequence *s, const char *pattern, kr_error *error) {
    if (!pattern || s->count == 1 || find_place(pattern).start)
        return KR_OK;
    return usage_error(error, "%s: for %d pictures, the name needs #### to stand for their numbers",
                       pattern, s->count);
}
