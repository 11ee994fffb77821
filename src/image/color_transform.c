/* Building and applying the transform from a colour encoding to linear Rec.709. */
#include "image/color_transform.h"

#include "image/color.h"
#include "image/ocio.h"

#include <lcms2.h>
#include <string.h>

/* A curve or matrix within this distance of sRGB's is taken to be exactly sRGB's, so that a file
 * gives the same pixels with an sRGB tag as without one. */
#define SRGB_TOLERANCE 1e-3F

static const kr_chromaticities REC709 = {{0.64F, 0.33F, 0.3F, 0.6F, 0.15F, 0.06F, 0.3127F, 0.329F}};

/* A transfer function, and then an optional matrix. The transfer function is given by the first of
 * is_srgb, icc_curves, curve and icc_tables that is set. */
typedef struct transform {
    bool is_srgb;
    kr_ocio_processor *curve;
    const cmsToneCurve *icc_curves[3];
    cmsHTRANSFORM icc_tables; /* of a profile made of look-up tables; it includes the matrix */
    bool has_matrix;
    kr_color_matrix matrix;
    cmsHPROFILE source, target; /* owned; the target is linear Rec.709 */
} transform;

/* Makes an ICC profile with linear curves. Returns NULL if the chromaticities span no colour
 * space. */
static cmsHPROFILE create_linear_profile(const kr_chromaticities *primaries) {
    const float *xy = primaries->xy;
    const cmsCIExyY white = {xy[6], xy[7], 1};
    const cmsCIExyYTRIPLE rgb = {{xy[0], xy[1], 1}, {xy[2], xy[3], 1}, {xy[4], xy[5], 1}};
    cmsToneCurve *line = white.y > 0 ? cmsBuildGamma(NULL, 1) : NULL;
    if (!line)
        return NULL;
    cmsHPROFILE profile = cmsCreateRGBProfile(&white, &rgb, (cmsToneCurve *[]){line, line, line});
    cmsFreeToneCurve(line);
    return profile;
}

/* Finds the source profile's red, green and blue primaries in linear Rec.709. */
static bool convert_colorants(const transform *t, kr_rgb columns[3]) {
    static const cmsTagSignature tags[] = {cmsSigRedColorantTag, cmsSigGreenColorantTag,
                                           cmsSigBlueColorantTag};
    cmsHPROFILE xyz = cmsCreateXYZProfile();
    cmsHTRANSFORM from_xyz =
        xyz ? cmsCreateTransform(xyz, TYPE_XYZ_DBL, t->target, TYPE_RGB_FLT,
                                 INTENT_RELATIVE_COLORIMETRIC, cmsFLAGS_NOOPTIMIZE)
            : NULL;
    bool succeeded = from_xyz;
    for (int c = 0; c < 3 && succeeded; c++) {
        const cmsCIEXYZ *colorant = cmsReadTag(t->source, tags[c]);
        float rgb[3] = {NAN, NAN, NAN};
        if (colorant)
            cmsDoTransform(from_xyz, colorant, rgb, 1);
        columns[c] = (kr_rgb){rgb[0], rgb[1], rgb[2]};
        succeeded = isfinite(rgb[0] + rgb[1] + rgb[2]);
    }
    if (from_xyz)
        cmsDeleteTransform(from_xyz);
    if (xyz)
        cmsCloseProfile(xyz);
    return succeeded;
}

/* Sets the matrix from the source profile's primaries, and marks it as needed unless they are
 * sRGB's. */
static bool find_matrix(transform *t) {
    kr_rgb columns[3];
    if (!convert_colorants(t, columns))
        return false;
    t->matrix = (kr_color_matrix){columns[0], {1, 1, 1}, columns[2]};
    for (int i = 0; i < 9; i++)
        t->has_matrix |=
            fabsf(columns[i / 3][i % 3] - (i / 3 == i % 3 ? 1.0F : 0.0F)) > SRGB_TOLERANCE;
    return true;
}

