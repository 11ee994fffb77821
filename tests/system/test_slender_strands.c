/* Rays among many slender round strands, which are traced through flat proxies. They are held to a
 * brute-force intersector that solves the quadrics of the segments' sides and ends in doubles. */
#include "accel/coincident.h"
#include "render/prepared_scene.h"
#include "support/rendering.h"

#include <keratin/batch.h>

SUITE(slender_strands);

enum { CLUMPS = 60, CLUMP_STRANDS = 10, STRANDS = CLUMPS * CLUMP_STRANDS, POINTS = 9 };
enum { RAYS = 6000 };

#define RADIUS 0.002F
#define SEGMENT_LENGTH (80 * RADIUS)

/* Rounding may move a surface by this much, in a space where the groom's radius is 1 to 2. */
#define ROUNDING 2e-6

/* Writes clumps of strands that run through each other at small angles. A third of the clumps are
 * straight and lie along an axis, a third bend gently, and a third have sharp corners. */
static void write_groom(void) {
    static kr_packed3 points[STRANDS][POINTS];
    kr_random random = {1};
    for (int clump = 0; clump < CLUMPS; clump++) {
        const float bend = (const float[]){0, 0.1F, 0.7F}[clump % 3];
        kr_vec3 center = random_direction(&random) * 0.3F;
        kr_vec3 direction = bend == 0 ? kr_vec(0, 0, 1) : random_direction(&random);
        kr_vec3 offsets[CLUMP_STRANDS];
        for (int point = 0; point < POINTS; point++) {
            for (int i = 0; i < CLUMP_STRANDS; i++) {
                if (point == 0 || i % 2)
                    offsets[i] = random_direction(&random) * uniform(&random, 0, 4 * RADIUS);
                points[clump * CLUMP_STRANDS + i][point] = kr_pack(center + offsets[i]);
            }
            direction = kr_normalize(direction + random_direction(&random) * bend);
            center += direction * SEGMENT_LENGTH;
        }
    }
    write_hair("groom.hair", STRANDS, POINTS, &points[0][0].x, 2 * RADIUS);
}

#define GROOM "'type': 'strands', 'file': 'groom.hair', 'basis': 'linear', 'material': 'm'"
#define HAIR "{'type': 'hair_chiang'}"

/* Instances of the object "a": one is sheared and mirrored, and one is small. */
#define INSTANCES                                                                                  \
    ", 'b': {'type': 'instance', 'source': 'a', 'transform': [{'rotate_z': 30},"                   \
    " {'scale': [-2, 0.7, 1]}, {'rotate_x': 50}, {'translate': [0.2, 0, 0]}]},"                    \
    " 'c': {'type': 'instance', 'source': 'a', 'transform': {'scale': 0.5}}"

/* Loads a scene with this material and these objects, and builds its BVH. */
static const kr_prepared_scene *prepare(const char *material, const char *objects, int threads) {
    write_groom();
    kr_document document;
    kr_prepared_scene *scene = kr_arena_alloc(&arena, 1, sizeof *scene);
    const char *source =
        json("{'version': 1, 'materials': {'m': %s}, 'objects': {%s}}", material, objects);
    assert_ok(kr_document_parse(&document, "scene.json", source, &error));
    assert_ok(kr_prepared_scene_load(scene, &document, &(kr_options){.threads = threads}, &error));
    kr_document_free(&document);
    assert_ok(kr_arena_adopt(&arena, scene, (void (*)(void *))kr_prepared_scene_release, &error));
    const kr_accel_context context = {
        .cache = scene->cache, .arena = &scene->arena, .threads = threads};
    assert_ok(kr_accel_build(&scene->world, &context, &scene->accel, &error));
    return scene;
}

/* The part of a line that is inside a convex solid. It is empty if `enter` is above `leave`. */
typedef struct span {
    double enter, leave;
} span;

static void extend(span *inside, double t) {
    *inside = (span){fmin(inside->enter, t), fmax(inside->leave, t)};
}

