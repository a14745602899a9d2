// One invocation for each tile of elements.

void hook_map(const uint tile) {}

void kernel_map() {
	if (gl_GlobalInvocationID.x < hook_count()) hook_map(gl_GlobalInvocationID.x);
}
