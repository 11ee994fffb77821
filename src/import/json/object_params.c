/* The keys of each kind of object. */
#include "geometry/formats/ply.h"
#include "import/arrays.h"
#include "import/json/tables.h"
#include "schema/attachment.h"

#define KEY(...) KR_KEY(kr_object_params, __VA_ARGS__)

/* Like KR_KEY, for an optional key that selects part of a geometry file. */
#define SELECT(field, kind, text)                                                                  \
    .name = #field, .offset = offsetof(kr_object_params, selection.field),                         \
    .type = &kr_type_##kind, .help = (text)

/* The rows that select an object and a frame from an Alembic file. */
#define ALEMBIC_KEYS                                                                               \
    {SELECT(object, string,                                                                        \
            "The name or path of the object to read from an Alembic file, together with its "      \
            "children. `*` matches any text. By default, every object is read.")},                 \
        {SELECT(frame, number,                                                                     \
                "The frame to read from an Alembic file. keratin uses the nearest time sample. "   \
                "The default is the scene's `frame`, or else the file's first frame.")},           \
    {                                                                                              \
        SELECT(fps, number,                                                                        \
               "The frame rate of an Alembic file, in frames per second. The default is the rate " \
               "that the file records, or else the rate of its time samples."),                    \
            .range = {                                                                             \
                0.001,                                                                             \
                1e6,                                                                               \
                false                                                                              \
            }                                                                                      \
    }

static const kr_param common_rows[] = {
    {KEY(material, string, NULL,
         "The name of the object's material in the scene's `materials`. By default, strands use a "
         "default `hair` material, and an instance uses its source's material. A surface uses the "
         "materials of its MTL file, or else the scene materials that [have its faces' "
         "names](scenes.md#assigning-materials-to-faces), or else a default `openpbr` material.")},
    {KEY(transform, transform, "[]",
         "The [transform](#transform) that moves, rotates and scales the object.")},
    {KEY(visible, boolean, "true",
         "Set this to false to leave the object out of the render. Instances can still copy it, "
         "and grooms can still use it.")},
    {KEY(visible_to_camera, boolean, "true",
         "Set this to false to hide the object from the camera alone. It still casts shadows, "
         "gives light and appears in reflections.")},
    {0}};

static const kr_table common_table = {.params = common_rows};

static const char *const BASES[] = {"linear", "catmull_rom", "bspline", NULL};
static const char *const SHAPES[] = {"round", "flat", NULL};

static const kr_param fiber_rows[] = {
    {KEY(width, pair, NULL,
         "The diameter of the strands, or `[root, tip]` for a taper. The object's transform does "
         "not scale it. It overrides the strands' own widths, and if they have none, the default "
         "is 80 micrometres."),
     .range = KR_NOT_NEGATIVE, .unit = "units"},
    {KEY(taper, number, "0",
         "The fraction of its width that each strand has lost at its tip. 1 makes pointed tips."),
     .range = KR_UNIT_RANGE},
    {KEY(taper_start, number, "0",
         "The position at which `taper` starts to thin each strand, as a fraction of its length "
         "from the root."),
     .range = {0, 0.99, false}},
    {KEY(basis, choice, NULL,
         "The kind of curve that joins a strand's control points. The default is the kind that the "
         "file records, or else `linear`. For grown hair, it is `catmull_rom`. Every kind reaches "
         "the first and last points."),
     .choices = BASES},
    {KEY(shape, choice, "\"round\"",
         "The shape of the strands. `round` is a tube with rounded ends, and `flat` is a ribbon "
         "that always faces the ray."),
     .choices = SHAPES},
    {KEY(tolerance, number, "1",
         "The accuracy with which curved strands are divided into straight segments, as the "
         "furthest that a segment may stray from the curve. Lower it for close-ups."),
     .range = {0.001, 100, false}, .unit = "widths"},
    {0}};

const kr_table kr_fiber_table = {.params = fiber_rows, .base = &common_table};

