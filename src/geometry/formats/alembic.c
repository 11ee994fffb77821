/* Walking an Alembic file's hierarchy: transforms, visibility, instances and the user's choice. */
#include "geometry/formats/alembic.h"

#include "geometry/formats/strand_file.h"

#include <fnmatch.h>

enum {
    MAX_DEPTH = 128,          /* of the hierarchy */
    MAX_PATH_BYTES = 4096,    /* of an object's path */
    BUDGET_PER_OBJECT = 1024, /* the bytes of the archive's budget that visiting an object costs */
    DEFAULT_FPS = 24
};

/* A frame rate outside this range is taken to be absent. */
#define MIN_FPS 1e-3
#define MAX_FPS 1e6

/* What an object inherits from those above it. */
typedef struct inherited_state {
    kr_abc_shape shape;
    kr_abc_node properties;   /* of the nearest transform */
    kr_abc_interval animated; /* of the transforms and visibility so far */
    int depth;
    bool is_hidden, is_chosen;
} inherited_state;

/* The state of one traversal of the hierarchy. */
typedef struct traversal {
    kr_alembic *file;
    kr_abc_archive *archive;
    kr_geometry_file *contents;
    kr_abc_interval animated; /* of the transforms and visibility of the chosen shapes */
    bool is_from_blender;
    kr_suggestion suggestion;        /* for a choice that matches nothing */
    size_t other_kind_count;         /* the chosen objects of a kind that is not wanted */
    KR_ARRAY(kr_abc_object) sources; /* the objects that the instances so far repeat */
    kr_names source_paths;           /* finds those by their paths */
} traversal;

/* Finds the object at an absolute path. */
static kr_status find_object(kr_abc_archive *a, kr_bytes rest, kr_abc_object *object) {
    for (object->node = a->top; rest.size > 1;) {
        const char *name = rest.data + 1, *slash = memchr(name, '/', rest.size - 1);
        size_t length = slash ? (size_t)(slash - name) : rest.size - 1;
        *object = kr_abc_children(a, object->node);
        do {
            if (!kr_abc_next(a, object))
                return kr_abc_fail(a, "corrupt: it is an instance of an object that is not there");
        } while (!length || object->name.size != length ||
                 memcmp(object->name.data, name, length) != 0);
        rest = (kr_bytes){rest.data + 1 + length, rest.size - 1 - length};
    }
    return a->status;
}

/* Replaces an instance by the object that it repeats, of which it holds only the path. Each path is
 * looked up once, since that goes through all the siblings on the way. */
static kr_status follow_instance(traversal *w, kr_abc_object *object) {
    kr_abc_archive *a = w->archive;
    kr_arena *scratch = &w->file->scratch;
    kr_bytes text = kr_abc_read_text(a, kr_abc_properties(a, object->node), ".instanceSource");
    if (text.size == 0 || text.size >= MAX_PATH_BYTES)
        return kr_abc_fail(a, "corrupt: it is an instance, with no usable path to its source");
    const char *path = kr_arena_format(scratch, "%.*s", (int)text.size, text.data);
    if (!path)
        return kr_fail_memory(a->error);
    size_t index = kr_names_find(&w->source_paths, path);
    if (index < w->sources.count) {
        *object = w->sources.items[index];
        return KR_OK;
    }
    KR_TRY(find_object(a, text, object));
    KR_TRY(KR_PUSH(scratch, w->sources, *object, a->error));
    return kr_names_add(&w->source_paths, scratch, path, w->sources.count - 1, a->error);
}

/* Whether a glob pattern matches the whole path, or any part of it that follows a slash. */
static bool matches(const char *pattern, const char *path) {
    for (const char *slash = path; slash; slash = strchr(slash + 1, '/')) {
        const char *tail = slash + (pattern[0] != '/');
        if (strcmp(pattern, tail) == 0 || fnmatch(pattern, tail, 0) == 0)
            return true;
        if (pattern[0] == '/')
            break;
    }
    return false;
}

/* Records that an object was not read, and why. */
static kr_status leave_out(traversal *w, const char *path, kr_omission_reason reason) {
    const kr_geometry_request *r = w->file->request;
    kr_omission omission = {kr_arena_format(r->arena, "%s", path), reason};
    return omission.path ? KR_PUSH(r->arena, w->contents->left_out, omission, r->error)
                         : kr_fail_memory(r->error);
}

