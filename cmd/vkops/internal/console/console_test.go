package console

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestNamesSortAsPeopleCount(t *testing.T) {
	want := []string{"", "9", "10", "a", "a.png", "a01", "a1", "a2b3", "a2b10", "a10", "a99999999999999999999999", "b"}
	for i, a := range want {
		for _, b := range want[i+1:] {
			assert.Negative(t, CompareNames(a, b), "%q %q", a, b)
			assert.Positive(t, CompareNames(b, a), "%q %q", b, a)
		}
		assert.Zero(t, CompareNames(a, a))
	}
}

func TestProgressShowsOnlyForLongWorkOnATerminal(t *testing.T) {
	var out strings.Builder
	assert.Nil(t, Streams{Err: &out}.Progress("piped", 10))

	p := &Progress{out: &out, label: "tensor", total: 10, started: time.Now().Add(time.Hour)}
	p.Add(2)
	p.Clear()
	assert.Empty(t, out.String())

	p.started = time.Now().Add(-quietPeriod)
	p.Add(3)
	assert.Regexp(t, `tensor +50%`, out.String())
	p.Clear()
	assert.Regexp(t, `\r +\r$`, out.String())
}