static const kr_param strands_rows[] = {
    {KEY(file, file, NULL,
         "The [hair file](grooms.md#formats) to read: Alembic (`.abc`), Cem Yuksel's `.hair`, "
         "TressFX (`.tfx`), USC-HairSalon (`.data`), [PLY](ply.md), the lines of an `.obj`, or "
         "Mitsuba's curves "
         "(`.txt`).")},
    ALEMBIC_KEYS,
    {SELECT(group, integer,
            "The `groom_group_id` of the curves to read from an Alembic file. By default, all "
            "groups are read."),
     .range = {0, 1 << 24, false}},
    {.name = "points",
     .offset = offsetof(kr_object_params, strands),
     .type = &kr_type_inline_strands,
     .help = "Strands that are written in the scene, instead of read from a `file`. Each strand is "
             "a list of `[x, y, z]` or `[x, y, z, width]` points, from the root to the tip."},
    KR_ARRAYS_KEY(kr_object_params, strands, kr_type_strand_arrays),
    {KEY(root_uvs, uv_list, NULL,
         "The UV of each strand's root, at which the hair's textures are read. These override any "
         "root UVs in the file.")},
    {KEY(scalp, string, NULL,
         "The name of a mesh, a sphere or a quad from which the strands take their [root "
         "UVs](grooms.md#root-uvs). Each strand gets the UV of the point that is closest to its "
         "root.")},
    {KEY(points_per_strand, integer, NULL,
         "The number of points in each strand of a [PLY file](ply.md#strands) that has only "
         "points. By default, keratin finds it from the gaps between the points."),
     .range = {2, KR_MAX_STRAND_POINTS, false}},
    {.name = "children",
     .offset = offsetof(kr_object_params, groom.strands),
     .type = &kr_type_integer,
     .help = "The number of child strands to [interpolate](grooms.md#interpolating-guides), with "
             "the object's own strands as guides. The children replace the guides. Styling keys "
             "such as `clumping` and `frizz` apply only to children.",
     .range = {1, 1e8, false}},
    {.name = "child_points",
     .offset = offsetof(kr_object_params, groom.points),
     .type = &kr_type_integer,
     .help = "The number of control points in each of the `children`. The default is 16, or more "
             "if the guides have more or the curls need more.",
     .range = {2, KR_MAX_GROOM_POINTS, false}},
    {0}};

/* Refuses the keys that select part of a file when the object has no file, as when it comes from
 * arrays. */
static kr_status check_file_keys(const kr_reader *reader, const cJSON *node, void *values) {
    (void)values;
    static const char *const selecting[] = {"object", "frame", "fps", "group"};
    for (size_t i = 0; i < KR_COUNT(selecting); i++)
        KR_TRY(kr_reader_require(reader, node, selecting[i], "file"));
    return kr_reader_exclude(reader, node, "arrays", "file");
}

/* Checks that strands have exactly one source, and that styling keys come with "children". */
static kr_status check_strands(const kr_reader *reader, const cJSON *node, void *values) {
    const kr_object_params *params = values;
    if (!params->file && !params->strands)
        return kr_reader_fail(reader, node, "strands need \"file\" or \"points\"");
    KR_TRY(check_file_keys(reader, node, values));
    KR_TRY(kr_reader_exclude(reader, node, "arrays", "points"));
    KR_TRY(kr_reader_exclude(reader, node, "scalp", "root_uvs"));
    for (const kr_param *param = kr_style_table.params; param->name; param++)
        KR_TRY(kr_reader_require(reader, node, param->name, "children"));
    KR_TRY(kr_reader_require(reader, node, "child_points", "children"));
    return kr_reader_exclude(reader, node, "file", "points");
}

static const char *const NORMALS[] = {"file", "smooth", "flat", NULL};

/* In the order of the enumerations of kr_subdivision. */
static const char *const SCHEMES[] = {"catmull_clark", "loop", "bilinear", NULL};
static const char *const BOUNDARIES[] = {"edges_and_corners", "edges", "none", NULL};
static const char *const LINEAR_UVS[] = {
    "none", "corners_only", "corners_plus1", "corners_plus2", "boundaries", "all", NULL};

/* Like KR_KEY, for a choice of how to subdivide. */
#define SUBDIVISION(field, json, text)                                                             \
    .name = "subdivision_" #field, .offset = offsetof(kr_object_params, subdivision.field),        \
    .type = &kr_type_choice, .default_json = (json), .help = (text)

static const kr_param mesh_rows[] = {
    {KEY(file, file, NULL,
         "The mesh file to read: Wavefront OBJ (`.obj`), Alembic (`.abc`) or [PLY](ply.md)."),
     .required = true},
    ALEMBIC_KEYS,
    KR_ARRAYS_KEY(kr_object_params, polygons, kr_type_mesh_arrays),
    {.name = "materials",
     .offset = offsetof(kr_object_params, materials),
     .type = &kr_type_material_bindings,
     .help = "A map from material names in the mesh's file to names in the scene's `materials`. A "
             "name in the file is an OBJ `usemtl`, or an Alembic face set or object. The map takes "
             "precedence over `material`."},
    {KEY(normals, choice, "\"file\"",
         "The shading normals of the mesh. `smooth` and `flat` force smooth or flat shading. "
         "`file` uses the file's normals. Without any, an OBJ face is smooth within its smoothing "
         "group or else flat, and an Alembic mesh is smooth."),
     .choices = NORMALS},
    {.name = "subdivision",
     .offset = offsetof(kr_object_params, subdivision.levels),
     .type = &kr_type_integer,
     .default_json = "0",
     .help = "The number of levels of [subdivision](subdivision.md), which smooths the mesh and "
             "keeps its creases. Each level makes four times as many faces.",
     .range = {0, KR_MAX_SUBDIVISION_LEVELS, false}},
    {SUBDIVISION(scheme, "\"catmull_clark\"",
                 "The rules of subdivision. `loop` is for a mesh of triangles, and `bilinear` "
                 "splits the faces without smoothing them."),
     .choices = SCHEMES},
    {SUBDIVISION(boundary, "\"edges_and_corners\"",
                 "What subdivision keeps of an open mesh's outline. With `edges`, its corners are "
                 "rounded. With `none`, the faces along it are left out."),
     .choices = BOUNDARIES},
    {SUBDIVISION(linear_uvs, "\"corners_plus1\"",
                 "Where subdivision interpolates UVs linearly instead of smoothing them. The names "
                 "are those of OpenSubdiv and USD. Blender's default is `boundaries`."),
     .choices = LINEAR_UVS},
    {KEY(displacement, scalar_input, "0",
         "The distance by which each vertex is [displaced](subdivision.md#displacement) along its "
         "normal, after `subdivision` and before `transform`."),
     .unit = "units"},
    {0}};