/* OpenEXR marks CIE XYZ with the corners of the chromaticity diagram. Such values are absolute, so
 * their nominal white is not adapted: the colour that becomes white is D65. */
static bool find_xyz_matrix(transform *t, kr_chromaticities corners) {
    float x = corners.xy[6] = REC709.xy[6], y = corners.xy[7] = REC709.xy[7];
    kr_rgb columns[3];
    if (!(t->source = create_linear_profile(&corners)) || !convert_colorants(t, columns))
        return false;
    kr_rgb of_x = columns[0] * y / x, of_z = columns[2] * y / (1 - x - y);
    t->matrix = (kr_color_matrix){of_x, of_x + columns[1] + of_z, of_z};
    return t->has_matrix = true;
}

static kr_status use_primaries(const char *path, const kr_chromaticities *primaries, transform *t,
                               kr_error *error) {
    const float *xy = primaries->xy;
    bool is_xyz = xy[0] == 1 && xy[1] == 0 && xy[2] == 0 && xy[3] == 1 && xy[4] == 0 && xy[5] == 0;
    if (is_xyz ? find_xyz_matrix(t, *primaries)
               : (t->source = create_linear_profile(primaries)) && find_matrix(t))
        return KR_OK;
    return kr_fail(error, path,
                   "its chromaticities do not describe a colour space" KR_COLOR_SPACE_ADVICE);
}

/* Reads the source profile's tone response curves, and notes whether they are sRGB's. */
static bool use_icc_curves(transform *t, bool is_grey) {
    static const cmsTagSignature tags[] = {cmsSigRedTRCTag, cmsSigGreenTRCTag, cmsSigBlueTRCTag};
    t->is_srgb = true;
    for (int c = 0; c < 3; c++) {
        if (!(t->icc_curves[c] = cmsReadTag(t->source, is_grey ? cmsSigGrayTRCTag : tags[c])))
            return false;
        for (int code = 0; code < KR_BYTE_CODES; code++) {
            float value = (float)code / 255;
            t->is_srgb &= fabsf(cmsEvalToneCurveFloat(t->icc_curves[c], value) -
                                kr_srgb_decode(value)) < SRGB_TOLERANCE;
        }
    }
    return true;
}

static kr_status use_icc_profile(const char *path, const kr_color_encoding *encoding, transform *t,
                                 kr_error *error) {
    t->source = cmsOpenProfileFromMem(encoding->icc_profile, (cmsUInt32Number)encoding->icc_size);
    cmsColorSpaceSignature space = t->source ? cmsGetColorSpace(t->source) : cmsSigRgbData;
    if (space != cmsSigRgbData && space != cmsSigGrayData)
        return kr_fail(
            error, path,
            "its ICC profile is for %s, which keratin does not convert" KR_COLOR_SPACE_ADVICE,
            space == cmsSigCmykData ? "CMYK" : "neither RGB nor grey");
    bool is_usable = t->source;
    if (is_usable && space == cmsSigGrayData)
        is_usable = use_icc_curves(t, true);
    else if (is_usable && cmsIsMatrixShaper(t->source))
        is_usable = use_icc_curves(t, false) && find_matrix(t);
    else if (is_usable)
        is_usable =
            (t->icc_tables = cmsCreateTransform(t->source, TYPE_RGB_FLT, t->target, TYPE_RGB_FLT,
                                                INTENT_RELATIVE_COLORIMETRIC, 0));
    return is_usable ? KR_OK
                     : kr_fail(error, path, "its ICC profile is damaged" KR_COLOR_SPACE_ADVICE);
}

