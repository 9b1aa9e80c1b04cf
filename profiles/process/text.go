package process

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns what a program wrote, without any byte order mark and decoded as
// that says. Other bytes are left as they are, and so may not be valid UTF-8.
// The text may share memory with output.
//
// If the text holds a NUL, it comes with an error that says where, gives the likely
// cause, and quotes nothing. So does UTF-16 of an odd length, or that is seen to end in UTF-8.
func Text(output []byte) (text []byte, err error) {
	// Output can be large, so UTF-8 is not copied, and the rest only once.
	text = bytes.TrimPrefix(output, []byte("\ufeff"))
	if !utf8.Valid(text) {
		text, _, err = transform.Append(unicode.BOMOverride(transform.Nop), make([]byte, 0, len(output)*3/2), output)
	}
	before, _, found := bytes.Cut(text, []byte{0})
	if !found {
		if littleEndian := bytes.HasPrefix(output, []byte("\xff\xfe")); littleEndian && endsInUTF8Line(output) {
			err = errors.New("it starts as UTF-16 but ends in UTF-8, as a POSIX shell's >> appends it; write it all as UTF-8")
		} else if len(output)%2 == 1 && (littleEndian || bytes.HasPrefix(output, []byte("\xfe\xff"))) {
			err = errors.New("it starts as UTF-16 but ends in half a character, so it was cut short or, more likely, UTF-8 was appended; write it all as UTF-8")
		}
		return text, err
	}
	line, column := bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n')
	return text, fmt.Errorf("line %d has a NUL at byte %d, so it is binary or, more likely, UTF-16 as Windows PowerShell's >> appends it; write it all as UTF-8", line, column)
}

// endsInUTF8Line reports whether little-endian UTF-16 ends in a line feed of one byte.
// So do Gurmukhi and Gujarati, but there it is every second byte, and the quotes
// and dashes among them read as control characters.
func endsInUTF8Line(output []byte) bool {
	tail := output[bytes.LastIndexByte(output, 0)+1:]
	isControl := func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\n\r\x1b", r) }
	return bytes.HasSuffix(tail, []byte("\n")) && 3*bytes.Count(tail, []byte("\n")) < len(tail) &&
		utf8.Valid(tail) && !bytes.ContainsFunc(tail, isControl)
}
