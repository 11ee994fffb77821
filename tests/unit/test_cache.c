/* The cache of resources by version. */
#include "base/cache.h"
#include "support/support.h"

SUITE(cache);

enum { VERSIONS = 12 };

/* How often each version has been made, and how many of each are alive. */
static int made[VERSIONS], alive[VERSIONS];
static kr_cache *cache;

static void note_freed(void *count) {
    --*(int *)count;
}

static kr_status get(int version, kr_arena *owner);

/* A resource with an odd version depends on the one of half that version. */
static kr_status make_number(void *context, kr_arena *own, void *resource, kr_error *failure) {
    int version = *(int *)resource = *(int *)context;
    if (version % 2)
        KR_TRY(get(version / 2, own));
    made[version]++;
    alive[version]++;
    return kr_arena_adopt(own, &alive[version], note_freed, failure);
}

static const kr_resource_type NUMBER = {sizeof(int), .make = make_number};

static kr_status get(int version, kr_arena *owner) {
    const int *number = NULL;
    const kr_resource_request request = {&NUMBER, (uint64_t)version, &version};
    KR_TRY(kr_cache_get(cache, request, owner, &number, &error));
    cr_expect_eq(*number, version);
    return KR_OK;
}

Test(cache, each_update_makes_only_what_is_new_and_keeps_only_what_it_needs) {
    kr_arena home = {0}, earlier = {0};
    assert_ok(kr_cache_create(&home, &cache, &error));
    kr_random random = {7};
    bool was_needed[VERSIONS] = {false};
    for (int update = 0; update < 200; update++) {
        kr_arena owner = {0};
        bool is_needed[VERSIONS] = {false};
        memset(made, 0, sizeof made);
        for (int i = (int)uniform(&random, 0, 6); i > 0; i--) {
            int version = (int)uniform(&random, 0, VERSIONS - 0.5F);
            assert_ok(get(version, &owner));
            for (is_needed[version] = true; version % 2; is_needed[version] = true)
                version /= 2;
        }
        for (int v = 0; v < VERSIONS; v++)
            cr_assert_eq(kr_cache_is_reused(cache, &NUMBER, (uint64_t)v), was_needed[v]);
        kr_arena_free(&earlier);
        kr_cache_trim(cache);
        earlier = owner;
        for (int v = 0; v < VERSIONS; v++) {
            cr_assert_eq(made[v], is_needed[v] && !was_needed[v], "update %d, made %d", update, v);
            cr_assert_eq(alive[v], is_needed[v], "update %d, alive %d", update, v);
            was_needed[v] = is_needed[v];
        }
    }
    kr_arena_free(&home);
    kr_arena_free(&earlier);
    for (int v = 0; v < VERSIONS; v++)
        cr_expect_eq(alive[v], 0);
}

static kr_status refuse(void *context, kr_arena *own, void *resource, kr_error *failure) {
    (void)own, (void)resource;
    ++*(int *)context;
    return kr_fail(failure, NULL, "refused");
}

Test(cache, a_failure_is_not_cached_and_types_do_not_share_versions) {
    static const kr_resource_type refused = {sizeof(int), refuse, NULL};
    assert_ok(kr_cache_create(&arena, &cache, &error));
    assert_ok(get(2, &arena));
    int attempts = 0;
    const int *number = NULL;
    for (int i = 0; i < 2; i++)
        expect_refusal(kr_cache_get(cache, (kr_resource_request){&refused, 2, &attempts}, &arena,
                                    &number, &error),
                       "refused");
    cr_expect_eq(attempts, 2);
}
