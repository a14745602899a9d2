package expr

import (
	"math"

	"github.com/vkops/vkops/internal/op"
)

// Func returns the element-wise function that the KindApply node n calls.
func (n *Node) Func() op.Func {
	in := n.Args[0].Type
	if n.Op == op.Where {
		in = n.Type
	}
	return op.Func{Op: n.Op, In: in, Out: n.Type}
}

// call applies o to args, broadcast, giving elements of type out.
func call(o op.Op, out op.Type, args ...*Node) *Node {
	n := derive(KindApply, out, nil, args...)
	if n.Err != nil {
		return n
	}
	n.Op, n.Const = o, true
	for _, arg := range args {
		shape, err := broadcast(n.Shape, arg.Shape)
		if err != nil {
			return Fail(err)
		}
		n.Shape, n.Const = shape, n.Const && arg.Const
	}
	return n
}

// Apply calls an operation whose operands and result have one type.
func Apply(o op.Op, args ...*Node) *Node { return call(o, args[0].Type, args...) }

// Where returns a where cond holds and b elsewhere.
func Where(cond, a, b *Node) *Node { return call(op.Where, a.Type, cond, a, b) }

// Cast converts x to t, rounding and saturating.
func Cast(x *Node, t op.Type) *Node {
	if x.Type == t {
		return x
	}
	return call(op.Cast, t, x)
}

// Value returns x as something that can be read but neither written nor closed.
func Value(x *Node) *Node {
	if x.Kind == KindStored || x.Kind == KindView || x.Kind == KindReshape {
		return Broadcast(x, x.Shape)
	}
	return x
}

func wrap(x *Node, t op.Type) *Node {
	if x.Type == t {
		return x
	}
	return call(op.Wrap, t, x)
}

var quickComparisons = map[op.Op]op.Op{
	op.Equal:     op.QuickEqual,
	op.NotEqual:  op.QuickNotEqual,
	op.Less:      op.QuickLess,
	op.LessEqual: op.QuickLessEqual,
}

// Compare applies Equal, NotEqual, Less or LessEqual.
func Compare(o op.Op, a, b *Node) *Node {
	if ordinary(a) && ordinary(b) {
		o = quickComparisons[o]
	}
	return call(o, op.Bool, a, b)
}

// ordinary reports whether x is float32 and can hold no NaN, infinity or subnormal.
func ordinary(x *Node) bool {
	if x.Kind == KindLiteral && x.Type == op.F32 {
		v := math.Abs(float64(math.Float32frombits(uint32(x.Bits))))
		return v == 0 || v >= minNormal32 && v <= math.MaxFloat32
	}
	return x.Kind == KindApply && x.Op == op.QuickScale
}

const minNormal32 = 0x1p-126

// IsNaN reports where x is a NaN.
func IsNaN(x *Node) *Node {
	if !x.Type.Float() {
		return Compare(op.NotEqual, x, x)
	}
	return call(op.IsNaN, op.Bool, x)
}

// IsFinite reports where x is neither a NaN nor an infinity.
func IsFinite(x *Node) *Node {
	if !x.Type.Float() {
		return Compare(op.Equal, x, x)
	}
	return call(op.IsFinite, op.Bool, x)
}

// Mask returns 255 where x holds and 0 elsewhere.
func Mask(x *Node) *Node { return Where(x, fixed(op.U8, 255), fixed(op.U8, 0)) }

func not(x *Node) *Node { return Apply(op.BitNot, x) }

func float(v float64) *Node { return fixed(op.F64, math.Float64bits(v)) }

// widen converts x to float64. A NaN may come out as any NaN.
func widen(x *Node) *Node {
	if x.Type.Float() && x.Type != op.F64 {
		return call(op.QuickWiden, op.F64, x)
	}
	return Cast(x, op.F64)
}

// An arithmetic is a set of float64 operations.
type arithmetic struct{ add, sub, mul op.Op }

// arithmeticFor returns the cheapest operations that are right for sums,
// differences and squares of the given types. Only a float64 can be small
// enough for those to be subnormal.
func arithmeticFor(types ...op.Type) arithmetic {
	for _, t := range types {
		if t == op.F64 {
			return arithmetic{op.Add, op.Sub, op.Mul}
		}
	}
	return arithmetic{op.QuickAdd, op.QuickSub, op.QuickMul}
}

// magnitude returns |x| for float64, leaving a NaN as some NaN.
func magnitude(x *Node) *Node { return Apply(op.QuickAbs, x) }

// narrow converts the float64 x to t, making any NaN the canonical one.
func narrow(x *Node, t op.Type) *Node {
	if t != op.F64 {
		return Cast(x, t)
	}
	return Where(IsNaN(x), fixed(op.F64, 0x7FF8<<48), x)
}
