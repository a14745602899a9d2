// Sweep times every operation on every element type and layout, and lists the
// cases that fall furthest short of the device's memory limit.
//
// By default it runs a few cases at many sizes through every interface, then
// all the others at one large size through Run, most important first, until its
// time budget is spent. With -sizes or -via it runs every matching case at each
// of those instead. The exit status is 1 if a case failed; a missed target does
// not change it.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/vkops/vkops/bench/internal/sweep"
	"github.com/vkops/vkops/ops"
)

type options struct {
	device, tsv    string
	match          *regexp.Regexp
	large          int
	sizes          []int
	via            []string
	budget         time.Duration
	top            int
	list, markdown bool
}

func main() {
	log.SetFlags(0)
	o := options{match: new(regexp.Regexp), large: 256 << 20}
	flag.StringVar(&o.device, "device", "", "the device, as ops.Open takes it")
	flag.TextVar(o.match, "cases", regexp.MustCompile(""), "run the cases whose operation/type/layout matches this `regexp`")
	flag.Func("large", "the large `size`, at which the copy bandwidth is measured too (default 256M)", func(text string) (err error) {
		o.large, err = sweep.ParseSize(text)
		return err
	})
	flag.Func("sizes", "`sizes` of the widest operand, such as 1K,30000,1G", o.parseSizes)
	flag.Func("via", "`interfaces`, from "+strings.Join(sweep.Interfaces, ","), o.parseVia)
	flag.DurationVar(&o.budget, "budget", 35*time.Second, "stop after this long")
	flag.IntVar(&o.top, "top", 25, "rows in each table")
	flag.StringVar(&o.tsv, "tsv", "", "write every result to this `file`, as it comes")
	flag.BoolVar(&o.list, "list", false, "list the cases instead of running them")
	flag.BoolVar(&o.markdown, "markdown", false, "print the tables as Markdown")
	flag.Parse()
	if err := run(context.Background(), o); err != nil {
		log.Fatal("sweep: ", err)
	}
}

func (o *options) parseSizes(list string) error {
	for text := range strings.SplitSeq(list, ",") {
		size, err := sweep.ParseSize(text)
		if err != nil {
			return err
		}
		o.sizes = append(o.sizes, size)
	}
	return nil
}

func (o *options) parseVia(list string) error {
	for via := range strings.SplitSeq(list, ",") {
		if !slices.Contains(sweep.Interfaces, via) {
			return fmt.Errorf("unknown interface %q", via)
		}
		o.via = append(o.via, via)
	}
	return nil
}

func (o options) cases() []sweep.Case {
	switch {
	case o.sizes == nil && o.via == nil:
		return sweep.Default(o.match, o.large)
	case o.sizes == nil:
		o.sizes = []int{o.large}
	case o.via == nil:
		o.via = []string{sweep.Run}
	}
	return sweep.Cases(o.match, o.sizes, o.via)
}

func run(ctx context.Context, o options) (err error) {
	cases := o.cases()
	switch {
	case len(cases) == 0:
		return fmt.Errorf("no case matches %q", o.match)
	case o.top < 0:
		return errors.New("-top must not be negative")
	case o.list:
		for _, c := range cases {
			fmt.Println(c)
		}
		return nil
	}

	tsv, err := os.Create(cmp.Or(o.tsv, os.DevNull))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, tsv.Close()) }()
	dev, err := ops.Open(o.device)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, dev.Close()) }()
	return measure(ctx, dev, cases, o, tsv)
}

func measure(ctx context.Context, dev *ops.Device, cases []sweep.Case, o options, tsv io.Writer) error {
	sweeper, err := sweep.New(ctx, dev, o.large)
	if err != nil {
		return err
	}
	limits := sweeper.Limits
	fmt.Printf("%s: copy %.1f GB/s, Values %.1f GB/s, a small Item %.1f µs\n\n",
		dev.Info().Name, limits.Copy/1000, limits.Download/1000, limits.RoundTrip)

	var results []sweep.Result
	_, writeErr := fmt.Fprintln(tsv, sweep.TSVHeader)
	left, err := sweeper.Sweep(ctx, cases, o.budget, func(r sweep.Result) {
		results = append(results, r)
		if writeErr == nil {
			_, writeErr = fmt.Fprintln(tsv, r.TSV())
		}
	})
	fmt.Print(sweep.Summary(results, o.top, o.markdown))
	if left > 0 {
		fmt.Printf("%d more cases were not reached in %v\n", left, o.budget)
	}
	if slices.ContainsFunc(results, func(r sweep.Result) bool { return r.Err != nil }) {
		err = errors.Join(err, errors.New("some cases failed"))
	}
	return errors.Join(err, writeErr, sweeper.Close())
}
