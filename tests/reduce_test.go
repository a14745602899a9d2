package tests

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/reference"
)

func l1[T reference.Number](x []T) float64 { return reference.Norm(x, reference.L1) }

func TestReductionsWorkOnEveryType(t *testing.T) {
	eachDevice(t, forNumbers(numberChecks.reductions, "int8", "uint32", "int64", "Float16", "float32", "float64"))
}

func (numberOf[T]) reductions(t *testing.T, d *ops.Device) {
	shape := []int{7, 1201}
	for _, axes := range affordable(d, 1, [][]int{{1}, {0}, nil}) {
		data := ordinary[T](1, product(shape))
		// Row 0 has ties, and row 1 has NaNs if T does.
		copy(data, below[T](2, shape[1], 4))
		copy(data[shape[1]+500:], converted[T]([]float64{math.Inf(1), math.NaN(), math.Inf(-1), math.NaN()}))
		x := upload(t, d, data, shape...)
		all := []expectation{
			gives(ops.Min(x, axes...), reduced(data, shape, axes, reference.Min[T])...).about("Min"),
			gives(ops.Max(x, axes...), reduced(data, shape, axes, reference.Max[T])...).about("Max"),
			gives(ops.ArgMin(x, axes...), reduced(data, shape, axes, reference.ArgMin[T])...).about("ArgMin"),
			gives(ops.ArgMax(x, axes...), reduced(data, shape, axes, reference.ArgMax[T])...).about("ArgMax"),
			within(ops.Sum[float64](x, axes...), reduced(data, shape, axes, reference.Sum[float64, T]), reduced(data, shape, axes, l1[T])),
		}
		if !isFloat[T]() {
			all = append(all,
				gives(ops.Sum[int8](x, axes...), reduced(data, shape, axes, reference.Sum[int8, T])...),
				gives(ops.Sum[uint64](x, axes...), reduced(data, shape, axes, reference.Sum[uint64, T])...))
		}
		verify(t, d, all...)
	}
}

func TestReductionsWorkAlongAnyAxes(t *testing.T) {
	cases := []struct {
		name        string
		shape, axes []int
		views       []view
	}{
		{"per frame", []int{5, 61, 67}, []int{1, 2}, nil},
		{"per channel of 3", []int{61, 67, 3}, []int{0, 1}, nil},
		{"per pixel of 3", []int{61, 67, 3}, []int{-1}, nil},
		{"a long middle axis", []int{3, 701, 13}, []int{1}, nil},
		{"a short first axis", []int{2, 9001}, []int{0}, nil},
		{"a region of each frame", []int{4, 61, 67}, []int{2, 1}, []view{slice(1, 3, 50), slice(2, 5, 66)}},
		{"the outer axes, transposed", []int{23, 5, 41}, []int{0, 2}, []view{transpose(2, 1, 0)}},
		{"per pixel of 4", []int{61, 67, 4}, []int{2}, nil},
		{"per channel of 4", []int{61, 67, 4}, []int{0, 1}, nil},
		{"a long first axis", []int{3001, 64}, []int{0}, nil},
		{"a short middle axis", []int{301, 2, 33}, []int{1}, nil},
		{"long rows", []int{2, 70001}, []int{1}, nil},
		{"many rows", []int{3001, 37}, []int{1}, nil},
		{"an axis of 1", []int{50, 1, 7}, []int{1}, nil},
		{"every axis by name", []int{5, 6, 7}, []int{2, 0, 1}, nil},
		{"a stride", []int{40, 301}, []int{1}, []view{stride(1, 3), stride(0, 2)}},
		{"a broadcast axis", []int{1, 33}, []int{0}, []view{broadcast(700, 33)}},
		{"alternate axes of 8", []int{2, 3, 2, 3, 2, 3, 2, 5}, []int{0, 2, 4, 6}, nil},
	}
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		for _, c := range affordable(d, 8, cases) {
			stored, l := noise[uint8](1, product(c.shape)), layoutOf(c.shape, c.views...)
			x, data := viewed(upload(t, d, stored, c.shape...), c.views...), read(stored, l)
			verify(t, d,
				gives(ops.Sum[int](x, c.axes...), reduced(data, l.shape, c.axes, reference.Sum[int, uint8])...).about("Sum %s", c.name),
				gives(ops.ArgMax(x, c.axes...), reduced(data, l.shape, c.axes, reference.ArgMax[uint8])...).about("ArgMax %s", c.name))
		}
	})
}

