/* Strands, meshes and textures from your own arrays (docs/api.md). The rules of keratin.h apply.
 *
 * Each call checks its arrays and copies them, so you may free them as soon as it returns. An error
 * names the array and the element, counted from 0, and leaves the scene as it was. Copies of a
 * scene share the copied arrays. Everything else about an object or a texture, such as its
 * material, width or transform, is a key of the scene, for kr_scene_set. */
#ifndef KERATIN_ARRAYS_H
#define KERATIN_ARRAYS_H

#include <keratin/keratin.h>

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The curve that a strand's points define. */
typedef enum kr_curve_basis {
    KR_CURVE_LINEAR = 0,      /* straight segments between the points */
    KR_CURVE_CATMULL_ROM = 1, /* a smooth curve through the points */
    KR_CURVE_BSPLINE = 2,     /* a cubic B-spline that reaches the first and last points */
    KR_CURVE_BEZIER = 3       /* cubic Bezier pieces that share their ends: 3 n + 1 points */
} kr_curve_basis;

/* Start from `{.size = sizeof(kr_strand_arrays)}`. The two counts are required, and one of `points`
 * and `double_points`. Lengths are in the scene's units. */
typedef struct kr_strand_arrays {
    size_t size;
    size_t strand_count;
    size_t point_count;  /* of all strands together */
    const float *points; /* x, y and z for each point, strand after strand, root first */
    /* An alternative to `points`, which keeps its precision far from the origin. */
    const double *double_points;
    const uint32_t *counts; /* each strand's number of points; NULL if all have the same number */
    const float *widths;    /* the diameter at each point; the object's key "width" overrides it */
    const float *colors;    /* linear red, green and blue at each point, for the key "file_color" */
    const float *root_uvs;  /* u and v for each strand, at which textures are read */
    kr_curve_basis basis;
} kr_strand_arrays;

/* Start from `{.size = sizeof(kr_mesh_arrays)}`. The positions and the indices are required. A
 * corner is one vertex of one face. */
typedef struct kr_mesh_arrays {
    size_t size;
    size_t vertex_count;
    const float *positions; /* x, y and z for each vertex */
    size_t corner_count;
    const uint32_t *indices;    /* each corner's vertex, face after face, counter-clockwise */
    size_t face_count;          /* is ignored without `face_sizes` */
    const uint32_t *face_sizes; /* each face's number of corners; NULL if all are triangles */
    const float *normals;       /* x, y and z for each vertex; without them, the mesh is flat */
    const float *uvs;           /* u and v for each vertex; v = 0 is the bottom of a texture */
    bool normals_per_corner;    /* `normals` has one for each corner, and not for each vertex */
    bool uvs_per_corner;        /* `uvs` has one for each corner, and not for each vertex */
    /* Faces may have different materials. Each then gets the scene's material of its name, unless
     * the object's key "materials" or "material" says otherwise. */
    size_t material_count;
    const char *const *material_names;
    const uint32_t
        *material_indices; /* each face's index in `material_names`; NULL gives all the first */
    const float *colors; /* linear red, green and blue for each vertex, for a "vertex_color" node */
    bool colors_per_corner; /* `colors` has one for each corner, and not for each vertex */
    /* The sharp edges of a mesh that has the key "subdivision" (docs/subdivision.md). */
    size_t crease_count;
    const uint32_t *crease_vertices; /* two for each crease; they are equal for a sharp corner */
    const float *crease_sharpnesses; /* one for each crease; 10 is infinitely sharp */
} kr_mesh_arrays;

/* Makes the object `name` of type "strands", with these strands. If it is of that type already, it
 * keeps its other keys. */
KR_API kr_status kr_scene_set_strands(kr_scene *scene, const char *name,
                                      const kr_strand_arrays *arrays, kr_error *error);

/* Makes the object `name` of type "mesh", with these polygons. If it is of that type already, it
 * keeps its other keys. */
KR_API kr_status kr_scene_set_mesh(kr_scene *scene, const char *name, const kr_mesh_arrays *arrays,
                                   kr_error *error);

/* Makes the key at the dotted `path` a texture with the image's RGBA, such as
 * "materials.skin.base_color" or "lights.sky.radiance". If it is a texture already, it keeps its
 * other keys, such as "scale". kr_image_create makes an image from an array. */
KR_API kr_status kr_scene_set_texture(kr_scene *scene, const char *path, const kr_image *image,
                                      kr_error *error);

#ifdef __cplusplus
}
#endif

#endif
