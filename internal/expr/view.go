package expr

import (
	"slices"

	"github.com/vkops/vkops/internal/op"
)

// Source says how the view n walks its argument: one step along the given axis
// of n is step steps along the axis from. A step of 0 stays in place.
func (n *Node) Source(axis int) (from, step int) { return n.Ints[2*axis], n.Ints[2*axis+1] }

// Origin returns the index in its argument of the view n's first element.
func (n *Node) Origin() []int { return n.Ints[2*len(n.Shape):] }

// A walk is one axis of a view under construction.
type walk struct{ extent, from, step int }

// walks appends the axes of the view that shows x as it is.
func walks(dst []walk, x *Node) []walk {
	for axis, extent := range x.Shape {
		dst = append(dst, walk{extent, axis, 1})
	}
	return dst
}

// view returns x seen through axes, starting at index start of startAxis.
func view(x *Node, axes []walk, startAxis, start int) *Node {
	rank := len(axes)
	ints := make([]int, 3*rank+len(x.Shape))
	shape, ints := Shape(ints[:rank:rank]), ints[rank:]
	for axis, w := range axes {
		shape[axis], ints[2*axis], ints[2*axis+1] = w.extent, w.from, w.step
	}
	if start != 0 {
		ints[2*rank+startAxis] = start
	}
	if err := shape.Check(); err != nil {
		return Fail(err)
	}
	return rearrange(KindView, x, shape, ints)
}

// rearrange keeps a quantised view outermost, where Into and comparisons see it.
func rearrange(kind Kind, x *Node, shape Shape, ints []int) *Node {
	if q, ok := x.Ref.(*quantization); ok {
		return Quantized(rearrange(kind, q.stored, shape, ints), q.scale, q.zero)
	}
	n := derive(kind, x.Type, shape, x)
	if n.Err == nil {
		n.Ints = ints
	}
	return n
}

// Slice views the indexes lo ≤ i < hi of an axis.
func Slice(x *Node, axis, lo, hi int) *Node {
	axis, err := x.Shape.axis(axis, len(x.Shape))
	if err != nil {
		return Fail(err)
	}
	if lo < 0 || hi < lo || hi > x.Shape[axis] {
		return failf(ErrShape, "[%d:%d] is outside axis %d of shape %v", lo, hi, axis, x.Shape)
	}
	return window(x, axis, lo, hi-lo)
}

// window is Slice unchecked: elements outside x have unspecified values.
func window(x *Node, axis, start, extent int) *Node {
	axes := walks(make([]walk, 0, MaxRank), x)
	axes[axis].extent = extent
	return view(x, axes, axis, start)
}

// Index views position i of an axis, dropping the axis.
func Index(x *Node, axis, i int) *Node {
	axis, err := x.Shape.axis(axis, len(x.Shape))
	if err != nil {
		return Fail(err)
	}
	if i < 0 || i >= x.Shape[axis] {
		return failf(ErrShape, "index %d is outside axis %d of shape %v", i, axis, x.Shape)
	}
	return view(x, slices.Delete(walks(make([]walk, 0, MaxRank), x), axis, axis+1), axis, i)
}

// Expand inserts an axis of extent 1.
func Expand(x *Node, axis int) *Node {
	axis, err := x.Shape.axis(axis, len(x.Shape)+1)
	if err != nil {
		return Fail(err)
	}
	return view(x, slices.Insert(walks(nil, x), axis, walk{extent: 1}), 0, 0)
}

// Stride views every step-th index of an axis.
func Stride(x *Node, axis, step int) *Node {
	axis, err := x.Shape.axis(axis, len(x.Shape))
	if err != nil {
		return Fail(err)
	}
	if step < 1 {
		return failf(ErrShape, "step %d is less than 1", step)
	}
	axes := walks(nil, x)
	extent := x.Shape[axis]
	step = min(step, max(extent, 1)) // the same view, and nothing can overflow
	axes[axis] = walk{(extent + step - 1) / step, axis, step}
	return view(x, axes, 0, 0)
}

// Transpose views x with its axes in the given order, or reversed.
func Transpose(x *Node, order []int) *Node {
	axes := walks(nil, x)
	if len(order) == 0 {
		slices.Reverse(axes)
		return view(x, axes, 0, 0)
	}
	if _, err := x.Shape.axisSet(order); err != nil {
		return Fail(err)
	}
	if len(order) != len(axes) {
		return failf(ErrShape, "the order %v does not list each axis of shape %v", order, x.Shape)
	}
	for i, axis := range order {
		axis = (axis + len(order)) % len(order)
		axes[i] = walk{x.Shape[axis], axis, 1}
	}
	return view(x, axes, 0, 0)
}

