package sweep

import (
	"reflect"
	"slices"
	"strings"

	"github.com/vkops/vkops/ops"
)

// An operation is one function of package ops on one element type.
type operation struct {
	name, elem string
	width      int // bytes per element of its widest full-size operand
	layouts    []layout
	setUp      func(*scene)
}

type catalogue []operation

// operations lists every operation on every type. int and uint are left out: they are int64 and uint64.
func operations() catalogue {
	var c catalogue
	for _, add := range []func(*catalogue){
		addInteger[uint8], addInteger[int8], addInteger[uint16], addInteger[int16],
		addInteger[uint32], addInteger[int32], addInteger[uint64], addInteger[int64],
		addFloat[ops.Float16], addFloat[ops.BFloat16], addFloat[float32], addFloat[float64],
		addBool, addQuantized[uint8], addQuantized[int8],
	} {
		add(&c)
	}
	return c
}

var (
	unaryLayouts     = slices.Concat(sourceLayouts, destinationLayouts)
	binaryLayouts    = slices.Concat(unaryLayouts, broadcastLayouts)
	reductionLayouts = slices.Concat(sourceLayouts, axisLayouts)
	alongRowLayouts  = slices.Concat(sourceLayouts, rowLayouts)
)

func typeName[T ops.Elem]() string { return strings.ToLower(reflect.TypeFor[T]().Name()) }

func add[T ops.Elem](c *catalogue, name string, width int, layouts []layout, setUp func(*scene)) {
	*c = append(*c, operation{name, typeName[T](), max(width, sizeOf[T]()), layouts, setUp})
}

func unary[T, R ops.Elem](c *catalogue, name string, layouts []layout, f func(ops.Tensor[T]) ops.Tensor[R]) {
	add[T](c, name, sizeOf[R](), layouts, func(s *scene) {
		x := in[T](s, 0)
		bind(s, func() ops.Tensor[R] { return f(x) })
	})
}

func binary[T, R ops.Elem](c *catalogue, name string, f func(a, b ops.Tensor[T]) ops.Tensor[R]) {
	add[T](c, name, sizeOf[R](), binaryLayouts, func(s *scene) {
		a, b := in[T](s, 1), in[T](s, 0)
		bind(s, func() ops.Tensor[R] { return f(a, b) })
	})
}

func ternary[First, T ops.Elem](c *catalogue, name string, f func(a ops.Tensor[First], b, c ops.Tensor[T]) ops.Tensor[T]) {
	add[T](c, name, 0, binaryLayouts, func(s *scene) {
		x, y, z := in[First](s, 0), in[T](s, 1), in[T](s, 2)
		bind(s, func() ops.Tensor[T] { return f(x, y, z) })
	})
}

func reduction[T, R ops.Elem](c *catalogue, name string, f func(x ops.Tensor[T], axes ...int) ops.Tensor[R]) {
	add[T](c, name, 0, reductionLayouts, func(s *scene) {
		x := in[T](s, 0)
		bind(s, func() ops.Tensor[R] { return f(x, s.layout.axes...) })
	})
}

func pairReduction[First, T, R ops.Elem](c *catalogue, name string, f func(ops.Tensor[First], ops.Tensor[T], []int) ops.Tensor[R]) {
	add[T](c, name, 0, slices.Concat(reductionLayouts, broadcastLayouts), func(s *scene) {
		a, b := in[First](s, 0), in[T](s, 1)
		bind(s, func() ops.Tensor[R] { return f(a, b, s.layout.axes) })
	})
}

func norms[T ops.Number](c *catalogue, kinds ...ops.NormKind) {
	for _, kind := range kinds {
		reduction(c, "Norm"+string(kind), func(x ops.Tensor[T], axes ...int) ops.Tensor[float64] {
			return ops.Norm(x, kind, axes...)
		})
		pairReduction(c, "Distance"+string(kind), func(a, b ops.Tensor[T], axes []int) ops.Tensor[float64] {
			return ops.Distance(a, b, kind, axes...)
		})
	}
}

