package imageops_test

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"log"

	"github.com/vkops/vkops/imageops"
	"github.com/vkops/vkops/ops"
)

// Count the pixels that changed within part of two images, without copying them.
func ExampleOf() {
	before, after := image.NewNRGBA(image.Rect(0, 0, 64, 48)), image.NewNRGBA(image.Rect(0, 0, 64, 48))
	after.SetNRGBA(20, 20, color.NRGBA{R: 200, A: 255})
	after.SetNRGBA(60, 40, color.NRGBA{G: 200, A: 255}) // outside the region

	region := image.Rect(16, 16, 32, 32)
	a := imageops.Of(before.SubImage(region).(*image.NRGBA))
	b := imageops.Of(after.SubImage(region).(*image.NRGBA))
	changed, err := ops.Count(ops.Any(ops.NotEqual(a, b), 2)).Item(context.Background())
	fmt.Println(a.Shape(), changed, err)
	// Output: [16 16 4] 1 <nil>
}

// Bring two files to one layout and compare them.
func ExampleTensor() {
	a, err := imageops.ReadFile("testdata/palette.tif")
	if err != nil {
		log.Fatal(err)
	}
	b, err := imageops.ReadFile("testdata/rgb-trns.png")
	if err != nil {
		log.Fatal(err)
	}
	layout := a.Layout().Union(b.Layout())
	x, err := imageops.Tensor[uint8](a, layout.Channels)
	if err != nil {
		log.Fatal(err)
	}
	y, err := imageops.Tensor[uint8](b, layout.Channels)
	if err != nil {
		log.Fatal(err)
	}
	report, err := ops.Compare(context.Background(), x, y, ops.Tolerance{})
	fmt.Println(layout, report.Mismatches, report.Worst, err)
	// Output: 8-bit RGBA 1 [0 1 3] <nil>
}
