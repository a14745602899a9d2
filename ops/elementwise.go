package ops

import (
	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/op"
)

func unary[R, T Elem](name string, x Tensor[T], build func(*expr.Node) *expr.Node, counts ...int) Tensor[R] {
	return derive[R](name, func(x, _, _ *expr.Node) *expr.Node { return build(x) }, nodes(x.node()), counts...)
}

func apply[T Elem](name string, o op.Op, args ...*expr.Node) Tensor[T] {
	return derive[T](name, func(a, b, c *expr.Node) *expr.Node { return expr.Apply(o, nodes(a, b, c)[:o.Arity()]...) }, args)
}

func compare(name string, o op.Op, a, b *expr.Node) Tensor[bool] {
	return derive[bool](name, func(a, b, _ *expr.Node) *expr.Node { return expr.Compare(o, a, b) }, nodes(a, b))
}

// compareSwapped is compare with b on the left, which leaves a's error the first.
func compareSwapped(name string, o op.Op, a, b *expr.Node) Tensor[bool] {
	return derive[bool](name, func(a, b, _ *expr.Node) *expr.Node { return expr.Compare(o, b, a) }, nodes(a, b))
}

// Add returns a + b. Integers wrap, as in Go.
func Add[T Number, B Operand[T]](a Tensor[T], b B) Tensor[T] {
	return apply[T]("Add", op.Add, a.node(), operand[T](b))
}

// Sub returns a − b. Integers wrap, as in Go.
func Sub[T Number, B Operand[T]](a Tensor[T], b B) Tensor[T] {
	return apply[T]("Sub", op.Sub, a.node(), operand[T](b))
}

// Mul returns a × b. Integers wrap, as in Go.
func Mul[T Number, B Operand[T]](a Tensor[T], b B) Tensor[T] {
	return apply[T]("Mul", op.Mul, a.node(), operand[T](b))
}

// AbsDiff returns |a − b|, saturated to the range of T.
func AbsDiff[T Number, B Operand[T]](a Tensor[T], b B) Tensor[T] {
	return apply[T]("AbsDiff", op.AbsDiff, a.node(), operand[T](b))
}

// Equal returns a == b.
func Equal[T Elem, B Operand[T]](a Tensor[T], b B) Tensor[bool] {
	return compare("Equal", op.Equal, a.node(), operand[T](b))
}

// NotEqual returns a != b.
func NotEqual[T Elem, B Operand[T]](a Tensor[T], b B) Tensor[bool] {
	return compare("NotEqual", op.NotEqual, a.node(), operand[T](b))
}

// Less returns a < b.
func Less[T Number, B Operand[T]](a Tensor[T], b B) Tensor[bool] {
	return compare("Less", op.Less, a.node(), operand[T](b))
}

// LessEqual returns a <= b.
func LessEqual[T Number, B Operand[T]](a Tensor[T], b B) Tensor[bool] {
	return compare("LessEqual", op.LessEqual, a.node(), operand[T](b))
}

// Greater returns a > b.
func Greater[T Number, B Operand[T]](a Tensor[T], b B) Tensor[bool] {
	return compareSwapped("Greater", op.Less, a.node(), operand[T](b))
}

// GreaterEqual returns a >= b.
func GreaterEqual[T Number, B Operand[T]](a Tensor[T], b B) Tensor[bool] {
	return compareSwapped("GreaterEqual", op.LessEqual, a.node(), operand[T](b))
}

// Abs returns |x|, saturated to the range of T.
func Abs[T Number](x Tensor[T]) Tensor[T] {
	return apply[T]("Abs", op.Abs, x.node())
}

// MadSat returns a × b + c, computed exactly and saturated to the range of T.
func MadSat[T Integer, B, C Operand[T]](a Tensor[T], b B, c C) Tensor[T] {
	return apply[T]("MadSat", op.MadSat, a.node(), operand[T](b), operand[T](c))
}

// AddSat returns a + b, saturated.
func AddSat[T Integer, B Operand[T]](a Tensor[T], b B) Tensor[T] {
	return apply[T]("AddSat", op.AddSat, a.node(), operand[T](b))
}

// SubSat returns a − b, saturated.
func SubSat[T Integer, B Operand[T]](a Tensor[T], b B) Tensor[T] {
	return apply[T]("SubSat", op.SubSat, a.node(), operand[T](b))
}

// Div returns a / b.
func Div[T Float, B Operand[T]](a Tensor[T], b B) Tensor[T] {
	return apply[T]("Div", op.Div, a.node(), operand[T](b))
}

