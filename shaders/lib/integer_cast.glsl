// Conversions among booleans and integers: cast saturates and wrap keeps the
// low bits. Conditions on types are constants, which drivers fold.

#define IS_SIGNED(T) (RANGE_##T.least < 0)
#define FITS(FROM, TO) \
    (RANGE_##FROM.least >= RANGE_##TO.least && RANGE_##FROM.greatest <= RANGE_##TO.greatest)

#define WORD_TO_WORD(FROM, TO)                                                                      \
    uvec4 wrap_##FROM##_##TO(const uvec4 x) {                                                       \
        return FITS(FROM, TO) ? x : WRAPPED_##TO(x);                                                \
    }                                                                                               \
    uvec4 cast_##FROM##_##TO(const uvec4 x) {                                                       \
        return FITS(FROM, TO) ? x : IS_SIGNED(FROM) ? CLAMPED(TO, x) : min(x, RANGE_##TO.greatest); \
    }

#define FROM_WORD(T, extended)                                                        \
    WORD_TO_WORD(T, u8)                                                               \
    WORD_TO_WORD(T, i8)                                                               \
    WORD_TO_WORD(T, u16)                                                              \
    WORD_TO_WORD(T, i16)                                                              \
    WORD_TO_WORD(T, u32)                                                              \
    WORD_TO_WORD(T, i32)                                                              \
    uvec4 cast_##T##_b8(const uvec4 x) { return STICKY(x); }                          \
    Words2 wrap_##T##_u64(const uvec4 x) { return extended(x); }                      \
    Words2 wrap_##T##_i64(const uvec4 x) { return extended(x); }                      \
    Words2 cast_##T##_u64(const uvec4 x) { return zero_extended(cast_##T##_u32(x)); } \
    Words2 cast_##T##_i64(const uvec4 x) { return extended(x); }

FROM_WORD(b8, zero_extended)
FROM_WORD(u8, zero_extended)
FROM_WORD(u16, zero_extended)
FROM_WORD(u32, zero_extended)
FROM_WORD(i8, sign_extended)
FROM_WORD(i16, sign_extended)
FROM_WORD(i32, sign_extended)

#define WORDS_TO_WORD(T, from_i64)                                                \
    uvec4 wrap_u64_##T(const Words2 x) { return WRAPPED_##T(x.lo); }              \
    uvec4 wrap_i64_##T(const Words2 x) { return WRAPPED_##T(x.lo); }              \
    uvec4 cast_u64_##T(const Words2 x) { return cast_u32_##T(saturated_u32(x)); } \
    uvec4 cast_i64_##T(const Words2 x) { return from_i64; }

WORDS_TO_WORD(u8, cast_u64_u8(cast_i64_u64(x)))
WORDS_TO_WORD(u16, cast_u64_u16(cast_i64_u64(x)))
WORDS_TO_WORD(u32, cast_u64_u32(cast_i64_u64(x)))
WORDS_TO_WORD(i8, cast_i32_i8(saturated_i32(x)))
WORDS_TO_WORD(i16, cast_i32_i16(saturated_i32(x)))
WORDS_TO_WORD(i32, saturated_i32(x))

uvec4 cast_u64_b8(const Words2 x) { return STICKY(x.lo | x.hi); }
uvec4 cast_i64_b8(const Words2 x) { return cast_u64_b8(x); }
Words2 wrap_u64_i64(const Words2 x) { return x; }
Words2 wrap_i64_u64(const Words2 x) { return x; }

Words4 wrap_u32_u128(const uvec4 x) { return Words4(x, ZEROS, ZEROS, ZEROS); }
Words4 wrap_u64_u128(const Words2 x) { return Words4(x.lo, x.hi, ZEROS, ZEROS); }
Words6 wrap_u128_u192(const Words4 x) { return Words6(x.w0, x.w1, x.w2, x.w3, ZEROS, ZEROS); }
Words6 wrap_u32_u192(const uvec4 x) { return wrap_u128_u192(wrap_u32_u128(x)); }
Words6 wrap_u64_u192(const Words2 x) { return wrap_u128_u192(wrap_u64_u128(x)); }
Words2 wrap_u128_u64(const Words4 x) { return low_half(x); }
