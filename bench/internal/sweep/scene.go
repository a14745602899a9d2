package sweep

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/vkops/vkops/ops"
)

// A scene is one case being set up and run.
type scene struct {
	ctx    context.Context
	pool   *pool
	layout layout
	shape  []int
	via    string

	call          func() error
	free          func() error // releases what call leaves behind
	read, written int          // bytes per call
	err           error
}

// errUnfit marks a case that its interface cannot express, such as Item of a vector.
var errUnfit = errors.New("the interface does not fit the case")

func operand[T ops.Elem](s *scene, slot int, how storage, shape []int) (t ops.Tensor[T], bytes int) {
	t, n := view(func(n int) ops.Tensor[T] {
		memory, err := take[T](s.ctx, s.pool, slot, n)
		s.err = cmp.Or(s.err, err)
		return memory
	}, how, shape)
	return t, n * sizeOf[T]()
}

// in returns an input in the scene's layout. Slot 0 is the layout's first operand.
func in[T ops.Elem](s *scene, slot int) ops.Tensor[T] {
	how := s.layout.rest
	if slot == 0 || slot == labelSlot {
		how = s.layout.first
	}
	t, bytes := operand[T](s, slot, how, s.shape)
	s.read += bytes
	return t
}

// bind makes the scene compute formula through its interface. The formula is
// built again on each call, as it is in a user's loop, except in a Plan.
func bind[R ops.Elem](s *scene, formula func() ops.Tensor[R]) {
	x := formula()
	if s.err = cmp.Or(s.err, x.Err()); s.err != nil {
		return
	}
	shape := x.Shape()
	switch {
	case s.via == Item && elements(shape) != 1:
		s.err = errUnfit
	case s.via == Item:
		s.call = func() error {
			_, err := formula().Item(s.ctx)
			return err
		}
	case s.via == Values:
		s.call = func() error {
			values, err := formula().Values(s.ctx)
			s.written = len(values) * sizeOf[R]()
			return err
		}
	case slices.Contains(shape, -1):
		bindKeep(s, formula)
	default:
		dst, bytes := operand[R](s, destinationSlot, s.layout.dst, shape)
		s.written = bytes
		s.bindStep(func() ops.Step { return ops.Into(dst, formula()) })
	}
}

// bindKeep binds a result whose length depends on the data, and which each call therefore allocates.
func bindKeep[R ops.Elem](s *scene, formula func() ops.Tensor[R]) {
	var kept ops.Tensor[R]
	s.bindStep(func() ops.Step { return ops.Keep(&kept, formula()) })
	run := s.call
	s.call = func() error {
		if err := run(); err != nil {
			return err
		}
		s.written = elements(kept.Shape()) * sizeOf[R]()
		return kept.Close()
	}
}

func (s *scene) bindStep(step func() ops.Step) {
	if s.via == Run {
		s.call = func() error { return s.pool.dev.Run(s.ctx, step()) }
		return
	}
	plan, err := s.pool.dev.Record(step())
	if s.err = cmp.Or(s.err, err); err == nil {
		s.call = func() error { return plan.Run(s.ctx) }
		s.free = plan.Close
	}
}
