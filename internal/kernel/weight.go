package kernel

import (
	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
)

// weight estimates the instructions that one element takes.
func (k *Kernel) weight() int {
	weight := len(k.Body.Stores)
	for _, in := range k.Body.Instrs {
		switch {
		case in.Verb == plan.Call:
			weight += callWeight(in.Func)
		case in.Verb != plan.Literal && in.Verb != plan.Fixed:
			weight++
		}
	}
	for _, f := range k.Folds {
		weight += callWeight(f.Merge(k.Body.Instrs[f.Value].Type))
	}
	if k.Form != plan.Reduce || k.Reduced == 0 {
		weight += 4 * len(k.Finish.Instrs)
	}
	return max(weight, 1)
}

func callWeight(f op.Func) int {
	words := max(f.In.Words(), f.Out.Words())
	switch {
	case f.Op == op.Wrap:
		return words - 1
	case f.Op >= op.QuickScale || f.Op == op.Where || !f.In.Float() && !f.Out.Float():
		return words
	case f.Out == op.Bool || f.Op >= op.Rank && f.Op <= op.UnrankDown:
		return 3 * words
	}
	return 12 * words // it has an integer form, for devices and values that need one
}

// Work returns the share of a time slice that a whole piece takes, out of Tuning.PieceWork.
func (k *Kernel) Work() int { return k.weight() * k.Count(k.Step, false) }

// affords reports whether the code for one tile may stand in a kernel so many times.
func (k *Kernel) affords(copies int) bool {
	budget := k.tuning.CodeBudget
	if k.small() {
		budget = k.tuning.SmallBudget
	}
	return copies*k.weight()*k.length*k.depth <= lanes*budget
}

// small reports whether compiling the pass matters more than running it.
func (k *Kernel) small() bool { return k.Count(k.Shape, false) < k.tuning.SmallElements }

// Beyond these weights arithmetic takes most of a kernel's time, so more copies
// of it would only slow compiling.
const (
	maxBatchedWeight  = 16 // to have several tiles' loads in flight
	maxUnmaskedWeight = 96 // to spare whole tiles their masks
)
