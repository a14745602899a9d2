package workload

import (
	"context"
	"errors"

	"github.com/vkops/vkops/ops"
)

// A Workload is one computation, written for a device and as a plain loop.
type Workload struct {
	Name    string  // the key by which the peers know it
	Title   string  // its name in tables
	Traffic float64 // the fewest bytes that it must move, per byte of one input

	build func(*Job)
	loop  func(*Data) (run func(), answer func() Answer)
}

// Start returns w as a job on dev. The job's calls use ctx.
func (w *Workload) Start(ctx context.Context, dev *ops.Device, data *Data, mode Mode) (*Job, error) {
	j := &Job{ctx: ctx, dev: dev, data: data, mode: mode}
	w.build(j)
	if j.Call == nil {
		j.bind()
	}
	if j.err != nil {
		return nil, errors.Join(j.err, j.Close())
	}
	return j, nil
}

// Loop returns w as a job for one CPU core.
func (w *Workload) Loop(data *Data) *Job {
	run, answer := w.loop(data)
	return &Job{
		Call:    func() error { run(); return nil },
		answers: []func() (Answer, error){func() (Answer, error) { return answer(), nil }},
	}
}

// Expected returns the right answer, as the plain loop computes it.
func (w *Workload) Expected(data *Data) Answer {
	run, answer := w.loop(data)
	run()
	return answer()
}

// Constants that the peers repeat.
const (
	threshold = 20

	scaleA, zeroA = 0.0213, 128
	scaleB, zeroB = 0.0377, 100
)

// Copy moves one input unchanged. It sets the memory limit and times transfers.
var Copy = &Workload{
	Name: "copy", Title: "copy", Traffic: 2,
	build: func(j *Job) { array(j, input[int32](j, NoiseA)) },
	loop:  unaryLoop(NoiseA, func(dst, x []int32) { copy(dst, x) }),
}

// The element-wise workloads.
var (
	AbsDiffU8 = binary("absdiff-u8", "absdiff uint8", 3, NoiseA, NoiseB,
		ops.AbsDiff[uint8, ops.Tensor[uint8]], absDiffU8)
	AbsDiffI16 = binary("absdiff-i16", "absdiff int16, saturating", 3, NoiseA, NoiseB,
		ops.AbsDiff[int16, ops.Tensor[int16]], absDiffI16)
	MadSat = &Workload{
		Name: "madsat-i16", Title: "mad_sat int16", Traffic: 4,
		build: func(j *Job) {
			array(j, ops.MadSat(input[int16](j, NoiseA), input[int16](j, Gains), input[int16](j, NoiseB)))
		},
		loop: func(d *Data) (func(), func() Answer) {
			b, c := Slice[int16](d, Gains), Slice[int16](d, NoiseB)
			return unaryLoop(NoiseA, func(dst, a []int16) { madSat(dst, a, b, c) })(d)
		},
	}
	GreaterF32 = binary("greater-f32", "greater float32", 2.25, FloatsA, FloatsB,
		ops.Greater[float32, ops.Tensor[float32]], greaterF32)
	GreaterF16 = binary("greater-f16", "greater float16", 2.5, FloatsA, FloatsB,
		ops.Greater[ops.Float16, ops.Tensor[ops.Float16]], greaterF16)
	GreaterQuantized = binary("greater-quantized", "greater, two quantised uint8", 3, NoiseA, NoiseB,
		func(a, b ops.Tensor[uint8]) ops.Tensor[bool] {
			return ops.Greater(ops.Quantized(a, scaleA, zeroA), ops.Quantized(b, scaleB, zeroB))
		}, greaterQuantized)
	Heads = &Workload{
		Name: "heads-i32", Title: "head flags int32", Traffic: 1.25,
		build: func(j *Job) { array(j, ops.FlagHeads(input[int32](j, Labels), ops.NotEqual)) },
		loop:  unaryLoop(Labels, flagHeads),
	}
)

