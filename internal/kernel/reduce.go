package kernel

import (
	"slices"

	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
)

const (
	// maxLoop is the iterations that an invocation may spend on folding. It leaves
	// the rest of lavapipe's cap of 65535, which all its loops share, for finishing.
	maxLoop = 1 << 15
	// innerTrips is the most iterations of a loop over four lanes or words.
	innerTrips = 5
	// maxFloatChain is the most float64 additions in a row, which err by at most 1.2e-13.
	maxFloatChain = 1024
	// scatteredPartials is the most sums that are cheap to write far apart.
	scatteredPartials = 1 << 17
)

// layReduce lays out a reduction. If one dispatch cannot finish it, it leaves
// partial sums, and returns the pass that reduces those.
func (k *Kernel) layReduce(t Target) (next *plan.Pass) {
	bounds := k.bounds(t)
	k.cut(bounds)
	k.chooseTeams(t)
	cut := func() bool { return k.Count(k.Step, true) < k.Count(k.Shape, true) }
	if byHost := k.suitsHost(t); byHost || k.parts > 1 || cut() || k.loopLength() > k.loopLimit() {
		if next = k.leavePartials(t); byHost {
			k.Rest = next
		}
	}
	for {
		k.cut(bounds)
		k.fitTeams(t)
		switch {
		case k.loopLength() > k.loopLimit():
			bounds.Terms = k.Count(k.Step, true) / 2
		case k.mostTiles(k.kept)*k.team*k.parts > t.Groups*k.groupSize && k.Count(k.Step, false) > 1:
			bounds.Elements = k.Count(k.Step, false) / 2
		case next == nil && cut():
			next = k.leavePartials(t)
		default:
			if cut() {
				k.carry()
			}
			k.chooseBatch()
			return next
		}
	}
}

// oneRow reports whether each result's terms lie along one long axis, the last.
func (k *Kernel) oneRow() bool {
	last := len(k.Shape) - 1
	return k.Reduced == 1<<last && k.Step[last] >= 8*longRow
}

// chooseBatch has an invocation load several tiles at a time, where only its last can be an edge.
func (k *Kernel) chooseBatch() {
	batch := k.tuning.FoldBatch
	edgesLast := !k.Reduced.Has(k.vector) && k.Count(k.Shape, true) >= 16*k.depth || k.oneRow() && k.block == 0
	if edgesLast && len(k.Body.Stores) == 0 && k.weight() <= maxBatchedWeight && k.affords(2*batch) {
		k.rows = batch
	}
}

// suitsHost reports whether the results all go to Go memory, from few partial sums.
func (k *Kernel) suitsHost(t Target) bool {
	onDevice := func(s plan.Store) bool { return t.StagedBytes(k.Operands[s.Operand].Buffer) == 0 }
	results := k.Count(k.Shape, false) / k.Count(k.Shape, true)
	return results*k.parts <= k.tuning.HostSums && !slices.ContainsFunc(k.Finish.Stores, onDevice)
}

// mostTiles is tiles for a whole piece, allowing for a skew that is yet to be chosen.
func (k *Kernel) mostTiles(digits []digit) int {
	k.skew.mask = k.length - 1
	defer func() { k.skew.mask = 0 }()
	return k.tiles(digits, k.Step)
}

func (k *Kernel) loopLength() int { return ceilDiv(k.mostTiles(k.reduced), k.team*k.parts) }

// loopLimit returns the most tiles that one invocation may fold.
func (k *Kernel) loopLimit() int {
	length, depth := k.resultTile()
	terms := k.length * k.depth / (length * depth) // that a tile adds to each result
	limit := min(maxLoop/k.tileTrips(), expr.FoldTerms/terms)
	if slices.ContainsFunc(k.Folds, func(f plan.Fold) bool { return f.Type.Float() }) {
		inLane := terms
		if length == 1 {
			inLane /= lanes
		}
		limit = min(limit, maxFloatChain/inLane)
	}
	return limit
}

// tileTrips bounds the iterations that folding one tile takes. Float arithmetic
// loops on rare operands, and stores do at the ends of rows.
func (k *Kernel) tileTrips() int {
	loops := count01(k.goesByLane(&k.Body))
	for _, in := range k.Body.Instrs {
		loops += count01(in.Verb == plan.Call && in.Func.Out.Float())
	}
	for _, s := range k.Body.Stores {
		loops += 2 * k.Operands[s.Operand].Type.Words()
	}
	const own = 8 // the fold's loops, with room to spare
	return own + innerTrips*loops*k.depth*ceilDiv(k.length, lanes)
}

func (k *Kernel) hasTeams() bool { return k.tuning.Teams && k.Reduced.Has(k.vector) }

func (k *Kernel) chooseTeams(t Target) {
	kept, reduced := k.tiles(k.kept, k.Step), k.tiles(k.reduced, k.Step)
	threads, least := k.tuning.ColumnSums/k.length, k.tuning.ColumnTiles
	if k.Reduced.Has(k.vector) {
		threads, least = k.tuning.RowThreads, k.tuning.RowTiles
	}
	if k.hasTeams() {
		// Combining a team costs as much as several tiles, unless the device would be idle.
		k.team = max(floorPow2(reduced/8), min(floorPow2(reduced/2), 4))
		for kept*k.team < threads/8 && 2*k.team <= reduced {
			k.team *= 2
		}
	}
	k.fitTeams(t)
	if reduced > k.team*k.tuning.DirectTiles && 2*kept*k.team <= threads {
		// Beyond one wave of invocations, more parts only shorten the last wave's tail.
		most := threads / (kept * k.team)
		k.parts = max(min(most/4, reduced/(k.team*least)), min(most, reduced/(k.team*4*least)))
	}
	k.parts = max(k.parts, ceilDiv(k.mostTiles(k.reduced), k.team*k.loopLimit()))
	k.parts = max(min(k.parts, t.Groups*k.groupSize/(kept*k.team)), 1)
}

// fitTeams shrinks the workgroup until its accumulators fit shared memory.
func (k *Kernel) fitTeams(t Target) {
	if !k.hasTeams() {
		k.team, k.scratchWords = 1, 0
		return
	}
	_, depth := k.resultTile()
	words := 0
	for _, f := range k.Folds {
		words += depth * f.Type.Words()
	}
	k.groupSize = min(k.groupSize, floorPow2(t.SharedBytes/(4*words)))
	k.team, k.scratchWords = min(k.team, k.groupSize), words*k.groupSize
	k.parts = min(k.parts, t.Groups*k.groupSize/k.team)
}

// widening returns the function from a fold's terms to its sums, if they differ.
func (k *Kernel) widening(f plan.Fold) (op.Func, bool) {
	term := k.Body.Instrs[f.Value].Type
	return op.Func{Op: op.Wrap, In: term, Out: f.Type}, term != f.Type
}
