/* Listing a world's quadrics, and bounding each of them. */
#include "accel/embree.h"

/* Bounds the longest semi-axis of a transformed sphere. Its square is the greatest eigenvalue of
 * the Gram matrix of the transform's columns, which Gershgorin's circle theorem bounds. That is
 * exact where the columns are orthogonal. */
static double longest_semi_axis(const kr_transform *t) {
    const kr_dvec3 columns[] = {t->x, t->y, t->z};
    double greatest = 0;
    for (int i = 0; i < 3; i++) {
        double row_sum = 0;
        for (int j = 0; j < 3; j++)
            row_sum += fabs(kr_ddot(columns[i], columns[j]));
        greatest = fmax(greatest, row_sum);
    }
    return sqrt(greatest);
}

static kr_float4 bounding_sphere(const kr_quadric *quadric) {
    const kr_transform *t = &quadric->transform;
    double radius = quadric->kind == KR_QUADRIC_SPHERE ? longest_semi_axis(t)
                                                       : fmax(kr_dlength(kr_dstep(t->x, t->y, 1)),
                                                              kr_dlength(kr_dsub(t->x, t->y)));
    kr_float4 sphere = kr_narrow(t->origin);
    sphere[3] = (float)(radius + KR_BOUNDING_SPHERE_ERROR * (radius + kr_dlength(t->origin)));
    return sphere;
}

static bool can_be_listed(const kr_instance *instance) {
    return instance->shape->kind == KR_SHAPE_QUADRIC && !instance->is_hidden_light;
}

void kr_quadric_list_init(kr_quadric_list *list, const kr_world *world) {
    *list = (kr_quadric_list){0};
    for (size_t id = 0; id < world->instances.count; id++) {
        const kr_instance *instance = &world->instances.items[id];
        if (!can_be_listed(instance))
            continue;
        if (list->count == KR_MAX_LISTED_QUADRICS) {
            *list = (kr_quadric_list){0};
            return;
        }
        for (int subset = 0; subset < KR_SUBSETS; subset++)
            list->of_subset[subset] |= (uint32_t)kr_embree_holds(instance, (kr_subset)subset)
                                       << list->count;
        list->instances[list->count] = instance;
        list->bounding_spheres[list->count++] = bounding_sphere(&instance->shape->quadric);
    }
}

bool kr_quadric_list_has(const kr_quadric_list *list, const kr_instance *instance) {
    return list->count > 0 && can_be_listed(instance);
}
