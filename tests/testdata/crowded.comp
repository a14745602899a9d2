#version 450

// NewShader must refuse this: no device has workgroups so large.
layout(local_size_x = 128, local_size_y = 128) in;
layout(binding = 0) buffer X { uint x; };

void main() { x = 1; }
