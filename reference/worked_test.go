package reference

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vkops/vkops/half"
)

// The expected values here come from OpenCV, NumPy, piglit and Python's integers.

var (
	nan     = math.NaN()
	inf     = math.Inf(1)
	negZero = math.Copysign(0, -1)
)

func binary[R, T Elem](f func([]R, []T, []T), a, b []T) []R {
	dst := make([]R, len(a))
	f(dst, a, b)
	return dst
}

func digits(flags []bool) string {
	text := converted[uint8](flags)
	for i := range text {
		text[i] += '0'
	}
	return string(text)
}

func TestNormsMatchOpenCV(t *testing.T) {
	a, b := []uint8{0, 255, 10, 200}, []uint8{255, 0, 13, 196}
	for k, want := range map[NormKind]float64{
		LInf: 255, L1: 517, L2Squared: 130075, L2: 360.65911883661005, Hamming: 21, Hamming2: 11,
	} {
		assert.Equal(t, want, Distance(a, b, k), k)
	}
	for k, want := range map[NormKind]float64{LInf: 1, L1: 1.1142241379310345, L2: 1.1204592864729923} {
		assert.InEpsilon(t, want, RelativeDistance(a, b, k), 0x1p-52, k) // OpenCV's L2 is an ulp off its own formula
	}
	assert.Equal(t, 0x1p52, RelativeDistance([]uint8{1, 0}, []uint8{0, 0}, L1))
	assert.Zero(t, RelativeDistance([]uint8{0, 0}, []uint8{0, 0}, L1))
	assert.Equal(t, 65535.0, Distance([]int16{-32768}, []int16{32767}, LInf))
	assert.Equal(t, 4294836225.0, Distance([]int16{-32768}, []int16{32767}, L2Squared))
	assert.Equal(t, 128.0, Norm([]int8{-128}, LInf))
	assert.Equal(t, 8.0, Norm([]int8{-1}, Hamming))
	assert.Equal(t, 16.0, Norm([]uint8{0x03, 0x55, 0xFF, 0x06}, Hamming))
	assert.Equal(t, 11.0, Norm([]uint8{0x03, 0x55, 0xFF, 0x06}, Hamming2))
	assert.InEpsilon(t, 3.009465176277984, PSNR(a, b, 255), 1e-14)
	assert.InEpsilon(t, 48.1308036086791, PSNR([]uint8{1, 7}, []uint8{2, 6}, 255), 1e-14)
	assert.Equal(t, inf, PSNR(a, a, 255))

	bright := slices.Repeat([]uint16{65535}, 4000*4000)
	assert.Equal(t, 1048560000000.0, Norm(bright, L1))
	assert.Equal(t, 68717379600000000.0, Norm(bright, L2Squared))
}

func TestFloatNormsKeepTheirRangeAndTheirNaNs(t *testing.T) {
	assert.Equal(t, 16777217.0, Distance([]float32{16777216}, []float32{-1}, L1))
	assert.Equal(t, 2*float64(float32(3e38)), Distance([]float32{3e38}, []float32{-3e38}, LInf))
	for _, unit := range []float64{0x1p1020, 1, 0x1p-1074} {
		assert.Equal(t, 5*unit, Norm([]float64{3 * unit, -4 * unit}, L2))
	}
	for _, k := range []NormKind{L1, L2, L2Squared, LInf} {
		assert.Equal(t, inf, Norm([]float64{1, -inf, 2}, k), k)
		assert.Equal(t, math.Float64bits(nan64), math.Float64bits(Norm([]float64{1, nan, inf}, k)), k)
		assert.Zero(t, Norm([]half.Float16{}, k), k)
	}
}

func TestFloatSumsAreCompensated(t *testing.T) {
	assert.Equal(t, 2.0, Sum[float64]([]float64{1, 1e100, 1, -1e100}))
	assert.Zero(t, math.Float64bits(Sum[float64]([]float64{negZero, negZero})))
	assert.Equal(t, half.F16(3000), Sum[half.Float16](slices.Repeat([]bool{true}, 3000)))
}

func TestExtremesPutNaNFirstAndOrderZeros(t *testing.T) {
	assert.True(t, math.Signbit(Min([]float64{0, negZero, 1})))
	assert.False(t, math.Signbit(Max([]float64{negZero, 0, -1})))
	assert.Equal(t, 0, ArgMin([]float64{0, negZero}))
	assert.Equal(t, 1, ArgMin([]float64{-inf, nan, nan}))
	assert.Equal(t, 1, ArgMax([]float64{inf, -nan, nan}))
	assert.Equal(t, math.Float64bits(nan64), math.Float64bits(Max([]float64{nan})))
}

