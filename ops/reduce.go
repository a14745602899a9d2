package ops

import (
	"slices"

	"github.com/vkops/vkops/internal/expr"
)

// A NormKind selects a vector norm.
type NormKind string // not an integer, so that it cannot be mistaken for an axis

// The norms.
const (
	L1        NormKind = "L1"        // sum of magnitudes
	L2        NormKind = "L2"        // Euclidean length
	LInf      NormKind = "LInf"      // largest magnitude
	L2Squared NormKind = "L2Squared" // sum of squares
	Hamming   NormKind = "Hamming"   // set bits; integers only
	Hamming2  NormKind = "Hamming2"  // non-zero aligned bit pairs; integers only
)

func reduce[R, T Elem](name string, x Tensor[T], axes []int, build func(*expr.Node, []int) *expr.Node) Tensor[R] {
	own := slices.Clone(axes)
	return derive[R](name, func(x, _, _ *expr.Node) *expr.Node { return build(x, own) }, nodes(x.node()))
}

func distance(name string, build func(a, b *expr.Node, k expr.NormKind, axes []int) *expr.Node, a, b *expr.Node, k NormKind, axes []int) Tensor[float64] {
	own := slices.Clone(axes)
	return derive[float64](name, func(a, b, _ *expr.Node) *expr.Node { return build(a, b, expr.NormKind(k), own) }, nodes(a, b))
}

// Norm returns the norm of x over axes, or over all of x if none are given.
func Norm[T Number](x Tensor[T], k NormKind, axes ...int) Tensor[float64] {
	return reduce[float64]("Norm", x, axes, func(x *expr.Node, axes []int) *expr.Node { return expr.Norm(x, expr.NormKind(k), axes) })
}

// Distance returns the norm of a − b, or of a XOR b for the Hamming kinds.
// The difference neither wraps nor saturates. The shapes must be equal.
func Distance[T Number](a, b Tensor[T], k NormKind, axes ...int) Tensor[float64] {
	return distance("Distance", expr.Distance, a.node(), b.node(), k, axes)
}

// RelativeDistance returns Distance(a, b) / (Norm(b) + 2⁻⁵²).
func RelativeDistance[T Number](a, b Tensor[T], k NormKind, axes ...int) Tensor[float64] {
	return distance("RelativeDistance", expr.RelativeDistance, a.node(), b.node(), k, axes)
}

// Count returns the number of true elements over axes.
func Count(x Tensor[bool], axes ...int) Tensor[int] {
	return reduce[int]("Count", x, axes, expr.Count)
}

// Any reports whether some element over axes is true.
func Any(x Tensor[bool], axes ...int) Tensor[bool] {
	return reduce[bool]("Any", x, axes, expr.Any)
}

// All reports whether every element over axes is true.
func All(x Tensor[bool], axes ...int) Tensor[bool] {
	return reduce[bool]("All", x, axes, expr.All)
}

// Bounds returns, for each axis, the range lo ≤ i < hi that holds every true element;
// both are zero if there is none.
func Bounds(x Tensor[bool]) (lo, hi Tensor[int]) {
	return unary[int]("Bounds", x, expr.LowerBounds), unary[int]("Bounds", x, expr.UpperBounds)
}

// Sum returns the sum over axes as an R. Integer sums wrap in R, as in Go;
// floating-point sums are kept in float64 and rounded to R at the end.
// Summing floats into an integer R is [ErrRange].
func Sum[R Number, T Elem](x Tensor[T], axes ...int) Tensor[R] {
	return reduce[R]("Sum", x, axes, func(x *expr.Node, axes []int) *expr.Node { return expr.Sum(x, typeOf[R](), axes) })
}

// Min returns the least element over axes.
func Min[T Number](x Tensor[T], axes ...int) Tensor[T] {
	return reduce[T]("Min", x, axes, expr.Least.Extreme)
}

// Max returns the greatest element over axes.
func Max[T Number](x Tensor[T], axes ...int) Tensor[T] {
	return reduce[T]("Max", x, axes, expr.Greatest.Extreme)
}

// ArgMin returns the row-major position, within axes, of the first least element or first NaN.
func ArgMin[T Number](x Tensor[T], axes ...int) Tensor[int] {
	return reduce[int]("ArgMin", x, axes, expr.Least.Position)
}

// ArgMax returns the row-major position, within axes, of the first greatest element or first NaN.
func ArgMax[T Number](x Tensor[T], axes ...int) Tensor[int] {
	return reduce[int]("ArgMax", x, axes, expr.Greatest.Position)
}
