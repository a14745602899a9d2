#version 450
#extension GL_GOOGLE_include_directive : require

#define Item float
#define Flag uint

bool less(float a, float b) { return a < b; }

#include "tiles.glsl"
