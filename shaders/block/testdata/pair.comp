#version 450
#extension GL_GOOGLE_include_directive : require

struct Item {
    int minor, major;
};
#define Flag int

bool less(Item a, Item b) { return a.major < b.major || (a.major == b.major && a.minor < b.minor); }

#include "tiles.glsl"
