// Loads and stores. Each binding gets its own functions, since Vulkan 1.1 does
// not promise that an array of buffers can be indexed by a parameter.
//
// Addresses are in bytes. A load may fall outside its binding: robust buffer
// access makes that harmless, and the kernel masks what it gives.

// Returns all ones in those bytes of the word at offset that are in range.
uint bytes_within(const uint offset, const uvec2 range) {
	ivec2 ends = clamp(ivec2(range - offset), 0, 4);
	uvec2 upTo = (uvec2(1u) << (4 * ends) << (4 * ends)) - 1u;
	return upTo.y & ~upTo.x;
}

// The index of the unit of 2^shift bytes that holds address + offset, where offset
// is whole units. Written thus, a tile's loads and stores share one shift.
#define UNIT(address, offset, shift) ((int(address) >> shift) + (int(offset) >> shift))

uint word_at(const uint words, const uint i) { return words; }
uint word_at(const uvec2 words, const uint i) { return words[i]; }
uint word_at(const uvec4 words, const uint i) { return words[i]; }

// store* writes the bits in mask that are also within a range of bytes from
// address. An invocation owns the words that are wholly in range; it may share
// the others, and changes them atomically.
#define WIDTH(n, words, type, shift)                                                                             \
	type load##words##_##n(const uint address, const uint offset) {                                              \
		return slot##words##_##n.at[UNIT(address, offset, shift)];                                               \
	}                                                                                                            \
	void store##words##_##n(const uint address, const uint offset, const type data, const type mask,             \
	                        const uvec2 range) {                                                                 \
		[[dont_flatten]] if (int(range.x) <= int(offset) && int(range.y) >= int(offset) + 4 * words) {           \
			type others = type(0u);                                                                              \
			if (mask != type(~0u)) others = load##words##_##n(address, offset) & ~mask;                          \
			slot##words##_##n.at[UNIT(address, offset, shift)] = data | others;                                  \
		} else [[unroll]] for (uint i = 0u; i < words; i++) {                                                    \
			uint at = offset + 4u * i;                                                                           \
			store_bits_##n(address + at, word_at(data, i), word_at(mask, i) & bytes_within(at, range));          \
		}                                                                                                        \
	}

// put* writes one element, if its index is in range.
#define SLOT(n)                                                                                                  \
	layout(binding = n, std430) buffer Slot1_##n { uint at[]; } slot1_##n;                                       \
	layout(binding = n, std430) buffer Slot2_##n { uvec2 at[]; } slot2_##n;                                      \
	layout(binding = n, std430) buffer Slot4_##n { uvec4 at[]; } slot4_##n;                                      \
	void store_bits_##n(const uint address, const uint data, const uint mask) {                                  \
		if (mask == ~0u) {                                                                                       \
			slot1_##n.at[address >> 2] = data;                                                                   \
		} else if (mask != 0u) {                                                                                 \
			atomicAnd(slot1_##n.at[address >> 2], ~mask);                                                        \
			atomicOr(slot1_##n.at[address >> 2], data & mask);                                                   \
		}                                                                                                        \
	}                                                                                                            \
	void put_bits_##n(const uint address, const uint data, const uint mask, const uint i, const uvec2 range) {   \
		uint shift = 8u * (address & 3u);                                                                        \
		if (index_within(i, range)) store_bits_##n(address, data << shift, mask << shift);                       \
	}                                                                                                            \
	void put1_##n(const uint address, const uint offset, const uint data, const uint i, const uvec2 range) {     \
		if (index_within(i, range)) slot1_##n.at[UNIT(address, offset, 2)] = data;                               \
	}                                                                                                            \
	void put2_##n(const uint address, const uint offset, const uvec2 data, const uint i, const uvec2 range) {    \
		if (index_within(i, range)) slot2_##n.at[UNIT(address, offset, 3)] = data;                               \
	}                                                                                                            \
	WIDTH(n, 1, uint, 2)                                                                                         \
	WIDTH(n, 2, uvec2, 3)                                                                                        \
	WIDTH(n, 4, uvec4, 4)

SLOT(0) SLOT(1) SLOT(2) SLOT(3) SLOT(4) SLOT(5) SLOT(6) SLOT(7)
SLOT(8) SLOT(9) SLOT(10) SLOT(11) SLOT(12) SLOT(13) SLOT(14) SLOT(15)