func TestComputedNaNsAreThePositiveQuietNaN(t *testing.T) {
	odd, one := []float32{math.Float32frombits(0xFF80_0001)}, []float32{1}
	for _, f := range []func(dst, a, b []float32){
		Add[float32], Sub[float32], Mul[float32], Div[float32], AbsDiff[float32], Minimum[float32], Maximum[float32],
		func(dst, a, _ []float32) { Abs(dst, a) },
		func(dst, a, _ []float32) { Sqrt(dst, a) },
		func(dst, a, b []float32) { Clamp(dst, a, b, b) },
		func(dst, a, _ []float32) { Cast(dst, converted[half.BFloat16](a)) },
	} {
		assert.Equal(t, []uint32{0x7FC0_0000}, reinterpret[uint32](binary(f, odd, one)))
	}
	assert.Equal(t, []uint64{0x7FF8 << 48}, reinterpret[uint64](converted[float64](odd)))
	assert.Equal(t, []int32{0}, converted[int32](odd))
	assert.Equal(t, []bool{true}, converted[bool](odd))
	Where(one, []bool{true}, odd, one)
	assert.Equal(t, []uint32{0xFF80_0001}, reinterpret[uint32](one), "a copy keeps its payload")
}

func TestAbsDiffMatchesACL(t *testing.T) {
	assert.Equal(t, []uint8{255}, binary(AbsDiff, []uint8{0}, []uint8{255}))
	assert.Equal(t, []int8{127, 127, 127, 126}, binary(AbsDiff, []int8{-128, -128, -127, -128}, []int8{127, 0, 0, -2}))
	assert.Equal(t, []int16{32767, 32767, 32766, 32767, 256, 300},
		binary(AbsDiff, []int16{-32768, -32768, -32768, 255, 255, 200}, []int16{32767, 0, -2, -32768, -1, -100}))
}

// sixWays returns, for one pair, the results of ==, !=, >, >=, < and <=.
func sixWays[T Number](a, b T) (results string) {
	for _, f := range []Predicate[T]{Equal[T], NotEqual[T], Greater[T], GreaterEqual[T], Less[T], LessEqual[T]} {
		results += digits(binary(f, []T{a}, []T{b}))
	}
	return results
}

func TestComparisonsFollowIEEE(t *testing.T) {
	assert.Equal(t, "010000", sixWays(nan, nan))
	assert.Equal(t, "010000", sixWays(half.F16From64(nan), half.F16From64(nan)))
	assert.Equal(t, "100101", sixWays(0, negZero))
	assert.Equal(t, "100101", sixWays(half.BF16(0), half.BF16From64(negZero)))
	assert.Equal(t, "100101", sixWays(inf, inf))
	assert.Equal(t, "011100", sixWays[float32](1e-45, 0))
}

func TestQuantizedValuesCompareInFloat32(t *testing.T) {
	var bytes [256]uint8
	for i := range bytes {
		bytes[i] = uint8(i)
	}
	var left, right [256]float32
	Dequantize(left[:], bytes[:], 5.0/255, 20)
	Dequantize(right[:], bytes[:], 2.0/255, 10)
	counts := map[string]int{}
	for _, a := range left {
		for _, b := range right {
			counts[sixWays(a, b)]++
		}
	}
	assert.Equal(t, map[string]int{"100101": 36, "011100": 48230, "010011": 17270}, counts)
	assert.Equal(t, []uint32{0x3D20A0A1, 0x3D20A0A1, 0x3E48C8C9, 0x3E48C8CA},
		reinterpret[uint32]([]float32{left[22], right[15], left[30], right[35]}))
}

func TestQuantizeRoundsBeforeItAddsZero(t *testing.T) {
	got := make([]int8, 6)
	Quantize(got, converted[float32]([]float64{1, 3, 1000, -inf, nan, -5}), 2, 3)
	assert.Equal(t, []int8{3, 5, 127, -128, 3, 1}, got)
}

func TestFlagsMatchRocPRIM(t *testing.T) {
	x := []float64{3, 3, 5, 2, 2, 7}
	for _, c := range []struct {
		x                      []float64
		p                      Predicate[float64]
		predecessor, successor *float64
		heads, tails           string
	}{
		{x, Less[float64], nil, nil, "100100", "001001"},
		{x, Greater[float64], nil, nil, "101001", "010011"},
		{x, Equal[float64], nil, nil, "110010", "100101"},
		{x, NotEqual[float64], nil, nil, "101101", "011011"},
		{x, NotEqual[float64], new(3.0), new(7.0), "001101", "011010"},
		{x, Less[float64], new(9.0), new(9.0), "100100", "001000"},
		{[]float64{nan, nan, 0, negZero}, NotEqual[float64], nil, nil, "1110", "1101"},
		{[]float64{nan, nan, 0, negZero}, Equal[float64], nil, nil, "1001", "0011"},
		{nil, Equal[float64], nil, nil, "", ""},
	} {
		flags := make([]bool, len(c.x))
		FlagHeads(flags, c.x, c.predecessor, c.p)
		assert.Equal(t, c.heads, digits(flags))
		FlagTails(flags, c.x, c.successor, c.p)
		assert.Equal(t, c.tails, digits(flags))
	}
}

