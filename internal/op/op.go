package op

// An Op is an element-wise operation. Unless its comment says otherwise, its
// operands and result share one type.
type Op uint8

// Operations with the meaning of their namesakes in package ops.
const (
	Add       Op = iota // numbers, U128, U192
	Sub                 // numbers
	Mul                 // numbers
	AbsDiff             // numbers
	Abs                 // numbers
	Minimum             // numbers
	Maximum             // numbers, U128
	MadSat              // integers
	AddSat              // integers
	SubSat              // integers
	BitAnd              // integers, Bool
	BitOr               // integers, Bool
	BitXor              // integers, Bool
	BitNot              // integers, Bool (logical not)
	Lsh                 // integers
	Rsh                 // integers
	OnesCount           // integers
	Div                 // floats
	Sqrt                // floats
	IsNaN               // floats; gives Bool
	IsFinite            // floats; gives Bool
	Equal               // numbers, Bool; gives Bool
	NotEqual            // numbers, Bool; gives Bool
	Less                // numbers; gives Bool
	LessEqual           // numbers; gives Bool
	Where               // (Bool, T, T) for numbers and Bool; copies bits
	Cast                // between any two different numbers or Bool; also U128 and U192 to F64

	// The parts that reductions and quantised views are built from.

	// Wrap converts as Go does, keeping the low bits: from Bool or an integer to
	// a different integer; U32, U64 and U128 to each wider unsigned type; and U128 to U64.
	Wrap
	// Gap is |a − b| of signed integers, exact in the unsigned type of their width.
	Gap
	// Square is x² exactly: U8 and U16 give U32, U32 gives U64, U64 gives U128.
	Square
	// Rank maps a number to the unsigned type of its width so that order is
	// kept, with −0 below +0. Every NaN becomes all ones.
	Rank
	// RankDown is Rank with the order reversed. Every NaN still becomes all ones.
	RankDown
	// Unrank inverts Rank, giving the positive quiet NaN for any NaN.
	Unrank
	// UnrankDown inverts RankDown likewise.
	UnrankDown
	// Join is high<<width | low for (high, low): U32 gives U64, U64 gives U128.
	Join

	// Quick operations are for floats known never to be subnormal, in operands
	// or result, so that a device may use its own arithmetic unchecked. They
	// give what their plain namesakes give, except that a NaN may be any NaN.

	QuickAdd // F64
	QuickSub // F64
	QuickMul // F64
	QuickAbs // F64
	// QuickWiden is Cast from F16, BF16 or F32 to F64. Its operand may be subnormal.
	QuickWiden
	// QuickScale is float32(i) × scale for (I32, F32), where |i| < 2²⁴, scale > 0
	// and the product is finite.
	QuickScale
	QuickEqual     // finite F32; gives Bool
	QuickNotEqual  // finite F32; gives Bool
	QuickLess      // finite F32; gives Bool
	QuickLessEqual // finite F32; gives Bool
	opCount
)

// A Func is an Op on particular types. In is the type of the first operand,
// or for Where the second.
type Func struct {
	Op      Op
	In, Out Type
}
