package kernel

import (
	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
	"github.com/vkops/vkops/spirv"
)

// accumulators has, for each fold, a variable for each group of a tile of results.
type accumulators [][]spirv.Variable

func (l linker) reduce() {
	l.argument("team_shift", argTeamShift)
	l.argument("kept_tiles", argKeptTiles)
	l.argument("reduced_tiles", argReducedTiles)
	l.argument("part_step", argPartStep)
	l.argument("part_span", argPartSpan)
	l.argument("tile_step", argTileStep)
	l.feature("has_teams", l.hasTeams())
	t := l.hook("hook_part")
	part, _ := t.divide(t.Params[0], argKeptTiles, 0)
	t.Return(part)

	t = l.hook("hook_settle")
	terms := l.accumulators(t, func(f plan.Fold) op.Type { return l.Body.Instrs[f.Value].Type })
	sums := l.accumulators(t, func(f plan.Fold) op.Type { return f.Type })
	l.settle(t, terms, sums)

	// Lanes past a row's end matter only if the lanes are to be combined.
	rowWise := l.Reduced.Has(l.vector)
	l.feature("has_batches", l.rows > 1)
	if rowWise {
		l.fold(l.hook("hook_fold"), terms, true)
	}
	switch {
	case !rowWise:
		l.feature("is_whole", true)
		l.fold(l.hook("hook_fold_whole"), terms, false)
	case l.sparesMasks():
		t = l.hook("hook_is_whole")
		t.locateTile(t.Params[0], t.Params[1])
		t.Return(t.Call("index_is_whole", t.valid, t.Uint(l.length)))
		l.fold(l.hook("hook_fold_whole"), terms, false)
	}
	if l.hasTeams() {
		l.exchange(sums)
	}

	t = l.hook("hook_finish")
	t.length, t.depth = l.resultTile()
	t.part = t.Params[1]
	t.locateTile(t.Params[0], spirv.Value{})
	t.store(&l.Finish, t.evaluate(&l.Finish, func(in plan.Instr, group int) spirv.Value { return t.Get(sums[in.Index][group]) }))
}

// sparesMasks reports whether whole tiles get a copy of the body without masks.
func (k *Kernel) sparesMasks() bool {
	return k.Reduced.Has(k.vector) && k.tuning.Unroll && k.weight() <= maxUnmaskedWeight && k.affords(2)
}

func (l linker) accumulators(t *tile, typeOf func(plan.Fold) op.Type) accumulators {
	length, depth := l.resultTile()
	all := make(accumulators, len(l.Folds))
	for i, f := range l.Folds {
		like := t.constant(typeOf(f), 0)
		for range depth * ceilDiv(length, lanes) {
			all[i] = append(all[i], t.Variable(like))
		}
	}
	return all
}

func (l linker) fold(t *tile, into accumulators, masked bool) {
	t.locateTile(t.Params[0], t.Params[1])
	values := t.evaluate(&l.Body, nil)
	length, depth := l.resultTile()
	perRow, resultsPerRow := t.length/lanes, ceilDiv(length, lanes)
	for i, f := range l.Folds {
		typ := l.Body.Instrs[f.Value].Type
		for group, term := range values[f.Value] {
			if masked {
				term = t.masked(term, typ, group%perRow)
			}
			sum := into[i][group/perRow%depth*resultsPerRow+group%resultsPerRow]
			t.Set(sum, t.Call(f.Merge(typ).Name(), t.Get(sum), term))
		}
	}
	t.store(&l.Body, values)
}

func (l linker) settle(t *tile, terms, sums accumulators) {
	for i, f := range l.Folds {
		widen, differs := l.widening(f)
		for group, variable := range terms[i] {
			v := t.Get(variable)
			for apart := lanes / 2; apart > 0 && l.Reduced.Has(l.vector); apart /= 2 {
				swapped := t.value(widen.In, func(word int) spirv.Value {
					return t.lanes(func(lane int) spirv.Value { return t.Part(t.word(v, widen.In, word), lane^apart) })
				})
				v = t.Call(f.Merge(widen.In).Name(), v, swapped)
			}
			if differs {
				v = t.Call(widen.Name(), v)
			}
			t.Set(sums[i][group], v)
		}
	}
}

// exchange fills the hooks by which a team combines its sums, of which only the first lane counts.
func (l linker) exchange(sums accumulators) {
	share, absorb := l.hook("hook_share"), l.hook("hook_absorb")
	cell := 0
	for i, f := range l.Folds {
		for _, sum := range sums[i] {
			own := share.Get(sum)
			for word := range f.Type.Words() {
				share.Do("fold_share", share.Params[0], share.Uint(cell+word), share.Part(share.word(own, f.Type, word), 0))
			}
			other := absorb.value(f.Type, func(word int) spirv.Value {
				return absorb.splat(absorb.Call("fold_shared", absorb.Params[0], absorb.Uint(cell+word)))
			})
			absorb.Set(sum, absorb.Call(f.Merge(f.Type).Name(), absorb.Get(sum), other))
			cell += f.Type.Words()
		}
	}
}
