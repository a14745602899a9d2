package ops

import (
	"math"
	"unsafe"

	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/op"
)

// An Operand is a Tensor[T] or a Go value. A number rounds to a floating-point T.
// It must fit an integer T exactly (so a float beyond 2⁵³ never does), and bools
// and numbers do not mix; otherwise the result carries [ErrRange].
type Operand[T Elem] interface{ Tensor[T] | Elem }

func operand[T Elem, B Operand[T]](b B) *expr.Node {
	if t, ok := any(b).(Tensor[T]); ok {
		return t.node()
	}
	from, to, bits := typeOf[B](), typeOf[T](), bitsOf(b)
	if from == to {
		return expr.Literal(to, bits)
	}
	if from == op.Bool || to == op.Bool {
		return expr.Fail(expr.Errorf(ErrRange, "the %v %v is no %v", from, b, to))
	}
	converted := cast(bits, from, to)
	if to.Integer() && !sameValue(bits, from, converted, to) {
		return expr.Fail(expr.Errorf(ErrRange, "%v does not fit %v", b, to))
	}
	return expr.Literal(to, converted)
}

// bitsOf returns the bits of an element, zero-extended.
func bitsOf[T any](v T) (bits uint64) {
	copy((*[8]byte)(unsafe.Pointer(&bits))[:], unsafe.Slice((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v)))
	return bits
}

func cast(bits uint64, from, to op.Type) uint64 {
	if from == to {
		return bits
	}
	var cell struct{ in, out uint64 }
	cell.in = bits
	op.Func{Op: op.Cast, In: from, Out: to}.Reference()(unsafe.Pointer(&cell.out), unsafe.Pointer(&cell.in), nil, nil, 1)
	return cell.out
}

// sameValue reports whether a number and its cast to an integer type are equal.
func sameValue(bits uint64, from op.Type, converted uint64, to op.Type) bool {
	if from.Integer() {
		return cast(converted, to, from) == bits // a cast that saturated cannot be undone
	}
	v := math.Float64frombits(cast(bits, from, op.F64))
	return math.Abs(v) <= 1<<53 && v == math.Float64frombits(cast(converted, to, op.F64))
}
