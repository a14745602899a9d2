package engine

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"
	"unsafe"

	"github.com/pbnjay/memory"

	"github.com/vkops/vkops/internal/executor"
	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/plan"
)

// A request is a list of steps taken apart into a key, which names their
// structure, and the memory and literals of this one run. Requests are pooled
// so that a steady stream of runs allocates nothing.
type request struct {
	device    *Device
	rehearsal bool // it will not be run
	key       []byte
	run       executor.Run
	buffers   []plan.Buffer
	held      []*storage // for each buffer, if it has one
	targets   []int      // each step's region

	nodes   []visited
	indexes map[*expr.Node]int // into nodes, once they are too many to search
	regions []region
	order   []int
}

type visited struct {
	node *expr.Node
	slot int // a leaf's region or literal
}

// A region is the memory of one leaf or destination.
type region struct {
	home    plan.Home
	storage *storage       // nil for Go memory, or for memory that the run will allocate
	data    unsafe.Pointer // of Go memory
	bytes   int
	element int

	leader         int // of regions that overlap, the one that starts first
	buffer, offset int
}

var requests = sync.Pool{New: func() any { return &request{indexes: map[*expr.Node]int{}} }}

// release drops r's storage and its references to the caller's memory.
func (r *request) release() {
	for _, s := range r.held {
		if s != nil {
			s.drop()
		}
	}
	clear(r.held)
	clear(r.nodes)
	clear(r.indexes)
	clear(r.regions)
	clear(r.run.Bindings)
	*r = request{
		key: r.key[:0], buffers: r.buffers[:0], held: r.held[:0], targets: r.targets[:0],
		nodes: r.nodes[:0], indexes: r.indexes, regions: r.regions[:0], order: r.order[:0],
		run: executor.Run{Bindings: r.run.Bindings[:0], Literals: r.run.Literals[:0]},
	}
	requests.Put(r)
}

var hostMemory = sync.OnceValue(memory.TotalMemory)

// bind fills r from steps, which hold no pending node below their roots.
func (r *request) bind(d *Device, steps []expr.Step) error {
	r.device = d
	for _, step := range steps {
		src := step.Src
		r.encode(r.visit(src))
		bytes := src.Shape.Count() * src.Type.Size()
		target := len(r.regions)
		switch {
		case step.Tensor != nil:
			r.encode(r.visit(step.Tensor))
			target = r.nodes[r.find(step.Tensor.Anchor)].slot
		case src.Pending:
			r.regions = append(r.regions, region{home: plan.Grown})
		case step.Keep != nil:
			r.regions = append(r.regions, region{home: plan.Device, bytes: bytes})
		case step.Slice == nil:
			r.addHost(step.Data, bytes, src)
		case r.rehearsal && src.Shape.Count() > capacity(step.Slice):
			r.addHost(nil, bytes, src) // a run would allocate it; a stand-in's may be far larger than any result
		case uint64(bytes) > hostMemory():
			return expr.Errorf(expr.ErrMemory, "a slice of %d bytes is larger than this machine's memory", bytes)
		default:
			r.addHost(step.Slice.Reserve(src.Shape.Count()), bytes, src)
		}
		r.targets = append(r.targets, target)
		r.encode(-1, target)
	}
	r.group()
	return r.number()
}

func capacity(v expr.SliceVar) int {
	_, n := v.Room()
	return n
}

func (r *request) encode(values ...int) {
	for _, v := range values {
		r.key = binary.AppendVarint(r.key, int64(v))
	}
}

// searchable is the most nodes for which a linear search beats a map.
const searchable = 32

func (r *request) find(n *expr.Node) int {
	if len(r.nodes) > searchable {
		if i, ok := r.indexes[n]; ok {
			return i
		}
	}
	return slices.IndexFunc(r.nodes[:min(len(r.nodes), searchable)], func(v visited) bool { return v.node == n })
}

