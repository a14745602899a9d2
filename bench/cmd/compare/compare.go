package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/vkops/vkops/bench/internal/peer"
	"github.com/vkops/vkops/bench/internal/report"
	"github.com/vkops/vkops/bench/internal/workload"
	"github.com/vkops/vkops/ops"
)

// A comparison is a run in progress. Requests and expected answers are indexed as the report's rows are.
type comparison struct {
	options
	report   *report.Report
	requests []peer.Request
	expected []workload.Answer
}

// A side is a worker, or the reason why there is none.
type side struct {
	name   string
	worker *peer.Worker
	err    error
}

func compare(ctx context.Context, o options) (r *report.Report, err error) {
	c, timed, err := newComparison(o)
	if err != nil {
		return nil, err
	}
	if err := c.save(); err != nil { // find a bad path before the minutes are spent
		return nil, err
	}
	dir, err := os.MkdirTemp("", "vkops-compare-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	sides, err := c.prepare(ctx, dir, timed)
	if err != nil {
		return nil, err
	}
	for _, s := range sides {
		if s.err != nil {
			c.report.Skipped = append(c.report.Skipped, fmt.Sprintf("%s: %v", s.name, s.err))
		} else if err := c.measure(ctx, s); err != nil {
			return nil, err
		}
	}
	return c.report, nil
}

// newComparison lays out the report. The rows that it returns, which have workloads, come first in it.
func newComparison(o options) (*comparison, []workload.Row, error) {
	dev, err := ops.Open(o.device)
	if err != nil {
		return nil, nil, err
	}
	command := strings.Join(append([]string{"compare"}, os.Args[1:]...), " ")
	c := &comparison{options: o, report: &report.Report{Device: dev.Info(), Cores: runtime.GOMAXPROCS(0), Command: command}}
	if err := dev.Close(); err != nil {
		return nil, nil, err
	}

	add := func(row report.Row, bytes, calls int) bool {
		if !o.rows.MatchString(string(row.Section) + "/" + row.Name) {
			return false
		}
		c.report.Rows = append(c.report.Rows, row)
		c.requests = append(c.requests, peer.Request{Row: row.Name, Bytes: bytes, Calls: calls})
		return true
	}
	var timed []workload.Row
	for _, row := range workload.Rows(o.mib << 20) {
		if add(report.Row{Name: row.Name, Title: row.Title, Section: row.Section, Moved: row.Moved()}, row.Bytes, row.Calls) {
			timed = append(timed, row)
		}
	}
	for _, probe := range append([]workload.Probe{openProbe(0)}, workload.Probes...) {
		add(report.Row{Name: probe.Name, Title: probe.Title, Section: workload.Overhead}, 0, 0)
	}
	if len(c.requests) == 0 {
		return nil, nil, fmt.Errorf("no row matches %q", o.rows)
	}
	c.expected = make([]workload.Answer, len(c.requests))
	return c, timed, nil
}

// prepare does at once all that need not be timed: it builds and starts the
// peers, and computes the expected answers. vkops is the last side, so that it
// opens its device after the peers have left.
func (c *comparison) prepare(ctx context.Context, dir string, timed []workload.Row) ([]*side, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := peer.Unpack(dir); err != nil {
		return nil, err
	}
	goSide := func(name string) *side {
		return &side{name: name, worker: &peer.Worker{
			Command: []string{self, "-serve", name, "-device", c.device, "-mib", strconv.Itoa(c.mib)},
			// A driver's disk cache would hide the cost of first use.
			Env: []string{"__GL_SHADER_DISK_CACHE=0", "MESA_SHADER_CACHE_DISABLE=true"},
		}}
	}
	ctx, cancel := context.WithTimeout(ctx, c.prepareLimit)
	defer cancel()

	var sides []*side
	var tasks []func()
	for _, name := range c.peers {
		if name == loopSide {
			sides = append(sides, goSide(name))
			continue
		}
		i := slices.IndexFunc(peer.Peers, func(p peer.Peer) bool { return p.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("unknown peer %q", name)
		}
		s := &side{name: name}
		sides = append(sides, s)
		tasks = append(tasks, func() {
			defer logTime("prepared "+name, time.Now())
			if s.worker, s.err = peer.Peers[i].Build(ctx, dir, c.requests); s.err == nil {
				s.err = s.worker.Start(ctx)
			}
		})
	}
	tasks = append(tasks, func() { c.expect(timed) })

	var wg sync.WaitGroup
	for _, task := range tasks {
		wg.Go(task)
	}
	wg.Wait()
	debug.FreeOSMemory()
	return append(sides, goSide(workload.Vkops)), nil
}

func (c *comparison) expect(timed []workload.Row) {
	defer logTime("computed the expected answers", time.Now())
	inputs := workload.DataBySize{}
	var wg sync.WaitGroup
	for i, row := range timed {
		data := inputs.Get(row.Bytes)
		wg.Go(func() { c.expected[i] = row.Workload.Expected(data) })
	}
	wg.Wait()
}

// measure asks one side for every row, checks its answers and saves the report as it grows.
func (c *comparison) measure(ctx context.Context, s *side) error {
	defer logTime("timed "+s.name, time.Now())
	for i, request := range c.requests {
		rowCtx, cancel := context.WithTimeout(ctx, c.rowLimit)
		results, err := s.worker.Ask(rowCtx, request)
		cancel()
		if err != nil {
			results = append(results, report.Result{Side: s.name, Error: err.Error()})
		}
		row := &c.report.Rows[i]
		for _, result := range results {
			if err := result.Answer.Check(c.expected[i]); err != nil && result.Error == "" {
				result.Error = err.Error()
			}
			row.Results = append(row.Results, result)
		}
		if err := c.save(); err != nil {
			return err
		}
	}
	if err := s.worker.Stop(); err != nil {
		log.Printf("%s did not exit cleanly: %v", s.name, err)
	}
	return nil
}

func (c *comparison) save() error {
	if c.json == "" {
		return nil
	}
	return c.report.Save(c.json)
}

func logTime(what string, start time.Time) {
	log.Printf("%s in %.1f s", what, time.Since(start).Seconds())
}
