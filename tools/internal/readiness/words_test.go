package readiness

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/tools/internal/release"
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
	const added = `{"file": "profiles/builtin/ccd-compat.json", "word": "handoff", "reason": "Data."}`
	const allowed = `{"file": "profiles/builtin/ccd-compat.json", "word": "ccd", "reason": "Data."}`
	for list, want := range map[string]string{
		allowed:               "",
		"":                    `has the client word "ccd"`,
		allowed + "," + added: `has gained "handoff" in profiles/builtin/ccd-compat.json`,
	} {
		r := repotest.New(t)
		r.Write(allowlistFile, "\ufeff["+list+"]\r\n")
		var seen report
		clientWords(&checkout{root: r.Root, files: []file{{name: firstAllowed.File}}, modules: []*release.Module{{Name: "clients/ccd"}}}, &seen)
		require.NoError(t, seen.err)
		got := ""
		for _, finding := range seen.findings {
			got += finding.Problem
		}
		assert.Equal(t, want, got, list)
	}
}
