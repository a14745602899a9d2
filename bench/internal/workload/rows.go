package workload

import (
	"fmt"
	"slices"

	"github.com/vkops/vkops/bench/internal/timing"
)

// A Section is a group of rows that are timed in the same way.
type Section string

// The sections.
const (
	Throughput Section = "throughput" // resident data, calls back to back
	Latency    Section = "latency"    // from one call to its result on the host
	Transfer   Section = "transfer"   // one copy between a Go slice and the device
	Overhead   Section = "overhead"   // costs that do not depend on the data
)

// The sides: the ways in which this package runs a row.
const (
	Vkops         = "vkops"
	VkopsPlan     = "vkops Plan"
	VkopsHost     = "vkops NewHost"
	VkopsHostPlan = "vkops NewHost Plan"
	GoLoop        = "Go loop"
)

// BurstCalls is the number of calls made back to back in a throughput row.
const BurstCalls = 20

// A Row is a workload at one size, with the ways in which vkops runs it.
type Row struct {
	Name, Title string
	Section     Section
	Workload    *Workload
	Bytes       int // of each input
	Calls       int // made back to back before each wait
	Variants    []Variant
}

// A Variant is one of vkops' columns in a row.
type Variant struct {
	Side string
	Mode Mode
}

// ImageSides are the widths and heights of the images in the latency rows.
var ImageSides = []int{1000, 2000, 4000}

// Names of rows that are not named after their workload.
const (
	HostLarge = "host-large"
	Upload    = "upload"
	Download  = "download"
	SmallRun  = "small-run"
)

// Resident names the latency row for square images on the device.
func Resident(side int) string { return fmt.Sprint("resident-", side) }

// Host names the latency row for square images in host memory.
func Host(side int) string { return fmt.Sprint("host-", side) }

// Rows lists the timed rows. Large inputs have the given size in bytes.
func Rows(large int) []Row {
	var rows []Row
	for _, w := range slices.Concat([]*Workload{Copy}, ElementWise, Reductions, Scans) {
		rows = append(rows, Row{w.Name, w.Title, Throughput, w, large, BurstCalls, []Variant{{Side: Vkops}}})
	}

	resident := []Variant{
		{Vkops, Mode{OnDevice, InGoSlices, ByItem}},
		{VkopsPlan, Mode{OnDevice, InGoSlices, ByPlan}},
	}
	host := []Variant{
		{Vkops, Mode{InGoSlices, InGoSlices, ByItem}},
		{VkopsPlan, Mode{InGoSlices, InGoSlices, ByPlan}},
		{VkopsHost, Mode{InHost, InGoSlices, ByItem}},
		{VkopsHostPlan, Mode{InHost, InGoSlices, ByPlan}},
	}
	for _, side := range ImageSides {
		rows = append(rows, Row{Resident(side), fmt.Sprintf("resident, %d²", side), Latency, LInf, side * side, 1, resident})
	}
	for _, side := range ImageSides {
		rows = append(rows, Row{Host(side), fmt.Sprintf("in Go slices, %d²", side), Latency, LInf, side * side, 1, host})
	}
	return append(rows,
		Row{HostLarge, fmt.Sprintf("in Go slices, %d MiB each", large>>20), Latency, LInf, large, 1, host},
		Row{Upload, "upload", Transfer, Copy, large, 1, []Variant{{Vkops, Mode{Inputs: InGoSlices}}}},
		Row{Download, "download", Transfer, Copy, large, 1, []Variant{{Vkops, Mode{Outputs: InGoSlices}}}},
		Row{SmallRun, "a small Run in a stream, µs", Overhead, AbsDiffU8, 1024, 1000,
			[]Variant{{Side: Vkops}, {VkopsPlan, Mode{Call: ByPlan}}}},
	)
}

// Burst returns a function that makes the row's calls on j and waits for them.
func (r Row) Burst(j *Job) func() error {
	if j.dev == nil {
		return j.Call // a loop has no queue to fill
	}
	if j.mode.Outputs == InGoSlices {
		return timing.Burst(r.Calls, j.Call, func() error { return nil }) // each call has waited
	}
	return timing.Burst(r.Calls, j.Call, j.Wait)
}

// Time returns the median time of one call of j, in microseconds.
func (r Row) Time(j *Job) (float64, error) {
	burst, err := timing.Standard.Median(r.Burst(j))
	if j.dev == nil {
		return timing.Micros(burst), err
	}
	return timing.Micros(burst) / float64(r.Calls), err
}

// Moved returns the fewest bytes that one call must move: over the link in a
// transfer, and otherwise read plus written.
func (r Row) Moved() float64 {
	if r.Section == Transfer {
		return float64(r.Bytes)
	}
	return float64(r.Bytes) * r.Workload.Traffic
}
