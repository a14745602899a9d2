// Booleans and integers of up to 32 bits.

// The bits that type T occupies, and the weight of its sign bit (0 if unsigned).
#define MASK(T) (RANGE_##T.greatest - uint(RANGE_##T.least))
#define BIAS(T) uint(-RANGE_##T.least)

// The low bits of x, extended as type T.
#define WRAPPED_b8(x) ((x) & 1u)
#define WRAPPED_u8(x) ((x) & 0xffu)
#define WRAPPED_i8(x) ((((x) & 0xffu) ^ 0x80u) - 0x80u)
#define WRAPPED_u16(x) ((x) & 0xffffu)
#define WRAPPED_i16(x) ((((x) & 0xffffu) ^ 0x8000u) - 0x8000u)
#define WRAPPED_u32(x) (x)
#define WRAPPED_i32(x) (x)

// The value of type T nearest to x, which is read as signed.
#define CLAMPED(T, x) uvec4(clamp(ivec4(x), RANGE_##T.least, int(min(RANGE_##T.greatest, ~TOP_BIT))))

#define BITWISE(T)                                                                   \
    uvec4 bit_and_##T(const uvec4 a, const uvec4 b) { return a & b; }                \
    uvec4 bit_or_##T(const uvec4 a, const uvec4 b) { return a | b; }                 \
    uvec4 bit_xor_##T(const uvec4 a, const uvec4 b) { return a ^ b; }                \
    uvec4 bit_not_##T(const uvec4 x) { return x ^ (BIAS(T) == 0u ? MASK(T) : ~0u); } \
    uvec4 equal_##T(const uvec4 a, const uvec4 b) { return uvec4(equal(a, b)); }     \
    uvec4 not_equal_##T(const uvec4 a, const uvec4 b) { return uvec4(notEqual(a, b)); }

// V is the vector type that orders T.
#define INTEGER(T, V)                                                                               \
    BITWISE(T)                                                                                      \
    uvec4 add_##T(const uvec4 a, const uvec4 b) { return WRAPPED_##T(a + b); }                      \
    uvec4 sub_##T(const uvec4 a, const uvec4 b) { return WRAPPED_##T(a - b); }                      \
    uvec4 mul_##T(const uvec4 a, const uvec4 b) { return WRAPPED_##T(a * b); }                      \
    uvec4 minimum_##T(const uvec4 a, const uvec4 b) { return uvec4(min(V(a), V(b))); }              \
    uvec4 maximum_##T(const uvec4 a, const uvec4 b) { return uvec4(max(V(a), V(b))); }              \
    uvec4 less_##T(const uvec4 a, const uvec4 b) { return uvec4(lessThan(V(a), V(b))); }            \
    uvec4 less_equal_##T(const uvec4 a, const uvec4 b) { return uvec4(lessThanEqual(V(a), V(b))); } \
    uvec4 ones_count_##T(const uvec4 x) { return uvec4(bitCount(x & MASK(T))); }                    \
    uvec4 rank_down_##T(const uvec4 x) { return RANGE_##T.greatest - x; }                           \
    uvec4 unrank_down_##T(const uvec4 x) { return RANGE_##T.greatest - x; }                         \
    uvec4 lsh_##T(const uvec4 a, const uvec4 b) {                                                   \
        return WRAPPED_##T(mix(ZEROS, a << (b & 31u), lessThan(b, uvec4(32u))));                    \
    }

#define UNSIGNED(T)                                                                     \
    INTEGER(T, uvec4)                                                                   \
    uvec4 abs_##T(const uvec4 x) { return x; }                                          \
    uvec4 rank_##T(const uvec4 x) { return x; }                                         \
    uvec4 unrank_##T(const uvec4 x) { return x; }                                       \
    uvec4 add_sat_##T(const uvec4 a, const uvec4 b) { return a + min(b, MASK(T) - a); } \
    uvec4 sub_sat_##T(const uvec4 a, const uvec4 b) { return a - min(a, b); }           \
    uvec4 rsh_##T(const uvec4 a, const uvec4 b) {                                       \
        return mix(ZEROS, a >> (b & 31u), lessThan(b, uvec4(32u)));                     \
    }

