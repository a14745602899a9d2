// A team of invocations folds one part of the reduced tiles for one kept tile.
// The order depends on the arguments alone, so float sums repeat exactly.

ARGUMENT(team_shift)  // log2 of a team's size
ARGUMENT(kept_tiles)
ARGUMENT(reduced_tiles)
ARGUMENT(part_step)   // from the first tile of one part to that of the next
ARGUMENT(part_span)   // from a part's first tile to its end
ARGUMENT(tile_step)   // between the tiles of one invocation
FEATURE(has_teams)
FEATURE(has_batches)

uint hook_part(const uint team) { return 0u; }

// Tiles that lie wholly within their row need no mask.
bool hook_is_whole(const uint kept, const uint reduced) { return false; }
void hook_fold_whole(const uint kept, const uint reduced) {}
void hook_fold(const uint kept, const uint reduced) {}

void hook_settle() {} // widens the accumulators and combines their lanes
void hook_share(const uint invocation) {}
void hook_absorb(const uint invocation) {}
void hook_finish(const uint kept, const uint part) {}

void fold_share(const uint invocation, const uint word, const uint value) {
	scratch[word * GROUP_SIZE + invocation] = value;
}

uint fold_shared(const uint invocation, const uint word) { return scratch[word * GROUP_SIZE + invocation]; }

void kernel_reduce() {
	uint size = 1u << hook_team_shift();
	uint team = gl_GlobalInvocationID.x >> hook_team_shift(), member = LOCAL & (size - 1u);
	uint part = hook_part(team), kept = team - part * hook_kept_tiles();
	bool working = team < hook_count();

	uint first = part * hook_part_step();
	uint end = working ? min(first + hook_part_span(), hook_reduced_tiles()) : 0u;
	uint reduced = first + member;
	// Several tiles at a time keep more loads in flight. If the last is whole, all are.
	for (uint reach = (ROWS - 1u) * hook_tile_step(); hook_has_batches() && reduced + reach < end && hook_is_whole(kept, reduced + reach);) {
		[[unroll]] for (uint row = 0u; row < ROWS; row++, reduced += hook_tile_step()) hook_fold_whole(kept, reduced);
	}
	for (; reduced < end; reduced += hook_tile_step()) {
		[[dont_flatten]] if (hook_is_whole(kept, reduced)) {
			hook_fold_whole(kept, reduced);
		} else {
			hook_fold(kept, reduced);
		}
	}
	hook_settle();

	if (hook_has_teams()) {
		// No cell is written twice, so one barrier a round is enough.
		for (uint left = size >> 1; left > 0u; left >>= 1) {
			if (member >= left && member < 2u * left) hook_share(LOCAL);
			barrier();
			if (member < left) hook_absorb(LOCAL + left);
		}
	}
	exchange_is_idle = !working || member != 0u;
	if (hook_exchanges() || !exchange_is_idle) hook_finish(kept, part);
}
