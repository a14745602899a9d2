// Compare times vkops beside CUB, NPP, PyTorch, JAX and OpenCV on the same
// inputs, checks every result, and judges the speed targets.
//
// The peers' sources are embedded. They need nvcc or python3 on the path, and
// one that cannot run is skipped by name. The exit status is 1 if vkops failed a
// row or gave a wrong result; a missed target does not change it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/vkops/vkops/bench/internal/report"
)

// maxMiB keeps element counts within the 32-bit indexes that the peers use.
const maxMiB = 1024

type options struct {
	device       string
	peers        []string
	rows         *regexp.Regexp
	mib          int
	json, from   string
	markdown     bool
	serve        string
	prepareLimit time.Duration
	rowLimit     time.Duration
}

func main() {
	log.SetFlags(0)
	o := options{rows: regexp.MustCompile("")}
	flag.StringVar(&o.device, "device", "", "the device, as ops.Open takes it")
	peers := flag.String("peers", "cub,npp,torch,jax,opencv", "peers to run, or none; \"loop\" adds plain Go on one core")
	flag.TextVar(o.rows, "rows", regexp.MustCompile(""), "run the rows whose section/name matches this `regexp`")
	flag.IntVar(&o.mib, "mib", 256, "size of each large input, in MiB")
	flag.StringVar(&o.json, "json", "", "write the results to this `file`, row by row")
	flag.StringVar(&o.from, "from", "", "print the results in this JSON `file` instead of measuring")
	flag.BoolVar(&o.markdown, "markdown", false, "print the tables as Markdown")
	flag.DurationVar(&o.prepareLimit, "prepare-timeout", 150*time.Second, "skip a peer that takes longer to compile")
	flag.DurationVar(&o.rowLimit, "row-timeout", 30*time.Second, "fail a row that takes one side longer")
	flag.StringVar(&o.serve, "serve", "", "internal: be the process of this Go `side`")
	flag.Parse()
	if *peers != "none" {
		o.peers = strings.Split(*peers, ",")
	}
	if err := run(context.Background(), o); err != nil {
		log.Fatal("compare: ", err)
	}
}

func run(ctx context.Context, o options) (err error) {
	var r *report.Report
	switch {
	case o.mib < 1 || o.mib > maxMiB:
		return fmt.Errorf("-mib must be from 1 to %d", maxMiB)
	case o.serve != "":
		return serve(ctx, o)
	case o.from != "":
		r, err = report.Load(o.from)
	default:
		r, err = compare(ctx, o)
	}
	if err != nil {
		return err
	}
	if _, err := os.Stdout.WriteString(r.Text(o.markdown)); err != nil {
		return err
	}
	if len(r.Failures(report.IsOurs)) > 0 {
		return errors.New("vkops failed some rows")
	}
	return nil
}
