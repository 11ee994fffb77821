/* The packet queries, held to the single-ray queries, to brute force, and to themselves with other
 * neighbours. */
#include "render/prepared_scene.h"
#include "support/shapes.h"

#include <stdlib.h>

SUITE(ray_packets);

/* Values of KERATIN_MAX_ISA. The empty one sets no limit. */
static const char *const INSTRUCTION_SETS[] = {"", "avx2", "sse4.2"};

enum { RAYS = 4096 };

/* A room whose faces share edges, cross each other and coincide, with every kind of quadric. */
static const char ROOM[] =
    "{'version': 1, 'materials': {'paint': {'type': 'openpbr'}, 'hair': {'type': 'hair_chiang'},"
    " 'lace': {'type': 'openpbr', 'geometry_opacity': 0.5}, 'film': {'type': 'openpbr',"
    " 'transmission_weight': 1, 'specular_roughness': 0, 'geometry_thin_walled': true}},"
    " 'objects': {'walls': {'type': 'mesh', 'file': 'walls.obj', 'material': 'paint'},"
    " 'crate': {'type': 'mesh', 'file': 'crate.obj', 'material': 'paint'},"
    " 'beam': {'type': 'mesh', 'file': 'beam.obj', 'material': 'paint'},"
    " 'ball': {'type': 'mesh', 'file': 'ball.obj', 'material': 'paint'},"
    " 'globe': {'type': 'sphere', 'radius': 0.5, 'material': 'paint',"
    " 'transform': {'translate': [1, 1, 0]}},"
    " 'twin': {'type': 'sphere', 'radius': 0.5, 'material': 'paint',"
    " 'transform': {'translate': [1, 1, 0]}},"
    " 'egg': {'type': 'sphere', 'radius': 0.3, 'material': 'paint',"
    " 'transform': [{'rotate_z': 30}, {'scale': [3, 1, 1]}, {'translate': [-1, 1, 1]}]} %s},"
    " 'lights': {'panel': {'type': 'rect', 'size': 1, 'position': [0, 2, 0], 'target': [0, 0, 0]},"
    " 'spot': {'type': 'disk', 'radius': 0.4, 'position': [1, -1, 1]},"
    " 'bulb': {'type': 'sphere', 'radius': 0.2, 'position': [-1, 0, -1]}}}";

/* Returns more spheres than are tested outside the BVH, as members of `objects`. */
static const char *many_spheres(void) {
    const char *objects = "";
    for (int i = 0; i < 20; i++)
        objects = text("%s, 's%d': {'type': 'sphere', 'radius': 0.2, 'material': 'paint', "
                       "'transform': {'translate': [%g, -1, -1]}}",
                       objects, i, 0.15 * i - 1.5);
    return objects;
}

/* The first this many choices of furniture leave the room to Embree's packet traversal. It holds
 * the bare room as quads, and the one with shards as triangles. */
enum { PLAIN_ROOMS = 2 };

/* Further objects for the room. Each takes the rays along another route. */
static const char *furniture(size_t index) {
    const char *const objects[] = {
        "",
        ", 'x': {'type': 'mesh', 'file': 'shards.obj', 'material': 'paint'}",
        ", 'x': {'type': 'quad', 'size': 3, 'material': 'lace'}",
        ", 'x': {'type': 'quad', 'size': 3, 'material': 'film'}",
        ", 'x': {'type': 'sphere', 'material': 'lace'}",
        ", 'x': {'type': 'sphere', 'material': 'film'}",
        ", 'x': {'type': 'instance', 'source': 'ball', 'transform': {'translate': [0, 1, -1]}}",
        ", 'x': {'type': 'strands', 'file': 'rod.hair', 'material': 'hair'}",
        many_spheres()};
    return index < KR_COUNT(objects) ? objects[index] : NULL;
}

/* Loads a scene and builds its BVH. The result lasts until the test ends. */
static const kr_prepared_scene *prepare(const char *source, const char *instruction_set) {
    setenv("KERATIN_MAX_ISA", instruction_set, 1);
    kr_document document;
    kr_prepared_scene *scene = kr_arena_alloc(&arena, 1, sizeof *scene);
    assert_ok(kr_document_parse(&document, "scene.json", json("%s", source), &error));
    assert_ok(kr_prepared_scene_load(scene, &document, &(kr_options){.threads = 1}, &error));
    kr_document_free(&document);
    assert_ok(kr_arena_adopt(&arena, scene, (void (*)(void *))kr_prepared_scene_release, &error));
    const kr_accel_context context = {.cache = scene->cache, .arena = &scene->arena, .threads = 1};
    assert_ok(kr_accel_build(&scene->world, &context, &scene->accel, &error));
    return scene;
}

