package tests

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/reference"
)

var (
	arithmeticNorms = []ops.NormKind{ops.LInf, ops.L1, ops.L2, ops.L2Squared}
	integerNorms    = append(slices.Clone(arithmeticNorms), ops.Hamming, ops.Hamming2)
)

func TestNormsMatchTheReference(t *testing.T) {
	eachDevice(t, forNumbers(numberChecks.norms))
}

func TestNormsCarryAcrossPieces(t *testing.T) {
	eachVariant(t, forNumbers(numberChecks.norms, "uint8", "int64", "float32"), tiny, asGPU)
}

func (numberOf[T]) norms(t *testing.T, d *ops.Device) {
	const n = 20011
	a, b := ordinary[T](1, n), ordinary[T](2, n)
	x, y := upload(t, d, a), upload(t, d, b)
	kinds, expect := integerNorms, gives[float64]
	if isFloat[T]() {
		kinds, expect = arithmeticNorms, nearly
	}
	var all []expectation
	for i, k := range kinds {
		kind := reference.NormKind(k)
		all = append(all, expect(ops.Distance(x, y, k), reference.Distance(a, b, kind)).about("Distance %s", k))
		if thorough(d) || i == 1 {
			all = append(all,
				expect(ops.Norm(y, k), reference.Norm(b, kind)).about("Norm %s", k),
				expect(ops.RelativeDistance(x, y, k), reference.RelativeDistance(a, b, kind)).about("RelativeDistance %s", k))
		}
	}
	verify(t, d, all...)
}

func TestMaskedNormsCoverEveryChannel(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		pixels := ops.Of([]uint8{1, 2, 3, 100, 100, 100, 4, 0, 0}, 1, 3, 3)
		masked := ops.Where(ops.NotEqual(ops.Of([]uint8{1, 0, 255}, 1, 3, 1), 0), pixels, 0)
		verify(t, d,
			gives(ops.Norm(masked, ops.LInf), 4),
			gives(ops.Norm(masked, ops.L1), 10),
			gives(ops.Norm(masked, ops.L2Squared), 30))

		const h, w = 67, 131
		a, b, mask := noise[uint8](1, h*w*3), noise[uint8](2, h*w*3), noise[bool](3, h*w)
		keep := read(mask, layoutOf([]int{h, w, 1}, broadcast(h, w, 3)))
		on := upload(t, d, mask, h, w, 1)
		x, y := ops.Where(on, upload(t, d, a, h, w, 3), 0), ops.Where(on, upload(t, d, b, h, w, 3), 0)
		var all []expectation
		for _, k := range integerNorms {
			want := reference.Distance(reference.Select(a, keep), reference.Select(b, keep), reference.NormKind(k))
			all = append(all, gives(ops.Distance(x, y, k), want))
		}
		verify(t, d, all...)
	})
}

func TestIntegerNormsAreExactAtTheExtremes(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		const side = 4000
		bright := closeLater(t, ops.New[uint16](d, side, side))
		run(t, d, ops.Into(bright, ops.Const[uint16](65535)))
		verify(t, d, gives(ops.Norm(bright, ops.L1), 1048560000000), gives(ops.Norm(bright, ops.L2Squared), 68717379600000000))

		const n = 1<<16 + 1
		low, high := ops.Of(slices.Repeat([]int64{math.MinInt64}, n)), ops.Of(slices.Repeat([]int64{math.MaxInt64}, n))
		verify(t, d,
			gives(ops.Distance(low, high, ops.LInf), 1<<64-1),
			gives(ops.Distance(low, high, ops.L1), n*(1<<64-1)),
			gives(ops.Distance(low, high, ops.L2Squared), n*(1<<64-1)*(1<<64-1)))
	})
}

func TestRelativeDistanceFromZeroIsFinite(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		zeros := ops.Of([]uint8{0, 0})
		verify(t, d, gives(ops.RelativeDistance(ops.Of([]uint8{1, 0}), zeros, ops.L1), 0x1p52))
		verify(t, d, gives(ops.RelativeDistance(ops.Of([]uint8{0, 0}), zeros, ops.L1), 0))
	})
}

// checkFloatNorms checks the distance between each pair of rows.
func checkFloatNorms[T float32 | float64](t *testing.T, d *ops.Device, pairs ...[2][3]T) {
	for _, pair := range pairs {
		a, b := pair[0][:], pair[1][:]
		var all []expectation
		for _, k := range arithmeticNorms {
			want := reference.Distance(a, b, reference.NormKind(k))
			all = append(all, nearly(ops.Distance(ops.Of(a), ops.Of(b), k), want).about("%s of %v", k, pair))
		}
		verify(t, d, all...)
	}
}

func TestFloatNormsKeepTheirRangeAndTheirNaNs(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		checkFloatNorms(t, d,
			[2][3]float32{{16777216}, {-1}},
			[2][3]float32{{3e38}, {-3e38}},
			[2][3]float32{{1e-45, 3e-45}},
			[2][3]float32{{1, float32(nan), 5}})
		checkFloatNorms(t, d,
			[2][3]float64{{3e300, -4e300, 1}},
			[2][3]float64{{3e-300, 4e-300}},
			[2][3]float64{{3 * 0x1p-1074, 4 * 0x1p-1074}},
			[2][3]float64{{0x1p481, 0x1p479, 0x1p-600}},
			[2][3]float64{{0x1p-499, 0x1p-501}},
			[2][3]float64{{1, -inf, 2}},
			[2][3]float64{{1, inf, 2}, {0, inf, 0}},
			[2][3]float64{{inf, 5, nan}})
	})
}

func TestEmptyInputsSumToZero(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		none, noRows := ops.Of([]float32{}), closeLater(t, ops.New[int16](d, 3, 0))
		for _, k := range arithmeticNorms {
			verify(t, d, gives(ops.Norm(none, k), 0), gives(ops.Distance(noRows, noRows, k, 1), 0, 0, 0))
		}
		positive := ops.Greater(none, 0)
		verify(t, d,
			gives(ops.Sum[float32](none), 0), gives(ops.Count(positive), 0),
			gives(ops.Any(positive), false), gives(ops.All(positive), true),
			gives(ops.Sum[int](noRows, 0)), gives(ops.Max(noRows, 0)), gives(ops.Add(noRows, 1)))
		for _, err := range []error{ops.Min(none).Err(), ops.Max(noRows, 1).Err(), ops.ArgMin(none).Err(), ops.ArgMax(none).Err()} {
			assert.ErrorIs(t, err, ops.ErrShape)
		}
	})
}
