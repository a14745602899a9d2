#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_memory_scope_semantics : require

// Every kernel is linked from this module. A function named hook_* is empty
// here: the linker gives it a body of calls to the others. A hook that returns a
// constant chooses code, and a specialization constant gives only a size.

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint SCRATCH_WORDS = 1;
layout(constant_id = 2) const uint ROWS = 1; // tiles that an invocation loads at a time
layout(constant_id = 3) const uint EXCHANGE_BLOCKS = 1;

#define GROUP_SIZE gl_WorkGroupSize.x
#define LOCAL gl_LocalInvocationID.x

shared uint scratch[SCRATCH_WORDS];

#include "lib/library.glsl"

#include "kernels/arguments.glsl"
#include "kernels/index.glsl"
#include "kernels/lanes.glsl"
#include "kernels/memory.glsl"
#include "kernels/exchange.glsl"

#include "kernels/map.glsl"
#include "kernels/reduce.glsl"
#include "kernels/block_scan.glsl"
#include "kernels/look_back.glsl"
#include "kernels/scan.glsl"
#include "kernels/compact.glsl"

void hook_main() {}

void main() { hook_main(); }
