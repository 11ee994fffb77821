/* Reading a geometry file, which holds strands, polygons or both. Its extension chooses the
 * format. */
#pragma once

#include "base/file.h"
#include "base/progress.h"
#include "geometry/formats/obj.h"
#include "geometry/strands.h"

/* Which part of an Alembic file to read. Each field is the scene's key of the same name. */
typedef struct kr_alembic_selection {
    const char *object; /* a pattern for objects' paths; NULL for all */
    double frame, fps;  /* NaN if not given */
    int64_t group;      /* a value of groom_group_id; negative for all */
} kr_alembic_selection;

/* Selects every object, at the first frame. Other formats accept only this selection. */
#define KR_WHOLE_FILE ((kr_alembic_selection){NULL, NAN, NAN, -1})

/* The kinds of geometry, as bits. */
enum { KR_WANT_STRANDS = 1, KR_WANT_MESH = 2, KR_WANT_CAMERA = 4 };

/* What to read, and where to put it. */
typedef struct kr_geometry_request {
    const char *path;
    unsigned wants; /* KR_WANT bits; it is an error if the file has none of those kinds */
    kr_alembic_selection selection;
    bool as_written; /* take curves' control points as they are, whatever their basis */
    const kr_options *options;
    kr_arena *arena; /* owns everything that is read */
    kr_error *error;
    bool may_be_absent; /* it is no error if all that is wanted is hidden or empty at this frame */
    kr_progress *progress;    /* is polled, so that the caller can cancel; it may be NULL */
    bool is_for_subdivision;  /* the caller will subdivide the mesh */
    size_t points_per_strand; /* of a PLY file of bare points; 0 to find it from the points */
} kr_geometry_request;

/* A perspective camera of an Alembic file. It looks along its -Z, with +Y up. */
typedef struct kr_file_camera {
    const char *path; /* of its object; NULL if there is no camera */
    kr_transform transform;
    /* The film's width and height, and its offset from the lens's axis, over the focal length. */
    double size[2], offset[2];
    double focus_distance, clip[2];
} kr_file_camera;

/* Why an object of an Alembic file was not read. */
typedef enum kr_omission_reason {
    KR_OMITTED_HIDDEN,
    KR_OMITTED_EMPTY,
    KR_OMITTED_POINTS,
    KR_OMITTED_NURBS,
    KR_OMISSION_REASONS
} kr_omission_reason;

/* Gives the reason in a word or two, as `keratin info` prints it. */
const char *kr_omission_name(kr_omission_reason reason);

/* An object that the request chose, but that was not read. */
typedef struct kr_omission {
    const char *path;
    kr_omission_reason reason;
} kr_omission;

/* What was read. A kind of geometry that the file lacks, or that was not wanted, is empty. */
typedef struct kr_geometry_file {
    kr_strands strands;
    kr_polygon_mesh polygons;

    /* Only an Alembic file sets the remaining fields. */
    kr_file_camera camera;          /* the first that was chosen */
    size_t guide_count;             /* the number of simulation guides left out */
    KR_ARRAY(const char *) objects; /* the paths of the objects that were read */
    double frames[2];               /* the first and last frames; NaN if it has no time */
    double fps;                     /* the frames per second that were used */
    KR_ARRAY(kr_omission) left_out;
    unsigned absent;  /* the KR_WANT bits of the kinds that have a hidden or empty object */
    bool is_animated; /* what was chosen changes from frame to frame */
} kr_geometry_file;

/* The extensions of geometry files, for messages. */
#define KR_GEOMETRY_EXTENSIONS ".abc, .obj, .ply, .hair, .tfx, .data or .txt"

/* Whether the path has the extension of a geometry file. The file is not opened. */
bool kr_is_geometry_file(const char *path);

/* Reads the file. If it is in a format that keratin does not read, the error names that format. */
kr_status kr_geometry_file_read(const kr_geometry_request *request, kr_geometry_file *contents);
