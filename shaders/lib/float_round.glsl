// Taking floats apart, and rounding them back together in integer code.

// An Unrounded is a positive number whose top bit is worth 2^exponent. Its
// lowest bit is sticky: set if anything was dropped below it.
struct Unrounded {
    ivec4 exponent;
    uvec4 significand;
};

struct Unrounded2 {
    ivec4 exponent;
    Words2 significand;
};

#define LEAST_NORMAL(format) (1u << format.fraction_bits)
#define FLOATS(x) uintBitsToFloat(x)
#define BITS(x) floatBitsToUint(x)

// The integer nearest to x, for |x| ≤ 2²².
uvec4 nearest(const vec4 x) {
#ifdef NATIVE_F32
    // From 2²³ to 2²⁴ the floats are the integers. A sum is quicker than a conversion.
    const float offset = 12582912.0;
    precise vec4 sum = x + offset;
    return BITS(sum) - BITS(offset);
#else
    return uvec4(ivec4(roundEven(x)));
#endif
}

// Leading zeros, taking 0 for 1.
#define LEADING_ZEROS(x) uvec4(31 - findMSB((x) | 1u))

uvec4 leading_zeros(const Words2 x) {
    bvec4 low = IS_ZERO(x.hi);
    return LEADING_ZEROS(mix(x.hi, x.lo, low)) + mix(ZEROS, uvec4(32u), low);
}

// Right shifts by any count that keep the lowest bit sticky.
uvec4 shift_sticky(const uvec4 x, const uvec4 count) {
    uvec4 n = min(count, 31u);
    return (x >> n) | STICKY(SPILL_RIGHT(x, n));
}

Words2 shift_sticky(const Words2 x, const uvec4 count) {
    bvec4 whole_word = greaterThan(count, uvec4(31u));
    Words2 y = choose(whole_word, zero_extended(x.hi | STICKY(x.lo)), x);
    uvec4 n = mix(count, count - 32u, whole_word);
    uvec4 bits = min(n, 31u);
    return Words2(shift_sticky(y.lo, bits) | SPILL_RIGHT(y.hi, bits), y.hi >> bits);
}

// 1 where rounding to nearest even adds one to kept, which is x without its n low bits.
#define ROUNDS_UP(x, n, kept) uvec4(greaterThan(((x) & ((1u << (n)) - 1u)) | ((kept) & 1u), uvec4(1u << ((n) - 1u))))

// The bits of the nearest float, where the exponent is in the format's range.
// At the least exponent the top bit may be clear, for a subnormal. A carry out of
// the significand lands in the exponent, as it should.
uvec4 encode(const Format format, const Unrounded x) {
    uint dropped = 31u - format.fraction_bits;
    uvec4 kept = x.significand >> dropped;
    uvec4 exponent = SHIFT_UP(uvec4(x.exponent + (format.bias - 1)), format.fraction_bits);
    return exponent + kept + ROUNDS_UP(x.significand, dropped, kept);
}

Words2 encode(const Unrounded2 x) {
    Words2 kept = shift_down(x.significand, 11u);
    uvec4 exponent = SHIFT_UP(uvec4(x.exponent + (FORMAT_f64.bias - 1)), FORMAT_f64.fraction_bits);
    return add_u64(kept, Words2(ROUNDS_UP(x.significand.lo, 11u, kept.lo), exponent));
}

Words2 at_most_infinity(const Words2 x) {
    return choose(lessThan(x.hi, uvec4(FORMAT_f64.infinity)), x, Words2(ZEROS, uvec4(FORMAT_f64.infinity)));
}

// The bits of the nearest float, for any exponent.
uvec4 rounded(const Format format, const Unrounded x) {
    ivec4 exponent = max(x.exponent, 1 - format.bias);
    uvec4 significand = shift_sticky(x.significand, uvec4(exponent - x.exponent));
    return min(encode(format, Unrounded(min(exponent, format.bias + 1), significand)), format.infinity);
}

Words2 rounded(const Unrounded2 x) {
    ivec4 exponent = max(x.exponent, 1 - FORMAT_f64.bias);
    Words2 significand = shift_sticky(x.significand, uvec4(exponent - x.exponent));
    return at_most_infinity(encode(Unrounded2(min(exponent, FORMAT_f64.bias + 1), significand)));
}

// Moves the significand up by n bits, keeping the value.
Unrounded raised(const Unrounded x, const uvec4 n) { return Unrounded(x.exponent - ivec4(n), x.significand << n); }

Unrounded2 raised(const Unrounded2 x, const uvec4 n) {
    return Unrounded2(x.exponent - ivec4(n), shift_left(x.significand, n));
}

Unrounded normalized(const Unrounded x) { return raised(x, LEADING_ZEROS(x.significand)); }
Unrounded2 normalized(const Unrounded2 x) { return raised(x, leading_zeros(x.significand)); }

// These normalize a product or a quotient, which is at most one bit short.
Unrounded topped_up(const Unrounded x) {
    bvec4 full = IS_NEGATIVE(x.significand);
    return Unrounded(mix(x.exponent - 1, x.exponent, full), x.significand + mix(x.significand, ZEROS, full));
}

Unrounded2 topped_up(const Unrounded2 x) {
    bvec4 full = IS_NEGATIVE(x.significand.hi);
    Words2 significand = add_u64(x.significand, choose(full, ZEROS2, x.significand));
    return Unrounded2(mix(x.exponent - 1, x.exponent, full), significand);
}

// The exponent field of a magnitude, with subnormals at 1, the scale that they share.
#define EXPONENT_FIELD(format, magnitude) max((magnitude) >> format.fraction_bits, 1u)

// The fraction of a magnitude with the leading bit that its field implies.
#define SIGNIFICAND(format, magnitude, field) ((magnitude) - SHIFT_UP((field) - 1u, format.fraction_bits))

// The fraction of x with a leading bit.
#define NORMAL_SIGNIFICAND(format, x) (((x) & (LEAST_NORMAL(format) - 1u)) | LEAST_NORMAL(format))

// The magnitude of the float32 x with subnormals made normal, by letting the
// exponent field fall to zero and below. Zero gives nonsense.
ivec4 extended_f32(const uvec4 x) {
    uvec4 magnitude = MAGNITUDE(FORMAT_f32, x);
    uvec4 subnormal = BITS(vec4(ivec4(magnitude))) - (149u << 23);
    return ivec4(mix(magnitude, subnormal, lessThan(magnitude, uvec4(LEAST_NORMAL(FORMAT_f32)))));
}

// These normalize the magnitude of a float that is finite and not zero.
Unrounded decode(const uvec4 x) {
    ivec4 extended = extended_f32(x);
    return Unrounded((extended >> 23) - FORMAT_f32.bias, SHIFT_UP(uvec4(extended), 8u) | TOP_BIT);
}

Unrounded2 decode(const Words2 x) {
    uvec4 hi = MAGNITUDE(FORMAT_f64, x.hi);
    uvec4 field = EXPONENT_FIELD(FORMAT_f64, hi);
    Words2 significand = Words2(x.lo, SIGNIFICAND(FORMAT_f64, hi, field));
    return normalized(Unrounded2(ivec4(field) + (11 - FORMAT_f64.bias), significand));
}

// x without its low word, for formats that have no use for it.
Unrounded shortened(const Unrounded2 x) { return Unrounded(x.exponent, summary(x.significand)); }

// −1, 0 or 1, as x read as signed. Added below the last bit of a quotient or
// root, the sign of the remainder says on which side the exact value lies.
#define SIDE(x) uvec4(clamp(ivec4(x), -1, 1))
