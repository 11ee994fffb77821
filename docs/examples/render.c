/* Builds a scene in memory, renders it with progress, and reads the pixels.
 *
 *     cc render.c $(pkg-config --cflags --libs keratin) -o render */
#include <keratin/keratin.h>

#include <stdio.h>

static const char *const SCENE =
    "{\"film\": {\"width\": 96, \"height\": 96},"
    " \"objects\": {\"ball\": {\"type\": \"sphere\", \"radius\": 0.05},"
    "             \"fur\": {\"type\": \"groom\", \"surface\": \"ball\", \"width\": 0.0004}},"
    " \"lights\": {\"sky\": {\"type\": \"environment\"}}}";

/* Returning false would cancel the render. */
static bool show_progress(void *stream, double done) {
    fprintf(stream, "\r%3.0f%%", 100 * done);
    return true;
}

static void print_middle_pixel(const kr_image *image) {
    int width = kr_image_width(image), height = kr_image_height(image);
    const float *rgba =
        kr_image_pixels(image) + (height / 2 * width + width / 2) * kr_image_channel_count(image);
    printf("\nThe middle pixel is %.3f, %.3f, %.3f nits\n", rgba[0], rgba[1], rgba[2]);
}

int main(void) {
    const kr_options options = {.size = sizeof options, .progress = show_progress, .user = stderr};
    kr_error error;
    kr_scene *scene = NULL;
    kr_renderer *renderer = NULL;
    kr_image *image = NULL;
    bool failed = kr_scene_parse(SCENE, "example", &scene, &error) ||
                  kr_scene_set(scene, "render.samples", "16", &error) ||
                  kr_renderer_create(scene, &options, &renderer, &error) ||
                  kr_renderer_render(renderer, &image, &error) ||
                  kr_image_write(image, "fur.png", &error);
    char message[1024];
    if (failed)
        fprintf(stderr, "%s\n", kr_error_format(&error, message, sizeof message));
    else
        print_middle_pixel(image);
    kr_image_free(image);
    kr_renderer_free(renderer);
    kr_scene_free(scene);
    return failed;
}