// The reductions.
var (
	LInf = reduction("linf-u8", "LInf distance uint8", lInf, func(j *Job, a, b ops.Tensor[uint8]) {
		formula := func() ops.Tensor[float64] { return ops.Distance(a, b, ops.LInf) }
		if j.mode.Call == ByItem {
			item(j, formula)
		} else {
			scalar(j, formula())
		}
	})
	Count = reduction("count-u8", "count of absdiff > 20, uint8", countChanged, func(j *Job, a, b ops.Tensor[uint8]) {
		scalar(j, changed(a, b))
	})
	FourReductions = reduction("four-u8", "LInf, L1, L2Squared and count", fourReductions, func(j *Job, a, b ops.Tensor[uint8]) {
		for _, kind := range []ops.NormKind{ops.LInf, ops.L1, ops.L2Squared} {
			scalar(j, ops.Distance(a, b, kind))
		}
		scalar(j, changed(a, b))
	})
)

// The scans.
var (
	CumSum = &Workload{
		Name: "cumsum-i32", Title: "CumSum int32", Traffic: 2,
		build: func(j *Job) { array(j, ops.CumSum[int32](input[int32](j, NoiseA))) },
		loop:  unaryLoop(NoiseA, cumSum),
	}
	Select = &Workload{
		Name: "select-i32", Title: "Select int32, half kept", Traffic: 1.5,
		build: func(j *Job) {
			x := input[int32](j, NoiseA)
			array(j, ops.Select(x, ops.Greater(x, 0)))
		},
		loop: selectLoop,
	}
	Runs = &Workload{
		Name: "runs-i32", Title: "Runs int32, mean length 16", Traffic: 1 + (4+8)/(4*16.0),
		build: func(j *Job) {
			values, lengths := ops.Runs(input[int32](j, Labels))
			array(j, values)
			array(j, lengths)
		},
		loop: runsLoop,
	}
)

// The workloads by family, in the order of the tables.
var (
	ElementWise = []*Workload{AbsDiffU8, AbsDiffI16, MadSat, GreaterF32, GreaterF16, GreaterQuantized, Heads}
	Reductions  = []*Workload{LInf, Count, FourReductions}
	Scans       = []*Workload{CumSum, Select, Runs}
)

func changed(a, b ops.Tensor[uint8]) ops.Tensor[int] {
	return ops.Count(ops.Greater(ops.AbsDiff(a, b), threshold))
}

func binary[T ops.Number, R ops.Elem](name, title string, traffic float64, first, second Pattern,
	formula func(a, b ops.Tensor[T]) ops.Tensor[R], loop func(dst []R, a, b []T),
) *Workload {
	return &Workload{
		Name: name, Title: title, Traffic: traffic,
		build: func(j *Job) { array(j, formula(input[T](j, first), input[T](j, second))) },
		loop: func(d *Data) (func(), func() Answer) {
			b := Slice[T](d, second)
			return unaryLoop(first, func(dst []R, a []T) { loop(dst, a, b) })(d)
		},
	}
}

func reduction(name, title string, loop func(a, b []uint8) Answer, build func(j *Job, a, b ops.Tensor[uint8])) *Workload {
	return &Workload{
		Name: name, Title: title, Traffic: 2,
		build: func(j *Job) { build(j, input[uint8](j, ImageA), input[uint8](j, ImageB)) },
		loop: func(d *Data) (func(), func() Answer) {
			a, b := Slice[uint8](d, ImageA), Slice[uint8](d, ImageB)
			var answer Answer
			return func() { answer = loop(a, b) }, func() Answer { return answer }
		},
	}
}

// item makes the job build its formula and fetch the value on every call.
func item(j *Job, formula func() ops.Tensor[float64]) {
	var value float64
	j.Call = func() (err error) {
		if j.mode.Inputs == OnDevice {
			value, err = formula().Item(j.ctx)
			return err
		}
		// With no input on a device, Item would use the default one instead of ours.
		return j.dev.Run(j.ctx, ops.Into(&value, formula()))
	}
	j.answers = append(j.answers, func() (Answer, error) { return Answer{int64(value)}, nil })
}
