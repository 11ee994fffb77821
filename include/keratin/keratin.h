/* keratin: a physically based path tracer for hair and surfaces.
 *
 * A scene is JSON (docs/scenes.md). A renderer is a scene with its assets loaded, and gives images.
 * Calls that can fail return a status and fill `error`. `options` may be NULL. Any other argument
 * that is NULL, unless its function allows that, gives KR_ERROR_INPUT; a function with no status
 * gives 0, false or NULL instead. The library never prints or exits. Different threads may use
 * different handles at once. */
#ifndef KERATIN_KERATIN_H
#define KERATIN_KERATIN_H

#include <keratin/common.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A scene, or a single material, that can be edited. */
typedef struct kr_scene kr_scene;

/* A scene that is ready to render, with its assets loaded and its BVH built. */
typedef struct kr_renderer kr_renderer;

/* An image in memory, with its layers (AOVs). */
typedef struct kr_image kr_image;

/* A material whose BSDF can be evaluated without a scene. */
typedef struct kr_bsdf kr_bsdf;

/* Returns the library's version, as "major.minor.patch". */
KR_API const char *kr_version(void);

/* Frees a string that the library returned through a `char **`. Like every function here that
 * frees, it accepts NULL. */
KR_API void kr_text_free(char *text);

/* Scenes. Loading checks only the syntax, so that values can still be set. */

/* Loads a scene or a material from a JSON file, or a material from a MaterialX file. A groom or a
 * mesh file gives a scene that frames it under studio lights. */
KR_API kr_status kr_scene_load(const char *path, kr_scene **scene, kr_error *error);

/* Parses a scene or a material from JSON text. `name` is used as its file name, in messages and as
 * the base of relative paths. It may be NULL. */
KR_API kr_status kr_scene_parse(const char *json, const char *name, kr_scene **scene,
                                kr_error *error);

/* Reads JSON to its end from an open file descriptor, such as a pipe, and leaves that open. `name`
 * stands for its file: in messages, and as the base of relative paths. */
KR_API kr_status kr_scene_read(int descriptor, const char *name, kr_scene **scene, kr_error *error);

/* Sets a dotted path, such as "lights.sun.irradiance", to a JSON value or a bare word. A number
 * indexes a list, "\." is a dot inside a name, and the value "null" removes the key. The change
 * wins over the scene's animation, at every frame. */
KR_API kr_status kr_scene_set(kr_scene *scene, const char *path, const char *value,
                              kr_error *error);

/* Sets the picture's width and height in pixels. If one of them is 0, it follows from the other and
 * the scene's aspect ratio. A crop is scaled with the picture. */
KR_API kr_status kr_scene_set_resolution(kr_scene *scene, int width, int height, kr_error *error);

/* Validates the scene and reads all of its assets. */
KR_API kr_status kr_scene_check(const kr_scene *scene, const kr_options *options, kr_error *error);

/* Returns the scene or material, with its changes, as JSON to be saved at `path`. Its file names
 * are made relative to that place, or absolute if `path` is NULL. JSON cannot hold the data of
 * keratin/arrays.h, so a scene that has any is refused unless `path` is NULL. */
KR_API kr_status kr_scene_to_json(const kr_scene *scene, const char *path, char **json,
                                  kr_error *error);

/* Writes the scene or material, with its changes, as the JSON file `path`. The data of
 * keratin/arrays.h goes into the folder "assets" beside it, as PLY and EXR files that are named by
 * their contents. Other files stay where they are, and are named relative to `path`. */
KR_API kr_status kr_scene_save(const kr_scene *scene, const char *path, kr_error *error);

/* Does what kr_scene_save does, but first replaces the key "import" with all that it gives at the
 * scene's frame. The imported geometry and images go into "assets", so the result needs neither the
 * imported file nor its importer. The scene's keys are validated first. */
KR_API kr_status kr_scene_convert(const kr_scene *scene, const char *path,
                                  const kr_options *options, kr_error *error);

/* Frees a scene. Renderers that were created from it stay valid. */
KR_API void kr_scene_free(kr_scene *scene);

