#include "image/ocio.h"

#include <OpenColorIO/OpenColorIO.h>

namespace OCIO = OCIO_NAMESPACE;

struct kr_ocio_curve {
    OCIO::ConstCPUProcessorRcPtr processor;
};

namespace {

OCIO::TransformRcPtr builtin(const char *style) {
    auto transform = OCIO::BuiltinTransform::Create();
    transform->setStyle(style);
    return transform;
}

OCIO::TransformRcPtr power(double gamma) {
    auto transform = OCIO::ExponentTransform::Create();
    transform->setValue({gamma, gamma, gamma, 1});
    transform->setNegativeStyle(OCIO::NEGATIVE_MIRROR);
    return transform;
}

/* OpenColorIO counts in units of 100 nits. In a picture, 1 is the white of paper, which ITU-R
 * BT.2408 puts at 203 nits. */
OCIO::TransformRcPtr perceptual_quantizer() {
    const double scale = 100.0 / 203, scales[] = {scale, scale, scale, 1};
    double matrix[16], offset[4];
    OCIO::MatrixTransform::Scale(matrix, offset, scales);
    auto scaling = OCIO::MatrixTransform::Create();
    scaling->setMatrix(matrix);
    auto group = OCIO::GroupTransform::Create();
    group->appendTransform(builtin("CURVE - ST-2084_to_LINEAR"));
    group->appendTransform(scaling);
    return group;
}

OCIO::TransformRcPtr transform_of(const kr_color_encoding &encoding) {
    if (encoding.transfer == KR_TRANSFER_PQ)
        return perceptual_quantizer();
    if (encoding.transfer == KR_TRANSFER_ACESCCT)
        return builtin("CURVE - ACEScct-LOG_to_LINEAR");
    return power(encoding.gamma);
}

} // namespace

kr_status kr_ocio_curve_create(const char *path, const kr_color_encoding *encoding,
                               kr_ocio_curve **curve, kr_error *error) {
    try {
        auto processor = OCIO::Config::CreateRaw()->getProcessor(transform_of(*encoding));
        *curve =
            new kr_ocio_curve{processor->getOptimizedCPUProcessor(OCIO::OPTIMIZATION_LOSSLESS)};
        return KR_OK;
    } catch (const OCIO::Exception &failure) {
        return kr_fail(error, path, "its transfer function cannot be used: %s", failure.what());
    } catch (...) {
        return kr_fail_memory(error);
    }
}

void kr_ocio_curve_apply(const kr_ocio_curve *curve, float rgb[3]) {
    curve->processor->applyRGB(rgb);
}

void kr_ocio_curve_free(kr_ocio_curve *curve) {
    delete curve;
}
