package process_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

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
	for _, output := range []string{"\xff\xfea\x00notes", "\xfe\xff\x00ab"} {
		_, err := process.Text([]byte(output))
		assert.ErrorContains(t, err, "half a character")
	}
}

func TestUTF8AppendedToUTF16IsRefused(t *testing.T) {
	for _, line := range []string{"Use tabs.\n", "Use tabs\n", "Use tabs\r\n", "\n# Style\n\nUse tabs.\n\n", "Caf\u00e9\n"} {
		_, err := process.Text([]byte("\xff\xfea\x00\r\x00\n\x00" + line))
		assert.ErrorContains(t, err, "ends in UTF-8", line)
	}
}

func TestUTF16ThatEndsInTheByteOfALineFeedIsRead(t *testing.T) {
	for _, want := range []string{"ਪੰਜਾਬੀ", "a\r\nਪੰਜਾਬੀ", "a ਹ", "a “ਹਰ", "ਘਰ ’ਚ", "a —ਹ", "a ગુજરાતી", "a 上海上"} {
		output, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(want))
		require.NoError(t, err)
		text, err := process.Text(output)
		require.NoError(t, err, want)
		assert.Equal(t, want, string(text))
	}
}
