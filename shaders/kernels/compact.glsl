// Keeps the elements where a flag holds, in order. A tile finds its kept
// positions, learns how many came before, and then computes the values at those
// positions alone. Its totals are the count, and the last kept position plus 1.

ARGUMENT(flags_per_row) // of one invocation; ROWS times as many fit a word
FEATURE(packs)          // whether an invocation must own whole words of the result
ARGUMENT(round_length)  // kept positions that scratch holds at a time
FEATURE(reports)        // whether the host has bound a place for the last total

layout(binding = 18, std430) writeonly buffer Report { uvec2 total; } report;

uint hook_flags(const uint first) { return 0u; } // one bit each, and none past the end

// Writes the lanes in range to slot and the slots after it, which are 1 apart
// if the kernel packs and GROUP_SIZE if not.
void hook_emit(const uvec4 positions, const uvec4 previous, const uint slot, const uvec2 range) {}

uvec2 compact_combine(const uvec2 earlier, const uvec2 later) {
	return uvec2(earlier.x + later.x, hook_is_wide() ? max(earlier.y, later.y) : 0u);
}

uint compact_within(const uint flags, const uvec2 range) { return flags & ((1u << range.y) - 1u); }

// Returns the distances from the previous kept positions. The very first lies
// gap further back, before this dispatch's elements.
Words2 compact_spacing(const uvec4 positions, const uvec4 previous, const uint gapLow, const uint gapHigh) {
	uvec4 isFirst = uvec4(equal(previous, ONES));
	return add_u64(Words2(positions - previous, ZEROS), Words2(isFirst * gapLow, isFirst * gapHigh));
}

// Takes the first skip slots, which is 0 or 1, out of range.
uvec2 compact_skip(const uvec2 range, const uint slot, const uint skip) {
	return uvec2(max(range.x, uint(slot < skip)), range.y);
}

Sum compact_total(const uint flags, const uint first) {
	return Sum(bitCount(flags), hook_is_wide() && flags != 0u ? first + findMSB(flags) + 1u : 0u, 0u);
}

uint compact_first(const uint tile, const uint row) {
	return ((tile * ROWS + row) * GROUP_SIZE + LOCAL) * hook_flags_per_row();
}

Sum compact_tile_total(const uint tile) {
	Sum total = NO_SUM;
	[[dont_unroll]] for (uint row = 0u; row < ROWS; row++) {
		uint first = compact_first(tile, row);
		total = scan_join(total, compact_total(hook_flags(first), first));
	}
	return block_scan(total, false).total;
}

void compact_emit(const uvec2 before, const uint count) {
	// Packing starts at the word that holds the tile's first slot.
	uint lead = hook_packs() ? before.x & 3u : 0u, apart = hook_packs() ? 1u : GROUP_SIZE;
	for (uint from = (hook_packs() ? 4u : 1u) * LOCAL; from < count + lead; from += 4u * GROUP_SIZE) {
		uvec4 positions, previous;
		[[unroll]] for (uint i = 0u; i < 4u; i++) {
			uint kept = min(from - lead + i * apart, max(count, 1u) - 1u);
			positions[i] = scratch[tile_spread(kept)];
			previous[i] = kept == 0u ? before.y - 1u : scratch[tile_spread(max(kept, 1u) - 1u)];
		}
		uvec2 range = uvec2(from == 0u ? lead : 0u, min((count + lead - from + apart - 1u) / apart, 4u));
		hook_emit(positions, previous, before.x - lead + from, range);
	}
}

// Moves the positions of flags to scratch, from slot on, while there is room.
void compact_list(inout uint flags, inout uint slot, const uint first) {
	for (; flags != 0u && slot < hook_round_length(); flags &= flags - 1u) {
		scratch[tile_spread(slot++)] = first + findLSB(flags);
	}
}

void kernel_compact() {
	uint tile = tile_take();
	uint striped[ROWS];
	[[unroll]] for (uint row = 0u; row < ROWS; row++) striped[row] = hook_flags(compact_first(tile, row));
	[[unroll]] for (uint row = 0u; row < ROWS; row++) scratch[tile_spread(row * GROUP_SIZE + LOCAL)] = striped[row];
	barrier();

	// Loads are fastest in stripes, but order is simplest with consecutive flags.
	uint flags = 0u, first = (tile * GROUP_SIZE + LOCAL) * ROWS * hook_flags_per_row();
	[[unroll]] for (uint i = 0u; i < ROWS; i++) {
		flags |= scratch[tile_spread(LOCAL * ROWS + i)] << (i * hook_flags_per_row());
	}
	Scanned scanned = block_scan(compact_total(flags, first), false);
	tile_announce(tile, scanned.total);
	uint slot = scanned.before.x, left = scanned.total.x;
	compact_list(flags, slot, first);

	uvec2 before = tile_look_back(tile); // whose barriers also cover scratch
	tile_conclude(tile, before, scanned.total);
	if (hook_reports() && LOCAL == 0u && tile == gl_NumWorkGroups.x - 1u) {
		report.total = compact_combine(before, scanned.total.xy);
	}

	// Room for a whole tile's positions would leave few workgroups resident.
	while (left > 0u) {
		uint count = min(left, hook_round_length());
		compact_emit(before, count);
		left -= count;
		if (left > 0u) {
			before = uvec2(before.x + count, scratch[tile_spread(count - 1u)] + 1u);
			slot -= count;
			barrier();
			compact_list(flags, slot, first);
			barrier();
		}
	}
}