/* Returns small triangles that share no corners, at random places in the room. */
static const char *shards_obj(int count) {
    kr_random random = kr_random_stream((uint64_t)count, 0);
    const char *obj = "";
    for (int i = 0; i < count; i++) {
        kr_vec3 center = random_direction(&random) * 1.5F;
        kr_vec3 a = center + random_direction(&random) * 0.3F;
        kr_vec3 b = center + random_direction(&random) * 0.3F;
        obj = text("%sv %g %g %g\nv %g %g %g\nv %g %g %g\nf -3 -2 -1\n", obj, center[0], center[1],
                   center[2], a[0], a[1], a[2], b[0], b[1], b[2]);
    }
    return obj;
}

static const kr_prepared_scene *prepare_room(const char *objects, const char *instruction_set) {
    write_text("walls.obj", box_obj(kr_splat(-2), kr_splat(2), true));
    write_text("crate.obj", box_obj(kr_vec(-1, -2, -1), kr_vec(0, -1, 0), false));
    const char *beams = "";
    for (int i = 0; i < 12; i++) /* a row of cubes, which touch each other and cross the crate */
        beams = text("%s%s", beams,
                     box_obj(kr_vec(-1.5F + (float)i / 4, -1.125F, -0.5F),
                             kr_vec(-1.25F + (float)i / 4, -0.875F, -0.25F), false));
    write_text("beam.obj", text("%s%s%s", shards_obj(9), beams, shards_obj(8)));
    write_text("shards.obj", shards_obj(150));
    write_text("ball.obj", ball_obj(0.6, 16, false));
    write_hair("rod.hair", 1, 2, (const float[]){-1, 1, -1, 1, 1, -1}, 0.3F);
    return prepare(text(ROOM, objects), instruction_set);
}

static size_t random_index(kr_random *random, size_t count) {
    return (size_t)(kr_random_next(random) * (float)count) % count;
}

/* Returns a point within `fraction` of the way from the centre of a world's box to its sides. */
static kr_vec3 random_point(const kr_world *world, float fraction, kr_random *random) {
    kr_float4 u = 0.5F + (kr_random_next4(random) - 0.5F) * fraction;
    kr_vec3 low = kr_narrow(world->object_bounds.low), high = kr_narrow(world->object_bounds.high);
    return low + (high - low) * u;
}

/* Returns a random point on an edge of a triangle that is in render space. */
static kr_vec3 random_point_on_edge(const kr_world *world, bool may_be_corner, kr_random *random) {
    const kr_instance *instance = NULL;
    do
        instance = &world->instances.items[random_index(random, world->instances.count)];
    while (instance->shape->kind != KR_SHAPE_MESH || instance->is_instanced);
    const kr_mesh *mesh = &instance->shape->mesh;
    size_t triangle = random_index(random, mesh->triangle_count);
    int corner = (int)random_index(random, 3);
    float along = may_be_corner && kr_random_next(random) < 0.25F ? 0 : kr_random_next(random);
    return kr_lerp4(kr_mesh_corner(mesh, triangle, corner),
                    kr_mesh_corner(mesh, triangle, (corner + 1) % 3), along);
}

/* Fills in rays with random origins, directions and lengths. Half are camera rays. */
static void make_random_rays(const kr_world *world, kr_random *random, kr_ray *rays) {
    for (int i = 0; i < RAYS; i++) {
        kr_line line = {random_point(world, 1.2F, random), random_direction(random)};
        float t_max = i % 3 ? INFINITY : uniform(random, 0, 2) * (float)world->scale;
        rays[i] = kr_ray_from(line, t_max, (uint32_t)i << KR_SEED_VERTEX_BITS);
        rays[i].from_camera = kr_random_next(random) < 0.5F;
    }
}

/* Fills in rays whose results hang on rounding: they pass within a few ulps of an edge or a corner,
 * and end there or just past it. Each 16 in a row are alike, so that Embree keeps them together. */
static void make_borderline_rays(const kr_world *world, kr_random *random, kr_ray *rays) {
    for (int first = 0; first < RAYS; first += KR_PACKET_RAYS) {
        kr_vec3 target = random_point_on_edge(world, true, random);
        kr_vec3 origin = random_point(world, 0.99F, random);
        size_t kind = random_index(random, 8);
        if (kind == 0) /* the rays run along a plane of the axes, or all but */
            origin[0] = target[0];
        for (int i = first; i < first + KR_PACKET_RAYS; i++) {
            kr_vec3 toward = target - origin;
            toward *= 1 + (kr_random_next4(random) - 0.5F) * 4e-6F;
            if (kind == 0)
                toward[0] = uniform(random, -1e-18F, 1e-18F);
            float t_max = kr_length(toward) * (kind % 2 ? 1 : 1.01F);
            rays[i] = kr_ray_from((kr_line){origin, kr_normalize(toward)}, t_max, (uint32_t)i);
            rays[i].from_camera = kind < 6;
        }
    }
}

