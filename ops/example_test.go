package ops_test

import (
	"context"
	"fmt"
	"log"

	"github.com/vkops/vkops/ops"
)

func ExampleNorm() {
	length, err := ops.Norm(ops.Of([]float32{3, 4}), ops.L2).Item(context.Background())
	fmt.Println(length, err)
	// Output: 5 <nil>
}

// The difference, the comparison and the count run as one pass over a and b.
func ExampleAbsDiff() {
	a, b := ops.Of([]uint8{0, 255, 10, 200}), ops.Of([]uint8{255, 0, 13, 196})
	changed, err := ops.Count(ops.Greater(ops.AbsDiff(a, b), 25)).Item(context.Background())
	fmt.Println(changed, err)
	// Output: 2 <nil>
}

// Quantised tensors compare by the numbers that they stand for, each with its own scale and zero point.
func ExampleGreater() {
	a := ops.Quantized(ops.Of([]uint8{228, 228, 128}), 0.02, 128) // 2, 2, 0
	b := ops.Quantized(ops.Of([]int8{17, 17, 17}), 0.05, -3)      // 1, 1, 1
	noise := ops.Of([]ops.Float16{ops.F16(0.1), ops.F16(0.9), ops.F16(0.1)})
	fmt.Println(ops.And(ops.Less(noise, 0.5), ops.Greater(a, b)).Values(context.Background()))
	// Output: [true false false] <nil>
}

// Head and tail flags mark where each run starts and ends.
func ExampleFlagHeads() {
	labels := ops.Of([]uint32{3, 3, 5, 2, 2, 7})
	heads, tails := ops.FlagHeads(labels, ops.NotEqual), ops.FlagTails(labels, ops.NotEqual)
	var first, last []int
	err := ops.Default().Run(context.Background(), ops.Into(&first, ops.Indexes(heads)), ops.Into(&last, ops.Indexes(tails)))
	fmt.Println(first, last, err)
	// Output: [0 2 3 5] [1 2 4 5] <nil>
}

// Writing to a device tensor allocates nothing, and Run does not wait for the result.
func ExampleMadSat() {
	ctx, dev := context.Background(), ops.Default()
	out := ops.New[int16](dev, 3)
	defer func() { _ = out.Close() }()
	if err := dev.Run(ctx, ops.Into(out, ops.MadSat(ops.Of([]int16{100, 20000, -20000}), 3, -100))); err != nil {
		log.Fatal(err)
	}
	fmt.Println(out.Values(ctx))
	// Output: [200 32767 -32768] <nil>
}

// A plan is recorded once and replayed for each frame.
func ExampleDevice_Record() {
	ctx, dev := context.Background(), ops.Default()
	const h, w = 2, 3
	frame, moved := make([]uint8, h*w), 0
	current, previous := ops.Of(frame, h, w), ops.New[uint8](dev, h, w)
	defer func() { _ = previous.Close() }()
	region := ops.AbsDiff(current, previous).Slice(1, 1, w) // all but the first column
	plan, err := dev.Record(ops.Into(&moved, ops.Count(ops.Greater(region, 25))), ops.Into(previous, current))
	if err != nil {
		log.Fatal(err) // the one check for everything above
	}
	defer func() { _ = plan.Close() }()

	for _, next := range [][]uint8{{0, 90, 90, 0, 0, 0}, {90, 90, 90, 0, 0, 0}, {90, 0, 0, 0, 0, 90}} {
		copy(frame, next)
		if err := plan.Run(ctx); err != nil {
			log.Fatal(err)
		}
		fmt.Println(moved)
	}
	// Output:
	// 2
	// 0
	// 3
}

// Several reductions in one Run share one pass.
func ExampleDistance() {
	got, want := ops.Of([]float32{1, 5, 7}), ops.Of([]float32{1, 2, 3})
	near := ops.IsClose(got, want, ops.Tolerance{Abs: 1e-5, Rel: 1e-3})
	maxAbs, l1, l2, bad := 0.0, 0.0, 0.0, 0
	err := ops.Default().Run(context.Background(),
		ops.Into(&maxAbs, ops.Distance(got, want, ops.LInf)),
		ops.Into(&l1, ops.Distance(got, want, ops.L1)),
		ops.Into(&l2, ops.Distance(got, want, ops.L2)),
		ops.Into(&bad, ops.Count(ops.Not(near))))
	fmt.Println(maxAbs, l1, l2, bad, err)
	// Output: 4 7 5 2 <nil>
}

