package wire

import (
	"bytes"
	"encoding/json"
)

// A cursor steps through JSON that is known to be valid. It stands in for
// json.Decoder.Token, which holds several copies of a large body at once.
type cursor struct {
	rest []byte
}

// peek returns the first byte of the next token.
func (c *cursor) peek() byte {
	for {
		switch c.rest[0] {
		case ' ', '\t', '\r', '\n', ',', ':':
			c.rest = c.rest[1:]
		default:
			return c.rest[0]
		}
	}
}

// token consumes a bracket, string, number or literal.
func (c *cursor) token() []byte {
	end := 1
	switch c.peek() {
	case '{', '}', '[', ']':
	case '"':
		for ; c.rest[end] != '"'; end++ {
			if c.rest[end] == '\\' {
				end++
			}
		}
		end++
	default:
		if end = bytes.IndexAny(c.rest, ",]} \t\r\n"); end < 0 {
			end = len(c.rest)
		}
	}
	token := c.rest[:end]
	c.rest = c.rest[end:]
	return token
}

// more reports whether the open object or array has another element, and
// consumes its closing bracket if not.
func (c *cursor) more() bool {
	if next := c.peek(); next != '}' && next != ']' {
		return true
	}
	c.token()
	return false
}

// text consumes a string.
func (c *cursor) text() string {
	token := c.token()
	if bytes.IndexByte(token, '\\') < 0 {
		return string(token[1 : len(token)-1])
	}
	var text string
	_ = json.Unmarshal(token, &text) // the token is a valid string
	return text
}

// container consumes an object or array, and returns its bytes.
func (c *cursor) container() []byte {
	c.peek()
	start := c.rest
	for depth := 0; ; {
		switch c.token()[0] {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		if depth == 0 {
			return start[:len(start)-len(c.rest)]
		}
	}
}
