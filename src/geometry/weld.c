#include "geometry/weld.h"

#include "base/hash.h"

#include <string.h>

kr_status kr_weld(const kr_packed3 *values, const uint32_t *groups, size_t count, kr_arena *arena,
                  uint32_t **welded, kr_error *error) {
    size_t slot_count = 2;
    while (slot_count < 2 * count)
        slot_count *= 2;
    uint32_t *slots = NULL; /* a hash table of the values' indices, with linear probing */
    KR_TRY(KR_ALLOC(arena, *welded, count, error));
    KR_TRY(KR_ALLOC(arena, slots, slot_count, error));
    memset(slots, 0xff, slot_count * sizeof *slots);
    for (uint32_t i = 0; i < count; i++) {
        kr_vec3 value = kr_unpack(values[i]) + 0.F; /* which turns -0 into 0 */
        kr_packed3 key = kr_pack(value);
        size_t slot = KR_HASH_VALUE(groups ? groups[i] : 0, key) & (slot_count - 1);
        while (slots[slot] != KR_NO_INDEX && !(kr_equal3(kr_unpack(values[slots[slot]]), value) &&
                                               (!groups || groups[slots[slot]] == groups[i])))
            slot = (slot + 1) & (slot_count - 1);
        if (slots[slot] == KR_NO_INDEX)
            slots[slot] = i;
        (*welded)[i] = slots[slot];
    }
    kr_arena_release(arena, slots);
    return KR_OK;
}

kr_status kr_mesh_weld(const kr_mesh *mesh, kr_arena *arena, uint32_t **welded, kr_error *error) {
    return kr_weld(mesh->positions, NULL, mesh->position_count, arena, welded, error);
}
