// Chart draws the throughput rows of a comparison as an SVG bar chart.
//
//	chart results.json > chart.svg
package main

import (
	"errors"
	"fmt"
	"image/color"
	"io"
	"log"
	"math"
	"os"
	"slices"

	"github.com/vkops/vkops/bench/internal/report"
	"github.com/vkops/vkops/bench/internal/table"
	"github.com/vkops/vkops/bench/internal/workload"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

const barWidth = 8 * vg.Length(1)

// A series is one bar in each row: the best of the sides that match.
type series struct {
	name   string
	colour color.Color
	match  func(side string) bool
}

func anyOf(sides ...string) func(string) bool {
	return func(side string) bool { return slices.Contains(sides, side) }
}

var allSeries = []series{
	{"vkops", color.RGBA{0xD5, 0x5E, 0x00, 0xFF}, anyOf(workload.Vkops)},
	{"CUB or NPP, the best", color.RGBA{0x00, 0x72, 0xB2, 0xFF}, anyOf(report.CUB, report.PackedCUB, report.NPP)},
	{"torch.compile or JAX, the best", color.RGBA{0x56, 0xB4, 0xE9, 0xFF}, anyOf(report.TorchCompile, report.JAX)},
	{"PyTorch eager", color.Gray{0xA0}, anyOf(report.PyTorch)},
	{"Go loop on one core", color.Gray{0x50}, anyOf(workload.GoLoop)},
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: chart results.json > chart.svg")
	}
	r, err := report.Load(os.Args[1])
	if err == nil {
		err = draw(os.Stdout, r)
	}
	if err != nil {
		log.Fatal("chart: ", err)
	}
}

func draw(w io.Writer, r *report.Report) error {
	rows := slices.DeleteFunc(r.Section(workload.Throughput), func(row report.Row) bool { return row.Name == workload.Copy.Name })
	slices.Reverse(rows) // the axis runs upwards
	shown := slices.DeleteFunc(slices.Clone(allSeries), func(s series) bool {
		return !slices.ContainsFunc(rows, func(row report.Row) bool { return row.Best(s.match).Side != "" })
	})
	if len(shown) == 0 {
		return errors.New("the results have no throughput rows")
	}

	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	plotter.DefaultFont = plot.DefaultFont
	p := plot.New()
	p.Title.Text = r.Device.Name
	p.X.Label.Text = "GB/s of inputs and outputs; higher is better"
	// A viewer may substitute a wider font, so text has room to grow to the right.
	p.Y.Padding = 0.4 * vg.Inch
	p.Legend.Top, p.Legend.Left, p.Legend.XOffs, p.Legend.Padding = true, true, 5.9*vg.Inch, 3
	p.Legend.TextStyle.Font.Size = 9
	for i, s := range shown {
		if err := addBars(p, rows, s, barWidth*(vg.Length(len(shown)-1)/2-vg.Length(i))); err != nil {
			return err
		}
	}
	if err := addLimit(p, r.CopyRate(), len(rows)); err != nil {
		return err
	}
	var titles []string
	for _, row := range rows {
		titles = append(titles, row.Title)
	}
	p.NominalY(titles...)
	p.X.Max *= 1.5 // room for the legend

	svg, err := p.WriterTo(10.5*vg.Inch, vg.Inch+barWidth*vg.Length(len(rows)*(len(shown)+1)), "svg")
	if err == nil {
		_, err = svg.WriteTo(w)
	}
	return err
}

// addBars adds one series, with each bar's value at its end.
func addBars(p *plot.Plot, rows []report.Row, s series, offset vg.Length) error {
	rates := make(plotter.Values, len(rows))
	var ends plotter.XYLabels
	for i, row := range rows {
		if rate := row.Rate(row.Best(s.match).Value); !math.IsNaN(rate) {
			rates[i] = rate
			ends.XYs = append(ends.XYs, plotter.XY{X: rate, Y: float64(i)})
			ends.Labels = append(ends.Labels, table.Number(rate))
		}
	}
	bars, err := plotter.NewBarChart(rates, barWidth)
	if err != nil {
		return err
	}
	bars.Horizontal, bars.Offset, bars.Color, bars.LineStyle.Width = true, offset, s.colour, 0
	labels, err := plotter.NewLabels(ends)
	if err != nil {
		return err
	}
	labels.Offset = vg.Point{X: 3, Y: offset}
	for i := range labels.TextStyle {
		labels.TextStyle[i].Font.Size, labels.TextStyle[i].YAlign = barWidth-1, text.YCenter
	}
	p.Add(bars, labels)
	p.Legend.Add(s.name, bars)
	return nil
}

// addLimit marks the copy bandwidth, if it was measured.
func addLimit(p *plot.Plot, rate float64, rows int) error {
	if math.IsNaN(rate) {
		return nil
	}
	line, err := plotter.NewLine(plotter.XYs{{X: rate, Y: -0.5}, {X: rate, Y: float64(rows) - 0.5}})
	if err != nil {
		return err
	}
	line.Color, line.Dashes = color.Gray{0xB0}, []vg.Length{3, 3}
	p.Add(line)
	p.Legend.Add(fmt.Sprintf("a plain copy, %s GB/s", table.Number(rate)), line)
	return nil
}