/* All that the queries say of one ray. */
typedef struct answer {
    bool is_hit;
    kr_hit hit;
    kr_visibility visibility;
} answer;

/* The distance in a hit that no query has written. */
#define UNWRITTEN (-1.F)

static bool is_same(const answer *a, const answer *b) {
    return a->is_hit == b->is_hit && a->visibility == b->visibility &&
           kr_primitive_id_equal(a->hit.id, b->hit.id) && a->hit.distance == b->hit.distance &&
           a->hit.u == b->hit.u && a->hit.v == b->hit.v && a->hit.clearance == b->hit.clearance &&
           kr_equal3(a->hit.normal, b->hit.normal);
}

/* Embree's packets take the corners of a quad in another order than its single rays do. */
static bool is_same_to_rounding(const answer *a, const answer *b) {
    return a->is_hit == b->is_hit && a->visibility == b->visibility &&
           kr_primitive_id_equal(a->hit.id, b->hit.id) && a->hit.clearance == b->hit.clearance &&
           fabsf(a->hit.distance - b->hit.distance) < 1e-4F && fabsf(a->hit.u - b->hit.u) < 1e-5F &&
           fabsf(a->hit.v - b->hit.v) < 1e-5F;
}

/* Traces the `count` rays with these indices as one packet. */
static void trace_packet(const kr_accel *accel, const kr_ray *rays, const int *indices, int count,
                         answer *answers) {
    const kr_ray *packet[KR_PACKET_RAYS];
    kr_hit *hits[KR_PACKET_RAYS];
    for (int lane = 0; lane < KR_PACKET_RAYS; lane++) {
        int index = indices[lane % count];
        packet[lane] = &rays[index];
        hits[lane] = &answers[index].hit;
        *hits[lane] = (kr_hit){.distance = UNWRITTEN};
    }
    uint32_t found = kr_accel_intersect_packet(accel, count, packet, hits);
    kr_packet_visibility seen = kr_accel_visibility_packet(accel, count, packet);
    if ((found | seen.occluded | seen.behind_thin_walls) >> count ||
        seen.occluded & seen.behind_thin_walls)
        cr_assert_fail("a packet of %d rays gave masks with stray bits", count);
    for (int lane = 0; lane < count; lane++) {
        answers[indices[lane]].is_hit = found >> lane & 1;
        answers[indices[lane]].visibility = seen.occluded >> lane & 1 ? KR_OCCLUDED
                                            : seen.behind_thin_walls >> lane & 1
                                                ? KR_BEHIND_THIN_WALLS
                                                : KR_UNOCCLUDED;
    }
}

/* The ways to group rays into packets. */
typedef enum grouping { ALONE, IN_ORDER, SHUFFLED } grouping;

/* Traces all the rays, and returns their answers. Shuffled packets have random sizes. */
static const answer *trace_packets(const kr_accel *accel, const kr_ray *rays, grouping how,
                                   kr_random *random) {
    answer *answers = kr_arena_alloc(&arena, RAYS, sizeof *answers);
    int order[RAYS];
    for (int i = 0; i < RAYS; i++) {
        size_t place = how == SHUFFLED ? random_index(random, (size_t)i + 1) : (size_t)i;
        order[i] = i;
        order[i] = order[place];
        order[place] = i;
    }
    for (int first = 0, count = 0; first < RAYS; first += count) {
        count = how == ALONE ? 1 : KR_PACKET_RAYS;
        if (how == SHUFFLED && kr_random_next(random) < 0.5F)
            count = 1 + (int)random_index(random, KR_PACKET_RAYS);
        count = count < RAYS - first ? count : RAYS - first;
        trace_packet(accel, rays, order + first, count, answers);
    }
    return answers;
}

static const answer *trace_single_rays(const kr_accel *accel, const kr_ray *rays) {
    answer *answers = kr_arena_alloc(&arena, RAYS, sizeof *answers);
    for (int i = 0; i < RAYS; i++) {
        answers[i].hit.distance = UNWRITTEN;
        answers[i].is_hit = kr_accel_intersect(accel, KR_SUBSET_ALL, &rays[i], &answers[i].hit);
        answers[i].visibility = kr_accel_visibility(accel, &rays[i]);
    }
    return answers;
}

