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

// A Closeness holds the element-wise formulas that compare two tensors. Whatever
// concerns NaNs and infinities hangs on one condition, so that a device can skip it.
type Closeness struct {
	Close *Node // within the tolerance

	got, want *Node
	distance  *Node // |got − want|, and 0 where they count as equal
	size      *Node // |want|
	finite    *Node // whether |got − want| is; nil for integers
}

// Closeness compares got with want.
func (tol Tolerance) Closeness(got, want *Node) Closeness {
	got, want = sameShape(got, want)
	if !(tol.Abs >= 0 && tol.Rel >= 0) && Failed(got, want) == nil {
		got = failf(ErrRange, "the tolerances %v and %v must be at least 0", tol.Abs, tol.Rel)
	}
	c := Closeness{got: got, want: want, size: magnitude(widen(want))}
	if c.alikeIntegers() {
		c.distance = widen(gap(got, want))
	} else {
		c.distance = magnitude(difference(got, want))
	}
	c.Close = c.within(tol)
	if !got.Type.Float() && !want.Type.Float() {
		return c
	}
	same := c.same(tol)
	otherwise := same
	if c.hasFloat64() {
		// The difference of two finite numbers may overflow, and so may its limit.
		bothFinite := Apply(op.BitAnd, IsFinite(got), IsFinite(want))
		otherwise = Apply(op.BitOr, same, Apply(op.BitAnd, bothFinite, c.Close))
	}
	c.finite = IsFinite(c.distance)
	c.Close = Where(c.finite, c.Close, otherwise)
	c.distance = Where(Apply(op.BitAnd, not(c.finite), same), float(0), c.distance)
	return c
}

func (c Closeness) alikeIntegers() bool { return c.got.Type == c.want.Type && c.got.Type.Integer() }

func (c Closeness) hasFloat64() bool { return c.got.Type == op.F64 || c.want.Type == op.F64 }

// within reports where a finite distance is within tol.
func (c Closeness) within(tol Tolerance) *Node {
	if t := c.got.Type.Unsigned(); tol.Rel == 0 && c.alikeIntegers() && t.Size() <= 4 {
		most := min(tol.Abs, float64(uint64(1)<<t.Bits()-1))
		return Compare(op.LessEqual, gap(c.got, c.want), Literal(t, uint64(most)))
	}
	argument := func(v float64) *Node {
		if !c.hasFloat64() {
			// Distances and sizes are 0 or within 2^±150, so this changes no answer, and keeps subnormals away.
			v = min(max(v, 0x1p-400), 0x1p400)
		}
		return Literal(op.F64, math.Float64bits(v))
	}
	limit := argument(tol.Abs)
	if tol.Rel != 0 {
		// An infinite Rel times a want of 0 would be NaN, and fail even equal values.
		with, rel := arithmeticFor(c.got.Type, c.want.Type), argument(min(tol.Rel, math.MaxFloat64))
		limit = Apply(with.add, limit, Apply(with.mul, rel, c.size))
	}
	return Compare(op.LessEqual, c.distance, limit)
}

// same reports where got and want count as equal, given that their difference is not finite.
func (c Closeness) same(tol Tolerance) *Node {
	got, want := c.got, c.want
	if got.Type != want.Type {
		got, want = widen(got), widen(want)
	}
	same := Compare(op.Equal, got, want)
	if tol.EqualNaN {
		return Apply(op.BitOr, same, Apply(op.BitAnd, IsNaN(c.got), IsNaN(c.want)))
	}
	return same
}

func (c Closeness) mismatches() *Node { return Count(not(c.Close), nil) }

// nans returns the number of positions where either side is NaN.
func (c Closeness) nans() *Node {
	if c.finite == nil {
		return Apply(op.BitAnd, c.mismatches(), fixed(op.I64, 0)) // a bare 0 would take a pass of its own
	}
	return Count(Apply(op.BitAnd, not(c.finite), Apply(op.BitOr, IsNaN(c.got), IsNaN(c.want))), nil)
}

// maxRelative returns the largest distance / size, in which 0 / 0 is 0 and ∞ / ∞ is ∞.
func (c Closeness) maxRelative() *Node {
	largestOf := func(ratio *Node) *Node {
		if c.finite != nil {
			ratio = Where(c.finite, ratio, c.distance)
		}
		return largest(ratio, nil)
	}
	if c.hasFloat64() {
		return largestOf(Where(Cast(c.distance, op.Bool), Apply(op.Div, c.distance, c.size), float(0)))
	}
	// The addend changes no size but 0, and only that one gives a ratio above 2^300.
	most := largestOf(Apply(op.Div, c.distance, Apply(op.QuickAdd, c.size, float(0x1p-600))))
	return Where(Compare(op.Less, float(0x1p300), most), float(math.Inf(1)), most)
}

// Measures are the scalars of an ops.Report, which share one pass.
type Measures struct {
	Mismatches, NaNs, Worst *Node
	MaxAbs, MaxRel, L1, L2  *Node
}

// Measures summarises c, which must have elements.
func (c Closeness) Measures() Measures {
	m := Measures{Mismatches: c.mismatches(), NaNs: c.nans(), MaxRel: c.maxRelative()}
	if c.alikeIntegers() {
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
