package tests

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/imageops"
	"github.com/vkops/vkops/internal/testtool"
	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/reference"
)

// An imagePair holds what NumPy computed for two real images.
type imagePair struct {
	A, B                          string
	Shape                         []int
	Inf, L1, L2Sqr, Hamming, PSNR float64
	NotEqual                      int    `json:"samples_not_equal"`
	Greater                       int    `json:"samples_a_greater"`
	AbsDiffSHA256                 string `json:"absdiff_sha256"`
}

func (p imagePair) samples(t *testing.T) (a, b []uint8) {
	first, err := imageops.ReadFile(testtool.Data(t, p.A))
	require.NoError(t, err)
	second, err := imageops.ReadFile(testtool.Data(t, p.B))
	require.NoError(t, err)
	channels := first.Layout().Union(second.Layout()).Channels
	a, err = imageops.Samples(a, first, channels)
	require.NoError(t, err)
	b, err = imageops.Samples(b, second, channels)
	require.NoError(t, err)
	return a, b
}

func TestRealImagePairsMatchNumPy(t *testing.T) {
	text, err := os.ReadFile(testtool.Data(t, "expected-image-pairs.json"))
	require.NoError(t, err)
	var pairs []imagePair
	require.NoError(t, json.Unmarshal(text, &pairs))
	require.Len(t, pairs, 6)
	for _, p := range pairs {
		t.Run(p.A, func(t *testing.T) {
			first, second := p.samples(t)
			assert.InEpsilon(t, p.PSNR, reference.PSNR(first, second, 255), 1e-12)
			eachDevice(t, func(t *testing.T, d *ops.Device) {
				a, b := ops.Of(first, p.Shape...), ops.Of(second, p.Shape...)
				verify(t, d,
					gives(ops.Distance(a, b, ops.LInf), p.Inf), gives(ops.Distance(a, b, ops.L1), p.L1),
					gives(ops.Distance(a, b, ops.L2Squared), p.L2Sqr), gives(ops.Distance(a, b, ops.Hamming), p.Hamming),
					gives(ops.Count(ops.NotEqual(a, b)), p.NotEqual), gives(ops.Count(ops.Greater(a, b)), p.Greater))
				assert.Equal(t, p.AbsDiffSHA256, fmt.Sprintf("%x", sha256.Sum256(download(t, d, ops.AbsDiff(a, b)))))
			})
		})
	}
}