/* Fills a zeroed transform. The caller frees it even after a failure. */
static kr_status init_transform(const char *path, const kr_color_encoding *encoding, transform *t,
                                kr_error *error) {
    if ((encoding->icc_profile || encoding->primaries) &&
        !(t->target = create_linear_profile(&REC709)))
        return kr_fail_memory(error);
    if (encoding->icc_profile)
        return use_icc_profile(path, encoding, t, error);
    t->is_srgb = encoding->transfer == KR_TRANSFER_SRGB;
    if (!t->is_srgb && encoding->transfer != KR_TRANSFER_LINEAR)
        KR_TRY(kr_ocio_curve_create(path, encoding, &t->curve, error));
    return encoding->primaries ? use_primaries(path, encoding->primaries, t, error) : KR_OK;
}

static void free_transform(transform *t) {
    kr_ocio_free(t->curve);
    if (t->icc_tables)
        cmsDeleteTransform(t->icc_tables);
    if (t->source)
        cmsCloseProfile(t->source);
    if (t->target)
        cmsCloseProfile(t->target);
}

/* Applies the transfer function in place. */
static void linearize(const transform *t, float rgb[3]) {
    if (t->is_srgb)
        for (int c = 0; c < 3; c++)
            rgb[c] = kr_srgb_decode(rgb[c]);
    else if (t->icc_curves[0])
        for (int c = 0; c < 3; c++)
            rgb[c] = cmsEvalToneCurveFloat(t->icc_curves[c], rgb[c]);
    else if (t->curve)
        kr_ocio_apply(t->curve, rgb);
    else if (t->icc_tables)
        cmsDoTransform(t->icc_tables, rgb, rgb, 1);
}

static void apply_transform(const transform *t, const kr_color_span *colors) {
    const int *at = colors->channels;
    bool is_grey = at[0] == at[1];
    if (!t->is_srgb && !t->curve && !t->icc_curves[0] && !t->icc_tables && !t->has_matrix)
        return;
    for (size_t i = 0; i < colors->count; i++) {
        float *pixel = colors->pixels + i * colors->stride;
        float rgb[] = {pixel[at[0]], pixel[at[1]], pixel[at[2]]};
        linearize(t, rgb);
        kr_float4 color = {rgb[0], rgb[1], rgb[2]};
        if (t->has_matrix && !is_grey)
            color = kr_color_matrix_apply(&t->matrix, color);
        for (int c = 0; c < 3; c++)
            pixel[at[c]] = color[c];
    }
}

kr_status kr_color_convert(const char *path, const kr_color_encoding *encoding,
                           const kr_color_span *colors, kr_error *error) {
    transform t = {0};
    kr_status status = init_transform(path, encoding, &t, error);
    if (status == KR_OK)
        apply_transform(&t, colors);
    free_transform(&t);
    return status;
}

kr_status kr_color_to_rec709(kr_color_space space, kr_float4 *color, kr_error *error) {
    kr_color_encoding encoding = kr_color_space_encoding(space);
    return kr_color_convert(NULL, &encoding, &(kr_color_span){(float *)color, 1, 4, {0, 1, 2}},
                            error);
}

kr_status kr_decoder_make(const char *path, const kr_color_encoding *encoding,
                          kr_code_format format, kr_arena *arena, kr_decoder **decoder,
                          kr_error *error) {
    const size_t count = kr_code_count(format);
    kr_decoder *made = kr_arena_alloc(arena, 1, sizeof *made + count * sizeof(float));
    if (!made)
        return kr_fail_memory(error);
    transform t = {0};
    kr_status status = init_transform(path, encoding, &t, error);
    *made = (kr_decoder){format, t.has_matrix, t.matrix};
    bool is_supported = status == KR_OK && !t.icc_tables;
    for (unsigned code = 0; code < count && is_supported; code++) {
        float value = kr_code_value(format, code), rgb[] = {value, value, value};
        if (!isfinite(value))
            continue;
        linearize(&t, rgb);
        made->linear[code] = rgb[0];
        is_supported = rgb[0] == rgb[1] && rgb[1] == rgb[2];
    }
    free_transform(&t);
    *decoder = is_supported ? made : NULL;
    return status;
}
