/* Encoding images and drawing text with OpenImageIO. */
#include "image/oiio_module/common.h"

extern "C" {
#include "base/installation.h"
}

#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imagebuf.h>
#include <OpenImageIO/imagebufalgo.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace {

/* JPEG's quality, on libjpeg's scale up to 100. */
constexpr const char *JPEG_COMPRESSION = "jpeg:95";

/* The largest finite 16-bit float. */
constexpr float MAX_HALF = 65504;

/* A file in memory, as blocks of an arena. Unlike a growing vector, it never holds a byte twice. */
class BlockFile final : public OIIO::Filesystem::IOProxy {
  public:
    explicit BlockFile(kr_arena *owner) : IOProxy("", Write), arena(owner) {
    }

    const char *proxytype() const override {
        return "blocks";
    }

    size_t size() const override {
        return length;
    }

    /* Returns 0 if memory runs out. */
    size_t write(const void *data, size_t count) override {
        const size_t start = static_cast<size_t>(m_pos), end = start + count;
        while (blocks.size() * BLOCK_SIZE < end) {
            auto *block = static_cast<char *>(kr_arena_alloc(arena, BLOCK_SIZE, 1));
            is_out_of_memory |= !block;
            if (!block)
                return 0;
            blocks.push_back(block);
        }
        for (size_t at = start, run = 0; at < end; at += run) {
            run = std::min(end - at, BLOCK_SIZE - at % BLOCK_SIZE);
            memcpy(blocks[at / BLOCK_SIZE] + at % BLOCK_SIZE,
                   static_cast<const char *>(data) + (at - start), run);
        }
        m_pos = static_cast<int64_t>(end);
        length = std::max(length, end);
        return count;
    }

    /* Lists the file's bytes, or fails if any write ran out of memory. */
    kr_status finish(kr_encoded_file *file, kr_error *error) const {
        auto *chunks = static_cast<kr_chunk *>(
            is_out_of_memory ? nullptr : kr_arena_alloc(arena, blocks.size(), sizeof(kr_chunk)));
        if (!chunks)
            return kr_fail_memory(error);
        for (size_t i = 0; i < blocks.size(); i++)
            chunks[i] = {blocks[i], std::min(BLOCK_SIZE, length - i * BLOCK_SIZE)};
        *file = {chunks, blocks.size()};
        return KR_OK;
    }

  private:
    static constexpr size_t BLOCK_SIZE = 1 << 20;
    kr_arena *arena;
    std::vector<char *> blocks;
    size_t length = 0;
    bool is_out_of_memory = false;
};

/* The header of the file that a raster is written as. */
OIIO::ImageSpec spec_for(const kr_raster &raster, kr_output_format format) {
    const kr_picture &metadata = raster.metadata;
    OIIO::ImageSpec spec(metadata.window.width, metadata.window.height, metadata.channel_count,
                         raster.depth == KR_DEPTH_HALF ? OIIO::TypeDesc(OIIO::TypeDesc::HALF)
                                                       : memory_type(raster.depth));
    spec.x = metadata.window.x;
    spec.y = metadata.window.y;
    spec.full_width = metadata.window.frame_width;
    spec.full_height = metadata.window.frame_height;
    spec.channelnames.assign(metadata.channel_names,
                             metadata.channel_names + metadata.channel_count);
    if (raster.depth == KR_DEPTH_HALF && metadata.is_data)
        for (int c = 0; c < metadata.channel_count; c++)
            spec.channelformats.emplace_back(metadata.is_data[c] ? OIIO::TypeDesc::FLOAT
                                                                 : OIIO::TypeDesc::HALF);
    if (format == KR_OUTPUT_JPEG) {
        spec.attribute("compression", JPEG_COMPRESSION);
        spec.attribute("jpeg:subsampling", "4:4:4"); /* strands are often one pixel wide */
        spec.attribute("oiio:ColorSpace", "sRGB");
    } else if (format == KR_OUTPUT_PNG) {
        spec.attribute("oiio:UnassociatedAlpha", 1);
        spec.attribute("oiio:ColorSpace", "sRGB");
    } else {
        spec.attribute("DateTime", ""); /* the same render gives the same bytes */
    }
    for (size_t i = 0; i < metadata.attribute_count; i++) {
        const kr_attribute &item = metadata.attributes[i];
        if (item.text)
            spec.attribute(item.name, item.text);
        else
            spec.attribute(item.name, item.number);
    }
    return spec;
}