#define SIGNED(T)                                                                           \
    INTEGER(T, ivec4)                                                                       \
    uvec4 abs_##T(const uvec4 x) { return uvec4(abs(max(ivec4(x), RANGE_##T.least + 1))); } \
    uvec4 rank_##T(const uvec4 x) { return x + BIAS(T); }                                   \
    uvec4 unrank_##T(const uvec4 x) { return x - BIAS(T); }                                 \
    uvec4 rsh_##T(const uvec4 a, const uvec4 b) { return uvec4(ivec4(a) >> min(b, 31u)); }

BITWISE(b8)
UNSIGNED(u8)
UNSIGNED(u16)
UNSIGNED(u32)
SIGNED(i8)
SIGNED(i16)
SIGNED(i32)

// Below 32 bits every exact result fits a lane, and saturates with one clamp.
#define SHORT_INTEGERS(U, I)                                                                            \
    uvec4 gap_##I(const uvec4 a, const uvec4 b) { return uvec4(abs(ivec4(a - b))); }                    \
    uvec4 abs_diff_##U(const uvec4 a, const uvec4 b) { return gap_##I(a, b); }                          \
    uvec4 abs_diff_##I(const uvec4 a, const uvec4 b) { return min(gap_##I(a, b), RANGE_##I.greatest); } \
    uvec4 square_##U(const uvec4 x) { return x * x; }                                                   \
    uvec4 add_sat_##I(const uvec4 a, const uvec4 b) { return CLAMPED(I, a + b); }                       \
    uvec4 sub_sat_##I(const uvec4 a, const uvec4 b) { return CLAMPED(I, a - b); }                       \
    uvec4 mad_sat_##I(const uvec4 a, const uvec4 b, const uvec4 c) { return CLAMPED(I, a * b + c); }    \
    uvec4 mad_sat_##U(const uvec4 a, const uvec4 b, const uvec4 c) { return min(a * b + c, MASK(U)); }

SHORT_INTEGERS(u8, i8)
SHORT_INTEGERS(u16, i16)

// The largest int32, or the smallest where the top bit of sign is set.
uvec4 extreme_i32(const uvec4 sign) { return mix(uvec4(~TOP_BIT), uvec4(TOP_BIT), IS_NEGATIVE(sign)); }

uvec4 saturated_u32(const Words2 x) { return mix(ONES, x.lo, IS_ZERO(x.hi)); }
uvec4 saturated_i32(const Words2 x) { return mix(extreme_i32(x.hi), x.lo, equal(x.hi, SIGN_WORD(x.lo))); }

// Whether signed sums and differences overflowed, from the words that hold the signs.
#define SUM_OVERFLOWS(a, b, sum) IS_NEGATIVE(((a) ^ (sum)) & ((b) ^ (sum)))
#define DIFFERENCE_OVERFLOWS(a, b, difference) IS_NEGATIVE(((a) ^ (b)) & ((a) ^ (difference)))

uvec4 gap_i32(const uvec4 a, const uvec4 b) { return uvec4(max(ivec4(a), ivec4(b)) - min(ivec4(a), ivec4(b))); }
uvec4 abs_diff_u32(const uvec4 a, const uvec4 b) { return max(a, b) - min(a, b); }
uvec4 abs_diff_i32(const uvec4 a, const uvec4 b) { return min(gap_i32(a, b), ~TOP_BIT); }
Words2 square_u32(const uvec4 x) { return full_product(x, x); }

uvec4 add_sat_i32(const uvec4 a, const uvec4 b) {
    uvec4 sum = a + b;
    return mix(sum, extreme_i32(a), SUM_OVERFLOWS(a, b, sum));
}

uvec4 sub_sat_i32(const uvec4 a, const uvec4 b) {
    uvec4 difference = a - b;
    return mix(difference, extreme_i32(a), DIFFERENCE_OVERFLOWS(a, b, difference));
}

uvec4 mad_sat_u32(const uvec4 a, const uvec4 b, const uvec4 c) {
    return saturated_u32(add_u64(full_product(a, b), zero_extended(c)));
}

uvec4 mad_sat_i32(const uvec4 a, const uvec4 b, const uvec4 c) {
    ivec4 hi, lo;
    imulExtended(ivec4(a), ivec4(b), hi, lo);
    return saturated_i32(add_u64(Words2(uvec4(lo), uvec4(hi)), sign_extended(c)));
}
