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

// A fragment's opacity is the material's.
#define discard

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

// A fragment has no neighbours.
#define ddx(x) ((x) * 0)
#define ddy(x) ((x) * 0)
#define ddx_coarse ddx
#define ddy_coarse ddy
#define ddx_fine ddx
#define ddy_fine ddy
#define fwidth(x) ((x) * 0)
#define clip(x)

#else

#define dFdx(x) ((x) * 0.0)
#define dFdy(x) ((x) * 0.0)
#define fwidth(x) ((x) * 0.0)
#define gl_FrontFacing true

// Slang's C++ target has only the scalar layout, and keratin fills a block by reflection. So the
// shader's own layouts are dropped. The second one escapes that, since no bracket follows it yet.
#define layout(...)
#define KERATIN_LAYOUT (scalar)
#define uniform layout KERATIN_LAYOUT uniform

// These are the older names of WebGL 1.
#define varying in
#define texture2D(...) texture(__VA_ARGS__)

// Slang fills a whole matrix with a scalar, but GLSL puts it only on the diagonal. A smaller matrix
// is completed by the identity. The macros choose these functions for a call with one argument.
// Otherwise they use HLSL's name for the type, since Slang would expand their own name for ever.
// The attribute lets a function initialise a constant.
#define KERATIN_MATRIX(name, C, R)                                                                 \
    [__readNone] matrix<float, C, R> name(float s) {                                               \
        matrix<float, C, R> m;                                                                     \
        for (int c = 0; c < C; c++)                                                                \
            for (int r = 0; r < R; r++)                                                            \
                m[c][r] = c == r ? s : 0;                                                          \
        return m;                                                                                  \
    }                                                                                              \
    [__readNone] matrix<float, C, R> name<let N : int, let M : int>(matrix<float, N, M> other) {   \
        var m = name(1.0);                                                                         \
        for (int c = 0; c < min(C, N); c++)                                                        \
            for (int r = 0; r < min(R, M); r++)                                                    \
                m[c][r] = other[c][r];                                                             \
        return m;                                                                                  \
    }
#define KERATIN_17TH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, chosen, ...) chosen
#define KERATIN_CONSTRUCTOR(T, of_one, ...)                                                        \
    KERATIN_17TH(__VA_ARGS__, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, of_one, T)(__VA_ARGS__)

KERATIN_MATRIX(keratin_mat2x2, 2, 2)
KERATIN_MATRIX(keratin_mat2x3, 2, 3)
KERATIN_MATRIX(keratin_mat2x4, 2, 4)
KERATIN_MATRIX(keratin_mat3x2, 3, 2)
KERATIN_MATRIX(keratin_mat3x3, 3, 3)
KERATIN_MATRIX(keratin_mat3x4, 3, 4)
KERATIN_MATRIX(keratin_mat4x2, 4, 2)
KERATIN_MATRIX(keratin_mat4x3, 4, 3)
KERATIN_MATRIX(keratin_mat4x4, 4, 4)
[__readNone] mat2 keratin_mat2x2(vec4 v) { return mat2(v.xy, v.zw); }
#define mat2(...) KERATIN_CONSTRUCTOR(float2x2, keratin_mat2x2, __VA_ARGS__)
#define mat3(...) KERATIN_CONSTRUCTOR(float3x3, keratin_mat3x3, __VA_ARGS__)
#define mat4(...) KERATIN_CONSTRUCTOR(float4x4, keratin_mat4x4, __VA_ARGS__)
#define mat2x2(...) KERATIN_CONSTRUCTOR(float2x2, keratin_mat2x2, __VA_ARGS__)
#define mat2x3(...) KERATIN_CONSTRUCTOR(float2x3, keratin_mat2x3, __VA_ARGS__)
#define mat2x4(...) KERATIN_CONSTRUCTOR(float2x4, keratin_mat2x4, __VA_ARGS__)
#define mat3x2(...) KERATIN_CONSTRUCTOR(float3x2, keratin_mat3x2, __VA_ARGS__)
#define mat3x3(...) KERATIN_CONSTRUCTOR(float3x3, keratin_mat3x3, __VA_ARGS__)
#define mat3x4(...) KERATIN_CONSTRUCTOR(float3x4, keratin_mat3x4, __VA_ARGS__)
#define mat4x2(...) KERATIN_CONSTRUCTOR(float4x2, keratin_mat4x2, __VA_ARGS__)
#define mat4x3(...) KERATIN_CONSTRUCTOR(float4x3, keratin_mat4x3, __VA_ARGS__)
#define mat4x4(...) KERATIN_CONSTRUCTOR(float4x4, keratin_mat4x4, __VA_ARGS__)

// Slang's C++ target lacks this. It is Gauss-Jordan elimination with partial pivoting. It is generic,
// so that a shader may define its own for one size.
[__readNone] matrix<float, N, N> inverse<let N : int>(matrix<float, N, N> m) {
    matrix<float, N, N> result;
    for (int i = 0; i < N; i++)
        for (int k = 0; k < N; k++)
            result[i][k] = i == k ? 1 : 0;
    for (int i = 0; i < N; i++) {
        int pivot = i;
        for (int k = i + 1; k < N; k++)
            pivot = abs(m[k][i]) > abs(m[pivot][i]) ? k : pivot;
        let row = m[pivot] / m[pivot][i];
        let result_row = result[pivot] / m[pivot][i];
        m[pivot] = m[i];
        result[pivot] = result[i];
        for (int k = 0; k < N; k++) {
            result[k] = k == i ? result_row : result[k] - result_row * m[k][i];
            m[k] = k == i ? row : m[k] - row * m[k][i];
        }
    }
    return result;
}

// Slang's own versions of these do not compile as C++.
vec4 texelFetch(sampler2D image, ivec2 texel, int level) {
    return image.__getTexture().Load(int3(texel, level));
}

vec4 textureGrad(sampler2D image, vec2 uv, vec2 dx, vec2 dy) { return texture(image, uv); }
vec4 texture(sampler2D image, vec2 uv, float bias) { return texture(image, uv); }

ivec2 textureSize(sampler2D image, int level) {
    uint width, height;
    image.__getTexture().GetDimensions(width, height);
    return max(ivec2(width, height) >> level, ivec2(1));
}

#endif

#ifdef KERATIN_HLSL

// These are the textures of Direct3D 9, which Unity's built-in pipeline uses.
typealias sampler2D = Sampler2D;
float4 tex2D(sampler2D image, float2 uv) { return image.Sample(uv); }
float4 tex2Dlod(sampler2D image, float4 uv) { return image.SampleLevel(uv.xy, uv.w); }

// Slang's C++ lacks these look-ups. A fragment has no derivatives, so the first two are `Sample`.
extension<T : ITexelElement> Texture2D<T> {
    T SampleBias(SamplerState s, float2 uv, float bias) { return Sample(s, uv); }
    T SampleGrad(SamplerState s, float2 uv, float2 dx, float2 dy) { return Sample(s, uv); }
    __subscript(uint2 texel)->T { get { return Load(int3(int2(texel), 0)); } }
}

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
