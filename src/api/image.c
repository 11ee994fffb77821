/* The public functions on images: creating, reading, merging, denoising, displaying and writing
 * them. */
#include "api/handles.h"
#include "base/utf8.h"
#include "film/layers.h"
#include "image/attributes.h"
#include "image/oiio.h"
#include "import/json/scene_json.h"
#include "render/denoise.h"
#include "render/merge.h"
#include "render/scene_text.h"

#include <stdlib.h>
#include <string.h>

/* Returns `status`. If that is a failure, the half-made image is freed and the pointer cleared. */
static kr_status free_if_failed(kr_status status, kr_image **image) {
    if (status != KR_OK) {
        kr_image_free(*image);
        *image = NULL;
    }
    return status;
}

kr_status kr_image_create(const float *pixels, int width, int height, int channel_count,
                          kr_image **image, kr_error *error) {
    KR_REQUIRE_RESULT(image, pixels);
    *image = calloc(1, sizeof **image);
    if (!*image)
        return kr_fail_memory(error);
    return free_if_failed(kr_picture_from_array(pixels, width, height, channel_count,
                                                &(*image)->arena, &(*image)->picture, error),
                          image);
}

kr_status kr_image_create_srgb(const unsigned char *codes, int width, int height, int channel_count,
                               kr_image **image, kr_error *error) {
    KR_REQUIRE_RESULT(image, codes);
    *image = calloc(1, sizeof **image);
    if (!*image)
        return kr_fail_memory(error);
    return free_if_failed(kr_picture_from_srgb(codes, width, height, channel_count,
                                               &(*image)->arena, &(*image)->picture, error),
                          image);
}

kr_status kr_image_read(const char *path, kr_image **image, kr_error *error) {
    KR_REQUIRE_RESULT(image, path);
    *image = calloc(1, sizeof **image);
    if (!*image)
        return kr_fail_memory(error);
    kr_status status = kr_picture_read(path, &(*image)->arena, &(*image)->picture, error);
    if (status == KR_OK)
        status = kr_picture_hide_folders(&(*image)->picture, &(*image)->arena, error);
    if (status == KR_OK)
        status = kr_picture_encoding(&(*image)->picture, path, &(*image)->arena,
                                     &(*image)->encoding, error);
    return free_if_failed(status, image);
}

static kr_status copy_image(const kr_image *image, kr_image *copy, kr_error *error) {
    KR_TRY(kr_picture_copy(&image->picture, &copy->arena, &copy->picture, error));
    if (image->variances.pixels)
        KR_TRY(kr_picture_copy(&image->variances, &copy->arena, &copy->variances, error));
    copy->encoding = image->encoding;
    return kr_encoding_keep(&copy->encoding, &copy->arena, error);
}

kr_status kr_image_copy(const kr_image *image, kr_image **copy, kr_error *error) {
    KR_REQUIRE_RESULT(copy, image);
    *copy = calloc(1, sizeof **copy);
    return *copy ? free_if_failed(copy_image(image, *copy, error), copy) : kr_fail_memory(error);
}

kr_status kr_image_layer(const kr_image *image, const char *name, kr_image **layer,
                         kr_error *error) {
    KR_REQUIRE_RESULT(layer, image, name);
    KR_TRY(kr_picture_refuse_part(&image->picture, NULL, "the image", error));
    *layer = calloc(1, sizeof **layer);
    if (!*layer)
        return kr_fail_memory(error);
    kr_status status =
        kr_picture_layer(&image->picture, name, &(*layer)->arena, &(*layer)->picture, error);
    if (status == KR_OK) {
        (*layer)->encoding = kr_layer_encoding(name, &(*layer)->picture, image->encoding);
        status = kr_encoding_keep(&(*layer)->encoding, &(*layer)->arena, error);
    }
    return free_if_failed(status, layer);
}

