// Float32 arithmetic.

uvec4 soft_add_f32(const uvec4 a, const uvec4 b) {
    uvec4 x = MAGNITUDE(FORMAT_f32, a), y = MAGNITUDE(FORMAT_f32, b);
    uvec4 larger = max(x, y), smaller = min(x, y);
    uvec4 field = EXPONENT_FIELD(FORMAT_f32, larger), smaller_field = EXPONENT_FIELD(FORMAT_f32, smaller);

    // The top bit is left free for a carry.
    uvec4 base = SHIFT_UP(SIGNIFICAND(FORMAT_f32, larger, field), 7u);
    uvec4 step = shift_sticky(SHIFT_UP(SIGNIFICAND(FORMAT_f32, smaller, smaller_field), 7u), field - smaller_field);
    uvec4 sum = base + mix(step, -step, IS_NEGATIVE(a ^ b));

    Unrounded exact = raised(Unrounded(ivec4(field) + (1 - FORMAT_f32.bias), sum), min(LEADING_ZEROS(sum), field));
    uvec4 sign = mix(a, b, lessThan(x, y)) & TOP_BIT;
    uvec4 magnitude = min(encode(FORMAT_f32, exact), FORMAT_f32.infinity);
    return unless(special_sum(FORMAT_f32, a, b, IS_ZERO(sum)), sign | magnitude);
}

uvec4 soft_mul_f32(const uvec4 a, const uvec4 b) {
    Unrounded x = decode(a), y = decode(b);
    Unrounded product = shortened(Unrounded2(x.exponent + y.exponent + 1, full_product(x.significand, y.significand)));
    return unless(special_product(FORMAT_f32, a, b), ((a ^ b) & TOP_BIT) | rounded(FORMAT_f32, topped_up(product)));
}

#ifdef NATIVE_F32

uvec4 quick_add_f32(const uvec4 a, const uvec4 b) {
    precise vec4 sum = FLOATS(a) + FLOATS(b);
    return mix(BITS(sum), a & b & TOP_BIT, equal(sum, vec4(0.0)));
}

uvec4 quick_mul_f32(const uvec4 a, const uvec4 b) {
    precise vec4 product = FLOATS(a) * FLOATS(b);
    return MAGNITUDE(FORMAT_f32, BITS(product)) | ((a ^ b) & TOP_BIT);
}

QUICK_IF(uvec4, add_f32, ordinary_sum(FORMAT_f32, a, b))
QUICK_IF(uvec4, mul_f32, ordinary_factors(FORMAT_f32, a, b))

#else

uvec4 add_f32(const uvec4 a, const uvec4 b) { return soft_add_f32(a, b); }
uvec4 mul_f32(const uvec4 a, const uvec4 b) { return soft_mul_f32(a, b); }

#endif

#define DIFFERENCES(T)                                                                      \
    uvec4 sub_##T(const uvec4 a, const uvec4 b) { return add_##T(a, b ^ FORMAT_##T.sign); } \
    uvec4 abs_diff_##T(const uvec4 a, const uvec4 b) { return MAGNITUDE(FORMAT_##T, sub_##T(a, b)); }

DIFFERENCES(f32)

// Division and square root start from the device's estimate, which may be
// several ulps off. The remainder that it leaves is small, so arithmetic modulo
// 2³² finds it exactly, and one correction brings the estimate within a unit.

uvec4 div_f32(const uvec4 a, const uvec4 b) {
    ivec4 x = extended_f32(a), y = extended_f32(b);
    uvec4 numerator = NORMAL_SIGNIFICAND(FORMAT_f32, uvec4(x));
    uvec4 divisor = NORMAL_SIGNIFICAND(FORMAT_f32, uvec4(y));

    // With the dividend doubled where it is the smaller, the quotient has 25 bits.
    bvec4 smaller = lessThan(numerator, divisor);
    uvec4 dividend = numerator + mix(ZEROS, numerator, smaller);
    ivec4 exponent = (x >> 23) - (y >> 23) - ivec4(smaller);

    vec4 reciprocal = 1.0 / vec4(ivec4(divisor));
    uvec4 quotient = uvec4(ivec4(vec4(ivec4(dividend)) * reciprocal * 16777216.0));
    uvec4 remainder = SHIFT_UP(dividend, 24u) - quotient * divisor;
    uvec4 correction = nearest(vec4(ivec4(remainder)) * reciprocal);
    uvec4 significand = SHIFT_UP(quotient + correction, 7u) + SIDE(remainder - correction * divisor);

    uvec4 magnitude = rounded(FORMAT_f32, Unrounded(exponent, significand));
    return unless(special_quotient(FORMAT_f32, a, b), ((a ^ b) & TOP_BIT) | magnitude);
}

uvec4 sqrt_f32(const uvec4 x) {
    // An odd power of two moves into the radicand, which then lies in [2²³, 2²⁵).
    ivec4 unbiased = extended_f32(x) - int(POWER_OF_TWO(FORMAT_f32, 0));
    uvec4 significand = NORMAL_SIGNIFICAND(FORMAT_f32, uvec4(unbiased));
    uvec4 radicand = significand + mix(significand, ZEROS, IS_ZERO(uvec4(unbiased) & LEAST_NORMAL(FORMAT_f32)));

    // The root of radicand × 2²⁵ has 25 bits.
    vec4 square = vec4(ivec4(radicand)) * 33554432.0;
    vec4 reciprocal = inversesqrt(square);
    uvec4 scaled = SHIFT_UP(radicand, 25u);
    uvec4 estimate = uvec4(ivec4(square * reciprocal));
    uvec4 root = estimate + nearest(vec4(ivec4(scaled - estimate * estimate)) * reciprocal * 0.5);

    Unrounded exact = Unrounded(unbiased >> 24, SHIFT_UP(root, 7u) + SIDE(scaled - root * root));
    return unless(special_root(FORMAT_f32, x), encode(FORMAT_f32, exact));
}
