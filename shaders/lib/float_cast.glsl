// Conversions from one floating-point format to another.

uvec4 cast_f16_f32(const uvec4 x) { return mix(widened(x), uvec4(FORMAT_f32.nan), IS_NAN(FORMAT_f16, x)); }
uvec4 cast_f32_f16(const uvec4 x) { return mix(narrowed(x), uvec4(FORMAT_f16.nan), IS_NAN(FORMAT_f32, x)); }
uvec4 cast_bf16_f32(const uvec4 x) { return canonical(FORMAT_f32, WIDENED_bf16(x)); }
uvec4 cast_f32_bf16(const uvec4 x) { return narrowed_bf16(canonical(FORMAT_f32, x)); }
uvec4 cast_f16_bf16(const uvec4 x) { return narrowed_bf16(cast_f16_f32(x)); }
uvec4 cast_bf16_f16(const uvec4 x) { return cast_f32_f16(WIDENED_bf16(x)); }

// What turns the exponent field of a format, once it lies where a float64's does, into a float64's.
#define FLOAT64_REBIAS(format) (uint(FORMAT_f64.bias - format.bias) << FORMAT_f64.fraction_bits)

// Completes a float64 from the magnitude that x would have if it were finite.
Words2 widened_f64(const Format format, const uvec4 x, const Words2 magnitude) {
    uvec4 hi = mix(magnitude.hi | FORMAT_f64.infinity, magnitude.hi, IS_FINITE(format, x));
    return with_sign(x * (TOP_BIT / format.sign), Words2(magnitude.lo, hi));
}

// The float64 for a magnitude of extended_f32.
Words2 rebiased(const ivec4 extended) {
    return Words2(SHIFT_UP(uvec4(extended), 29u), uvec4(extended >> 3) + FLOAT64_REBIAS(FORMAT_f32));
}

#ifdef NATIVE_F64

// Mends a subnormal that was read as if it had a leading bit, as widened_magnitude does.
Words2 without_leading_bit(const Format format, const Words2 x) {
    double least_normal = packDouble2x32(uvec2(0u, POWER_OF_TWO(FORMAT_f64, 1 - format.bias)));
    precise dvec4 mended = fma(doubles(x), dvec4(2.0), dvec4(-least_normal));
    return words(mended);
}

Words2 quick_widen_f32(const uvec4 x) {
    uvec4 magnitude = MAGNITUDE(FORMAT_f32, x);
    Words2 normal = rebiased(ivec4(magnitude));
    bvec4 subnormal = lessThan(magnitude, uvec4(LEAST_NORMAL(FORMAT_f32)));
    return widened_f64(FORMAT_f32, x, choose(subnormal, without_leading_bit(FORMAT_f32, normal), normal));
}

Words2 widened_short(const Format format, const uvec4 x) {
    uint extra_bits = FORMAT_f64.fraction_bits - format.fraction_bits;
    uvec4 normal = SHIFT_UP(MAGNITUDE(format, x), extra_bits) + FLOAT64_REBIAS(format);
    return widened_f64(format, x, Words2(ZEROS, min(normal, without_leading_bit(format, Words2(ZEROS, normal)).hi)));
}

Words2 quick_widen_f16(const uvec4 x) { return widened_short(FORMAT_f16, x); }
Words2 quick_widen_bf16(const uvec4 x) { return widened_short(FORMAT_bf16, x); }

#else

Words2 quick_widen_f32(const uvec4 x) {
    return widened_f64(FORMAT_f32, x, choose(IS_ZERO(MAGNITUDE(FORMAT_f32, x)), ZEROS2, rebiased(extended_f32(x))));
}

Words2 quick_widen_f16(const uvec4 x) { return quick_widen_f32(widened(x)); }
Words2 quick_widen_bf16(const uvec4 x) { return quick_widen_f32(WIDENED_bf16(x)); }

#endif

// Zeros and subnormals are given a leading bit too: they round to zero regardless.
uvec4 narrowed(const Format format, const Words2 x) {
    ivec4 exponent = ivec4(MAGNITUDE(FORMAT_f64, x.hi) >> FORMAT_f64.fraction_bits) - FORMAT_f64.bias;
    uvec4 magnitude = rounded(format, Unrounded(exponent, summary(shift_up(x, 11u)) | TOP_BIT));
    uvec4 sign = mix(ZEROS, uvec4(format.sign), IS_NEGATIVE(x.hi));
    return mix(sign | magnitude, uvec4(format.nan), IS_NAN(FORMAT_f64, summary(x)));
}

#define FLOAT64_CASTS(T)                                                                                        \
    Words2 cast_##T##_f64(const uvec4 x) { return choose(IS_NAN(FORMAT_##T, x), NAN_f64, quick_widen_##T(x)); } \
    uvec4 cast_f64_##T(const Words2 x) { return narrowed(FORMAT_##T, x); }

FLOAT64_CASTS(f16)
FLOAT64_CASTS(bf16)
FLOAT64_CASTS(f32)
