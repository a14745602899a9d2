package expr

import (
	"cmp"
	"errors"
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
	if x = flatten(x); x.Err != nil {
		return x, x
	}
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
// argument depends on the data. It learns the result's shape, or an error that no
// length would cure, by building on stand-ins. counts are numbers of elements
// worth trying, if only some will fit.
func Defer(t op.Type, build Builder, args []*Node, counts ...int) *Node {
	lengths, unknowns := []int{1, 0, 1 << 22, 1 << 23}, 0
	for _, arg := range args {
		known := 1
		for _, extent := range arg.Shape {
			if extent == Unknown {
				unknowns++
			} else {
				lengths, known = append(lengths, extent), known*max(extent, 1)
			}
		}
		for _, count := range counts {
			lengths = append(lengths, count, count/known)
		}
	}
	n := derive(KindDeferred, t, Shape{Unknown}, args...)
	if n.Err != nil {
		return n
	}
	n.Ref = build
	var fitted, failed *Node
	for _, length := range lengths {
		result := buildOnStandIns(build, args, length)
		switch {
		case result.Err != nil:
			failed = cmp.Or(failed, result)
		case fitted == nil:
			fitted, n.Shape = result, slices.Clone(result.Shape)
		default:
			for axis, extent := range result.Shape {
				if extent != n.Shape[axis] {
					n.Shape[axis] = Unknown
				}
			}
		}
	}
	// Several unknown extents may fit only if they differ, which was not tried.
	if fitted == nil && (unknowns == 1 || !errors.Is(failed.Err, ErrShape)) {
		return failed
	}
	return n
}

func buildOnStandIns(build Builder, args []*Node, length int) *Node {
	var standIns [3]*Node
	for i, arg := range args {
		if standIns[i] = arg; !arg.Shape.Known() {
			standIns[i] = StandIn(arg, length)
		}
		if standIns[i].Err != nil {
			return standIns[i]
		}
	}
	return build(standIns[0], standIns[1], standIns[2])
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
