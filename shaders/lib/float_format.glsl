// IEEE 754's rules for zeros, infinities and NaNs.

const Words2 NAN_f64 = Words2(ZEROS, uvec4(FORMAT_f64.nan));

#define MAGNITUDE(format, x) ((x) & (format.sign - 1u))
#define HAS_SIGN(format, x) greaterThanEqual(x, uvec4(format.sign))
#define IS_NAN(format, x) greaterThan(MAGNITUDE(format, x), uvec4(format.infinity))
#define IS_FINITE(format, x) lessThan(MAGNITUDE(format, x), uvec4(format.infinity))
#define LARGER_MAGNITUDE(format, a, b) max(MAGNITUDE(format, a), MAGNITUDE(format, b))
#define UNORDERED(format, a, b) greaterThan(LARGER_MAGNITUDE(format, a, b), uvec4(format.infinity))

// The bits of 2ⁿ.
#define POWER_OF_TWO(format, n) (uint(format.bias + (n)) << format.fraction_bits)

// One word that is zero, subnormal, infinite or NaN whenever the float64 x is.
uvec4 summary(const Words2 x) { return x.hi | STICKY(x.lo); }

Words2 magnitude_f64(const Words2 x) { return Words2(x.lo, x.hi & ~TOP_BIT); }
Words2 negated_f64(const Words2 x) { return Words2(x.lo, x.hi ^ TOP_BIT); }

// Gives the magnitude x the top bit of sign.
Words2 with_sign(const uvec4 sign, const Words2 x) { return Words2(x.lo, x.hi | (sign & TOP_BIT)); }

uvec4 canonical(const Format format, const uvec4 x) { return mix(x, uvec4(format.nan), IS_NAN(format, x)); }
Words2 canonical(const Words2 x) { return choose(IS_NAN(FORMAT_f64, summary(x)), NAN_f64, x); }

// A Special holds the results that follow from the kinds of the operands alone.
struct Special {
    bvec4 applies;
    uvec4 bits;
};

uvec4 unless(const Special special, const uvec4 x) { return mix(x, special.bits, special.applies); }
Words2 unless(const Special special, const Words2 x) { return choose(special.applies, Words2(ZEROS, special.bits), x); }

// Operands that cancel count as special, as devices need not keep the sign of a zero.
Special special_sum(const Format format, const uvec4 a, const uvec4 b, const bvec4 cancels) {
    uvec4 larger = LARGER_MAGNITUDE(format, a, b);
    bvec4 finite = lessThan(larger, uvec4(format.infinity));
    bvec4 invalid = EITHER(notEqual(larger, uvec4(format.infinity)), equal(a ^ b, uvec4(format.sign)));
    uvec4 infinite = mix(b, a, equal(MAGNITUDE(format, a), larger));
    uvec4 bits = mix(mix(infinite, uvec4(format.nan), invalid), a & b & format.sign, finite);
    return Special(EITHER(not(finite), cancels), bits);
}

// x and y are magnitudes.
Special special_scaling(const Format format, const uvec4 sign, const uvec4 x, const uvec4 y) {
    uvec4 larger = max(x, y);
    bvec4 zero = IS_ZERO(min(x, y));
    bvec4 invalid = greaterThan(larger, mix(uvec4(format.infinity), uvec4(format.infinity - 1u), zero));
    uvec4 bits = mix(larger, ZEROS, zero) | (sign & format.sign);
    bvec4 applies = EITHER(zero, greaterThanEqual(larger, uvec4(format.infinity)));
    return Special(applies, mix(bits, uvec4(format.nan), invalid));
}

Special special_product(const Format format, const uvec4 a, const uvec4 b) {
    return special_scaling(format, a ^ b, MAGNITUDE(format, a), MAGNITUDE(format, b));
}

// The subtraction swaps zero and infinity, as a reciprocal does, and wraps a NaN to above infinity.
Special special_quotient(const Format format, const uvec4 a, const uvec4 b) {
    return special_scaling(format, a ^ b, MAGNITUDE(format, a), format.infinity - MAGNITUDE(format, b));
}

Special special_root(const Format format, const uvec4 x) {
    bvec4 invalid = BOTH(greaterThan(x, uvec4(format.infinity)), notEqual(x, uvec4(format.sign)));
    return Special(greaterThanEqual(x - 1u, uvec4(format.infinity - 1u)), mix(x, uvec4(format.nan), invalid));
}

// Where a magnitude is zero, or lies from 2^least up to 2^limit.
bvec4 zero_or_within(const Format format, const uvec4 magnitude, const int least, const int limit) {
    return BOTH(greaterThanEqual(magnitude - 1u, uvec4(POWER_OF_TWO(format, least) - 1u)),
                lessThan(magnitude, uvec4(POWER_OF_TWO(format, limit))));
}

// Reports whether no sum overflows, is subnormal or depends on a subnormal
// operand, as the larger operand is more than a significand away from them.
bool ordinary_sum(const Format format, const uvec4 a, const uvec4 b) {
    return all(zero_or_within(format, LARGER_MAGNITUDE(format, a, b), format.digits + 4 - format.bias, format.bias));
}

// Reports whether every operand is zero or so near 1 that products and quotients are normal.
bool ordinary_factors(const Format format, const uvec4 a, const uvec4 b) {
    int reach = format.bias / 2 - 1;
    return all(BOTH(zero_or_within(format, MAGNITUDE(format, a), -reach, reach),
                    zero_or_within(format, MAGNITUDE(format, b), -reach, reach)));
}
