// Running totals that restart at each row. A tile is ROWS stripes, in each of
// which an invocation has four consecutive elements.

// Integers take one pass, looking back. Floats must be added in a fixed order,
// so they take three stages, and use the cells as plain sums.
FEATURE(is_ordered)
ARGUMENT(stage)
const uint SUM_TILES = 0u, SCAN_SUMS = 1u, SCAN_TILES = 2u;

layout(binding = 17, std430) buffer Sums { uvec4 at[]; } sums;

FEATURE(has_rows)
ARGUMENT(row_length)
uint hook_column(const uint position) { return 0u; }

Words2 hook_terms(const uint first) { return Words2(ZEROS, ZEROS); } // zeros past the end
void hook_totals(const uint first, const Words2 totals) {}

struct Quad { Words2 totals; uvec4 marks; };

uvec4 scan_row_starts(const uint first) {
	uvec4 starts = ZEROS;
	if (!hook_has_rows()) return starts;
	uint column = hook_column(first);
	[[unroll]] for (uint i = 0u; i < 4u; i++) {
		starts[i] = uint(column == 0u && first + i < hook_count());
		column = column + 1u == hook_row_length() ? 0u : column + 1u;
	}
	return starts;
}

// Returns the running totals of four terms, after start.
Quad scan_quad(const Sum start, const Words2 terms, const uint first) {
	uvec4 starts = scan_row_starts(first);
	Sum sum = start;
	Quad quad;
	[[unroll]] for (uint i = 0u; i < 4u; i++) {
		sum = scan_join(sum, Sum(terms.lo[i], terms.hi[i], starts[i]));
		quad.totals.lo[i] = sum.x;
		quad.totals.hi[i] = sum.y;
		quad.marks[i] = sum.z;
	}
	return quad;
}

Sum scan_quad_total(const Words2 terms, const uint first) {
	Quad quad = scan_quad(NO_SUM, terms, first);
	return Sum(quad.totals.lo.w, quad.totals.hi.w, quad.marks.w);
}

uint scan_first(const uint tile, const uint row) { return ((tile * ROWS + row) * GROUP_SIZE + LOCAL) * 4u; }

Sum scan_tile_total(const uint tile) {
	Sum total = NO_SUM;
	[[dont_unroll]] for (uint row = 0u; row < ROWS; row++) {
		uint first = scan_first(tile, row);
		total = scan_join(total, block_scan(scan_quad_total(hook_terms(first), first), hook_has_rows()).total);
	}
	return total;
}

void scan_put(const uint cell, const Sum sum) {
	PUT_SUM(scratch, tile_spread(cell), tile_spread(ROWS * GROUP_SIZE), sum, hook_has_rows())
}

Sum scan_get(const uint cell) {
	return GET_SUM(scratch, tile_spread(cell), tile_spread(ROWS * GROUP_SIZE), hook_has_rows());
}

// One workgroup replaces each tile's total with the running total before it.
// Cell 0 carries that from piece to piece.
void scan_sums() {
	const uint TILE = ROWS * GROUP_SIZE * 4u;
	uint tiles = (hook_count() + TILE - 1u) / TILE, each = (tiles + GROUP_SIZE - 1u) / GROUP_SIZE;
	uint first = FIRST_TILE_CELL + LOCAL * each, end = min(first + each, FIRST_TILE_CELL + tiles);
	Sum sum = LOCAL == 0u ? Sum(sums.at[0].xy, 0u) : NO_SUM, carried = sum;
	for (uint cell = first; cell < end; cell++) sum = scan_join(sum, sums.at[cell].xyz);
	Scanned scanned = block_scan(sum, hook_has_rows());
	sum = LOCAL == 0u ? carried : scanned.before;
	for (uint cell = first; cell < end; cell++) {
		Sum own = sums.at[cell].xyz;
		sums.at[cell].xy = sum.xy;
		sum = scan_join(sum, own);
	}
	if (LOCAL == 0u) sums.at[0].xy = scanned.total.xy;
}

void scan_tile() {
	uint tile = tile_take();
	Words2 terms[ROWS];
	[[unroll]] for (uint row = 0u; row < ROWS; row++) terms[row] = hook_terms(scan_first(tile, row));
	[[unroll]] for (uint row = 0u; row < ROWS; row++) {
		scan_put(row * GROUP_SIZE + LOCAL, scan_quad_total(terms[row], scan_first(tile, row)));
	}
	barrier();

	// Here an invocation has ROWS consecutive quads, so one block scan serves all stripes.
	Sum sum = NO_SUM;
	[[unroll]] for (uint i = 0u; i < ROWS; i++) sum = scan_join(sum, scan_get(LOCAL * ROWS + i));
	Scanned scanned = block_scan(sum, hook_has_rows());
	if (!hook_is_ordered()) tile_announce(tile, scanned.total);
	if (hook_is_ordered() && hook_stage() == SUM_TILES) {
		if (LOCAL == 0u) sums.at[FIRST_TILE_CELL + tile] = uvec4(scanned.total, 0u);
	} else {
		sum = scanned.before;
		[[unroll]] for (uint i = 0u; i < ROWS; i++) {
			Sum quad = scan_get(LOCAL * ROWS + i);
			scan_put(LOCAL * ROWS + i, sum);
			sum = scan_join(sum, quad);
		}

		uvec2 before;
		if (hook_is_ordered()) {
			before = sums.at[FIRST_TILE_CELL + tile].xy;
			barrier();
		} else {
			before = tile_look_back(tile); // whose barriers also cover scratch
			tile_conclude(tile, before, scanned.total);
		}
		[[unroll]] for (uint row = 0u; row < ROWS; row++) {
			uint first = scan_first(tile, row);
			Sum start = scan_join(Sum(before, 0u), scan_get(row * GROUP_SIZE + LOCAL));
			hook_totals(first, scan_quad(start, terms[row], first).totals);
		}
	}
}

void kernel_scan() {
	if (hook_is_ordered() && hook_stage() == SCAN_SUMS) {
		scan_sums();
	} else {
		scan_tile();
	}
}
