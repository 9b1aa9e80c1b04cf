package native

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
)

// readValue returns the first JSON value of an input that may stay open.
//
// It only finds where an object ends, and the adapter's decoding validates it. A
// [json.Decoder] would scan it twice more, which doubles the cost of a large call.
func readValue(from io.Reader) ([]byte, error) {
	const chunk = 4 << 10
	var data []byte
	var object objectScan
	for {
		if len(data) == cap(data) {
			data = slices.Grow(data, max(chunk, 3*len(data)))
		}
		n, err := from.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		object.advance(data)
		switch {
		case object.closed:
			return bytes.TrimSpace(data[:object.next]), nil
		case err != nil && err != io.EOF:
			return nil, err
		case err != nil, object.foreign:
			// The decoder names the fault.
			var value json.RawMessage
			err = json.NewDecoder(io.MultiReader(bytes.NewReader(data), from)).Decode(&value)
			return value, err
		}
	}
}

// maxDepth is the nesting that encoding/json refuses.
const maxDepth = 10_000

// An objectScan follows the brackets of a JSON object as its bytes arrive.
type objectScan struct {
	next, depth int
	inString    bool
	// It stops once the object is closed, or the input is seen to be no object
	// that could be decoded.
	closed, foreign bool
}

func (s *objectScan) advance(data []byte) {
	for ; s.next < len(data) && !s.closed && !s.foreign; s.next++ {
		switch c := data[s.next]; {
		case s.inString && c == '\\':
			s.next++
		case s.inString:
			s.inString = c != '"'
		case c == '{', c == '[' && s.depth > 0:
			s.depth++
			s.foreign = s.depth > maxDepth
		case s.depth == 0:
			s.foreign = c != ' ' && c != '\t' && c != '\r' && c != '\n'
		case c == '}', c == ']':
			s.depth--
			s.closed = s.depth == 0
		case c == '"':
			s.inString = true
		}
	}
}
