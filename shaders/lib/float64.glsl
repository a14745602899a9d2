// Float64 arithmetic.

Words2 soft_mul_f64(const Words2 a, const Words2 b) {
    Unrounded2 x = decode(a), y = decode(b);
    Words4 product = full_product(x.significand, y.significand);
    Words2 significand = Words2(product.w2 | STICKY(product.w0 | product.w1), product.w3);
    Words2 magnitude = rounded(topped_up(Unrounded2(x.exponent + y.exponent + 1, significand)));
    return unless(special_product(FORMAT_f64, summary(a), summary(b)), with_sign(a.hi ^ b.hi, magnitude));
}

#ifdef NATIVE_F64

#ifdef ONE_LANE

double doubles(const Words2 x) { return packDouble2x32(uvec2(x.lo, x.hi)); }

Words2 words(const double x) {
    uvec2 halves = unpackDouble2x32(x);
    return Words2(halves.x, halves.y);
}

#else

dvec4 doubles(const Words2 x) {
    return dvec4(packDouble2x32(uvec2(x.lo.x, x.hi.x)), packDouble2x32(uvec2(x.lo.y, x.hi.y)),
                 packDouble2x32(uvec2(x.lo.z, x.hi.z)), packDouble2x32(uvec2(x.lo.w, x.hi.w)));
}

Words2 words(const dvec4 x) {
    uvec2 a = unpackDouble2x32(x.x), b = unpackDouble2x32(x.y), c = unpackDouble2x32(x.z), d = unpackDouble2x32(x.w);
    return Words2(uvec4(a.x, b.x, c.x, d.x), uvec4(a.y, b.y, c.y, d.y));
}

#endif

Words2 quick_add_f64(const Words2 a, const Words2 b) {
    precise dvec4 sum = doubles(a) + doubles(b);
    return words(sum);
}

Words2 quick_sub_f64(const Words2 a, const Words2 b) {
    precise dvec4 difference = doubles(a) - doubles(b);
    return words(difference);
}

Words2 quick_mul_f64(const Words2 a, const Words2 b) {
    precise dvec4 product = doubles(a) * doubles(b);
    return words(product);
}

// Only tiny sums need help. They are made 2⁶⁴ times as large, where nothing is
// subnormal, and a subnormal sum is exact, so scaling it back rounds nothing.
#define LIFT (64u << FORMAT_f64.fraction_bits)
#define LIFTED_LEAST Words2(ZEROS, uvec4(LIFT + LEAST_NORMAL(FORMAT_f64)))

Words2 lifted(const Words2 x) {
    Words2 normal = Words2(x.lo, MAGNITUDE(FORMAT_f64, x.hi) + LIFT);
    // A subnormal is first read as if it had a leading bit, as in widened_magnitude.
    precise dvec4 subnormal = fma(doubles(normal), dvec4(2.0), -doubles(LIFTED_LEAST));
    return with_sign(x.hi, choose(lessThan(normal.hi, LIFTED_LEAST.hi), words(subnormal), normal));
}

Words2 lowered(const Words2 x) {
    Words2 magnitude = magnitude_f64(x);
    bvec4 subnormal = lessThan(magnitude.hi, LIFTED_LEAST.hi);
    Words2 led = choose(subnormal, quick_add_f64(magnitude, LIFTED_LEAST), magnitude);
    return with_sign(x.hi, Words2(led.lo, led.hi - mix(uvec4(LIFT), LIFTED_LEAST.hi, subnormal)));
}

Words2 soft_add_f64(const Words2 a, const Words2 b) {
    bvec4 tiny = lessThan(LARGER_MAGNITUDE(FORMAT_f64, a.hi, b.hi), uvec4(LIFT));
    Words2 sum = quick_add_f64(choose(tiny, lifted(a), a), choose(tiny, lifted(b), b));
    return canonical(choose(tiny, lowered(sum), sum));
}

QUICK_IF(Words2, add_f64, ordinary_sum(FORMAT_f64, summary(a), summary(b)))
QUICK_IF(Words2, mul_f64, ordinary_factors(FORMAT_f64, summary(a), summary(b)))

#else

Words2 soft_add_f64(const Words2 a, const Words2 b) {
    bvec4 swap = below(magnitude_f64(a), magnitude_f64(b));
    Words2 larger = choose(swap, b, a), smaller = choose(swap, a, b);
    uvec4 x = MAGNITUDE(FORMAT_f64, larger.hi), y = MAGNITUDE(FORMAT_f64, smaller.hi);
    uvec4 field = EXPONENT_FIELD(FORMAT_f64, x), smaller_field = EXPONENT_FIELD(FORMAT_f64, y);

    // The top bit is left free for a carry.
    Words2 base = shift_up(Words2(larger.lo, SIGNIFICAND(FORMAT_f64, x, field)), 10u);
    Words2 step = shift_up(Words2(smaller.lo, SIGNIFICAND(FORMAT_f64, y, smaller_field)), 10u);
    Words2 sum = add_u64(base, negated_if(IS_NEGATIVE(a.hi ^ b.hi), shift_sticky(step, field - smaller_field)));

    Unrounded2 exact = raised(Unrounded2(ivec4(field) + (1 - FORMAT_f64.bias), sum), min(leading_zeros(sum), field));
    Special special = special_sum(FORMAT_f64, summary(a), summary(b), IS_ZERO(sum.lo | sum.hi));
    return unless(special, with_sign(larger.hi, at_most_infinity(encode(exact))));
}

