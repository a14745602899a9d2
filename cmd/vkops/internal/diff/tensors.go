package diff

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vkops/vkops/cmd/vkops/internal/console"
	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/tensorfile"
)

// compareTensorFiles reports on each tensor of two files, matched by name.
func (s *session) compareTensorFiles(ctx context.Context, p pair, got, want *tensorfile.File) error {
	if !s.folders && (s.Out != "" || len(s.Ignore) > 0) {
		return fmt.Errorf("--out and --ignore are for images, and %s is a tensor file", p.got)
	}
	if !got.Named || !want.Named {
		if len(got.Arrays) != 1 || len(want.Arrays) != 1 {
			return s.report.add(p.failed(fmt.Errorf("%s holds %d tensors and %s holds %d, but a .npy array has no name to match by",
				p.got, len(got.Arrays), p.want, len(want.Arrays))))
		}
		return s.compareArrays(ctx, p, got.Arrays[0], want.Arrays[0])
	}

	var names []string
	for _, a := range slices.Concat(got.Arrays, want.Arrays) {
		names = append(names, a.Name)
	}
	slices.SortFunc(names, console.CompareNames)
	s.report.several = true
	for _, name := range slices.Compact(names) {
		tensor := pair{name, p.got, p.want}
		if s.folders {
			tensor.name = p.name + ":" + name
		}
		if err := s.compareArrays(ctx, tensor, got.Array(name), want.Array(name)); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) compareArrays(ctx context.Context, p pair, got, want *tensorfile.Array) error {
	if got == nil || want == nil {
		return s.report.add(p.missing(got == nil))
	}
	progress := s.streams.Progress(p.name, got.Len())
	s.tensors.Progress = progress.Add
	report, err := s.tensors.Compare(ctx, got, want)
	progress.Clear()

	var readErr *tensorfile.ReadError
	switch {
	case ctx.Err() != nil || errors.Is(err, ops.ErrDevice):
		return errors.Join(ctx.Err(), err)
	case errors.As(err, &readErr) && readErr.Array == got:
		return s.report.add(p.failed(fmt.Errorf("%s: %w", p.got, err)))
	case readErr != nil:
		return s.report.add(p.failed(fmt.Errorf("%s: %w", p.want, err)))
	case !slices.Equal(got.Shape, want.Shape):
		return s.report.add(p.unlike(fmt.Sprintf("the shapes differ: %v and %v", got.Shape, want.Shape)))
	case err != nil:
		return s.report.add(p.failed(fmt.Errorf("%s: %w", p.name, err)))
	}
	r := s.measured(p, report)
	r.Shape, r.GotType, r.WantType = got.Shape, got.TypeName(), want.TypeName()
	return s.report.add(r)
}
