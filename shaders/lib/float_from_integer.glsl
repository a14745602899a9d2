// Conversions from booleans and integers to floats.

// The nearest float to a magnitude, or to an integer that is read as signed.
uvec4 from_unsigned(const Format format, const uvec4 x) {
    uvec4 bits = encode(format, normalized(Unrounded(ivec4(31), x)));
    return mix(min(bits, format.infinity), ZEROS, IS_ZERO(x));
}

uvec4 from_unsigned(const Format format, const Words2 x) {
    uvec4 bits = encode(format, shortened(normalized(Unrounded2(ivec4(63), x))));
    return mix(min(bits, format.infinity), ZEROS, IS_ZERO(x.lo | x.hi));
}

uvec4 from_signed(const Format format, const uvec4 x) {
    return from_unsigned(format, mix(x, -x, IS_NEGATIVE(x))) | (SIGN_WORD(x) & format.sign);
}

uvec4 from_signed(const Format format, const Words2 x) {
    return from_unsigned(format, negated_if(IS_NEGATIVE(x.hi), x)) | (SIGN_WORD(x.hi) & format.sign);
}

#define FROM_LONG_INTEGERS(T)                                                   \
    uvec4 cast_u64_##T(const Words2 x) { return from_unsigned(FORMAT_##T, x); } \
    uvec4 cast_i64_##T(const Words2 x) { return from_signed(FORMAT_##T, x); }

#define FROM_WORDS(T)                                                          \
    uvec4 cast_u32_##T(const uvec4 x) { return from_unsigned(FORMAT_##T, x); } \
    uvec4 cast_i32_##T(const uvec4 x) { return from_signed(FORMAT_##T, x); }

FROM_LONG_INTEGERS(f16)
FROM_LONG_INTEGERS(bf16)
FROM_LONG_INTEGERS(f32)
FROM_WORDS(f16)
FROM_WORDS(bf16)

#ifdef NATIVE_F32

uvec4 cast_i32_f32(const uvec4 x) { return BITS(vec4(ivec4(x))); }

// SwiftShader rounds an unsigned conversion twice. Both halves are exact, and their sum rounds once.
uvec4 cast_u32_f32(const uvec4 x) {
    precise vec4 sum = vec4(ivec4(x >> 16u)) * 65536.0 + vec4(ivec4(x & 0xffffu));
    return BITS(sum);
}

#else
FROM_WORDS(f32)
#endif

#ifdef NATIVE_F64

Words2 cast_u32_f64(const uvec4 x) { return words(dvec4(x)); }
Words2 cast_i32_f64(const uvec4 x) { return words(dvec4(ivec4(x))); }

Words2 cast_u64_f64(const Words2 x) {
    precise dvec4 sum = dvec4(x.hi) * 4294967296.0lf + dvec4(x.lo);
    return words(sum);
}

#else

Words2 cast_u64_f64(const Words2 x) {
    return choose(IS_ZERO(x.lo | x.hi), ZEROS2, encode(normalized(Unrounded2(ivec4(63), x))));
}

Words2 cast_u32_f64(const uvec4 x) { return cast_u64_f64(zero_extended(x)); }
Words2 cast_i32_f64(const uvec4 x) { return with_sign(x, cast_u32_f64(mix(x, -x, IS_NEGATIVE(x)))); }

#endif

Words2 cast_i64_f64(const Words2 x) { return with_sign(x.hi, cast_u64_f64(negated_if(IS_NEGATIVE(x.hi), x))); }

// These integers are exact as float32, so the later conversion is the only rounding.
#define FROM_SHORT_INTEGER(T)                                                         \
    uvec4 cast_##T##_f32(const uvec4 x) { return BITS(vec4(ivec4(x))); }              \
    uvec4 cast_##T##_f16(const uvec4 x) { return narrowed(cast_##T##_f32(x)); }       \
    uvec4 cast_##T##_bf16(const uvec4 x) { return narrowed_bf16(cast_##T##_f32(x)); } \
    Words2 cast_##T##_f64(const uvec4 x) { return cast_i32_f64(x); }

FROM_SHORT_INTEGER(b8)
FROM_SHORT_INTEGER(u8)
FROM_SHORT_INTEGER(i8)
FROM_SHORT_INTEGER(u16)
FROM_SHORT_INTEGER(i16)

// A Window is three words of a long integer, of which the last is sticky.
// exponent belongs to the top bit of the first.
struct Window {
    ivec4 exponent;
    Words2 top;
    uvec4 rest;
};

// Takes in the next lower word, moving down if the first word is zero.
Window slid(const Window window, const uvec4 next) {
    bvec4 empty = IS_ZERO(window.top.hi);
    return Window(mix(window.exponent, window.exponent - 32, empty),
                  choose(empty, Words2(window.rest, window.top.lo), window.top),
                  mix(window.rest | STICKY(next), next, empty));
}

// The float64 nearest to a window that has taken in every word.
Words2 from_window(const Window full) {
    // After one more move, the first word is zero only if the rest is.
    Window window = slid(full, ZEROS);
    uvec4 n = leading_zeros(window.top);
    Unrounded2 exact = raised(Unrounded2(window.exponent, window.top), n);
    exact.significand.lo |= shift_sticky(window.rest, 32u - (n & 31u));
    return choose(IS_ZERO(window.top.lo | window.top.hi), ZEROS2, encode(exact));
}

Words2 cast_u128_f64(const Words4 x) {
    return from_window(slid(Window(ivec4(127), high_half(x), x.w1), x.w0));
}

Words2 cast_u192_f64(const Words6 x) {
    return from_window(slid(slid(slid(Window(ivec4(191), Words2(x.w4, x.w5), x.w3), x.w2), x.w1), x.w0));
}
