package tests

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/internal/engine"
	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/reference"
)

// The host finishes a few sums that are bound for Go memory, so these go to the device.
func TestLargeReductionsFinishOnTheDevice(t *testing.T) {
	cases := []struct {
		name        string
		shape, axes []int
	}{
		{"everything", []int{3_000_017}, []int{0}},
		{"a long first axis", []int{3001, 1001}, []int{0}},
		{"per channel", []int{700_001, 3}, []int{0}},
		{"per pixel", []int{300_001, 3}, []int{1}},
		{"a few long rows", []int{7, 300_001}, []int{1}},
		{"a few long columns", []int{40_001, 64}, []int{0}},
		{"a short first axis", []int{4, 300_001}, []int{0}},
		{"a long middle axis", []int{3, 1080, 640}, []int{1}},
		{"short rows", []int{20_001, 100}, []int{1}},
	}
	eachVariant(t, func(t *testing.T, d *ops.Device) {
		for _, c := range affordable(d, 4, cases) {
			data := noise[uint8](1, product(c.shape))
			x := upload(t, d, data, c.shape...)
			var (
				sums    ops.Tensor[int]
				largest ops.Tensor[uint8]
			)
			run(t, d, ops.Keep(&sums, ops.Sum[int](x, c.axes...)), ops.Keep(&largest, ops.Max(ops.Add(x, 7), c.axes...)))
			shifted := func(row []uint8) uint8 {
				var most uint8
				for _, v := range row {
					most = max(most, v+7)
				}
				return most
			}
			verify(t, d,
				gives(closeLater(t, sums), reduced(data, c.shape, c.axes, reference.Sum[int, uint8])...).about("Sum %s", c.name),
				gives(closeLater(t, largest), reduced(data, c.shape, c.axes, shifted)...).about("Max %s", c.name))
		}
	}, asIs, asGPU)
}

func TestOnlyKeptElementsAreDownloaded(t *testing.T) {
	for _, g := range targets {
		if g.info.Kind == "go" {
			continue // it downloads nothing
		}
		t.Run(g.label(), func(t *testing.T) {
			t.Parallel()
			opened, err := engine.Open(g.name, engine.Options{TuneAsGPU: true}) // which downloads through staging memory
			require.NoError(t, err)
			d := closeLater(t, (*ops.Device)(opened))

			const n = 3 << 20
			x := closeLater(t, ops.New[uint8](d, n))
			run(t, d, ops.Into(x.Slice(0, n-2, n), ops.Const[uint8](1)))
			assert.Equal(t, []int{n - 2, n - 1}, download(t, d, ops.Indexes(ops.NotEqual(x, 0))))
			few := d.Stats().StagingBytes
			assert.Len(t, download(t, d, ops.Indexes(ops.Equal(x, 0))), n-2)
			assert.Less(t, few, d.Stats().StagingBytes, "two positions take less staging memory than millions")
		})
	}
}
