/* Updating the medium stack as a path crosses surfaces, and telling true intersections from
 * false. */
#include "volume/medium_stack.h"

#include "volume/walk_precision.h"

const kr_solid *kr_medium_stack_current(const kr_medium_stack *stack) {
    const kr_solid *top = NULL;
    for (const kr_solid *s = stack->solids; s < stack->solids + stack->count; s++)
        if (!top || s->interior.priority >= top->interior.priority)
            top = s;
    return top;
}

/* The parts of a match_score. A coincident face that enters the next medium outranks them all. */
enum { SAME_INSTANCE = 1, SAME_MATERIAL = 2, ENTERS_NEXT_MEDIUM = 4 };

/* Returns how well a face matches a solid, or 0 if it does not. A partial match counts, since one
 * solid may be built of several objects, or have several materials. */
static int match_score(const kr_solid *solid, const kr_interaction *at) {
    return SAME_MATERIAL * (solid->material == at->material->data) +
           SAME_INSTANCE * (solid->instance == at->id.instance);
}

const kr_solid *kr_medium_stack_find(const kr_medium_stack *stack, const kr_interaction *at) {
    const kr_solid *best = NULL;
    for (const kr_solid *s = stack->solids; s < stack->solids + stack->count; s++)
        if (match_score(s, at) >= (best ? match_score(best, at) : 1))
            best = s;
    return best;
}

kr_solid kr_solid_at(const kr_world *world, const kr_interaction *at, int lobe) {
    kr_interior interior = at->material->model->interior(at->material->data, &at->point, lobe);
    kr_medium *medium = &interior.medium;
    kr_walk_precision precision =
        kr_walk_precision_at(at, kr_max3(medium->scattering) / (float)world->scale);
    kr_rgb scale =
        1 / kr_max4(kr_splat((float)world->scale), medium->scattering * precision.min_free_path);
    medium->absorption *= scale;
    medium->scattering *= scale;
    return (kr_solid){interior, at->material->data, at->id.instance, precision.in_object_space,
                      interior.leaves_specularly && at->material->traits & KR_CASTS_CAUSTICS};
}

static void remove_solid(kr_medium_stack *stack, const kr_solid *solid) {
    size_t index = (size_t)(solid - stack->solids);
    memmove(&stack->solids[index], solid + 1, ((size_t)--stack->count - index) * sizeof *solid);
}

/* Adds a solid to the stack. A full stack drops its oldest entry. */
static void push_solid(kr_medium_stack *stack, kr_solid solid) {
    if (stack->count == KR_MAX_NESTING) {
        remove_solid(stack, stack->solids);
        stack->has_overflowed = true;
    }
    stack->solids[stack->count++] = solid;
}

void kr_medium_stack_cross_face(kr_medium_stack *stack, const kr_world *world,
                                const kr_interaction *at, int lobe) {
    const kr_solid *own = kr_medium_stack_find(stack, at);
    if (!kr_is_entering(at)) {
        if (own)
            remove_solid(stack, own);
    } else if (lobe < 0 && own && own->material == at->material->data) {
        /* Inside the same material, keep the medium that was chosen on first entering it. */
        kr_solid same = *own;
        same.in_object_space = own->in_object_space && kr_solid_at(world, at, -1).in_object_space;
        same.instance = at->id.instance;
        push_solid(stack, same);
    } else {
        push_solid(stack, kr_solid_at(world, at, lobe));
    }
}

/* Crosses the other faces that coincide with a hit: either those that the ray enters, or those that
 * it leaves. */
static void cross_coincident_faces(kr_medium_stack *stack, const kr_world *world,
                                   const kr_interaction *at, bool entering) {
    for (int i = 0; at->coincident && i < at->coincident->count; i++) {
        const kr_interaction *face = &at->coincident->faces[i];
        if (kr_is_entering(face) == entering && !kr_primitive_id_equal(face->id, at->id))
            kr_medium_stack_cross_face(stack, world, face, -1);
    }
}

/* Solids that touch are crossed as if they overlapped: the next is entered before the last is
 * left. */
void kr_medium_stack_cross(kr_medium_stack *stack, const kr_world *world, const kr_interaction *at,
                           int lobe) {
    cross_coincident_faces(stack, world, at, true);
    kr_medium_stack_cross_face(stack, world, at, lobe);
    cross_coincident_faces(stack, world, at, false);
}

/* Replaces `at` with a coincident face that is not a solid's, if there is one. Returns whether `at`
 * is now such a face. */
static bool select_non_solid_face(kr_interaction *at) {
    for (int i = 0; at->coincident && i < at->coincident->count; i++)
        if (!kr_is_solid(&at->coincident->faces[i]))
            *at = at->coincident->faces[i];
    return !kr_is_solid(at);
}

/* Replaces `at` with the coincident face by which `there` is entered, or else with the one by which
 * `here` is left. */
static void select_face_between(kr_interaction *at, const kr_solid *here, const kr_solid *there) {
    const kr_coincident_faces *coincident = at->coincident;
    int best = 0;
    for (const kr_interaction *f = coincident->faces; f < coincident->faces + coincident->count;
         f++) {
        int score = kr_is_entering(f)
                        ? ENTERS_NEXT_MEDIUM *
                              (there && match_score(there, f) == SAME_MATERIAL + SAME_INSTANCE)
                    : here ? match_score(here, f)
                           : 0;
        if (score > best) {
            best = score;
            *at = *f;
        }
    }
    at->coincident = coincident;
}

static bool is_same_medium(const kr_solid *a, const kr_solid *b) {
    return a && b ? a->material == b->material : a == b;
}

/* Compares the media on the two sides of a hit, and tells the shading point what surrounds it.
 * Returns false for a false intersection, which has the same medium on both sides. */
static bool resolve_sides(const kr_medium_stack *stack, const kr_world *world, kr_interaction *at) {
    if (select_non_solid_face(at)) {
        at->point.path.ambient_ior = kr_medium_stack_ior(stack);
        return true;
    }
    kr_medium_stack far_side;
    kr_medium_stack_copy(&far_side, stack);
    kr_medium_stack_cross(&far_side, world, at, -1);
    const kr_solid *here = kr_medium_stack_current(stack),
                   *there = kr_medium_stack_current(&far_side);
    if (at->coincident)
        select_face_between(at, here, there);
    const kr_solid *left = kr_is_entering(at) ? NULL : kr_medium_stack_find(stack, at);
    bool is_open = !kr_is_entering(at) && !left; /* the back of a mesh that was never entered */
    at->point.path.ambient_ior = kr_medium_stack_ior(left ? &far_side : stack);
    at->point.path.in_subsurface = left && left->interior.is_subsurface;
    return is_open || !is_same_medium(here, there);
}

bool kr_medium_stack_resolve_hit(const kr_accel *accel, const kr_world *world,
                                 const kr_medium_stack *stack, const kr_ray *ray, const kr_hit *hit,
                                 kr_interaction *at, kr_coincident_faces *coincident) {
    kr_interaction_at(world, ray, hit, at);
    if (kr_is_solid(at) || kr_is_thin_wall(at) || ray->next_layer)
        kr_coincident_faces_find(accel, world, ray, hit, at, coincident);
    return (stack->count == 0 && !at->coincident) || resolve_sides(stack, world, at);
}
