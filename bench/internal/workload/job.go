package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vkops/vkops/ops"
)

// A Place says where the inputs or the outputs of a job live.
type Place int

// The places.
const (
	OnDevice   Place = iota
	InGoSlices       // ordinary Go memory
	InHost           // slices from ops.NewHost; for inputs only
)

// A Call says how a job is started.
type Call int

// The calls.
const (
	ByRun  Call = iota // Device.Run
	ByPlan             // Plan.Run
	ByItem             // building the formula anew each time; for LInf only
)

// A Mode is one way to run a workload on a device.
type Mode struct {
	Inputs, Outputs Place
	Call            Call
}

// A Job is a workload with its inputs in place, ready to be called many times.
type Job struct {
	// Call does the work once. It may return before the work is done.
	Call func() error

	ctx     context.Context
	dev     *ops.Device // nil for a plain loop
	data    *Data
	mode    Mode
	steps   []ops.Step
	answers []func() (Answer, error)
	kept    []func() error // free the outputs that each call allocates
	closers []func() error
	err     error // the first failure while setting up
}

// Wait waits for the calls made so far.
func (j *Job) Wait() error {
	if j.dev == nil {
		return nil
	}
	return j.dev.Wait(j.ctx)
}

// Answer sums up the outputs of the last call.
func (j *Job) Answer() (Answer, error) {
	var all Answer
	for _, answer := range j.answers {
		part, err := answer()
		if err != nil {
			return nil, err
		}
		all = append(all, part...)
	}
	return all, nil
}

// Check reports whether the outputs of the last call sum up to want.
func (j *Job) Check(want Answer) error {
	got, err := j.Answer()
	if err != nil {
		return err
	}
	return got.Check(want)
}

// Check returns an error unless a equals want.
func (a Answer) Check(want Answer) error {
	if !slices.Equal(a, want) {
		return fmt.Errorf("wrong result: got %v, want %v", a, want)
	}
	return nil
}

// Close frees what the job holds on its device.
func (j *Job) Close() error { return errors.Join(callAll(j.kept), callAll(j.closers)) }

func callAll(calls []func() error) error {
	var errs error
	for _, call := range calls {
		errs = errors.Join(errs, call())
	}
	return errs
}

// own makes Close call free, or records err if the resource could not be had.
func (j *Job) own(free func() error, err error) {
	if err != nil {
		j.err = cmp.Or(j.err, err)
		return
	}
	j.closers = append(j.closers, free)
}

// bind sets Call to run the job's steps in the way that its mode asks for.
func (j *Job) bind() {
	if j.mode.Call == ByPlan {
		plan, err := j.dev.Record(j.steps...)
		j.own(plan.Close, err)
		j.Call = func() error { return plan.Run(j.ctx) }
		return
	}
	j.Call = func() error {
		if err := callAll(j.kept); err != nil {
			return err
		}
		return j.dev.Run(j.ctx, j.steps...)
	}
}

// input puts one input where the job's mode asks for it.
func input[T ops.Number](j *Job, p Pattern) ops.Tensor[T] {
	values := Slice[T](j.data, p)
	switch j.mode.Inputs {
	case OnDevice:
		resident, err := ops.Clone(j.ctx, j.dev, ops.Of(values))
		j.own(resident.Close, err)
		return resident
	case InHost:
		host, err := ops.NewHost[T](j.dev, len(values))
		j.own(host.Close, err)
		if err == nil {
			copy(host.Slice(), values)
			values = host.Slice()
		}
	}
	return ops.Of(values)
}

// store adds the step that writes x, and returns a function that reads it.
func store[T ops.Elem](j *Job, x ops.Tensor[T]) func() ([]T, error) {
	if j.mode.Outputs == InGoSlices {
		var values []T
		j.steps = append(j.steps, ops.Into(&values, x))
		return func() ([]T, error) { return values, nil }
	}
	var dst ops.Tensor[T]
	if slices.Contains(x.Shape(), -1) {
		j.steps = append(j.steps, ops.Keep(&dst, x))
		j.kept = append(j.kept, func() error { return dst.Close() })
	} else {
		dst = ops.New[T](j.dev, x.Shape()...)
		j.own(dst.Close, dst.Err())
		j.steps = append(j.steps, ops.Into(dst, x))
	}
	return func() ([]T, error) { return dst.Values(j.ctx) }
}

// array makes x an output of the job.
func array[T ops.Elem](j *Job, x ops.Tensor[T]) {
	read := store(j, x)
	j.answers = append(j.answers, func() (Answer, error) {
		values, err := read()
		return Digest(values), err
	})
}

// scalar makes x, a whole number, an output of the job.
func scalar[T int | float64](j *Job, x ops.Tensor[T]) {
	var value T
	read := func() ([]T, error) { return []T{value}, nil }
	if j.mode.Outputs == InGoSlices {
		j.steps = append(j.steps, ops.Into(&value, x))
	} else {
		read = store(j, x)
	}
	j.answers = append(j.answers, func() (Answer, error) {
		values, err := read()
		if err != nil {
			return nil, err
		}
		return Answer{int64(values[0])}, nil
	})
}