/* Returns the JSON Schema of the scene format. */
KR_API kr_status kr_scene_json_schema(char **json, kr_error *error);

/* Returns a Markdown page that describes every key of the scene format. */
KR_API kr_status kr_scene_reference(char **markdown, kr_error *error);

/* Rendering. */

/* Loads the scene's assets and prepares it for rendering. The scene may be changed or freed
 * afterwards. The options are copied. */
KR_API kr_status kr_renderer_create(const kr_scene *scene, const kr_options *options,
                                    kr_renderer **renderer, kr_error *error);

/* Renders the scene into a new image, which the caller frees. `*image` is NULL after a failure or a
 * cancellation. */
KR_API kr_status kr_renderer_render(kr_renderer *renderer, kr_image **image, kr_error *error);

/* Returns the counts and times of the last render, as JSON (docs/command-line.md). */
KR_API kr_status kr_renderer_stats(const kr_renderer *renderer, char **json, kr_error *error);

/* Frees a renderer. The images that it rendered stay valid. */
KR_API void kr_renderer_free(kr_renderer *renderer);

/* Images: linear, premultiplied floats. */

/* Makes an RGBA image from a copy of `pixels`, which has rows from the top, with each pixel's
 * channels together. There are 1 (grey), 2 (grey and alpha), 3 (RGB) or 4 (RGBA) channels. Colour
 * is linear Rec.709, premultiplied by alpha. Infinite values and NaNs are refused. */
KR_API kr_status kr_image_create(const float *pixels, int width, int height, int channel_count,
                                 kr_image **image, kr_error *error);

/* Does what kr_image_create does for 8-bit sRGB codes with straight alpha, such as a screenshot's.
 * The image is the one that reading a PNG of those codes would give. */
KR_API kr_status kr_image_create_srgb(const unsigned char *codes, int width, int height,
                                      int channel_count, kr_image **image, kr_error *error);

/* Reads an image file into a new image, which the caller frees. */
KR_API kr_status kr_image_read(const char *path, kr_image **image, kr_error *error);

/* Copies an image, with its layers and its metadata. */
KR_API kr_status kr_image_copy(const kr_image *image, kr_image **copy, kr_error *error);

/* Returns the width in pixels. For a cropped render, this is the width of the crop. */
KR_API int kr_image_width(const kr_image *image);

/* Returns the height in pixels. For a cropped render, this is the height of the crop. */
KR_API int kr_image_height(const kr_image *image);

/* Returns the number of channels in each pixel, including those of the layers. */
KR_API int kr_image_channel_count(const kr_image *image);

/* Returns a channel's name, or NULL past the last. The first four are "R", "G", "B" and "A", and a
 * layer's are "NAME.R" and so on. */
KR_API const char *kr_image_channel_name(const kr_image *image, int channel);

/* Returns the pixels, which the image owns. Rows run from the top, and channels are interleaved. */
KR_API const float *kr_image_pixels(const kr_image *image);

/* Makes a new, opaque image of one layer, such as "hair_R". A layer of one channel becomes grey. */
KR_API kr_status kr_image_layer(const kr_image *image, const char *name, kr_image **layer,
                                kr_error *error);

/* Changes how the image is written. `key` is "exposure", "tone_map" or "half", and `value` is as
 * for those keys of a scene's film, which a rendered image starts with. A tone map's .cube file
 * is relative to the working folder. */
KR_API kr_status kr_image_set(kr_image *image, const char *key, const char *value, kr_error *error);

/* Writes EXR, PNG or JPEG, by the extension. A JPEG shows the PNG over black. The file is replaced
 * in one step, or not at all, and keeps its permissions. A symbolic link is followed, a read-only
 * file is refused, and a pipe or a device is written into. keratin/guard.h keeps an output from
 * replacing an input. */
KR_API kr_status kr_image_write(const kr_image *image, const char *path, kr_error *error);

/* Fails if an image could not be written at `path`. Call it before a long render. */
KR_API kr_status kr_image_check_output(const char *path, kr_error *error);

