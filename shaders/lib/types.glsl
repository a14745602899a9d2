// The ranges of the integer types, and the formats of the floating-point ones.

const uint TOP_BIT = 0x80000000u;

struct Range {
    int least;
    uint greatest;
};

const Range RANGE_b8 = Range(0, 1u);
const Range RANGE_u8 = Range(0, 0xffu);
const Range RANGE_i8 = Range(-0x80, 0x7fu);
const Range RANGE_u16 = Range(0, 0xffffu);
const Range RANGE_i16 = Range(-0x8000, 0x7fffu);
const Range RANGE_u32 = Range(0, ~0u);
const Range RANGE_i32 = Range(int(TOP_BIT), ~TOP_BIT);

// A Format describes the word that holds the sign and the exponent.
struct Format {
    uint sign;
    uint infinity;
    uint nan; // the positive quiet one
    uint fraction_bits; // in this word
    int bias;
    int digits; // of the whole significand
};

const Format FORMAT_f16 = Format(0x8000u, 0x7c00u, 0x7e00u, 10u, 15, 11);
const Format FORMAT_bf16 = Format(0x8000u, 0x7f80u, 0x7fc0u, 7u, 127, 8);
const Format FORMAT_f32 = Format(TOP_BIT, 0x7f800000u, 0x7fc00000u, 23u, 127, 24);
const Format FORMAT_f64 = Format(TOP_BIT, 0x7ff00000u, 0x7ff80000u, 20u, 1023, 53);
