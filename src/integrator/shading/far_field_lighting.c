/* Deciding where the quality "fast" may light a strand with its far-field BSDF, which is the BSDF
 * averaged across the strand's width. That lowers variance but is biased: neighbours hide part of
 * any one strand, so the average is right only over a thousand strands or so. */
#include "integrator/shading/shading.h"

/* A groom with fewer strands than this never uses the far-field BSDF. */
enum { MIN_STRANDS = 10000 };

/* The side of the block of pixels over which the bias must average out. */
enum { BLOCK_IN_PIXELS = 16 };

/* Rays from a strand this many radii away hit another almost uniformly across its width. */
#define FAR_IN_RADII 8

/* The least breadth of hair, in strand radii, that one block of pixels must draw its light from. */
#define BROAD_IN_RADII 256

/* Returns the width of a block of pixels at a point, in render units. */
static float block_width_at(const kr_camera *camera, kr_vec3 point) {
    float distance =
        camera->is_orthographic ? 1 : kr_length(point - kr_narrow(camera->frame.origin));
    return BLOCK_IN_PIXELS * (float)camera->pixel_size[1] * distance;
}

/* The breadth is the block's footprint plus the distance that the path has moved across the
 * strands. Distance along them does not count, since the path then stays with the same few. */
bool kr_may_use_far_field(const kr_camera *camera, kr_path *path, const kr_interaction *at) {
    const kr_segments *segments = &at->instance->shape->segments;
    if (!kr_ray_leaves_strand(&path->ray)) {
        path->extras->hair_entry = at->origin;
        return false;
    }
    if (segments->strand_count < MIN_STRANDS)
        return false;
    kr_float4 vertex = segments->vertices[segments->starts[at->id.primitive]];
    float radius = kr_instance_vertex(at->instance, vertex)[3];
    float breadth = block_width_at(camera, path->extras->hair_entry) +
                    kr_length(kr_reject(at->origin - path->extras->hair_entry, at->point.tangent));
    return path->hit.distance > FAR_IN_RADII * radius && breadth > BROAD_IN_RADII * radius;
}
