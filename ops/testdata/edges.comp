#version 450
#extension GL_GOOGLE_include_directive : require

// Marks each level that is more than a threshold above the one before it.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Levels { int levels[]; };
layout(binding = 1) writeonly buffer Edges { int edges[]; };
layout(push_constant) uniform Arguments { int threshold; };

#define FLAG_ITEM int
#define FLAG_ITEMS 2
#define FLAG_TYPE int
#define FLAG_OP(later, earlier) later - earlier > threshold
#include "block/adjacent_difference.glsl"

void main() {
    uint n = levels.length(), first = 2 * gl_GlobalInvocationID.x;
    int items[2] = {levels[min(first, n - 1)], levels[min(first + 1, n - 1)]};
    // A workgroup's predecessor is the last level of the workgroup before it.
    int predecessor = levels[clamp(first, 1, n) - 1];
    int heads[2];
    flag_heads(items, true, predecessor, heads);
    for (uint i = 0; i < 2 && first + i < n; i++) {
        edges[first + i] = heads[i];
    }
}
