// Overloads of every function for a single lane, made from the same source.
// A driver compiles them in a fraction of the time.

#define ONE_LANE

#define uvec4 uint
#define ivec4 int
#define vec4 float
#define dvec4 double
#define bvec4 bool

// GLSL has these for vectors only.
#define equal(a, b) ((a) == (b))
#define notEqual(a, b) ((a) != (b))
#define lessThan(a, b) ((a) < (b))
#define lessThanEqual(a, b) ((a) <= (b))
#define greaterThan(a, b) ((a) > (b))
#define greaterThanEqual(a, b) ((a) >= (b))
#define not(x) (!(x))
#define all(x) (x)
#define any(x) (x)

// Types and constants cannot be overloaded.
#define Words2 LaneWords2
#define Words4 LaneWords4
#define Words6 LaneWords6
#define Special LaneSpecial
#define Unrounded LaneUnrounded
#define Unrounded2 LaneUnrounded2
#define Division LaneDivision
#define Window LaneWindow
#define ZEROS LANE_ZEROS
#define ONES LANE_ONES
#define ZEROS2 LANE_ZEROS2
#define ONES2 LANE_ONES2
#define NAN_f64 LANE_NAN_f64

#include "lib/families.glsl"

#undef ONE_LANE
#undef uvec4
#undef ivec4
#undef vec4
#undef dvec4
#undef bvec4
#undef equal
#undef notEqual
#undef lessThan
#undef lessThanEqual
#undef greaterThan
#undef greaterThanEqual
#undef not
#undef all
#undef any
#undef Words2
#undef Words4
#undef Words6
#undef Special
#undef Unrounded
#undef Unrounded2
#undef Division
#undef Window
#undef ZEROS
#undef ONES
#undef ZEROS2
#undef ONES2
#undef NAN_f64
