#include "image/oiio.h"

extern "C" {
#include "base/file.h"
}

#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imagebuf.h>
#include <OpenImageIO/imagebufalgo.h>
#include <OpenImageIO/imageio.h>
#include <OpenImageIO/strutil.h>

#include <algorithm>
#include <new>
#include <vector>

namespace {

template <typename Action> kr_status guarded(const char *path, kr_error *error, Action action) {
    try {
        OIIO::attribute("threads", 1);
        OIIO::attribute("exr_threads", -1);
        return action();
    } catch (const std::bad_alloc &) {
        return kr_fail_runtime(error, path, "out of memory");
    } catch (const std::exception &failure) {
        return kr_fail_runtime(error, path, "%s", failure.what());
    } catch (...) {
        return kr_fail_runtime(error, path, "the image library failed");
    }
}

kr_status fail_reading(const char *path, const std::string &why, kr_error *error) {
    return kr_fail(error, path, "cannot read the image: %s", why.substr(0, why.find('\n')).c_str());
}

OIIO::TypeDesc memory_type(kr_depth depth) {
    return depth == KR_DEPTH_8 ? OIIO::TypeDesc::UINT8 : OIIO::TypeDesc::FLOAT;
}

kr_depth depth_of(const OIIO::TypeDesc &type) {
    if (type.is_floating_point())
        return type == OIIO::TypeDesc::HALF ? KR_DEPTH_HALF : KR_DEPTH_FLOAT;
    return type.size() == 1 ? KR_DEPTH_8 : KR_DEPTH_16;
}

kr_status read_attributes(const OIIO::ImageSpec &spec, kr_arena *arena, kr_picture &shape,
                          kr_error *error) {
    auto *kept = static_cast<kr_attribute *>(
        kr_arena_alloc(arena, spec.extra_attribs.size(), sizeof(kr_attribute)));
    if (!kept)
        return kr_fail_memory(error);
    shape.attributes = kept;
    for (const OIIO::ParamValue &item : spec.extra_attribs) {
        /* OpenImageIO's interned strings last as long as the process. */
        bool is_text = item.type() == OIIO::TypeString;
        if (item.name().string().rfind("keratin:", 0) == 0)
            kept[shape.attribute_count++] = {item.name().c_str(),
                                             is_text ? item.get_ustring().c_str() : nullptr,
                                             is_text ? 0 : item.get_int()};
    }
    return KR_OK;
}

kr_status read_header(const char *path, const OIIO::ImageSpec &spec, kr_arena *arena,
                      kr_raster *raster, kr_error *error) {
    if (std::min({spec.width, spec.height, spec.nchannels}) < 1 || spec.depth != 1 || spec.deep)
        return kr_fail(error, path, "not a flat two-dimensional image");
    if (std::max(spec.width, spec.height) > KR_MAX_IMAGE_SIDE ||
        spec.image_pixels() > KR_MAX_IMAGE_PIXELS || spec.nchannels > KR_MAX_IMAGE_CHANNELS)
        return kr_fail(error, path,
                       "%d x %d pixels of %d channels is past the limit of %d a side, %d pixels "
                       "and %d channels",
                       spec.width, spec.height, spec.nchannels, KR_MAX_IMAGE_SIDE,
                       KR_MAX_IMAGE_PIXELS, KR_MAX_IMAGE_CHANNELS);
    *raster = {};
    raster->depth = depth_of(spec.format);
    kr_picture &shape = raster->shape;
    shape.window = {spec.x - spec.full_x, spec.y - spec.full_y, spec.width,
                    spec.height,          spec.full_width,      spec.full_height};
    shape.channel_count = spec.nchannels;
    shape.channel_names = static_cast<const char **>(
        kr_arena_alloc(arena, static_cast<size_t>(spec.nchannels), sizeof(char *)));
    for (int i = 0; i < spec.nchannels; i++) {
        const char *name = kr_arena_format(arena, "%s", std::string(spec.channel_name(i)).c_str());
        if (!name || !shape.channel_names)
            return kr_fail_memory(error);
        shape.channel_names[i] = name;
    }
    return read_attributes(spec, arena, shape, error);
}

void divide_by_alpha(unsigned char *rgba, size_t pixels) {
    for (size_t i = 0; i < pixels; i++, rgba += 4)
        for (int c = 0; c < 3 && rgba[3] > 0; c++)
            rgba[c] =
                static_cast<unsigned char>(std::min(255, (255 * rgba[c] + rgba[3] / 2) / rgba[3]));
}

kr_status read_file(const char *path, int channel_limit, kr_arena *arena, kr_raster *raster,
                    kr_error *error) {
    if (const char *problem = kr_file_problem(path))
        return kr_fail(error, path, "cannot read: %s", problem);
    /* OpenImageIO 2 ignores the hint for WebP, so no version is given it. */
    bool is_webp = OIIO::Strutil::iends_with(path, ".webp");
    OIIO::ImageSpec hints;
    hints.attribute("oiio:UnassociatedAlpha", is_webp ? 0 : 1);
    auto input = OIIO::ImageInput::open(path, &hints);
    if (!input)
        return fail_reading(path, OIIO::geterror(), error);
    KR_TRY(read_header(path, input->spec(), arena, raster, error));
    if (channel_limit == 0)
        return KR_OK;

    int channels = std::min(channel_limit, raster->shape.channel_count);
    OIIO::TypeDesc type = memory_type(raster->depth);
    raster->shape.channel_count = channels;
    raster->samples = kr_arena_alloc(arena, kr_window_area(&raster->shape.window),
                                     static_cast<size_t>(channels) * type.size());
    if (!raster->samples)
        return kr_fail_memory(error);
    /* A truncated JPEG reads as a success that leaves an error behind. Stopping there keeps a
     * header that lies about the size from filling memory. */
    auto has_failed = [](void *source, float) {
        return static_cast<OIIO::ImageInput *>(source)->has_error();
    };
    if (!input->read_image(0, 0, 0, channels, type, raster->samples, OIIO::AutoStride,
                           OIIO::AutoStride, OIIO::AutoStride, has_failed, input.get()) ||
        input->has_error())
        return fail_reading(path, input->geterror(), error);
    if (channels == 4 && is_webp && type == OIIO::TypeDesc::UINT8)
        divide_by_alpha(static_cast<unsigned char *>(raster->samples),
                        kr_window_area(&raster->shape.window));
    return KR_OK;
}

OIIO::ImageSpec spec_for(const kr_raster &raster) {
    const kr_picture &shape = raster.shape;
    OIIO::ImageSpec spec(shape.window.width, shape.window.height, shape.channel_count,
                         raster.depth == KR_DEPTH_HALF ? OIIO::TypeDesc(OIIO::TypeDesc::HALF)
                                                       : memory_type(raster.depth));
    spec.x = shape.window.x;
    spec.y = shape.window.y;
    spec.full_width = shape.window.frame_width;
    spec.full_height = shape.window.frame_height;
    spec.channelnames.assign(shape.channel_names, shape.channel_names + shape.channel_count);
    if (raster.depth == KR_DEPTH_HALF && shape.is_data)
        for (int c = 0; c < shape.channel_count; c++)
            spec.channelformats.emplace_back(shape.is_data[c] ? OIIO::TypeDesc::FLOAT
                                                              : OIIO::TypeDesc::HALF);
    if (raster.depth == KR_DEPTH_8) {
        spec.attribute("oiio:UnassociatedAlpha", 1);
        spec.attribute("oiio:ColorSpace", "sRGB");
    } else {
        spec.attribute("DateTime", ""); /* the same render gives the same bytes */
    }
    for (size_t i = 0; i < shape.attribute_count; i++) {
        const kr_attribute &item = shape.attributes[i];
        if (item.text)
            spec.attribute(item.name, item.text);
        else
            spec.attribute(item.name, item.number);
    }
    return spec;
}

kr_status write_file(const char *path, const kr_raster &raster, kr_error *error) {
    std::vector<unsigned char> bytes;
    OIIO::Filesystem::IOVecOutput memory(bytes);
    const char *name = raster.depth == KR_DEPTH_8 ? "memory.png" : "memory.exr";
    auto output = OIIO::ImageOutput::create(name, &memory);
    if (!output)
        return kr_fail_runtime(error, path, "cannot encode: %s", OIIO::geterror().c_str());
    if (!output->open(name, spec_for(raster)) ||
        !output->write_image(memory_type(raster.depth), raster.samples) || !output->close() ||
        output->has_error())
        return kr_fail_runtime(error, path, "cannot encode: %s", output->geterror().c_str());
    return kr_file_write(path, bytes.data(), bytes.size(), error);
}

kr_status draw_text(const char *text, int size, OIIO::ImageBuf &image, kr_error *error) {
    const char *font = "DejaVuSans";
    const int smallest = 8;
    while (size > smallest &&
           OIIO::ImageBufAlgo::text_size(text, size, font).xend > image.spec().width)
        size--;
    if (!OIIO::ImageBufAlgo::render_text(image, 0, image.spec().height * 3 / 4, text, size, font))
        return kr_fail(error, nullptr,
                       "labels need the font DejaVu Sans, which is Debian's fonts-dejavu-core: %s",
                       image.geterror().c_str());
    return KR_OK;
}

} // namespace

bool kr_oiio_knows(const char *path) {
    kr_error ignored;
    return guarded(path, &ignored, [&] {
               std::string extension =
                   OIIO::Strutil::lower(OIIO::Filesystem::extension(path, false));
               for (const auto &format : OIIO::get_extension_map())
                   if (std::count(format.second.begin(), format.second.end(), extension))
                       return KR_OK;
               return KR_ERROR_INPUT;
           }) == KR_OK;
}

kr_status kr_oiio_read(const char *path, int channel_limit, kr_arena *arena, kr_raster *raster,
                       kr_error *error) {
    return guarded(path, error,
                   [&] { return read_file(path, channel_limit, arena, raster, error); });
}

kr_status kr_oiio_write(const char *path, const kr_raster *raster, kr_error *error) {
    return guarded(path, error, [&] { return write_file(path, *raster, error); });
}

kr_status kr_oiio_draw_text(const char *text, int size, int width, int height, float *coverage,
                            kr_error *error) {
    return guarded(nullptr, error, [&] {
        OIIO::ImageBuf image(OIIO::ImageSpec(width, height, 1, OIIO::TypeDesc::FLOAT), coverage);
        return text[strspn(text, " ")] ? draw_text(text, size, image, error) : KR_OK;
    });
}
