package clientkit_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

func TestOnlyAJoinedErrorStartsALine(t *testing.T) {
	joined := errors.Join(errors.New("open a\nb\u202e"), fmt.Errorf("%w: %w", errors.New("c\u009b"), errors.New("d\nd")))
	assert.Equal(t, `in e\nf:`+"\n"+`open a\nb\u202e`+"\n"+`c\u009b: d\nd`, clientkit.PrintableError(fmt.Errorf("in e\nf:\n%w", joined)))
}

func TestAJoinedErrorKeepsItsLinesWhereverItIsWrapped(t *testing.T) {
	joined := errors.Join(errors.New("a\nb"), errors.New("c"))
	assert.Equal(t, `a\nb`+"\nc; try again", clientkit.PrintableError(fmt.Errorf("%w; try again", joined)))
	assert.Equal(t, `bad: a\nb`+"\nc", clientkit.PrintableError(fmt.Errorf("%w: %w", errors.New("bad"), joined)))
}

func TestPrintableJSONKeepsTheValue(t *testing.T) {
	data, err := json.Marshal("\\\x7f\u009b\u202e\x1b")
	require.NoError(t, err)
	safe := clientkit.PrintableJSON(string(data))
	assert.JSONEq(t, string(data), safe)
	assert.Regexp(t, `^[ -~]+$`, safe)
}

func TestRedactSeesThroughColors(t *testing.T) {
	assert.Equal(t, "password=[redacted]", clientkit.Redact("\x1b[01;31m\x1b[Kpassword\x1b(B\x1b[m=hunter2x9"))
	const harmless = "\x1b[32mok\x1b[0m \x1b["
	assert.Equal(t, harmless, clientkit.Redact(harmless))
}