kr_status kr_image_denoise(kr_image *image, const kr_options *options, kr_error *error) {
    KR_REQUIRE(image);
    KR_TRY(kr_picture_refuse_part(&image->picture, NULL, "the image", error));
    kr_options resolved;
    KR_TRY(kr_options_resolve(options, &resolved, error));
    return kr_denoise(&image->picture, resolved.threads, &image->arena, error);
}

static bool attribute_is_yes(const kr_image *image, const char *name) {
    return strcmp(kr_attribute_text(&image->picture, name), "yes") == 0;
}

static kr_status merge(const char *const *paths, size_t count, const kr_options *options,
                       kr_image *image, kr_error *error) {
    kr_options resolved;
    KR_TRY(kr_options_resolve(options, &resolved, error));
    KR_TRY(kr_merge(paths, count, &resolved, &image->arena, &image->picture, error));
    KR_TRY(kr_picture_encoding(&image->picture, paths[0], &image->arena, &image->encoding, error));
    image->encoding.half = attribute_is_yes(image, "keratin:half");
    return attribute_is_yes(image, "keratin:denoise") ? kr_image_denoise(image, options, error)
                                                      : KR_OK;
}

kr_status kr_image_merge(const char *const *paths, size_t count, const kr_options *options,
                         kr_image **image, kr_error *error) {
    KR_REQUIRE_RESULT(image, paths);
    for (size_t i = 0; i < count; i++)
        KR_REQUIRE(paths[i]);
    *image = calloc(1, sizeof **image);
    return *image ? free_if_failed(merge(paths, count, options, *image, error), image)
                  : kr_fail_memory(error);
}

int kr_image_samples(const kr_image *image) {
    return image ? kr_attribute_number(&image->picture, "keratin:samples") : 0;
}

int kr_image_width(const kr_image *image) {
    return image ? image->picture.window.width : 0;
}

int kr_image_height(const kr_image *image) {
    return image ? image->picture.window.height : 0;
}

int kr_image_channel_count(const kr_image *image) {
    return image ? image->picture.channel_count : 0;
}

const char *kr_image_channel_name(const kr_image *image, int channel) {
    bool exists = image && channel >= 0 && channel < image->picture.channel_count;
    return exists ? image->picture.channel_names[channel] : NULL;
}

const float *kr_image_pixels(const kr_image *image) {
    return image ? image->picture.pixels : NULL;
}

/* Parses and validates one key by the film's parameter table. What it allocates belongs to
 * `arena`. */
static kr_status read_film_key(const char *key, const char *value, kr_arena *arena,
                               kr_film_params *film, kr_error *error) {
    kr_document document;
    kr_status status = kr_document_parse(&document, "", "{}", error);
    if (status == KR_OK)
        status = kr_document_set(&document, key, value, error);
    const kr_reader reader = {&document, arena, error, NULL};
    if (status == KR_OK)
        status = kr_table_read(&reader, &kr_film_table, document.root, film);
    kr_document_free(&document);
    return status;
}

/* Changes an attribute only if the image has it. A rendered image records how it is displayed and
 * stored, but other images do not gain such metadata. A NULL `text` means that memory ran out. */
static kr_status update_attribute(kr_image *image, const char *name, const char *text,
                                  kr_error *error) {
    if (!text)
        return kr_fail_memory(error);
    if (!kr_picture_attribute(&image->picture, name))
        return KR_OK;
    return kr_attribute_set(&image->picture, (kr_attribute){name, text, 0}, &image->arena, error);
}

/* Sets a display attribute of a rendered image, or removes it if `text` is empty. A NULL `text`
 * means that memory ran out. */
static kr_status set_optional_attribute(kr_image *image, const char *name, const char *text,
                                        kr_error *error) {
    if (!text)
        return kr_fail_memory(error);
    kr_attribute_remove(&image->picture, name);
    if (!text[0] || !kr_picture_attribute(&image->picture, "keratin:tone_map"))
        return KR_OK;
    return kr_attribute_set(&image->picture, (kr_attribute){name, text, 0}, &image->arena, error);
}

