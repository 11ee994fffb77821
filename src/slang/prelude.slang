// What keratin declares before a user's shader (docs/shaders.md). The structs have the layout of
// those in keratin/plugin.h.

struct KeratinInput {
    float3 to_viewer, to_light, tangent, normal;
    float2 uv;
    float root_to_tip, h;
    uint strand;
    float3 position;
    float strand_count, depth, transmittance, light_width;
    float2 footprint;
};

struct KeratinOutput {
    float3 r, tt, trt, residual, multiple, unshadowed;
};

struct KeratinSky {
    float3 coefficients[9];
};

// Sums the sky's harmonics in a direction, with a factor for each of the three bands.
float3 keratin_sky_sum(KeratinSky sky, float3 d, float3 bands) {
    float3 linear_part = sky.coefficients[1] * d.y + sky.coefficients[2] * d.z +
                         sky.coefficients[3] * d.x;
    float3 quadratic_part = sky.coefficients[4] * (d.x * d.y) + sky.coefficients[5] * (d.y * d.z) +
                            sky.coefficients[6] * ((3 * d.z * d.z - 1) * 0.28867513) +
                            sky.coefficients[7] * (d.x * d.z) +
                            sky.coefficients[8] * ((d.x * d.x - d.y * d.y) / 2);
    return max(sky.coefficients[0] * (0.28209479 * bands.x) + linear_part * (0.48860251 * bands.y) +
                   quadratic_part * (1.09254843 * bands.z),
               float3(0));
}

// The sky's radiance from a direction, in nits.
float3 keratin_sky_radiance(KeratinSky sky, float3 direction) {
    return keratin_sky_sum(sky, direction, float3(1));
}

// The irradiance that the sky gives a surface with this normal, in lux.
float3 keratin_sky_irradiance(KeratinSky sky, float3 normal) {
    return keratin_sky_sum(sky, normal, float3(1, 2.0 / 3, 0.25) * 3.14159265);
}

// A uniform's range, which a fit keeps to.
[__AttributeUsage(_AttributeTargets.Var)]
struct RangeAttribute {
    float min, max;
};

#ifndef KERATIN_GLSL

// Slang refuses an initial value after `uniform`, and a global is a uniform without that word.
#define uniform

// Slang's C++ does not compile for 16-bit vectors, and a desktop GPU computes these in 32 bits.
#define half float
#define half1 float1
#define half2 float2
#define half3 float3
#define half4 float4
#define half2x2 float2x2
#define half3x3 float3x3
#define half3x4 float3x4
#define half4x3 float4x3
#define half4x4 float4x4
#define min16float float
#define min16float2 float2
#define min16float3 float3
#define min16float4 float4

// A fragment has no neighbours, and its opacity is the material's.
#define ddx(x) ((x) * 0)
#define ddy(x) ((x) * 0)
#define fwidth(x) ((x) * 0)
#define clip(x)

#else

#define dFdx(x) ((x) * 0.0)
#define dFdy(x) ((x) * 0.0)
#define fwidth(x) ((x) * 0.0)

#endif

#ifdef KERATIN_HLSL

// HLSL silently drops a vector's last components where a shorter vector is needed, and Slang does
// not. The high cost makes any other conversion win.
#define KERATIN_MIXED(result, name, expression, N, M, first)                                       \
    result name(vector<float, N> a, vector<float, M> wide) {                                       \
        let b = wide.first;                                                                        \
        return expression;                                                                         \
    }                                                                                              \
    result name(vector<float, M> wide, vector<float, N> b) {                                       \
        let a = wide.first;                                                                        \
        return expression;                                                                         \
    }
#define KERATIN_TRUNCATION(N, M, first)                                                            \
    extension vector<float, N> {                                                                   \
        __implicit_conversion(900) __init(vector<float, M> wide) { this = wide.first; }            \
    }                                                                                              \
    KERATIN_MIXED(float##N, operator+, a + b, N, M, first)                                         \
    KERATIN_MIXED(float##N, operator-, a - b, N, M, first)                                         \
    KERATIN_MIXED(float##N, operator*, a * b, N, M, first)                                         \
    KERATIN_MIXED(float##N, operator/, a / b, N, M, first)                                         \
    KERATIN_MIXED(float##N, min, min(a, b), N, M, first)                                           \
    KERATIN_MIXED(float##N, max, max(a, b), N, M, first)                                           \
    KERATIN_MIXED(float, dot, dot(a, b), N, M, first)                                              \
    void operator+=(inout float##N a, float##M wide) { a += wide.first; }                          \
    void operator-=(inout float##N a, float##M wide) { a -= wide.first; }                          \
    void operator*=(inout float##N a, float##M wide) { a *= wide.first; }

KERATIN_TRUNCATION(3, 4, xyz)
KERATIN_TRUNCATION(2, 4, xy)
KERATIN_TRUNCATION(2, 3, xy)

// A scalar converts to a vector of either size, so it would make those calls ambiguous.
#define KERATIN_SCALAR(result, name, N)                                                            \
    result name(float##N a, float b) { return name(a, float##N(b)); }                              \
    result name(float a, float##N b) { return name(float##N(a), b); }
#define KERATIN_SCALARS(N)                                                                         \
    KERATIN_SCALAR(float##N, min, N)                                                               \
    KERATIN_SCALAR(float##N, max, N)                                                               \
    KERATIN_SCALAR(float, dot, N)

KERATIN_SCALARS(2)
KERATIN_SCALARS(3)
KERATIN_SCALARS(4)

#endif
