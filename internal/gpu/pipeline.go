package gpu

import (
	"context"
	"runtime"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/vkops/vkops/internal/kernel"
	"github.com/vkops/vkops/vk"
)

// maxKernels bounds the pipelines that a device keeps beyond those of its programs and plans.
const maxKernels = 512

// A pipeline is destroyed once no cache, program or batch refers to it.
type pipeline struct {
	built  chan struct{} // closed once the rest is set
	vk     *vk.Pipeline
	layout *layout
	err    error
}

// pipelines builds each kernel once, on a goroutine of its own, so that the
// caller can give up waiting and no other caller has to wait at all.
type pipelines struct {
	device   *Device
	building sync.WaitGroup
	slots    chan struct{} // one for each build in progress

	mu      sync.Mutex
	cache   *lru.Cache[string, *pipeline]
	live    map[*vk.Pipeline]bool
	layouts map[layoutKey]*layout
	total   int64
}

func newPipelines(d *Device) *pipelines {
	cache, _ := lru.New[string, *pipeline](maxKernels) // fails only for a size below 1
	return &pipelines{
		device: d, cache: cache, slots: make(chan struct{}, runtime.GOMAXPROCS(0)),
		live: map[*vk.Pipeline]bool{}, layouts: map[layoutKey]*layout{},
	}
}

// get returns k's pipeline, which may still be building.
func (ps *pipelines) get(k *kernel.Kernel) *pipeline {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p, ok := ps.cache.Get(k.Key)
	if ok && !p.failed() {
		return p
	}
	storage, uniform := k.Bindings()
	p = ps.start(layoutKey{storage, uniform}, k.Constants(), func() []uint32 { return k.Link(ps.device.module(), ps.device.modes) })
	ps.cache.Add(k.Key, p)
	return p
}

func (p *pipeline) failed() bool {
	select {
	case <-p.built:
		return p.err != nil
	default:
		return false
	}
}

func (p *pipeline) wait(ctx context.Context) error {
	select {
	case <-p.built:
		return p.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (ps *pipelines) start(key layoutKey, constants []uint32, link func() []uint32) *pipeline {
	p := &pipeline{built: make(chan struct{})}
	ps.building.Go(func() {
		defer close(p.built)
		ps.slots <- struct{}{}
		defer func() { <-ps.slots }()
		code := link()
		err := ps.build(p, key, code, constants)
		if outOfMemory(err) && ps.device.relieve(context.Background()) == nil {
			err = ps.build(p, key, code, constants)
		}
		p.err = ps.device.explain(err)
	})
	return p
}

func (ps *pipelines) build(p *pipeline, key layoutKey, code, constants []uint32) (err error) {
	if p.layout, err = ps.layout(key); err != nil {
		return err
	}
	module, err := ps.device.vk.NewShaderModule(code)
	if err != nil {
		return err
	}
	defer module.Destroy()
	if p.vk, err = ps.device.vk.NewPipeline(module, p.layout.pipeline, constants...); err != nil {
		return err
	}
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.live[p.vk] = true
	ps.total++
	runtime.AddCleanup(p, ps.release, p.vk)
	return nil
}

func (ps *pipelines) release(p *vk.Pipeline) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if ps.live[p] {
		delete(ps.live, p)
		p.Destroy()
	}
}

func (ps *pipelines) counts() (live, built int64) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	return int64(len(ps.live)), ps.total
}

func (ps *pipelines) destroy() {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	for p := range ps.live {
		p.Destroy()
	}
	for _, l := range ps.layouts {
		l.destroy()
	}
	clear(ps.live)
	ps.cache.Purge()
}

type layoutKey struct {
	storage int
	uniform bool
}

// A layout is shared by the pipelines with the same bindings. Its descriptor
// sets are used again and again, by whoever submits.
type layout struct {
	layoutKey
	device   *vk.Device
	set      *vk.DescriptorSetLayout
	pipeline *vk.PipelineLayout
	pools    []*vk.DescriptorPool
	free     []*vk.DescriptorSet
}

func (ps *pipelines) layout(key layoutKey) (l *layout, err error) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if l = ps.layouts[key]; l != nil {
		return l, nil
	}
	l = &layout{layoutKey: key, device: ps.device.vk}
	if l.set, err = l.device.NewDescriptorSetLayout(key.storage, key.uniform); err != nil {
		return nil, err
	}
	if l.pipeline, err = l.device.NewPipelineLayout(l.set, 4*kernel.PushWords); err != nil {
		l.destroy()
		return nil, err
	}
	ps.layouts[key] = l
	return l, nil
}

type descriptorSet struct {
	*vk.DescriptorSet
	layout *layout
}

func (s descriptorSet) release() { s.layout.free = append(s.layout.free, s.DescriptorSet) }

func (l *layout) takeSet() (descriptorSet, error) {
	if len(l.free) == 0 {
		if err := l.addSets(); err != nil {
			return descriptorSet{}, err
		}
	}
	set := l.free[len(l.free)-1]
	l.free = l.free[:len(l.free)-1]
	return descriptorSet{set, l}, nil
}

func (l *layout) addSets() error {
	const count = 128
	uniforms := 0
	if l.uniform {
		uniforms = count
	}
	pool, err := l.device.NewDescriptorPool(count, count*l.storage, uniforms)
	if err != nil {
		return err
	}
	for range count {
		set, err := pool.NewSet(l.set)
		if err != nil {
			pool.Destroy()
			l.free = nil
			return err
		}
		l.free = append(l.free, set)
	}
	l.pools = append(l.pools, pool)
	return nil
}

func (l *layout) destroy() {
	for _, pool := range l.pools {
		pool.Destroy()
	}
	l.pipeline.Destroy()
	l.set.Destroy()
}
