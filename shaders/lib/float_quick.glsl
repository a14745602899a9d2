// Sums and products that have a quick form for ordinary operands.
//
// Drivers inline every call, so the soft form is written to compile quickly: one
// lane's code, in a loop over the lanes. lavapipe stops all loops after 65535
// iterations of one invocation, of which a call takes up to five.

#undef QUICK_IF

#ifdef ONE_LANE

// For software drivers a branch costs as much as it saves.
#define QUICK_IF(V, name, ordinary) V name(const V a, const V b) { return soft_##name(a, b); }

#else

uint first_lane(const uvec4 x) { return x.x; }
LaneWords2 first_lane(const Words2 x) { return LaneWords2(x.lo.x, x.hi.x); }

// Drops the first lane and appends another. Indexing by a variable could put x in memory.
uvec4 advanced(const uvec4 x, const uint last) { return uvec4(x.yzw, last); }

Words2 advanced(const Words2 x, const LaneWords2 last) {
    return Words2(advanced(x.lo, last.lo), advanced(x.hi, last.hi));
}

// Defines name as quick_name where a and b are ordinary, and as soft_name elsewhere.
#define QUICK_IF(V, name, ordinary)                                     \
    V name(const V a, const V b) {                                      \
        V x = a, y = b;                                                 \
        [[dont_flatten]] if (ordinary) {                                \
            x = quick_##name(a, b);                                     \
        } else [[dont_unroll]] for (uint i = 0u; i < 4u; i++) {         \
            x = advanced(x, soft_##name(first_lane(x), first_lane(y))); \
            y = advanced(y, first_lane(y));                             \
        }                                                               \
        return x;                                                       \
    }

#endif
