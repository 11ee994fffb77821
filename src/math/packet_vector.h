/* Packets of vectors and colours, stored as a structure of arrays (SoA), and their transposition to
 * and from the arrays of structures (AoS) that scalar code uses. */
#pragma once

#include "math/packet.h"
#include "math/vector.h"

/* A packet of points, vectors or normals. */
typedef struct kr_vvec3 {
    kr_vfloat x, y, z;
} kr_vvec3;

/* A packet of colours, with red in x, green in y and blue in z. */
typedef kr_vvec3 kr_vrgb;

/* A packet of kr_float4. */
typedef struct kr_vfloat4 {
    kr_vfloat x, y, z, w;
} kr_vfloat4;

/* Returns the first three components of each lane. */
KR_INLINE kr_vvec3 kr_vxyz(kr_vfloat4 v) {
    return (kr_vvec3){v.x, v.y, v.z};
}

/* Appends a fourth component to each lane. */
KR_INLINE kr_vfloat4 kr_vxyzw(kr_vvec3 v, kr_vfloat w) {
    return (kr_vfloat4){v.x, v.y, v.z, w};
}

/* Transposes the 4 x 4 matrices that the same row of four registers forms. */
KR_INLINE void kr_register_transpose(kr_register m[4]) {
    kr_register a = kr_register_interleave_low(m[0], m[2]),
                b = kr_register_interleave_low(m[1], m[3]),
                c = kr_register_interleave_high(m[0], m[2]),
                d = kr_register_interleave_high(m[1], m[3]);
    m[0] = kr_register_interleave_low(a, b);
    m[1] = kr_register_interleave_high(a, b);
    m[2] = kr_register_interleave_low(c, d);
    m[3] = kr_register_interleave_high(c, d);
}

/* Gathers four floats for each lane, from `offset` bytes past the lane's own pointer. `pointers` is
 * an array of 16 valid pointers, of any type. */
KR_INLINE kr_vfloat4 kr_vgather(const void *pointers, size_t offset) {
    const void *const *sources = pointers;
    kr_packet_registers x, y, z, w;
    KR_FOR_REGISTERS (r) {
        const void *const *own = sources + r * KR_REGISTER_LANES;
        kr_register m[4] = {
            kr_register_load_rows(own, offset), kr_register_load_rows(own + 1, offset),
            kr_register_load_rows(own + 2, offset), kr_register_load_rows(own + 3, offset)};
        kr_register_transpose(m);
        x.at[r] = m[0], y.at[r] = m[1], z.at[r] = m[2], w.at[r] = m[3];
    }
    return (kr_vfloat4){x.packet, y.packet, z.packet, w.packet};
}

/* Scatters each lane's four floats to `offset` bytes past the lane's own pointer. `pointers` is an
 * array of 16 valid pointers, of any type. */
KR_INLINE void kr_vscatter(const void *pointers, size_t offset, kr_vfloat4 v) {
    void *const *targets = pointers;
    KR_FOR_REGISTERS (r) {
        kr_register m[4] = {KR_REGISTER_OF(v.x, r), KR_REGISTER_OF(v.y, r), KR_REGISTER_OF(v.z, r),
                            KR_REGISTER_OF(v.w, r)};
        kr_register_transpose(m);
        void *const *own = targets + r * KR_REGISTER_LANES;
        kr_register_store_rows(own, offset, m[0]);
        kr_register_store_rows(own + 1, offset, m[1]);
        kr_register_store_rows(own + 2, offset, m[2]);
        kr_register_store_rows(own + 3, offset, m[3]);
    }
}

/* An initialiser for the pointers to the first 16 elements of an array. */
#define KR_ELEMENT_POINTERS(a)                                                                     \
    {                                                                                              \
        (a), (a) + 1, (a) + 2, (a) + 3, (a) + 4, (a) + 5, (a) + 6, (a) + 7, (a) + 8, (a) + 9,      \
            (a) + 10, (a) + 11, (a) + 12, (a) + 13, (a) + 14, (a) + 15                             \
    }

/* Loads an array that has one element for each lane. */
KR_INLINE kr_vfloat4 kr_vload(const kr_float4 array[KR_LANES]) {
    const kr_float4 *const pointers[] = KR_ELEMENT_POINTERS(array);
    return kr_vgather(pointers, 0);
}

/* Stores each lane in its element of an array. */
KR_INLINE void kr_vstore(kr_float4 array[KR_LANES], kr_vfloat4 v) {
    kr_float4 *const pointers[] = KR_ELEMENT_POINTERS(array);
    kr_vscatter(pointers, 0, v);
}

