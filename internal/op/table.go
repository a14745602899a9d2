package op

import (
	"github.com/vkops/vkops/half"
	ref "github.com/vkops/vkops/reference"
)

// The table. Each Op has one def row, which gives its GLSL name and its reference;
// the reference's signature gives the arity and the types. An also row adds types
// that the same Go function cannot serve. Rows are grouped by the types that they
// accept, because Go cannot pass a generic function around uninstantiated.

func newTable() *table {
	t := &table{forms: map[Func]form{}, reducers: map[Reduction]form{}}
	unsignedRows[uint8](t)
	unsignedRows[uint16](t)
	unsignedRows[uint32](t)
	unsignedRows[uint64](t)
	signedRows[int8, uint8](t)
	signedRows[int16, uint16](t)
	signedRows[int32, uint32](t)
	signedRows[int64, uint64](t)
	floatRows[half.Float16, uint16](t)
	floatRows[half.BFloat16, uint16](t)
	floatRows[float32, uint32](t)
	floatRows[float64, uint64](t)
	boolRows(t)
	wideRows(t)
	quickRows(t)
	reductionRows(t)
	return t
}

func elemRows[T ref.Elem](t *table) {
	t.def(Equal, "equal", binary(ref.Equal[T]))
	t.def(NotEqual, "not_equal", binary(ref.NotEqual[T]))
	t.def(Where, "where", ternary(ref.Where[T]))
	t.def(Cast, "cast", conversions(
		unary(ref.Cast[bool, T]),
		unary(ref.Cast[uint8, T]), unary(ref.Cast[int8, T]),
		unary(ref.Cast[uint16, T]), unary(ref.Cast[int16, T]),
		unary(ref.Cast[uint32, T]), unary(ref.Cast[int32, T]),
		unary(ref.Cast[uint64, T]), unary(ref.Cast[int64, T]),
		unary(ref.Cast[half.Float16, T]), unary(ref.Cast[half.BFloat16, T]),
		unary(ref.Cast[float32, T]), unary(ref.Cast[float64, T]))...)
}

// Here and below, U is the unsigned type as wide as T.
func numberRows[T ref.Number, U ref.Unsigned](t *table) {
	elemRows[T](t)
	t.def(Add, "add", binary(ref.Add[T]))
	t.def(Sub, "sub", binary(ref.Sub[T]))
	t.def(Mul, "mul", binary(ref.Mul[T]))
	t.def(AbsDiff, "abs_diff", binary(ref.AbsDiff[T]))
	t.def(Abs, "abs", unary(ref.Abs[T]))
	t.def(Minimum, "minimum", binary(ref.Minimum[T]))
	t.def(Maximum, "maximum", binary(ref.Maximum[T]))
	t.def(Less, "less", binary(ref.Less[T]))
	t.def(LessEqual, "less_equal", binary(ref.LessEqual[T]))
	t.def(Rank, "rank", unary(ref.Rank[U, T]))
	t.def(RankDown, "rank_down", unary(ref.RankDown[U, T]))
	t.def(Unrank, "unrank", unary(ref.Unrank[T, U]))
	t.def(UnrankDown, "unrank_down", unary(ref.UnrankDown[T, U]))
}

func integerRows[T ref.Integer, U ref.Unsigned](t *table) {
	numberRows[T, U](t)
	t.def(MadSat, "mad_sat", ternary(ref.MadSat[T]))
	t.def(AddSat, "add_sat", binary(ref.AddSat[T]))
	t.def(SubSat, "sub_sat", binary(ref.SubSat[T]))
	t.def(BitAnd, "bit_and", binary(ref.BitAnd[T]))
	t.def(BitOr, "bit_or", binary(ref.BitOr[T]))
	t.def(BitXor, "bit_xor", binary(ref.BitXor[T]))
	t.def(BitNot, "bit_not", unary(ref.BitNot[T]))
	t.def(Lsh, "lsh", binary(ref.Lsh[T]))
	t.def(Rsh, "rsh", binary(ref.Rsh[T]))
	t.def(OnesCount, "ones_count", unary(ref.OnesCount[T]))
	t.def(Wrap, "wrap", conversions(
		unary(ref.Wrap[uint8, T]), unary(ref.Wrap[int8, T]),
		unary(ref.Wrap[uint16, T]), unary(ref.Wrap[int16, T]),
		unary(ref.Wrap[uint32, T]), unary(ref.Wrap[int32, T]),
		unary(ref.Wrap[uint64, T]), unary(ref.Wrap[int64, T]))...)
	t.also(Wrap, unary(ref.Cast[T, bool]))
}

