// Flags one tile per workgroup in all three ways, with rocPRIM's pattern of
// predecessors and successors. The includer defines Item, Flag and less.

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint ITEMS = 1;
layout(constant_id = 2) const uint PREDICATE = 0;

layout(binding = 0) readonly buffer Input { Item x[]; };
// Heads, tails, and the heads and tails of the combined call.
layout(binding = 1) writeonly buffer Output { uvec4 flags[]; };

bool predicate(Item a, Item b) {
    bvec4 results = bvec4(less(a, b), a == b, less(b, a), a != b);
    return results[PREDICATE];
}

#define FLAG_ITEM Item
#define FLAG_ITEMS ITEMS
#define FLAG_TYPE Flag
#define FLAG_OP(later, earlier) predicate(later, earlier)
#include "block/adjacent_difference.glsl"

void main() {
    uint tile = gl_WorkGroupID.x;
    uint size = gl_WorkGroupSize.x * ITEMS;
    uint first = gl_GlobalInvocationID.x * ITEMS;
    Item items[ITEMS];
    for (uint i = 0; i < ITEMS; i++) {
        items[i] = x[first + i];
    }
    Item before = x[max(tile * size, 1) - 1];
    Item after = x[min((tile + 1) * size, x.length() - 1)];

    Flag heads[ITEMS], tails[ITEMS], both_heads[ITEMS], both_tails[ITEMS];
    flag_heads(items, tile % 2 == 1, before, heads);
    flag_tails(items, tile % 2 == 0, after, tails);
    flag_heads_and_tails(items, tile % 4 == 1 || tile % 4 == 2, before, tile % 4 < 2, after, both_heads, both_tails);
    for (uint i = 0; i < ITEMS; i++) {
        flags[first + i] = uvec4(heads[i], tails[i], both_heads[i], both_tails[i]);
    }
}
