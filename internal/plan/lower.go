package plan

import (
	"slices"

	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/op"
)

// Inputs say what the leaves of a formula are bound to.
type Inputs interface {
	// Place returns the buffer of a stored or host tensor, and its offset in bytes.
	Place(*expr.Node) (buffer, offset int)
	// Literal returns a literal's index among those of the run.
	Literal(*expr.Node) int
}

// A Step assigns Src to Tensor, or if that is nil to dense memory in Buffer.
// A Src that is a compaction needs a Grown buffer.
type Step struct {
	Src, Tensor    *expr.Node
	Buffer, Offset int
}

type planner struct {
	limits  Limits
	inputs  Inputs
	buffers []Buffer
	terms   map[term]*term
	domains map[domain]*domain
	lowered map[*expr.Node]*term
	spilled map[spill]*term
	jobs    []*job
}

type spill struct {
	term  *term
	shape Vec
}

// Make plans steps, which hold no pending node below their roots, over buffers.
func Make(steps []Step, buffers []Buffer, inputs Inputs, limits Limits) *Program {
	p := &planner{
		limits: limits, inputs: inputs, buffers: slices.Clone(buffers),
		terms: map[term]*term{}, domains: map[domain]*domain{},
		lowered: map[*expr.Node]*term{}, spilled: map[spill]*term{},
	}
	for _, step := range steps {
		if p.buffers[step.Buffer].Home == Grown {
			p.compact(step.Src, step.Buffer)
		} else if step.Src.Shape.Count() > 0 {
			p.step(step)
		}
	}
	return p.program()
}

func (p *planner) step(step Step) {
	shape := align(step.Src.Shape)
	value := p.lower(step.Src)
	if step.Tensor == nil {
		p.assign(dense(step.Buffer, step.Offset, step.Src.Type, shape), value, shape)
	} else {
		p.assignThrough(step.Tensor, shape.count(), func(dst Operand) { p.assign(dst, value, shape) })
	}
	if p.buffers[step.Buffer].read {
		// What was computed from the old contents must be computed again.
		p.lowered, p.spilled = map[*expr.Node]*term{}, map[spill]*term{}
	}
}

// assignThrough calls write with the operand of the view n, of which count
// elements will be written. Where strides cannot express a reshape, it writes
// to a dense copy and copies that back.
func (p *planner) assignThrough(n *expr.Node, count int, write func(Operand)) {
	if n.Kind == expr.KindStored {
		write(p.lower(n).operand)
		return
	}
	from := align(n.Args[0].Shape)
	p.assignThrough(n.Args[0], count, func(inner Operand) {
		if n.Kind == expr.KindView {
			write(inner.through(n))
			return
		}
		if dst, ok := inner.reshaped(from, align(n.Shape)); ok {
			write(dst)
			return
		}
		scratch := p.temporary(n.Type, from)
		if count < from.count() {
			p.assign(scratch, p.load(inner), from)
		}
		write(dense(scratch.Buffer, 0, n.Type, align(n.Shape)))
		p.assign(inner, p.load(scratch), from)
	})
}

func (p *planner) temporary(t op.Type, shape Vec) Operand {
	p.buffers = append(p.buffers, Buffer{Home: Temporary, Bytes: shape.count() * t.Size()})
	return dense(len(p.buffers)-1, 0, t, shape)
}

// store computes t into new dense memory, once, and returns the load of it.
func (p *planner) store(t *term, shape Vec) *term {
	key := spill{t, shape}
	if p.spilled[key] == nil {
		dst := p.temporary(t.typ, shape)
		p.assign(dst, t, shape)
		p.spilled[key] = p.load(dst)
	}
	return p.spilled[key]
}

// spill is store without the axes along which t merely repeats.
func (p *planner) spill(t *term, shape Vec) *term {
	if t.finishes != nil {
		return p.store(t, shape)
	}
	used := align(nil)
	visit([]*term{t}, func(t *term) {
		for axis, stride := range t.operand.Strides {
			if stride != 0 {
				used[axis] = shape[axis]
			}
		}
	})
	return p.store(t, used)
}

// lower returns the term for n, first queueing the passes that it cannot fuse.
func (p *planner) lower(n *expr.Node) *term {
	if n.Shape.Count() == 0 {
		return p.fixed(n.Type, 0) // only a masked lane ever sees it
	}
	if t := p.lowered[n]; t != nil {
		return t
	}
	var t *term
	switch n.Kind {
	case expr.KindStored:
		buffer, offset := p.inputs.Place(n)
		t = p.load(dense(buffer, offset, n.Type, align(n.Shape)))
	case expr.KindHost:
		buffer, offset := p.inputs.Place(n)
		t = p.load(strided(buffer, offset, n, n.Ints, n.Type.Size()))
	case expr.KindRamp:
		t = p.load(strided(NoBuffer, n.Ints[0], n, n.Ints[1:], 1))
	case expr.KindLiteral:
		t = p.intern(term{verb: Literal, typ: n.Type, index: p.inputs.Literal(n)})
	case expr.KindFixed:
		t = p.fixed(n.Type, n.Bits)
	case expr.KindApply:
		t = p.apply(n)
	case expr.KindView:
		t, _ = p.rewrite(p.elements(n.Args[0]), func(o Operand) (Operand, bool) { return o.through(n), true })
	case expr.KindReshape:
		t = p.reshape(p.elements(n.Args[0]), align(n.Args[0].Shape), align(n.Shape))
	case expr.KindFold:
		t = p.fold(n)
	case expr.KindScan:
		t = p.scan(n)
	case expr.KindGather:
		t = p.gather(n)
	default:
		panic("plan: a pending or failed node reached the planner")
	}
	p.lowered[n] = t
	return t
}