// Broadcast views x repeated to fill shape.
func Broadcast(x *Node, shape Shape) *Node {
	if x.Err != nil {
		return x
	}
	if err := shape.Check(); err != nil {
		return Fail(err)
	}
	if both, err := broadcast(x.Shape, shape); err != nil || !slices.Equal(both, shape) {
		return failf(ErrShape, "shape %v does not broadcast to %v", x.Shape, shape)
	}
	axes := make([]walk, len(shape))
	for axis, extent := range shape {
		axes[axis].extent = extent
		if from := axis - len(shape) + len(x.Shape); from >= 0 && x.Shape[from] == extent {
			axes[axis] = walk{extent, from, 1}
		}
	}
	n := view(x, axes, 0, 0)
	n.Ref = readOnly{}
	return n
}

// readOnly in a view's Ref bars writing through it.
type readOnly struct{}

// Reshape views the same elements with another shape.
func Reshape(x *Node, shape Shape) *Node {
	if x.Err != nil {
		return x
	}
	if err := shape.Check(); err != nil {
		return Fail(err)
	}
	if shape.Count() != x.Shape.Count() {
		return failf(ErrShape, "shape %v has %d elements, and %v has %d", x.Shape, x.Shape.Count(), shape, shape.Count())
	}
	if slices.Equal(shape, x.Shape) && x.Kind != KindStored {
		return x // never a stored tensor itself, since closing a view must do nothing
	}
	return rearrange(KindReshape, x, shape, nil)
}

func flatten(x *Node) *Node { return Reshape(x, Shape{x.Shape.Count()}) }

// rowLength returns the extent of the last axis.
func rowLength(x *Node) (int, error) {
	if len(x.Shape) == 0 {
		return 0, Errorf(ErrShape, "a scalar has no last axis")
	}
	return x.Shape[len(x.Shape)-1], nil
}

// shifted returns x[i−n] along the last axis, and where that is outside x.
func shifted(x *Node, n int) (moved, outside *Node) {
	length, err := rowLength(x)
	if err != nil {
		return Fail(err), Fail(err)
	}
	n = min(max(n, -length), length)
	moved = window(x, len(x.Shape)-1, -n, length)
	if n >= 0 {
		return moved, ramp(op.Bool, Shape{length}, n-1, -1)
	}
	return moved, ramp(op.Bool, Shape{length}, -length-n, 1)
}

// Shift returns x[i−n] along the last axis, and fill where that is outside x.
func Shift(x *Node, n int, fill *Node) *Node {
	moved, outside := shifted(x, n)
	return Where(outside, Broadcast(fill, x.Shape), moved)
}

// Diff returns the differences of neighbours along the last axis.
func Diff(x *Node) *Node {
	length, err := rowLength(x)
	if err != nil {
		return Fail(err)
	}
	first := min(length, 1)
	return Apply(op.Sub, Slice(x, -1, first, length), Slice(x, -1, 0, length-first))
}

// AdjacentDifference is Diff with the first element of each row kept as it is.
func AdjacentDifference(x *Node) *Node {
	earlier, first := shifted(x, 1)
	return Where(first, x, Apply(op.Sub, x, earlier))
}

// A Side is the direction in which flags look for each element's neighbour.
type Side int

// The sides, as the shift that brings the neighbour into place.
const (
	Heads Side = 1
	Tails Side = -1
)

// Neighbour returns each element's neighbour on one side. Beyond a row's end
// that is edge, or unspecified if edge is nil.
func (side Side) Neighbour(x, edge *Node) *Node {
	neighbour, outside := shifted(x, int(side))
	if edge == nil || neighbour.Err != nil {
		return neighbour
	}
	column := slices.Clone(x.Shape)
	column[len(column)-1] = 1
	return Where(outside, Broadcast(edge, column), neighbour)
}

// Flags gives the results of a predicate on x and its neighbours the shape of x.
// Unless the row's end had a neighbour, its flag is true.
func (side Side) Flags(x, results *Node, hasEdge bool) *Node {
	results = Broadcast(results, x.Shape)
	if hasEdge {
		return results
	}
	_, outside := shifted(x, int(side))
	return Where(outside, fixed(op.Bool, 1), results)
}