func TestNeighboursWorkInPlace(t *testing.T) {
	x := []int{3, 3, 5, 2, 2, 7}
	AdjacentDifference(x, x)
	assert.Equal(t, []int{3, 0, 2, -3, 0, 5}, x)
	Shift(x, x, 2, 9)
	assert.Equal(t, []int{9, 9, 3, 0, 2, -3}, x)
	Shift(x, x, -3, 8)
	assert.Equal(t, []int{0, 2, -3, 8, 8, 8}, x)
	Shift(x, x, math.MinInt, 1)
	assert.Equal(t, []int{1, 1, 1, 1, 1, 1}, x)
}

func checkMadSat[T Integer](t *testing.T, cases ...[4]T) {
	lo, hi := limits[T]()
	cases = append(cases, [4]T{hi, 1, 1, hi}, [4]T{hi, 2, 2, hi}, [4]T{hi, hi, hi, hi})
	if minusOne := ^T(0); signed[T]() {
		cases = append(cases, [4]T{minusOne, lo, lo, 0}, [4]T{lo, 2, 2, lo}, [4]T{lo, 1, minusOne, lo},
			[4]T{lo, hi, hi, lo}, [4]T{lo, lo, lo, hi}, [4]T{1, minusOne, minusOne, 2 * minusOne})
	}
	for _, c := range cases {
		var got [1]T
		MadSat(got[:], c[:], c[1:], c[2:])
		assert.Equal(t, c[3], got[0], "%v", c)
	}
}

func TestMadSatClampsOnce(t *testing.T) {
	checkMadSat[int8](t)
	checkMadSat(t, [4]uint8{16, 16, 0, 255})
	checkMadSat(t, [4]int16{200, 200, -10000, 30000}, [4]int16{181, 181, 7, 32767}, [4]int16{17767, 9158, -26519, 32767})
	checkMadSat(t, [4]uint16{50000, 50000, 0, 65535})
	checkMadSat(t, [4]int32{46341, 46341, -5000, 2147483281}, [4]int32{65536, -49152, 2147483647, -1073741825})
	checkMadSat(t, [4]uint32{65535, 65537, 1, 4294967295}, [4]uint32{65536, 65536, 0, 4294967295})
	checkMadSat(t, [4]int64{1 << 62, 2, 0, 1<<63 - 1}, [4]int64{1 << 62, 2, -2, 1<<63 - 2})
	checkMadSat[uint64](t)
}

func TestIntegerBuiltInsMatchOpenCL(t *testing.T) {
	assert.Equal(t, []int8{127}, binary(AddSat, []int8{127}, []int8{1}))
	assert.Equal(t, []int8{127}, binary(SubSat, []int8{0}, []int8{-128}))
	assert.Equal(t, []uint16{65535}, binary(Gap[uint16], []int16{-32768}, []int16{32767}))
	assert.Equal(t, []uint8{2, 4, 0, 255, 0}, converted[uint8]([]float64{2.5, 3.5, -1.5, inf, nan}))
	assert.Equal(t, []int32{math.MaxInt32}, converted[int32]([]float32{1 << 31}))
	x := []int8{-1, 5}
	OnesCount(x, x)
	assert.Equal(t, []int8{8, 2}, x)
}

func TestCompareMeasuresEveryError(t *testing.T) {
	assert.Equal(t,
		Report{Elements: 3, Mismatches: 1, MaxAbs: 4, MaxRel: 0.6, L1: 7, L2: 5, Worst: 1},
		Compare([]uint8{2, 200, 0}, []int16{5, 196, 0}, Tolerance{Rel: 0.1}))
	assert.Equal(t,
		Report{Elements: 2, NaNs: 1, Worst: -1},
		Compare([]float64{nan, inf}, []float64{nan, inf}, Tolerance{EqualNaN: true}))
	assert.Equal(t, 1.0, Compare([]int64{1 << 60}, []uint64{1<<60 + 1}, Tolerance{}).MaxAbs)
	assert.Equal(t, 0x1.8p64, Compare([]int64{math.MinInt64}, []uint64{math.MaxUint64}, Tolerance{}).MaxAbs)
	assert.Equal(t, 2, Compare([]float64{1, inf}, []float64{inf, 1}, Tolerance{Abs: inf, Rel: 1}).Mismatches)
}

func TestSelectionKeepsOrder(t *testing.T) {
	keep := []bool{true, false, true}
	assert.Equal(t, []int{7, 9}, Select([]int{7, 8, 9}, keep))
	assert.Equal(t, []int{0, 2}, Indexes(keep))

	values, lengths := Runs([]float64{1, 1, nan, nan, negZero, 0})
	assert.Equal(t, []int{2, 1, 1, 2}, lengths)
	assert.True(t, math.Signbit(values[3]))

	got := []int{0, 0}
	assert.True(t, Gather(got, []int{7, 8, 9}, []int8{2, 0}))
	assert.False(t, Gather(got, []int{7, 8, 9}, []int8{1, -1}))
	assert.False(t, Gather(got, []int{7, 8, 9}, []int8{1, 3}))
	assert.Equal(t, []int{9, 7}, got)
}
