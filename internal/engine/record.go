package engine

import (
	"context"
	"errors"
	"strings"

	"github.com/vkops/vkops/internal/expr"
)

// A Plan is a list of steps that holds on to its compiled program.
type Plan struct {
	device  *Device
	kernels []string

	turn    chan struct{} // guards the rest
	steps   []expr.Step
	program *program
	closed  bool
}

// Record checks and compiles steps.
func (d *Device) Record(steps []expr.Step) (*Plan, error) {
	pending, err := check(steps)
	if err != nil {
		return nil, err
	}
	if err := d.enter(); err != nil {
		return nil, err
	}
	defer d.leave()
	p := &Plan{device: d, steps: steps, turn: make(chan struct{}, 1)}
	if !pending {
		return p, p.rehearse(steps)
	}
	// Whether shapes that depend on the data fit together shows only in a real run.
	if err := d.resolve(steps, p.rehearse); err != nil && !errors.Is(err, expr.ErrShape) {
		return nil, err
	}
	return p, nil
}

// rehearse compiles steps without running them. A compaction gives a stand-in
// of the greatest length that it could have.
func (p *Plan) rehearse(steps []expr.Step) error {
	r := requests.Get().(*request)
	defer r.release()
	r.rehearsal = true
	compiled, err := r.prepare(context.Background(), p.device, steps, &p.program)
	if err != nil {
		return err
	}
	p.kernels = append(p.kernels, compiled.plan.Kernels()...)
	for _, step := range steps {
		if step.Src.Pending {
			step.Keep.Set(expr.StandIn(step.Src, step.Src.Args[0].Shape.Count()))
		}
	}
	return nil
}

var errPlanClosed = expr.Errorf(expr.ErrClosed, "the plan has been closed")

// Run runs the steps again.
func (p *Plan) Run(ctx context.Context) error {
	if p == nil || p.turn == nil {
		return errPlanClosed
	}
	if err := acquire(ctx, p.turn); err != nil {
		return err
	}
	defer func() { <-p.turn }()
	if p.closed {
		return errPlanClosed
	}
	return p.device.run(ctx, p.steps, &p.program)
}

// String lists the kernels, one to a line.
func (p *Plan) String() string {
	if p == nil {
		return ""
	}
	return strings.Join(p.kernels, "\n")
}

// Close lets go of the program and the tensors.
func (p *Plan) Close() {
	if p == nil || p.turn == nil {
		return
	}
	p.turn <- struct{}{}
	p.steps, p.program, p.closed = nil, nil, true
	<-p.turn
}
