// Integers of 64 bits. add_u64, sub_u64 and mul_u64 are in words.glsl.

Words2 flipped(const Words2 x, const uvec4 mask) { return Words2(x.lo ^ mask, x.hi ^ mask); }

// A shift count, with everything from 64 up as 64.
uvec4 shift_count(const Words2 x) { return min(saturated_u32(x), 64u); }

Words2 zero_past_width(const Words2 shifted, const uvec4 count) {
    return choose(equal(count, uvec4(64u)), ZEROS2, shifted);
}

// SIGN is the sign bit of T's high word, if it has one.
#define INTEGER64(T, SIGN)                                                                                  \
    Words2 bit_and_##T(const Words2 a, const Words2 b) { return Words2(a.lo & b.lo, a.hi & b.hi); }         \
    Words2 bit_or_##T(const Words2 a, const Words2 b) { return Words2(a.lo | b.lo, a.hi | b.hi); }          \
    Words2 bit_xor_##T(const Words2 a, const Words2 b) { return Words2(a.lo ^ b.lo, a.hi ^ b.hi); }         \
    Words2 bit_not_##T(const Words2 x) { return flipped(x, ONES); }                                         \
    Words2 ones_count_##T(const Words2 x) { return zero_extended(uvec4(bitCount(x.lo) + bitCount(x.hi))); } \
    Words2 rank_##T(const Words2 x) { return Words2(x.lo, x.hi ^ SIGN); }                                   \
    Words2 unrank_##T(const Words2 x) { return rank_##T(x); }                                               \
    Words2 rank_down_##T(const Words2 x) { return Words2(~x.lo, x.hi ^ ~SIGN); }                            \
    Words2 unrank_down_##T(const Words2 x) { return rank_down_##T(x); }                                     \
    bvec4 below_##T(const Words2 a, const Words2 b) { return below(rank_##T(a), rank_##T(b)); }             \
    uvec4 equal_##T(const Words2 a, const Words2 b) { return uvec4(same(a, b)); }                           \
    uvec4 not_equal_##T(const Words2 a, const Words2 b) { return uvec4(not(same(a, b))); }                  \
    uvec4 less_##T(const Words2 a, const Words2 b) { return uvec4(below_##T(a, b)); }                       \
    uvec4 less_equal_##T(const Words2 a, const Words2 b) { return uvec4(not(below_##T(b, a))); }            \
    Words2 minimum_##T(const Words2 a, const Words2 b) { return choose(below_##T(a, b), a, b); }            \
    Words2 maximum_##T(const Words2 a, const Words2 b) { return choose(below_##T(a, b), b, a); }            \
    Words2 lsh_##T(const Words2 a, const Words2 b) {                                                        \
        uvec4 count = shift_count(b);                                                                       \
        return zero_past_width(shift_left(a, count & 63u), count);                                          \
    }

INTEGER64(u64, 0u)
INTEGER64(i64, TOP_BIT)

Words2 abs_u64(const Words2 x) { return x; }
Words2 abs_diff_u64(const Words2 a, const Words2 b) { return negated_if(below(a, b), sub_u64(a, b)); }
Words2 sub_sat_u64(const Words2 a, const Words2 b) { return choose(below(a, b), ZEROS2, sub_u64(a, b)); }
Words4 square_u64(const Words2 x) { return full_product(x, x); }

Words2 add_sat_u64(const Words2 a, const Words2 b) {
    Words2 sum = add_u64(a, b);
    return choose(below(sum, a), ONES2, sum);
}

Words2 mad_sat_u64(const Words2 a, const Words2 b, const Words2 c) {
    Words4 product = full_product(a, b);
    return choose(IS_ZERO(product.w2 | product.w3), add_sat_u64(low_half(product), c), ONES2);
}

Words2 rsh_u64(const Words2 a, const Words2 b) {
    uvec4 count = shift_count(b);
    return zero_past_width(shift_right(a, count & 63u), count);
}

// The largest int64, or the smallest where the top bit of sign is set.
Words2 extreme_i64(const uvec4 sign) { return Words2(~SIGN_WORD(sign), extreme_i32(sign)); }

Words2 cast_u64_i64(const Words2 x) { return choose(IS_NEGATIVE(x.hi), Words2(ONES, uvec4(~TOP_BIT)), x); }
Words2 cast_i64_u64(const Words2 x) { return choose(IS_NEGATIVE(x.hi), ZEROS2, x); }

Words2 add_i64(const Words2 a, const Words2 b) { return add_u64(a, b); }
Words2 sub_i64(const Words2 a, const Words2 b) { return sub_u64(a, b); }
Words2 mul_i64(const Words2 a, const Words2 b) { return mul_u64(a, b); }
Words2 gap_i64(const Words2 a, const Words2 b) { return negated_if(below_i64(a, b), sub_u64(a, b)); }
Words2 abs_diff_i64(const Words2 a, const Words2 b) { return cast_u64_i64(gap_i64(a, b)); }
Words2 abs_i64(const Words2 x) { return cast_u64_i64(negated_if(IS_NEGATIVE(x.hi), x)); }

Words2 add_sat_i64(const Words2 a, const Words2 b) {
    Words2 sum = add_u64(a, b);
    return choose(SUM_OVERFLOWS(a.hi, b.hi, sum.hi), extreme_i64(a.hi), sum);
}

Words2 sub_sat_i64(const Words2 a, const Words2 b) {
    Words2 difference = sub_u64(a, b);
    return choose(DIFFERENCE_OVERFLOWS(a.hi, b.hi, difference.hi), extreme_i64(a.hi), difference);
}

Words2 mad_sat_i64(const Words2 a, const Words2 b, const Words2 c) {
    // Read as unsigned, each negative operand is 2⁶⁴ too large.
    Words2 excess = add_u64(choose(IS_NEGATIVE(a.hi), b, ZEROS2), choose(IS_NEGATIVE(b.hi), a, ZEROS2));
    Words4 sum = add_u128(full_product(a, b), join_u64(flipped(ZEROS2, SIGN_WORD(c.hi)), c));
    Words2 high = sub_u64(high_half(sum), excess);
    return choose(same(high, flipped(ZEROS2, SIGN_WORD(sum.w1))), low_half(sum), extreme_i64(high.hi));
}

Words2 rsh_i64(const Words2 a, const Words2 b) {
    uvec4 sign = SIGN_WORD(a.hi);
    return flipped(rsh_u64(flipped(a, sign), b), sign);
}