/* Whether a shape has nothing to draw. Animators also make an object vanish by scaling it to
 * nothing. */
static bool is_empty(kr_abc_archive *a, const kr_abc_shape *shape, bool is_curves) {
    const kr_transform *t = &shape->transform;
    return kr_dlength(t->x) + kr_dlength(t->y) + kr_dlength(t->z) == 0 ||
           !kr_abc_has_data(a, shape->geometry, "P") ||
           !kr_abc_has_data(a, shape->geometry, is_curves ? "nVertices" : ".faceCounts");
}

/* Lists a selected shape as present, or as absent if it is hidden or empty at this frame. */
static kr_status add_chosen_shape(traversal *w, const inherited_state *state, bool is_curves) {
    kr_alembic *file = w->file;
    kr_abc_archive *a = w->archive;
    kr_abc_shape shape = state->shape;
    bool is_hidden = state->is_hidden;
    if (is_hidden && is_curves && w->is_from_blender)
        is_hidden = !kr_abc_has_hidden_emitter(a, state->properties, shape.geometry);
    const double now = a->time;
    shape.time = w->is_from_blender && !is_hidden
                     ? kr_abc_blender_time(a, state->properties, shape.geometry)
                     : now;
    a->time = shape.time;
    bool is_absent = is_hidden || is_empty(a, &shape, is_curves);
    a->time = now;
    w->animated = kr_abc_interval_union(w->animated, a->animated);

    kr_abc_shapes *shapes = is_curves ? &file->curves : &file->meshes;
    if (is_absent) {
        shapes = is_curves ? &file->absent_curves : &file->absent_meshes;
        w->contents->absent |= is_curves ? KR_WANT_STRANDS : KR_WANT_MESH;
        KR_TRY(leave_out(w, shape.path, state->is_hidden ? KR_OMITTED_HIDDEN : KR_OMITTED_EMPTY));
    }
    return KR_PUSH(&file->scratch, *shapes, shape, a->error);
}

/* Lists a shape if it is wanted and selected. Otherwise it is remembered for error messages. */
static kr_status visit_shape(traversal *w, const inherited_state *state, bool is_curves) {
    if (!(w->file->request->wants & (is_curves ? KR_WANT_STRANDS : KR_WANT_MESH)))
        w->other_kind_count += state->is_chosen;
    else if (!state->is_chosen)
        kr_suggestion_offer(&w->suggestion, state->shape.path);
    else
        return add_chosen_shape(w, state, is_curves);
    return KR_OK;
}

static kr_status visit_camera(traversal *w, const inherited_state *state) {
    const kr_geometry_request *r = w->file->request;
    if (!(r->wants & KR_WANT_CAMERA))
        return KR_OK;
    if (!state->is_chosen) {
        kr_suggestion_offer(&w->suggestion, state->shape.path);
        return KR_OK;
    }
    KR_TRY(kr_alembic_camera(w->file, &state->shape, r->selection.object, w->contents));
    w->animated = kr_abc_interval_union(w->animated, w->archive->animated);
    return KR_OK;
}

/* Handles an object that is not a transform, by its schema. Lights and materials are passed over.
 */
static kr_status visit_geometry(traversal *w, inherited_state *state, kr_bytes schema) {
    if (kr_abc_starts_with(schema, "AbcGeom_Camera_"))
        return visit_camera(w, state);
    if (w->file->request->wants == KR_WANT_CAMERA)
        return KR_OK;
    bool is_curves = kr_abc_starts_with(schema, "AbcGeom_Curve_");
    state->shape.is_subdivided = kr_abc_starts_with(schema, "AbcGeom_SubD_");
    if (is_curves || state->shape.is_subdivided || kr_abc_starts_with(schema, "AbcGeom_PolyMesh_"))
        return visit_shape(w, state, is_curves);
    if (!state->is_chosen || state->is_hidden)
        return KR_OK;
    if (kr_abc_starts_with(schema, "AbcGeom_Points_"))
        return leave_out(w, state->shape.path, KR_OMITTED_POINTS);
    if (kr_abc_starts_with(schema, "AbcGeom_NuPatch_"))
        return leave_out(w, state->shape.path, KR_OMITTED_NURBS);
    return KR_OK;
}

