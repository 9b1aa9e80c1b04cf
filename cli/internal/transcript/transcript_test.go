package transcript

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// requireAllLines compares Backward with a plain split.
func requireAllLines(t *testing.T, log string) {
	t.Helper()
	want := strings.FieldsFunc(strings.TrimPrefix(log, "\ufeff"), func(r rune) bool { return r == '\n' })
	var got []string
	for line := range Backward(strings.NewReader(log), int64(len(log))) {
		require.True(t, strings.HasSuffix(log[:line.End], string(line.Text)))
		got = append(got, string(line.Text))
	}
	slices.Reverse(got)
	require.True(t, slices.Equal(want, got), "%d lines, want %d", len(got), len(want))
}

func FuzzBackward(f *testing.F) {
	for _, log := range []string{"", "\n", "a", "a\n", "\n\na\r\n\nb", "\ufeffa\nb\n", "\ufeff"} {
		f.Add(log, uint16(0))
		f.Add(log, uint16(firstBlock-2))
	}
	f.Fuzz(func(t *testing.T, log string, padding uint16) {
		requireAllLines(t, log+strings.Repeat("x", int(padding)))
	})
}

func TestLinesAcrossBlockEdges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var log strings.Builder
		for i := range random.IntN(8) {
			log.WriteString(strings.Repeat(strconv.Itoa(i), max(0, random.IntN(4)*firstBlock+random.IntN(5)-2)) + "\n")
		}
		requireAllLines(t, log.String())
		requireAllLines(t, log.String()+"torn")
	}
}

func TestLongLine(t *testing.T) {
	requireAllLines(t, "first\n"+strings.Repeat("x", 10<<20)+"\nlast\n")
}

// An endless log repeats one text, and counts the bytes that are read of it.
type endless struct {
	text string
	read int
	// failBelow is the offset before which reads fail.
	failBelow int64
}

func (e *endless) ReadAt(p []byte, offset int64) (int, error) {
	if offset < e.failBelow {
		return 0, errors.New("bad sector")
	}
	e.read += len(p)
	skip := int(offset % int64(len(e.text)))
	return copy(p, bytes.Repeat([]byte(e.text), len(p)/len(e.text)+2)[skip:]), nil
}

func TestCostDoesNotGrowWithSize(t *testing.T) {
	log := &endless{text: "{}\n"}
	for line := range Backward(log, 3<<40) {
		assert.Equal(t, "{}", string(line.Text))
		break
	}
	assert.Equal(t, firstBlock, log.read)
}

func TestStopsAtALineOutOfReach(t *testing.T) {
	log := &endless{text: "x"}
	assert.Empty(t, slices.Collect(Backward(log, 1<<40)))
	assert.Equal(t, Reach, log.read)
}

func TestStopsAtAFailedRead(t *testing.T) {
	log := &endless{text: "abc\n", failBelow: firstBlock}
	assert.Len(t, slices.Collect(Backward(log, 2*firstBlock)), firstBlock/4-1)
	assert.Empty(t, slices.Collect(Backward(strings.NewReader("cut short\n"), 100)))
}

func BenchmarkLastLine(b *testing.B) {
	for _, size := range []int64{1 << 20, 1 << 30} {
		b.Run(strconv.FormatInt(size>>20, 10)+"MiB", func(b *testing.B) {
			var log io.ReaderAt = &endless{text: strings.Repeat("x", 1023) + "\n"}
			for b.Loop() {
				for range Backward(log, size) {
					break
				}
			}
		})
	}
}
