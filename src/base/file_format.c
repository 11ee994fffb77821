/* The table of file formats that users are likely to offer, and the messages that refuse them. */
#include "base/file_format.h"

#include "base/file.h"

#include <string.h>

/* How many of a file's first bytes are examined. */
enum { HEAD_SIZE = 4096 };

/* What a format holds, which decides the advice. */
typedef enum format_kind {
    MODEL,       /* another program's scene, mesh or hair */
    WHOLE_SCENE, /* a scene that keratin imports */
    MATERIAL,    /* another program's material */
    CONTAINER,   /* any of several formats, so the extension is believed before the signature */
    OTHER        /* it gets only the advice in its own row, if any */
} format_kind;

/* One row of the table. Rows that continue a format, with another signature, repeat its name. */
typedef struct file_format {
    const char *name;       /* as it follows "this is" */
    const char *extensions; /* each is followed by a space */
    const char *signature;  /* the file starts with this; NULL if the format has none */
    const char *marker;     /* if not NULL, this text must also be among the first bytes */
    format_kind kind;
    unsigned read_as; /* the KR_READS bits under which keratin reads it */
    const char *advice;
} file_format;

static const char UNPACK[] = "unpack it first";
static const char EXPORT_HAIR[] = "export the hair as Alembic curves";

/* The first row that matches is taken, so a specific signature comes before a general one. */
static const file_format FORMATS[] = {
    {"an FBX file", ".fbx ", "Kaydara FBX Binary", .kind = MODEL},
    {"an FBX file", "", "; FBX", .kind = MODEL},
    {"a glTF file", ".gltf ", "{", "\"bufferView\"", WHOLE_SCENE, .read_as = KR_READS_IMPORT},
    {"a binary glTF (GLB) file", ".glb .vrm ", "glTF", .kind = WHOLE_SCENE,
     .read_as = KR_READS_IMPORT},
    {"a USD file", ".usda .usd ", "#usda ", .kind = WHOLE_SCENE, .read_as = KR_READS_IMPORT},
    {"a USD file", ".usdc .usd ", "PXR-USDC", .kind = WHOLE_SCENE, .read_as = KR_READS_IMPORT},
    {"a USDZ package", ".usdz ", .kind = WHOLE_SCENE, .read_as = KR_READS_IMPORT},
    {"an STL file", ".stl ", "solid", "facet normal", .kind = MODEL},
    {"a Blender file", ".blend .blend1 ", "BLENDER", .kind = MODEL},
    {"a Maya scene", ".ma .mb ", "//Maya ASCII", .kind = MODEL},
    {"a Maya scene", "", "FOR4", "Maya", .kind = MODEL},
    {"a Maya scene", "", "FOR8", "Maya", .kind = MODEL},
    {"a 3ds Max scene", ".max ", .kind = MODEL},
    {"a 3D Studio file", ".3ds ", .kind = MODEL},
    {"a Collada file", ".dae ", "<", "<COLLADA", .kind = MODEL},
    {"a Cinema 4D scene", ".c4d ", .kind = MODEL},
    {"a ZBrush file", ".ztl .zpr ", .kind = MODEL},
    {"an Unreal Engine asset", ".uasset .umap ", .kind = MODEL},
    {"a Houdini scene", ".hip .hipnc .hiplc ", .kind = MODEL},
    {"a Houdini geometry file", ".geo .bgeo .bgeo.sc .bgeo.gz ", .kind = MODEL},
    {"a pbrt scene", ".pbrt .pbrt.gz ", .kind = MODEL},
    {"a Mitsuba XML scene", "", "<", "<scene version", .kind = MODEL},
    {"a Mitsuba mesh", ".serialized ", .kind = MODEL},
    {"an Arnold scene", ".ass ", .kind = MODEL},
    {"a RenderMan scene", ".rib ", .kind = MODEL},
    {"an OpenVDB volume", ".vdb ", .kind = OTHER},
    {"an XGen file", ".xgen .xpd .xgc .xgd ", .kind = MODEL, .advice = EXPORT_HAIR},
    {"a Yeti file", ".fur .grm ", .kind = MODEL, .advice = EXPORT_HAIR},
    {"an Ornatrix groom", ".oxg ", .kind = MODEL, .advice = EXPORT_HAIR},

    {"an MTL material library", ".mtl ", .kind = OTHER,
     .advice = "it is read with the OBJ file that names it, so give that file as a mesh"},
    {"an MDL material", ".mdl ", .kind = MATERIAL},
    {"an OSL shader", ".osl .oso ", .kind = MATERIAL},
    {"a Substance file", ".sbs .sbsar .spp ", .kind = MATERIAL},

    {"a MaterialX file", ".mtlx ", "<", "<materialx", OTHER, .read_as = KR_READS_MATERIALX},
    {"an Alembic file", ".abc ", "Ogawa", .kind = OTHER,
     .read_as = KR_READS_STRANDS | KR_READS_MESH},
    {"an OBJ file", ".obj ", .kind = OTHER, .read_as = KR_READS_STRANDS | KR_READS_MESH},
    {"a PLY file", ".ply ", "ply", "format ", OTHER, .read_as = KR_READS_STRANDS | KR_READS_MESH},
    {"a .hair groom", ".hair ", "HAIR", .kind = OTHER, .read_as = KR_READS_STRANDS},
    {"a TressFX groom", ".tfx ", .kind = OTHER, .read_as = KR_READS_STRANDS},
    {"a PNG image", ".png ", "\x89PNG", .kind = OTHER, .read_as = KR_READS_IMAGE},
    {"a JPEG image", ".jpg .jpeg ", "\xff\xd8\xff", .kind = OTHER, .read_as = KR_READS_IMAGE},
    {"an OpenEXR image", ".exr ", "\x76\x2f\x31\x01", .kind = OTHER, .read_as = KR_READS_IMAGE},
    {"a Radiance HDR image", ".hdr ", "#?RADIANCE", .kind = OTHER, .read_as = KR_READS_IMAGE},
    {"an image", ".tif .tiff .tx .tga .bmp .dds .webp .psd .gif .pfm .ppm ", .kind = OTHER,
     .read_as = KR_READS_IMAGE},

    {"a Git LFS pointer", "", "version https://git-lfs", .kind = OTHER,
     .advice = "fetch the file itself with \"git lfs pull\""},
    {"a web page", ".html .htm ", "<", "<html", OTHER, .advice = "download the file itself again"},
    {"a zip archive", ".zip ", "PK\x03\x04", .kind = CONTAINER, .advice = UNPACK},
    {"a gzip-compressed file", ".gz .tgz ", "\x1f\x8b\x08", .kind = CONTAINER, .advice = UNPACK},
    {"a Zstandard-compressed file", ".zst ", "\x28\xb5\x2f\xfd", .kind = CONTAINER,
     .advice = UNPACK},
    {"an archive", ".7z .rar .tar .xz .bz2 ", .kind = CONTAINER, .advice = UNPACK},
    {"an XML file", ".xml ", .kind = MODEL},
    {"a JSON file", ".json .jsonc ", "{", .kind = CONTAINER, .read_as = KR_READS_JSON},
};

