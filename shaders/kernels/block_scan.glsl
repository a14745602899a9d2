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

// Each of the first few invocations scans one rake of cells, and then they scan
// the rakes' totals. The others only wait, which costs less than helping.
const uint BLOCK_TEETH = 16u, BLOCK_RAKES = GROUP_SIZE / BLOCK_TEETH;
const uint BLOCK_PITCH = BLOCK_TEETH + 1u; // a rake's total follows its cells, which also spreads the banks
const uint BLOCK_STARTS = BLOCK_RAKES * BLOCK_PITCH, BLOCK_CELLS = BLOCK_STARTS + BLOCK_RAKES + 1u;
shared uint block_cells[3u * BLOCK_CELLS];

void block_put(const uint cell, const Sum sum, const bool marked) { PUT_SUM(block_cells, cell, BLOCK_CELLS, sum, marked) }

Sum block_get(const uint cell, const bool marked) { return GET_SUM(block_cells, cell, BLOCK_CELLS, marked); }

struct Scanned { Sum before, total; };

// Returns the join of the earlier invocations' sums, and of all. Every invocation
// must call it. Unless marked, every mark must be 0.
Scanned block_scan(const Sum own, const bool marked) {
	uint rake = LOCAL / BLOCK_TEETH;
	block_put(LOCAL + rake, own, marked);
	barrier();

	[[dont_flatten]] if (LOCAL < BLOCK_RAKES) {
		Sum sum = NO_SUM;
		[[unroll]] for (uint i = 0u; i < BLOCK_TEETH; i++) {
			Sum cell = block_get(LOCAL * BLOCK_PITCH + i, marked);
			block_put(LOCAL * BLOCK_PITCH + i, sum, marked);
			sum = scan_join(sum, cell);
		}
		block_put(LOCAL * BLOCK_PITCH + BLOCK_TEETH, sum, marked);
	}
	barrier();

	[[dont_flatten]] if (LOCAL <= BLOCK_RAKES) {
		Sum sum = NO_SUM;
		[[unroll]] for (uint i = 0u; i < BLOCK_RAKES; i++) {
			sum = scan_join(sum, mix(NO_SUM, block_get(i * BLOCK_PITCH + BLOCK_TEETH, marked), bvec3(i < LOCAL)));
		}
		block_put(BLOCK_STARTS + LOCAL, sum, marked);
	}
	barrier();

	// The next call overwrites only an invocation's own cell before its first barrier.
	Sum before = scan_join(block_get(BLOCK_STARTS + rake, marked), block_get(LOCAL + rake, marked));
	return Scanned(before, block_get(BLOCK_STARTS + BLOCK_RAKES, marked));
}