/* Visits one object, and turns `state` from its parent's into its own. */
static kr_status visit_object(traversal *w, kr_abc_object object, inherited_state *state) {
    kr_abc_archive *a = w->archive;
    if (++state->depth > MAX_DEPTH ||
        strlen(state->shape.path) + object.name.size >= MAX_PATH_BYTES)
        return kr_abc_fail(
            a, "objects form a loop, or pass the limit of %d deep or %d bytes in a path", MAX_DEPTH,
            MAX_PATH_BYTES);
    a->place = state->shape.path =
        kr_arena_format(&w->file->scratch, "%s/%.*s", state->shape.path, (int)object.name.size,
                        object.name.size ? object.name.data : "");
    if (!a->place)
        return kr_fail_memory(a->error);
    kr_abc_charge_budget(a, BUDGET_PER_OBJECT + strlen(a->place));
    if (kr_abc_tag_number(object.metadata, "isInstance") == 1)
        KR_TRY(follow_instance(w, &object));
    state->shape.object = object.node;

    kr_abc_node properties = kr_abc_properties(a, object.node);
    kr_abc_array visible =
        kr_abc_read(a, properties, "visible", 1); /* -1 leaves it to the parent */
    if (visible.count && kr_abc_number(&visible, 0, 0) >= 0)
        state->is_hidden = kr_abc_number(&visible, 0, 0) == 0;
    state->is_chosen = state->is_chosen || matches(w->suggestion.typed, a->place);

    kr_bytes schema = kr_abc_tag(object.metadata, "schema");
    if (kr_abc_starts_with(schema, "AbcGeom_Xform_")) {
        state->shape.transform_schema = kr_abc_compound(a, properties, ".xform");
        state->properties = properties;
        return kr_abc_apply_transform(a, state->shape.transform_schema, &state->shape.transform);
    }
    state->shape.geometry = kr_abc_compound(a, properties, ".geom");
    KR_TRY(visit_geometry(w, state, schema));
    return a->status;
}

static kr_status traverse(traversal *w, const inherited_state *above) {
    kr_abc_archive *a = w->archive;
    for (kr_abc_object o = kr_abc_children(a, above->shape.object); kr_abc_next(a, &o);) {
        inherited_state state = *above;
        a->animated = above->animated;
        KR_TRY(visit_object(w, o, &state));
        state.animated = a->animated;
        KR_TRY(traverse(w, &state));
    }
    return a->status;
}

/* Finds the frame rate, the time to read and the file's range of frames. Alembic counts in seconds.
 * Time sampling 0 is a placeholder, of one sample a second. */
static void choose_time(kr_abc_archive *a, const kr_alembic_selection *selection,
                        kr_geometry_file *contents) {
    double sample_rate = a->samplings.count > 1 ? 1 / a->samplings.items[1].period : 0;
    const double rates[] = {selection->fps, kr_abc_tag_number(a->metadata, "FramesPerTimeUnit"),
                            kr_abc_tag_number(a->metadata, "_ai_DCC_FPS"), sample_rate,
                            DEFAULT_FPS};
    for (size_t i = 0; isnan(contents->fps); i++)
        if (rates[i] >= MIN_FPS && rates[i] <= MAX_FPS)
            contents->fps = rates[i];
    a->time = selection->frame / contents->fps;
    for (size_t i = 1; i < a->samplings.count; i++) {
        const kr_abc_time_sampling *sampling = &a->samplings.items[i];
        double last = kr_abc_sample_time(sampling, sampling->samples ? sampling->samples - 1 : 0);
        contents->frames[0] =
            fmin(contents->frames[0], kr_abc_sample_time(sampling, 0) * contents->fps);
        contents->frames[1] = fmax(contents->frames[1], last * contents->fps);
    }
}

