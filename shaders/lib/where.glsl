// Selection, which copies bits whatever the type.

#define WHERE(T, V) \
    V where_##T(const uvec4 condition, const V a, const V b) { return choose(bvec4(condition), a, b); }

WHERE(b8, uvec4)
WHERE(u8, uvec4)
WHERE(i8, uvec4)
WHERE(u16, uvec4)
WHERE(i16, uvec4)
WHERE(u32, uvec4)
WHERE(i32, uvec4)
WHERE(u64, Words2)
WHERE(i64, Words2)
WHERE(f16, uvec4)
WHERE(bf16, uvec4)
WHERE(f32, uvec4)
WHERE(f64, Words2)
