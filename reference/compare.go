package reference

import (
	"math"
	"math/big"
)

// Tolerance allows |got − want| ≤ Abs + Rel × |want|. An infinity is close only to itself.
type Tolerance struct {
	Abs, Rel float64
	EqualNaN bool // whether two NaNs are close; they then count as no error
}

// A Report says how two slices differ. Errors are measured whether or not they are within tolerance.
type Report struct {
	Elements, Mismatches int
	NaNs                 int // positions where either side is NaN
	MaxAbs               float64
	MaxRel               float64 // the largest error / |want|, over non-zero errors
	L1, L2               float64
	Worst                int // position of the first largest error, or −1 if there is none
}

// IsClose sets dst to whether got is within tol of want.
func IsClose[A, B Number](dst []bool, got []A, want []B, tol Tolerance) {
	got, want = got[:len(dst)], want[:len(dst)]
	g, w := converted[float64](got), converted[float64](want)
	rel := min(tol.Rel, math.MaxFloat64) // ∞ × 0 would be NaN, and cancel Abs
	for i, err := range errorsOf(got, want, tol) {
		finite := !math.IsInf(g[i], 0) && !math.IsInf(w[i], 0)
		dst[i] = err == 0 || finite && err <= tol.Abs+float64(rel*math.Abs(w[i]))
	}
}

// Compare measures got against want.
func Compare[A, B Number](got []A, want []B, tol Tolerance) Report {
	want = want[:len(got)]
	near := make([]bool, len(got))
	IsClose(near, got, want, tol)
	errs := errorsOf(got, want, tol)
	report := Report{
		Elements:   len(got),
		Mismatches: len(got) - Count(near),
		MaxAbs:     Norm(errs, LInf),
		L1:         Norm(errs, L1),
		L2:         Norm(errs, L2),
		Worst:      -1,
	}
	if report.MaxAbs != 0 {
		report.Worst = ArgMax(errs)
	}
	g, w := converted[float64](got), converted[float64](want)
	for i, err := range errs {
		report.NaNs += bit(math.IsNaN(g[i]) || math.IsNaN(w[i]))
		if err != 0 && !math.IsInf(err, 0) {
			err /= math.Abs(w[i])
		}
		report.MaxRel = canonical(max(report.MaxRel, err))
	}
	return report
}

// errorsOf returns |got − want|, subtracted exactly and rounded once.
func errorsOf[A, B Number](got []A, want []B, tol Tolerance) []float64 {
	errs := make([]float64, len(got))
	g, w := converted[float64](got), converted[float64](want)
	for i := range errs {
		bothNaN := math.IsNaN(g[i]) && math.IsNaN(w[i])
		switch size := max(math.Abs(g[i]), math.Abs(w[i])); {
		case size >= 1<<53 && size <= math.MaxFloat64: // an integer may have been rounded
			gap, _ := new(big.Float).SetPrec(53).Sub(exactly(got[i]), exactly(want[i])).Float64()
			errs[i] = math.Abs(gap)
		case g[i] == w[i], bothNaN && tol.EqualNaN:
			errs[i] = 0
		default:
			errs[i] = math.Abs(g[i] - w[i])
		}
	}
	return errs
}

func exactly[T Number](x T) *big.Float {
	switch {
	case isFloat[T]():
		return big.NewFloat(converted[float64]([]T{x})[0])
	case isSigned[T]():
		return new(big.Float).SetInt64(converted[int64]([]T{x})[0])
	}
	return new(big.Float).SetUint64(converted[uint64]([]T{x})[0])
}
