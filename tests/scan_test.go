package tests

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/internal/engine"
	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/reference"
)

// Scans work in tiles whose size is a power of two between these.
const minTile, maxTile = 512, 8192

// several is a length that spans several tiles and ends in a partial one.
const several = 4*maxTile + 37

// eachScan is eachLimit, and also makes every tile recompute its predecessor instead of waiting for it.
func eachScan(t *testing.T, test func(t *testing.T, d *ops.Device)) {
	t.Helper()
	eachVariant(t, test, asIs, tiny, asGPU, variant{"fallback", engine.Options{ForceFallback: true}})
}

// tileEdges returns the numbers on and next to each possible end of the first two tiles.
func tileEdges() (edges []int) {
	for tile := minTile; tile <= 2*maxTile; tile *= 2 {
		edges = append(edges, tile-1, tile, tile+1)
	}
	return edges
}

func TestCumSumWorksOnEveryType(t *testing.T) {
	eachDevice(t, forNumbers(numberChecks.cumSums, "int8", "uint64", "Float16"))
}

func (numberOf[T]) cumSums(t *testing.T, d *ops.Device) {
	data := ordinary[T](1, several)
	x := upload(t, d, data)
	if isFloat[T]() || thorough(d) {
		verify(t, d, floatCumSum(x, data, several))
	}
	if !isFloat[T]() {
		verify(t, d, gives(ops.CumSum[int64](x), mapped(reference.CumSum[int64, T], data)...))
		verify(t, d, gives(ops.CumSum[T](x), mapped(reference.CumSum[T, T], data)...))
	}
}

func floatCumSum[T reference.Number](x ops.Tensor[T], data []T, n int) expectation {
	magnitudes := byRow(mapped(reference.Abs[float64], converted[float64](data)), n, reference.CumSum[float64, float64])
	return within(ops.CumSum[float64](x), byRow(data, n, reference.CumSum[float64, T]), magnitudes)
}

func TestCumSumCrossesEachTileEdge(t *testing.T) {
	eachScan(t, func(t *testing.T, d *ops.Device) {
		for _, n := range append(tileEdges(), 0, 1, 2, 20*maxTile+1) {
			data := noise[int32](n, n)
			verify(t, d, gives(ops.CumSum[int32](upload(t, d, data)), mapped(reference.CumSum[int32, int32], data)...))
		}
	})
}

func TestCumSumRestartsAtEachRow(t *testing.T) {
	eachScan(t, func(t *testing.T, d *ops.Device) {
		for _, n := range affordable(d, 4, []int{3, 100, 2048, maxTile + 1001, 1, 2, 16, 513, maxTile}) {
			rows := several/n + 1
			data := noise[bool](n, rows*n)
			want := byRow(data, n, reference.CumSum[int, bool])
			verify(t, d, gives(ops.CumSum[int](ops.Of(data, rows, n)), want...).about("rows of %d", n))
		}
	})
}

func TestCumSumReadsAndWritesViews(t *testing.T) {
	shape := []int{301, 77}
	data, guard := noise[uint8](1, product(shape)), noise[uint16](2, product(shape))
	columns := layoutOf(shape, slice(0, 1, 300), transpose(1, 0))
	want := written(guard, columns, byRow(read(data, columns), 299, reference.CumSum[uint16, uint8]))
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		dst := upload(t, d, guard, shape...)
		run(t, d, ops.Into(dst.Slice(0, 1, 300).Transpose(), ops.CumSum[uint16](upload(t, d, data, shape...).Slice(0, 1, 300).Transpose())))
		verify(t, d, gives(dst, want...))
	})
}

func TestFloatCumSumIsAccurateAndRepeatable(t *testing.T) {
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		terms := converted[float64](lopsided(1, 20000))
		verify(t, d, floatCumSum(upload(t, d, terms, 1, len(terms)), terms, len(terms)))

		// A NaN or a huge term must stay out of the sums before it, and out of the next row.
		const n = maxTile + 37
		data := ordinary[float64](1, 3*n)
		data[n/2], data[n+n/2] = math.NaN(), 1e300
		x := upload(t, d, data, 3, n)
		verify(t, d, floatCumSum(x, data, n))
		require.NoError(t, mismatch(download(t, d, ops.CumSum[float64](x)), download(t, d, ops.CumSum[float64](x))))
	})
}

func TestScansFuseTheirInputs(t *testing.T) {
	eachVariant(t, func(t *testing.T, d *ops.Device) {
		a, b := closeLater(t, ops.New[uint8](d, several)), closeLater(t, ops.New[uint8](d, several))
		changed := ops.Greater(ops.AbsDiff(a, b), 25)
		values, lengths := ops.Runs(a)
		var (
			numbers []int
			samples []uint8
		)
		assert.Len(t, kernels(t, d, ops.Into(&numbers, ops.CumSum[int](changed))), 1, "CumSum")
		assert.Len(t, kernels(t, d, ops.Into(&numbers, ops.Indexes(changed))), 1, "Indexes")
		assert.Len(t, kernels(t, d, ops.Into(&samples, ops.Select(a, changed))), 1, "Select")
		assert.Len(t, kernels(t, d, ops.Into(&samples, values), ops.Into(&numbers, lengths)), 1, "Runs")
	}, asIs)
}
