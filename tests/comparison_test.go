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

func equalities[T reference.Elem](x, y ops.Tensor[T], a, b []T) []expectation {
	return []expectation{
		gives(ops.Equal(x, y), zipped(reference.Equal[T], a, b)...).about("Equal"),
		gives(ops.NotEqual(x, y), zipped(reference.NotEqual[T], a, b)...).about("NotEqual"),
	}
}

// sixComparisons expects x and y to compare as a and b do.
func sixComparisons[T reference.Number](x, y ops.Tensor[T], a, b []T) []expectation {
	return append(equalities(x, y, a, b),
		gives(ops.Less(x, y), zipped(reference.Less[T], a, b)...).about("Less"),
		gives(ops.LessEqual(x, y), zipped(reference.LessEqual[T], a, b)...).about("LessEqual"),
		gives(ops.Greater(x, y), zipped(reference.Greater[T], a, b)...).about("Greater"),
		gives(ops.GreaterEqual(x, y), zipped(reference.GreaterEqual[T], a, b)...).about("GreaterEqual"))
}

// halfEqual returns two slices of random bits that agree at about half their positions.
func halfEqual[T reference.Elem](n int) (a, b []T) {
	a, b = noise[T](1, n), noise[T](2, n)
	reference.Where(b, noise[bool](3, n), a, b)
	return a, b
}

func TestComparisonsWorkOnEveryType(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		elemOf[bool]{}.equality(t, d)
		forNumbers(numberChecks.order, "int8", "Float16", "uint64")(t, d)
	})
}

func (elemOf[T]) equality(t *testing.T, d *ops.Device) {
	a, b := halfEqual[T](1001)
	verify(t, d, equalities(ops.Of(a), ops.Of(b), a, b)...)
}

func (numberOf[T]) order(t *testing.T, d *ops.Device) {
	a, b := halfEqual[T](1001)
	verify(t, d, sixComparisons(ops.Of(a), ops.Of(b), a, b)...)
}

func dequantized[Q uint8 | int8](q []Q, scale float32, zero int) []float32 {
	return mapped(func(dst []float32, q []Q) { reference.Dequantize(dst, q, scale, zero) }, q)
}

func TestQuantizedPairsCompareByValue(t *testing.T) {
	const n = 1 << 16
	left, right := make([]uint8, n), make([]uint8, n)
	for i := range n {
		left[i], right[i] = uint8(i>>8), uint8(i)
	}
	signed := mapped(reference.Wrap[int8, uint8], right)
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		x, a := ops.Quantized(ops.Of(left), 5.0/255, 20), dequantized(left, 5.0/255, 20)
		y, b := ops.Quantized(ops.Of(right), 2.0/255, 10), dequantized(right, 2.0/255, 10)
		verify(t, d, sixComparisons(x, y, a, b)...)
		verify(t, d,
			gives(ops.Count(ops.Equal(x, y)), 36),
			gives(ops.Count(ops.Greater(x, y)), 48230),
			gives(ops.Count(ops.Less(x, y)), 17270))

		// The last three scales give negative, subnormal and infinite values.
		for _, scale := range []float32{0.05, -0.02, 1e-44, 1e37} {
			x, a := ops.Quantized(ops.Of(left), scale, 128), dequantized(left, scale, 128)
			y, b := ops.Quantized(ops.Of(signed), 3*scale, -3), dequantized(signed, 3*scale, -3)
			verify(t, d, append(sixComparisons(x, y, a, b), gives(y, b...))...)
		}
	})
}

func checkQuantizedWrites[Q uint8 | int8](t *testing.T, d *ops.Device) {
	inf := math.Inf(1)
	x := converted[float32]([]float64{0.25, 0.75, -0.25, -0.75, 1.25, inf, -inf, math.NaN(), 1e-45, 3e38, -3e38})
	x = slices.Concat(x, ordinary[float32](1, 2000), noise[float32](2, 2000))
	guard := noise[Q](3, len(x)+2)
	inner := layoutOf([]int{len(guard)}, slice(0, 1, len(x)+1))
	stored := upload(t, d, guard)
	for _, c := range []struct {
		scale float32
		zero  int
	}{{0.5, 3}, {7.3, 100}, {-4, -1}, {1e-42, 0}, {1e-4, -1 << 23}} {
		want := make([]Q, len(x))
		reference.Quantize(want, x, c.scale, c.zero)
		run(t, d, ops.Into(ops.Quantized(stored, c.scale, c.zero).Slice(0, 1, len(x)+1), ops.Of(x)))
		verify(t, d, gives(stored, written(guard, inner, want)...).about("%+v", c))
	}
}

