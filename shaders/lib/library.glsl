// Every element-wise function, named for its operation and type. The linker
// calls them by those names; all other names are helpers.
//
// A value is four lanes. Types of up to 32 bits take one uvec4: signed integers
// are sign-extended, and booleans, unsigned integers and the bits of floats are
// zero-extended. Wider types are the structs of words.glsl. Parameters are
// const, so that they pass by value. Only float_quick.glsl has a loop.
//
// Three builds give the same bits:
//   - With no macro, only what Vulkan 1.1 promises: float instructions serve
//     where they are exact, or as estimates that integer code corrects.
//   - NATIVE_F32: float32 sums, products and conversions round to nearest even.
//     Subnormals, infinities, NaNs and the sign of zero are still not trusted.
//   - NATIVE_F64, on top of that: double exists, rounds to nearest even and
//     keeps everything but subnormals.

#include "lib/types.glsl"
#include "lib/one_lane.glsl"
#include "lib/families.glsl"
