#version 450

// dst[i] = src[i] * FACTOR + pushed + uniformed, for every kind of input that vk can bind.
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint FACTOR = 1;

layout(binding = 0) readonly buffer Source { uint src[]; };
layout(binding = 1) writeonly buffer Destination { uint dst[]; };
layout(binding = 2) uniform Uniform { uint uniformed; };
layout(push_constant) uniform Push { uint pushed; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    dst[i] = src[i] * FACTOR + pushed + uniformed;
}