// elements returns n as a term that can be evaluated at any index.
func (p *planner) elements(n *expr.Node) *term {
	t := p.lower(n)
	if t.finishes != nil {
		return p.spill(t, align(n.Shape))
	}
	return t
}

func (p *planner) reshape(t *term, from, to Vec) *term {
	reshape := func(o Operand) (Operand, bool) { return o.reshaped(from, to) }
	reshaped, ok := p.rewrite(t, reshape)
	if !ok {
		reshaped, _ = p.rewrite(p.store(t, from), reshape)
	}
	return reshaped
}

func (p *planner) apply(n *expr.Node) *term {
	operands := n.Operands()
	args := make([]*term, len(operands))
	var finishes *domain
	fusible := true
	for i, arg := range operands {
		t := p.lower(arg)
		args[i] = t
		if t.finishes != nil {
			fusible = fusible && (finishes == nil || finishes == t.finishes) && arg.Shape.Count() == n.Shape.Count()
			finishes = t.finishes
		}
		fusible = fusible && !t.varies
	}
	if !fusible {
		for i, arg := range operands {
			args[i] = p.elements(arg)
		}
	}
	// Spill the costliest argument until the call fits, with a binding left for its result.
	for !p.fits(1, args...) {
		worst, most := 0, 0
		for i, arg := range args {
			if c := measure(arg); c.calls+c.bindings+c.words > most && !arg.plain() {
				worst, most = i, c.calls+c.bindings+c.words
			}
		}
		args[worst] = p.spill(args[worst], align(operands[worst].Shape))
		p.lowered[operands[worst]] = args[worst]
		for i, arg := range args {
			if arg.finishes != nil {
				args[i] = p.elements(operands[i])
			}
		}
	}
	return p.call(n.Func(), args...)
}

// plain reports whether storing t would gain nothing.
func (t *term) plain() bool { return t.verb == Load || t.verb == Literal || t.verb == Fixed }

// fits reports whether one kernel can compute terms and have spare bindings left.
func (p *planner) fits(spare int, terms ...*term) bool {
	c := measure(terms...)
	return c.calls < maxStepCalls && c.words <= maxFoldWords && c.bindings+spare <= p.limits.Bindings
}

func (p *planner) result(n *expr.Node, terms *term, d domain) *term {
	fn := op.Func{Op: n.Op, In: n.Type, Out: n.Type}
	return p.intern(term{verb: Result, typ: n.Type, fn: fn, args: [3]*term{terms}, finishes: unique(p.domains, d)})
}

func (p *planner) fold(n *expr.Node) *term {
	x := n.Args[0]
	if x.Shape.Count() == 0 {
		return p.fixed(n.Type, 0)
	}
	d := domain{form: Reduce, shape: align(x.Shape)}
	for axis, extent := range x.Shape {
		if expr.AxisSet(n.Bits).Has(axis) && extent > 1 {
			d.reduced |= 1 << (MaxAxes - len(x.Shape) + axis)
		}
	}
	return p.result(n, p.elements(x), d)
}

func flat(count int) Vec { return align(expr.Shape{count}) }

// scanBindings are those that a scan or compaction needs for its tiles' states and its result.
const scanBindings = 2

func (p *planner) scan(n *expr.Node) *term {
	shape := flat(n.Shape.Count())
	terms := p.reshape(p.elements(n.Args[0]), align(n.Shape), shape)
	if !p.fits(scanBindings, terms) {
		terms = p.store(terms, shape)
	}
	return p.result(n, terms, domain{form: Scan, shape: shape, row: n.Shape[len(n.Shape)-1], subject: terms})
}

func (p *planner) compact(n *expr.Node, buffer int) {
	count := n.Args[0].Shape.Count()
	if count == 0 {
		return
	}
	shape := flat(count)
	keep, value := p.elements(n.Args[0]), p.intern(term{verb: Spacing, typ: op.I64})
	if n.Kind == expr.KindCompact {
		value = p.elements(n.Args[1])
	}
	if !p.fits(scanBindings, keep, value) && !keep.plain() {
		keep = p.store(keep, shape)
	}
	if !p.fits(scanBindings, keep, value) {
		value = p.store(value, shape)
	}
	out := output{dst: Operand{Buffer: buffer, Type: n.Type}, value: value, finish: true, trim: int(n.Bits)}
	p.queue(p.newJob(domain{form: Compact, shape: shape, subject: keep}, out))
}

// gather reads a table that does not fit one binding part by part, each part
// falling back on what the ones before it found.
func (p *planner) gather(n *expr.Node) *term {
	x, shape := n.Args[0], align(n.Shape)
	count, size := x.Shape.Count(), x.Type.Size()
	found := p.fixed(n.Type, 0)
	if count == 0 {
		return found
	}
	table := p.elements(x)
	contiguous := table.verb == Load && table.reads() && table.operand.Strides == dense(0, 0, x.Type, flat(count)).Strides
	if !contiguous || p.buffers[table.operand.Buffer].Home == Host {
		table = p.store(table, flat(count))
	}
	at := p.elements(n.Args[1])
	if !p.fits(3, at) {
		at = p.spill(at, shape)
	}
	part := p.limits.WindowBytes / 2 / size
	for first := 0; first < count; first += part {
		if !p.fits(2, at, found) {
			found = p.spill(found, shape)
		}
		o := table.operand
		o.Offset, o.Strides, o.First, o.Table = o.Offset+first*size, Vec{}, first, min(part, count-first)
		found = p.intern(term{verb: Gather, typ: x.Type, args: [3]*term{at, found}, operand: o})
	}
	return found
}