/* A file's first bytes, past any byte-order mark and white space, followed by a zero byte. */
typedef struct file_head {
    const char *start;
    size_t size;
} file_head;

/* The head of `size` bytes, which are followed by a zero byte. */
static file_head head_of(const char *bytes, size_t size) {
    const char *start = bytes + (strncmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    start += strspn(start, " \t\r\n");
    return (file_head){start, size - (size_t)(start - bytes)};
}

/* Reads the first bytes of a file into `bytes`. Returns false if it cannot be read. */
static bool read_head(const char *path, char bytes[HEAD_SIZE + 1], file_head *head) {
    FILE *stream = NULL;
    kr_error ignored;
    if (kr_file_open(path, &stream, &ignored) != KR_OK)
        return false;
    size_t size = fread(bytes, 1, HEAD_SIZE, stream);
    fclose(stream);
    bytes[size] = '\0';
    *head = head_of(bytes, size);
    return true;
}

/* A signature of one character, such as JSON's brace, counts only in a file that is text. */
static bool has_signature(const file_format *format, const file_head *head) {
    bool is_text = strlen(head->start) == head->size;
    return format->signature && (is_text || strlen(format->signature) > 1) &&
           strncmp(head->start, format->signature, strlen(format->signature)) == 0 &&
           (!format->marker ||
            memmem(head->start, head->size, format->marker, strlen(format->marker)));
}

/* Whether the path ends in one of the format's extensions, in any letter case. */
static bool has_extension(const file_format *format, const char *path) {
    size_t path_length = strlen(path);
    for (const char *extension = format->extensions; *extension;) {
        size_t length = strcspn(extension, " ");
        if (length <= path_length &&
            strncasecmp(path + path_length - length, extension, length) == 0)
            return true;
        extension += length + 1;
    }
    return false;
}

/* Gives NULL if the file is not recognised. A USDZ package is a zip archive, glTF is JSON, and
 * Blender compresses its files, so a container yields to the extension of a foreign model. */
static const file_format *identify(const char *path, const file_head *head) {
    const file_format *by_signature = NULL, *by_extension = NULL;
    for (const file_format *format = FORMATS; format != FORMATS + KR_COUNT(FORMATS); format++) {
        if (!by_signature && has_signature(format, head))
            by_signature = format;
        if (!by_extension && has_extension(format, path))
            by_extension = format;
    }
    bool is_foreign_model =
        by_extension && (by_extension->kind == MODEL || by_extension->kind == WHOLE_SCENE ||
                         by_extension->kind == MATERIAL);
    if (!by_signature || (by_signature->kind == CONTAINER && is_foreign_model))
        return by_extension;
    return by_signature;
}

/* The end of a sentence about meshes. */
#define GEOMETRY_FORMATS                                                                           \
    "from .obj, .abc and .ply, and strands from .abc, .hair, .tfx, .data, .ply, .obj and .txt"

/* Says which formats are read in a place. */
static const char *readable_formats(unsigned reads) {
    switch (reads) {
    case KR_READS_STRANDS:
        return "strands are read only from Alembic (.abc), .hair, TressFX (.tfx), USC (.data), PLY "
               "(.ply), the "
               "lines of an OBJ (.obj) or Mitsuba's curves (.txt)";
    case KR_READS_MESH:
        return "a mesh is read only from OBJ (.obj), Alembic (.abc) or PLY (.ply)";
    case KR_READS_MATERIALX:
        return "a material's \"file\" must be MaterialX (.mtlx)";
    case KR_READS_IMAGE:
        return "an image is needed here, such as OpenEXR, PNG or JPEG";
    case KR_READS_SCENE | KR_READS_IMAGE:
        return "keratin reads only images, its own JSON, glTF, USD, materials from .mtlx, "
               "meshes " GEOMETRY_FORMATS;
    case KR_READS_STRANDS | KR_READS_MESH:
        return "keratin reads meshes only " GEOMETRY_FORMATS;
    case KR_READS_IMPORT | KR_READS_STRANDS | KR_READS_MESH:
        return "keratin imports only glTF, USD, meshes " GEOMETRY_FORMATS;
    default:
        return "keratin reads scenes only from its own JSON, glTF and USD, materials from JSON and "
               ".mtlx, "
               "meshes " GEOMETRY_FORMATS;
    }
}

/* Says how to get a file that can be read in a place, or gives NULL if there is no way. */
static const char *advice_for(const file_format *format, unsigned reads) {
    if (format->kind == MATERIAL || (format->kind == MODEL && reads == KR_READS_MATERIALX))
        return reads & KR_READS_MATERIALX ? "export the material as MaterialX" : NULL;
    if (format->kind == WHOLE_SCENE && reads != KR_READS_IMAGE)
        return "give it to the scene's key \"import\" instead";
    if (format->kind != MODEL)
        return format->advice;
    if (reads == KR_READS_IMAGE)
        return NULL;
    if (reads == KR_READS_STRANDS || format->advice)
        return EXPORT_HAIR;
    return reads == KR_READS_MESH ? "export it as OBJ or Alembic"
           : reads & KR_READS_IMPORT
               ? "export it as USD or glTF"
               : "export its meshes as OBJ or Alembic, and its hair as Alembic curves";
}

/* Fails because a file is in a format that is not among `reads`. */
static kr_status fail_foreign(const char *path, const file_format *format, unsigned reads,
                              kr_error *error) {
    const char *advice = advice_for(format, reads);
    return kr_fail(error, path, "this is %s, but %s%s%s", format->name, readable_formats(reads),
                   advice ? "; " : "", advice ? advice : "");
}

kr_status kr_file_refuse_foreign(const char *path, unsigned reads, kr_error *error) {
    char bytes[HEAD_SIZE + 1];
    file_head head;
    const file_format *format = read_head(path, bytes, &head) ? identify(path, &head) : NULL;
    if (!format)
        return KR_OK;
    if (!(format->read_as & reads))
        return fail_foreign(path, format, reads, error);
    /* JSON, images and the file that a material names are read whatever their extensions. */
    if (format->read_as & (KR_READS_JSON | KR_READS_IMAGE) || reads == KR_READS_MATERIALX ||
        has_extension(format, path))
        return KR_OK;
    return kr_fail(error, path, "this is %s, so its name must end in %.*s; rename it", format->name,
                   (int)strcspn(format->extensions, " "), format->extensions);
}

/* An OBJ file has no signature, so it is known by a vertex in text that does not start as JSON. */
static bool looks_like_obj(const file_head *head) {
    return !strchr("{[/", head->start[0]) &&
           (strncmp(head->start, "v ", 2) == 0 || strstr(head->start, "\nv "));
}

kr_status kr_stream_refuse_foreign(const char *name, const char *bytes, size_t size,
                                   kr_error *error) {
    const file_head head = head_of(bytes, size);
    const file_format *format = identify(looks_like_obj(&head) ? ".obj" : "", &head);
    if (!format || format->read_as & KR_READS_JSON)
        return KR_OK;
    if (!(format->read_as & KR_READS_SCENE))
        return fail_foreign(name, format, KR_READS_SCENE, error);
    return kr_fail(error, name,
                   "this is %s, but only JSON is read from a stream; give the file's name instead",
                   format->name);
}