func TestReducedAxesAreDropped(t *testing.T) {
	x := ops.Of(make([]uint8, 24), 2, 3, 4)
	assert.Equal(t, []int{3}, ops.Max(x, 0, -1).Shape())
	assert.Equal(t, []int{2, 4}, ops.Norm(x, ops.L1, 1).Shape())
	assert.Empty(t, ops.Sum[int](x).Shape())
}

func TestReductionsWriteIntoViews(t *testing.T) {
	shape := []int{101, 37}
	data, guard := noise[uint8](1, product(shape)), noise[uint8](2, 3*shape[0])
	want := written(guard, layoutOf([]int{shape[0], 3}, index(1, 1)), reduced(data, shape, []int{1}, reference.Min[uint8]))
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		dst := upload(t, d, guard, shape[0], 3)
		run(t, d, ops.Into(dst.Index(1, 1), ops.Min(ops.Of(data, shape...), 1)))
		verify(t, d, gives(dst, want...))
	})
}

func TestBoolsAreCounted(t *testing.T) {
	const n = 3001
	flags := slices.Concat(make([]bool, n), slices.Repeat([]bool{true}, n), make([]bool, n))
	flags[3*n-1] = true
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		x := ops.Of(flags, 3, n)
		verify(t, d,
			gives(ops.Count(x, 1), 0, n, 1), gives(ops.Sum[uint8](x, 1), 0, n%256, 1),
			gives(ops.Any(x, 1), false, true, true), gives(ops.All(x, 1), false, true, false))
	})
}

func TestBoundsHoldEveryTrueElement(t *testing.T) {
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		var flags [5][61][67]bool
		check := func(wantLo, wantHi []int) {
			var flat []bool
			for _, frame := range flags {
				for _, row := range frame {
					flat = append(flat, row[:]...)
				}
			}
			lo, hi := ops.Bounds(ops.Of(flat, 5, 61, 67))
			verify(t, d, gives(lo, wantLo...), gives(hi, wantHi...))
		}
		check([]int{0, 0, 0}, []int{0, 0, 0})
		flags[3][7][66] = true
		check([]int{3, 7, 66}, []int{4, 8, 67})
		flags[0][60][9] = true
		check([]int{0, 7, 9}, []int{4, 61, 67})
	})
}

func TestExtremesOrderZerosButPositionsTie(t *testing.T) {
	negative := float32(math.Copysign(0, -1))
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		x := ops.Of([]float32{0, negative, negative, 0, negative, negative}, 3, 2)
		verify(t, d,
			gives(ops.Min(x, 1), negative, negative, negative), gives(ops.Max(x, 1), 0, 0, negative),
			gives(ops.ArgMin(x, 1), 0, 0, 0), gives(ops.ArgMax(x, 1), 0, 0, 0), gives(ops.Sum[float32](x, 1), 0, 0, 0))
	})
}

// lopsided returns n terms that a float64 cannot add one by one: after the first few ones, each is lost.
func lopsided(ones, n int) []float32 {
	data := slices.Repeat([]float32{0x1p-53}, n)
	copy(data, slices.Repeat([]float32{1}, ones))
	return data
}

func TestFloatSumsAreAccurate(t *testing.T) {
	const rows, columns = 30000, 8
	data := lopsided(columns, rows*columns)
	column := slices.Repeat([]float64{reference.Sum[float64](lopsided(1, rows))}, columns)
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		x := upload(t, d, data, rows, columns)
		verify(t, d, nearly(ops.Sum[float64](x), reference.Sum[float64](data)).about("all"))
		verify(t, d, nearly(ops.Sum[float64](x, 0), column...).about("columns"))
	})
}

func TestFloatSumsAreRepeatable(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		sum := ops.Sum[float64](upload(t, d, ordinary[float64](1, 1<<17)))
		first := download(t, d, sum)
		for range 3 {
			require.NoError(t, mismatch(download(t, d, sum), first))
		}
	})
}

func TestFloatSumsRoundOnlyAtTheEnd(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		ones := ops.Of(slices.Repeat([]ops.Float16{ops.F16(1)}, 5000))
		verify(t, d, gives(ops.Sum[ops.Float16](ones), ops.F16(5000)))
	})
}
