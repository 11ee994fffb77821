/* Comparing pictures with a reference, and studying, fitting and baking materials
 * (docs/validation.md, docs/realtime.md). The rules of keratin.h apply. */
#ifndef KERATIN_LAB_H
#define KERATIN_LAB_H

#include <keratin/keratin.h>
#include <keratin/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How two pictures are compared, and the limits within which they pass. */
typedef struct kr_criteria kr_criteria;

/* The result of comparing two pictures: error metrics by layer, and a verdict. */
typedef struct kr_comparison kr_comparison;

/* Lets the scene's materials of type "plugin" name this shader, which must outlive all that is made
 * from the scene. */
KR_API kr_status kr_scene_add_shader(kr_scene *scene, const kr_shader *shader, kr_error *error);

/* Loads the shared library at `path`, which defines `keratin_shader` (keratin/plugin.h), and adds
 * that shader to the scene and the library to its assets. The library's code runs with the caller's
 * rights. It stays loaded until the process ends, so one that has been rebuilt since is refused
 * unless it has a new name.
 *
 * A path that ends in .hlsl, .glsl or .slang is a shader's source (docs/shaders.md). It is first
 * compiled to such a library by child processes, unless the user's cache has that already. */
KR_API kr_status kr_scene_load_plugin(kr_scene *scene, const char *path, kr_error *error);

/* Adds an output layer (an AOV), such as "depth", to the scene's "film.aovs". */
KR_API kr_status kr_scene_add_aov(kr_scene *scene, const char *name, kr_error *error);

/* Whether the file holds one material, and not a whole scene. */
KR_API bool kr_scene_is_material(const kr_scene *scene);

/* Whether the file is a scene with `materials` or `objects`. A material that lacks its "type" is
 * neither this nor a material. */
KR_API bool kr_scene_is_whole(const kr_scene *scene);

/* Which of a scene's materials may be chosen when none is named: any, those of fibres, or those
 * that kr_bsdf_bake takes. */
typedef enum kr_material_use {
    KR_MATERIAL_ANY,
    KR_MATERIAL_FIBER,
    KR_MATERIAL_BAKEABLE
} kr_material_use;

/* Copies one of the scene's `materials`, as it is at the scene's frame, for kr_bsdf_create. No
 * geometry is loaded. The copy finds its files from the scene's folder, and counts all of the
 * scene's files as its inputs. If `name` is NULL, it is the only material that suits `use`, and the
 * error lists the names if there are several. */
KR_API kr_status kr_scene_get_material(const kr_scene *scene, const char *name, kr_material_use use,
                                       kr_scene **material, kr_error *error);

/* Writes `material` into the scene in place of its material `name`, for every frame. Its files are
 * still found from its own folder, and the scene gains its shaders. A hair material keeps the old
 * one's "opacity" and "card_tangent" unless it has its own. */
KR_API kr_status kr_scene_set_material(kr_scene *scene, const char *name, const kr_scene *material,
                                       kr_error *error);

/* Replaces the material `name` of a renderer's scene, as kr_scene_set_material does, for later
 * renders and without loading the geometry again. A NULL `material` brings back the scene's own
 * material. After KR_ERROR_INPUT or KR_CANCELLED the renderer is as it was, and after
 * KR_ERROR_RUNTIME it can only be freed. */
KR_API kr_status kr_renderer_set_material(kr_renderer *renderer, const char *name,
                                          const kr_scene *material, kr_error *error);

/* Whether the material has a texture, or varies along or among strands. It is studied at one point:
 * the middle of its textures, or a strand's root without variation. */
KR_API bool kr_bsdf_varies(const kr_bsdf *bsdf);

/* Gives a render the exposure and the tone map of `scene`, and records that as its scene. The two
 * must differ in nothing else that changes the converged picture. */
KR_API kr_status kr_image_display_as(kr_image *image, const kr_scene *scene, kr_error *error);

/* Makes criteria with the defaults of `keratin compare`, which set no limits. */
KR_API kr_status kr_criteria_create(kr_criteria **criteria, kr_error *error);

/* Sets one criterion. Keys are the options of `keratin compare`, with "_" for "-", such as
 * "max_flip". The value is JSON or a bare word. The key "metrics_only" saves time and memory by
 * keeping no images, and so rules out a report. */