/* Finds the roots of a t^2 + 2 b t + c. Those that do not exist are not finite. */
static void solve_quadratic(double a, double b, double c, double roots[2]) {
    double q = -(b + copysign(sqrt(b * b - a * c), b));
    roots[0] = q / a;
    roots[1] = c / q;
}

static void add_sphere(span *inside, kr_dline line, kr_dvec3 center, double radius) {
    kr_dvec3 from = kr_dsub(line.origin, center);
    double roots[2];
    solve_quadratic(kr_ddot(line.direction, line.direction), kr_ddot(from, line.direction),
                    kr_ddot(from, from) - radius * radius, roots);
    for (int i = 0; i < 2; i++)
        if (isfinite(roots[i]))
            extend(inside, roots[i]);
}

/* Intersects a line with a segment's end spheres and its cylinder, each made thicker by `growth`.
 */
static span cross_segment(const kr_float4 *ends, kr_dline line, double growth) {
    const double radius = ends[0][3] + growth;
    span inside = {HUGE_VAL, -HUGE_VAL};
    for (int end = 0; end < 2; end++)
        add_sphere(&inside, line, kr_widen(ends[end]), radius);
    kr_dvec3 chord = kr_dsub(kr_widen(ends[1]), kr_widen(ends[0])), axis = kr_dnormalize(chord);
    kr_dvec3 from = kr_dsub(line.origin, kr_widen(ends[0]));
    kr_dvec3 radial = kr_dcross(from, axis), radial_rate = kr_dcross(line.direction, axis);
    double roots[2];
    solve_quadratic(kr_ddot(radial_rate, radial_rate), kr_ddot(radial, radial_rate),
                    kr_ddot(radial, radial) - radius * radius, roots);
    for (int i = 0; i < 2; i++) {
        double along = kr_ddot(kr_dstep(from, line.direction, roots[i]), axis);
        if (along >= 0 && along <= kr_dlength(chord))
            extend(&inside, roots[i]);
    }
    return inside;
}

/* Whether a line passes near enough to a segment that it may touch it. */
static bool passes_near(const kr_float4 *ends, kr_line line) {
    kr_vec3 normal = kr_cross(ends[1] - ends[0], line.direction), from = ends[0] - line.origin;
    float reach = 2 * kr_max(ends[0][3], ends[1][3]);
    return kr_square(kr_dot(from, normal)) <= reach * reach * kr_dot(normal, normal) + 1e-12F;
}

static bool is_inside_neighbor(const kr_segments *segments, uint32_t segment, kr_dline line,
                               double growth, double t) {
    for (uint32_t other = segment - 1; other != segment + 3; other += 2) {
        if (other >= segments->count ||
            kr_segments_strand(segments, other) != kr_segments_strand(segments, segment))
            continue;
        span inside = cross_segment(&segments->vertices[segments->starts[other]], line, growth);
        if (inside.enter < t && t < inside.leave)
            return true;
    }
    return false;
}

static kr_dline local_line(const kr_instance *instance, const kr_ray *ray) {
    kr_dline line = kr_line_widen(ray->line);
    return instance->is_instanced ? kr_dline_transform(&instance->inverse, line) : line;
}

/* Describes the point at `t` on a segment's surface. */
static kr_hit hit_at(const kr_float4 *ends, kr_primitive_id id, kr_dline line, double t) {
    kr_vec3 from = kr_narrow(kr_dsub(kr_dstep(line.origin, line.direction, t), kr_widen(ends[0])));
    kr_float4 chord = ends[1] - ends[0];
    float u = kr_clamp(kr_dot(from, chord) / kr_dot(chord, chord), 0, 1);
    return (kr_hit){id, (float)t, u, .normal = from - chord * u};
}

/* What a ray should find. */
typedef struct answer {
    double distance; /* to the nearest hit, or infinity */
    size_t crossings;
} answer;

/* Whether two segments are met in one crossing of one strand. */
static bool are_one_crossing(const kr_world *world, const kr_ray *ray, kr_primitive_id a,
                             kr_primitive_id b) {
    const kr_instance *instance = &world->instances.items[b.instance];
    const kr_line line = kr_instance_local_line(instance, ray->line);
    return a.instance == b.instance &&
           kr_segments_is_self_hit(&instance->shape->segments, &line, a.primitive, b.primitive);
}

