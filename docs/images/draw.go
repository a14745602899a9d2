//go:build ignore

// Draw writes the two screenshots that the documentation compares. In this folder:
//
//	go run draw.go && vkops diff got.png want.png --ignore 300,0,100,40 --out diff.png
package main

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"log"
	"os"

	"golang.org/x/image/font"
	"golang.org/x/image/font/inconsolata"
	"golang.org/x/image/math/fixed"
)

var (
	paper = color.RGBA{250, 250, 247, 255}
	ink   = color.RGBA{36, 48, 66, 255}
	rule  = color.RGBA{222, 224, 228, 255}
	blue  = color.RGBA{66, 133, 214, 255}
)

func main() {
	save("want.png", screenshot("09:41:07", "Total 581", [7]int{62, 88, 75, 120, 104, 78, 54}))
	save("got.png", screenshot("14:26:53", "Total 567", [7]int{62, 88, 75, 120, 90, 78, 54}))
}

func screenshot(clock, total string, bars [7]int) image.Image {
	m := image.NewRGBA(image.Rect(0, 0, 400, 240))
	fill := func(r image.Rectangle, c color.Color) { draw.Draw(m, r, image.NewUniform(c), image.Point{}, draw.Src) }
	text := func(x, y int, s string, c color.Color) {
		d := font.Drawer{Dst: m, Src: image.NewUniform(c), Face: inconsolata.Bold8x16, Dot: fixed.P(x, y)}
		d.DrawString(s)
	}
	fill(m.Rect, paper)
	fill(image.Rect(0, 0, 400, 40), ink)
	text(16, 25, "Orders this week", paper)
	text(320, 25, clock, paper)
	text(16, 66, total, ink)
	const baseline = 208
	for y := baseline; y > 80; y -= 40 {
		fill(image.Rect(16, y, 384, y+1), rule)
	}
	for i, day := range []string{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"} {
		x := 26 + 52*i
		fill(image.Rect(x, baseline-bars[i], x+36, baseline), blue)
		text(x+6, baseline+20, day, ink)
	}
	return m
}

func save(name string, m image.Image) {
	var b bytes.Buffer
	if err := png.Encode(&b, m); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(name, b.Bytes(), 0o666); err != nil {
		log.Fatal(err)
	}
}
