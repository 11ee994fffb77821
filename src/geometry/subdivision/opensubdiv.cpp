#include "geometry/subdivision/opensubdiv.h"

#include <opensubdiv/far/error.h>
#include <opensubdiv/far/primvarRefiner.h>
#include <opensubdiv/far/topologyDescriptor.h>

#include <memory>
#include <mutex>
#include <vector>

namespace {

namespace Far = OpenSubdiv::Far;
namespace Sdc = OpenSubdiv::Sdc;

/* An edge that has more sharpness than this left is shaded as sharp. Its rounding is then narrower
 * than the faces beside it. */
constexpr float MIN_SHADED_SHARPNESS = 0.5F;

/* Three floats, with the methods that OpenSubdiv calls. */
struct Value {
    float v[3];
    void Clear() {
        v[0] = v[1] = v[2] = 0;
    }
    void AddWithWeight(const Value &other, float weight) {
        for (int i = 0; i < 3; i++)
            v[i] += weight * other.v[i];
    }
};

template <typename T> T *allocate(const kr_osd_request &request, size_t count) {
    void *memory = request.allocate(request.owner, count, sizeof(T));
    if (!memory)
        throw std::bad_alloc();
    return static_cast<T *>(memory);
}

const int *as_indices(const uint32_t *indices) {
    return reinterpret_cast<const int *>(indices);
}

Far::TopologyRefiner *make_refiner(const kr_osd_request &request) {
    static const Sdc::SchemeType SCHEMES[] = {Sdc::SCHEME_CATMARK, Sdc::SCHEME_LOOP,
                                              Sdc::SCHEME_BILINEAR};
    static const Sdc::Options::VtxBoundaryInterpolation BOUNDARIES[] = {
        Sdc::Options::VTX_BOUNDARY_EDGE_AND_CORNER, Sdc::Options::VTX_BOUNDARY_EDGE_ONLY,
        Sdc::Options::VTX_BOUNDARY_NONE};
    std::vector<int> edges, corners;
    std::vector<float> edge_weights, corner_weights;
    for (size_t i = 0; i < request.crease_count; i++) {
        const int *ends = as_indices(request.crease_ends) + 2 * i;
        const bool is_corner = ends[0] == ends[1];
        std::vector<int> &vertices = is_corner ? corners : edges;
        vertices.insert(vertices.end(), ends, ends + (is_corner ? 1 : 2));
        (is_corner ? corner_weights : edge_weights).push_back(request.sharpnesses[i]);
    }
    Far::TopologyDescriptor::FVarChannel channels[KR_OSD_MAX_CHANNELS];
    for (size_t i = 0; i < request.channel_count; i++) {
        channels[i].numValues = static_cast<int>(request.channels[i].count);
        channels[i].valueIndices = as_indices(request.channels[i].indices);
    }
    Far::TopologyDescriptor mesh;
    mesh.numVertices = channels[0].numValues;
    mesh.numFaces = static_cast<int>(request.face_count);
    mesh.numVertsPerFace = as_indices(request.face_sizes);
    mesh.vertIndicesPerFace = channels[0].valueIndices;
    mesh.numCreases = static_cast<int>(edge_weights.size());
    mesh.creaseVertexIndexPairs = edges.data();
    mesh.creaseWeights = edge_weights.data();
    mesh.numCorners = static_cast<int>(corners.size());
    mesh.cornerVertexIndices = corners.data();
    mesh.cornerWeights = corner_weights.data();
    mesh.numFVarChannels = static_cast<int>(request.channel_count) - 1;
    mesh.fvarChannels = channels + 1;
    Sdc::Options rules;
    rules.SetVtxBoundaryInterpolation(BOUNDARIES[request.boundary]);
    rules.SetFVarLinearInterpolation(
        static_cast<Sdc::Options::FVarLinearInterpolation>(request.linear_uvs));
    return Far::TopologyRefinerFactory<Far::TopologyDescriptor>::Create(
        mesh, {SCHEMES[request.scheme], rules});
}

/* `fvar` is the number of a face-varying channel, or -1 for the positions. */
kr_osd_channel refine_channel(const kr_osd_request &request, const Far::TopologyRefiner &refiner,
                              int fvar) {
    const Far::PrimvarRefiner primvars(refiner);
    const kr_osd_channel &given = request.channels[fvar + 1];
    const auto *first = reinterpret_cast<const Value *>(given.values);
    std::vector<Value> coarse(first, first + given.count);
    for (int i = 1; i <= request.levels; i++) {
        const Far::TopologyLevel &level = refiner.GetLevel(i);
        std::vector<Value> fine(
            static_cast<size_t>(fvar < 0 ? level.GetNumVertices() : level.GetNumFVarValues(fvar)));
        Value *out = fine.data();
        if (fvar < 0)
            primvars.Interpolate(i, coarse.data(), out);
        else
            primvars.InterpolateFaceVarying(i, coarse.data(), out, fvar);
        coarse.swap(fine);
    }
    auto *limit = allocate<Value>(request, coarse.size());
    if (fvar < 0)
        primvars.Limit(coarse.data(), limit);
    else
        primvars.LimitFaceVarying(coarse.data(), limit, fvar);

    const Far::TopologyLevel &last = refiner.GetLevel(request.levels);
    auto *indices = allocate<uint32_t>(request, static_cast<size_t>(last.GetNumFaceVertices()));
    uint32_t *next = indices;
    for (int face = 0; face < last.GetNumFaces(); face++)
        for (int index : fvar < 0 ? last.GetFaceVertices(face) : last.GetFaceFVarValues(face, fvar))
            *next++ = static_cast<uint32_t>(index);
    return {coarse.size(), limit->v, indices};
}

void describe_faces(const kr_osd_request &request, const Far::TopologyRefiner &refiner,
                    kr_osd_result &result) {
    const Far::TopologyLevel &last = refiner.GetLevel(request.levels);
    result.face_count = static_cast<size_t>(last.GetNumFaces());
    result.face_size = static_cast<size_t>(last.GetFaceVertices(0).size());
    result.edge_count = static_cast<size_t>(last.GetNumEdges());
    result.base_faces = allocate<uint32_t>(request, result.face_count);
    uint32_t *next = result.edges =
        allocate<uint32_t>(request, result.face_count * result.face_size);
    for (int face = 0; face < last.GetNumFaces(); face++) {
        int base = face;
        for (int level = request.levels; level > 0; level--)
            base = refiner.GetLevel(level).GetFaceParentFace(base);
        result.base_faces[face] = last.IsFaceHole(face) ? UINT32_MAX : static_cast<uint32_t>(base);
        for (int edge : last.GetFaceEdges(face))
            *next++ = last.GetEdgeSharpness(edge) > MIN_SHADED_SHARPNESS
                          ? UINT32_MAX
                          : static_cast<uint32_t>(edge);
    }
}

/* OpenSubdiv would otherwise print its messages, such as that a crease is not on an edge. */
void silence() {
    Far::SetErrorCallback([](Far::ErrorType, const char *) {});
    Far::SetWarningCallback([](const char *) {});
}

} // namespace

kr_status kr_osd_refine(const kr_osd_request *request, kr_osd_result *result) {
    try {
        static std::once_flag once;
        std::call_once(once, silence);
        const std::unique_ptr<Far::TopologyRefiner> refiner(make_refiner(*request));
        if (!refiner)
            return KR_ERROR_INPUT;
        Far::TopologyRefiner::UniformOptions options(request->levels);
        options.fullTopologyInLastLevel = true; /* the limit surface needs it */
        refiner->RefineUniform(options);
        for (size_t i = 0; i < request->channel_count; i++)
            result->channels[i] = refine_channel(*request, *refiner, static_cast<int>(i) - 1);
        describe_faces(*request, *refiner, *result);
        return KR_OK;
    } catch (const std::exception &) {
        return KR_ERROR_RUNTIME;
    }
}
