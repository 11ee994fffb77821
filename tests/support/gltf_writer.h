/* Writing small glTF files. */
#pragma once

#include "support/support.h"

/* glTF's numbers for the types of components. */
enum { GLTF_BYTE = 5121, GLTF_SHORT = 5123, GLTF_FLOAT = 5126 };

/* Adds bytes to the buffer of the next files, and returns the index of their buffer view. */
int gltf_view(const void *bytes, size_t size);

/* Adds an accessor of a `type` such as "VEC3", and returns its index. `numbers` is a JSON list.
 * `keys` are further members of the accessor, each after a comma. */
int gltf_accessor(const char *type, int component, const char *numbers, const char *keys);

/* Adds an accessor of floats. */
#define gltf_floats(type, ...) gltf_accessor(type, GLTF_FLOAT, "[" #__VA_ARGS__ "]", "")

/* Writes a .glb, or a .gltf with the file "buffer data.bin". `members` are those of the root, apart
 * from the buffer and what has been added to it. */
void write_gltf(const char *path, const char *members);
