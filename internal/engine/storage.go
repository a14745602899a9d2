package engine

import (
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/vkops/vkops/internal/executor"
	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/op"
)

// A storage is the memory behind a stored tensor. Formulas point at it, and
// when none does any more, its lease is ended.
type storage struct {
	*lease
	device  *Device
	cleanup runtime.Cleanup

	// These belong to whoever has the device's turn.
	blank  bool  // it reads as zeros that have not been written yet
	failed error // why it holds part of a result
}

// A lease keeps memory until it is closed and no call is using it.
type lease struct {
	memory executor.Memory // nil if bytes is 0
	bytes  int
	owner  *registry
	state  atomic.Int64 // twice the number of users, plus 1 once closed
}

func (l *lease) hold() bool {
	for {
		state := l.state.Load()
		if state&1 != 0 {
			return false
		}
		if l.state.CompareAndSwap(state, state+2) {
			return true
		}
	}
}

func (l *lease) drop() {
	if l.state.Add(-2) == 1 {
		l.owner.free(l)
	}
}

func (l *lease) close() {
	if l.state.Or(1) == 0 {
		l.owner.free(l)
	}
}

// A registry knows every lease of a device.
type registry struct {
	mu     sync.Mutex
	leases map[*lease]weak.Pointer[storage]
	bytes  atomic.Int64
	live   atomic.Int64 // bytes after the last reclaim
}

// slack is how far tensors may grow, beyond doubling, before dropped ones are
// looked for. The collector cannot see their size, so it may not run until the
// memory is full, which on a device that shares the host's would end the process.
const slack = 512 << 20

func (d *Device) adopt(memory executor.Memory, bytes int) *storage {
	r := d.tensors
	if r.bytes.Load() > 2*r.live.Load()+slack {
		r.reclaim()
	}
	s := &storage{lease: &lease{memory: memory, bytes: bytes, owner: r}, device: d}
	s.cleanup = runtime.AddCleanup(s, (*lease).close, s.lease)
	r.bytes.Add(int64(bytes))
	r.mu.Lock()
	defer r.mu.Unlock()
	r.leases[s.lease] = weak.Make(s)
	return s
}

// free is idempotent, so that reclaim need not wait for a cleanup that has begun.
func (r *registry) free(l *lease) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, live := r.leases[l]; !live {
		return
	}
	delete(r.leases, l)
	r.bytes.Add(-int64(l.bytes))
	if l.memory != nil {
		l.memory.Free()
	}
}

func (r *registry) closeWhere(match func(weak.Pointer[storage]) bool) {
	var matched []*lease
	r.mu.Lock()
	for l, s := range r.leases {
		if match(s) {
			matched = append(matched, l)
		}
	}
	r.mu.Unlock()
	for _, l := range matched {
		if l.state.Or(1) <= 1 {
			r.free(l)
		}
	}
}

// reclaim frees the tensors that the program has dropped without closing.
func (r *registry) reclaim() {
	runtime.GC()
	r.closeWhere(func(s weak.Pointer[storage]) bool { return s.Value() == nil })
	r.live.Store(r.bytes.Load())
}

func (r *registry) closeAll() { r.closeWhere(func(weak.Pointer[storage]) bool { return true }) }

func (d *Device) allocate(bytes int) (*storage, error) {
	if bytes == 0 {
		return d.adopt(nil, 0), nil
	}
	memory, err := d.executor.Allocate(bytes)
	if err != nil {
		return nil, err
	}
	return d.adopt(memory, bytes), nil
}

// New returns a zeroed tensor.
func (d *Device) New(t op.Type, shape expr.Shape) *expr.Node {
	if err := shape.Check(); err != nil {
		return expr.Fail(err)
	}
	if err := d.enter(); err != nil {
		return expr.Fail(err)
	}
	defer d.leave()
	s, err := d.allocate(shape.Count() * t.Size())
	if err != nil {
		return expr.Fail(err)
	}
	s.blank = true // most tensors are overwritten before they are read
	return expr.Stored(t, shape, s)
}

func (s *storage) discard() {
	s.cleanup.Stop()
	s.close()
}

// Free closes n if it is a stored tensor.
func Free(n *expr.Node) {
	if s, ok := n.Ref.(*storage); ok {
		s.discard()
	}
}

// Home returns the device on which n's inputs are, or else the default device.
func Home(n *expr.Node) *Device {
	if n.Anchor == nil {
		return Default()
	}
	return n.Anchor.Ref.(*storage).device
}

var (
	errTensorClosed = expr.Errorf(expr.ErrClosed, "a tensor has been closed")
	errOtherDevice  = expr.Errorf(expr.ErrDevice, "a tensor is on another device")
)

// borrow holds s for use on d, until drop.
func (s *storage) borrow(d *Device) error {
	if !s.hold() {
		return errTensorClosed
	}
	if s.device != d {
		s.drop()
		return errOtherDevice
	}
	return nil
}