// visit adds n and everything below it to the key, and returns n's number.
func (r *request) visit(n *expr.Node) int {
	if i := r.find(n); i >= 0 {
		return i
	}
	var args [len(n.Args)]int
	for i, arg := range n.Operands() {
		args[i] = 1 + r.visit(arg)
	}
	slot, bits := len(r.regions), n.Bits
	switch n.Kind {
	case expr.KindStored:
		s, _ := n.Ref.(*storage) // a stand-in has none
		r.regions = append(r.regions, region{home: plan.Device, storage: s, bytes: n.Shape.Count() * n.Type.Size()})
	case expr.KindHost:
		r.addHost(n.Data, int(n.Bits), n)
	case expr.KindLiteral:
		slot, bits = len(r.run.Literals), 0
		r.run.Literals = append(r.run.Literals, n.Bits)
	}
	r.encode(-2, int(n.Kind), int(n.Op), int(n.Type), int(bits), args[0], args[1], args[2], len(n.Shape), len(n.Ints))
	r.encode(n.Shape...)
	r.encode(n.Ints...)
	if len(r.nodes) >= searchable {
		r.indexes[n] = len(r.nodes)
	}
	r.nodes = append(r.nodes, visited{n, slot})
	return len(r.nodes) - 1
}

func (r *request) addHost(data unsafe.Pointer, bytes int, n *expr.Node) {
	g := region{home: plan.Host, data: data, bytes: bytes, element: n.Type.Size()}
	if s, offset := hosts.find(data); s != nil && s.device == r.device && bytes > 0 {
		g.home, g.storage, g.offset = plan.Device, s, offset
		r.run.Borrowed = true
	}
	r.regions = append(r.regions, g)
}

// extent returns addresses that meet another region's only if their memory does.
func (g *region) extent() (lo, hi uintptr) {
	if g.storage != nil {
		lo = uintptr(unsafe.Pointer(g.storage))
		return lo, lo + 1
	}
	if g.data == nil || g.bytes == 0 {
		return 0, 0
	}
	return uintptr(g.data), uintptr(g.data) + uintptr(g.bytes)
}

// group gives regions that share memory one leader, so that the planner sees their overlap.
func (r *request) group() {
	for i := range r.regions {
		r.order = append(r.order, i)
	}
	slices.SortFunc(r.order, func(a, b int) int {
		aLo, _ := r.regions[a].extent()
		bLo, _ := r.regions[b].extent()
		return cmp.Compare(aLo, bLo)
	})
	var (
		leader     int
		start, end uintptr
	)
	for _, i := range r.order {
		g := &r.regions[i]
		lo, hi := g.extent()
		if lo >= end {
			leader, start = i, lo
		}
		end = max(end, hi)
		g.leader, g.buffer, g.offset = leader, -1, g.offset+int(lo-start)
	}
}

// number makes each group a buffer, in an order that does not depend on addresses.
func (r *request) number() error {
	for i := range r.regions {
		g := &r.regions[i]
		leader := &r.regions[g.leader]
		if leader.buffer < 0 {
			leader.buffer = len(r.buffers)
			binding, buffer := executor.Binding{Host: leader.data}, plan.Buffer{Home: leader.home}
			if s := leader.storage; s != nil {
				if err := s.borrow(r.device); err != nil {
					return err
				}
				binding, buffer.Bytes = executor.Binding{Memory: s.memory}, s.bytes
			}
			r.held = append(r.held, leader.storage)
			r.buffers = append(r.buffers, buffer)
			r.run.Bindings = append(r.run.Bindings, binding)
		}
		if g.offset != 0 && g.offset%g.element != 0 {
			return expr.Errorf(expr.ErrShape, "slices of different types overlap out of step")
		}
		g.buffer = leader.buffer
		buffer := &r.buffers[g.buffer]
		buffer.Bytes = max(buffer.Bytes, g.offset+g.bytes)
		r.encode(g.buffer, g.offset, int(buffer.Home), buffer.Bytes)
	}
	return nil
}

// Place implements plan.Inputs.
func (r *request) Place(n *expr.Node) (buffer, offset int) {
	g := &r.regions[r.nodes[r.find(n)].slot]
	return g.buffer, g.offset
}

// Literal implements plan.Inputs.
func (r *request) Literal(n *expr.Node) int { return r.nodes[r.find(n)].slot }
