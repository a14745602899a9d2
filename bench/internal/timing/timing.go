// Package timing measures calls by the wall clock, after a warm-up, as medians.
package timing

import (
	"slices"
	"time"
)

// A Schedule says how long to warm up and how long to keep sampling.
type Schedule struct {
	WarmUp     time.Duration // one call is made even if this is zero
	Sampling   time.Duration
	MinSamples int
}

// Standard is the schedule that vkops and every peer follow in a comparison.
var Standard = Schedule{WarmUp: 40 * time.Millisecond, Sampling: 80 * time.Millisecond, MinSamples: 5}

// Median returns the median time that call takes.
func (s Schedule) Median(call func() error) (time.Duration, error) {
	if _, err := Sample(call, s.WarmUp, 1); err != nil {
		return 0, err
	}
	return Sample(call, s.Sampling, s.MinSamples)
}

// Sample times call at least minSamples times and for at least span, with no
// warm-up, and returns the median.
func Sample(call func() error, span time.Duration, minSamples int) (time.Duration, error) {
	var samples []time.Duration
	for begin := time.Now(); len(samples) < minSamples || time.Since(begin) < span; {
		start := time.Now()
		if err := call(); err != nil {
			return 0, err
		}
		samples = append(samples, time.Since(start))
	}
	slices.Sort(samples)
	return samples[len(samples)/2], nil
}

// Burst returns a function that makes n calls back to back and then waits.
func Burst(n int, call, wait func() error) func() error {
	return func() error {
		for range n {
			if err := call(); err != nil {
				return err
			}
		}
		return wait()
	}
}

// Micros returns d in microseconds, with its fraction.
func Micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }
