package reference

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/half"
)

func bigOf[T Integer](x T) *big.Int {
	if signed[T]() {
		return big.NewInt(int64(x))
	}
	return new(big.Int).SetUint64(uint64(x))
}

func saturated[T Integer](x *big.Int) T {
	lo, hi := limits[T]()
	switch {
	case x.Cmp(bigOf(lo)) < 0:
		return lo
	case x.Cmp(bigOf(hi)) > 0:
		return hi
	}
	return wrapped[T](x)
}

func wrapped[T Integer](x *big.Int) T {
	return T(new(big.Int).And(x, bigOf(uint64(math.MaxUint64))).Uint64())
}

func nearest(x *big.Int) float64 {
	rounded, _ := x.Float64()
	return rounded
}

// integerSample returns limits, near-ties for every float format, and numbers of every length.
func integerSample[T Integer](seed uint64) []T {
	random := rand.New(rand.NewPCG(seed, 0))
	lo, hi := limits[T]()
	x := make([]T, 4000)
	for i := range x {
		top := uint64(1) << random.IntN(width[T]())
		tie := top | top>>[]int{8, 11, 24, 53}[random.IntN(4)]
		choices := []T{lo, hi, 0, T(tie), T(-tie), T(random.Uint64()) >> random.IntN(width[T]())}
		x[i] = choices[min(random.IntN(8), 5)] + T(random.IntN(3)-1)
	}
	return x
}

func checkIntegers[T Integer](t *testing.T) {
	a, b, c := integerSample[T](1), integerSample[T](2), integerSample[T](3)
	check := func(name string, f func(dst, a, b []T), want func(z, a, b, c *big.Int) T) {
		got := make([]T, len(a))
		f(got, a, b)
		for i := range got {
			if want := want(new(big.Int), bigOf(a[i]), bigOf(b[i]), bigOf(c[i])); got[i] != want {
				t.Fatalf("%s[%T](%v, %v, %v) = %v, want %v", name, want, a[i], b[i], c[i], got[i], want)
			}
		}
	}
	count := func(b *big.Int) uint { return uint(min(wrapped[uint64](b), 200)) }
	check("Add", Add, func(z, a, b, _ *big.Int) T { return wrapped[T](z.Add(a, b)) })
	check("Sub", Sub, func(z, a, b, _ *big.Int) T { return wrapped[T](z.Sub(a, b)) })
	check("Mul", Mul, func(z, a, b, _ *big.Int) T { return wrapped[T](z.Mul(a, b)) })
	check("AddSat", AddSat, func(z, a, b, _ *big.Int) T { return saturated[T](z.Add(a, b)) })
	check("SubSat", SubSat, func(z, a, b, _ *big.Int) T { return saturated[T](z.Sub(a, b)) })
	check("AbsDiff", AbsDiff, func(z, a, b, _ *big.Int) T { return saturated[T](z.Abs(z.Sub(a, b))) })
	check("Lsh", Lsh, func(z, a, b, _ *big.Int) T { return wrapped[T](z.Lsh(a, count(b))) })
	check("Rsh", Rsh, func(z, a, b, _ *big.Int) T { return wrapped[T](z.Rsh(a, count(b))) })
	check("Minimum", Minimum, func(_, a, b, _ *big.Int) T { return min(wrapped[T](a), wrapped[T](b)) })
	check("Maximum", Maximum, func(_, a, b, _ *big.Int) T { return max(wrapped[T](a), wrapped[T](b)) })
	check("Abs", func(dst, a, _ []T) { Abs(dst, a) },
		func(z, a, _, _ *big.Int) T { return saturated[T](z.Abs(a)) })
	check("MadSat", func(dst, a, b []T) { MadSat(dst, a, b, c) },
		func(z, a, b, c *big.Int) T { return saturated[T](z.Add(z.Mul(a, b), c)) })

	var total, l1, squares, largest big.Int
	for i := range a {
		gap := new(big.Int).Sub(bigOf(a[i]), bigOf(b[i]))
		l1.Add(&l1, gap.Abs(gap))
		if gap.Cmp(&largest) > 0 {
			largest.Set(gap)
		}
		squares.Add(&squares, gap.Mul(gap, gap))
		total.Add(&total, bigOf(a[i]))
	}
	assert.Equal(t, nearest(&largest), Distance(a, b, LInf))
	assert.Equal(t, nearest(&l1), Distance(a, b, L1))
	assert.Equal(t, nearest(&squares), Distance(a, b, L2Squared))
	assert.Equal(t, wrapped[int16](&total), Sum[int16](a))
	assert.Equal(t, wrapped[uint64](&total), Sum[uint64](a))
	assert.Equal(t, slices.Index(a, slices.Min(a)), ArgMin(a))
	assert.Equal(t, slices.Index(a, slices.Max(a)), ArgMax(a))

	exact := make([]*big.Float, len(a))
	for i, v := range a {
		exact[i] = new(big.Float).SetInt(bigOf(v))
	}
	checkCasts(t, a, exact)
}

func TestIntegersAgreeWithBigIntegers(t *testing.T) {
	for _, check := range []func(*testing.T){
		checkIntegers[int8], checkIntegers[int16], checkIntegers[int32], checkIntegers[int64], checkIntegers[int],
		checkIntegers[uint8], checkIntegers[uint16], checkIntegers[uint32], checkIntegers[uint64], checkIntegers[uint],
	} {
		check(t)
	}
}

