package tomlhooks_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/tomlhooks"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

var layout tomlhooks.Layout

func ours(command string) bool { return strings.HasPrefix(command, "ours") }

func pick(r *rand.Rand, from ...string) string { return from[r.IntN(len(from))] }

// settings makes up a file, with text that only looks like a hook.
func settings(r *rand.Rand) []byte {
	if r.IntN(20) == 0 {
		return nil
	}
	var text string
	for i := range r.IntN(7) {
		text += strings.ReplaceAll(pick(r,
			"\n", "  \t\n", "# [[hooks]] é\n", "keyN = 'v' # why\n", "[tableN]\n", "[models.mN]\nhooks = [\n 1, # one\n]\n",
			"textN = '''\n[[hooks]]\ncommand = 'ours'\n\n'''\n", "  [[ \"hooks\" ]] # mine\n  event='Stop'\n  command=\"theirs\"\n",
		), "N", fmt.Sprint(i))
	}
	if r.IntN(3) == 0 {
		text = strings.TrimSuffix(text, "\n")
	}
	return []byte(pick(r, "", "\ufeff") + strings.ReplaceAll(text, "\n", pick(r, "\n", "\r\n")))
}

func entries(r *rand.Rand) (want []asset.Entry) {
	command := "ours" + pick(r, "", ` 'a b' "c" \d`, " é\n# [[hooks]]", " '''")
	for _, i := range r.Perm(3)[:1+r.IntN(3)] {
		want = append(want, asset.Entry{
			Hook: fmt.Sprint("Hook", i), Command: command, Timeout: time.Duration(r.IntN(3)) * time.Second,
			Matcher: pick(r, "", `^(a\.b)$`), OwnsMatcher: true,
		})
	}
	return want
}

func TestAddingThenRemovingRestoresTheFile(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		original := settings(r)
		foreign, err := layout.Entries(original)
		require.NoError(t, err)
		file := original
		for range 1 + r.IntN(3) {
			want := entries(r)
			file, err = layout.Merge(file, want, ours)
			require.NoError(t, err, "%q", original)
			require.True(t, strings.HasPrefix(string(file), string(original)), "%q became %q", original, file)
			if strings.Contains(string(original), "\r\n") {
				require.NotRegexp(t, `[^\r]\n`, string(file))
			}

			found, err := layout.Entries(file)
			require.NoError(t, err)
			found = found[len(foreign):]
			for i := range found {
				found[i].Index, found[i].OwnsMatcher = 0, true
			}
			require.ElementsMatch(t, want, found)
			again, err := layout.Merge(file, want, ours)
			require.NoError(t, err)
			require.Equal(t, file, again)
		}
		file, err = layout.Merge(file, nil, ours)
		require.NoError(t, err)
		require.Equal(t, original, file)
	}
}

func TestEditsByHandAreKept(t *testing.T) {
	const file = "# above\n[[hooks]] # beside\nevent = 'Stop'\n# within\nmatcher = 'x'\ncommand = '''\nours old''' # after\n\n# next\n[other]\n"
	removed, err := layout.Merge([]byte(file), nil, ours)
	require.NoError(t, err)
	assert.Equal(t, "# above\n # beside\n# within\n # after\n\n# next\n[other]\n", string(removed))

	replaced, err := layout.Merge([]byte(file), []asset.Entry{{Hook: "Stop", Command: "ours"}}, ours)
	require.NoError(t, err)
	assert.Equal(t, "# above\n[[hooks]]\nevent = 'Stop'\nmatcher = 'x'\ncommand = 'ours' # beside\n# within\n # after\n\n# next\n[other]\n", string(replaced))
}

func TestRefusals(t *testing.T) {
	for file, cause := range map[string]string{
		"a = 1\nb = \n":  "line 2",
		"\xff\xfea\x00":  "UTF-8",
		"hooks = []\n":   "[[hooks]]",
		"hooks = 'on'\n": "line 1",
		"hooks = [{event = 'Stop', command = 'x'}]\n":    "[[hooks]]",
		"[[hooks]]\ncommand = 'ours old'\n[hooks.env]\n": "[[hooks]]",
	} {
		_, err := layout.Merge([]byte(file), []asset.Entry{{Hook: "Stop", Command: "ours"}}, ours)
		require.ErrorIs(t, err, contract.ErrUnreadable, file)
		assert.ErrorContains(t, err, cause, file)
	}
}

func TestAKeyInAnotherCaseIsForeign(t *testing.T) {
	const file = "[[Hooks]]\ncommand = 'ours'\n\n[[hooks]]\nCommand = 'ours'\n"
	removed, err := layout.Merge([]byte(file), nil, ours)
	require.NoError(t, err)
	assert.Equal(t, file, string(removed))
}

func TestALineThatWasAppendedIsNotLost(t *testing.T) {
	foreign := []byte("[[hooks]]\nevent = 'Stop'\ncommand = 'theirs'\ntimeout = 30.0\n")
	file, err := layout.Merge(foreign, []asset.Entry{{Hook: "Stop", Command: "ours"}}, ours)
	require.NoError(t, err)
	_, err = layout.Merge(append(file, "default_model = 'm'\n"...), nil, ours)
	assert.ErrorContains(t, err, `"default_model" is inside`)
}
