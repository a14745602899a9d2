package plan

import "slices"

// An output is a value and the place where it goes.
type output struct {
	dst    Operand
	value  *term
	finish bool // computed from the job's folds, not in its body
	trim   int
}

// An access is a range of memory that a job reads or writes.
type access struct {
	operand  Operand
	lo, hi   int
	lockstep bool // each index touches its own element, at the time the body visits it
}

// A job is a pass before its axes are laid out.
type job struct {
	domain
	outputs       []output
	reads, writes []access
}

func (j *job) roots() []*term {
	roots := []*term{j.subject}
	for _, out := range j.outputs {
		roots = append(roots, out.value)
	}
	return roots
}

func (j *job) touch(o Operand, lockstep bool) access {
	lo, hi := o.Span(j.shape[:])
	return access{o, lo, hi, lockstep && (j.form == Map || j.form == Reduce)}
}

func (p *planner) newJob(d domain, out output) *job {
	j := &job{domain: d, outputs: []output{out}}
	j.writes = []access{j.touch(out.dst, !out.finish)}
	visit(j.roots(), func(t *term) {
		if t.reads() {
			j.reads = append(j.reads, j.touch(t.operand, t.verb == Load))
		}
	})
	return j
}

// overlap reports whether one of writes meets one of others. With inPlace, it
// overlooks elements that are read and then written at the same index.
func overlap(writes, others []access, inPlace bool) bool {
	for _, w := range writes {
		for _, o := range others {
			meet := w.operand.Buffer == o.operand.Buffer && w.lo < o.hi && o.lo < w.hi
			same := inPlace && w.lockstep && o.lockstep && w.operand == o.operand
			if meet && !same {
				return true
			}
		}
	}
	return false
}

// assign queues dst = value over shape, through a temporary if the job would
// overwrite what it has yet to read.
func (p *planner) assign(dst Operand, value *term, shape Vec) {
	if value == p.load(dst) {
		return
	}
	d, out, ok := domain{form: Map, shape: shape}, output{dst: dst, value: value}, true
	if value.finishes != nil {
		d, out.finish = *value.finishes, true
		results := d.shape
		for axis := range results {
			if d.reduced.Has(axis) {
				results[axis] = 1
			}
		}
		out.dst, ok = dst.reshaped(shape, results)
	}
	j := p.newJob(d, out)
	if !ok || overlap(j.writes, j.reads, true) {
		p.assign(dst, p.store(value, shape), shape)
		return
	}
	p.queue(j)
	if b := &p.buffers[dst.Buffer]; shape.count()*dst.Type.Size() == b.Bytes {
		b.Replaced = true
	}
}

// hasRoom reports whether j fits one kernel.
func (p *planner) hasRoom(j *job) bool {
	c := measure(j.roots()...)
	bindings := max(c.bindings, 1) + len(j.outputs)
	if j.form == Scan || j.form == Compact {
		bindings++
	}
	return c.calls <= maxPassCalls && c.words <= maxFoldWords && bindings <= p.limits.Bindings
}

// lookBack is how many earlier jobs a new one tries to join.
const lookBack = 8

// queue adds j to an earlier job that reads the same data, or else to the end.
func (p *planner) queue(j *job) {
	for _, r := range j.reads {
		b := &p.buffers[r.operand.Buffer]
		b.read, b.Needed = true, b.Needed || !b.Replaced
	}
	p.buffers[j.outputs[0].dst.Buffer].Written = true

	for i := len(p.jobs) - 1; i >= max(len(p.jobs)-lookBack, 0); i-- {
		earlier := p.jobs[i]
		if overlap(earlier.writes, j.reads, false) || overlap(earlier.writes, j.writes, false) {
			break
		}
		if both := join(earlier, j); both != nil && p.hasRoom(both) {
			p.jobs[i] = both
			return
		}
		if overlap(j.writes, earlier.reads, false) {
			break
		}
	}
	p.jobs = append(p.jobs, j)
}

// join returns one job that does a and then b, or nil if that is unsafe or saves nothing.
func join(a, b *job) *job {
	both := &job{domain: a.domain}
	switch {
	case a.shape != b.shape || a.form == Scan || overlap(b.writes, a.reads, true):
		return nil
	case a.form == Map && b.form == Reduce:
		both.domain = b.domain
	case a.form == Reduce && b.form == Map:
	case a.domain != b.domain:
		return nil
	}
	if !overlap(a.reads, b.reads, false) && len(a.reads)+len(b.reads) > 0 {
		return nil
	}
	both.outputs = slices.Concat(a.outputs, b.outputs)
	both.reads, both.writes = slices.Concat(a.reads, b.reads), slices.Concat(a.writes, b.writes)
	return both
}
