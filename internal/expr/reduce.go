package expr

import (
	"math"

	"github.com/vkops/vkops/internal/op"
)

// fold combines the terms x over axes with o, in an accumulator of type t.
// Every fold starts from zero bits, which lets kernels mask terms with an AND.
func fold(o op.Op, t op.Type, x *Node, axes []int) *Node {
	if x.Err != nil {
		return x
	}
	set, err := x.Shape.axisSet(axes)
	if err != nil {
		return Fail(err)
	}
	kept, _ := x.Shape.without(set)
	n := derive(KindFold, t, kept, x)
	if n.Err == nil {
		n.Op, n.Bits = o, uint64(set)
	}
	return n
}

// exactSum sums unsigned terms below 2^bits. The terms get a type in which
// FoldTerms of them fit, and the sum one in which MaxElements do.
func exactSum(x *Node, bits int, axes []int) *Node {
	term, sum := op.U192, op.U192
	switch {
	case bits <= 16:
		term, sum = op.U32, op.U64
	case bits <= 32:
		term, sum = op.U64, op.U128
	case bits <= 64:
		term, sum = op.U128, op.U128
	}
	return fold(op.Add, sum, wrap(x, term), axes)
}

// greatest returns the maximum of unsigned terms, in at least 32 bits.
func greatest(x *Node, axes []int) *Node {
	if x.Type.Size() < 4 {
		return fold(op.Maximum, op.U32, x, axes)
	}
	return fold(op.Maximum, x.Type, x, axes)
}

// Count returns the number of true elements over axes.
func Count(x *Node, axes []int) *Node { return wrap(exactSum(x, 1, axes), op.I64) }

// Any reports whether some element over axes is true.
func Any(x *Node, axes []int) *Node { return Cast(greatest(wrap(x, op.U8), axes), op.Bool) }

// All reports whether every element over axes is true.
func All(x *Node, axes []int) *Node { return not(Any(not(x), axes)) }

// summands returns x as the terms of a sum that ends up as a t, and the
// operation that adds them.
func summands(x *Node, t op.Type) (*Node, op.Op) {
	switch {
	case t.Float():
		return widen(x), arithmeticFor(x.Type).add
	case x.Type.Float():
		return failf(ErrRange, "a sum of %v cannot be kept in %v; Cast first", x.Type, t), op.Add
	case t.Size() == 8:
		return wrap(x, op.U64), op.Add
	}
	return wrap(x, op.U32), op.Add
}

// total converts a sum of summands to t.
func total(sum *Node, t op.Type) *Node {
	if t.Float() {
		return narrow(sum, t)
	}
	return wrap(sum, t)
}

// Sum returns the sum over axes as a t.
func Sum(x *Node, t op.Type, axes []int) *Node {
	if !x.Type.Float() && x.Type.Size() <= 2 && (t.Float() || t.Size() == 8) {
		// Short integers add up faster in 32 bits, and as exactly.
		term, sum := op.U32, op.U64
		if x.Type.Signed() {
			term, sum = op.I32, op.I64
		}
		exact := fold(op.Add, sum, wrap(x, term), axes)
		if t.Float() {
			return Cast(Cast(exact, op.F64), t)
		}
		return wrap(exact, t)
	}
	terms, add := summands(x, t)
	return total(fold(add, terms.Type, terms, axes), t)
}

// CumSum returns the running sum along the last axis as a t.
func CumSum(x *Node, t op.Type) *Node {
	if _, err := rowLength(x); err != nil {
		return Fail(err)
	}
	terms, add := summands(x, t)
	n := derive(KindScan, terms.Type, x.Shape, terms)
	if n.Err == nil {
		n.Op = add
	}
	return total(n, t)
}

// An Order picks an end of the number line.
type Order struct{ rank, unrank op.Op }

// The two orders.
var (
	Greatest = Order{op.Rank, op.Unrank}
	Least    = Order{op.RankDown, op.UnrankDown}
)

// ranks returns keys whose unsigned maximum marks the extreme element of x.
func (o Order) ranks(x *Node) *Node { return call(o.rank, x.Type.Unsigned(), x) }

// extreme is Extreme without the check: no elements give the rank 0.
func (o Order) extreme(x *Node, axes []int) *Node {
	return call(o.unrank, x.Type, wrap(greatest(o.ranks(x), axes), x.Type.Unsigned()))
}

// contenders returns the axes to reduce, and how many elements they span.
func contenders(x *Node, axes []int) (AxisSet, int, error) {
	set, err := x.Shape.axisSet(axes)
	if err != nil {
		return 0, 0, err
	}
	_, count := x.Shape.without(set)
	if count == 0 {
		return 0, 0, Errorf(ErrShape, "shape %v has no elements to choose from", x.Shape)
	}
	return set, count, nil
}

// Extreme returns the greatest or least element over axes.
func (o Order) Extreme(x *Node, axes []int) *Node {
	if _, _, err := contenders(x, axes); err != nil {
		return Fail(err)
	}
	return o.extreme(x, axes)
}

// Position returns the row-major position within axes of the first extreme element.
func (o Order) Position(x *Node, axes []int) *Node {
	keys := o.ranks(x)
	if x.Type.Float() {
		// The two zeros tie. In either order they have the two middle ranks.
		middle := uint64(1) << (x.Type.Bits() - 1)
		keys = Where(Compare(op.Equal, keys, fixed(keys.Type, middle-1)), fixed(keys.Type, middle), keys)
	}
	return firstGreatest(keys, axes)
}

// firstGreatest takes the maximum of each key joined to a falling position.
func firstGreatest(keys *Node, axes []int) *Node {
	if keys.Err != nil {
		return keys
	}
	set, count, err := contenders(keys, axes)
	if err != nil {
		return Fail(err)
	}
	half, joined := op.U32, op.U64
	if keys.Type.Size() == 8 || count > math.MaxUint32 {
		half, joined = op.U64, op.U128
	}
	strides := make([]int, len(keys.Shape))
	for axis, stride := len(strides)-1, -1; axis >= 0; axis-- {
		if set.Has(axis) {
			strides[axis] = stride
			stride *= keys.Shape[axis]
		}
	}
	falling := ramp(half, keys.Shape, count-1, strides...)
	best := greatest(call(op.Join, joined, wrap(keys, half), falling), axes)
	return Apply(op.Sub, Literal(op.I64, uint64(count-1)), wrap(wrap(best, half), op.I64))
}

// LowerBounds returns, for each axis, the first index of a true element, or 0.
func LowerBounds(x *Node) *Node { return bounds(x, false) }

// UpperBounds returns, for each axis, the index after the last true element, or 0.
func UpperBounds(x *Node) *Node { return bounds(x, true) }

func bounds(x *Node, upper bool) *Node {
	rank := len(x.Shape)
	ends := Broadcast(fixed(op.I64, 0), Shape{rank})
	for axis, extent := range x.Shape {
		t := op.U32
		if extent > math.MaxUint32 {
			t = op.U64
		}
		// Positions count from 1 at the far end, so that 0 means none.
		start, strides := extent, make([]int, rank)
		strides[axis] = -1
		if upper {
			start, strides[axis] = 1, 1
		}
		end := wrap(greatest(Where(x, ramp(t, x.Shape, start, strides...), fixed(t, 0)), nil), op.I64)
		if !upper {
			end = Where(Cast(end, op.Bool), Apply(op.Sub, Literal(op.I64, uint64(extent)), end), end)
		}
		ends = Where(ramp(op.Bool, Shape{rank}, -axis, 1), end, ends)
	}
	return ends
}