/* Writes an EXR of 16-bit floats. Values past the largest would be stored as infinity, so they are
 * clamped, a strip at a time in order not to copy the whole image. Data channels stay 32-bit. */
bool write_clamped(OIIO::ImageOutput &output, const kr_raster &raster) {
    constexpr int strip_rows = 64; /* a multiple of the 16 rows that ZIP compresses together */
    const kr_picture &metadata = raster.metadata;
    const auto channels = static_cast<size_t>(metadata.channel_count);
    const size_t row_size = static_cast<size_t>(metadata.window.width) * channels;
    const auto *next = static_cast<const float *>(raster.samples);
    std::vector<float> strip;
    for (int y = 0; y < metadata.window.height; y += strip_rows, next += strip.size()) {
        const int rows = std::min(strip_rows, metadata.window.height - y),
                  top = metadata.window.y + y;
        strip.assign(next, next + static_cast<size_t>(rows) * row_size);
        for (size_t pixel = 0; pixel < strip.size(); pixel += channels)
            for (size_t c = 0; c < channels; c++)
                if (!metadata.is_data || !metadata.is_data[c])
                    strip[pixel + c] = std::min(MAX_HALF, std::max(-MAX_HALF, strip[pixel + c]));
        if (!output.write_scanlines(top, top + rows, 0, OIIO::TypeDesc::FLOAT, strip.data()))
            return false;
    }
    return true;
}

bool write_pixels(OIIO::ImageOutput &output, const kr_raster &raster) {
    return raster.depth == KR_DEPTH_HALF
               ? write_clamped(output, raster)
               : output.write_image(memory_type(raster.depth), raster.samples);
}

kr_status encode_file(const char *path, const kr_raster &raster, kr_output_format format,
                      kr_arena *arena, kr_encoded_file *encoded, kr_error *error) {
    BlockFile file(arena);
    const char *name = format == KR_OUTPUT_JPEG  ? "memory.jpg"
                       : format == KR_OUTPUT_PNG ? "memory.png"
                                                 : "memory.exr";
    auto output = OIIO::ImageOutput::create(name, &file);
    if (!output)
        return kr_fail_runtime(error, path, "cannot encode: %s", OIIO::geterror().c_str());
    bool is_encoded = output->open(name, spec_for(raster, format)) &&
                      write_pixels(*output, raster) && output->close() && !output->has_error();
    const std::string why = output->geterror();
    KR_TRY(file.finish(encoded, error));
    return is_encoded ? KR_OK : kr_fail_runtime(error, path, "cannot encode: %s", why.c_str());
}

/* Draws text with its baseline three quarters of the way down, shrinking the font until it fits. */
kr_status draw_fitted_text(const char *text, int size, OIIO::ImageBuf &image, kr_error *error) {
    const char *font = "DejaVuSans";
    char own_font[KR_INSTALLED_PATH_SIZE]; /* a wheel has one beside this module */
    if (kr_installed_path("DejaVuSans.ttf", own_font) && !kr_file_problem(own_font))
        font = own_font;
    const int min_size = 8; /* in pixels */
    while (size > min_size &&
           OIIO::ImageBufAlgo::text_size(text, size, font).xend > image.spec().width)
        size--;
    if (!OIIO::ImageBufAlgo::render_text(image, 0, image.spec().height * 3 / 4, text, size, font))
        return kr_fail(error, nullptr,
                       "labels need the font DejaVu Sans, which is Debian's fonts-dejavu-core: %s",
                       image.geterror().c_str());
    return KR_OK;
}

} // namespace

kr_status kr_oiio::encode(const char *path, const kr_raster *raster, kr_output_format format,
                          kr_arena *arena, kr_encoded_file *encoded, kr_error *error) {
    return guarded(path, error,
                   [&] { return encode_file(path, *raster, format, arena, encoded, error); });
}

kr_status kr_oiio::draw_text(const char *text, int size, int width, int height, float *coverage,
                             kr_error *error) {
    return guarded(nullptr, error, [&] {
        OIIO::ImageBuf image(OIIO::ImageSpec(width, height, 1, OIIO::TypeDesc::FLOAT), coverage);
        return text[strspn(text, " ")] ? draw_fitted_text(text, size, image, error) : KR_OK;
    });
}
