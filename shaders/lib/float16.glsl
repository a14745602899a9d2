// Float16 and BFloat16 arithmetic, by way of float32. That has more than twice
// their digits, so rounding a second time does no harm.

#define FLOAT16_REBIAS (uint(FORMAT_f32.bias - FORMAT_f16.bias) << 23)

// The magnitude of a finite Float16, which as a float32 is never subnormal.
vec4 widened_magnitude(const uvec4 x) {
    // A subnormal is first read as if it had a leading bit. Doubling it and
    // taking the least normal away mends that, and only raises a normal value.
    uvec4 normal = SHIFT_UP(MAGNITUDE(FORMAT_f16, x), 13u) + FLOAT16_REBIAS;
    precise vec4 subnormal = fma(FLOATS(normal), vec4(2.0), vec4(-1.0 / 16384.0));
    return FLOATS(min(normal, BITS(subnormal)));
}

uvec4 widened_finite(const uvec4 x) { return BITS(widened_magnitude(x)) | (SHIFT_UP(x, 16u) & TOP_BIT); }

// The float32 equal to the Float16 x. A NaN gives some NaN.
uvec4 widened(const uvec4 x) {
    return widened_finite(x) | mix(uvec4(FORMAT_f32.infinity), ZEROS, IS_FINITE(FORMAT_f16, x));
}

// The Float16 nearest to the magnitude of the float32 x, which is not a NaN.
uvec4 narrowed_magnitude(const uvec4 x) {
    const uint least = POWER_OF_TWO(FORMAT_f32, -14);
    uvec4 magnitude = min(MAGNITUDE(FORMAT_f32, x), POWER_OF_TWO(FORMAT_f32, 16));
    uvec4 binade = max(magnitude & FORMAT_f32.infinity, least);
    precise vec4 ulps = FLOATS(magnitude) * FLOATS(2u * POWER_OF_TWO(FORMAT_f32, 5) - binade);
    return nearest(ulps) + ((binade - least) >> 13u);
}

uvec4 narrowed(const uvec4 x) { return narrowed_magnitude(x) | mix(ZEROS, uvec4(FORMAT_f16.sign), IS_NEGATIVE(x)); }

// An inexact sum is so near its larger operand that the device's rounding mode cannot matter.
uvec4 add_f16(const uvec4 a, const uvec4 b) {
    precise vec4 sum = FLOATS(widened_finite(a)) + FLOATS(widened_finite(b));
    return unless(special_sum(FORMAT_f16, a, b, equal(sum, vec4(0.0))), narrowed(BITS(sum)));
}

uvec4 mul_f16(const uvec4 a, const uvec4 b) {
    precise vec4 product = widened_magnitude(a) * widened_magnitude(b);
    return unless(special_product(FORMAT_f16, a, b), ((a ^ b) & FORMAT_f16.sign) | narrowed_magnitude(BITS(product)));
}

// An estimate rounded to 12 bits, which hold every Float16 and every point
// halfway between two. Multiplying it back is exact, and shows on which side
// of it the true value lies.
vec4 snapped(const vec4 estimate) { return FLOATS((BITS(estimate) + 0x800u) & ~0xfffu); }

uvec4 div_f16(const uvec4 a, const uvec4 b) {
    vec4 dividend = widened_magnitude(a), divisor = widened_magnitude(b);
    vec4 quotient = snapped(dividend / divisor);
    precise vec4 product = quotient * divisor;
    uvec4 magnitude = narrowed_magnitude(BITS(quotient) + SIDE(BITS(dividend) - BITS(product)));
    return unless(special_quotient(FORMAT_f16, a, b), ((a ^ b) & FORMAT_f16.sign) | magnitude);
}

// The root is normal and never halfway, so adding half an ulp rounds it.
uvec4 sqrt_f16(const uvec4 x) {
    vec4 radicand = widened_magnitude(x);
    vec4 root = snapped(radicand * inversesqrt(radicand));
    precise vec4 square = root * root;
    uvec4 halfway = mix(uvec4(0x1000u), uvec4(0xfffu), lessThan(radicand, square));
    return unless(special_root(FORMAT_f16, x), (BITS(root) - FLOAT16_REBIAS + halfway) >> 13u);
}

#define WIDENED_bf16(x) SHIFT_UP(x, 16u)

// The BFloat16 nearest to the float32 x, in which any NaN is the positive quiet one.
uvec4 narrowed_bf16(const uvec4 x) { return (x + mix(uvec4(0x8000u), uvec4(0x7fffu), IS_ZERO(x & 0x10000u))) >> 16u; }

uvec4 add_bf16(const uvec4 a, const uvec4 b) { return narrowed_bf16(add_f32(WIDENED_bf16(a), WIDENED_bf16(b))); }
uvec4 mul_bf16(const uvec4 a, const uvec4 b) { return narrowed_bf16(mul_f32(WIDENED_bf16(a), WIDENED_bf16(b))); }

// A normal quotient or root of 8-bit significands is at least 2⁻¹⁹ of itself
// away from any halfway point, so the device's estimate rounds as it would.

uvec4 div_bf16(const uvec4 a, const uvec4 b) {
    uvec4 x = WIDENED_bf16(a), y = WIDENED_bf16(b);
    uvec4 quotient;
    bool ordinary = ordinary_factors(FORMAT_f32, x, y), by_zero = any(IS_ZERO(MAGNITUDE(FORMAT_f32, y)));
    [[dont_flatten]] if (ordinary && !by_zero) {
        quotient = MAGNITUDE(FORMAT_f32, BITS(FLOATS(x) / FLOATS(y))) | ((x ^ y) & TOP_BIT);
    } else {
        quotient = div_f32(x, y);
    }
    return narrowed_bf16(quotient);
}

uvec4 sqrt_bf16(const uvec4 x) {
    // The radicand keeps only the lowest bit of the exponent; the rest is halved apart.
    ivec4 unbiased = extended_f32(WIDENED_bf16(x)) - int(POWER_OF_TWO(FORMAT_f32, 0));
    vec4 radicand = FLOATS((uvec4(unbiased) & 0xffffffu) + POWER_OF_TWO(FORMAT_f32, 0));
    uvec4 root = BITS(radicand * inversesqrt(radicand)) + SHIFT_UP(uvec4(unbiased >> 24), 23u);
    return unless(special_root(FORMAT_bf16, x), (root + 0x8000u) >> 16u);
}

DIFFERENCES(f16)
DIFFERENCES(bf16)
