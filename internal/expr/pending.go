package expr

import (
	"slices"

	"github.com/vkops/vkops/internal/op"
)

// Select returns, in order, the elements of x where keep holds.
func Select(x, keep *Node) *Node {
	if !slices.Equal(keep.Shape, x.Shape) {
		if x.Const {
			x = Broadcast(x, keep.Shape)
		} else {
			keep = Broadcast(keep, x.Shape)
		}
	}
	return derive(KindCompact, x.Type, Shape{Unknown}, flatten(keep), flatten(x))
}

// Indexes returns the row-major positions where x holds.
func Indexes(x *Node) *Node { return Select(Iota(x.Shape.Count()), flatten(x)) }

// runStarts returns x flat, and where its runs start. Both have one more
// element, a start that closes the last run.
func runStarts(x *Node) (items, starts *Node) {
	x = flatten(x)
	n := x.Shape.Count()
	items = window(x, 0, 0, n+1)
	ends := Apply(op.BitOr, ramp(op.Bool, Shape{n + 1}, 0, -1), ramp(op.Bool, Shape{n + 1}, -n, 1))
	return items, Where(ends, fixed(op.Bool, 1), Compare(op.NotEqual, items, window(x, 0, -1, n+1)))
}

// RunValues returns the first element of each run of x.
func RunValues(x *Node) *Node {
	items, starts := runStarts(x)
	n := derive(KindCompact, x.Type, Shape{Unknown}, starts, items)
	if n.Err == nil {
		n.Bits = 1
	}
	return n
}

// RunLengths returns the length of each run of x.
func RunLengths(x *Node) *Node {
	_, starts := runStarts(x)
	return derive(KindSpacing, op.I64, Shape{Unknown}, starts)
}

// Gather returns x at the row-major positions at. Running it reports
// outside if one of them is not in x.
func Gather(x, at *Node, outside error) *Node {
	positions := wrap(at, op.U64) // a negative one becomes huge
	stray := Any(Compare(op.LessEqual, Literal(op.U64, uint64(x.Shape.Count())), positions), nil)
	n := derive(KindRequire, x.Type, at.Shape, derive(KindGather, x.Type, at.Shape, flatten(x), positions), stray)
	if n.Err == nil {
		n.Ref = outside
	}
	return n
}

// A Builder makes a node from arguments of known shape.
type Builder func(a, b, c *Node) *Node

// Defer returns a node that stands for build(args), where the shape of some
// argument depends on the data. It learns the result's shape by building on
// stand-ins. lengths are worth trying if only particular lengths will fit.
func Defer(t op.Type, build Builder, args []*Node, lengths ...int) *Node {
	try := func(length int) *Node {
		var standIns [3]*Node
		for i, arg := range args {
			standIns[i] = arg
			if !arg.Shape.Known() {
				standIns[i] = StandIn(arg, length)
			}
		}
		return build(standIns[0], standIns[1], standIns[2])
	}
	n := derive(KindDeferred, t, Shape{Unknown}, args...)
	n.Ref = build

	if short, long := try(1<<22), try(1<<23); Failed(short, long) == nil {
		n.Shape = slices.Clone(short.Shape)
		for axis, extent := range long.Shape {
			if extent != n.Shape[axis] {
				n.Shape[axis] = Unknown
			}
		}
		return n
	}
	for _, arg := range args {
		lengths = append(lengths, arg.Shape...)
	}
	for _, length := range lengths {
		if length == Unknown {
			continue
		}
		if result := try(length); result.Err == nil {
			n.Shape = result.Shape
			break
		}
	}
	return n // any error shows again once the real shapes are known
}

// StandIn returns a tensor like x with length for each unknown extent.
// It can be planned, but not run.
func StandIn(x *Node, length int) *Node {
	shape := slices.Clone(x.Shape)
	for axis, extent := range shape {
		if extent == Unknown {
			shape[axis] = length
		}
	}
	if err := shape.Check(); err != nil {
		return Fail(err)
	}
	return Stored(x.Type, shape, nil)
}

// Rebuild returns n over other arguments, in which pending nodes have been replaced.
func (n *Node) Rebuild(args [3]*Node) *Node {
	rebuilt := *n
	rebuilt.Args, rebuilt.Pending = args, n.Kind >= KindCompact
	known := true
	for _, arg := range rebuilt.Operands() {
		if arg.Err != nil {
			return arg
		}
		rebuilt.Pending = rebuilt.Pending || arg.Pending
		known = known && arg.Shape.Known()
	}
	if n.Kind == KindDeferred && known {
		built := n.Ref.(Builder)(args[0], args[1], args[2])
		if built.Err == nil && n.Shape.Known() && !slices.Equal(built.Shape, n.Shape) {
			return failf(ErrShape, "the data gave shape %v where %v was expected", built.Shape, n.Shape)
		}
		return built
	}
	if q, ok := n.Ref.(*quantization); ok && q.stored.Pending {
		rebuilt.Ref = nil // it would lead views back to the replaced node
	}
	return &rebuilt
}
