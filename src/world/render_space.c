/* Choosing render space (world.h), and which shapes get a space of their own. */
#include "world/loader.h"

/* The largest radius of a scene, in render units. Embree multiplies up to four lengths in a float.
 */
#define MAX_EXTENT 1e8

/* A solid that extends more than this many render units from the origin is instanced. */
#define MAX_UNINSTANCED_SOLID_EXTENT 8

static void keep_smaller(kr_box *smallest, const kr_box *box) {
    if (kr_box_is_empty(smallest) || kr_box_radius(box) < kr_box_radius(smallest))
        *smallest = *box;
}

/* Sets the world's three boxes, in the scene's coordinates. */
static void measure_scene(const kr_loader *l, kr_world *world) {
    kr_box strands = KR_EMPTY_BOX, smallest_solid = KR_EMPTY_BOX, smallest = KR_EMPTY_BOX;
    world->object_bounds = KR_EMPTY_BOX;
    for (size_t i = 0; i < l->description->objects.count; i++) {
        const kr_object *object = &l->objects[i];
        kr_box bounds = object->is_drawn ? kr_object_bounds(object) : KR_EMPTY_BOX;
        if (kr_box_is_empty(&bounds))
            continue;
        kr_box_merge(&world->object_bounds, &bounds);
        if (kr_object_has_strands(object->source->entry->kind))
            kr_box_merge(&strands, &bounds);
        if (kr_object_traits(object) & KR_IS_SOLID)
            keep_smaller(&smallest_solid, &bounds);
        keep_smaller(&smallest, &bounds);
    }
    world->focus = !kr_box_is_empty(&strands)          ? strands
                   : !kr_box_is_empty(&smallest_solid) ? smallest_solid
                                                       : smallest;
    world->bounds = world->object_bounds;
    const kr_entries *lights = &l->description->lights;
    for (size_t i = 0; i < lights->count; i++)
        if (kr_is_area_light(&lights->items[i])) {
            kr_quadric surface = kr_area_light_quadric(&lights->items[i], KR_IDENTITY);
            kr_box bounds = kr_quadric_bounds(&surface);
            kr_box_merge(&world->bounds, &bounds);
        }
}

/* Moves the box's centre to the origin, and then scales. */
static kr_transform centered_space(const kr_box *box, double scale) {
    return kr_transform_then(kr_translation(kr_dscale(kr_box_center(box), -1)),
                             kr_scaling((kr_dvec3){scale, scale, scale}));
}

/* The scale that brings `radius` between 1 and 2. It is a power of two, which rounds nothing. */
static double unit_scale(double radius) {
    return radius > 0 ? ldexp(1, -ilogb(radius)) : 1;
}

/* If anything moves, every shape is instanced. Its BVH then lasts from frame to frame. */
static void instance_all_if_moving(const kr_loader *l) {
    size_t count = l->description->objects.count;
    bool moves = l->description->has_motion;
    for (size_t i = 0; i < count; i++)
        moves |= l->objects[i].is_animated;
    for (size_t i = 0; i < count && moves; i++)
        l->objects[i].is_instanced = true;
}

/* Far from the origin, floats in render space are too coarse for the steps of a subsurface walk.
 * An instanced shape has a space centred on itself, in which the walk can be traced. */
static void instance_far_solids(const kr_loader *l, const kr_world *world) {
    const double extent = MAX_UNINSTANCED_SOLID_EXTENT;
    const kr_box near = {{-extent, -extent, -extent}, {extent, extent, extent}};
    for (size_t i = 0; i < l->description->objects.count; i++) {
        const kr_object *object = &l->objects[i];
        if (!object->is_drawn || kr_object_has_strands(object->source->entry->kind) ||
            !(kr_object_traits(object) & KR_IS_SOLID))
            continue;
        kr_box bounds = kr_object_bounds(object);
        bounds = kr_box_transform(&bounds, &world->to_render);
        object->source->is_instanced |=
            !kr_box_contains(&near, bounds.low) || !kr_box_contains(&near, bounds.high);
    }
}

void kr_choose_render_space(const kr_loader *l) {
    kr_world *world = l->world;
    instance_all_if_moving(l);
    measure_scene(l, world);
    double radius = fmax(kr_box_radius(&world->focus), kr_box_radius(&world->bounds) / MAX_EXTENT);
    world->scale = unit_scale(radius);
    world->meters_per_unit = l->description->meters_per_unit / world->scale;
    world->to_render = centered_space(&world->focus, world->scale);
    world->to_scene = kr_transform_inverse(&world->to_render);
    world->object_bounds = kr_box_transform(&world->object_bounds, &world->to_render);
    world->focus = kr_box_transform(&world->focus, &world->to_render);
    world->bounds = kr_box_transform(&world->bounds, &world->to_render);
    world->up = kr_narrow(kr_from_y_up((kr_up_axis)l->description->up_axis).y);
    instance_far_solids(l, world);
}

kr_transform kr_scene_to_shape(const kr_world *world, const kr_object *source) {
    const kr_box *bounds = &source->summary->bounds;
    return source->is_instanced ? centered_space(bounds, unit_scale(kr_box_radius(bounds)))
                                : world->to_render;
}
