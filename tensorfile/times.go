package tensorfile

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/vkops/vkops/ops"
)

func (t Type) isTime() bool { return t == Datetime || t == Timedelta }

// A unit is the length of one step of a time array.
type unit struct {
	length   *big.Rat // in months if calendar, else in seconds
	calendar bool
}

var baseUnits = map[string]struct {
	numerator, denominator int64
	calendar               bool
}{
	"Y": {12, 1, true}, "M": {1, 1, true},
	"W": {7 * 86400, 1, false}, "D": {86400, 1, false}, "h": {3600, 1, false}, "m": {60, 1, false},
	"s": {1, 1, false}, "ms": {1, 1e3, false}, "us": {1, 1e6, false}, "ns": {1, 1e9, false},
	"ps": {1, 1e12, false}, "fs": {1, 1e15, false}, "as": {1, 1e18, false},
}

// parseUnit parses a NumPy time unit such as "ns" or "15m".
func parseUnit(text string) (unit, bool) {
	name := strings.TrimLeft(text, "0123456789")
	base, ok := baseUnits[name]
	count := int64(1)
	if name != text {
		var err error
		count, err = strconv.ParseInt(strings.TrimSuffix(text, name), 10, 32)
		ok = ok && err == nil && count > 0
	}
	if !ok {
		return unit{}, false
	}
	return unit{big.NewRat(count*base.numerator, base.denominator), base.calendar}, true
}

// A timeScale brings two arrays of times to one unit.
type timeScale struct {
	arrays  [2]*Array
	factors [2]int64
}

// newTimeScale returns nil if neither array holds times.
// An int64 array, or times with no unit, count in the other array's unit.
func newTimeScale(got, want *Array) (*timeScale, error) {
	if !got.Type.isTime() && !want.Type.isTime() {
		return nil, nil
	}
	mismatch := fmt.Sprintf("cannot compare %s with %s", got.TypeName(), want.TypeName())
	if got.Type != want.Type && got.Type != Int64 && want.Type != Int64 {
		return nil, fmt.Errorf("%s: times compare only with times of their kind, or with int64", mismatch)
	}
	scale := &timeScale{[2]*Array{got, want}, [2]int64{1, 1}}
	a, gotHasUnit := parseUnit(got.Unit)
	b, wantHasUnit := parseUnit(want.Unit)
	if !gotHasUnit || !wantHasUnit {
		return scale, nil
	}
	if a.calendar != b.calendar {
		return nil, fmt.Errorf("%s: months and years have no fixed length; save both in one unit", mismatch)
	}
	ratio := new(big.Rat).Quo(a.length, b.length)
	if !ratio.Num().IsInt64() || !ratio.Denom().IsInt64() {
		return nil, fmt.Errorf("%s: the units are too far apart", mismatch)
	}
	scale.factors = [2]int64{ratio.Num().Int64(), ratio.Denom().Int64()}
	return scale, nil
}

// compare measures two blocks of times, which it rescales in place.
func (s *timeScale) compare(ctx context.Context, c *Comparer, blocks [2]block) (ops.Report, error) {
	anyNaT := false
	for side, b := range blocks {
		times := elements[int64](b.data)
		if err := rescale(times, s.factors[side]); err != nil {
			return ops.Report{}, readError(s.arrays[side], err)
		}
		anyNaT = anyNaT || slices.Contains(times, NaT)
	}
	type counts = typed[int64, int64]
	got, want := tensorOf[int64](blocks[0]), tensorOf[int64](blocks[1])
	if !anyNaT {
		return counts{got}.compare(ctx, c, counts{want})
	}

	// No type holds both every int64 and NaN, so the times and the NaTs are compared apart.
	gotValid, wantValid := ops.NotEqual(got, int64(NaT)), ops.NotEqual(want, int64(NaT))
	valid := ops.And(gotValid, wantValid)
	values, err := counts{ops.Where(valid, got, 0)}.compare(ctx, c, counts{ops.Where(valid, want, 0)})
	if err != nil {
		return ops.Report{}, err
	}
	asNaN := func(valid ops.Tensor[bool]) operand {
		return typed[float32, float32]{ops.Where(valid, ops.Const[float32](0), math.NaN())}
	}
	missing, err := asNaN(gotValid).compare(ctx, c, asNaN(wantValid))
	missing.Elements = 0
	return merge(values, missing), err
}

func rescale(times []int64, factor int64) error {
	if factor == 1 {
		return nil
	}
	limit := math.MaxInt64 / factor
	for i, t := range times {
		switch {
		case t == NaT:
		case t > limit || t < -limit:
			return fmt.Errorf("the time %d does not fit 64 bits in the other array's unit", t)
		default:
			times[i] = t * factor
		}
	}
	return nil
}
