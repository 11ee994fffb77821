// A hair shader for keratin, in HLSL: three Gaussian highlights, and a term for multiple scattering
// that reaches into the hair's shadow. hair.glsl is the same shader in GLSL.

static const float PI = 3.14159265;

cbuffer HairMaterial {
    [Range(0, 1)] float3 Color = float3(0.4, 0.2, 0.1);
    [Range(0.02, 1)] float Width = 0.2;      // of the white highlight, in radians
    [Range(-0.3, 0.3)] float Shift = 0.05;   // the tilt of the cuticle, in radians
    [Range(0, 4)] float Specular = 1;        // the strength of the white highlight
    [Range(0, 4)] float Transmission = 1;    // the strength of light through a strand
    [Range(0, 4)] float Glint = 1;           // the strength of the coloured highlight
    [Range(0, 4)] float Scatter = 0.5;       // the strength of multiple scattering
    [Range(0, 1)] float3 ScatterColor = 0.5; // the share of that light that passes each strand
};

struct HairLobes {
    float3 R, TT, TRT, Scattered;
};

float Gaussian(float x, float variance) {
    return exp(-x * x / (2 * variance)) * rsqrt(2 * PI * variance);
}

// L points to the light, V to the viewer and T to the strand's tip. LightWidth is in radians, and
// Strands is the number of strands between this point and the light.
HairLobes ShadeHair(float3 L, float3 V, float3 T, float LightWidth, float Strands) {
    float sinL = dot(L, T), sinV = dot(V, T);
    float cosL = sqrt(saturate(1 - sinL * sinL)), cosV = sqrt(saturate(1 - sinV * sinV));
    float cosPhi = clamp((dot(L, V) - sinL * sinV) / max(cosL * cosV, 1e-4), -1, 1);
    float offCone = sinL + sinV, variance = Width * Width, blur = LightWidth * LightWidth;
    float grazing = 1 - sqrt(saturate(0.5 + 0.5 * dot(L, V))), squared = grazing * grazing;
    float fresnel = 0.046 + 0.954 * squared * squared * grazing;

    HairLobes lobes;
    lobes.R = Specular * fresnel * 0.25 * sqrt(0.5 + 0.5 * cosPhi) *
              Gaussian(offCone + 2 * Shift, variance + blur);
    lobes.TT = Transmission * Color * 0.6 * exp(-3.5 * (1 + cosPhi)) *
               Gaussian(offCone - Shift, variance / 4 + blur);
    lobes.TRT = Glint * Color * Color * 0.025 * exp(2 * (cosPhi - 1)) *
                Gaussian(offCone - 4 * Shift, 4 * variance + blur);
    lobes.Scattered = Scatter * ScatterColor * exp(-Strands * (1 - ScatterColor)) *
                      (cosL / (4 * PI) * Gaussian(offCone, 0.3 + 4 * variance + blur));
    return lobes;
}

// The adapter. In an engine's shader, it is the only part that is written for keratin.
void keratin_shade(KeratinInput i, inout KeratinOutput o) {
    HairLobes lobes = ShadeHair(i.to_light, i.to_viewer, i.tangent, i.light_width, i.strand_count);
    o.r = lobes.R;
    o.tt = lobes.TT;
    o.trt = lobes.TRT;
    o.unshadowed = lobes.Scattered;
}
