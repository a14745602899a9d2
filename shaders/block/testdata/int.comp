#version 450
#extension GL_GOOGLE_include_directive : require

#define Item int
#define Flag bool

bool less(int a, int b) { return a < b; }

#include "tiles.glsl"
