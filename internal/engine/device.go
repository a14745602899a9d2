// Package engine runs steps on a device. It binds formulas to memory, caches
// their programs by structure, keeps work in order and tracks which tensors
// are usable. Package ops is a typed shell around it.
package engine

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/vkops/vkops/internal/executor"
	"github.com/vkops/vkops/internal/expr"
)

// maxPrograms bounds the programs that a device keeps for formulas it may see again.
const maxPrograms = 256

// A Device is an open device. The zero Device is closed.
type Device struct {
	info     Info
	openErr  error
	executor executor.Executor
	programs *lru.Cache[string, *program]
	tensors  *registry
	cleanup  runtime.Cleanup

	turn    chan struct{} // holds a token while a goroutine queues work
	closing atomic.Bool
	calls   sync.RWMutex // read-locked by each call that uses the executor
}

func newDevice(info Info, e executor.Executor, tensors *registry) *Device {
	programs, _ := lru.New[string, *program](maxPrograms) // fails only for a size below 1
	d := &Device{info: info, executor: e, programs: programs, tensors: tensors, turn: make(chan struct{}, 1)}
	d.cleanup = runtime.AddCleanup(d, func(e executor.Executor) {
		e.Closing()
		go e.Close() //nolint:errcheck // nobody is left to tell, and a cleanup must not block
	}, e)
	return d
}

// Broken returns a device whose every use reports err.
func Broken(err error) *Device { return &Device{openErr: err} }

var errDeviceClosed = expr.Errorf(expr.ErrClosed, "the device has been closed")

// Info describes d.
func (d *Device) Info() Info {
	if d == nil {
		return Info{}
	}
	return d.info
}

// Err returns the reason that d can do no work, if there is one.
func (d *Device) Err() error {
	switch {
	case d == nil:
		return expr.Errorf(expr.ErrDevice, "the device is nil")
	case d.openErr != nil:
		return d.openErr
	case d.executor == nil:
		return errDeviceClosed
	}
	switch lost := d.executor.Err(); {
	case !d.closing.Load():
		return lost
	case lost != nil: // Default closes a lost device under its users
		return fmt.Errorf("%w: %w", errDeviceClosed, lost)
	}
	return errDeviceClosed
}

// enter keeps d open until leave.
func (d *Device) enter() error {
	if err := d.Err(); err != nil {
		return err
	}
	if !d.calls.TryRLock() { // only Close takes the lock, and it may keep it for seconds
		return d.Err()
	}
	if d.closing.Load() {
		d.calls.RUnlock()
		return d.Err()
	}
	return nil
}

func (d *Device) leave() { d.calls.RUnlock() }

// acquire takes the token of a one-slot channel, unless ctx ends first.
func acquire(ctx context.Context, turn chan struct{}) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case turn <- struct{}{}:
		return nil
	default: // the common case needs no two-way select
	}
	select {
	case turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Wait waits for all the work queued so far.
func (d *Device) Wait(ctx context.Context) error {
	if err := d.enter(); err != nil {
		return err
	}
	defer d.leave()
	if err := ctx.Err(); err != nil {
		return err
	}
	return d.executor.Wait(ctx)
}

// Close waits for calls in progress and queued work, then frees everything.
func (d *Device) Close() error {
	if d == nil || d.executor == nil || d.closing.Swap(true) {
		return nil
	}
	d.cleanup.Stop()
	d.executor.Closing()
	d.calls.Lock()
	defer d.calls.Unlock()
	d.programs.Purge()
	hosts.remove(func(b *HostBlock) bool { return b.storage.device == d })
	d.tensors.closeAll()
	return d.executor.Close()
}

// Stats are counters of a device's memory and caches.
type Stats struct {
	executor.Stats
	TensorBytes, Programs int64
}

// Stats returns d's counters.
func (d *Device) Stats() Stats {
	if d == nil || d.executor == nil {
		return Stats{}
	}
	return Stats{d.executor.Stats(), d.tensors.bytes.Load(), int64(d.programs.Len())}
}