func cast[R, T ops.Elem](c *catalogue) {
	name := "Cast-" + typeName[R]()
	if typeName[R]() == typeName[T]() {
		name = "Copy"
	}
	unary(c, name, unaryLayouts, ops.Cast[R, T])
}

func addElem[T ops.Elem](c *catalogue) {
	type tensor = ops.Tensor[T]
	for _, add := range []func(*catalogue){
		cast[uint8, T], cast[int8, T], cast[uint16, T], cast[int16, T], cast[uint32, T], cast[int32, T],
		cast[uint64, T], cast[int64, T], cast[ops.Float16, T], cast[ops.BFloat16, T],
		cast[float32, T], cast[float64, T], cast[bool, T],
	} {
		add(c)
	}
	binary(c, "Equal", ops.Equal[T, tensor])
	binary(c, "NotEqual", ops.NotEqual[T, tensor])
	ternary(c, "Where", ops.Where[T, tensor])
	unary(c, "Shift", alongRowLayouts, func(x tensor) tensor { return ops.Shift(x, 3, *new(T)) })
	unary(c, "FlagHeads", alongRowLayouts, func(x tensor) ops.Tensor[bool] { return ops.FlagHeads(x, ops.NotEqual) })
	unary(c, "FlagTails", alongRowLayouts, func(x tensor) ops.Tensor[bool] { return ops.FlagTails(x, ops.NotEqual) })

	add[T](c, "Select", 0, sourceLayouts, func(s *scene) {
		x, keep := in[T](s, 1), in[bool](s, 0)
		bind(s, func() tensor { return ops.Select(x, keep) })
	})
	add[T](c, "RunLengths", 0, sourceLayouts, func(s *scene) {
		x := in[T](s, labelSlot)
		bind(s, func() ops.Tensor[int] {
			_, lengths := ops.Runs(x)
			return lengths
		})
	})
	// Random positions would measure the latency of memory, so this one reads backwards.
	add[T](c, "Gather", 0, []layout{flatLayout}, func(s *scene) {
		x, n := in[T](s, 0), s.shape[0]
		bind(s, func() tensor { return ops.Gather(x, ops.Sub(ops.Const(n-1), ops.Iota(n))) })
	})
}

func addNumber[T ops.Number](c *catalogue) {
	type tensor = ops.Tensor[T]
	addElem[T](c)
	binary(c, "Add", ops.Add[T, tensor])
	binary(c, "Sub", ops.Sub[T, tensor])
	binary(c, "Mul", ops.Mul[T, tensor])
	binary(c, "AbsDiff", ops.AbsDiff[T, tensor])
	binary(c, "Minimum", ops.Minimum[T, tensor])
	binary(c, "Maximum", ops.Maximum[T, tensor])
	binary(c, "Less", ops.Less[T, tensor])
	binary(c, "LessEqual", ops.LessEqual[T, tensor])
	binary(c, "Greater", ops.Greater[T, tensor])
	binary(c, "GreaterEqual", ops.GreaterEqual[T, tensor])
	binary(c, "IsClose", func(a, b tensor) ops.Tensor[bool] { return ops.IsClose(a, b, ops.Tolerance{Abs: 1, Rel: 1e-3}) })
	ternary(c, "Clamp", ops.Clamp[T, tensor, tensor])
	unary(c, "Abs", unaryLayouts, ops.Abs[T])
	unary(c, "Diff", alongRowLayouts, ops.Diff[T])
	unary(c, "AdjacentDifference", alongRowLayouts, ops.AdjacentDifference[T])
	unary(c, "CumSum", alongRowLayouts, ops.CumSum[T, T])

	reduction(c, "Min", ops.Min[T])
	reduction(c, "Max", ops.Max[T])
	reduction(c, "ArgMin", ops.ArgMin[T])
	reduction(c, "ArgMax", ops.ArgMax[T])
	norms[T](c, ops.L1, ops.L2, ops.LInf, ops.L2Squared)
	pairReduction(c, "RelativeL2", func(a, b tensor, axes []int) ops.Tensor[float64] {
		return ops.RelativeDistance(a, b, ops.L2, axes...)
	})
	pairReduction(c, "MaskedL1", func(mask ops.Tensor[bool], x tensor, axes []int) ops.Tensor[float64] {
		return ops.Norm(ops.Where(mask, x, 0), ops.L1, axes...)
	})
	pairReduction(c, "CountChanged", func(a, b tensor, axes []int) ops.Tensor[int] {
		return ops.Count(ops.Greater(ops.AbsDiff(a, b), 5), axes...)
	})
}

