// Keeps the elements where a flag holds, in order. A tile finds its kept
// positions, learns how many came before, and then computes the values at those
// positions alone. Its totals are the count, and the last kept position plus 1.

ARGUMENT(flags_per_row) // of one invocation; ROWS times as many fit a word
FEATURE(packs)          // whether an invocation must own whole words of the result
ARGUMENT(round_length)  // kept positions that scratch holds at a time

// The host may bind a place for the last total. A kernel without one must not even name it.
layout(binding = 18, std430) writeonly buffer Report { uvec2 total; } report;
void compact_report(const uvec2 total) { report.total = total; }
void hook_report(const uvec2 total) {}

uint hook_flags(const uint first) { return 0u; } // one bit each, and none past the end

// Computes and stores the values at one group of listed positions.
void hook_emit(const uint group) {}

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

// The state of a tile that lists and emits its kept positions, a round at a time.
uint compact_tile, compact_listed;
Sum compact_own;
uvec2 compact_before; // the totals before the listed positions
bool compact_is_settled = false;

// Finds compact_before, the first time. Unless the kernel packs, hook_emit calls
// it between its loads and its stores, so that the wait hides the loads.
void compact_settle() {
	[[dont_flatten]] if (!compact_is_settled) {
		compact_before = tile_look_back(compact_tile);
		tile_conclude(compact_tile, compact_before, compact_own);
		if (LOCAL == 0u && compact_tile == gl_NumWorkGroups.x - 1u) {
			hook_report(compact_combine(compact_before, compact_own.xy));
		}
		compact_is_settled = true;
	}
}

// A group is four listed positions for each invocation. If the kernel packs they
// are neighbours, and start at the word that holds the first slot.
uint compact_lead() { return hook_packs() ? compact_before.x & 3u : 0u; }
uint compact_apart() { return hook_packs() ? 1u : GROUP_SIZE; }
uint compact_from(const uint group) { return 4u * GROUP_SIZE * group + (hook_packs() ? 4u : 1u) * LOCAL - compact_lead(); }

uvec4 compact_entries(const uint group) {
	return min(compact_from(group) + uvec4(0u, 1u, 2u, 3u) * compact_apart(), max(compact_listed, 1u) - 1u);
}

uvec4 compact_look_up(const uvec4 entries) {
	uvec4 positions;
	[[unroll]] for (uint i = 0u; i < 4u; i++) positions[i] = scratch[tile_spread(entries[i])];
	return positions;
}

uvec4 compact_positions(const uint group) { return compact_look_up(compact_entries(group)); }

uvec4 compact_previous(const uint group) {
	uvec4 entries = compact_entries(group);
	return mix(compact_look_up(max(entries, 1u) - 1u), uvec4(compact_before.y - 1u), equal(entries, ZEROS));
}

uint compact_slot(const uint group) { return compact_before.x + compact_from(group); }

// Returns the lanes that have a position.
uvec2 compact_range(const uint group) {
	int from = int(compact_from(group)), apart = int(compact_apart());
	return uvec2(max(-from, 0), min(uint(max(int(compact_listed) - from + apart - 1, 0)) / apart, 4u));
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
	compact_tile = tile;
	compact_own = scanned.total;

	// Room for a whole tile's positions would leave few workgroups resident.
	uint slot = scanned.before.x, left = scanned.total.x;
	do {
		compact_list(flags, slot, first);
		compact_listed = min(left, hook_round_length());
		barrier();
		if (hook_packs()) compact_settle();
		uint group = 0u;
		do {
			hook_emit(group++);
		} while (4u * GROUP_SIZE * group < compact_listed + compact_lead());

		left -= compact_listed;
		slot -= compact_listed;
		if (left > 0u) {
			compact_before = uvec2(compact_before.x + compact_listed, scratch[tile_spread(compact_listed - 1u)] + 1u);
			barrier();
		}
	} while (left > 0u);
}