// Sqrt returns √x.
func Sqrt[T Float](x Tensor[T]) Tensor[T] {
	return apply[T]("Sqrt", op.Sqrt, x.node())
}

// IsNaN reports whether x is a NaN.
func IsNaN[T Number](x Tensor[T]) Tensor[bool] {
	return unary[bool]("IsNaN", x, expr.IsNaN)
}

// IsFinite reports whether x is neither a NaN nor an infinity.
func IsFinite[T Number](x Tensor[T]) Tensor[bool] {
	return unary[bool]("IsFinite", x, expr.IsFinite)
}

// Minimum returns min(a, b), as Go's built-in does.
func Minimum[T Number, B Operand[T]](a Tensor[T], b B) Tensor[T] {
	return apply[T]("Minimum", op.Minimum, a.node(), operand[T](b))
}

// Maximum returns max(a, b), as Go's built-in does.
func Maximum[T Number, B Operand[T]](a Tensor[T], b B) Tensor[T] {
	return apply[T]("Maximum", op.Maximum, a.node(), operand[T](b))
}

// Clamp returns min(max(x, lo), hi).
func Clamp[T Number, B, C Operand[T]](x Tensor[T], lo B, hi C) Tensor[T] {
	return derive[T]("Clamp", func(x, lo, hi *expr.Node) *expr.Node {
		return expr.Apply(op.Minimum, expr.Apply(op.Maximum, x, lo), hi)
	}, nodes(x.node(), operand[T](lo), operand[T](hi)))
}

// BitAnd returns a & b.
func BitAnd[T Integer, B Operand[T]](a Tensor[T], b B) Tensor[T] {
	return apply[T]("BitAnd", op.BitAnd, a.node(), operand[T](b))
}

// BitOr returns a | b.
func BitOr[T Integer, B Operand[T]](a Tensor[T], b B) Tensor[T] {
	return apply[T]("BitOr", op.BitOr, a.node(), operand[T](b))
}

// BitXor returns a ^ b.
func BitXor[T Integer, B Operand[T]](a Tensor[T], b B) Tensor[T] {
	return apply[T]("BitXor", op.BitXor, a.node(), operand[T](b))
}

// BitNot returns ^x.
func BitNot[T Integer](x Tensor[T]) Tensor[T] {
	return apply[T]("BitNot", op.BitNot, x.node())
}

// Lsh returns a << b, with b read as unsigned.
func Lsh[T Integer, B Operand[T]](a Tensor[T], b B) Tensor[T] {
	return apply[T]("Lsh", op.Lsh, a.node(), operand[T](b))
}

// Rsh returns a >> b, with b read as unsigned.
func Rsh[T Integer, B Operand[T]](a Tensor[T], b B) Tensor[T] {
	return apply[T]("Rsh", op.Rsh, a.node(), operand[T](b))
}

// OnesCount returns the number of set bits in x.
func OnesCount[T Integer](x Tensor[T]) Tensor[T] {
	return apply[T]("OnesCount", op.OnesCount, x.node())
}

// Mask returns 255 where x holds and 0 elsewhere, as OpenCV and the Arm Compute Library do.
func Mask(x Tensor[bool]) Tensor[uint8] {
	return unary[uint8]("Mask", x, expr.Mask)
}

// And returns a && b.
func And(a, b Tensor[bool]) Tensor[bool] {
	return apply[bool]("And", op.BitAnd, a.node(), b.node())
}

// Or returns a || b.
func Or(a, b Tensor[bool]) Tensor[bool] {
	return apply[bool]("Or", op.BitOr, a.node(), b.node())
}

// Not returns !x.
func Not(x Tensor[bool]) Tensor[bool] {
	return apply[bool]("Not", op.BitNot, x.node())
}

// Where returns a where cond holds and b elsewhere.
func Where[T Elem, B Operand[T]](cond Tensor[bool], a Tensor[T], b B) Tensor[T] {
	return derive[T]("Where", expr.Where, nodes(cond.node(), a.node(), operand[T](b)))
}

// Cast converts x to R, rounding to nearest even. An integer R saturates,
// and takes NaN as 0; true is 1.
func Cast[R, T Elem](x Tensor[T]) Tensor[R] {
	return unary[R]("Cast", x, func(x *expr.Node) *expr.Node { return expr.Value(expr.Cast(x, typeOf[R]())) })
}