func addInteger[T ops.Integer](c *catalogue) {
	type tensor = ops.Tensor[T]
	addNumber[T](c)
	binary(c, "AddSat", ops.AddSat[T, tensor])
	binary(c, "SubSat", ops.SubSat[T, tensor])
	binary(c, "BitAnd", ops.BitAnd[T, tensor])
	binary(c, "BitOr", ops.BitOr[T, tensor])
	binary(c, "BitXor", ops.BitXor[T, tensor])
	binary(c, "Lsh", ops.Lsh[T, tensor])
	binary(c, "Rsh", ops.Rsh[T, tensor])
	ternary(c, "MadSat", ops.MadSat[T, tensor, tensor])
	unary(c, "BitNot", unaryLayouts, ops.BitNot[T])
	unary(c, "OnesCount", unaryLayouts, ops.OnesCount[T])
	reduction(c, "Sum", ops.Sum[int64, T])
	norms[T](c, ops.Hamming, ops.Hamming2)
}

func addFloat[T ops.Float](c *catalogue) {
	type tensor = ops.Tensor[T]
	addNumber[T](c)
	binary(c, "Div", ops.Div[T, tensor])
	unary(c, "Sqrt", unaryLayouts, func(x tensor) tensor { return ops.Sqrt(ops.Abs(x)) })
	unary(c, "IsNaN", unaryLayouts, ops.IsNaN[T])
	unary(c, "IsFinite", unaryLayouts, ops.IsFinite[T])
	reduction(c, "Sum", ops.Sum[T, T])
}

func addBool(c *catalogue) {
	addElem[bool](c)
	binary(c, "And", ops.And)
	binary(c, "Or", ops.Or)
	unary(c, "Not", unaryLayouts, ops.Not)
	unary(c, "Mask", unaryLayouts, ops.Mask)
	unary(c, "CumSum", alongRowLayouts, ops.CumSum[int32, bool])
	unary(c, "Indexes", sourceLayouts, ops.Indexes)
	reduction(c, "Count", ops.Count)
	reduction(c, "Any", ops.Any)
	reduction(c, "All", ops.All)
	add[bool](c, "Bounds", 0, sourceLayouts, func(s *scene) {
		x := in[bool](s, 0)
		bind(s, func() ops.Tensor[int] { return ops.Sub(ops.Bounds(x)) })
	})
}

func addQuantized[Q uint8 | int8](c *catalogue) {
	unary(c, "Dequantize", unaryLayouts, func(q ops.Tensor[Q]) ops.Tensor[float32] { return ops.Quantized(q, 0.02, 3) })
	binary(c, "GreaterQuantized", func(a, b ops.Tensor[Q]) ops.Tensor[bool] {
		return ops.Greater(ops.Quantized(a, 0.02, 3), ops.Quantized(b, 0.05, 7))
	})
	add[Q](c, "Quantize", sizeOf[float32](), unaryLayouts, func(s *scene) {
		x := in[float32](s, 0)
		dst, bytes := operand[Q](s, destinationSlot, s.layout.dst, s.shape)
		s.written = bytes
		if s.via == Item || s.via == Values {
			s.err = errUnfit
			return
		}
		s.bindStep(func() ops.Step { return ops.Into(ops.Quantized(dst, 0.07, 3), x) })
	})
}
