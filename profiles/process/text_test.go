package process_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lifeloop-dev/lifeloop/profiles/process"
)

func TestTextFollowsOneByteOrderMark(t *testing.T) {
	for output, want := range map[string]string{
		"": "", "a": "a", "é\xff": "é\xff", "\ufeffé": "é", "\ufeff\ufeffé": "\ufeffé",
		"\xff\xfe\xe9\x00": "é", "\xfe\xff\x00\xe9": "é", "\xff\xfe": "",
	} {
		text, err := process.Text([]byte(output))
		assert.NoError(t, err)
		assert.Equal(t, want, string(text))
	}
}

func TestTextSaysWhereANULIs(t *testing.T) {
	_, err := process.Text([]byte("One.\r\nT\x00w\x00"))
	assert.ErrorContains(t, err, "line 2 has a NUL at byte 2")
}

func TestUTF16OfAnOddLengthIsRefused(t *testing.T) {
	for _, output := range []string{"\xff\xfea\x00note\n", "\xfe\xff\x00ab"} {
		_, err := process.Text([]byte(output))
		assert.ErrorContains(t, err, "half a character")
	}
}
