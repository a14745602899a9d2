package main

import (
	"context"
	"errors"
	"os"
	"runtime"
	"time"

	"github.com/vkops/vkops/bench/internal/peer"
	"github.com/vkops/vkops/bench/internal/report"
	"github.com/vkops/vkops/bench/internal/timing"
	"github.com/vkops/vkops/bench/internal/workload"
	"github.com/vkops/vkops/ops"
)

// loopSide is the name of the plain Go loops in the -peers flag.
const loopSide = "loop"

// serve is the process of one of the two sides written in Go.
func serve(ctx context.Context, o options) error {
	rows := map[string]workload.Row{}
	for _, row := range workload.Rows(o.mib << 20) {
		rows[row.Name] = row
	}
	inputs := workload.DataBySize{}

	if o.serve == loopSide {
		return peer.Serve(os.Stdin, os.Stdout, func(name string, emit func(report.Result)) {
			if row := rows[name]; row.Section == workload.Throughput || row.Section == workload.Latency {
				emit(timeJob(workload.GoLoop, row, row.Workload.Loop(inputs.Get(row.Bytes))))
			}
		})
	}

	start := time.Now()
	dev, err := ops.Open(o.device)
	if err != nil {
		return err
	}
	probes := append([]workload.Probe{openProbe(time.Since(start))}, workload.Probes...)
	err = peer.Serve(os.Stdin, os.Stdout, func(name string, emit func(report.Result)) {
		row := rows[name]
		for _, variant := range row.Variants {
			if job, err := row.Workload.Start(ctx, dev, inputs.Get(row.Bytes), variant.Mode); err != nil {
				emit(result(variant.Side, 0, nil, err))
			} else {
				emit(timeJob(variant.Side, row, job))
			}
		}
		for _, probe := range probes {
			if probe.Name == name {
				value, err := probe.Measure(ctx, dev)
				emit(result(workload.Vkops, value, nil, err))
			}
		}
	})
	return errors.Join(err, dev.Close())
}

// openProbe reports how long the process took to open its device, loading the driver included.
func openProbe(took time.Duration) workload.Probe {
	return workload.Probe{
		Name: "open", Title: "opening the device, ms",
		Measure: func(context.Context, *ops.Device) (float64, error) { return timing.Micros(took) / 1000, nil },
	}
}

// timeJob times job, reads its answer and closes it.
func timeJob(side string, row workload.Row, job *workload.Job) report.Result {
	runtime.GC() // so that the last row's garbage is not collected on this row's time
	var answer workload.Answer
	micros, err := row.Time(job)
	if err == nil {
		answer, err = job.Answer()
	}
	return result(side, micros, answer, errors.Join(err, job.Close()))
}

func result(side string, value float64, answer workload.Answer, err error) report.Result {
	if err != nil {
		return report.Result{Side: side, Error: err.Error()}
	}
	return report.Result{Side: side, Value: value, Answer: answer}
}
