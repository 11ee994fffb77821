/* Reading images with OpenImageIO. */
#include "image/oiio_module/common.h"

extern "C" {
#include "image/channels.h"
}

#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/strutil.h>

#include <algorithm>
#include <set>
#include <vector>

namespace {

/* The formats of still images, the commonest first. The readers of movies, cameras' raw files,
 * icons, DICOM and volumes are left out: their libraries print, and some open other files. */
constexpr const char *FORMATS[] = {
    "openexr", "jpeg",     "tiff", "hdr",    "bmp", "dds", "gif", "psd",       "heif", "pnm",
    "targa",   "jpeg2000", "dpx",  "cineon", "iff", "rla", "sgi", "softimage", "fits", "zfile"};

/* How far a window may lie from the origin, in pixels, which keeps sums of coordinates in an int.
 */
constexpr int MAX_WINDOW_OFFSET = 1 << 28;

/* The headers of a file's subimages, which OpenEXR calls parts. */
using Parts = std::vector<OIIO::ImageSpec>;

kr_status fail_reading(const char *path, const std::string &why, kr_error *error) {
    if (OIIO::Strutil::contains(why, "channel \"BY\"") ||
        OIIO::Strutil::contains(why, "channel \"RY\"") ||
        OIIO::Strutil::contains(why, "subsampling factors"))
        return kr_fail(error, path, KR_LUMINANCE_CHROMA_REFUSAL);
    return kr_fail(error, path, "cannot read the image: %s",
                   why.empty() ? "it is damaged, or not in the format that its name says"
                               : why.substr(0, why.find('\n')).c_str());
}

/* OpenImageIO's name for the format that a path's extension stands for; empty if it is unknown. */
std::string format_of_extension(const char *path) {
    std::string extension = OIIO::Strutil::lower(OIIO::Filesystem::extension(path, false));
    for (const auto &format : OIIO::get_extension_map())
        if (std::count(format.second.begin(), format.second.end(), extension))
            return format.first;
    /* A build without LibRaw would take a camera's raw file for a TIFF, and read its thumbnail. */
    static const std::set<std::string> RAW = {"dng", "cr2", "nef", "arw",
                                              "orf", "rw2", "pef", "srw"};
    return RAW.count(extension) ? "raw" : "";
}

/* The reader is chosen here, since ImageInput::open takes what follows a "?" for options. The one
 * that the extension names is tried first, and then the rest, since many files are misnamed. */
kr_status open_input(const char *path, OIIO::Filesystem::IOProxy *dds,
                     OIIO::ImageInput::unique_ptr &input, kr_error *error) {
    const std::string named = dds ? "dds" : format_of_extension(path);
    std::vector<std::string> formats(std::begin(FORMATS), std::end(FORMATS));
    auto first = std::find(formats.begin(), formats.end(), named);
    if (first != formats.end())
        std::rotate(formats.begin(), first, first + 1);
    else if (!named.empty() && named != "png" && named != "webp")
        return kr_fail(error, path,
                       "its format (%s) is not one that keratin reads; save it as EXR, PNG or TIFF",
                       named.c_str());
    OIIO::ImageSpec hints, spec;
    hints.attribute("oiio:UnassociatedAlpha", 1);
    if (dds) {
        hints.attribute("oiio:ioproxy", OIIO::TypeDesc::PTR, &dds);
        formats.resize(1);
    }
    std::string why = named.empty() ? "its format is unknown" : "";
    for (const std::string &format : formats) {
        input = OIIO::ImageInput::create(format);
        if (input && input->open(path, spec, hints))
            return KR_OK;
        std::string failure = input ? input->geterror() : OIIO::geterror();
        if (format == named)
            why = failure;
    }
    return fail_reading(path, why, error);
}

/* Refuses what OpenImageIO 2.4 would misread, or what is not a flat image. */
kr_status check_part(const char *path, const OIIO::ImageSpec &spec, kr_error *error) {
    if (spec.deep)
        return kr_fail(error, path, "it is a deep image, which keratin does not read; flatten it");
    if (spec.depth != 1 || spec.tile_depth > 1)
        return kr_fail(error, path, "it is a volume, not a flat image");
    std::string model = spec.get_string_attribute("tiff:ColorSpace", "RGB");
    if (model != "RGB" && model != "palette" && model != "YCbCr" && model != "CMYK")
        return kr_fail(error, path,
                       "its colour model is \"%s\", which keratin does not read; save it as RGB",
                       model.c_str());
    for (int offset : {spec.x, spec.y, spec.full_x, spec.full_y, spec.full_width, spec.full_height})
        if (offset < -MAX_WINDOW_OFFSET || offset > MAX_WINDOW_OFFSET)
            return kr_fail(
                error, path,
                "its data or display window is past the limit of %d pixels from the origin",
                MAX_WINDOW_OFFSET);
    return kr_raster_check_size(path, spec.width, spec.height, spec.nchannels, error);
}

/* Lists the parts of an EXR. In other formats, further subimages are pages, frames or thumbnails,
 * so only the first is listed. */
kr_status list_parts(const char *path, OIIO::ImageInput &input, Parts &parts, kr_error *error) {
    bool is_exr = std::string(input.format_name()) == "openexr";
    int count = is_exr ? input.spec().get_int_attribute("oiio:subimages", 1) : 1;
    for (int i = 0; i < count; i++) {
        if (i > 0 && !input.seek_subimage(i, 0))
            return fail_reading(path, input.geterror(), error);
        KR_TRY(check_part(path, input.spec(), error));
        parts.push_back(input.spec());
    }
    return KR_OK;
}

std::string name_of(const OIIO::ImageSpec &part) {
    return part.get_string_attribute("oiio:subimagename");
}

bool holds_data(const OIIO::ImageSpec &part) {
    return part.get_string_attribute("colorInteropID") == "data";
}

/* The part that holds the main image: the first with a name such as Combined or beauty, or else
 * with a top-level R channel, or else that is not marked as data. */
const OIIO::ImageSpec &main_part(const Parts &parts) {
    auto rank = [](const OIIO::ImageSpec &part) {
        std::string name = name_of(part);
        return kr_is_main_layer_name(name.c_str(), name.size()) ? 0
               : part.channelindex("R") >= 0                    ? 1
               : holds_data(part)                               ? 3
                                                                : 2;
    };
    return *std::min_element(parts.begin(), parts.end(),
                             [&](const auto &a, const auto &b) { return rank(a) < rank(b); });
}

/* Outside the main part, a channel that is in no layer, or whose name is taken, goes into a layer
 * named after its part. A part of alpha alone is the picture's alpha. */
std::vector<std::string> name_channels(const Parts &parts) {
    const OIIO::ImageSpec &main = main_part(parts);
    std::set<std::string> taken(main.channelnames.begin(), main.channelnames.end());
    std::vector<std::string> names;
    for (const OIIO::ImageSpec &part : parts)
        for (int c = 0; c < part.nchannels; c++) {
            std::string name = part.channel_name(c);
            bool stands_alone =
                name.find('.') != std::string::npos || (name == "A" && part.nchannels == 1);
            bool keeps_name = &part == &main || (stands_alone && taken.insert(name).second);
            names.push_back(keeps_name ? name : name_of(part).append(".").append(name));
        }
    return names;
}

kr_depth depth_of(const OIIO::TypeDesc &type) {
    if (type.is_floating_point())
        return type == OIIO::TypeDesc::HALF ? KR_DEPTH_HALF : KR_DEPTH_FLOAT;
    return type.size() == 1 ? KR_DEPTH_8 : KR_DEPTH_16;
}

/* Keeps the attributes whose names start with KR_ATTRIBUTE_PREFIX. */
kr_status read_attributes(const OIIO::ImageSpec &spec, kr_arena *arena, kr_picture &metadata,
                          kr_error *error) {
    auto *attributes = static_cast<kr_attribute *>(
        kr_arena_alloc(arena, spec.extra_attribs.size(), sizeof(kr_attribute)));
    if (!attributes)
        return kr_fail_memory(error);
    metadata.attributes = attributes;
    for (const OIIO::ParamValue &item : spec.extra_attribs) {
        /* OpenImageIO's interned strings last as long as the process. */
        bool is_text = item.type() == OIIO::TypeString;
        if (item.name().string().rfind(KR_ATTRIBUTE_PREFIX, 0) == 0)
            attributes[metadata.attribute_count++] = {
                item.name().c_str(), is_text ? item.get_ustring().c_str() : nullptr,
                is_text ? 0 : item.get_int()};
    }
    return KR_OK;
}

bool is_cube_map(const OIIO::ImageSpec &spec) {
    return OIIO::Strutil::istarts_with(spec.get_string_attribute("textureformat"), "CubeFace");
}

/* The name that the file gives its colour space, or an empty string. OpenImageIO's oiio:ColorSpace
 * is mostly a guess from the format, so it is used only for formats that store one. */
std::string color_space_of(const std::string &format, const OIIO::ImageSpec &spec) {
    std::string interop = spec.get_string_attribute("colorInteropID", "unknown");
    std::string name = spec.get_string_attribute("oiio:ColorSpace", "Linear");
    if (spec.get_int_attribute("acesImageContainerFlag") == 1)
        return "aces2065_1";
    if (interop != "unknown")
        return interop;
    if (format == "openexr")
        return OIIO::Strutil::iequals(name, "linear") || name == "scene_linear" ? "" : name;
    if (OIIO::Strutil::istarts_with(name, "Gamma"))
        return "";
    if (format == "dpx" || format == "cineon" || format == "targa" || format == "rla")
        return spec.get_string_attribute("oiio:ColorSpace");
    const int exif_adobe_rgb = 2;
    return spec.get_int_attribute("Exif:ColorSpace") == exif_adobe_rgb ? "adobergb" : "";
}

bool is_premultiplied(const std::string &format, const OIIO::ImageSpec &spec) {
    const int targa_premultiplied = 4;
    if (spec.get_int_attribute("oiio:UnassociatedAlpha"))
        return false;
    if (format == "targa")
        return spec.get_int_attribute("targa:alpha_type") == targa_premultiplied;
    return format == "openexr" || format == "tiff" || format == "heif" ||
           spec.format.is_floating_point();
}

/* libtiff flips a YCbCr image as it converts it, but leaves any transposition to be done. */
int orientation_of(const OIIO::ImageSpec &spec) {
    int orientation = spec.get_int_attribute("Orientation", 1);
    if (spec.get_string_attribute("tiff:ColorSpace") != "YCbCr")
        return orientation;
    return orientation < 5 ? 1 : orientation % 2 == 1 ? 5 : 7;
}

kr_status read_tags(const std::string &format, const OIIO::ImageSpec &spec, kr_arena *arena,
                    kr_image_tags &tags, kr_error *error) {
    /* OpenImageIO's interned strings last as long as the process. */
    std::string color_space = color_space_of(format, spec);
    tags.format = OIIO::ustring(format).c_str();
    tags.color_space = color_space.empty() ? nullptr : OIIO::ustring(color_space).c_str();
    tags.orientation = orientation_of(spec);
    tags.is_premultiplied = is_premultiplied(format, spec);
    tags.projection = is_cube_map(spec) ? "cube map" : nullptr;
    tags.gamma = spec.get_float_attribute("oiio:Gamma");
    tags.has_chromaticities = spec.getattribute(
        "chromaticities", OIIO::TypeDesc(OIIO::TypeDesc::FLOAT, 8), tags.chromaticities.xy);
    if (const OIIO::ParamValue *profile = spec.find_attribute("ICCProfile")) {
        tags.icc_size = static_cast<size_t>(profile->datasize());
        void *copy = kr_arena_alloc(arena, tags.icc_size, 1);
        if (!copy)
            return kr_fail_memory(error);
        tags.icc_profile = memcpy(copy, profile->data(), tags.icc_size);
    }
    return KR_OK;
}

/* OpenImageIO names channels R, G, B and A by their number, whatever these formats say of them. */
void correct_channel_names(const std::string &format, OIIO::ImageSpec &spec) {
    const int targa_ignored = 1, targa_not_alpha = 2;
    int targa_alpha = spec.get_int_attribute("targa:alpha_type");
    if (spec.nchannels == 2 && format != "openexr" && format != "dds")
        spec.channelnames = {
            "Y", format == "tiff" && spec.alpha_channel < 0 ? KR_UNSPECIFIED_CHANNEL : "A"};
    if (spec.nchannels % 2 == 0 && (targa_alpha == targa_ignored || targa_alpha == targa_not_alpha))
        spec.channelnames.back() = KR_UNSPECIFIED_CHANNEL;
}

/* Refuses parts in different colour spaces, since one conversion is applied to all that are not
 * data. */
kr_status check_color_spaces(const char *path, const Parts &parts, kr_error *error) {
    std::set<std::string> names;
    for (const OIIO::ImageSpec &part : parts)
        if (!holds_data(part) && part.find_attribute("colorInteropID"))
            names.insert(part.get_string_attribute("colorInteropID"));
    if (names.size() < 2)
        return KR_OK;
    return kr_fail(error, path, "its parts are in different colour spaces, \"%s\" and \"%s\"",
                   names.begin()->c_str(), names.rbegin()->c_str());
}

/* The smallest rectangle that holds every part's pixels. */
OIIO::ROI data_window(const Parts &parts) {
    OIIO::ROI all = parts[0].roi();
    for (const OIIO::ImageSpec &part : parts)
        all = OIIO::roi_union(all, part.roi());
    return all;
}

kr_status read_metadata(const char *path, const Parts &parts, kr_arena *arena, kr_picture &metadata,
                        kr_error *error) {
    const OIIO::ImageSpec &main = main_part(parts);
    const std::vector<std::string> names = name_channels(parts);
    const OIIO::ROI data = data_window(parts);
    KR_TRY(kr_raster_check_size(path, data.width(), data.height(),
                                static_cast<int64_t>(names.size()), error));
    /* OpenImageIO gives a cube map the display window of one face. */
    const OIIO::ROI frame = is_cube_map(main) ? data : main.roi_full();
    metadata.window = {data.xbegin - frame.xbegin,
                       data.ybegin - frame.ybegin,
                       data.width(),
                       data.height(),
                       frame.width(),
                       frame.height()};
    metadata.channel_names =
        static_cast<const char **>(kr_arena_alloc(arena, names.size(), sizeof(char *)));
    metadata.is_data = static_cast<bool *>(kr_arena_alloc(arena, names.size(), sizeof(bool)));
    for (const OIIO::ImageSpec &part : parts)
        for (int c = 0; c < part.nchannels; c++) {
            const char *name = kr_arena_format(
                arena, "%s", names[static_cast<size_t>(metadata.channel_count)].c_str());
            if (!name || !metadata.channel_names || !metadata.is_data)
                return kr_fail_memory(error);
            metadata.is_data[metadata.channel_count] = holds_data(part);
            metadata.channel_names[metadata.channel_count++] = name;
        }
    return read_attributes(main, arena, metadata, error);
}

/* A progress callback that stops reading at the first error. A truncated JPEG otherwise reads as a
 * success, so a header with an inflated size would fill memory. */
bool has_failed(void *input, float) {
    return static_cast<OIIO::ImageInput *>(input)->has_error();
}

/* Reads the channels in `range` from every part into one interleaved array. */
kr_status read_samples(const char *path, OIIO::ImageInput &input, const Parts &parts,
                       kr_channel_range range, kr_arena *arena, kr_raster *raster,
                       kr_error *error) {
    const OIIO::TypeDesc type = memory_type(raster->depth);
    const OIIO::ROI data = data_window(parts);
    const auto sample = static_cast<OIIO::stride_t>(type.size());
    const OIIO::stride_t pixel = range.count * sample, row = data.width() * pixel;
    raster->samples = kr_arena_alloc(arena, data.npixels(), static_cast<size_t>(pixel));
    if (!raster->samples)
        return kr_fail_memory(error);
    int index = 0, first = 0; /* of the part, and of its channels among all */
    for (const OIIO::ImageSpec &part : parts) {
        int begin = std::max(range.first, first),
            end = std::min(range.first + range.count, first + part.nchannels);
        OIIO::stride_t offset = (part.y - data.ybegin) * row + (part.x - data.xbegin) * pixel +
                                (begin - range.first) * sample;
        if (begin < end && (!input.read_image(index, 0, begin - first, end - first, type,
                                              static_cast<char *>(raster->samples) + offset, pixel,
                                              row, OIIO::AutoStride, has_failed, &input) ||
                            input.has_error()))
            return fail_reading(path, input.geterror(), error);
        index++;
        first += part.nchannels;
    }
    return KR_OK;
}

kr_status read_file(const char *path, const kr_bytes *dds, kr_channel_range range, kr_arena *arena,
                    kr_raster *raster, kr_error *error) {
    OIIO::Filesystem::IOMemReader memory(dds ? dds->data : nullptr, dds ? dds->size : 0);
    OIIO::ImageInput::unique_ptr input;
    Parts parts;
    KR_TRY(open_input(path, dds ? &memory : nullptr, input, error));
    KR_TRY(list_parts(path, *input, parts, error));
    KR_TRY(check_color_spaces(path, parts, error));
    const std::string format = input->format_name();
    correct_channel_names(format, parts[0]);
    *raster = {};
    raster->depth = depth_of(main_part(parts).format);
    if (format == "openexr" && raster->depth < KR_DEPTH_HALF) /* its integers are not codes */
        raster->depth = KR_DEPTH_FLOAT;
    KR_TRY(read_metadata(path, parts, arena, raster->metadata, error));
    KR_TRY(read_tags(format, main_part(parts), arena, raster->tags, error));
    range.count = std::min(range.count, raster->metadata.channel_count - range.first);
    return range.count > 0 ? read_samples(path, *input, parts, range, arena, raster, error) : KR_OK;
}

} // namespace

bool kr_oiio::knows(const char *path) {
    kr_error ignored;
    return guarded(path, &ignored, [&] {
               return format_of_extension(path).empty() ? KR_ERROR_INPUT : KR_OK;
           }) == KR_OK;
}

kr_status kr_oiio::decode(const char *path, const kr_bytes *dds, kr_channel_range range,
                          kr_arena *arena, kr_raster *raster, kr_error *error) {
    return guarded(path, error, [&] { return read_file(path, dds, range, arena, raster, error); });
}
