/* The C interface to OpenSubdiv's uniform refinement. No exception crosses it. */
#pragma once

#include <keratin/common.h>

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The positions, and then the face-varying attributes: four UV sets and the colours. */
enum { KR_OSD_MAX_CHANNELS = 6 };

/* An attribute of three floats, with an index for each corner of each face. */
typedef struct kr_osd_channel {
    size_t count;
    const float *values;
    const uint32_t *indices;
} kr_osd_channel;

/* A control mesh, and how to refine it. The choices are those of kr_subdivision. */
typedef struct kr_osd_request {
    int levels, scheme, boundary, linear_uvs;
    size_t face_count;
    const uint32_t *face_sizes;
    size_t channel_count;
    kr_osd_channel channels[KR_OSD_MAX_CHANNELS];
    size_t crease_count;
    const uint32_t *crease_ends; /* two for each crease; they are equal for a corner */
    const float *sharpnesses;
    /* Allocates the result's arrays, or returns NULL. */
    void *(*allocate)(void *owner, size_t count, size_t size);
    void *owner;
} kr_osd_request;

/* The finest level, on the limit surface. UINT32_MAX stands for no index. */
typedef struct kr_osd_result {
    size_t face_count, face_size, edge_count;
    kr_osd_channel channels[KR_OSD_MAX_CHANNELS];
    uint32_t *base_faces; /* the control face that each face lies in; none for a boundary's hole */
    uint32_t *edges;      /* the edge from each corner to the next; none for a sharp one */
} kr_osd_result;

/* Returns KR_ERROR_INPUT if OpenSubdiv refuses the topology, and KR_ERROR_RUNTIME if memory runs
 * out. */
kr_status kr_osd_refine(const kr_osd_request *request, kr_osd_result *result);

#ifdef __cplusplus
}
#endif