KR_API kr_status kr_criteria_set(kr_criteria *criteria, const char *key, const char *value,
                                 kr_error *error);

/* Refuses criteria whose mask or layer does not suit the renderer's pictures. Call it before a long
 * render. */
KR_API kr_status kr_criteria_check(const kr_criteria *criteria, const kr_renderer *renderer,
                                   kr_error *error);

/* Frees the criteria. */
KR_API void kr_criteria_free(kr_criteria *criteria);

/* Measures how `test` differs from `reference`, and applies the criteria. `title` and `criteria`
 * may be NULL. The criteria and the images may be freed afterwards. */
KR_API kr_status kr_compare(const kr_image *reference, const kr_image *test, const char *title,
                            const kr_criteria *criteria, const kr_options *options,
                            kr_comparison **comparison, kr_error *error);

/* Whether nothing failed, and the comparison is not inconclusive. */
KR_API bool kr_comparison_passed(const kr_comparison *comparison);

/* Whether nothing failed, but there is too much noise for the criteria's "sensitivity". */
KR_API bool kr_comparison_is_inconclusive(const kr_comparison *comparison);

/* A few words for people on what the noise gate could have detected, without a line break. */
KR_API kr_status kr_comparison_summary(const kr_comparison *comparison, char **text,
                                       kr_error *error);

/* Lets comparisons give a noise floor to each layer of light in a rendered image, and not only to
 * the picture. `part` is a render of some of the image's samples, best half of them: one with the
 * same seed and fewer samples, or one of those that were merged. The estimate is not written with
 * the image, and an image that was sampled adaptively gets none. */
KR_API kr_status kr_image_estimate_noise(kr_image *image, const kr_image *part, kr_error *error);

/* The metrics and the verdict: as JSON, or as a table for people. */
KR_API kr_status kr_comparison_text(const kr_comparison *comparison, bool as_json, char **text,
                                    kr_error *error);

/* Frees the comparison. */
KR_API void kr_comparison_free(kr_comparison *comparison);

/* Makes a folder with its parents, unless it is there. */
KR_API kr_status kr_folder_create(const char *path, kr_error *error);

/* Writes `path` as reports show it into the `size` bytes of `shown`, and returns `shown`. Reports
 * are shared, so an absolute path is cut to its last name. */
KR_API const char *kr_path_for_report(const char *path, char *shown, size_t size);

/* Writes an HTML report of the comparisons as index.html, one page that needs no other file, into a
 * folder that it creates. */
KR_API kr_status kr_report_write(const kr_comparison *const *comparisons, size_t count,
                                 const char *folder, kr_error *error);

/* Writes the report of kr_report_write under a heading, such as the scene's name. If that is NULL,
 * the heading is the first comparison's title. */
KR_API kr_status kr_report_write_with_heading(const kr_comparison *const *comparisons, size_t count,
                                              const char *heading, const char *folder,
                                              kr_error *error);

/* Plots up to six materials' lobes by colour channel, along a fibre and around it, as SVG. `view`
 * is the viewer's inclination toward the tip, in degrees. */
KR_API kr_status kr_bsdf_plot(const kr_bsdf *const *bsdfs, const char *const *names, size_t count,
                              double view, char **svg, kr_error *error);

/* Changes the real-time `material` to be most like the reference, and gives its errors before and
 * after, and its JSON as kr_scene_to_json does with no path. `fixed` is NULL, or keys to leave
 * alone in a list that ends with NULL. */
KR_API kr_status kr_bsdf_fit(const kr_bsdf *reference, kr_scene *material, const char *const *fixed,
                             double errors[2], char **json, kr_error *error);

/* Writes look-up textures of `size` texels a side (docs/baking.md), and gives their paths as lines.
 * Writes none if any would replace a file that the material was made from. */
KR_API kr_status kr_bsdf_bake(const kr_bsdf *bsdf, int size, const char *folder, char **paths,
                              kr_error *error);

/* Measures how far the tables in `folder` are from a physical hair material, and says so in lines
 * for people. The text is empty for any other material. */
KR_API kr_status kr_bsdf_measure_tables(const kr_bsdf *bsdf, const char *folder, char **summary,
                                        kr_error *error);

#ifdef __cplusplus
}
#endif

#endif
