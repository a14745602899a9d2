// A GPU stores at full speed only where neighbouring invocations write
// neighbouring 16-byte blocks. Invocations that each have several blocks to
// store therefore deal them out through shared memory first.
//
// All invocations take part, so one without a tile has an empty range.

FEATURE(exchanges)

bool exchange_is_idle = false;

shared uvec4 exchange_blocks[EXCHANGE_BLOCKS * GROUP_SIZE];
shared uint exchange_heads[3u * GROUP_SIZE];

uvec2 exchange_range(const uvec2 range) { return uvec2(range.x, exchange_is_idle ? 0u : range.y); }

// Begins an exchange, for a span at address of which a range of bytes is to be stored.
void exchange_offer(const uint address, const uvec2 range) {
	exchange_heads[LOCAL] = address;
	exchange_heads[GROUP_SIZE + LOCAL] = range.x;
	exchange_heads[2u * GROUP_SIZE + LOCAL] = range.y;
}

void exchange_give(const uint blocks, const uint i, const uvec4 data) { exchange_blocks[LOCAL * blocks + i] = data; }

void exchange_wait() { barrier(); }

struct Dealt {
	uint address;
	uvec4 data;
	uvec2 range;
};

// Returns the invocation's i-th block. turn tells one exchange's calls from another's.
Dealt exchange_take(const uint blocks, const uint i, const uint turn) {
	uint block = i * GROUP_SIZE + LOCAL, owner = block / blocks, offset = 16u * (block % blocks);
	uvec2 range = uvec2(exchange_heads[GROUP_SIZE + owner], exchange_heads[2u * GROUP_SIZE + owner]);
	return Dealt(exchange_heads[owner] + offset, exchange_blocks[block], range - offset);
}