func TestQuantizedWritesRoundAndSaturate(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		checkQuantizedWrites[uint8](t, d)
		checkQuantizedWrites[int8](t, d)
	})
}

// fromACL turns a shape of the Arm Compute Library, whose first axis is innermost, into ours.
func fromACL(shape ...int) []int {
	shape = slices.Clone(shape)
	slices.Reverse(shape)
	return shape
}

// ACL's cases 1 and 2, a float32 output and mixed input types, do not compile.
func TestACLValidateCases(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		validate := func(a, b, out []int) error {
			mask := ops.Mask(ops.Equal(closeLater(t, ops.New[float32](d, a...)), closeLater(t, ops.New[float32](d, b...))))
			if err := mask.Err(); err != nil {
				return err
			}
			dst := closeLater(t, ops.New[uint8](d, out...))
			run(t, d, ops.Into(dst, mask))
			verify(t, d, gives(dst, slices.Repeat([]uint8{255}, product(out))...))
			return nil
		}
		odd, even, other := fromACL(27, 13, 2), fromACL(32, 13, 2), fromACL(48, 11, 2)
		assert.NoError(t, validate(odd, odd, odd), "case 3")
		assert.ErrorIs(t, validate(even, other, other), ops.ErrShape, "case 4")
		assert.NoError(t, validate(even, even, even), "case 5")
	})
}

// checkBroadcastMask compares tensors of the ACL shapes a and b, whose result has the shape out.
func checkBroadcastMask(t *testing.T, d *ops.Device, a, b, out []int) {
	a, b, out = fromACL(a...), fromACL(b...), fromACL(out...)
	left, right := below[float32](1, product(a), 5), below[float32](2, product(b), 5)
	got := ops.Mask(ops.Greater(ops.Of(left, a...), ops.Of(right, b...)))
	require.Equal(t, out, got.Shape())
	want := zipped(reference.Greater[float32], read(left, layoutOf(a, broadcast(out...))), read(right, layoutOf(b, broadcast(out...))))
	verify(t, d, gives(got, mapped(reference.Mask, want)...).about("%v and %v", a, b))
}

func TestACLShapes(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		for _, shape := range [][]int{
			{11, 11}, {27, 13, 7}, {31, 27, 17, 2}, {27, 13, 2, 4}, {11, 11, 3, 5}, {3, 11}, {1, 16}, {7, 7, 17, 2}, {33, 13, 2, 4},
			{582, 131, 1, 4}, {1921, 1083}, {641, 485, 2, 3}, {799, 595, 1, 4},
		} {
			checkBroadcastMask(t, d, shape, shape, shape)
		}
	})
}

func TestACLBroadcastShapes(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		for _, c := range [][3][]int{
			{{9, 9}, {9, 1, 2}, {9, 9, 2}},
			{{27, 13, 2}, {1, 13, 2}, {27, 13, 2}},
			{{128, 1, 5, 3}, {128, 64, 1, 3}, {128, 64, 5, 3}},
			{{9, 9, 3, 4}, {9, 1, 3}, {9, 9, 3, 4}},
			{{27, 13, 2, 4}, {1}, {27, 13, 2, 4}},
			{{1, 1, 1, 5}, {9, 9, 3, 5}, {9, 9, 3, 5}},
			{{1, 16, 10, 2, 128}, {1, 1, 1, 1, 128}, {1, 16, 10, 2, 128}},
			{{1, 16, 10, 2, 128}, {128}, {128, 16, 10, 2, 128}},
			{{1921, 541}, {1921, 1, 2}, {1921, 541, 2}},
			{{1, 485, 2, 3}, {641, 1, 2, 3}, {641, 485, 2, 3}},
			{{4159, 1}, {1, 127, 25}, {4159, 127, 25}},
			{{799}, {799, 595, 1, 4}, {799, 595, 1, 4}},
		} {
			checkBroadcastMask(t, d, c[0], c[1], c[2])
		}
	})
}

func TestMixedAbsDiffMatchesACL(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		a, b := ops.Of([]uint8{255, 255, 200}), ops.Of([]int16{-32768, -1, -100})
		verify(t, d, gives(ops.AbsDiff(ops.Cast[int16](a), b), 32767, 256, 300))
	})
}