Words2 add_f64(const Words2 a, const Words2 b) { return soft_add_f64(a, b); }
Words2 mul_f64(const Words2 a, const Words2 b) { return soft_mul_f64(a, b); }
Words2 quick_add_f64(const Words2 a, const Words2 b) { return soft_add_f64(a, b); }
Words2 quick_sub_f64(const Words2 a, const Words2 b) { return soft_add_f64(a, negated_f64(b)); }
Words2 quick_mul_f64(const Words2 a, const Words2 b) { return soft_mul_f64(a, b); }

#endif

Words2 sub_f64(const Words2 a, const Words2 b) { return add_f64(a, negated_f64(b)); }
Words2 abs_diff_f64(const Words2 a, const Words2 b) { return magnitude_f64(sub_f64(a, b)); }
Words2 quick_abs_f64(const Words2 x) { return magnitude_f64(x); }

// Vulkan promises no more of a double's division and square root than of a
// float's, so every build finds them a dozen or more bits at a time. Each signed
// digit is a float32 estimate, and each remainder is exact modulo 2⁶⁴.

// The result so far, moved to the top and marked with the side on which the exact value lies.
Words2 marked(const Words2 digits, const uint room, const Words2 remainder) {
    return add_u64(shift_up(digits, room), sign_extended(SIDE(summary(remainder))));
}

struct Division {
    Words2 quotient, remainder;
};

// Eighteen more bits of the quotient. scale estimates 2¹⁸ / divisor.hi.
Division divided_further(const Division division, const Words2 divisor, const vec4 scale) {
    Words2 digit = sign_extended(nearest(vec4(ivec4(division.remainder.hi)) * scale));
    return Division(add_u64(shift_up(division.quotient, 18u), digit),
                    sub_u64(shift_up(division.remainder, 18u), mul_u64(digit, divisor)));
}

Words2 div_f64(const Words2 a, const Words2 b) {
    Unrounded2 x = decode(a), y = decode(b);

    // Two bits of headroom hold the remainder's sign and the estimates' error.
    // Setting the top bit changes only a zero divisor, whose result is special anyway.
    Words2 divisor = shift_down(Words2(y.significand.lo, y.significand.hi | TOP_BIT), 2u);
    vec4 scale = 262144.0 / vec4(ivec4(divisor.hi));
    Division division = Division(ZEROS2, shift_down(x.significand, 2u));
    division = divided_further(division, divisor, scale);
    division = divided_further(division, divisor, scale);
    division = divided_further(division, divisor, scale);

    Unrounded2 exact = Unrounded2(x.exponent - y.exponent, marked(division.quotient, 9u, division.remainder));
    Words2 magnitude = rounded(topped_up(exact));
    return unless(special_quotient(FORMAT_f64, summary(a), summary(b)), with_sign(a.hi ^ b.hi, magnitude));
}

// One Newton step, which extends a root by n bits. The remainder's lowest bits,
// dropped so that it fits a word, do not affect the digit. reciprocal estimates
// 1 / √x for the radicand x in [1, 4), and root has 20 + dropped fraction bits.
Words2 rooted_further(const Words2 root, const Words2 radicand, const uint dropped, const uint n,
                      const vec4 reciprocal) {
    vec4 remainder = vec4(ivec4(shift_down(sub_u64(radicand, mul_u64(root, root)), dropped).lo));
    return add_u64(shift_up(root, n), sign_extended(nearest(remainder * reciprocal * (float(1u << n) / 2097152.0))));
}

Words2 sqrt_f64(const Words2 x) {
    // An odd power of two moves into the radicand, which has 52 fraction bits.
    Unrounded2 decoded = decode(x);
    Words2 significand = shift_down(Words2(decoded.significand.lo, decoded.significand.hi | TOP_BIT), 11u);
    Words2 radicand = add_u64(significand, choose(bvec4(decoded.exponent & 1), significand, ZEROS2));

    vec4 square = vec4(ivec4(shift_down(radicand, 24u).lo)) / 268435456.0;
    vec4 reciprocal = inversesqrt(square);
    Words2 root26 = zero_extended(uvec4(ivec4(square * reciprocal * 67108864.0)));
    Words2 root40 = rooted_further(root26, radicand, 6u, 14u, reciprocal);
    Words2 root53 = rooted_further(root40, shift_up(radicand, 28u), 20u, 13u, reciprocal);

    Words2 remainder = sub_u64(Words2(ZEROS, SHIFT_UP(radicand.lo, 22u)), mul_u64(root53, root53));
    Unrounded2 exact = Unrounded2(decoded.exponent >> 1, marked(root53, 10u, remainder));
    return unless(special_root(FORMAT_f64, summary(x)), encode(exact));
}