static const kr_param sphere_rows[] = {
    {KEY(radius, number, "1", "The radius of the sphere, whose centre is the origin."),
     .range = KR_POSITIVE, .unit = "units"},
    {0}};

static const kr_param quad_rows[] = {
    {KEY(size, pair, "1",
         "The size of the rectangle along X and along Z. One number makes a square."),
     .range = KR_POSITIVE, .unit = "units"},
    {0}};

static const kr_param instance_rows[] = {
    {KEY(source, string, NULL, "The name of the object that this instance copies."),
     .required = true},
    {KEY(transforms, transform_list, NULL,
         "A list of transforms, each of which places one copy. The instance's own `transform` then "
         "moves them all. Use it for many copies, since it takes far less memory than an object "
         "for each.")},
    {KEY(file, file, NULL, "A [PLY file](ply.md#instances) to read the `transforms` from.")},
    KR_ARRAYS_KEY(kr_object_params, transforms, kr_type_transform_arrays),
    {0}};

/* Reads the transforms of an instance that has a file. */
static kr_status check_instance(const kr_reader *reader, const cJSON *node, void *values) {
    kr_object_params *params = values;
    KR_TRY(kr_reader_exclude(reader, node, "file", "transforms"));
    if (!params->source)
        return kr_reader_fail(reader, node, "the key \"source\" is missing");
    if (!params->file)
        return KR_OK;
    kr_transform_list *list = NULL;
    kr_transform *items = NULL;
    KR_TRY(KR_ALLOC(reader->arena, list, 1, reader->error));
    KR_TRY(
        kr_ply_read_transforms(params->file, reader->arena, &items, &list->count, reader->error));
    for (size_t i = 0; i < list->count; i++)
        if (!kr_transform_is_usable(&items[i]))
            return kr_fail(reader->error, params->file,
                           "instance %zu is flat, too large or not a number", i);
    list->items = items;
    params->transforms = list;
    return KR_OK;
}

/* The designators of the table of one type of object. */
#define OBJECT(type_name, rows, base_table, text)                                                  \
    .name = (type_name), .help = (text), .size = sizeof(kr_object_params), .params = (rows),       \
    .base = &(base_table)

static const kr_table *object_at(size_t index) {
    static const kr_table tables[] = {
        [KR_OBJECT_STRANDS] = {OBJECT("strands", strands_rows, kr_style_table,
                                      "Hair curves that are read from a [file](grooms.md), or "
                                      "written in the scene as `points`."),
                               .check = check_strands},
        [KR_OBJECT_GROOM] =
            {OBJECT("groom", kr_groom_rows, kr_style_table,
                    "[Procedural hair](grooms.md#procedural-hair) or fur that grows on a surface, "
                    "either along the surface's normals or following guide curves."),
             .check = kr_groom_check},
        [KR_OBJECT_MESH] =
            {OBJECT("mesh", mesh_rows, common_table,
                    "A [polygon mesh](scenes.md#meshes) from an OBJ, Alembic or PLY file."),
             .check = check_file_keys},
        [KR_OBJECT_SPHERE] = {OBJECT("sphere", sphere_rows, common_table,
                                     "An analytic sphere, which has no polygons. Its UVs have v = "
                                     "1 at the +Y pole, and u = 0.5 on the +Z side.")},
        [KR_OBJECT_QUAD] = {OBJECT(
            "quad", quad_rows, common_table,
            "A rectangle (a plane) that is centred on the origin and faces +Y. Its u coordinate "
            "increases along +X, and its v coordinate along -Z.")},
        [KR_OBJECT_INSTANCE] = {
            OBJECT("instance", instance_rows, common_table,
                   "A copy of another object, which shares that object's geometry in memory. The "
                   "instance's transform is applied after the source's, and it also scales the "
                   "widths of strands."),
            .check = check_instance}};
    return index < KR_COUNT(tables) ? &tables[index] : NULL;
}

static const char *const UNVERSIONED_KEYS[] = {"material", "materials",         "transform",
                                               "visible",  "visible_to_camera", NULL};

const kr_family kr_object_family = {"object", object_at, .unversioned_keys = UNVERSIONED_KEYS};
