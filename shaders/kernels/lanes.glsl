// Between words of memory and the four lanes that library functions work on.

uvec4 unpack_unsigned(const uvec4 words, const uvec4 shifts, const uint bits) {
	return (words >> shifts) & ((1u << bits) - 1u);
}

uvec4 unpack_signed(const uvec4 words, const uvec4 shifts, const uint bits) {
	return uvec4(ivec4(words << (32u - bits - shifts)) >> (32u - bits));
}

// The same for SwiftShader, which shifts one lane at a time. A field is short
// enough to be a float, and scaling it by a power of two is exact.

uvec4 field_scaled_down(const uvec4 field, const uvec4 shifts) {
	return uvec4(ivec4(vec4(ivec4(field)) * FLOATS((127u - shifts) << 23)));
}

uvec4 unpack_unsigned_by_scaling(const uvec4 words, const uvec4 shifts, const uint bits) {
	uint mask = (1u << bits) - 1u;
	return field_scaled_down(words & (uvec4(mask) << shifts), shifts) & mask;
}

uvec4 unpack_signed_by_scaling(const uvec4 words, const uvec4 shifts, const uint bits) {
	uint room = 32u - bits;
	return field_scaled_down(words * (uvec4(1u) << (room - shifts)) & (~0u << room), uvec4(room));
}

// Products, since their bits do not meet, and GPUs multiply and add in one step.
uint pack(const uvec4 values, const uint mask, const uvec4 places) {
	uvec4 placed = (values & mask) * places;
	return placed.x + placed.y + placed.z + placed.w;
}

// Returns the word at an unaligned address, from the two words that hold it.
#define STRADDLING(low, high, shift) ((low >> shift) + high * (2u << (31u - shift)))

uint lane_align_word(const uint low, const uint high, const uint address) {
	uint shift = 8u * (address & 3u);
	return STRADDLING(low, high, shift);
}

// Returns the 16 bytes at an address, from the two aligned blocks that hold them.
// The caller says whether the address may fall within a word.
uvec4 lane_align_block(const uvec4 low, const uvec4 high, const uint address, const uint withinWord) {
	bool two = (address & 8u) != 0u, one = (address & 4u) != 0u;
	uvec4 head = mix(low, uvec4(low.zw, high.xy), bvec4(two));
	uvec2 tail = mix(high.xy, high.zw, bvec2(two));
	uvec4 words = mix(head, uvec4(head.yzw, tail.x), bvec4(one));
	uvec4 following = uvec4(words.yzw, one ? tail.y : tail.x);
	uint shift = 8u * (address & 3u) * withinWord;
	return STRADDLING(words, following, shift);
}

// Returns all ones in those of the elements first to first + 3 that are in range.
uvec4 lane_mask(const uint first, const uvec2 range) {
	ivec4 i = ivec4(first + uvec4(0u, 1u, 2u, 3u));
	return mix(ZEROS, ONES, greaterThanEqual(i, ivec4(range.x))) & mix(ZEROS, ONES, lessThan(i, ivec4(range.y)));
}

uvec4 lane_ramp(const uvec4 positions, const uint step, const uint start) { return positions * step + start; }

uvec4 lane_not_negative(const uvec4 v) { return uvec4(greaterThanEqual(ivec4(v), ivec4(0))); }

// Returns the 64-bit base plus signed 32-bit offsets.
Words2 lane_offset(const uvec4 offsets, const uint baseLow, const uint baseHigh) {
	return add_u64(Words2(uvec4(baseLow), uvec4(baseHigh)), wrap_i32_i64(offsets));
}

// Returns 1 where an index is in a table of the given length.
uvec4 lane_in_table(const Words2 index, const uint length) {
	return less_u64(index, Words2(uvec4(length), ZEROS));
}

// For a loop over the lanes.
bool lane_exists(const uint lane) { return lane < 4u; }

uint lane_at(const uvec4 v, const uint lane) {
	uvec2 pair = mix(v.xy, v.zw, bvec2(lane >= 2u));
	return mix(pair.x, pair.y, (lane & 1u) != 0u);
}
