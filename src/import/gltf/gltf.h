/* Importing glTF 2.0 (Khronos 2021), as .gltf or .glb. docs/gltf.md says what is read. */
#pragma once

#include "import/imported_scene.h"

kr_status kr_gltf_import(const kr_import_request *request, kr_imported_scene *scene);
