#version 450
#extension GL_GOOGLE_include_directive : require

// The example in adjacent_difference.glsl.
layout(local_size_x = 3) in;
layout(binding = 0) readonly buffer Input { int x[]; };
layout(binding = 1) writeonly buffer Output { uvec4 flags[]; };

#define FLAG_ITEM int
#define FLAG_ITEMS 2
#define FLAG_OP(later, earlier) later < earlier
#include "block/adjacent_difference.glsl"

void main() {
    uint first = 2 * gl_LocalInvocationIndex;
    int items[2] = {x[first], x[first + 1]};
    bool heads[2], tails[2], joined_tails[2], joined_heads[2];
    flag_heads(items, heads);
    flag_tails(items, tails);
    flag_tails(items, true, 9, joined_tails);
    flag_heads(items, true, 1, joined_heads);
    for (uint i = 0; i < 2; i++) {
        flags[first + i] = uvec4(heads[i], tails[i], joined_tails[i], joined_heads[i]);
    }
}
