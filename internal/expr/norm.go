package expr

import "github.com/vkops/vkops/internal/op"

// A NormKind names a norm.
type NormKind string

// The norms.
const (
	L1        NormKind = "L1"
	L2        NormKind = "L2"
	LInf      NormKind = "LInf"
	L2Squared NormKind = "L2Squared"
	Hamming   NormKind = "Hamming"
	Hamming2  NormKind = "Hamming2"
)

// Norm returns the norm of x over axes.
func Norm(x *Node, kind NormKind, axes []int) *Node {
	switch {
	case kind == Hamming || kind == Hamming2:
		return bitNorm(x, kind, axes)
	case x.Type.Signed():
		return integerNorm(gap(x, fixed(x.Type, 0)), kind, axes)
	case x.Type.Integer():
		return integerNorm(x, kind, axes)
	case kind == LInf:
		return Cast(largest(Apply(op.Abs, x), axes), op.F64)
	}
	return floatNorm(magnitude(widen(x)), arithmeticFor(x.Type), kind, axes)
}

// Distance returns the norm of a − b, or of a XOR b.
func Distance(a, b *Node, kind NormKind, axes []int) *Node {
	a, b = sameShape(a, b)
	switch {
	case Failed(a, b) != nil:
		return Failed(a, b)
	case kind == Hamming || kind == Hamming2:
		return bitNorm(Apply(op.BitXor, a, b), kind, axes)
	case a.Type.Integer():
		return integerNorm(gap(a, b), kind, axes)
	}
	return floatNorm(magnitude(difference(a, b)), arithmeticFor(a.Type), kind, axes)
}

// RelativeDistance returns Distance(a, b) / (Norm(b) + 2⁻⁵²).
func RelativeDistance(a, b *Node, kind NormKind, axes []int) *Node {
	a, b = sameShape(a, b)
	return Apply(op.Div, Distance(a, b, kind, axes), Apply(op.Add, Norm(b, kind, axes), float(0x1p-52)))
}

// gap returns |a − b| of integers, exactly.
func gap(a, b *Node) *Node {
	if a.Type.Signed() {
		return call(op.Gap, a.Type.Unsigned(), a, b)
	}
	return Apply(op.AbsDiff, a, b)
}

func bitNorm(x *Node, kind NormKind, axes []int) *Node {
	if x.Type.Float() {
		return failf(ErrRange, "the %s norm needs integers, not %v", kind, x.Type)
	}
	t := x.Type.Unsigned()
	x = wrap(x, t)
	if kind == Hamming2 {
		lowBits := fixed(t, 0x5555555555555555>>(64-t.Bits()))
		x = Apply(op.BitAnd, Apply(op.BitOr, x, Apply(op.Rsh, x, fixed(t, 1))), lowBits)
	}
	return Cast(exactSum(Apply(op.OnesCount, x), 7, axes), op.F64)
}

// integerNorm returns the norm of the unsigned magnitudes m.
func integerNorm(m *Node, kind NormKind, axes []int) *Node {
	switch kind {
	case LInf:
		return Cast(greatest(m, axes), op.F64)
	case L1:
		return Cast(exactSum(m, m.Type.Bits(), axes), op.F64)
	case L2:
		return Apply(op.Sqrt, integerNorm(m, L2Squared, axes))
	case L2Squared:
		wide := op.U32
		switch m.Type {
		case op.U32:
			wide = op.U64
		case op.U64:
			wide = op.U128
		}
		return Cast(exactSum(call(op.Square, wide, m), 2*m.Type.Bits(), axes), op.F64)
	}
	return unknownNorm(kind)
}

// floatNorm returns the norm of the float64 magnitudes m.
func floatNorm(m *Node, with arithmetic, kind NormKind, axes []int) *Node {
	switch kind {
	case LInf:
		return largest(m, axes)
	case L1:
		return narrow(fold(with.add, op.F64, m, axes), op.F64)
	case L2:
		if with == arithmeticFor(op.F64) {
			return scaledL2(m, axes)
		}
		return Apply(op.Sqrt, floatNorm(m, with, L2Squared, axes))
	case L2Squared:
		return floatNorm(Apply(with.mul, m, m), with, L1, axes)
	}
	return unknownNorm(kind)
}

func unknownNorm(kind NormKind) *Node { return failf(ErrRange, "there is no norm %q", string(kind)) }

// largest returns the maximum of float magnitudes, or 0 if there are none.
func largest(m *Node, axes []int) *Node {
	if _, _, err := contenders(m, axes); err != nil && m.Err == nil {
		return Sum(m, m.Type, axes)
	}
	return Greatest.extreme(m, axes)
}

// scaledL2 is the Euclidean length by Blue's method: huge and tiny magnitudes
// are scaled and summed apart, so that no square overflows or underflows.
func scaledL2(m *Node, axes []int) *Node {
	zero, one, up, down := float(0), float(1), float(0x1p600), float(0x1p-600)
	rank := Greatest.ranks(m) // compares cheaply, and sorts a NaN with the huge
	isHuge := Compare(op.Less, Greatest.ranks(float(0x1p480)), rank)
	isTiny := Compare(op.Less, rank, Greatest.ranks(float(0x1p-500)))
	scaled := Apply(op.Mul, m, Where(isHuge, down, Where(isTiny, up, one)))
	square := Apply(op.QuickMul, scaled, scaled)
	sum := func(terms *Node) *Node { return fold(op.QuickAdd, op.F64, terms, axes) }
	huge, tiny := sum(Where(isHuge, square, zero)), sum(Where(isTiny, square, zero))
	medium := sum(Where(Apply(op.BitOr, isHuge, isTiny), zero, square))

	// Only the largest class present and the one below it can affect the result.
	hasHuge, hasMedium := Cast(huge, op.Bool), Cast(medium, op.Bool)
	major := Where(hasHuge, huge, Where(hasMedium, medium, tiny))
	minor := Where(hasHuge, medium, Where(hasMedium, tiny, zero))
	root := Apply(op.Sqrt, Apply(op.Add, major, Apply(op.Mul, Apply(op.Mul, minor, down), down)))
	return Apply(op.Mul, root, Where(hasHuge, up, Where(hasMedium, one, down)))
}
