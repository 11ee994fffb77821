/* Stands in for Open Image Denoise, which the tests must not need. It blurs each pixel with its
 * left neighbour, so a seam between parts would show. With BLUR_FAILS set, it runs out of memory.
 */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC visibility push(default)

typedef struct filter {
    float *color, *output;
    size_t count, stride;
    int guides, error;
} filter;

filter *oidnNewDevice(int type) {
    return type == 1 ? calloc(1, sizeof(filter)) : NULL;
}

filter *oidnNewFilter(filter *device, const char *type) {
    return strcmp(type, "RT") == 0 ? device : NULL;
}

void oidnSetSharedFilterImage(filter *f, const char *name, float *pixels, int format, size_t width,
                              size_t height, size_t offset, size_t stride, size_t row_stride) {
    f->error |= format != 3 || offset != 0 || row_stride != width * stride;
    f->count = width * height;
    f->stride = stride / sizeof(float);
    if (strcmp(name, "color") == 0)
        f->color = pixels;
    else if (strcmp(name, "output") == 0)
        f->output = pixels;
    else
        f->guides++;
}

/* The first pixel tells how many guides there were. */
void oidnExecuteFilter(filter *f) {
    for (size_t i = 0; i < f->count * f->stride; i += f->stride)
        for (size_t c = i; c < i + 3; c++)
            f->output[c] = i ? (f->color[c] + f->color[c - f->stride]) / 2 : (float)f->guides;
    f->error = getenv("BLUR_FAILS") ? 4 : f->error;
}

int oidnGetDeviceError(const filter *f, const char **message) {
    *message = "bad arguments";
    return f->error;
}

void oidnReleaseDevice(filter *f) {
    free(f);
}

void oidnSetDeviceInt(void) {
}
void oidnSetDeviceBool(void) {
}
void oidnCommitDevice(void) {
}
void oidnSetFilterBool(void) {
}
void oidnCommitFilter(void) {
}
void oidnReleaseFilter(void) {
}