static bool is_ignored(const kr_world *world, const kr_ray *ray, const kr_hit *hit) {
    return (kr_ray_leaves_strand(ray) && (are_one_crossing(world, ray, ray->leaving, hit->id) ||
                                          kr_hit_coincides_with_origin_strand(world, ray, hit))) ||
           !kr_hit_passes_alpha_test(world, ray, hit);
}

/* Tests a ray against every segment, with the strands made thicker by `growth`. */
static answer brute_force(const kr_world *world, const kr_ray *ray, double growth) {
    answer result = {HUGE_VAL, 0};
    kr_primitive_id latest = KR_NO_PRIMITIVE;
    for (kr_primitive_id id = {0}; id.instance < world->instances.count; id.instance++) {
        const kr_instance *instance = &world->instances.items[id.instance];
        const kr_segments *segments = &instance->shape->segments;
        const kr_dline line = local_line(instance, ray);
        const kr_line rough = kr_instance_local_line(instance, ray->line);
        for (id.primitive = 0; id.primitive < segments->count; id.primitive++) {
            const kr_float4 *ends = &segments->vertices[segments->starts[id.primitive]];
            double t = passes_near(ends, rough) ? cross_segment(ends, line, growth).enter : -1;
            if (t < 0 || t >= ray->t_max ||
                is_inside_neighbor(segments, id.primitive, line, growth, t))
                continue;
            const kr_hit hit = hit_at(ends, id, line, t);
            if (is_ignored(world, ray, &hit))
                continue;
            result.distance = fmin(result.distance, t);
            result.crossings += !are_one_crossing(world, ray, latest, id);
            latest = id;
        }
    }
    return result;
}

static uint32_t random_index(kr_random *random, size_t count) {
    return (uint32_t)((size_t)(kr_random_next(random) * (float)count) % count);
}

/* Returns a ray through a point near a random segment: near its side, a joint or its tip. Most rays
 * run along the segment, some of them exactly. They start at the point, just before it or far away,
 * and some end close to it. */
static kr_ray random_ray(const kr_world *world, kr_random *random) {
    kr_primitive_id id = {.instance = random_index(random, world->instances.count)};
    const kr_instance *instance = &world->instances.items[id.instance];
    const kr_segments *segments = &instance->shape->segments;
    id.primitive = random_index(random, segments->count);
    const kr_float4 *ends = &segments->vertices[segments->starts[id.primitive]];
    kr_float4 start = kr_instance_vertex(instance, ends[0]),
              end = kr_instance_vertex(instance, ends[1]);
    kr_vec3 point = kr_lerp4(start, end, kr_clamp(uniform(random, -0.2F, 1.2F), 0, 1)) +
                    random_direction(random) * start[3] * uniform(random, 0, 2);
    kr_vec3 along = kr_normalize(random_index(random, 2) ? end - start : start - end);
    float spread = random_index(random, 8) ? powf(10, uniform(random, -3, 1)) : 0;
    kr_vec3 direction = kr_normalize(along + random_direction(random) * spread);
    float before = random_index(random, 3) ? powf(10, uniform(random, -3, 0.3F)) : 0;
    float t_max =
        random_index(random, 3) ? INFINITY : before + powf(10, uniform(random, -3, -0.5F));
    kr_ray ray = kr_ray_from((kr_line){point - direction * before, direction}, t_max,
                             random_index(random, 1 << 24) << KR_SEED_VERTEX_BITS);
    if (before == 0 && random_index(random, 2))
        ray.leaving = id;
    return ray;
}

static bool count_crossing(void *count, const kr_hit *hit) {
    (void)hit;
    ++*(size_t *)count;
    return true;
}

