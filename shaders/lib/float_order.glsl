// Classifying and ordering floats. It is all integer code, because devices
// may take subnormals for zero and need not know about NaNs.

// An integer that orders as x does, with −0 equal to +0.
ivec4 ordinal(const Format format, const uvec4 x) {
    return ivec4(mix(x, format.sign - x, HAS_SIGN(format, x)));
}

#define ALL_BITS(format) (format.sign | (format.sign - 1u))

// Where neither is a NaN, holds; elsewhere false.
#define ORDERED(format, a, b, holds) mix(holds, bvec4(false), UNORDERED(format, a, b))

// Bit patterns order as their floats do, or in reverse once either is negative.
uvec4 extremum(const Format format, const uvec4 a, const uvec4 b, const uvec4 if_positive, const uvec4 if_negative) {
    return mix(mix(if_positive, if_negative, HAS_SIGN(format, a | b)), uvec4(format.nan), UNORDERED(format, a, b));
}

// Flips the bits of x that are in the mask for its top bit.
uvec4 flip_by_sign(const Format format, const uvec4 x, const uint if_clear, const uint if_set) {
    return x ^ mix(uvec4(if_clear), uvec4(if_set), HAS_SIGN(format, x));
}

#define FLOAT_ORDER(T, F)                                                                               \
    uvec4 is_nan_##T(const uvec4 x) { return uvec4(IS_NAN(F, x)); }                                     \
    uvec4 is_finite_##T(const uvec4 x) { return uvec4(IS_FINITE(F, x)); }                               \
    uvec4 abs_##T(const uvec4 x) { return canonical(F, MAGNITUDE(F, x)); }                              \
    uvec4 cast_##T##_b8(const uvec4 x) { return STICKY(MAGNITUDE(F, x)); }                              \
    uvec4 equal_##T(const uvec4 a, const uvec4 b) {                                                     \
        return uvec4(mix(IS_ZERO(MAGNITUDE(F, a | b)), not(IS_NAN(F, a)), equal(a, b)));                \
    }                                                                                                   \
    uvec4 not_equal_##T(const uvec4 a, const uvec4 b) { return equal_##T(a, b) ^ 1u; }                  \
    uvec4 less_##T(const uvec4 a, const uvec4 b) {                                                      \
        return uvec4(ORDERED(F, a, b, lessThan(ordinal(F, a), ordinal(F, b))));                         \
    }                                                                                                   \
    uvec4 less_equal_##T(const uvec4 a, const uvec4 b) {                                                \
        return uvec4(ORDERED(F, a, b, lessThanEqual(ordinal(F, a), ordinal(F, b))));                    \
    }                                                                                                   \
    uvec4 minimum_##T(const uvec4 a, const uvec4 b) { return extremum(F, a, b, min(a, b), max(a, b)); } \
    uvec4 maximum_##T(const uvec4 a, const uvec4 b) { return extremum(F, a, b, max(a, b), min(a, b)); } \
    uvec4 rank_##T(const uvec4 x) {                                                                     \
        return mix(flip_by_sign(F, x, F.sign, ALL_BITS(F)), uvec4(ALL_BITS(F)), IS_NAN(F, x));          \
    }                                                                                                   \
    uvec4 rank_down_##T(const uvec4 x) {                                                                \
        return mix(flip_by_sign(F, x, F.sign - 1u, 0u), uvec4(ALL_BITS(F)), IS_NAN(F, x));              \
    }                                                                                                   \
    uvec4 unrank_##T(const uvec4 x) { return canonical(F, flip_by_sign(F, x, ALL_BITS(F), F.sign)); }   \
    uvec4 unrank_down_##T(const uvec4 x) { return canonical(F, flip_by_sign(F, x, F.sign - 1u, 0u)); }

FLOAT_ORDER(f16, FORMAT_f16)
FLOAT_ORDER(bf16, FORMAT_bf16)
FLOAT_ORDER(f32, FORMAT_f32)

bvec4 unordered(const Words2 a, const Words2 b) { return UNORDERED(FORMAT_f64, summary(a), summary(b)); }
bvec4 both_zero(const Words2 a, const Words2 b) { return IS_ZERO(((a.hi | b.hi) & ~TOP_BIT) | a.lo | b.lo); }

// Whether a comes before b, with −0 before +0. NaNs are left to the caller.
bvec4 precedes(const Words2 a, const Words2 b) { return mix(below(a, b), below(b, a), IS_NEGATIVE(a.hi | b.hi)); }

uvec4 is_nan_f64(const Words2 x) { return uvec4(IS_NAN(FORMAT_f64, summary(x))); }
uvec4 is_finite_f64(const Words2 x) { return uvec4(IS_FINITE(FORMAT_f64, x.hi)); }
Words2 abs_f64(const Words2 x) { return canonical(magnitude_f64(x)); }
uvec4 cast_f64_b8(const Words2 x) { return cast_u64_b8(magnitude_f64(x)); }

uvec4 equal_f64(const Words2 a, const Words2 b) {
    return uvec4(mix(both_zero(a, b), not(IS_NAN(FORMAT_f64, summary(a))), same(a, b)));
}

uvec4 not_equal_f64(const Words2 a, const Words2 b) { return equal_f64(a, b) ^ 1u; }

uvec4 less_f64(const Words2 a, const Words2 b) {
    return uvec4(BOTH(precedes(a, b), not(EITHER(unordered(a, b), both_zero(a, b)))));
}

uvec4 less_equal_f64(const Words2 a, const Words2 b) {
    return uvec4(BOTH(not(unordered(a, b)), EITHER(both_zero(a, b), not(precedes(b, a)))));
}

Words2 minimum_f64(const Words2 a, const Words2 b) {
    return choose(unordered(a, b), NAN_f64, choose(precedes(a, b), a, b));
}

Words2 maximum_f64(const Words2 a, const Words2 b) {
    return choose(unordered(a, b), NAN_f64, choose(precedes(a, b), b, a));
}

// Reverses the order of the positive values, and is its own inverse.
Words2 descending(const Words2 x) { return choose(IS_NEGATIVE(x.hi), x, rank_down_i64(x)); }

Words2 rank_f64(const Words2 x) { return choose(IS_NAN(FORMAT_f64, summary(x)), ONES2, bit_not_u64(descending(x))); }
Words2 rank_down_f64(const Words2 x) { return choose(IS_NAN(FORMAT_f64, summary(x)), ONES2, descending(x)); }
Words2 unrank_f64(const Words2 x) { return canonical(descending(bit_not_u64(x))); }
Words2 unrank_down_f64(const Words2 x) { return canonical(descending(x)); }
