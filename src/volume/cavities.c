/* Finding the cavities in solids, by winding numbers. */
#include "volume/cavities.h"

#include "volume/medium_stack.h"

/* A winding number counts at most this many crossings. */
enum { MAX_CROSSINGS = 512 };

/* Returns the shell of a hit, which must be on a mesh that has shells. */
static uint32_t shell_index(const kr_interaction *at) {
    return at->instance->shape->shells->of_triangle[at->id.primitive];
}

/* Returns what a crossing adds to the winding number: 1 if the ray leaves a closed surface, judged
 * by the normals in its file, and -1 if it enters one. */
static int winding_of(const kr_interaction *at) {
    int leaves = kr_is_entering(at) ? -1 : 1;
    if (at->instance->shape->kind != KR_SHAPE_MESH)
        return leaves;
    const kr_shell *shell = &at->instance->shape->shells->list.items[shell_index(at)];
    bool is_cavity = at->instance->is_cavity && at->instance->is_cavity[shell_index(at)];
    return !shell->is_closed ? 0 : shell->faces_inward == is_cavity ? leaves : -leaves;
}

/* Returns the winding number, about one corner of a shell, of the other shells of the same mesh or
 * material. */
static int winding_number(const kr_world *world, const kr_accel *accel, const kr_instance *instance,
                          uint32_t shell, uint32_t corner) {
    const kr_shape *shape = instance->shape;
    const kr_material *material =
        kr_instance_material(instance, shape->shells->list.items[shell].triangle);
    kr_vec3 origin = kr_instance_vertex(instance, kr_unpack(shape->mesh.positions[corner]));
    kr_ray ray = kr_ray_from((kr_line){origin, kr_probe_direction(world)}, INFINITY, 0);
    kr_hit hits[MAX_CROSSINGS];
    size_t count = kr_accel_gather_faces(accel, &ray, hits, MAX_CROSSINGS);
    int sum = 0;
    for (size_t i = 0; i < count; i++) {
        kr_interaction at;
        kr_interaction_at(world, &ray, &hits[i], &at);
        if (kr_is_solid(&at) && (at.instance == instance ? shell_index(&at) != shell
                                                         : at.material->data == material->data))
            sum += winding_of(&at);
    }
    return sum;
}

/* Whether a shell lies within others that face the opposite way. A shell that only overlaps another
 * is not within it, so all its extreme corners are tested. */
static bool is_cavity(const kr_world *world, const kr_accel *accel, const kr_instance *instance,
                      uint32_t index) {
    const kr_shell *shell = &instance->shape->shells->list.items[index];
    bool is_enclosed = shell->is_closed;
    for (int i = 0; i < KR_SHELL_EXTREMES && is_enclosed; i++) {
        int winding = winding_number(world, accel, instance, index, shell->extremes[i]);
        is_enclosed = shell->faces_inward ? winding > 0 : winding < 0;
    }
    return is_enclosed;
}

static kr_status mark_cavities(const kr_world *world, const kr_accel *accel, kr_instance *instance,
                               kr_arena *arena, kr_error *error) {
    size_t count = instance->shape->shells->list.count;
    bool *marks = (bool *)instance->is_cavity;
    if (!marks)
        KR_TRY(KR_ALLOC(arena, marks, count, error));
    for (uint32_t i = 0; i < count; i++)
        marks[i] = is_cavity(world, accel, instance, i);
    instance->is_cavity = marks;
    return KR_OK;
}

static bool any_faces_inward(const kr_shells *shells) {
    for (size_t i = 0; i < shells->list.count; i++)
        if (shells->list.items[i].faces_inward)
            return true;
    return false;
}

kr_status kr_cavities_find(kr_world *world, const kr_accel *accel, kr_arena *arena,
                           kr_error *error) {
    bool may_have_cavities = false;
    for (size_t id = 0; id < world->instances.count; id++) {
        const kr_shells *shells = world->instances.items[id].shape->shells;
        may_have_cavities = may_have_cavities || (shells && any_faces_inward(shells));
    }
    for (size_t id = 0; id < world->instances.count && may_have_cavities; id++) {
        kr_instance *instance = &world->instances.items[id];
        if (instance->shape->shells && instance->traits & KR_IS_SOLID)
            KR_TRY(mark_cavities(world, accel, instance, arena, error));
    }
    return KR_OK;
}
