// Values of several words, and the exact arithmetic that the integer and
// floating-point families build on.

struct Words2 { uvec4 lo, hi; };
struct Words4 { uvec4 w0, w1, w2, w3; };
struct Words6 { uvec4 w0, w1, w2, w3, w4, w5; };

const uvec4 ZEROS = uvec4(0u);
const uvec4 ONES = uvec4(~0u);
const Words2 ZEROS2 = Words2(ZEROS, ZEROS);
const Words2 ONES2 = Words2(ONES, ONES);

// GLSL's && and || take no vectors.
#define BOTH(a, b) mix(bvec4(false), b, a)
#define EITHER(a, b) mix(b, bvec4(true), a)

#define IS_ZERO(x) equal(x, ZEROS)
#define IS_NEGATIVE(x) lessThan(ivec4(x), ivec4(0))

// SwiftShader shifts one lane at a time, so a constant left shift is written as
// a product and a sign is spread with a selection. GPU compilers undo both.
#define SHIFT_UP(x, n) ((x) * (1u << (n)))
#define SIGN_WORD(x) mix(ZEROS, ONES, IS_NEGATIVE(x))

// 1 where any bit of x is set.
#define STICKY(x) min(x, 1u)

uvec4 choose(const bvec4 condition, const uvec4 a, const uvec4 b) {
    return mix(b, a, condition);
}

Words2 choose(const bvec4 condition, const Words2 a, const Words2 b) {
    return Words2(mix(b.lo, a.lo, condition), mix(b.hi, a.hi, condition));
}

Words2 zero_extended(const uvec4 x) { return Words2(x, ZEROS); }
Words2 sign_extended(const uvec4 x) { return Words2(x, SIGN_WORD(x)); }

Words4 join_u64(const Words2 high, const Words2 low) { return Words4(low.lo, low.hi, high.lo, high.hi); }
Words2 join_u32(const uvec4 high, const uvec4 low) { return Words2(low, high); }
Words2 low_half(const Words4 x) { return Words2(x.w0, x.w1); }
Words2 high_half(const Words4 x) { return Words2(x.w2, x.w3); }

bvec4 same(const Words2 a, const Words2 b) {
    return BOTH(equal(a.lo, b.lo), equal(a.hi, b.hi));
}

// Unsigned a < b.
bvec4 below(const Words2 a, const Words2 b) {
    return mix(lessThan(a.hi, b.hi), lessThan(a.lo, b.lo), equal(a.hi, b.hi));
}

Words2 add_u64(const Words2 a, const Words2 b) {
    uvec4 lo = a.lo + b.lo;
    return Words2(lo, a.hi + b.hi + uvec4(lessThan(lo, a.lo)));
}

Words2 sub_u64(const Words2 a, const Words2 b) {
    return Words2(a.lo - b.lo, a.hi - b.hi - uvec4(lessThan(a.lo, b.lo)));
}

Words2 negated_if(const bvec4 condition, const Words2 x) {
    return choose(condition, Words2(-x.lo, -x.hi - STICKY(x.lo)), x);
}

// One column of a long addition: the digit in lo and the carry in hi.
Words2 add_column(const uvec4 a, const uvec4 b, const Words2 previous) {
    return add_u64(add_u64(zero_extended(a), zero_extended(b)), zero_extended(previous.hi));
}

Words4 add_u128(const Words4 a, const Words4 b) {
    Words2 c0 = add_column(a.w0, b.w0, ZEROS2);
    Words2 c1 = add_column(a.w1, b.w1, c0);
    Words2 c2 = add_column(a.w2, b.w2, c1);
    return Words4(c0.lo, c1.lo, c2.lo, a.w3 + b.w3 + c2.hi);
}

Words6 add_u192(const Words6 a, const Words6 b) {
    Words2 c0 = add_column(a.w0, b.w0, ZEROS2);
    Words2 c1 = add_column(a.w1, b.w1, c0);
    Words2 c2 = add_column(a.w2, b.w2, c1);
    Words2 c3 = add_column(a.w3, b.w3, c2);
    Words2 c4 = add_column(a.w4, b.w4, c3);
    return Words6(c0.lo, c1.lo, c2.lo, c3.lo, c4.lo, a.w5 + b.w5 + c4.hi);
}

Words4 maximum_u128(const Words4 a, const Words4 b) {
    Words2 a_high = high_half(a), b_high = high_half(b);
    bvec4 less = mix(below(a_high, b_high), below(low_half(a), low_half(b)), same(a_high, b_high));
    return join_u64(choose(less, b_high, a_high), choose(less, low_half(b), low_half(a)));
}

Words2 full_product(const uvec4 a, const uvec4 b) {
    uvec4 hi, lo;
    umulExtended(a, b, hi, lo);
    return Words2(lo, hi);
}

Words4 full_product(const Words2 a, const Words2 b) {
    // No sum overflows: (2³² − 1)² leaves room for two more words.
    Words2 low = full_product(a.lo, b.lo);
    Words2 first = add_u64(full_product(a.hi, b.lo), zero_extended(low.hi));
    Words2 second = add_u64(full_product(a.lo, b.hi), zero_extended(first.lo));
    Words2 high = add_u64(full_product(a.hi, b.hi), add_column(first.hi, second.hi, ZEROS2));
    return Words4(low.lo, second.lo, high.lo, high.hi);
}

Words2 mul_u64(const Words2 a, const Words2 b) {
    Words2 low = full_product(a.lo, b.lo);
    return Words2(low.lo, low.hi + a.lo * b.hi + a.hi * b.lo);
}

// Shifts by a constant from 1 to 31.
Words2 shift_up(const Words2 x, const uint n) {
    return Words2(SHIFT_UP(x.lo, n), SHIFT_UP(x.hi, n) | (x.lo >> (32u - n)));
}

Words2 shift_down(const Words2 x, const uint n) {
    return Words2((x.lo >> n) | SHIFT_UP(x.hi, 32u - n), x.hi >> n);
}

// The bits that x << n and x >> n push into the next word, for n from 0 to 31.
#define SPILL_LEFT(x, n) (((x) >> 1u) >> (31u - (n)))
#define SPILL_RIGHT(x, n) (((x) + (x)) << (31u - (n)))

// Shifts by counts from 0 to 63.
Words2 shift_left(const Words2 x, const uvec4 count) {
    uvec4 n = count & 31u;
    uvec4 lo = x.lo << n;
    uvec4 hi = (x.hi << n) | SPILL_LEFT(x.lo, n);
    return choose(equal(n, count), Words2(lo, hi), Words2(ZEROS, lo));
}

Words2 shift_right(const Words2 x, const uvec4 count) {
    uvec4 n = count & 31u;
    uvec4 lo = (x.lo >> n) | SPILL_RIGHT(x.hi, n);
    uvec4 hi = x.hi >> n;
    return choose(equal(n, count), Words2(lo, hi), Words2(hi, ZEROS));
}