/* Loads the libraries for image files now, and not when they are first needed. That takes about
 * 0.2 s. Unless `waits`, it happens on a background thread, so call this before a render whose
 * image will be written. The calling thread then waits for the load before it ends or exits the
 * process, and so does a fork. Fails if keratin's module for image files is missing.
 *
 * Once these libraries are loaded, a forked child must end with _exit or exec, because the exit
 * handler of one of them waits for threads that only the parent has. */
KR_API kr_status kr_image_preload(bool waits, kr_error *error);

/* Frees an image, with its pixels and channel names. */
KR_API void kr_image_free(kr_image *image);

/* One material on its own, at a point whose normal is +Z and whose tangent is +X. Directions point
 * away from it: `wo` to the viewer and `wi` to the light. */

/* No material has more lobes than this. */
#define KR_BSDF_MAX_LOBES 16

/* Prepares a material for evaluation. Load `material` like a scene, from JSON that holds one entry
 * of `materials`. */
KR_API kr_status kr_bsdf_create(const kr_scene *material, kr_bsdf **bsdf, kr_error *error);

/* Returns the name of a lobe, or NULL past the last. */
KR_API const char *kr_bsdf_lobe_name(const kr_bsdf *bsdf, int lobe);

/* Evaluates the BSDF times the cosine, and writes each lobe's RGB to `lobes`. `h` is the offset at
 * which a fibre is hit across its width, from -1 to 1. */
KR_API kr_status kr_bsdf_eval(const kr_bsdf *bsdf, const double wo[3], const double wi[3], double h,
                              double lobes[][3], kr_error *error);

/* Does what kr_bsdf_eval does for `count` sets of arguments. `wo` and `wi` have three numbers for
 * each, and `h` has one. For each set in turn, `lobes` gets the RGB of each lobe that the material
 * has. An error's place is the index of the set. */
KR_API kr_status kr_bsdf_eval_many(const kr_bsdf *bsdf, size_t count, const double *wo,
                                   const double *wi, const double *h, double *lobes,
                                   kr_error *error);

/* Generates reproducible arguments for kr_bsdf_eval. The directions are on a highlight for an even
 * `index`, and anywhere for an odd one. */
KR_API void kr_bsdf_test_case(const kr_bsdf *bsdf, size_t seed, size_t index, double wo[3],
                              double wi[3], double *h);

/* Computes the directional albedo for a viewer in the xz plane, whose direction has z = `cosine`,
 * above 0 and up to 1. `reflectance` is for light from above z = 0, and `transmittance` for light
 * from below. */
KR_API kr_status kr_bsdf_albedo(const kr_bsdf *bsdf, double cosine, double reflectance[3],
                                double transmittance[3], kr_error *error);

/* Frees a BSDF. */
KR_API void kr_bsdf_free(kr_bsdf *bsdf);

/* Files. */

/* Describes what a groom, mesh, image, material or scene file holds, as JSON or as readable
 * lines. */
KR_API kr_status kr_file_info(const char *path, bool as_json, const kr_options *options,
                              char **text, kr_error *error);

/* Describes a scene or a material that is already loaded, in the way that kr_file_info describes a
 * file. */
KR_API kr_status kr_scene_info(const kr_scene *scene, bool as_json, const kr_options *options,
                               char **text, kr_error *error);

/* Whether the extension is that of a groom or a mesh. */
KR_API bool kr_file_is_geometry(const char *path);

/* Whether the extension is that of glTF or USD. */
KR_API bool kr_file_is_imported(const char *path);

/* Writes a file's strands as .hair, .obj, .ply or Mitsuba's .txt. `object` and `frame` choose from
 * an Alembic file as a scene's keys do, and may be NULL. Refuses to replace the input. */
KR_API kr_status kr_groom_convert(const char *input, const char *object, const double *frame,
                                  const char *output, const kr_options *options, kr_error *error);

/* Writes text, such as the statistics, in the way that kr_image_write writes an image. */
KR_API kr_status kr_text_write(const char *text, const char *path, kr_error *error);

/* Fails if text could not be written at `path`. Call it before a long render. */
KR_API kr_status kr_text_check_output(const char *path, kr_error *error);

#ifdef __cplusplus
}
#endif

#endif
