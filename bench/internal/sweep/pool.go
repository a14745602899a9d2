package sweep

import (
	"context"
	"errors"
	"math"
	"reflect"
	"sync"

	"github.com/vkops/vkops/ops"
)

// Slots 0 to 2 of a pool hold independent random inputs. These two are special.
const (
	labelSlot       = 3 // random values, each repeated 16 times
	destinationSlot = 4
)

// A pool holds one large vector per element type and slot, made and filled on
// the device at first use. Cases view its start. It is safe for concurrent use.
type pool struct {
	dev *ops.Device

	mu      sync.Mutex
	vectors map[poolKey]vector
	retired []vector // outgrown, but perhaps still viewed
}

type poolKey struct {
	elem reflect.Type
	slot int
}

// A vector is an ops.Tensor of any element type.
type vector interface {
	Shape() []int
	Close() error
}

// take returns the first n elements of a slot.
func take[T ops.Elem](ctx context.Context, p *pool, slot, n int) (ops.Tensor[T], error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := poolKey{reflect.TypeFor[T](), slot}
	old := p.vectors[key]
	if old != nil && old.Shape()[0] >= n {
		return old.(ops.Tensor[T]).Slice(0, 0, n), nil
	}

	room := n + n/16 // enough for the margins of the other layouts at this size
	t := ops.New[T](p.dev, room)
	err := t.Err()
	if slot != destinationSlot && err == nil {
		err = p.dev.Run(ctx, ops.Into(t, noise[T](slot, room)))
	}
	if err != nil {
		return t, errors.Join(err, t.Close())
	}
	if old != nil {
		p.retired = append(p.retired, old)
	}
	p.vectors[key] = t
	return t.Slice(0, 0, n), nil
}

// trim frees the outgrown vectors, or all of them. No case may be using them.
func (p *pool) trim(all bool) error {
	if all {
		for _, v := range p.vectors {
			p.retired = append(p.retired, v)
		}
		clear(p.vectors)
	}
	var errs error
	for _, v := range p.retired {
		errs = errors.Join(errs, v.Close())
	}
	p.retired = nil
	return errs
}

// noise is a formula for n random values: integers over their whole range, or floats between −8 and 8.
func noise[T ops.Elem](slot, n int) ops.Tensor[T] {
	const odd = 0x2545F4914F6CDD1D
	h := ops.Cast[int64](ops.Iota(n))
	if slot == labelSlot {
		h = ops.Rsh(h, 4)
	}
	h = ops.Mul(ops.Add(h, int64(slot+1)<<40), int64(odd))
	h = ops.Mul(ops.BitXor(h, ops.Rsh(h, 29)), int64(odd))

	unused := 64 - 8*sizeOf[T]()
	switch any(*new(T)).(type) {
	case bool:
		return ops.Cast[T](ops.Less(h, 0))
	case int8, int16, int32, int64:
		return ops.Cast[T](ops.Rsh(h, unused))
	case uint8, uint16, uint32, uint64:
		return ops.Cast[T](ops.Rsh(ops.Cast[uint64](ops.BitAnd(h, int64(math.MaxInt64))), max(unused-1, 0)))
	default:
		return ops.Cast[T](ops.Mul(ops.Cast[float64](h), 0x1p-60))
	}
}

func sizeOf[T ops.Elem]() int { return int(reflect.TypeFor[T]().Size()) }
