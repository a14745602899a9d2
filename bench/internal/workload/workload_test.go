package workload

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/vkops/vkops/ops"
)

func goDevice(t *testing.T) *ops.Device {
	dev, err := ops.Open("go")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, dev.Close()) })
	return dev
}

func TestEveryRowPassesItsCheckAndFailsOnOtherData(t *testing.T) {
	const bytes = 20_000
	dev := goDevice(t)
	data, damaged := NewData(bytes), NewData(bytes)
	for _, p := range []Pattern{NoiseA, FloatsA, ImageA, Labels} {
		words := Slice[uint32](damaged, p)
		for i := len(words) - 8; i < len(words); i++ {
			words[i] = ^words[i]
		}
	}
	for _, row := range Rows(bytes) {
		for _, variant := range row.Variants {
			t.Run(row.Name+"/"+variant.Side, func(t *testing.T) {
				check := func(inputs *Data) error {
					job, err := row.Workload.Start(t.Context(), dev, inputs, variant.Mode)
					require.NoError(t, err)
					defer func() { require.NoError(t, job.Close()) }()
					require.NoError(t, job.Call())
					require.NoError(t, job.Call())
					return job.Check(row.Workload.Expected(data))
				}
				require.NoError(t, check(data))
				require.ErrorContains(t, check(damaged), "wrong result")
			})
		}
	}
	require.Zero(t, dev.Stats().TensorBytes, "closed jobs hold no tensors")
}

func TestDigestSeesValuesOrderAndLengthButNotWidth(t *testing.T) {
	want := Digest([]int32{1, 0, 1, 1})
	require.Equal(t, want, Digest([]bool{true, false, true, true}))
	require.Equal(t, want, Digest([]int{1, 0, 1, 1}))
	for _, other := range [][]int64{{1, 0, 1, 0}, {0, 1, 1, 1}, {1, 0, 1, 1, 0}, {1, 0, 1, 1 + 1<<32}} {
		require.NotEqual(t, want, Digest(other))
	}
}

func TestInputsHaveTheStatedStatistics(t *testing.T) {
	const n = 1 << 18
	data := NewData(4 * n)
	require.InEpsilon(t, n/2, Select.Expected(data)[0], 0.01)
	require.InEpsilon(t, n/16, Runs.Expected(data)[0], 0.03)
}

func TestProbesRun(t *testing.T) {
	dev := goDevice(t)
	for _, probe := range Probes {
		_, err := probe.Measure(t.Context(), dev)
		require.NoError(t, err, probe.Name)
	}
}
