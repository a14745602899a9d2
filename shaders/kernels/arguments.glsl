// A kernel's sizes, addresses and literals. The host decides their order, and
// a skeleton asks for its own through hooks.

layout(push_constant) uniform Pushed { uint words[32]; } pushed;
layout(binding = 16, std140) uniform Overflow { uvec4 words[1024]; } overflow;

uint arg(const uint i) { return pushed.words[i]; }
uint arg_overflow(const uint i) { return overflow.words[i >> 2][i & 3u]; }

#define ARGUMENT(name) uint hook_##name() { return 0u; }

// Whether the kernel needs a feature. The linker turns one on with always().
#define FEATURE(name) bool hook_##name() { return false; }
bool always() { return true; }

ARGUMENT(count) // of invocations, teams or elements
