package preview

import (
	"bufio"
	"bytes"
	"slices"
)

// pieceBytes is how much of a file is encoded at once. Base64 needs a multiple of three.
const pieceBytes = 48 << 10

// A template is text with places for files' contents, which can be too large to copy.
type template struct {
	bytes.Buffer
	places []int
	files  [][]byte
}

func (t *template) insert(contents []byte) {
	t.places, t.files = append(t.places, t.Len()), append(t.files, contents)
}

// render leaves any error for out's Flush to report.
func (t *template) render(out *bufio.Writer, encode func(piece []byte) []byte) {
	from := 0
	for i, to := range t.places {
		_, _ = out.Write(t.Bytes()[from:to])
		for piece := range slices.Chunk(t.files[i], pieceBytes) {
			_, _ = out.Write(encode(piece))
		}
		from = to
	}
	_, _ = out.Write(t.Bytes()[from:])
}
