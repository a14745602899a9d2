package plan

import (
	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/op"
)

// While planning, the axes of a tensor occupy the end of a Vec, and an axis of
// extent 1 has stride 0. Broadcasting then changes nothing.

// align returns shape at the end of a Vec of ones.
func align(shape expr.Shape) Vec {
	v := Vec{}
	for axis := range v {
		v[axis] = 1
	}
	copy(v[MaxAxes-len(shape):], shape)
	return v
}

func (v *Vec) count() int { return expr.Shape(v[:]).Count() }

// dense returns the row-major operand of the given shape.
func dense(buffer, offset int, t op.Type, shape Vec) Operand {
	o := Operand{Buffer: buffer, Type: t, Offset: offset}
	for axis, stride := MaxAxes-1, t.Size(); axis >= 0; axis-- {
		if shape[axis] > 1 {
			o.Strides[axis] = stride
		}
		stride *= shape[axis]
	}
	return o
}

// strided returns the operand with the given strides, in units of unit.
func strided(buffer, offset int, n *expr.Node, strides []int, unit int) Operand {
	o := Operand{Buffer: buffer, Type: n.Type, Offset: offset}
	for axis, extent := range n.Shape {
		if extent > 1 {
			o.Strides[MaxAxes-len(n.Shape)+axis] = strides[axis] * unit
		}
	}
	return o
}

// through returns o as the view sees it.
func (o Operand) through(view *expr.Node) Operand {
	old := o.Strides
	source := old[MaxAxes-len(view.Args[0].Shape):]
	for axis, start := range view.Origin() {
		o.Offset += start * source[axis]
	}
	o.Strides = Vec{}
	for axis, extent := range view.Shape {
		if from, step := view.Source(axis); extent > 1 && step != 0 {
			o.Strides[MaxAxes-len(view.Shape)+axis] = step * source[from]
		}
	}
	return o
}

// reshaped returns o, of shape from, with shape to, if strides can express that.
func (o Operand) reshaped(from, to Vec) (Operand, bool) {
	old := o.Strides
	o.Strides = Vec{}
	// Each new axis takes its extent out of a run of evenly spaced elements,
	// which grows by the old axes that continue it.
	next, run, stride := MaxAxes-1, 1, 0
	for axis := MaxAxes - 1; axis >= 0; axis-- {
		if to[axis] == 1 {
			continue
		}
		for ; run%to[axis] != 0; next-- {
			switch {
			case from[next] == 1:
			case run == 1:
				run, stride = from[next], old[next]
			case old[next] == run*stride:
				run *= from[next]
			default:
				return o, false
			}
		}
		o.Strides[axis] = stride
		run, stride = run/to[axis], stride*to[axis]
	}
	return o, true
}

// A domain is the set of indexes that a pass walks, and how.
type domain struct {
	form    Form
	shape   Vec
	reduced expr.AxisSet
	row     int
	subject *term // what a scan adds up, or where a compaction keeps
}

// A term is a formula with its views pushed down into its operands. Equal terms
// are one pointer, so a shared subexpression is computed once.
type term struct {
	verb    Verb
	typ     op.Type
	fn      op.Func
	args    [3]*term
	index   int
	bits    uint64
	operand Operand

	// A term is constant, or varies with its operands, or finishes the folds of a domain.
	varies   bool
	finishes *domain
}

func (p *planner) intern(t term) *term {
	if t.verb == Load || t.verb == Gather {
		t.varies = true
	}
	for _, arg := range t.args {
		if arg != nil && t.verb != Result {
			t.varies = t.varies || arg.varies
			if arg.finishes != nil {
				t.finishes = arg.finishes
			}
		}
	}
	return unique(p.terms, t)
}

func unique[T comparable](seen map[T]*T, v T) *T {
	if known := seen[v]; known != nil {
		return known
	}
	fresh := new(v)
	seen[v] = fresh
	return fresh
}

func (p *planner) load(o Operand) *term { return p.intern(term{verb: Load, typ: o.Type, operand: o}) }

func (p *planner) fixed(t op.Type, bits uint64) *term {
	return p.intern(term{verb: Fixed, typ: t, bits: bits})
}

func (p *planner) call(fn op.Func, args ...*term) *term {
	t := term{verb: Call, typ: fn.Out, fn: fn}
	copy(t.args[:], args)
	return p.intern(t)
}

// reads reports whether t itself reads memory.
func (t *term) reads() bool {
	return t.verb == Gather || t.verb == Load && t.operand.Buffer != NoBuffer
}

// visit calls f once on each term under roots, arguments first.
func visit(roots []*term, f func(*term)) {
	seen := map[*term]bool{nil: true}
	var walk func(*term)
	walk = func(t *term) {
		if seen[t] {
			return
		}
		seen[t] = true
		for _, arg := range t.args {
			walk(arg)
		}
		f(t)
	}
	for _, t := range roots {
		walk(t)
	}
}

// rewrite returns t with f applied to each loaded operand, unless f refuses one.
func (p *planner) rewrite(t *term, f func(Operand) (Operand, bool)) (*term, bool) {
	rewritten, all := map[*term]*term{}, true
	visit([]*term{t}, func(old *term) {
		fresh := *old
		for i, arg := range old.args {
			fresh.args[i] = rewritten[arg]
		}
		if old.verb == Load {
			var ok bool
			fresh.operand, ok = f(old.operand)
			all = all && ok
		}
		rewritten[old] = p.intern(fresh)
	})
	return rewritten[t], all
}

// A cost is what terms use up of a kernel.
type cost struct {
	calls    int // bounds the time to compile
	bindings int
	words    int // of accumulators, which must fit shared memory
}

// The most that one step, and one pass of several steps, may cost. Measuring a
// term takes time in proportion, so they also keep planning linear.
const (
	maxStepCalls = 96
	maxPassCalls = 192
	maxFoldWords = 32
)

func measure(roots ...*term) cost {
	var c cost
	visit(roots, func(t *term) {
		switch {
		case t.reads():
			c.bindings++
		case t.verb == Result:
			c.words += t.typ.Words()
		default:
			c.calls++
		}
	})
	return c
}
