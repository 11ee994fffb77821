/* Rendering a scene to files: one picture, a range of frames, a turntable or a parameter sweep
 * (docs/animation.md). This is `keratin render`. The rules of keratin.h apply. */
#ifndef KERATIN_SEQUENCE_H
#define KERATIN_SEQUENCE_H

#include <keratin/batch.h>
#include <keratin/events.h>
#include <keratin/guard.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The most pictures in one sequence. */
#define KR_SEQUENCE_MAX_PICTURES 100000

/* A scene, the pictures to be made from it, and their files. Each picture has an index, from 0, and
 * a number for its file names, which is its frame or else its index plus 1. */
typedef struct kr_sequence kr_sequence;

/* Start from `{.size = sizeof(kr_sequence_options)}`: zero is every field's default. The fields are
 * the options of `keratin render`, and messages call them by those names. Lists end with NULL, and
 * times are in seconds.
 *
 * Give at most one of `frames`, `turntable` and `sweeps`. With none, there is one picture, which
 * has no number and is always rendered. Otherwise the last run of # in each file name, or a %04d,
 * stands for a picture's number. */
typedef struct kr_sequence_options {
    size_t size;
    const char *frames;        /* such as "1-24,30,40-100x5" */
    int turntable;             /* the pictures in one orbit of the camera */
    const char *const *sweeps; /* up to four of "PATH=A,B,C" or "PATH=FIRST:LAST:COUNT" */
    const int *only;           /* the number of the one picture to render, with no contact sheet */
    bool force;                /* also render pictures whose outputs are up to date */

    /* The images to write. The default is the scene's name with .exr, in the working folder; a
     * groom, a mesh, or a USD or glTF file that stands for a scene also gets a PNG. A default name,
     * here or for a sweep's contact sheet, never replaces a file that keratin did not make. */
    const char *const *outputs;
    const char *contact_sheet; /* one labelled image of all the pictures; a sweep has one anyway */
    const char *stats;         /* a file for the JSON of kr_renderer_stats */

    int part, part_count;       /* render only this share of each picture, counted from 1 */
    const char *checkpoint;     /* a file to resume from if it exists, and to save to */
    double checkpoint_interval; /* 60 by default */
    double refresh_interval;    /* between writes of the unfinished picture; as for checkpoints */
    bool no_refresh;            /* write only finished pictures */
    double time_limit;          /* for each picture, with its loading */
    double time_spent;          /* by the caller already; it counts against the first limit */

    /* Is given every file that is read or written, and must outlive the sequence. Pass one that
     * holds your own files to protect those too. */
    kr_file_guard *guard;
    kr_event_callback on_event; /* is told how the rendering goes */
} kr_sequence_options;

/* Plans a sequence, and refuses the mistakes that can be found without rendering: a bad key in any
 * picture's scene, and an output that cannot be written or would replace an input. It writes
 * nothing. The scene and both sets of options are copied, and `settings` may be NULL. */
KR_API kr_status kr_sequence_create(const kr_scene *scene, const kr_sequence_options *settings,
                                    const kr_options *options, kr_sequence **sequence,
                                    kr_error *error);

/* Renders and writes each picture that is not up to date, and then the contact sheet. A picture or
 * an output that fails does not stop the others, and is reported as a KR_EVENT_FAILED. The result
 * is the most serious status, and `error` is that of the last such event. */
KR_API kr_status kr_sequence_render(kr_sequence *sequence, kr_error *error);

/* Frees the sequence. */
KR_API void kr_sequence_free(kr_sequence *sequence);

/* The rest describe a sequence, so that its pictures can be shared among machines. */

/* The number of pictures, whether or not `only` chooses one of them. */
KR_API int kr_sequence_count(const kr_sequence *sequence);

/* Whether the pictures have numbers, as frames, turntables and sweeps do. */
KR_API bool kr_sequence_is_numbered(const kr_sequence *sequence);

/* The number of the picture at `index`; 0 if there is no such picture. */
KR_API int kr_sequence_number(const kr_sequence *sequence, int index);

/* The name of the scene's file without its folder or extension, from which default names come. */
KR_API const char *kr_sequence_name(const kr_sequence *sequence);

/* The pattern of an output's name, as given or by default; NULL past the last. */
KR_API const char *kr_sequence_output(const kr_sequence *sequence, int output);

/* The path of the contact sheet, as given or by default; NULL if there is to be none. */
KR_API const char *kr_sequence_contact_sheet(const kr_sequence *sequence);

/* Writes `pattern`, with the number of the picture at `index` filled in, into the `size` bytes of
 * `path`, and returns `path`. Gives NULL if there is no such picture. */
KR_API const char *kr_sequence_path(const kr_sequence *sequence, int index, const char *pattern,
                                    char *path, size_t size);

/* Whether kr_sequence_render would skip the picture at `index`, since its outputs are current. */
KR_API bool kr_sequence_is_up_to_date(const kr_sequence *sequence, int index);

/* Loads the scene's assets, and gives a number with which to name checkpoints and parts. It changes
 * with the scene, its assets, the turntable, the sweeps and the release, but not with the list of
 * frames. */
KR_API kr_status kr_sequence_fingerprint(const kr_sequence *sequence,
                                         unsigned long long *fingerprint, kr_error *error);

#ifdef __cplusplus
}
#endif

#endif
