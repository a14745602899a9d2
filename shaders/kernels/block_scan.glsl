// A segmented scan across a workgroup, whose size is a multiple of 16.
//
// A Sum is a total in xy, and in z a mark: where it is not 0, the total starts
// afresh. Zero is the identity.

#define Sum uvec3
#define NO_SUM uvec3(0u)

FEATURE(is_wide) // whether totals use y
uvec2 hook_combine(const uvec2 earlier, const uvec2 later) { return later; }

Sum scan_join(const Sum earlier, const Sum later) {
	bool afresh = later.z != 0u;
	return Sum(hook_combine(mix(earlier.xy, uvec2(0u), bvec2(afresh)), later.xy), afresh ? later.z : earlier.z);
}

// Words that a kernel never uses stay out of shared memory.
#define PUT_SUM(cells, at, plane, sum, marked)      \
	cells[at] = sum.x;                              \
	if (hook_is_wide()) cells[at + plane] = sum.y;  \
	if (marked) cells[at + (hook_is_wide() ? 2u : 1u) * plane] = sum.z;
#define GET_SUM(cells, at, plane, marked) \
	Sum(cells[at], hook_is_wide() ? cells[at + plane] : 0u, marked ? cells[at + (hook_is_wide() ? 2u : 1u) * plane] : 0u)

const uint BLOCK_RAKE = 16u;
const uint BLOCK_CELLS = GROUP_SIZE + GROUP_SIZE / BLOCK_RAKE;
shared uint block_cells[3u * BLOCK_CELLS];

struct Scanned { Sum before, total; };

// Returns the join of the earlier invocations' sums, and of all. Every invocation
// must call it. Unless marked, every mark must be 0.
Scanned block_scan(const Sum own, const bool marked) {
	uint rake = LOCAL / BLOCK_RAKE, tooth = LOCAL % BLOCK_RAKE;
	PUT_SUM(block_cells, LOCAL, BLOCK_CELLS, own, marked)
	barrier();

	Sum within = NO_SUM;
	[[unroll]] for (uint i = 0u; i < BLOCK_RAKE - 1u; i++) {
		Sum other = GET_SUM(block_cells, rake * BLOCK_RAKE + i, BLOCK_CELLS, marked);
		within = scan_join(within, mix(NO_SUM, other, bvec3(i < tooth)));
	}
	if (tooth == BLOCK_RAKE - 1u) {
		Sum whole = scan_join(within, own);
		PUT_SUM(block_cells, GROUP_SIZE + rake, BLOCK_CELLS, whole, marked)
	}
	barrier();

	// The next call writes these cells only after its first barrier.
	Sum before = NO_SUM, total = NO_SUM;
	[[unroll]] for (uint i = 0u; i < GROUP_SIZE / BLOCK_RAKE; i++) {
		before = mix(before, total, bvec3(i == rake));
		total = scan_join(total, GET_SUM(block_cells, GROUP_SIZE + i, BLOCK_CELLS, marked));
	}
	return Scanned(scan_join(before, within), total);
}
