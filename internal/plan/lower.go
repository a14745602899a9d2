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
