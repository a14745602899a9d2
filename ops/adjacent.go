package ops

import "github.com/vkops/vkops/internal/expr"

// A Predicate compares each element with the one before it. [Less], [NotEqual]
// and any function built from this package's operations will do.
type Predicate[T Elem] = func(later, earlier Tensor[T]) Tensor[bool]

// flag takes the tensor and, if there is one, its neighbour beyond the row.
func flag[T Elem](name string, side expr.Side, p Predicate[T], args ...*expr.Node) Tensor[bool] {
	x, hasEdge := Tensor[T]{args[0]}, len(args) > 1
	neighbour := derive[T](name, func(x, edge, _ *expr.Node) *expr.Node { return side.Neighbour(x, edge) }, args)
	if neighbour.Err() != nil {
		return Tensor[bool](neighbour)
	}
	if p == nil {
		return result[bool](name, expr.Fail(expr.Errorf(ErrRange, "the predicate is nil")))
	}
	later, earlier := x, neighbour
	if side == expr.Tails {
		later, earlier = neighbour, x
	}
	return derive[bool](name, func(x, results, _ *expr.Node) *expr.Node {
		return side.Flags(x, results, hasEdge)
	}, nodes(x.n, p(later, earlier).node()))
}

// Shift returns x[i−n] along the last axis, and fill where that is outside x.
func Shift[T Elem, B Operand[T]](x Tensor[T], n int, fill B) Tensor[T] {
	return derive[T]("Shift", func(x, fill, _ *expr.Node) *expr.Node { return expr.Shift(x, n, fill) }, nodes(x.node(), operand[T](fill)))
}

// AdjacentDifference returns x[i] − x[i−1] along the last axis, keeping the first element.
func AdjacentDifference[T Number](x Tensor[T]) Tensor[T] {
	return unary[T]("AdjacentDifference", x, expr.AdjacentDifference)
}

// Diff returns the n−1 differences x[i+1] − x[i] along the last axis, as NumPy's diff does.
func Diff[T Number](x Tensor[T]) Tensor[T] {
	return unary[T]("Diff", x, expr.Diff)
}

// FlagHeads returns p(x[i], x[i−1]) along the last axis; each row's first flag
// is true. A row is a block: reshape x to flag it block by block.
func FlagHeads[T Elem](x Tensor[T], p Predicate[T]) Tensor[bool] {
	return flag("FlagHeads", expr.Heads, p, x.node())
}

// FlagHeadsAfter is [FlagHeads] with predecessor standing in for x[−1]:
// a number, or a tensor that broadcasts to x's shape with a last axis of 1.
func FlagHeadsAfter[T Elem, B Operand[T]](x Tensor[T], predecessor B, p Predicate[T]) Tensor[bool] {
	return flag("FlagHeadsAfter", expr.Heads, p, x.node(), operand[T](predecessor))
}

// FlagTails returns p(x[i+1], x[i]) along the last axis; each row's last flag is true.
func FlagTails[T Elem](x Tensor[T], p Predicate[T]) Tensor[bool] {
	return flag("FlagTails", expr.Tails, p, x.node())
}

// FlagTailsBefore is [FlagTails] with successor standing in for x[n].
func FlagTailsBefore[T Elem, B Operand[T]](x Tensor[T], successor B, p Predicate[T]) Tensor[bool] {
	return flag("FlagTailsBefore", expr.Tails, p, x.node(), operand[T](successor))
}

// FlagHeadsAndTails returns both sets of flags. In one Run they take one pass.
func FlagHeadsAndTails[T Elem](x Tensor[T], p Predicate[T]) (heads, tails Tensor[bool]) {
	return flag("FlagHeadsAndTails", expr.Heads, p, x.node()), flag("FlagHeadsAndTails", expr.Tails, p, x.node())
}
