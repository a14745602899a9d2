#version 450

// NewShader must refuse this: binding 1 is not a storage buffer.
layout(binding = 0) buffer X { uint x; };
layout(binding = 1) uniform Y { uint y; };

void main() { x = y; }
