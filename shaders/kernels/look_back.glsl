// Joins the tiles of a scan in one pass. A tile publishes its own total, and
// then sums its predecessors' back to one that has published a running total.
//
// Vulkan promises no progress between workgroups, so a tile polls a bounded
// number of times and then computes the late total itself (Smith, Levien and
// Owens, "Decoupled Fallback", SPAA 2025).

// Cells of four words: two that carry a total from dispatch to dispatch, the
// ticket, and one for each tile. All but the carried ones start as zeros.
layout(binding = 17, std430) coherent buffer Cells { uint words[]; } cells;
const uint TICKET_CELL = 2u, FIRST_TILE_CELL = 3u;

ARGUMENT(carry_cell) // the one to read; the last tile writes the other
ARGUMENT(patience)   // polls before a tile is late; at 0 the predecessor always is
ARGUMENT(reach)      // predecessors polled at a time
ARGUMENT(cell_words) // that a total needs, at 30 bits each
FEATURE(takes_tickets)
FEATURE(is_short)    // whether each half of a total fits 30 bits

Sum hook_tile_total(const uint tile) { return NO_SUM; }

// Each word has the status in its top bits, so a reader needs no fence: it
// waits until the words agree.
const uint EMPTY = 0u, OWN = 1u, RUNNING = 2u, PAYLOAD = 0x3FFFFFFFu;

void tile_write(const uint cell, const uvec2 total, const uint status) {
	uvec3 bits = hook_is_short() ? uvec3(total, 0u) : uvec3(total.x, total.x >> 30 | total.y << 2, total.y >> 28);
	uvec3 words = (bits & PAYLOAD) | status << 30;
	[[unroll]] for (uint i = 0u; i < 3u; i++) {
		if (i < hook_cell_words()) atomicStore(cells.words[4u * cell + i], words[i], gl_ScopeDevice, 0, 0);
	}
}

// Returns a cell's total and status.
uvec3 tile_read(const uint cell) {
	uvec3 words = uvec3(0u);
	bool agree = true;
	[[unroll]] for (uint i = 0u; i < 3u; i++) {
		if (i < hook_cell_words()) {
			words[i] = atomicLoad(cells.words[4u * cell + i], gl_ScopeDevice, 0, 0);
			agree = agree && words[i] >> 30 == words.x >> 30;
		}
	}
	uvec3 bits = words & PAYLOAD;
	uvec2 total = hook_is_short() ? bits.xy : uvec2(bits.x | bits.y << 30, bits.y >> 2 | bits.z << 28);
	return uvec3(total, agree ? words.x >> 30 : EMPTY);
}

shared uint tile_ticket;

// Returns the workgroup's tile. With tickets, every earlier tile has started.
uint tile_take() {
	if (!hook_takes_tickets()) return gl_WorkGroupID.x;
	if (LOCAL == 0u) tile_ticket = atomicAdd(cells.words[4u * TICKET_CELL], 1u);
	barrier();
	return tile_ticket;
}

// Publishes a tile's own total, which is a running total if it has a mark.
void tile_announce(const uint tile, const Sum own) {
	if (LOCAL == 0u) tile_write(FIRST_TILE_CELL + tile, own.xy, own.z != 0u ? RUNNING : OWN);
}

// Marks that end a look back: at a running total, or at the tile mark - LATE.
const uint SETTLED = 1u, LATE = 2u;

Sum tile_poll(const int other, const uint tile) {
	if (other < 0) return Sum(tile_read(hook_carry_cell()).xy, SETTLED);
	uint polls = uint(other) + 1u == tile ? hook_patience() : max(hook_patience(), 1u);
	for (uint i = 0u; i < polls; i++) {
		uvec3 seen = tile_read(FIRST_TILE_CELL + other);
		if (seen.z != EMPTY) return Sum(seen.xy, seen.z == RUNNING ? SETTLED : 0u);
	}
	return Sum(0u, 0u, LATE + other);
}

// Returns the running total before a tile. Every invocation must call it.
uvec2 tile_look_back(const uint tile) {
	uvec2 before = uvec2(0u);
	int next = int(tile); // the tiles below it are still to be added
	for (bool settled = false; !settled;) {
		next -= int(hook_reach());
		Sum seen = NO_SUM;
		int other = next + int(LOCAL);
		if (LOCAL < hook_reach() && other >= -1) seen = tile_poll(other, tile);
		Sum nearest = block_scan(seen, true).total;
		[[dont_flatten]] if (nearest.z >= LATE) {
			next = int(nearest.z - LATE);
			nearest = scan_join(hook_tile_total(next), Sum(nearest.xy, 0u));
		}
		before = hook_combine(nearest.xy, before);
		settled = nearest.z != 0u;
	}
	return before;
}

// Publishes the running total after a tile, to the later tiles and the next dispatch.
void tile_conclude(const uint tile, const uvec2 before, const Sum own) {
	if (LOCAL != 0u) return;
	uvec2 after = scan_join(Sum(before, 0u), own).xy;
	if (own.z == 0u) tile_write(FIRST_TILE_CELL + tile, after, RUNNING);
	if (tile == gl_NumWorkGroups.x - 1u) tile_write(1u - hook_carry_cell(), after, RUNNING);
}

// Spreads scratch cells, so that invocations that each walk ROWS of them use different banks.
uint tile_spread(const uint cell) { return cell + cell / 32u; }