// toMultiple rounds x to a multiple of 2^exponent, ties to even, and returns the multiplier.
func toMultiple(x *big.Float, exponent int) *big.Int {
	// Adding a huge even number makes big.Float's own rounding fall on the units digit.
	const precision = 4000
	huge := new(big.Float).SetMantExp(big.NewFloat(1.5), precision-1)
	sum := new(big.Float).SetPrec(precision).Add(new(big.Float).SetMantExp(x, -exponent), huge)
	multiplier, _ := sum.Sub(sum, huge).Int(nil)
	return multiplier
}

// rounded returns the T nearest to x.
func rounded[T Float](x *big.Float) float64 {
	_, inf, _ := layout[T]()
	fraction := bigOf(inf).TrailingZeroBits()
	bias := int(inf >> fraction / 2)
	unit := max(x.MantExp(nil)-1, 1-bias) - int(fraction)
	size := math.Abs(math.Ldexp(nearest(toMultiple(x, unit)), unit))
	if size >= math.Ldexp(1, bias+1) {
		size = math.Inf(1)
	}
	if x.Signbit() {
		return -size
	}
	return size
}

func checkRounded[T Float](t *testing.T, name string, got []T, exact []*big.Float) {
	for i, v := range converted[float64](got) {
		if want := rounded[T](exact[i]); math.Float64bits(v) != math.Float64bits(want) {
			t.Fatalf("%s: %v as %T is %v, want %v", name, exact[i], got[i], v, want)
		}
	}
}

func checkSaturated[R Integer](t *testing.T, got []R, exact []*big.Float) {
	for i, v := range got {
		if want := saturated[R](toMultiple(exact[i], 0)); v != want {
			t.Fatalf("%v as %T is %v, want %v", exact[i], v, v, want)
		}
	}
}

func checkCasts[T Number](t *testing.T, x []T, exact []*big.Float) {
	name := fmt.Sprintf("Cast from %T", x[0])
	checkRounded(t, name, converted[half.Float16](x), exact)
	checkRounded(t, name, converted[half.BFloat16](x), exact)
	checkRounded(t, name, converted[float32](x), exact)
	checkRounded(t, name, converted[float64](x), exact)
	checkSaturated(t, converted[int8](x), exact)
	checkSaturated(t, converted[uint16](x), exact)
	checkSaturated(t, converted[int32](x), exact)
	checkSaturated(t, converted[int64](x), exact)
	checkSaturated(t, converted[uint64](x), exact)
}

// floatSample returns finite, non-zero numbers: half of any size, half near 1.
func floatSample[T Float, U Unsigned](seed uint64) (x []T, exact []*big.Float) {
	random := rand.New(rand.NewPCG(seed, 0))
	sign, inf, _ := layout[T]()
	raw := make([]U, 4000)
	for i := range raw {
		size := 1 + random.Uint64N(inf-1)
		if i%2 == 0 {
			size = inf/2 + random.Uint64N(8*(inf&-inf))
		}
		raw[i] = U(size | sign&random.Uint64())
	}
	x = reinterpret[T](raw)
	for _, v := range converted[float64](x) {
		exact = append(exact, big.NewFloat(v))
	}
	return x, exact
}

func checkFloats[T Float, U Unsigned](t *testing.T) {
	a, exactA := floatSample[T, U](1)
	b, exactB := floatSample[T, U](2)
	check := func(name string, f func(dst, a, b []T), want func(z, a, b *big.Float) *big.Float) {
		got, exact := slices.Clone(a), make([]*big.Float, len(a))
		f(got, got, b)
		for i := range exact {
			exact[i] = want(new(big.Float).SetPrec(2200), exactA[i], exactB[i])
		}
		checkRounded(t, name, got, exact)
	}
	check("Add", Add, (*big.Float).Add)
	check("Sub", Sub, (*big.Float).Sub)
	check("Mul", Mul, (*big.Float).Mul)
	check("Div", Div, (*big.Float).Quo)
	check("AbsDiff", AbsDiff, func(z, a, b *big.Float) *big.Float { return z.Abs(z.Sub(a, b)) })
	check("Sqrt", func(dst, a, _ []T) { Abs(dst, a); Sqrt(dst, dst) },
		func(z, a, _ *big.Float) *big.Float { return z.Sqrt(z.Abs(a)) })
	checkCasts(t, a, exactA)

	ranks, restored := make([]U, len(a)), make([]T, len(a))
	Rank(ranks, a)
	for i := 1; i < len(a); i++ {
		require.Equal(t, exactA[i].Cmp(exactA[i-1]) < 0, ranks[i] < ranks[i-1])
	}
	Unrank(restored, ranks)
	assert.Equal(t, a, restored)
	RankDown(ranks, b)
	UnrankDown(restored, ranks)
	assert.Equal(t, b, restored)
}

func TestFloatsAgreeWithBigFloats(t *testing.T) {
	checkFloats[half.Float16, uint16](t)
	checkFloats[half.BFloat16, uint16](t)
	checkFloats[float32, uint32](t)
	checkFloats[float64, uint64](t)
}

func TestWideIntegersRoundOnce(t *testing.T) {
	low, middle, high := integerSample[uint64](1), integerSample[uint64](2), integerSample[uint64](3)
	for i := range low {
		exact := new(big.Int).Lsh(bigOf(high[i]), 64)
		exact.Lsh(exact.Add(exact, bigOf(middle[i])), 64).Add(exact, bigOf(low[i]))
		require.Equal(t, nearest(exact), U192{low[i], middle[i], high[i]}.float64(), "%x", exact)
	}
}
