package readiness

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/tools/internal/repo/repotest"
)

func TestWordsInNames(t *testing.T) {
	for _, text := range []string{"ccdPath", "CCDPath", "isCCD", "${CCD_BIN}", "lifeloop-ccd", "CCD's"} {
		assert.Contains(t, spellOut(text), " ccd ", text)
	}
	assert.Contains(t, spellOut("KindInstructionFrame"), " instruction frame ")
	assert.NotContains(t, spellOut("fmt.Sprint(x); fmt.Sprintf(y)"), " sprint ")
}

func TestAllowlistOnlyShrinks(t *testing.T) {
	const a, b = `{"file": "cli/a", "word": "ccd"}`, `{"file": "cli/b", "word": "ccd"}`
	r := repotest.New(t)
	gains := func(in *repotest.Repo) (int, error) {
		list := readAllowlist(t.Context(), in.Repo)
		return len(list.gained), list.err
	}
	for _, step := range []struct {
		list  string
		gains int
	}{{a + "," + b, 0}, {a, 0}, {a + "," + b, 1}, {a, 0}} {
		r.Write(allowlistFile, "\ufeff["+step.list+"]\r\n")
		r.Commit("Edit the list")
		got, err := gains(r)
		require.NoError(t, err)
		assert.Equal(t, step.gains, got, step.list)
	}

	_, err := gains(r.Clone(t, "--no-local", "--depth=1"))
	assert.ErrorContains(t, err, "shallow")
}