static kr_status update_tone_map_attributes(kr_image *image, kr_error *error) {
    const kr_tone_map *map = image->encoding.tone_map;
    KR_TRY(
        set_optional_attribute(image, "keratin:tone_map_digest", kr_tone_map_digest(map), error));
    KR_TRY(set_optional_attribute(image, "keratin:tone_map_path", kr_tone_map_relative_path(map),
                                  error));
    return update_attribute(image, "keratin:tone_map", kr_tone_map_name(map), error);
}

/* Gives the image the exposure and tone map that the scene has at its frame. */
static kr_status apply_film_display(kr_image *image, const kr_document *document, kr_arena *scratch,
                                    kr_error *error) {
    kr_description description;
    KR_TRY(kr_json_import_scene(document, (kr_json_import){.arena = scratch}, &description, error));
    const kr_film_params *film = &description.film;
    kr_arena *arena = &image->arena;
    KR_TRY(kr_tone_map_share(film->tone_map, arena, error));
    image->encoding = (kr_encoding){film->exposure, film->tone_map, image->encoding.half,
                                    .ev100_stops = kr_stops_of_ev100(film->ev100)};
    KR_TRY(update_attribute(image, "keratin:exposure",
                            kr_arena_format(arena, "%.17g", film->exposure), error));
    KR_TRY(set_optional_attribute(
        image, "keratin:ev100",
        kr_is_set(film->ev100) ? kr_arena_format(arena, "%.17g", film->ev100) : "", error));
    return update_tone_map_attributes(image, error);
}

kr_status kr_image_display_as(kr_image *image, const kr_scene *scene, kr_error *error) {
    KR_REQUIRE(image, scene);
    const kr_document *document = &scene->document;
    kr_arena scratch = {0};
    kr_status status = apply_film_display(image, document, &scratch, error);
    kr_arena_free(&scratch);
    KR_TRY(status);
    const char *text = NULL;
    KR_TRY(kr_scene_text_print(document->root, document->path, &image->arena, &text, error));
    return update_attribute(image, "keratin:scene", kr_utf8_copy(&image->arena, text), error);
}

kr_status kr_image_set(kr_image *image, const char *key, const char *value, kr_error *error) {
    KR_REQUIRE(image, key, value);
    kr_film_params film = {0};
    KR_TRY(read_film_key(key, value, &image->arena, &film, error));
    kr_encoding *encoding = &image->encoding;
    if (strcmp(key, "exposure") == 0) {
        encoding->exposure = film.exposure + encoding->ev100_stops;
        return update_attribute(image, "keratin:exposure",
                                kr_arena_format(&image->arena, "%.17g", encoding->exposure), error);
    }
    if (strcmp(key, "tone_map") == 0) {
        encoding->tone_map = film.tone_map;
        encoding->missing = NULL;
        return update_tone_map_attributes(image, error);
    }
    if (strcmp(key, "half") == 0) {
        encoding->half = film.half;
        return update_attribute(image, "keratin:half", film.half ? "yes" : "no", error);
    }
    return kr_fail(error, NULL, "an image's keys are exposure, tone_map and half, not %s", key);
}

kr_status kr_image_write(const kr_image *image, const char *path, kr_error *error) {
    KR_REQUIRE(image, path);
    return kr_picture_write(&image->picture, path, &image->encoding, error);
}

kr_status kr_image_check_output(const char *path, kr_error *error) {
    KR_REQUIRE(path);
    return kr_picture_check_output(path, error);
}

kr_status kr_image_preload(bool waits, kr_error *error) {
    KR_REQUIRE(error);
    return waits ? kr_oiio_load(error) : kr_oiio_start_loading(error);
}

void kr_image_free(kr_image *image) {
    if (image)
        kr_arena_free(&image->arena);
    free(image);
}
