/* The library is not linked, since it is optional and its package may bring another libstdc++. So
 * the little that we use of its oidn.h is declared here. */
#include "render/denoise.h"

#include "image/attributes.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { OIDN_DEVICE_TYPE_CPU = 1, OIDN_FORMAT_FLOAT3 = 3, OIDN_ERROR_OUT_OF_MEMORY = 4 };

typedef struct oidn {
    void *(*NewDevice)(int type);
    void (*SetDeviceInt)(void *device, const char *name, int value);
    void (*SetDeviceBool)(void *device, const char *name, bool value);
    void (*CommitDevice)(void *device);
    int (*GetDeviceError)(void *device, const char **message);
    void (*ReleaseDevice)(void *device);
    void *(*NewFilter)(void *device, const char *type);
    void (*SetSharedFilterImage)(void *filter, const char *name, void *pixels, int format,
                                 size_t width, size_t height, size_t offset, size_t pixel_stride,
                                 size_t row_stride);
    void (*SetFilterBool)(void *filter, const char *name, bool value);
    void (*CommitFilter)(void *filter);
    void (*ExecuteFilter)(void *filter);
    void (*ReleaseFilter)(void *filter);
} oidn;

#define FIND(name) (*(void **)&api->name = dlsym(library, "oidn" #name))

/* It stays loaded, because its threads outlive its devices. */
static kr_status load(oidn *api, kr_error *error) {
    const char *path = getenv("KERATIN_OIDN");
    void *library =
        dlopen(path && *path ? path : "libOpenImageDenoise.so.2", RTLD_NOW | RTLD_LOCAL);
    if (library && FIND(NewDevice) && FIND(SetDeviceInt) && FIND(SetDeviceBool) &&
        FIND(CommitDevice) && FIND(GetDeviceError) && FIND(ReleaseDevice) && FIND(NewFilter) &&
        FIND(SetSharedFilterImage) && FIND(SetFilterBool) && FIND(CommitFilter) &&
        FIND(ExecuteFilter) && FIND(ReleaseFilter))
        return KR_OK;
    return kr_fail(error, NULL,
                   "denoising needs Intel Open Image Denoise 2 (%s). To get it, run `micromamba "
                   "create -p DIR -c conda-forge openimagedenoise`, and set KERATIN_OIDN to "
                   "DIR/lib/libOpenImageDenoise.so.2",
                   dlerror());
}

kr_status kr_denoiser_check(kr_error *error) {
    oidn api;
    return load(&api, error);
}

/* The first of a layer's three channels, or 0 if the picture has not all of them in a row. */
static int find_layer(const kr_picture *picture, const char *first, const char *last) {
    for (int c = 4; c + 2 < picture->channel_count; c++)
        if (strcmp(picture->channel_names[c], first) == 0 &&
            strcmp(picture->channel_names[c + 2], last) == 0)
            return c;
    return 0;
}

static kr_status check_device(const oidn *api, void *device, kr_error *error) {
    const char *message = NULL;
    int code = api->GetDeviceError(device, &message);
    if (code == 0 && device)
        return KR_OK;
    return kr_fail_runtime(error, NULL, "cannot denoise: %s",
                           code == OIDN_ERROR_OUT_OF_MEMORY ? "out of memory"
                           : message                        ? message
                                                            : "the denoiser did not start");
}

static void share(const oidn *api, void *filter, const char *name, const kr_picture *p,
                  int channel) {
    size_t width = (size_t)p->window.width, stride = sizeof(float) * (size_t)p->channel_count;
    api->SetSharedFilterImage(filter, name, p->pixels + channel, OIDN_FORMAT_FLOAT3, width,
                              (size_t)p->window.height, 0, stride, stride * width);
}

/* From the layer `raw` to the colour. The guides are as noisy as hair makes them, which is what
 * the filter assumes unless it is told that they are clean. */
static kr_status run_filter(const oidn *api, void *device, const kr_picture *p, kr_error *error) {
    int albedo = find_layer(p, "albedo.R", "albedo.B"),
        normal = find_layer(p, "normal.X", "normal.Z");
    void *filter = api->NewFilter(device, "RT");
    KR_TRY(check_device(api, device, error));
    share(api, filter, "color", p, find_layer(p, "raw.R", "raw.B"));
    if (albedo)
        share(api, filter, "albedo", p, albedo);
    if (albedo && normal)
        share(api, filter, "normal", p, normal);
    share(api, filter, "output", p, 0);
    api->SetFilterBool(filter, "hdr", true);
    api->CommitFilter(filter);
    api->ExecuteFilter(filter);
    kr_status status = check_device(api, device, error);
    api->ReleaseFilter(filter);
    return status;
}

static kr_status run_device(const oidn *api, int threads, const kr_picture *p, kr_error *error) {
    void *device = api->NewDevice(OIDN_DEVICE_TYPE_CPU);
    if (!device)
        return check_device(api, NULL, error);
    api->SetDeviceInt(device, "numThreads", threads);
    api->SetDeviceBool(device, "setAffinity", false); /* it may share the machine */
    api->CommitDevice(device);
    kr_status status = check_device(api, device, error);
    if (status == KR_OK)
        status = run_filter(api, device, p, error);
    api->ReleaseDevice(device);
    return status;
}

static kr_status copy_with_raw(const kr_picture *from, kr_arena *arena, kr_picture *to,
                               kr_error *error) {
    static const char *const raw[] = {"raw.R", "raw.G", "raw.B"};
    size_t old = (size_t)from->channel_count, added = find_layer(from, raw[0], raw[2]) ? 0 : 3;
    KR_TRY(kr_picture_alloc(to, from->window, (int)(old + added), arena, error));
    KR_TRY(KR_ALLOC(arena, to->is_data, old + added, error));
    for (size_t c = 0; c < old + added; c++) {
        to->channel_names[c] = c < old ? from->channel_names[c] : raw[c - old];
        to->is_data[c] = c < old && from->is_data && from->is_data[c];
    }
    for (size_t i = 0; i < kr_window_area(&from->window); i++) {
        float *pixel = to->pixels + i * (old + added);
        memcpy(pixel, from->pixels + i * old, old * sizeof *pixel);
        memcpy(pixel + old, pixel, added * sizeof *pixel);
    }
    to->attributes = from->attributes;
    to->attribute_count = from->attribute_count;
    return KR_OK;
}

static kr_status declare(kr_picture *picture, kr_arena *arena, kr_error *error) {
    const char *bias = kr_attribute_text(picture, "keratin:bias");
    if (!strstr(bias, "denoised"))
        bias = !bias[0] || strcmp(bias, "none") == 0 ? "denoised"
                                                     : kr_arena_format(arena, "%s,denoised", bias);
    if (!bias)
        return kr_fail_memory(error);
    KR_TRY(kr_attribute_set(picture, (kr_attribute){"keratin:bias", bias, 0}, arena, error));
    KR_TRY(kr_attribute_set(picture, (kr_attribute){"keratin:denoise", "yes", 0}, arena, error));
    return kr_attribute_set(picture, (kr_attribute){"keratin:approximation", "yes", 0}, arena,
                            error);
}

kr_status kr_denoise(kr_picture *picture, int threads, kr_arena *arena, kr_error *error) {
    oidn api;
    kr_picture result;
    KR_TRY(load(&api, error));
    KR_TRY(copy_with_raw(picture, arena, &result, error));
    KR_TRY(run_device(&api, threads, &result, error));
    KR_TRY(declare(&result, arena, error));
    kr_arena_release(arena, picture->pixels);
    *picture = result;
    return KR_OK;
}
