package expr

import (
	"math"

	"github.com/vkops/vkops/internal/op"
)

// difference returns a − b in float64 for any two numeric types. Integers too
// long for a float64 are subtracted before they are rounded.
func difference(a, b *Node) *Node {
	with := arithmeticFor(a.Type, b.Type)
	aHigh, aLow := split(a)
	bHigh, bLow := split(b)
	d := Apply(with.sub, aHigh, bHigh)
	switch {
	case aLow != nil && bLow != nil:
		return Apply(with.add, d, Apply(with.sub, aLow, bLow))
	case aLow != nil:
		return Apply(with.add, d, aLow)
	case bLow != nil:
		return Apply(with.sub, d, bLow)
	}
	return d
}

// split returns x as the exact sum of two float64s; low is nil if one is enough.
func split(x *Node) (high, low *Node) {
	if !x.Type.Integer() || x.Type.Size() < 8 {
		return widen(x), nil
	}
	// A short value stays whole, or the difference from a nearby fraction would round.
	short := Compare(op.Less, Apply(op.Abs, x), fixed(x.Type, 1<<53))
	rest := Where(short, fixed(x.Type, 0), Apply(op.BitAnd, x, fixed(x.Type, math.MaxUint32)))
	return widen(Apply(op.Sub, x, rest)), widen(wrap(rest, op.U32))
}

// A Tolerance is ops.Tolerance.
type Tolerance struct {
	Abs, Rel float64
	EqualNaN bool
}

// A Closeness holds the element-wise formulas that compare two tensors.
type Closeness struct {
	Close *Node // within the tolerance

	got, want *Node
	distance  *Node // |got − want|, and 0 where they count as equal
	size      *Node // |want|
}

// Closeness compares got with want.
func (tol Tolerance) Closeness(got, want *Node) Closeness {
	got, want = sameShape(got, want)
	if !(tol.Abs >= 0 && tol.Rel >= 0) && Failed(got, want) == nil {
		got = failf(ErrRange, "the tolerances %v and %v must be at least 0", tol.Abs, tol.Rel)
	}
	c := Closeness{got: got, want: want, size: magnitude(widen(want))}
	floats := got.Type.Float() || want.Type.Float()
	if got.Type == want.Type && !floats {
		c.distance = widen(gap(got, want))
	} else {
		c.distance = magnitude(difference(got, want))
	}
	limit := Literal(op.F64, math.Float64bits(tol.Abs))
	if tol.Rel != 0 {
		// An infinite Rel times a want of 0 would be NaN, and fail even equal values.
		rel := Literal(op.F64, math.Float64bits(min(tol.Rel, math.MaxFloat64)))
		limit = Apply(op.Add, limit, Apply(op.Mul, rel, c.size))
	}
	c.Close = Compare(op.LessEqual, c.distance, limit)
	if floats {
		finite := Apply(op.BitAnd, IsFinite(got), IsFinite(want))
		bothNaN := Apply(op.BitAnd, IsNaN(got), IsNaN(want))
		equalNaN := Literal(op.Bool, 0)
		if tol.EqualNaN {
			equalNaN = Literal(op.Bool, 1)
		}
		// With no NaN among the operands, only ∞ − ∞ gives one.
		sameInfinity := Apply(op.BitAnd, IsNaN(c.distance), not(c.eitherNaN()))
		same := Apply(op.BitOr, sameInfinity, Apply(op.BitAnd, bothNaN, equalNaN))
		c.Close = Apply(op.BitOr, same, Apply(op.BitAnd, finite, c.Close))
		c.distance = Where(same, float(0), c.distance)
	}
	return c
}

func (c Closeness) eitherNaN() *Node { return Apply(op.BitOr, IsNaN(c.got), IsNaN(c.want)) }

// Measures are the scalars of an ops.Report, which share one pass.
type Measures struct {
	Mismatches, NaNs, Worst *Node
	MaxAbs, MaxRel, L1, L2  *Node
}

// Measures summarises c, which must have elements.
func (c Closeness) Measures() Measures {
	relative := Where(Cast(c.distance, op.Bool), Apply(op.Div, c.distance, c.size), float(0))
	// ∞ / ∞ is an infinite error, not a NaN in the data.
	relative = Where(IsFinite(c.distance), relative, c.distance)
	m := Measures{
		Mismatches: Count(not(c.Close), nil),
		NaNs:       Count(c.eitherNaN(), nil),
		MaxRel:     largest(relative, nil),
	}
	if c.got.Type == c.want.Type && c.got.Type.Integer() {
		exact := gap(c.got, c.want)
		m.Worst = firstGreatest(exact, nil)
		m.MaxAbs, m.L1, m.L2 = integerNorm(exact, LInf, nil), integerNorm(exact, L1, nil), integerNorm(exact, L2, nil)
		return m
	}
	with := arithmeticFor(c.got.Type, c.want.Type)
	m.Worst = firstGreatest(Greatest.ranks(c.distance), nil)
	m.MaxAbs, m.L1, m.L2 = largest(c.distance, nil), floatNorm(c.distance, with, L1, nil), floatNorm(c.distance, with, L2, nil)
	return m
}
