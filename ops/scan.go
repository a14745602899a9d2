package ops

import "github.com/vkops/vkops/internal/expr"

// CumSum returns the inclusive prefix sum along the last axis, by the rules of [Sum].
func CumSum[R Number, T Elem](x Tensor[T]) Tensor[R] {
	return unary[R]("CumSum", x, func(x *expr.Node) *expr.Node { return expr.CumSum(x, typeOf[R]()) })
}

// Select returns, in order, the elements of x where keep holds.
func Select[T Elem](x Tensor[T], keep Tensor[bool]) Tensor[T] {
	return derive[T]("Select", func(x, keep, _ *expr.Node) *expr.Node { return expr.Select(x, keep) }, nodes(x.node(), keep.node()))
}

// Indexes returns the row-major positions where x holds.
func Indexes(x Tensor[bool]) Tensor[int] {
	return unary[int]("Indexes", x, expr.Indexes)
}

// Gather returns the elements of x at the row-major positions at.
// A position outside x reports [ErrRange].
func Gather[T Elem, I Integer](x Tensor[T], at Tensor[I]) Tensor[T] {
	outside := blame("Gather", expr.Errorf(ErrRange, "a position is outside the tensor"))
	return derive[T]("Gather", func(x, at, _ *expr.Node) *expr.Node { return expr.Gather(x, at, outside) }, nodes(x.node(), at.node()))
}

// Runs returns the run-length encoding of x in row-major order.
// Runs are split by [NotEqual], so each NaN is a run of its own.
func Runs[T Elem](x Tensor[T]) (values Tensor[T], lengths Tensor[int]) {
	return unary[T]("Runs", x, expr.RunValues), unary[int]("Runs", x, expr.RunLengths)
}
