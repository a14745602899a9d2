#version 450

// NewShader must refuse this: it needs an optional feature.
layout(binding = 0) buffer X { double x; };

void main() { x *= x; }
