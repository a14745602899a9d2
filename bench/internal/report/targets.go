package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/vkops/vkops/bench/internal/workload"
)

// A Target is a bound on one figure.
type Target struct {
	Row, Figure string
	Measured    float64 // NaN if a side that it needs has no good result
	Bound       float64
	AtMost      bool
}

// Verdict returns "met", "MISSED" or "not measured".
func (t Target) Verdict() string {
	switch {
	case math.IsNaN(t.Measured):
		return "not measured"
	case t.AtMost && t.Measured <= t.Bound, !t.AtMost && t.Measured >= t.Bound:
		return "met"
	default:
		return "MISSED"
	}
}

// Targets returns the targets that apply to the report's kind of device and to the rows that were run.
func (r *Report) Targets() []Target {
	j := &judge{report: r}
	switch r.Device.Kind {
	case "go":
		for _, w := range slices.Concat(workload.ElementWise, workload.Reductions, workload.Scans) {
			j.faster(w.Name, 1, "a plain loop", r.Row(w.Name).Value(workload.GoLoop))
		}
		return j.targets
	case "software":
		for _, w := range workload.ElementWise {
			j.rate(w.Name, 1)
		}
	default:
		j.throughput()
		j.latency()
		j.rate(workload.Upload, 38)
		j.rate(workload.Download, 38)
		j.atMost(workload.SmallRun, "µs each", j.ours(workload.SmallRun), 5)
	}
	j.atMost(workload.PlanAllocs, "per run", j.ours(workload.PlanAllocs), 0)
	j.atMost(workload.PlanObjects, "per run", j.ours(workload.PlanObjects), 0)
	j.atMost(workload.FirstUse, "ms", j.ours(workload.FirstUse), 100)
	return j.targets
}

type judge struct {
	report  *Report
	targets []Target
}

func (j *judge) throughput() {
	r := j.report
	for _, w := range workload.ElementWise {
		j.faster(w.Name, 0.95, "the best peer", r.Row(w.Name).Best(IsPeer).Value)
	}
	// These leads come from fusing without effort. Reductions packed into SIMD words by hand reach
	// the memory limit too, so they appear in the tables but no lead over them is asked for.
	unpacked := func(side string) bool { return IsPeer(side) && side != PackedCUB }
	for i, lead := range []float64{1.05, 1.2, 2.3} {
		name := workload.Reductions[i].Name
		j.faster(name, lead, "the best peer except "+PackedCUB, r.Row(name).Best(unpacked).Value)
	}
	for i, lead := range []float64{1, 1, 1.3} {
		name := workload.Scans[i].Name
		j.faster(name, lead, "the best peer", r.Row(name).Best(IsPeer).Value)
	}

	fused := slices.Concat(workload.ElementWise, workload.Reductions)
	product := 1.0
	for _, w := range fused {
		row := r.Row(w.Name)
		product *= row.Value(PyTorch) / j.ours(w.Name)
		j.atLeast(w.Name, "% of copy bandwidth", 100*row.Rate(j.ours(w.Name))/r.CopyRate(), 90)
	}
	mean := math.Pow(product, 1/float64(len(fused)))
	j.targets = append(j.targets, Target{Row: "first ten rows", Figure: "× PyTorch, geometric mean", Measured: mean, Bound: 4})
}

func (j *judge) latency() {
	framework := func(name string) float64 { return j.report.Row(name).Value(PyTorch, TorchCompile, JAX) }
	for _, side := range workload.ImageSides {
		name := workload.Resident(side)
		row := j.report.Row(name)
		j.faster(name, 2, "the best framework", framework(name))
		j.atMost(name, "a Plan's time over CUB's", row.Value(workload.VkopsPlan)/row.Value(CUB), 1.3)
	}
	for _, host := range []struct {
		name              string
		framework, openCV float64
	}{
		{workload.Host(1000), 2, 0},
		{workload.Host(2000), 2, 1},
		{workload.Host(4000), 4, 2},
		{workload.HostLarge, 5, 2.7},
	} {
		j.faster(host.name, host.framework, "the best framework", framework(host.name))
		if host.openCV > 0 {
			j.faster(host.name, host.openCV, OpenCV, j.report.Row(host.name).Value(OpenCV))
		}
	}
}

func (j *judge) ours(row string) float64 { return j.report.Row(row).Value(workload.Vkops) }

func (j *judge) faster(row string, lead float64, than string, theirs float64) {
	j.atLeast(row, fmt.Sprint("× ", than), theirs/j.ours(row), lead)
}

func (j *judge) rate(row string, bound float64) {
	j.atLeast(row, "GB/s", j.report.Row(row).Rate(j.ours(row)), bound)
}

func (j *judge) atLeast(row, figure string, measured, bound float64) {
	j.add(Target{row, figure, measured, bound, false})
}

func (j *judge) atMost(row, figure string, measured, bound float64) {
	j.add(Target{row, figure, measured, bound, true})
}

func (j *judge) add(t Target) {
	if j.report.Row(t.Row).Name != "" {
		j.targets = append(j.targets, t)
	}
}
