package engine

import (
	"context"
	"fmt"
	"slices"
	"unsafe"

	"github.com/vkops/vkops/internal/executor"
	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/plan"
)

// A program is the compiled form of every request with its key.
type program struct {
	key        string
	plan       *plan.Program
	executable executor.Executable
}

// Run checks steps and queues them.
func (d *Device) Run(ctx context.Context, steps []expr.Step) error { return d.run(ctx, steps, nil) }

// run keeps the program of steps in *pinned, if that is given.
func (d *Device) run(ctx context.Context, steps []expr.Step, pinned **program) error {
	pending, err := check(steps)
	if err != nil {
		return err
	}
	if err := d.enter(); err != nil {
		return err
	}
	defer d.leave()
	if pending {
		return d.resolve(steps, func(steps []expr.Step) error { return d.execute(ctx, steps, nil) })
	}
	return d.execute(ctx, steps, pinned)
}

// check returns the first error among steps, and whether any has a pending node.
func check(steps []expr.Step) (pending bool, err error) {
	for _, step := range steps {
		if step.Src == nil {
			return false, expr.Errorf(expr.ErrClosed, "a Step is the zero value")
		}
		if step.Src.Err != nil {
			return false, step.Src.Err
		}
		pending = pending || step.Src.Pending
	}
	return pending, nil
}

// prepare binds steps to r and returns their program.
func (r *request) prepare(ctx context.Context, d *Device, steps []expr.Step, pinned **program) (*program, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := r.bind(d, steps); err != nil {
		return nil, err
	}
	key := unsafe.String(unsafe.SliceData(r.key), len(r.key)) // for look-ups only
	if pinned != nil && *pinned != nil && (*pinned).key == key {
		return *pinned, nil
	}
	p, ok := d.programs.Get(key)
	if !ok {
		planned := make([]plan.Step, len(steps))
		for i, step := range steps {
			target := r.regions[r.targets[i]]
			planned[i] = plan.Step{Src: step.Src, Tensor: step.Tensor, Buffer: target.buffer, Offset: target.offset}
		}
		p = &program{key: string(r.key), plan: plan.Make(planned, r.buffers, r, d.executor.Limits())}
		var err error
		if p.executable, err = d.executor.Compile(ctx, p.plan); err != nil {
			return nil, err
		}
		d.programs.Add(p.key, p)
	}
	if pinned != nil {
		*pinned = p
	}
	return p, nil
}

// execute runs steps that hold no pending node below their roots.
func (d *Device) execute(ctx context.Context, steps []expr.Step, pinned **program) error {
	r := requests.Get().(*request)
	defer r.release()
	p, err := r.prepare(ctx, d, steps, pinned)
	if err != nil {
		return err
	}
	if err = r.allocateKept(steps); err == nil {
		err = r.queue(ctx, p)
	}
	for i, step := range steps {
		r.deliver(step, &r.regions[r.targets[i]], err == nil)
	}
	return err
}

func (r *request) allocateKept(steps []expr.Step) error {
	for i, step := range steps {
		g := &r.regions[r.targets[i]]
		if step.Keep == nil || g.home == plan.Grown {
			continue
		}
		var err error
		if g.storage, err = r.device.allocate(g.bytes); err != nil {
			return err
		}
		r.run.Bindings[g.buffer].Memory = g.storage.memory
	}
	return nil
}

// deliver sets the step's variable, if it has one, or frees what was meant for it.
func (r *request) deliver(step expr.Step, g *region, succeeded bool) {
	src, shape := step.Src, step.Src.Shape
	if g.home == plan.Grown {
		grown := r.run.Bindings[g.buffer]
		g.storage, shape = r.device.adopt(grown.Memory, grown.Bytes), expr.Shape{grown.Bytes / src.Type.Size()}
	}
	switch {
	case step.Keep != nil && succeeded:
		step.Keep.Set(expr.Stored(src.Type, shape, g.storage))
	case step.Keep != nil && g.storage != nil:
		g.storage.discard()
	case step.Slice != nil && succeeded:
		step.Slice.Set(g.data, shape.Count())
	}
}

// queue runs p in its turn, and then waits for any Go destinations.
func (r *request) queue(ctx context.Context, p *program) error {
	d := r.device
	if err := acquire(ctx, d.turn); err != nil {
		return err
	}
	receipt, err := r.queueInTurn(ctx, p)
	<-d.turn
	if receipt != nil {
		return receipt.Collect(ctx)
	}
	return err
}

func (r *request) queueInTurn(ctx context.Context, p *program) (executor.Receipt, error) {
	buffers := p.plan.Buffers
	for i, s := range r.held {
		if b := &buffers[i]; s != nil && (b.Needed || b.Written && !b.Replaced) {
			if err := s.ready(ctx, b.Needed); err != nil {
				return nil, err
			}
		}
	}
	receipt, err := p.executable.Queue(ctx, &r.run)
	for i, s := range r.held {
		switch b := &buffers[i]; {
		case s == nil || !b.Written:
		case err == nil && b.Replaced:
			s.blank, s.failed = false, nil
		case err != nil && r.run.Started && !r.isSlice(s):
			s.failed = fmt.Errorf("a tensor holds part of a result, because the work on it stopped: %w", err)
		}
	}
	return receipt, err
}

// isSlice reports whether s is a host block, which the program may refill unseen.
func (r *request) isSlice(s *storage) bool {
	return slices.ContainsFunc(r.regions, func(g region) bool { return g.storage == s && g.data != nil })
}

// ready makes s fit to be changed in part or, if reading, to be read.
// The caller must have the turn.
func (s *storage) ready(ctx context.Context, reading bool) error {
	if reading && s.failed != nil {
		return s.failed
	}
	if s.blank && s.memory != nil {
		if err := s.device.executor.Zero(ctx, s.memory); err != nil {
			return err
		}
	}
	s.blank = false
	return nil
}