// Run-length encode, then decode.
func ExampleRuns() {
	ctx := context.Background()
	var (
		values  []uint32
		lengths []int
	)
	v, l := ops.Runs(ops.Of([]uint32{7, 7, 7, 2, 9, 9}))
	if err := ops.Default().Run(ctx, ops.Into(&values, v), ops.Into(&lengths, l)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(values, lengths)

	// An element's run is the number of runs that end at or before it. This takes
	// elements × runs comparisons, none of them stored, so it suits long runs.
	ends := ops.CumSum[int](ops.Of(lengths))
	run := ops.Count(ops.LessEqual(ends, ops.Iota(6).Expand(1)), 1)
	fmt.Println(ops.Gather(ops.Of(values), run).Values(ctx))
	// Output:
	// [7 2 9] [3 1 2]
	// [7 7 7 2 9 9] <nil>
}

// Sums per group of a sorted column: the running total at each group's end, less the one before.
func ExampleCumSum() {
	keys, amounts := ops.Of([]int64{10, 10, 20, 30, 30, 30}), ops.Of([]int64{1, 2, 5, 7, 7, -4})
	last := ops.FlagTails(keys, ops.NotEqual)
	var groups, sums []int64
	err := ops.Default().Run(context.Background(),
		ops.Into(&groups, ops.Select(keys, last)),
		ops.Into(&sums, ops.AdjacentDifference(ops.Select(ops.CumSum[int64](amounts), last))))
	fmt.Println(groups, sums, err)
	// Output: [10 20 30] [3 5 10] <nil>
}

// The positions of changed pixels. No mask is stored, and only the positions are downloaded.
func ExampleIndexes() {
	const h, w = 2, 3
	before, after := ops.Of([]uint8{9, 9, 9, 9, 9, 9}, h, w), ops.Of([]uint8{9, 99, 9, 12, 9, 200}, h, w)
	positions, err := ops.Indexes(ops.Greater(ops.AbsDiff(before, after), 25)).Values(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, p := range positions {
		fmt.Println("x", p%w, "y", p/w)
	}
	// Output:
	// x 1 y 0
	// x 2 y 1
}

// Count the pixels that move from frame to frame, within a region of a clip.
func Example_motion() {
	const n, h, w = 3, 2, 3
	clip := ops.Of([]uint8{
		0, 0, 0, 0, 0, 0,
		80, 80, 0, 0, 80, 0,
		0, 80, 0, 0, 80, 90,
	}, n, h, w)
	region := clip.Slice(2, 1, w)
	delta := ops.AbsDiff(region.Slice(0, 1, n), region.Slice(0, 0, n-1))
	fmt.Println(ops.Count(ops.Greater(delta, 25), 1, 2).Values(context.Background()))
	// Output: [2 1] <nil>
}

// Check a screenshot, ignoring the pixels of a clock.
func Example_screenshot() {
	const h, w = 2, 2
	got := ops.Of([]uint8{9, 9, 9, 50, 50, 50, 9, 9, 9, 9, 9, 10}, h, w, 3)
	want := ops.Const[uint8](9).Broadcast(h, w, 3)
	clock := ops.Of([]bool{false, true, false, false}, h, w)

	differs := ops.And(ops.Any(ops.NotEqual(got, want), 2), ops.Not(clock))
	lo, hi := ops.Bounds(differs)
	var (
		pixels   int
		from, to []int
	)
	err := ops.Default().Run(context.Background(), ops.Into(&pixels, ops.Count(differs)), ops.Into(&from, lo), ops.Into(&to, hi))
	fmt.Println(pixels, from, to, err)
	// Output: 1 [1 1] [2 2] <nil>
}

// Check a model's fp16 and quantised outputs against its float32 output.
func Example_modelOutput() {
	ctx, tolerance := context.Background(), ops.Tolerance{Abs: 0.01, Rel: 1e-3}
	want := ops.Of([]float32{0.1, 1.5, -2.25})

	fp16 := ops.Of([]ops.Float16{ops.F16(0.1), ops.F16(1.5), ops.F16(-2.25)})
	report, err := ops.Compare(ctx, fp16, want, tolerance)
	fmt.Println(report.Mismatches, err)

	quantised := ops.Quantized(ops.Of([]int8{2, 30, -40}), 0.05, 0)
	report, err = ops.Compare(ctx, quantised, want, tolerance)
	fmt.Println(report.Mismatches, report.MaxAbs, report.Worst, err)
	// Output:
	// 0 <nil>
	// 1 0.25 [2] <nil>
}

// Find gaps in nanosecond timestamps, which are too long for a float64.
func Example_timestampGaps() {
	const start = 1_800_000_000_000_000_000
	times := ops.Of([]int64{start, start + 10, start + 20, start + 31, start + 41, start + 90})
	steps := ops.Diff(times)
	late := ops.Greater(steps, 10)
	var (
		after []int
		gaps  []int64
	)
	err := ops.Default().Run(context.Background(), ops.Into(&after, ops.Indexes(late)), ops.Into(&gaps, ops.Select(steps, late)))
	fmt.Println(after, gaps, err)
	// Output: [2 4] [11 49] <nil>
}

// Mix tracks in 32 bits and clip once, so that their order does not matter.
func Example_audioMix() {
	tracks := ops.Of([]int16{
		30000, 30000, 100,
		30000, 30000, 200,
		-30000, 30000, -50,
	}, 3, 3)
	fmt.Println(ops.Cast[int16](ops.Sum[int32](tracks, 0)).Values(context.Background()))
	// Output: [30000 32767 250] <nil>
}
