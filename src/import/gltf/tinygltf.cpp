#include "import/gltf/tinygltf.h"

#include <tiny_gltf.h>

#include <algorithm>
#include <cstdio>

struct kr_tinygltf {
    tinygltf::Model model;
    std::vector<unsigned char> decoded;
};

namespace {

/* tinygltf asks for each buffer's file in turn, and then for the images' files, which it is not
 * given. */
struct Files {
    const kr_tinygltf_request &request;
    size_t next;
};

bool exists(const std::string &, void *user) {
    const auto *files = static_cast<const Files *>(user);
    return files->next < files->request.file_count;
}

std::string expand(const std::string &path, void *) {
    return path;
}

bool read(std::vector<unsigned char> *out, std::string *, const std::string &, void *user) {
    auto *files = static_cast<Files *>(user);
    const char *bytes = files->request.files[files->next];
    out->assign(bytes, bytes + files->request.file_sizes[files->next++]);
    return true;
}

/* Images are decoded later, and only if a material uses them. */
bool skip_image(tinygltf::Image *, int, std::string *, std::string *, int, int,
                const unsigned char *, int, void *) {
    return true;
}

bool load(const kr_tinygltf_request &request, tinygltf::Model &model, std::string &errors) {
    Files files{request, 0};
    tinygltf::TinyGLTF loader;
    loader.SetFsCallbacks({exists, expand, read, nullptr, &files});
    loader.SetImageLoader(skip_image, nullptr);
    std::string warnings;
    const auto size = static_cast<unsigned>(request.size);
    return request.is_binary
               ? loader.LoadBinaryFromMemory(&model, &errors, &warnings,
                                             reinterpret_cast<const unsigned char *>(request.bytes),
                                             size)
               : loader.LoadASCIIFromString(&model, &errors, &warnings, request.bytes, size, "");
}

size_t to_size(int number) {
    return number < 0 ? SIZE_MAX : static_cast<size_t>(number);
}

} // namespace

kr_status kr_tinygltf_load(const kr_tinygltf_request *request, kr_tinygltf **model,
                           kr_error *error) {
    *model = nullptr;
    *error = {};
    try {
        std::string errors;
        *model = new kr_tinygltf;
        if (load(*request, (*model)->model, errors))
            return KR_OK;
        errors.erase(std::min(errors.find('\n'), errors.size()));
        std::snprintf(error->cause, sizeof error->cause, "not valid glTF: %.200s", errors.c_str());
    } catch (const std::bad_alloc &) {
        return KR_ERROR_RUNTIME;
    } catch (const std::exception &failure) {
        std::snprintf(error->cause, sizeof error->cause, "not valid glTF: %.200s", failure.what());
    }
    return KR_ERROR_INPUT;
}

void kr_tinygltf_free(kr_tinygltf *model) {
    delete model;
}

kr_tinygltf_view kr_tinygltf_get_view(const kr_tinygltf *model, int index) {
    const tinygltf::Model &m = model->model;
    if (to_size(index) >= m.bufferViews.size())
        return {};
    const tinygltf::BufferView &view = m.bufferViews[to_size(index)];
    if (to_size(view.buffer) >= m.buffers.size())
        return {};
    const std::vector<unsigned char> &bytes = m.buffers[to_size(view.buffer)].data;
    if (view.byteOffset > bytes.size() || view.byteLength > bytes.size() - view.byteOffset)
        return {};
    return {reinterpret_cast<const char *>(bytes.data()) + view.byteOffset, view.byteLength,
            view.byteStride};
}

kr_tinygltf_accessor kr_tinygltf_get_accessor(const kr_tinygltf *model, size_t index) {
    if (index >= model->model.accessors.size())
        return {};
    const tinygltf::Accessor &a = model->model.accessors[index];
    kr_tinygltf_accessor accessor{};
    accessor.values = {a.bufferView, a.byteOffset, a.componentType};
    accessor.count = a.count;
    accessor.width = static_cast<size_t>(
        std::max(tinygltf::GetNumComponentsInType(static_cast<uint32_t>(a.type)), 0));
    accessor.is_normalized = a.normalized;
    if (a.sparse.isSparse) {
        accessor.sparse_count = to_size(a.sparse.count);
        accessor.sparse_indices = {a.sparse.indices.bufferView,
                                   to_size(a.sparse.indices.byteOffset),
                                   a.sparse.indices.componentType};
        accessor.sparse_values = {a.sparse.values.bufferView, to_size(a.sparse.values.byteOffset),
                                  a.componentType};
    }
    return accessor;
}

kr_tinygltf_view kr_tinygltf_decode(kr_tinygltf *model, const char *base64) {
    try {
        std::string type;
        if (tinygltf::DecodeDataURI(&model->decoded, type,
                                    std::string("data:application/octet-stream;base64,") + base64,
                                    0, false))
            return {reinterpret_cast<const char *>(model->decoded.data()), model->decoded.size(),
                    0};
        return {};
    } catch (const std::exception &) {
        return {};
    }
}
