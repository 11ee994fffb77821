/* A hit computes its UV and tangents only if they are read. Whatever reads them still gets them. */
#include "support/rendering.h"

SUITE(surface_tangents);

#define SCENE                                                                                      \
    "{%s, 'materials': {'m': {'type': 'openpbr', %s}}, " FURNACE ", 'objects': {"                  \
    "'ball': {'type': 'sphere', 'radius': 0.4, 'material': 'm', "                                  \
    "'transform': [{'rotate_z': 30}, {'translate': [-0.5, 0.5, 0]}]}, "                            \
    "'card': {'type': 'quad', 'material': 'm', 'transform': [{'rotate_y': 20}, {'rotate_x': "      \
    "80}]},"                                                                                       \
    "'copy': {'type': 'instance', 'source': 'card', "                                              \
    "'transform': [{'rotate_z': 50}, {'translate': [0.6, -0.6, -1]}]}}}"

static picture tangents(const char *material) {
    const char *scene = json(SCENE, front_view(2, 16, 1), material);
    return layer(render(scene, "film.aovs=['tangent']"), "tangent");
}

Test(surface_tangents, the_tangent_aov_is_the_same_whether_or_not_the_material_reads_tangents) {
    picture ignored = tangents("'specular_weight': 0"),
            read = tangents("'specular_roughness_anisotropy': 0.5");
    int hits = 0;
    for (int y = 0; y < read.height; y++)
        for (int x = 0; x < read.width; x++) {
            hits += kr_length(pixel(read, x, y)) > 0.5F;
            expect_near(kr_length(pixel(ignored, x, y) - pixel(read, x, y)), 0, 1e-4,
                        "the difference at %d, %d", x, y);
        }
    cr_expect_gt(hits, 100);
}
