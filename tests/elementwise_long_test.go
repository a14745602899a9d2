package tests

import (
	"math"
	"slices"
	"testing"

	"github.com/vkops/vkops/internal/engine"
	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/reference"
)

func checkFloatRows[T reference.Float](t *testing.T, d *ops.Device) {
	t.Helper()
	a, b, c := operandsOf[T](t, d)
	checkRows(t, d, floatRows[T](), a, b, c)
}

// Software drivers run long formulas one lane at a time, and the tests of
// elementwise_test.go fuse into long ones. A GPU takes all four lanes at once.
func TestFloatOperationsOnFourLanesMatchTheReference(t *testing.T) {
	portableAsGPU := variant{"portable-as-gpu", engine.Options{PortableMath: true, TuneAsGPU: true}}
	eachVariant(t, func(t *testing.T, d *ops.Device) {
		checkFloatRows[ops.Float16](t, d)
		checkFloatRows[ops.BFloat16](t, d)
		checkFloatRows[float32](t, d)
		checkFloatRows[float64](t, d)
	}, asGPU, portableAsGPU)
}

func TestLongFormulasGatherAndScan(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		table, at := upload(t, d, []float32{1, 2, 3}), upload(t, d, []int32{2, 0, 1, 1, 2})
		x := ops.Gather(table, at)
		for range 8 {
			x = ops.Add(x, x)
		}
		verify(t, d, gives(x, 768, 256, 512, 512, 768))
		verify(t, d, gives(ops.CumSum[int32](ops.Greater(x, 300)), 1, 1, 2, 3, 4))
		verify(t, d, gives(ops.Select(x, ops.Greater(x, 300)), 768, 512, 512, 768))
	})
}

// Each sum of subnormals loops, and lavapipe silently ends an invocation's loops
// at 65535 iterations. Many short rows give each invocation a whole one.
func TestReductionsOfSubnormalSumsCountEveryTerm(t *testing.T) {
	const rows, columns, sums = 1024, 4096, 24
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		least := upload(t, d, slices.Repeat([]float32{math.SmallestNonzeroFloat32}, rows*columns), rows, columns)
		x := least
		for range sums {
			x = ops.Add(x, least)
		}
		right := ops.Equal(x, math.Float32frombits(sums+1))
		verify(t, d, gives(ops.Count(right, 1), slices.Repeat([]int{columns}, rows)...))
	})
}