/* Checks that a hit is on the segment that it names, with that point's `u` and normal. */
static void check_hit(const kr_world *world, const kr_ray *ray, const kr_hit *hit) {
    const kr_instance *instance = &world->instances.items[hit->id.instance];
    const kr_segments *segments = &instance->shape->segments;
    const kr_float4 *ends = &segments->vertices[segments->starts[hit->id.primitive]];
    const kr_hit exact = hit_at(ends, hit->id, local_line(instance, ray), hit->distance);
    const float radius = ends[0][3];
    /* Where segments tie, the winner takes the distance of the nearest. */
    const float tolerance = 1.5F * KR_STRAND_TIE_RADII * segments->max_radius;
    if (fabsf(kr_length(exact.normal) - radius) > KR_COINCIDENT_RADII * segments->max_radius ||
        fabsf(exact.u - hit->u) * kr_length(ends[1] - ends[0]) > tolerance ||
        kr_length(exact.normal - hit->normal) > tolerance)
        cr_assert_fail("the hit on segment %u is not where it says", hit->id.primitive);
}

static bool is_between(double value, double a, double b, double tolerance) {
    return value >= fmin(a, b) - tolerance && value <= fmax(a, b) + tolerance;
}

/* Holds the three kinds of query to brute force. An answer may differ only as far as moving the
 * surfaces by ROUNDING explains, and few may need that. */
static void expect_brute_force_hits(const kr_prepared_scene *scene, int ray_count) {
    const kr_world *world = &scene->world;
    kr_random random = {2};
    int hit_count = 0, tie_count = 0;
    for (int i = 0; i < ray_count; i++) {
        const kr_ray ray = random_ray(world, &random);
        kr_hit hit;
        answer found = {HUGE_VAL, 0};
        if (kr_accel_intersect(scene->accel, KR_SUBSET_ALL, &ray, &hit)) {
            check_hit(world, &ray, &hit);
            found.distance = hit.distance;
            hit_count++;
        }
        kr_accel_visit_strands(scene->accel, &ray, count_crossing, &found.crossings);
        const bool is_occluded = kr_accel_visibility(scene->accel, &ray) == KR_OCCLUDED;
        const answer exact = brute_force(world, &ray, 0);
        if (is_between(found.distance, exact.distance, exact.distance, ROUNDING) &&
            found.crossings == exact.crossings && is_occluded == (exact.crossings > 0))
            continue;
        const answer thin = brute_force(world, &ray, -ROUNDING),
                     thick = brute_force(world, &ray, ROUNDING);
        cr_assert(is_between(found.distance, thin.distance, thick.distance, ROUNDING),
                  "ray %d hits at %.7f, and not at %.7f", i, found.distance, exact.distance);
        cr_assert(
            is_between((double)found.crossings, (double)thin.crossings, (double)thick.crossings, 0),
            "ray %d crosses %zu strands, and not %zu", i, found.crossings, exact.crossings);
        cr_assert(is_occluded == (thin.crossings > 0) || is_occluded == (thick.crossings > 0),
                  "shadow ray %d is wrongly %s", i, is_occluded ? "blocked" : "clear");
        tie_count += found.crossings != exact.crossings ||
                     !is_between(found.distance, exact.distance, exact.distance, RADIUS);
    }
    cr_expect_gt(hit_count, ray_count / 3);
    cr_expect_lt(hit_count, ray_count - ray_count / 20);
    cr_expect_lt(tie_count, ray_count / 200, "%d rays were decided by rounding", tie_count);
}

Test(slender_strands, rays_along_into_and_out_of_strands_hit_as_brute_force_does) {
    expect_brute_force_hits(prepare(HAIR, "'a': {" GROOM "}", 1), 3 * RAYS);
}

Test(slender_strands, rays_hit_overlapping_grooms_of_different_widths_as_brute_force_does) {
    const char *objects = "'a': {" GROOM ", 'width': 0.001}, 'b': {" GROOM
                          ", 'width': 0.007, 'transform': {'rotate_z': 0.5}}";
    expect_brute_force_hits(prepare(HAIR, objects, 1), RAYS / 2);
}

Test(slender_strands, rays_hit_sheared_mirrored_and_scaled_instances_as_brute_force_does) {
    expect_brute_force_hits(prepare(HAIR, "'a': {" GROOM "}" INSTANCES, 1), RAYS);
}