func unsignedRows[T ref.Unsigned](t *table) { integerRows[T, T](t) }

func signedRows[T ref.Signed, U ref.Unsigned](t *table) {
	integerRows[T, U](t)
	t.def(Gap, "gap", binary(ref.Gap[U, T]))
}

func floatRows[T ref.Float, U ref.Unsigned](t *table) {
	numberRows[T, U](t)
	t.def(Div, "div", binary(ref.Div[T]))
	t.def(Sqrt, "sqrt", unary(ref.Sqrt[T]))
	t.def(IsNaN, "is_nan", unary(ref.IsNaN[T]))
	t.def(IsFinite, "is_finite", unary(ref.IsFinite[T]))
	t.def(QuickWiden, "quick_widen", conversions(unary(ref.Cast[float64, T]))...)
}

func boolRows(t *table) {
	elemRows[bool](t)
	t.also(BitAnd, binary(ref.And))
	t.also(BitOr, binary(ref.Or))
	t.also(BitXor, binary(ref.NotEqual[bool]))
	t.also(BitNot, unary(ref.Not))
}

func wideRows(t *table) {
	t.def(Square, "square",
		unary(ref.Square[uint32, uint8]), unary(ref.Square[uint32, uint16]),
		unary(ref.Square[uint64, uint32]), unary(ref.Square128))
	t.def(Join, "join", binary(ref.Join64), binary(ref.Join128))
	t.also(Add, binary(ref.Add128), binary(ref.Add192))
	t.also(Maximum, binary(ref.Maximum128))
	t.also(Cast, unary(ref.Round128), unary(ref.Round192))
	t.also(Wrap,
		unary(ref.Extend128[uint32]), unary(ref.Extend128[uint64]),
		unary(ref.Extend192[uint32]), unary(ref.Extend192[uint64]),
		unary(ref.Extend128To192), unary(ref.Low64))
}

func quickRows(t *table) {
	t.def(QuickAdd, "quick_add", binary(ref.QuickAdd))
	t.def(QuickSub, "quick_sub", binary(ref.QuickSub))
	t.def(QuickMul, "quick_mul", binary(ref.QuickMul))
	t.def(QuickAbs, "quick_abs", unary(ref.QuickAbs))
	t.also(QuickWiden, unary(ref.QuickWiden)) // in place of the general one
	t.def(QuickScale, "quick_scale", binary(ref.Scale))
	t.def(QuickEqual, "quick_equal", binary(ref.Equal[float32]))
	t.def(QuickNotEqual, "quick_not_equal", binary(ref.NotEqual[float32]))
	t.def(QuickLess, "quick_less", binary(ref.Less[float32]))
	t.def(QuickLessEqual, "quick_less_equal", binary(ref.LessEqual[float32]))
}

func reductionRows(t *table) {
	t.reduces(Sum, reducing(func(x []bool) uint64 { return uint64(ref.Count(x)) }),
		reducing(ref.SumOf[float64, float64]),
		reducing(ref.SumOf[uint64, uint8]), reducing(ref.SumOf[uint64, int8]),
		reducing(ref.SumOf[uint64, uint16]), reducing(ref.SumOf[uint64, int16]),
		reducing(ref.SumOf[uint64, uint32]), reducing(ref.SumOf[uint64, int32]),
		reducing(ref.SumOf[uint64, uint64]), reducing(ref.SumOf[uint64, int64]))
	t.reduces(SumOfSquares, reducing(ref.SumOfSquares[float64, float64]),
		reducing(ref.SumOfSquares[uint64, uint8]), reducing(ref.SumOfSquares[uint64, uint16]))
	t.reduces(Greatest, reducing(ref.Greatest[uint8]), reducing(ref.Greatest[uint16]),
		reducing(ref.Greatest[uint32]), reducing(ref.Greatest[uint64]))
}
