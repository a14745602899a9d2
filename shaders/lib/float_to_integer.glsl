// Conversions from floats to integers. Each rounds the magnitude to a saturated
// unsigned integer, with 0 for a NaN, and then applies the sign and the range.

// magnitude is that of x as a float32. From overflow up, x is too large for a word.
uvec4 whole(const Format format, const uvec4 x, const uvec4 magnitude, const uint overflow) {
    uvec4 in_range = uvec4(roundEven(FLOATS(min(magnitude, POWER_OF_TWO(FORMAT_f32, 32) - 1u))));
    return mix(mix(ONES, ZEROS, IS_NAN(format, x)), in_range, lessThan(MAGNITUDE(format, x), uvec4(overflow)));
}

uvec4 whole_f32(const uvec4 x) { return whole(FORMAT_f32, x, MAGNITUDE(FORMAT_f32, x), POWER_OF_TWO(FORMAT_f32, 32)); }
uvec4 whole_bf16(const uvec4 x) { return whole_f32(WIDENED_bf16(x)); }
uvec4 whole_f16(const uvec4 x) { return whole(FORMAT_f16, x, BITS(widened_magnitude(x)), FORMAT_f16.infinity); }

// The magnitude of a float that has no fraction, from the word x that holds its exponent.
Words2 long_whole(const Format format, const uvec4 x, const Words2 significand) {
    uvec4 magnitude = MAGNITUDE(format, x);
    uvec4 count = (magnitude >> format.fraction_bits) - uint(format.bias + format.digits - 1);
    Words2 saturated = choose(IS_NAN(format, x), ZEROS2, ONES2);
    bvec4 fits = lessThan(magnitude, uvec4(POWER_OF_TWO(format, 64)));
    return choose(fits, shift_left(significand, count & 63u), saturated);
}

Words2 long_whole_f32(const uvec4 x) {
    bvec4 small = lessThan(MAGNITUDE(FORMAT_f32, x), uvec4(POWER_OF_TWO(FORMAT_f32, 32)));
    Words2 large = long_whole(FORMAT_f32, x, zero_extended(NORMAL_SIGNIFICAND(FORMAT_f32, x)));
    return choose(small, zero_extended(whole_f32(x)), large);
}

Words2 long_whole_f64(const Words2 x) {
    // From 2⁵² to 2⁵³ the floats are the integers. A subnormal x gives 0 even if it is flushed.
    const uint offset = POWER_OF_TWO(FORMAT_f64, 52);
    Words2 magnitude = magnitude_f64(x);
    Words2 sum = quick_add_f64(magnitude, Words2(ZEROS, uvec4(offset)));
    Words2 large = long_whole(FORMAT_f64, summary(x), Words2(x.lo, NORMAL_SIGNIFICAND(FORMAT_f64, x.hi)));
    return choose(lessThan(magnitude.hi, uvec4(offset)), Words2(sum.lo, sum.hi - offset), large);
}

#define TO_WORD(FROM, V, TO)                                                                            \
    uvec4 cast_##FROM##_##TO(const V x) {                                                               \
        uvec4 magnitude = whole_##FROM(x);                                                              \
        return mix(min(magnitude, RANGE_##TO.greatest), -min(magnitude, BIAS(TO)), negative_##FROM(x)); \
    }

#define TO_INTEGERS(T, V, sign_word, long_magnitude)                                             \
    bvec4 negative_##T(const V x) { return HAS_SIGN(FORMAT_##T, sign_word); }                    \
    TO_WORD(T, V, u8)                                                                            \
    TO_WORD(T, V, i8)                                                                            \
    TO_WORD(T, V, u16)                                                                           \
    TO_WORD(T, V, i16)                                                                           \
    TO_WORD(T, V, u32)                                                                           \
    TO_WORD(T, V, i32)                                                                           \
    Words2 cast_##T##_u64(const V x) { return choose(negative_##T(x), ZEROS2, long_magnitude); } \
    Words2 cast_##T##_i64(const V x) { return signed_i64(negative_##T(x), long_magnitude); }

// −2⁶³ is the one value in range whose magnitude has the top bit, and it is an extreme too.
Words2 signed_i64(const bvec4 negative, const Words2 magnitude) {
    return choose(IS_NEGATIVE(magnitude.hi), extreme_i64(mix(ZEROS, ONES, negative)), negated_if(negative, magnitude));
}

uvec4 whole_f64(const Words2 x) { return saturated_u32(long_whole_f64(x)); }

TO_INTEGERS(f16, uvec4, x, long_whole_f32(widened(x)))
TO_INTEGERS(bf16, uvec4, x, long_whole_f32(WIDENED_bf16(x)))
TO_INTEGERS(f32, uvec4, x, long_whole_f32(x))
TO_INTEGERS(f64, Words2, x.hi, long_whole_f64(x))
