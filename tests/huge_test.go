package tests

import (
	"testing"

	"github.com/vkops/vkops/ops"
)

func TestMoreThanFourBillionElements(t *testing.T) {
	const (
		rows, columns = 1<<16 + 1, 1<<16 + 3
		n             = rows * columns
	)
	eachVariant(t, func(t *testing.T, d *ops.Device) {
		if d.Info().Kind != "discrete" {
			t.Skip("this needs 9 GB of device memory and a discrete GPU's speed")
		}
		x, y := closeLater(t, ops.New[uint8](d, n)), closeLater(t, ops.New[uint8](d, n))
		marks := []int{5, 1<<31 + 1, 1<<32 - 1, 1 << 32, n - 1}
		run(t, d, ops.Into(x, ops.Const[uint8](255)))
		for i, at := range marks {
			run(t, d, ops.Into(x.Index(0, at), ops.Const(uint8(254-i))))
		}
		run(t, d, ops.Into(y, ops.AbsDiff(x, 255)))

		verify(t, d,
			gives(ops.Sum[int](x), 255*n-15), gives(ops.Count(ops.Equal(y, 0)), n-5),
			gives(ops.Distance(x, y, ops.LInf), 255), gives(ops.ArgMin(x), n-1))
		verify(t, d, gives(ops.Indexes(ops.NotEqual(y, 0)), marks...))
		verify(t, d, gives(ops.Gather(y, ops.Of(marks)), 1, 2, 3, 4, 5))
		verify(t, d, gives(y.Slice(0, 1<<32-2, 1<<32+2), 0, 3, 4, 0))
		verify(t, d, gives(ops.Count(ops.FlagHeads(y, ops.NotEqual)), 9))
		_, lengths := ops.Runs(y)
		verify(t, d, gives(lengths, 5, 1, 1<<31-5, 1, 1<<31-3, 1, 1, n-2-1<<32, 1))

		perRow := make([]uint8, rows)
		for i, at := range marks {
			perRow[at/columns] = uint8(i + 1)
		}
		verify(t, d, gives(ops.Max(y.Reshape(rows, columns), 1), perRow...))

		run(t, d, ops.Into(x, ops.CumSum[uint8](y)))
		verify(t, d, gives(x.Slice(0, 1<<32-2, 1<<32+2), 3, 6, 10, 10), gives(x.Index(0, n-1), 15))
	}, asIs)
}