static int count_differences(const answer *a, const answer *b) {
    int count = 0;
    for (int i = 0; i < RAYS; i++)
        count += !is_same(&a[i], &b[i]);
    return count;
}

Test(ray_packets, random_rays_get_the_answers_of_the_single_ray_queries) {
    kr_random random = kr_random_stream(1, 0);
    kr_ray *rays = kr_arena_alloc(&arena, RAYS, sizeof *rays);
    for (size_t isa = 0; isa < KR_COUNT(INSTRUCTION_SETS); isa++)
        for (size_t i = 0; furniture(i); i++) {
            const kr_prepared_scene *scene = prepare_room(furniture(i), INSTRUCTION_SETS[isa]);
            make_random_rays(&scene->world, &random, rays);
            const answer *single = trace_single_rays(scene->accel, rays);
            const answer *packed = trace_packets(scene->accel, rays, SHUFFLED, &random);
            int differences = 0;
            for (int ray = 0; ray < RAYS; ray++)
                differences += rays[ray].from_camera
                                   ? !is_same_to_rounding(&single[ray], &packed[ray])
                                   : !is_same(&single[ray], &packed[ray]);
            cr_expect_eq(differences, 0, "%d rays differ with furniture %zu and the ISA '%s'",
                         differences, i, INSTRUCTION_SETS[isa]);
        }
}

Test(ray_packets, a_ray_at_an_edge_gets_one_answer_whatever_its_neighbours) {
    kr_random random = kr_random_stream(2, 0);
    kr_ray *rays = kr_arena_alloc(&arena, RAYS, sizeof *rays);
    for (size_t isa = 0; isa < KR_COUNT(INSTRUCTION_SETS); isa++)
        for (size_t i = 0; furniture(i); i++) {
            const kr_prepared_scene *scene = prepare_room(furniture(i), INSTRUCTION_SETS[isa]);
            int differences = 0, rounds = i < PLAIN_ROOMS ? 6 : 1;
            for (int round = 0; round < rounds; round++) {
                make_borderline_rays(&scene->world, &random, rays);
                const answer *alone = trace_packets(scene->accel, rays, ALONE, &random);
                for (grouping how = IN_ORDER; how <= SHUFFLED; how++)
                    differences +=
                        count_differences(alone, trace_packets(scene->accel, rays, how, &random));
            }
            cr_expect_eq(differences, 0, "%d rays differ with furniture %zu and the ISA '%s'",
                         differences, i, INSTRUCTION_SETS[isa]);
        }
}

/* Returns the distance to a triangle, by Cramer's rule in double precision, or infinity. */
static double distance_to_triangle(const kr_mesh *mesh, size_t triangle, kr_dline line) {
    kr_dvec3 corner = kr_widen(kr_mesh_corner(mesh, triangle, 0));
    kr_dvec3 a = kr_dsub(kr_widen(kr_mesh_corner(mesh, triangle, 1)), corner);
    kr_dvec3 b = kr_dsub(kr_widen(kr_mesh_corner(mesh, triangle, 2)), corner);
    kr_dvec3 to_corner = kr_dsub(corner, line.origin), normal = kr_dcross(a, b);
    double determinant = kr_ddot(normal, line.direction);
    double u = kr_ddot(kr_dcross(b, to_corner), line.direction) / determinant;
    double v = kr_ddot(kr_dcross(to_corner, a), line.direction) / determinant;
    double t = kr_ddot(normal, to_corner) / determinant;
    return u >= 0 && v >= 0 && u + v <= 1 && t > 0 ? t : INFINITY;
}

static double nearest_by_brute_force(const kr_world *world, kr_dline line) {
    double nearest = INFINITY;
    for (size_t id = 0; id < world->instances.count; id++) {
        const kr_shape *shape = world->instances.items[id].shape;
        if (shape->kind == KR_SHAPE_QUADRIC) {
            double distances[2];
            kr_quadric_intersect(&shape->quadric, line, distances);
            nearest = fmin(nearest, distances[0]);
            continue;
        }
        for (size_t triangle = 0; triangle < shape->mesh.triangle_count; triangle++)
            nearest = fmin(nearest, distance_to_triangle(&shape->mesh, triangle, line));
    }
    return nearest;
}

