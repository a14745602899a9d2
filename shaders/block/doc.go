// Package block holds GLSL primitives that a workgroup runs together, to include
// in compute shaders. It exports no Go; each .glsl file documents its own use.
package block
