// The parts of quantised views, whose values are finite and never subnormal.

uvec4 quick_scale_i32(const uvec4 i, const uvec4 scale) {
#ifdef NATIVE_F32
    precise vec4 product = vec4(ivec4(i)) * FLOATS(scale);
    return BITS(product);
#else
    return soft_mul_f32(BITS(vec4(ivec4(i))), scale);
#endif
}

uvec4 quick_equal_f32(const uvec4 a, const uvec4 b) { return uvec4(equal(FLOATS(a), FLOATS(b))); }
uvec4 quick_not_equal_f32(const uvec4 a, const uvec4 b) { return uvec4(notEqual(FLOATS(a), FLOATS(b))); }
uvec4 quick_less_f32(const uvec4 a, const uvec4 b) { return uvec4(lessThan(FLOATS(a), FLOATS(b))); }
uvec4 quick_less_equal_f32(const uvec4 a, const uvec4 b) { return uvec4(lessThanEqual(FLOATS(a), FLOATS(b))); }
