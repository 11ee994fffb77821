/* Writing strands and meshes as binary PLY, so that they read back exactly. Numbers are written as
 * they are in memory, since keratin runs only on little-endian processors. */
#include "geometry/formats/ply.h"

#include <string.h>

#define HEADER "ply\nformat binary_little_endian 1.0\ncomment Written by keratin\n"

/* Writes a variable's bytes. */
#define PUT(stream, value) fwrite_unlocked(&(value), sizeof(value), 1, stream)

static void put_count(FILE *stream, size_t count) {
    const uint32_t narrow = (uint32_t)count;
    PUT(stream, narrow);
}

/* Declares a property of `type` for each of `names`, which have spaces between them. */
static void declare(FILE *stream, const char *type, const char *names) {
    for (int length = 0; *names; names += length + (names[length] == ' ')) {
        length = (int)strcspn(names, " ");
        fprintf(stream, "property %s %.*s\n", type, length, names);
    }
}

void kr_ply_write_strands(FILE *stream, const kr_strands *strands) {
    const bool is_precise = kr_dlength(strands->origin) > 0;
    fprintf(stream, HEADER "obj_info basis %s\nelement vertex %zu\n",
            kr_ply_basis_names[strands->basis], strands->point_count);
    declare(stream, is_precise ? "double" : "float", "x y z");
    declare(stream, "float", strands->has_widths ? "width" : "");
    declare(stream, "float", strands->has_colors ? "red green blue" : "");
    fprintf(stream, "element strand %zu\nproperty uint nsegs\n", strands->count);
    declare(stream, "float", strands->root_uvs ? "u v" : "");
    fputs("end_header\n", stream);
    for (size_t i = 0; i < strands->point_count; i++) {
        const kr_float4 point = strands->points[i];
        const kr_dvec3 placed = kr_dstep(strands->origin, kr_widen(point), 1);
        const kr_packed3 position = kr_pack(point),
                         color = strands->colors ? strands->colors[i] : kr_pack(strands->color);
        const float width = point[3];
        if (is_precise)
            PUT(stream, placed);
        else
            PUT(stream, position);
        if (strands->has_widths)
            PUT(stream, width);
        if (strands->has_colors)
            PUT(stream, color);
    }
    for (size_t s = 0; s < strands->count; s++) {
        put_count(stream, strands->first[s + 1] - strands->first[s] - 1);
        if (strands->root_uvs)
            PUT(stream, strands->root_uvs[s]);
    }
}

/* The number of a mesh's attributes: its normals, its colours and its UV sets. */
enum { ATTRIBUTES = 3 + KR_EXTRA_UV_SETS };

/* One of those. */
typedef struct attribute {
    const char *vertex_names, *list_name;
    const float *values;
    const uint32_t *indices; /* NULL if the mesh lacks it */
    size_t width;            /* the floats in one value */
} attribute;

/* An attribute goes with the vertices if it shares their indices, and otherwise with the faces. */
static bool is_per_corner(const kr_polygon_mesh *mesh, const attribute *a) {
    return a->indices && a->indices != mesh->position_indices;
}

static void put_value(FILE *stream, const attribute *a, size_t index) {
    fwrite_unlocked(a->values + index * a->width, sizeof(float), a->width, stream);
}

static void put_faces(FILE *stream, const kr_polygon_mesh *mesh,
                      const attribute attributes[ATTRIBUTES]) {
    for (size_t face = 0, first = 0; face < mesh->face_count; face++) {
        const size_t size = kr_polygon_mesh_face_size(mesh, face);
        put_count(stream, size);
        fwrite_unlocked(mesh->position_indices + first, sizeof(uint32_t), size, stream);
        for (const attribute *a = attributes; a != attributes + ATTRIBUTES; a++) {
            if (!is_per_corner(mesh, a))
                continue;
            put_count(stream, size * a->width);
            for (size_t corner = first; corner < first + size; corner++)
                put_value(stream, a, a->indices[corner]);
        }
        put_count(stream, mesh->face_slots ? mesh->face_slots[face] : 0);
        if (mesh->holes)
            put_count(stream, mesh->holes[face]);
        first += size;
    }
}

void kr_ply_write_mesh(FILE *stream, const kr_polygon_mesh *mesh) {
    const kr_uv_set *sets = mesh->extra_uv_sets;
    const attribute attributes[ATTRIBUTES] = {
        {"nx ny nz", "normals", (const float *)mesh->normals, mesh->normal_indices, 3},
        {"s t", "texcoord", (const float *)mesh->uvs, mesh->uv_indices, 2},
        {"red green blue", "colors", (const float *)mesh->colors, mesh->color_indices, 3},
        {"s1 t1", "texcoord1", (const float *)sets[0].uvs, sets[0].indices, 2},
        {"s2 t2", "texcoord2", (const float *)sets[1].uvs, sets[1].indices, 2},
        {"s3 t3", "texcoord3", (const float *)sets[2].uvs, sets[2].indices, 2}};
    const attribute *end = attributes + KR_COUNT(attributes);
    const kr_material_slots *slots = &mesh->material_slots;
    fprintf(stream, HEADER "element vertex %zu\n", mesh->position_count);
    declare(stream, "float", "x y z");
    for (const attribute *a = attributes; a != end; a++)
        declare(stream, "float", a->indices == mesh->position_indices ? a->vertex_names : "");
    declare(stream, "float", mesh->tangents ? "tx ty tz bx by bz" : "");
    fprintf(stream, "element face %zu\nproperty list uint uint vertex_indices\n", mesh->face_count);
    for (const attribute *a = attributes; a != end; a++)
        declare(stream, "list uint float", is_per_corner(mesh, a) ? a->list_name : "");
    declare(stream, "uint", mesh->holes ? "material_index hole" : "material_index");
    if (mesh->crease_count)
        fprintf(stream,
                "element crease %zu\nproperty uint vertex1\nproperty uint vertex2\n"
                "property float sharpness\n",
                mesh->crease_count);
    fprintf(stream, "element material %zu\nproperty list uint uchar name\nend_header\n",
            slots->names.count);
    for (size_t i = 0; i < mesh->position_count; i++) {
        PUT(stream, mesh->positions[i]);
        for (const attribute *a = attributes; a != end; a++)
            if (a->indices == mesh->position_indices)
                put_value(stream, a, i);
        if (mesh->tangents)
            PUT(stream, mesh->tangents[i]);
    }
    put_faces(stream, mesh, attributes);
    for (size_t i = 0; i < mesh->crease_count; i++)
        PUT(stream, mesh->creases[i]);
    for (size_t i = 0; i < slots->names.count; i++) {
        put_count(stream, strlen(slots->names.items[i]));
        fputs(slots->names.items[i], stream);
    }
}
