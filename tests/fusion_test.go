package tests

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/internal/testtool"
	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/reference"
)

func TestRelatedWorkTakesOnePass(t *testing.T) {
	const h, w = 64, 96
	eachVariant(t, func(t *testing.T, d *ops.Device) {
		image := func() ops.Tensor[uint8] { return closeLater(t, ops.New[uint8](d, h, w)) }
		a, b, out, other := image(), image(), image(), image()
		var (
			count, position int
			linf, l1, l2    float64
			heads, tails    []bool
			counts          []int
		)
		changed := ops.Greater(ops.AbsDiff(a, b), 25)
		first, last := ops.FlagHeadsAndTails(a, ops.NotEqual)
		for name, steps := range map[string][]ops.Step{
			"a chain":              {ops.Into(out, ops.MadSat(ops.AbsDiff(a, b), 3, ops.Rsh(a, 1)))},
			"a chain and a count":  {ops.Into(&count, ops.Count(changed))},
			"a count per row":      {ops.Into(&counts, ops.Count(changed, 1))},
			"a region":             {ops.Into(&count, ops.Count(changed.Slice(0, 3, 50).Slice(1, 5, 90)))},
			"a masked norm":        {ops.Into(&l1, ops.Norm(ops.Where(changed, a, 0), ops.L1))},
			"quantised inputs":     {ops.Into(out, ops.Mask(ops.Less(ops.Quantized(a, 0.5, 3), ops.Quantized(b, 0.25, 9))))},
			"heads and tails":      {ops.Into(&heads, first), ops.Into(&tails, last)},
			"two results":          {ops.Into(out, ops.Minimum(a, b)), ops.Into(other, ops.Maximum(a, b))},
			"a result and a count": {ops.Into(out, ops.Mask(changed)), ops.Into(&count, ops.Count(changed))},
			"five reductions": {
				ops.Into(&linf, ops.Distance(a, b, ops.LInf)), ops.Into(&l1, ops.Distance(a, b, ops.L1)),
				ops.Into(&l2, ops.Distance(a, b, ops.L2)), ops.Into(&count, ops.Count(changed)),
				ops.Into(&position, ops.ArgMax(ops.AbsDiff(a, b))),
			},
		} {
			assert.Len(t, kernels(t, d, steps...), 1, name)
		}
	}, asIs)
}

func TestAReductionThatFeedsAFormulaIsComputedOnce(t *testing.T) {
	shape := []int{37, 501}
	data := below[int32](1, product(shape), 1000)
	lowest := read(reduced(data, shape, []int{1}, reference.Min[int32]), layoutOf([]int{37, 1}, broadcast(shape...)))
	want := zipped(reference.Sub[int32], data, lowest)
	peaks := zipped(reference.Equal[int32], data, slices.Repeat([]int32{slices.Max(data)}, len(data)))
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		x := upload(t, d, data, shape...)
		levelled := ops.Sub(x, ops.Min(x, 1).Expand(1))
		verify(t, d, gives(levelled, want...))
		verify(t, d, gives(ops.Count(ops.Equal(x, ops.Max(x))), reference.Count(peaks)))
		run(t, d, ops.Into(x, levelled))
		verify(t, d, gives(x, want...))
	})
	eachVariant(t, func(t *testing.T, d *ops.Device) {
		x := upload(t, d, data, shape...)
		lowest := ops.Min(x, 1).Expand(1)
		assert.Len(t, kernels(t, d, ops.Into(x, ops.Mul(ops.Sub(x, lowest), ops.Add(x, lowest)))), 2)
	}, asIs)
}

func TestFormulasMayHaveMoreInputsThanBindings(t *testing.T) {
	const inputs, n = 70, 1500
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		want, sum := make([]int32, n), ops.Const[int32](0)
		for i := range inputs {
			data := noise[int32](i, n)
			reference.Add(want, want, data)
			sum = ops.Add(sum, upload(t, d, data))
		}
		verify(t, d, gives(sum, want...))
	})
}

func TestAThousandOperationsChain(t *testing.T) {
	data := noise[uint32](1, 1001)
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		x, want := upload(t, d, data), slices.Clone(data)
		for i := range uint32(500) {
			x = ops.Add(ops.Mul(x, 3), i)
			for j := range want {
				want[j] = want[j]*3 + i
			}
		}
		verify(t, d, gives(x, want...))
	})
}

func TestASharedSubexpressionIsComputedOnce(t *testing.T) {
	// As a tree, this formula would have 2⁶⁰ leaves.
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		x := ops.Of([]uint64{1, 3, 5})
		for range 60 {
			x = ops.Add(x, x)
		}
		verify(t, d, gives(x, 1<<60, 3<<60, 5<<60))
	})
}

func TestRepeatedShiftsDoNotMultiply(t *testing.T) {
	// Each round reads the last at two offsets, so the paths to the input double.
	data := noise[int32](1, 300)
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		x, want := ops.Of(data), slices.Clone(data)
		for range affordable(d, 6, make([]struct{}, 60)) {
			x = ops.AdjacentDifference(x)
			reference.AdjacentDifference(want, want)
		}
		verify(t, d, gives(x, want...))
	})
}

func TestNewLiteralsAndSizesCompileNothing(t *testing.T) {
	eachVariant(t, func(t *testing.T, d *ops.Device) {
		count := func(n, threshold int) {
			data := noise[uint8](n, n)
			want := zipped(reference.Greater[uint8], data, slices.Repeat([]uint8{uint8(threshold)}, n))
			verify(t, d, gives(ops.Count(ops.Greater(upload(t, d, data), threshold)), reference.Count(want)))
		}
		count(100001, 25)
		built := d.Stats().KernelsBuilt
		count(100001, 99)
		count(120003, 7)
		assert.Equal(t, built, d.Stats().KernelsBuilt)
	}, asIs)
}

func TestCompareTakesNoMorePassesThanACount(t *testing.T) {
	eachVariant(t, func(t *testing.T, d *ops.Device) {
		x, y := upload(t, d, ordinary[float32](1, 5003)), upload(t, d, ordinary[float32](2, 5003))
		start := d.Stats().Dispatches
		download(t, d, ops.Count(ops.Less(x, y)))
		counted := d.Stats().Dispatches
		_, err := ops.Compare(t.Context(), x, y, ops.Tolerance{Abs: 1.5, Rel: 0.004})
		require.NoError(t, err)
		require.Greater(t, counted, start)
		assert.Equal(t, counted-start, d.Stats().Dispatches-counted)
	}, asIs)
}

// Allocation stands in for time, which is too noisy to test.
func TestPlanningGrowsLinearly(t *testing.T) {
	d := target{name: "go"}.device(t, tiny)
	cost := func(inputs int) int {
		sum := ops.Const[int32](0)
		for range inputs {
			sum = ops.Add(sum, ops.Of([]int32{1, 2}))
		}
		return testtool.Allocated(func() { verify(t, d, gives(sum, int32(inputs), int32(2*inputs))) })
	}
	assert.Less(t, cost(10000), 20*cost(1000))
}
