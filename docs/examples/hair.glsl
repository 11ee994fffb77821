// A hair shader for keratin, in GLSL: three Gaussian highlights, and a term for multiple scattering
// that reaches into the hair's shadow. hair.hlsl is the same shader in HLSL, and says what each
// uniform means. An OpenGL program can include this file as it is.

const float PI = 3.14159265;

// Only keratin knows this attribute.
#ifdef KERATIN
#define RANGE(low, high) [Range(low, high)]
#else
#define RANGE(low, high)
#endif

RANGE(0, 1) uniform vec3 Color = vec3(0.4, 0.2, 0.1);
RANGE(0.02, 1) uniform float Width = 0.2;
RANGE(-0.3, 0.3) uniform float Shift = 0.05;
RANGE(0, 4) uniform float Specular = 1.0;
RANGE(0, 4) uniform float Transmission = 1.0;
RANGE(0, 4) uniform float Glint = 1.0;
RANGE(0, 4) uniform float Scatter = 0.5;
RANGE(0, 1) uniform vec3 ScatterColor = vec3(0.5);

struct HairLobes {
    vec3 R, TT, TRT, Scattered;
};

float Gaussian(float x, float variance) {
    return exp(-x * x / (2.0 * variance)) * inversesqrt(2.0 * PI * variance);
}

// L points to the light, V to the viewer and T to the strand's tip. LightWidth is in radians, and
// Strands is the number of strands between this point and the light.
HairLobes ShadeHair(vec3 L, vec3 V, vec3 T, float LightWidth, float Strands) {
    float sinL = dot(L, T), sinV = dot(V, T);
    float cosL = sqrt(max(1.0 - sinL * sinL, 0.0)), cosV = sqrt(max(1.0 - sinV * sinV, 0.0));
    float cosPhi = clamp((dot(L, V) - sinL * sinV) / max(cosL * cosV, 1e-4), -1.0, 1.0);
    float offCone = sinL + sinV, variance = Width * Width, blur = LightWidth * LightWidth;
    float grazing = 1.0 - sqrt(clamp(0.5 + 0.5 * dot(L, V), 0.0, 1.0)), squared = grazing * grazing;
    float fresnel = 0.046 + 0.954 * squared * squared * grazing;

    HairLobes lobes;
    lobes.R = vec3(Specular * fresnel * 0.25 * sqrt(0.5 + 0.5 * cosPhi) *
                   Gaussian(offCone + 2.0 * Shift, variance + blur));
    lobes.TT = Transmission * Color * 0.6 * exp(-3.5 * (1.0 + cosPhi)) *
               Gaussian(offCone - Shift, variance / 4.0 + blur);
    lobes.TRT = Glint * Color * Color * 0.025 * exp(2.0 * (cosPhi - 1.0)) *
                Gaussian(offCone - 4.0 * Shift, 4.0 * variance + blur);
    lobes.Scattered = Scatter * ScatterColor * exp(-Strands * (1.0 - ScatterColor)) *
                      (cosL / (4.0 * PI) * Gaussian(offCone, 0.3 + 4.0 * variance + blur));
    return lobes;
}

#ifdef KERATIN
// The adapter. In an engine's shader, it is the only part that is written for keratin.
void keratin_shade(KeratinInput i, inout KeratinOutput o) {
    HairLobes lobes = ShadeHair(i.to_light, i.to_viewer, i.tangent, i.light_width, i.strand_count);
    o.r = lobes.R;
    o.tt = lobes.TT;
    o.trt = lobes.TRT;
    o.unshadowed = lobes.Scattered;
}
#endif
