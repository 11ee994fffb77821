/* Initialising the medium stack at a point, such as the camera, from the surfaces that probe rays
 * from it leave. */
#include "volume/medium_stack.h"

#include "math/warp.h"

/* A probe ray passes through at most this many surfaces. */
enum { MAX_PROBED_SURFACES = 256 };

/* An open surface is tested with this many rays, which lean 60 degrees from the vertical. */
enum { COVER_PROBES = 8 };
#define COVER_PROBE_COSINE 0.5F

/* An open surface that is this many times as wide as it is far above a point covers that point. */
#define MIN_WIDTH_PER_DEPTH 2

static bool is_same_solid(const kr_solid *a, const kr_solid *b) {
    return a->material == b->material || a->instance == b->instance;
}

static bool stack_contains(const kr_medium_stack *stack, const kr_solid *solid) {
    for (int i = 0; i < stack->count; i++)
        if (is_same_solid(&stack->solids[i], solid))
            return true;
    return false;
}

/* Whether a hit is on a shell that is not closed, such as a plane that stands for water. */
static bool is_open(const kr_interaction *at) {
    const kr_shells *shells = at->instance->shape->shells;
    return shells && !shells->list.items[shells->of_triangle[at->id.primitive]].is_closed;
}

/* What one probe ray found. */
typedef struct probe {
    kr_medium_stack exited; /* the solids that it leaves without having entered, innermost first */
    /* For each exited solid, the distance to its surface if that is open, or else 0. */
    float open_distance[KR_MAX_NESTING];
    float opaque_distance; /* to the first surface that is not a solid's; infinity if none */
} probe;

/* Records a face that a probe ray crosses. `entered` holds the solids that the ray has entered and
 * not yet left. */
static void pass_face(const kr_world *world, const kr_interaction *face, float distance,
                      kr_medium_stack *entered, probe *result) {
    if (!kr_is_solid(face)) {
        result->opaque_distance = kr_min(result->opaque_distance, distance);
    } else if (kr_is_entering(face) || kr_medium_stack_find(entered, face)) {
        kr_medium_stack_cross_face(entered, world, face, -1);
    } else if (result->exited.count < KR_MAX_NESTING) {
        result->open_distance[result->exited.count] = is_open(face) ? distance : 0;
        result->exited.solids[result->exited.count++] = kr_solid_at(world, face, -1);
    } else {
        result->exited.has_overflowed = true;
    }
}

/* Follows a probe ray through every surface along a line. */
static void cast_probe(const kr_accel *accel, const kr_world *world, kr_line line, probe *result) {
    kr_medium_stack entered;
    kr_medium_stack_clear(&entered);
    kr_medium_stack_clear(&result->exited);
    result->opaque_distance = INFINITY;
    kr_ray ray = kr_ray_from(line, INFINITY, 0);
    kr_hit hit;
    for (int i = 0; i < MAX_PROBED_SURFACES && kr_accel_intersect(accel, KR_SUBSET_ALL, &ray, &hit);
         i++) {
        kr_interaction at;
        kr_coincident_faces coincident;
        kr_interaction_at(world, &ray, &hit, &at);
        kr_coincident_faces_find(accel, world, &ray, &hit, &at, &coincident);
        float distance = kr_length(at.point.position - line.origin);
        for (int entering = 0; entering < 2; entering++)
            for (int f = 0; f < coincident.count; f++)
                if (kr_is_entering(&coincident.faces[f]) == entering)
                    pass_face(world, &coincident.faces[f], distance, &entered, result);
        ray = kr_interaction_spawn_ray(&at, line.direction, INFINITY);
    }
}

/* Whether an open surface, at `height` above the point, is the top of a body of liquid that holds
 * it. Unless it is wide, most slanting rays must leave by it too, or meet a bank below its level.
 * Under a sheet of glass that merely hangs above the point, they pass beside it. */
static bool is_submerged(const kr_accel *accel, const kr_world *world, kr_vec3 point,
                         const kr_solid *solid, float height) {
    if (world->instances.items[solid->instance].size >= MIN_WIDTH_PER_DEPTH * height)
        return true;
    kr_frame frame = kr_frame_about(kr_probe_direction(world));
    int covered = 0;
    for (int i = 0; i < COVER_PROBES; i++) {
        kr_vec3 local =
            kr_spherical_direction(kr_complement(COVER_PROBE_COSINE), COVER_PROBE_COSINE,
                                   2 * KR_PI * (float)i / COVER_PROBES);
        probe slanting;
        cast_probe(accel, world, (kr_line){point, kr_from_frame(&frame, local)}, &slanting);
        covered += stack_contains(&slanting.exited, solid) ||
                   slanting.opaque_distance * COVER_PROBE_COSINE < height;
    }
    return 2 * covered >= COVER_PROBES;
}

void kr_medium_stack_init_at(const kr_accel *accel, const kr_world *world, kr_dvec3 point,
                             kr_medium_stack *stack) {
    kr_medium_stack_clear(stack);
    const kr_box *bounds = &world->object_bounds;
    if (!(world->traits & KR_IS_SOLID) ||
        kr_dlength(kr_dsub(point, kr_box_center(bounds))) > kr_box_radius(bounds))
        return;
    kr_line up = {kr_narrow(point), kr_probe_direction(world)};
    probe above, below;
    cast_probe(accel, world, up, &above);
    if (above.exited.count == 0)
        return;
    cast_probe(accel, world, (kr_line){up.origin, -up.direction}, &below);
    stack->has_overflowed = above.exited.has_overflowed;
    for (int i = above.exited.count - 1; i >= 0; i--) {
        const kr_solid *solid = &above.exited.solids[i];
        float height = above.open_distance[i];
        if (stack_contains(&below.exited, solid) ||
            (height > 0 && !solid->interior.is_subsurface &&
             is_submerged(accel, world, up.origin, solid, height)))
            stack->solids[stack->count++] = *solid;
    }
}
