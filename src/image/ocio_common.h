/* What the C++ files of the OpenColorIO shim share. */
#pragma once

#include "image/ocio.h"

#include <OpenColorIO/OpenColorIO.h>

#include <initializer_list>

namespace OCIO = OCIO_NAMESPACE;

struct kr_ocio_processor {
    OCIO::ConstCPUProcessorRcPtr cpu;
};

namespace kr_ocio {

/* The transforms, one after another. */
OCIO::GroupTransformRcPtr chain(std::initializer_list<OCIO::TransformRcPtr> steps);

/* From linear Rec.709 to ACES2065-1. */
OCIO::TransformRcPtr rec709_to_aces();

/* A new processor, which takes no shortcut that would change its results. */
kr_ocio_processor *compile(const OCIO::ConstConfigRcPtr &config,
                           const OCIO::ConstTransformRcPtr &transform);

} // namespace kr_ocio
