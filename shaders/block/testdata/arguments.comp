#version 450
#extension GL_GOOGLE_include_directive : require

// Uses operations that return their arguments, in two inclusions and a
// workgroup of three dimensions.
layout(local_size_x = 5, local_size_y = 4, local_size_z = 3) in;
layout(binding = 0) readonly buffer Input { uint x[]; };
layout(binding = 1) writeonly buffer Output { uvec4 flags[]; };

#define FLAG_ITEM uint
#define FLAG_ITEMS 1
#define FLAG_TYPE uint
#define FLAG_OP(later, earlier) later * 1000 + earlier
#include "block/adjacent_difference.glsl"

#define FLAG_ITEM uint
#define FLAG_ITEMS 3
#define FLAG_TYPE uint
#define FLAG_OP_INDEXED(later, earlier, index) index
#define FLAG_NAME(name) indexed_##name
#include "block/adjacent_difference.glsl"

void main() {
    uint self = gl_LocalInvocationIndex;
    uint count = x.length() / 2;

    // Two calls in a row, on different items.
    uint heads[1], tails[1], next_heads[1], next_tails[1];
    flag_heads_and_tails(uint[](x[self]), heads, tails);
    flag_heads_and_tails(uint[](x[count + self]), next_heads, next_tails);
    flags[self] = uvec4(heads[0], tails[0], next_heads[0], next_tails[0]);

    uint head_indexes[3], tail_indexes[3];
    indexed_flag_heads_and_tails(uint[](0, 0, 0), true, 0, true, 0, head_indexes, tail_indexes);
    flags[count + self] = uvec4(head_indexes[0], head_indexes[2], tail_indexes[0], tail_indexes[2]);
}
