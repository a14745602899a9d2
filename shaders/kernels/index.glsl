// Arithmetic on positions and byte addresses, which may be negative.

uint index_mad(const uint a, const uint b, const uint c) { return a * b + c; }

// Divides n < 2^31 by the number that the host turned into a multiplier and a
// shift (Granlund and Montgomery, 1994).
uint index_divide(const uint n, const uint multiplier, const uint shift) {
	uint high, low;
	umulExtended(n, multiplier, high, low);
	return (high + n) >> shift;
}

uint index_remainder(const uint n, const uint quotient, const uint divisor) { return n - quotient * divisor; }

// Returns how many elements before address the last aligned one lies. inverse
// undoes the odd part of their stride, and shift the rest.
uint index_skew(const uint address, const uint shift, const uint inverse, const uint mask) {
	return ((address >> shift) * inverse) & mask;
}

// Of the tile that starts at first, returns the range of elements that lie in a
// row of the given length. It reaches one past the tile where the row does.
uvec2 index_range(const uint first, const uint length, const uint tile) {
	return uvec2(max(-int(first), -1), clamp(int(length - first), 0, int(tile) + 1));
}

bool index_is_whole(const uvec2 range, const uint tile) { return int(range.x) <= 0 && range.y >= tile; }

bool index_within(const uint i, const uvec2 range) { return int(i) >= int(range.x) && i < range.y; }

// Turns a range of elements, stride apart, into one of bytes from start to the last one's end.
uvec2 index_bytes(const uvec2 range, const uint stride, const uint start, const uint end) {
	return (range - uvec2(0u, 1u)) * stride + uvec2(start, end);
}
