// Flags the items of a workgroup's tile by comparing each with its neighbour,
// like the flag functions of rocPRIM's block_adjacent_difference.
//
// The tile x has n items. Invocation t (gl_LocalInvocationIndex) holds the
// FLAG_ITEMS items from x[t * FLAG_ITEMS] on, and receives their flags:
//
//   heads[i] = FLAG_OP(x[i], x[i-1])
//   tails[i] = FLAG_OP(x[i+1], x[i])
//
// The later item comes first in both. heads[0] and tails[n-1] are 1, unless a
// predecessor stands in for x[-1] or a successor for x[n].
//
// With 3 invocations:
//
//   #extension GL_GOOGLE_include_directive : require
//   layout(local_size_x = 3) in;
//   #define FLAG_ITEM int
//   #define FLAG_ITEMS 2
//   #define FLAG_OP(later, earlier) later < earlier
//   #include "block/adjacent_difference.glsl"
//   ...
//   int items[2];                       // {3, 3}, {5, 2}, {2, 7}
//   bool heads[2], tails[2];
//   flag_heads(items, heads);           // {1, 0}, {0, 1}, {0, 0}
//   flag_tails(items, tails);           // {0, 0}, {1, 0}, {0, 1}
//   flag_tails(items, true, 9, tails);  // {0, 0}, {1, 0}, {0, 0}
//
// Declare the workgroup size, of any shape, and define these before including:
//
//   FLAG_ITEM    the type of an item; it may be a struct
//   FLAG_ITEMS   items per invocation: a constant or a specialization constant
//   FLAG_OP(later, earlier), or FLAG_OP_INDEXED(later, earlier, index), where
//                index is the later item's place in the tile, from 0 to n. It may be
//                evaluated twice for one pair, so it must have no side effects
//   FLAG_TYPE    optional: the type that results are converted to; bool by default
//   FLAG_NAME(name)  optional: renames the functions, as in float_##name
//
// All are undefined again at the end, so the file can be included once more
// under another FLAG_NAME.
//
// The functions contain barriers, so every invocation of the workgroup must make
// the same call. One call may follow another with no barrier in between. Only the
// first invocation's predecessor is used, and only the last one's successor.
// Each inclusion takes two items of shared memory per invocation.

#if !defined(FLAG_ITEM) || !defined(FLAG_ITEMS) || defined(FLAG_OP) == defined(FLAG_OP_INDEXED)
#error Define FLAG_ITEM, FLAG_ITEMS and one of FLAG_OP and FLAG_OP_INDEXED
#endif
#ifndef FLAG_TYPE
#define FLAG_TYPE bool
#endif
#ifndef FLAG_NAME
#define FLAG_NAME(name) name
#endif
#define FLAG_INVOCATIONS (gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z)
#define FLAG_LAST (uint(FLAG_ITEMS) - 1u)

// Each invocation's first and last item, for its neighbours to read.
shared FLAG_ITEM FLAG_NAME(flag_firsts)[FLAG_INVOCATIONS];
shared FLAG_ITEM FLAG_NAME(flag_lasts)[FLAG_INVOCATIONS];

// slot is the later item's place, counted from this invocation's first item.
FLAG_TYPE FLAG_NAME(flag_pair)(FLAG_ITEM later, FLAG_ITEM earlier, uint slot) {
#ifdef FLAG_OP_INDEXED
    uint index = gl_LocalInvocationIndex * uint(FLAG_ITEMS) + slot;
    return FLAG_TYPE(FLAG_OP_INDEXED(later, earlier, index));
#else
    return FLAG_TYPE(FLAG_OP(later, earlier));
#endif
}

// Replaces before and after with the items on either side of this invocation's,
// where the tile has them.
void FLAG_NAME(flag_exchange)(FLAG_ITEM first, FLAG_ITEM last, inout FLAG_ITEM before, inout FLAG_ITEM after) {
    uint self = gl_LocalInvocationIndex;
    FLAG_NAME(flag_firsts)[self] = first;
    FLAG_NAME(flag_lasts)[self] = last;
    barrier();
    if (self > 0u) {
        before = FLAG_NAME(flag_lasts)[self - 1u];
    }
    if (self + 1u < FLAG_INVOCATIONS) {
        after = FLAG_NAME(flag_firsts)[self + 1u];
    }
    // The next call must not overwrite what a slower neighbour has yet to read.
    barrier();
}

void FLAG_NAME(flag_heads_and_tails)(FLAG_ITEM items[FLAG_ITEMS],
                                     bool has_predecessor, FLAG_ITEM predecessor,
                                     bool has_successor, FLAG_ITEM successor,
                                     out FLAG_TYPE heads[FLAG_ITEMS], out FLAG_TYPE tails[FLAG_ITEMS]) {
    FLAG_NAME(flag_exchange)(items[0], items[FLAG_LAST], predecessor, successor);

    heads[0] = FLAG_TYPE(1);
    if (has_predecessor || gl_LocalInvocationIndex > 0u) {
        heads[0] = FLAG_NAME(flag_pair)(items[0], predecessor, 0u);
    }
    for (uint i = 1u; i <= FLAG_LAST; i++) {
        heads[i] = FLAG_NAME(flag_pair)(items[i], items[i - 1u], i);
        tails[i - 1u] = heads[i];
    }
    tails[FLAG_LAST] = FLAG_TYPE(1);
    if (has_successor || gl_LocalInvocationIndex + 1u < FLAG_INVOCATIONS) {
        tails[FLAG_LAST] = FLAG_NAME(flag_pair)(successor, items[FLAG_LAST], FLAG_LAST + 1u);
    }
}

void FLAG_NAME(flag_heads)(FLAG_ITEM items[FLAG_ITEMS], bool has_predecessor, FLAG_ITEM predecessor,
                           out FLAG_TYPE heads[FLAG_ITEMS]) {
    FLAG_TYPE tails[FLAG_ITEMS];
    FLAG_NAME(flag_heads_and_tails)(items, has_predecessor, predecessor, false, items[0], heads, tails);
}

void FLAG_NAME(flag_tails)(FLAG_ITEM items[FLAG_ITEMS], bool has_successor, FLAG_ITEM successor,
                           out FLAG_TYPE tails[FLAG_ITEMS]) {
    FLAG_TYPE heads[FLAG_ITEMS];
    FLAG_NAME(flag_heads_and_tails)(items, false, items[0], has_successor, successor, heads, tails);
}

// The same three, for a tile that stands alone.

void FLAG_NAME(flag_heads_and_tails)(FLAG_ITEM items[FLAG_ITEMS],
                                     out FLAG_TYPE heads[FLAG_ITEMS], out FLAG_TYPE tails[FLAG_ITEMS]) {
    FLAG_NAME(flag_heads_and_tails)(items, false, items[0], false, items[0], heads, tails);
}

void FLAG_NAME(flag_heads)(FLAG_ITEM items[FLAG_ITEMS], out FLAG_TYPE heads[FLAG_ITEMS]) {
    FLAG_NAME(flag_heads)(items, false, items[0], heads);
}

void FLAG_NAME(flag_tails)(FLAG_ITEM items[FLAG_ITEMS], out FLAG_TYPE tails[FLAG_ITEMS]) {
    FLAG_NAME(flag_tails)(items, false, items[0], tails);
}

#undef FLAG_ITEM
#undef FLAG_ITEMS
#undef FLAG_OP
#undef FLAG_OP_INDEXED
#undef FLAG_TYPE
#undef FLAG_NAME
#undef FLAG_INVOCATIONS
#undef FLAG_LAST
