// One invocation for each tile of elements.

void hook_map(const uint tile) {}

void kernel_map() {
	exchange_is_idle = gl_GlobalInvocationID.x >= hook_count();
	if (hook_exchanges() || !exchange_is_idle) hook_map(gl_GlobalInvocationID.x);
}
