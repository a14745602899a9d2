// Package bench times vkops. [Quick] is the short report behind "vkops bench";
// the commands under cmd compare vkops with other libraries, sweep every
// operation for slow corners, and draw the results.
package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/vkops/vkops/bench/internal/table"
	"github.com/vkops/vkops/bench/internal/timing"
	"github.com/vkops/vkops/bench/internal/workload"
	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/reference"
)

// quickBytes is the size of each input: one 4000×4000 grey image.
const quickBytes = 4000 * 4000

var quickSchedule = timing.Schedule{WarmUp: 10 * time.Millisecond, Sampling: 30 * time.Millisecond, MinSamples: 3}

// An operation is a workload with its answer according to package reference.
type operation struct {
	*workload.Workload
	reference func(*workload.Data) workload.Answer
}

var operations = []operation{
	{workload.LInf, func(d *workload.Data) workload.Answer {
		a, b := workload.Slice[uint8](d, workload.ImageA), workload.Slice[uint8](d, workload.ImageB)
		return workload.Answer{int64(reference.Distance(a, b, reference.LInf))}
	}},
	{workload.AbsDiffI16, func(d *workload.Data) workload.Answer {
		a, b := workload.Slice[int16](d, workload.NoiseA), workload.Slice[int16](d, workload.NoiseB)
		dst := make([]int16, len(a))
		reference.AbsDiff(dst, a, b)
		return workload.Digest(dst)
	}},
	{workload.GreaterF32, func(d *workload.Data) workload.Answer {
		a, b := workload.Slice[float32](d, workload.FloatsA), workload.Slice[float32](d, workload.FloatsB)
		dst := make([]bool, len(a))
		reference.Greater(dst, a, b)
		return workload.Digest(dst)
	}},
	{workload.Heads, func(d *workload.Data) workload.Answer {
		x := workload.Slice[int32](d, workload.Labels)
		dst := make([]bool, len(x))
		reference.FlagHeads(dst, x, nil, reference.NotEqual)
		return workload.Digest(dst)
	}},
	{workload.MadSat, func(d *workload.Data) workload.Answer {
		a, c := workload.Slice[int16](d, workload.NoiseA), workload.Slice[int16](d, workload.NoiseB)
		dst := make([]int16, len(a))
		reference.MadSat(dst, a, workload.Slice[int16](d, workload.Gains), c)
		return workload.Digest(dst)
	}},
}

// Quick runs a norm, an absolute difference, a comparison, head flags and a
// saturating multiply-add on dev, and checks each against package reference.
// It writes three times for each to w: on the CPU, on dev with the data already
// there, and on dev from Go slices to Go slices. It takes a few seconds.
func Quick(ctx context.Context, dev *ops.Device, w io.Writer) error {
	return quick(ctx, dev, w, operations, workload.NewData(quickBytes))
}

func quick(ctx context.Context, dev *ops.Device, w io.Writer, operations []operation, data *workload.Data) error {
	info := dev.Info()
	if _, err := fmt.Fprintf(w, "Device: %s (%s)\n\n", info.Name, info.Kind); err != nil {
		return err
	}
	t := table.Table{{"Median ms per call", "CPU", "GPU", "GPU with transfers"}}
	for _, op := range operations {
		times, err := op.measure(ctx, dev, data)
		if err != nil {
			return fmt.Errorf("%s: %w", op.Title, err)
		}
		t.Add(append([]string{op.Title}, times...)...)
	}
	_, err := fmt.Fprintf(w, "%s\nEach input is %d MB. CPU is a plain Go loop on one core.\nEvery result matches the reference.\n",
		t, quickBytes/1_000_000)
	return err
}

// measure returns the three times of op, formatted.
func (op operation) measure(ctx context.Context, dev *ops.Device, data *workload.Data) ([]string, error) {
	want := op.reference(data)
	loop, err := millis(op.Loop(data), want)
	if err != nil {
		return nil, err
	}
	times := []string{loop}
	for _, place := range []workload.Place{workload.OnDevice, workload.InGoSlices} {
		job, err := op.Start(ctx, dev, data, workload.Mode{Inputs: place, Outputs: place})
		if err != nil {
			return nil, err
		}
		took, err := millis(job, want)
		if err := errors.Join(err, job.Close()); err != nil {
			return nil, err
		}
		times = append(times, took)
	}
	return times, nil
}

// millis times job from its call to its end, and checks its result.
func millis(job *workload.Job, want workload.Answer) (string, error) {
	took, err := quickSchedule.Median(timing.Burst(1, job.Call, job.Wait))
	if err != nil {
		return "", err
	}
	return table.Number(timing.Micros(took) / 1000), job.Check(want)
}