/* Whether a hit's triangle and barycentric coordinates name the ray's point at its distance. */
static bool is_on_ray(const kr_world *world, const kr_ray *ray, const kr_hit *hit) {
    const kr_shape *shape = world->instances.items[hit->id.instance].shape;
    if (shape->kind != KR_SHAPE_MESH)
        return true;
    kr_vec3 point = kr_mesh_corner(&shape->mesh, hit->id.primitive, 0) * (1 - hit->u - hit->v) +
                    kr_mesh_corner(&shape->mesh, hit->id.primitive, 1) * hit->u +
                    kr_mesh_corner(&shape->mesh, hit->id.primitive, 2) * hit->v;
    return kr_length(ray->line.origin + ray->line.direction * hit->distance - point) < 1e-4F;
}

static bool agrees_with_brute_force(const kr_world *world, const kr_ray *ray, const answer *found) {
    double distance = nearest_by_brute_force(world, kr_line_widen(ray->line));
    if (distance >= ray->t_max)
        return !found->is_hit && found->visibility == KR_UNOCCLUDED;
    return found->is_hit && found->visibility == KR_OCCLUDED &&
           fabs(found->hit.distance - distance) < 1e-5 * (1 + distance) &&
           is_on_ray(world, ray, &found->hit);
}

Test(ray_packets, hits_and_their_barycentrics_agree_with_brute_force) {
    kr_random random = kr_random_stream(3, 0);
    kr_ray *rays = kr_arena_alloc(&arena, RAYS, sizeof *rays);
    for (size_t room = 0; room < PLAIN_ROOMS; room++) {
        const kr_prepared_scene *scene = prepare_room(furniture(room), "");
        make_random_rays(&scene->world, &random, rays);
        const answer *answers = trace_packets(scene->accel, rays, SHUFFLED, &random);
        int wrong = 0;
        for (int i = 0; i < RAYS; i++)
            wrong += !agrees_with_brute_force(&scene->world, &rays[i], &answers[i]);
        cr_expect_eq(wrong, 0, "%d rays are wrong with furniture %zu", wrong, room);
    }
}

/* Returns a cube whose faces are each cut into a grid. Its edges lie in the sides of the BVH's
 * boxes, where rounding matters the most. */
static const char *gridded_cube_obj(int cells) {
    const char *obj = "";
    for (int face = 0; face < 6; face++)
        for (int cell = 0; cell < cells * cells; cell++) {
            const char *corners = "";
            for (int corner = 0; corner < 4; corner++) {
                int axis = face % 3, p[3];
                p[axis] = face < 3 ? 0 : cells;
                p[(axis + 1) % 3] = cell % cells + (corner == 1 || corner == 2);
                p[(axis + 2) % 3] = cell / cells + (corner >= 2);
                corners = text("%sv %d %d %d\n", corners, p[0], p[1], p[2]);
            }
            obj = text("%s%sf -4 -3 -2 -1\n", obj, corners);
        }
    return obj;
}

Test(ray_packets, no_ray_leaves_a_closed_mesh_through_an_edge) {
    /* Embree gets the first two as triangles, and the others as quads. */
    const char *const meshes[] = {gridded_cube_obj(3), ball_obj(1, 10, false), gridded_cube_obj(7),
                                  ball_obj(1, 24, false)};
    kr_random random = kr_random_stream(4, 0);
    kr_ray *rays = kr_arena_alloc(&arena, RAYS, sizeof *rays);
    for (size_t isa = 0; isa < KR_COUNT(INSTRUCTION_SETS); isa++)
        for (size_t mesh = 0; mesh < KR_COUNT(meshes); mesh++) {
            write_text("closed.obj", meshes[mesh]);
            const kr_prepared_scene *scene =
                prepare("{'version': 1, 'materials': {'m': {'type': 'openpbr'}}, 'objects': {'a':"
                        " {'type': 'mesh', 'file': 'closed.obj', 'material': 'm'}}}",
                        INSTRUCTION_SETS[isa]);
            int leaks = 0;
            for (int round = 0; round < 2; round++) {
                for (int i = 0; i < RAYS; i++) {
                    kr_vec3 origin = random_point(&scene->world, 0.5F, &random);
                    kr_vec3 toward = random_point_on_edge(&scene->world, false, &random) - origin;
                    rays[i] = kr_ray_from((kr_line){origin, kr_normalize(toward)}, INFINITY, 0);
                    rays[i].from_camera = i % 2;
                }
                const answer *answers = trace_packets(scene->accel, rays, IN_ORDER, &random);
                for (int i = 0; i < RAYS; i++)
                    leaks += !answers[i].is_hit || answers[i].visibility != KR_OCCLUDED;
            }
            cr_expect_eq(leaks, 0, "%d rays leave mesh %zu with the ISA '%s'", leaks, mesh,
                         INSTRUCTION_SETS[isa]);
        }
}
