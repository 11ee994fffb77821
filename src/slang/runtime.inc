// The C++ that joins the code that Slang generates to keratin/plugin.h. It follows both, and glue.c
// writes what depends on the shader before and after it.

#include <cmath>
#include <cstring>
#include <new>

namespace keratin {

// The input that this thread is shading, if the shader has textures.
static thread_local const kr_shader_input *current_input;

// A texture behind the interface that Slang's C++ calls.
struct Texture final : ITexture {
    const kr_shader_texture *texture;
    int dimensions;

    Texture(const kr_shader_texture *bound, int axes) : texture(bound), dimensions(axes) {}

    TextureDimensions GetDimensions(int) override {
        TextureDimensions size = {};
        size.shape = dimensions;
        size.width = texture->width;
        size.height = texture->height;
        size.depth = texture->depth;
        size.numberOfLevels = 1;
        return size;
    }

    void Load(const int32_t *location, void *out, size_t size) override {
        int xyz[3] = {};
        float rgba[4];
        std::memcpy(xyz, location, dimensions * sizeof *xyz);
        texture->load(texture, xyz, rgba);
        std::memcpy(out, rgba, size);
    }

    void Sample(SamplerState sampler, const float *location, void *out, size_t size) override {
        SampleLevel(sampler, location, 0, out, size);
    }

    // There are no derivatives, so only a look-up at the fragment's own UV has a known footprint.
    void SampleLevel(SamplerState, const float *location, float level, void *out,
                     size_t size) override {
        float uvw[3] = {0.5F, 0.5F, 0.5F}, rgba[4];
        std::memcpy(uvw, location, dimensions * sizeof *uvw);
        const kr_shader_input *input = current_input;
        const float *footprint =
            uvw[0] == input->uv[0] && uvw[1] == input->uv[1] ? input->footprint : nullptr;
        float of_level[2];
        if (level > 0) {
            of_level[0] = std::exp2(level) / texture->width;
            of_level[1] = 0;
            footprint = of_level;
        }
        texture->sample(texture, uvw, footprint, rgba);
        std::memcpy(out, rgba, size);
    }
};

static_assert(sizeof(Texture) <= KERATIN_TEXTURE_BYTES, "glue.c leaves too little room");

// Makes a texture in the constants at `place`, and points the shader's variable at it.
static void put_texture(char *variable, char *place, const kr_shader_texture *texture, int axes) {
    ITexture *made = new (place) Texture(texture, axes);
    std::memcpy(variable, &made, sizeof made);
}

static void put_buffer(char *variable, char *buffer) {
    std::memcpy(variable, &buffer, sizeof buffer);
}

template <typename T> static void put_reals(char *variable, const float *numbers, int count) {
    for (int i = 0; i < count; i++)
        reinterpret_cast<T *>(variable)[i] = T(numbers[i]);
}

template <typename T> static void put_integers(char *variable, const float *numbers, int count) {
    for (int i = 0; i < count; i++)
        reinterpret_cast<T *>(variable)[i] = T(std::llround(numbers[i]));
}

// The parameters of each entry point, as wrapper.c declares them.
struct Arguments {
    const void *input;
    void *output;
    const void *sky;
};

using EntryPoint = void(ComputeThreadVaryingInput *, void *, void *);

// A shader's UVs have v = 0 at the top of an image, as its textures do.
template <EntryPoint entry>
[[gnu::flatten]] static inline void call(const kr_shader_input *input, const void *sky, kr_shader_output *output) {
    kr_shader_input flipped = *input;
    flipped.uv[1] = 1 - flipped.uv[1];
    if (KERATIN_HAS_TEXTURES)
        current_input = &flipped;
    ComputeThreadVaryingInput thread = {};
    Arguments arguments = {&flipped, output, sky};
    entry(&thread, &arguments, const_cast<void *>(input->constants));
}

// Copies the initial value of the uniform with this index to `numbers`.
template <EntryPoint entry> static void get_default(int index, float *numbers, int count) {
    alignas(16) static char no_constants[KERATIN_CONSTANTS_BYTES];
    float values[4] = {};
    ComputeThreadVaryingInput thread = {};
    Arguments arguments = {&index, values, nullptr};
    entry(&thread, &arguments, no_constants);
    std::memcpy(numbers, values, count * sizeof *numbers);
}

} // namespace keratin