/* Explains why nothing was found to read. */
static kr_status fail_empty(traversal *w) {
    const kr_geometry_request *r = w->file->request;
    const char *wanted = r->wants == KR_WANT_STRANDS  ? "curves"
                         : r->wants == KR_WANT_MESH   ? "meshes"
                         : r->wants == KR_WANT_CAMERA ? "cameras"
                                                      : "curves or meshes";
    if (w->contents->absent)
        return kr_fail(r->error, r->path, "its %s are all hidden or empty at this frame", wanted);
    if (w->suggestion.offered[0])
        return kr_fail(r->error, r->path, "no %s match the object \"%s\"%s", wanted,
                       w->suggestion.typed, kr_suggestion_advice(&w->suggestion));
    return kr_fail(r->error, r->path, "the file has no %s%s", wanted,
                   !w->other_kind_count       ? ""
                   : r->wants == KR_WANT_MESH ? ", only curves, which are for the type \"strands\""
                                              : ", only meshes, which are for the type \"mesh\"");
}

static kr_status list_paths(const kr_geometry_request *r, const kr_abc_shapes *shapes,
                            kr_geometry_file *contents) {
    for (size_t i = 0; i < shapes->count; i++) {
        const char *path = kr_arena_format(r->arena, "%s", shapes->items[i].path);
        KR_TRY(path ? KR_PUSH(r->arena, contents->objects, path, r->error)
                    : kr_fail_memory(r->error));
    }
    return KR_OK;
}

static kr_status read_archive(kr_alembic *file, kr_geometry_file *contents) {
    const kr_geometry_request *r = file->request;
    kr_abc_archive *a = &file->archive;
    KR_TRY(kr_file_read(r->path, KR_MAX_BINARY_BYTES, &file->scratch, &a->file, r->error));
    KR_TRY(kr_abc_open(a, &file->scratch));
    choose_time(a, &r->selection, contents);

    traversal w = {.file = file,
                   .archive = a,
                   .contents = contents,
                   .animated = KR_ABC_NEVER,
                   .is_from_blender = kr_abc_is_from_blender(a),
                   .suggestion = {.typed = r->selection.object}};
    inherited_state top = {.shape = {.path = "", .object = a->top, .transform = KR_IDENTITY},
                           .animated = KR_ABC_NEVER,
                           .is_chosen = !r->selection.object};
    KR_TRY(traverse(&w, &top));
    a->animated = w.animated;
    const bool has_any = r->wants == KR_WANT_CAMERA ? contents->camera.path != NULL
                                                    : file->curves.count || file->meshes.count;
    if (!has_any && !(contents->absent && r->may_be_absent)) {
        kr_alembic_warn(file, contents);
        return fail_empty(&w);
    }
    KR_TRY(list_paths(r, &file->curves, contents));
    KR_TRY(list_paths(r, &file->meshes, contents));
    if (file->curves.count)
        KR_TRY(kr_alembic_curves(file, contents));
    if (file->meshes.count || file->absent_meshes.count)
        KR_TRY(kr_alembic_meshes(file, &contents->polygons));
    contents->is_animated = a->animated.first < a->animated.last;
    kr_alembic_warn(file, contents);
    return KR_OK;
}

kr_abc_array kr_abc_find_attribute(kr_abc_archive *a, const kr_abc_shape *shape,
                                   const char *const *names, size_t extent, bool is_inherited) {
    const kr_abc_node places[] = {
        shape->geometry, kr_abc_compound(a, shape->geometry, ".arbGeomParams"),
        kr_abc_compound(a, shape->geometry, ".userProperties"),
        is_inherited ? kr_abc_compound(a, shape->transform_schema, ".arbGeomParams") : 0,
        is_inherited ? kr_abc_compound(a, shape->transform_schema, ".userProperties") : 0};
    for (; *names; names++)
        for (size_t i = 0; i < KR_COUNT(places); i++) {
            kr_abc_array found = kr_abc_read(a, places[i], *names, extent);
            if (found.count)
                return found;
        }
    return (kr_abc_array){0};
}

kr_status kr_alembic_read(const kr_geometry_request *request, kr_geometry_file *contents) {
    kr_alembic file = {.archive = {.path = request->path, .error = request->error},
                       .request = request};
    kr_status status = read_archive(&file, contents);
    kr_arena_free(&file.scratch);
    return status;
}