Test(slender_strands, rays_pass_through_alpha_cutouts_as_in_brute_force) {
    const char *lace = "{'type': 'openpbr', 'geometry_opacity': 0.4}";
    expect_brute_force_hits(prepare(lace, "'a': {" GROOM "}", 1), RAYS / 2);
}

/* Expects two scenes to give each of many rays exactly the same hit. */
static void expect_same_hits(const kr_prepared_scene *first, const kr_prepared_scene *second) {
    kr_random random = {3};
    int differences = 0;
    for (int i = 0; i < 4 * RAYS; i++) {
        const kr_ray ray = random_ray(&first->world, &random);
        kr_hit a = {0}, b = {0};
        kr_accel_intersect(first->accel, KR_SUBSET_ALL, &ray, &a);
        kr_accel_intersect(second->accel, KR_SUBSET_ALL, &ray, &b);
        differences += !kr_primitive_id_equal(a.id, b.id) || a.distance != b.distance || a.u != b.u;
    }
    cr_expect_eq(differences, 0, "%d rays differ", differences);
}

Test(slender_strands, hits_do_not_depend_on_the_number_of_threads_that_built_the_bvh) {
    expect_same_hits(prepare(HAIR, "'a': {" GROOM "}", 1), prepare(HAIR, "'a': {" GROOM "}", 3));
}

Test(slender_strands, a_duplicate_of_a_groom_changes_no_hit) {
    expect_same_hits(prepare(HAIR, "'a': {" GROOM "}", 1),
                     prepare(HAIR, "'a': {" GROOM "}, 'b': {" GROOM "}", 1));
}

/* Flat proxies would lose some of these rays, which graze a tapered strand's wide end. */
Test(slender_strands, rays_along_tapered_strands_see_the_whole_width_of_their_roots) {
    const kr_prepared_scene *scene = prepare(HAIR, "'a': {" GROOM ", 'taper': 1}", 1);
    const kr_segments *segments = &scene->world.instances.items[0].shape->segments;
    kr_random random = {4};
    int misses = 0;
    for (int i = 0; i < RAYS; i++) {
        const uint32_t strand = random_index(&random, STRANDS);
        const kr_float4 *ends = &segments->vertices[(size_t)strand * POINTS];
        const kr_frame frame = kr_frame_about(kr_normalize(ends[0] - ends[1]));
        const float angle = uniform(&random, 0, 2 * KR_PI);
        const kr_vec3 outward = frame.x * cosf(angle) + frame.y * sinf(angle);
        const kr_vec3 direction = kr_normalize(frame.z - outward * 2e-4F);
        const float length = kr_length(ends[1] - ends[0]);
        const kr_vec3 origin = ends[0] + outward * (0.95F * ends[0][3]) - direction * length;
        const kr_ray ray = kr_ray_from((kr_line){origin, direction}, length, 0);
        misses += kr_accel_visibility(scene->accel, &ray) != KR_OCCLUDED;
    }
    cr_expect_eq(misses, 0, "%d rays miss", misses);
}

Test(slender_strands, the_bvh_of_a_groom_is_reused_when_a_surface_moves) {
    write_groom();
    kr_renderer *renderer = NULL;
    for (int frame = 0; frame < 2; frame++) {
        kr_scene *scene = NULL;
        assert_ok(
            open_scene(text("{'version': 1, %s, " FURNACE ", 'materials': {'m': " HAIR
                            "}, 'objects': {'a': {" GROOM "},"
                            " 'floor': {'type': 'quad', 'transform': {'translate': [0, %d, 0]}}}}",
                            front_view(1, 4, 1), frame - 2),
                       PLAIN, &scene));
        const kr_options options = listening_options();
        assert_ok(frame ? kr_renderer_set_scene(renderer, scene, &error)
                        : kr_renderer_create(scene, &options, &renderer, &error));
        kr_scene_free(scene);
        note_stats(renderer, "the groom");
        expect_near(number_in(stats, "reused_bvhs"), frame, 0, "the BVHs reused in frame %d",
                    frame);
    }
    kr_renderer_free(renderer);
}
