package screen

import (
	"encoding/json"
	"io"

	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// JSON returns an encoder whose output is safe on a terminal. It writes what
// [Text] would escape as \u escapes, and other text as it is.
func JSON(out io.Writer) *json.Encoder {
	encoder := json.NewEncoder(jsonWriter{out})
	encoder.SetEscapeHTML(false)
	return encoder
}

// A jsonWriter is given whole values, so no character is split between writes.
type jsonWriter struct{ out io.Writer }

func (w jsonWriter) Write(value []byte) (int, error) {
	if _, err := io.WriteString(w.out, clientkit.PrintableJSON(string(value))); err != nil {
		return 0, err
	}
	return len(value), nil
}
