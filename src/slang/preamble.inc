// The C++ that goes before the code that Slang generates. It makes that code behave as on a GPU.

#include <cmath>
#include <math.h>
#include <type_traits>

// An index outside an array reads its first element.
#define SLANG_ENABLE_BOUND_ZERO_INDEX

// Slang's min, max and saturate call fminf and fmaxf, which a compiler does not inline on x86. A
// NaN loses to a number.
static inline float keratin_min(float a, float b) { return b != b || a < b ? a : b; }
static inline float keratin_max(float a, float b) { return b != b || a > b ? a : b; }
#define fminf keratin_min
#define fmaxf keratin_max

// A CPU traps when it divides an integer by zero, and C++ cannot overload that operator. So glue.c
// writes `a / b` as `a / keratin::Guard() / b`, and `a % b` as `a % keratin::Guard() % b`.
namespace keratin {

struct Guard {};

template <typename T> struct Dividend {
    T value;
};

template <typename T> Dividend<T> operator/(T a, Guard) { return {a}; }
template <typename T> Dividend<T> operator%(T a, Guard) { return {a}; }

// As in Direct3D, division by zero sets all the bits. The least integer over -1 would trap too.
template <bool is_remainder, typename A, typename B> auto divide(A a, B b) {
    if constexpr (std::is_integral_v<A>) {
        using Result = decltype(a / b);
        if (b == 0)
            return Result(-1);
        if (std::is_signed_v<Result> && b == B(-1))
            return Result(is_remainder ? 0 : -std::make_unsigned_t<Result>(a));
        return is_remainder ? a % b : a / b;
    } else if constexpr (is_remainder) {
        return std::fmod(a, b);
    } else {
        return a / b;
    }
}

template <bool is_remainder, template <typename, int> class Vector, typename T, int N>
Vector<T, N> divide(Vector<T, N> a, Vector<T, N> b) {
    for (int i = 0; i < N; i++)
        a[i] = T(divide<is_remainder>(a[i], b[i]));
    return a;
}

template <typename A, typename B> auto operator/(Dividend<A> a, B b) {
    return divide<false>(a.value, b);
}

template <typename A, typename B> auto operator%(Dividend<A> a, B b) {
    return divide<true>(a.value, b);
}

} // namespace keratin