/* Returns one lane's vector. To read most of the lanes, kr_vstore is faster. */
KR_INLINE kr_vec3 kr_vlane(const kr_vvec3 *v, int lane) {
    return kr_vec(v->x[lane], v->y[lane], v->z[lane]);
}

/* Returns one lane's four numbers. */
KR_INLINE kr_float4 kr_vlane4(const kr_vfloat4 *v, int lane) {
    return (kr_float4){v->x[lane], v->y[lane], v->z[lane], v->w[lane]};
}

/* Sets one lane's vector. */
KR_INLINE void kr_vset_lane(kr_vvec3 *v, int lane, kr_vec3 value) {
    v->x[lane] = value[0];
    v->y[lane] = value[1];
    v->z[lane] = value[2];
}

/* Returns a packet with `v` in every lane. */
KR_INLINE kr_vvec3 kr_vsplat3(kr_vec3 v) {
    return (kr_vvec3){kr_vsplat(v[0]), kr_vsplat(v[1]), kr_vsplat(v[2])};
}

/* Returns `yes` in the lanes of `mask`, and `no` in the others. */
KR_INLINE kr_vvec3 kr_vselect3(kr_mask mask, kr_vvec3 yes, kr_vvec3 no) {
    return (kr_vvec3){kr_vselect(mask, yes.x, no.x), kr_vselect(mask, yes.y, no.y),
                      kr_vselect(mask, yes.z, no.z)};
}

/* Returns a + b. */
KR_INLINE kr_vvec3 kr_vadd(kr_vvec3 a, kr_vvec3 b) {
    return (kr_vvec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

/* Returns a - b. */
KR_INLINE kr_vvec3 kr_vsub(kr_vvec3 a, kr_vvec3 b) {
    return (kr_vvec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

/* Returns -v. */
KR_INLINE kr_vvec3 kr_vnegate(kr_vvec3 v) {
    return (kr_vvec3){-v.x, -v.y, -v.z};
}

/* Multiplies two colours, channel by channel. */
KR_INLINE kr_vrgb kr_vmul(kr_vrgb a, kr_vrgb b) {
    return (kr_vrgb){a.x * b.x, a.y * b.y, a.z * b.z};
}

/* Multiplies each lane's vector by that lane's number. */
KR_INLINE kr_vvec3 kr_vscale(kr_vvec3 v, kr_vfloat factor) {
    return (kr_vvec3){v.x * factor, v.y * factor, v.z * factor};
}

/* Returns origin + direction * t. */
KR_INLINE kr_vvec3 kr_vstep(kr_vvec3 origin, kr_vvec3 direction, kr_vfloat t) {
    return (kr_vvec3){kr_vfma(direction.x, t, origin.x), kr_vfma(direction.y, t, origin.y),
                      kr_vfma(direction.z, t, origin.z)};
}

/* Returns the absolute value of each component. */
KR_INLINE kr_vvec3 kr_vabs3(kr_vvec3 v) {
    return (kr_vvec3){kr_vabs(v.x), kr_vabs(v.y), kr_vabs(v.z)};
}

/* Returns the greatest of each lane's three components. */
KR_INLINE kr_vfloat kr_vmax3(kr_vvec3 v) {
    return kr_vmax(v.x, kr_vmax(v.y, v.z));
}

/* Returns the dot product. */
KR_INLINE kr_vfloat kr_vdot(kr_vvec3 a, kr_vvec3 b) {
    return kr_vfma(a.x, b.x, kr_vfma(a.y, b.y, a.z * b.z));
}

/* Returns the cross product. */
KR_INLINE kr_vvec3 kr_vcross(kr_vvec3 a, kr_vvec3 b) {
    return (kr_vvec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* Returns the Euclidean length. */
KR_INLINE kr_vfloat kr_vlength(kr_vvec3 v) {
    return kr_vsqrt(kr_vdot(v, v));
}

/* Returns the unit vector along `v`. A zero vector gives NaN. */
KR_INLINE kr_vvec3 kr_vnormalize(kr_vvec3 v) {
    return kr_vscale(v, 1 / kr_vlength(v));
}

/* Returns the vector with the coordinates `local` in the frame that kr_frame_about gives for the
 * unit vector `z`. */
KR_INLINE kr_vvec3 kr_vfrom_frame_about(kr_vvec3 z, kr_vvec3 local) {
    kr_vfloat sign = kr_vcopysign(kr_vsplat(1), z.z), a = -1 / (sign + z.z), b = z.x * z.y * a;
    kr_vvec3 x = {1 + sign * z.x * z.x * a, sign * b, -sign * z.x};
    kr_vvec3 y = {b, sign + z.y * z.y * a, -z.y};
    return kr_vstep(kr_vstep(kr_vscale(z, local.z), x, local.x), y, local.y);
}
