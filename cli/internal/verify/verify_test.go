package verify_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/verify"
	"github.com/lifeloop-dev/lifeloop/contract"
)

const (
	rendered  = `{"payloads":[{"payload_id":"notes","payload_kind":"text","body":"Use \"tabs\", 漢."}]}`
	delivered = 1_000_000 // the time of each delivery
)

func line(format, text string) string {
	quoted, _ := json.Marshal(text)
	return fmt.Sprintf(format, quoted) + "\n"
}

func context(text string) string {
	return line(`{"type":"attachment","attachment":{"type":"hook_additional_context","content":[%s]}}`, text)
}

func developer(text string) string {
	return line(`{"type":"response_item","payload":{"type":"message","role":"developer","content":[{"text":%s}]}}`, text)
}

func at(format string, seconds int64) string {
	return line(format, time.Unix(delivered+seconds, 0).Format(time.RFC3339))
}

func reply(seconds int64) string { return at(`{"type":"assistant","timestamp":%s}`, seconds) }

// check writes a transcript, in which a delivery follows each part but the last.
func check(t *testing.T, host string, parts ...string) (verdicts []verify.Verdict) {
	path := filepath.Join(t.TempDir(), "transcript.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(parts, "")), 0o600))
	var entries []ledger.Entry
	for i := 1; i < len(parts); i++ {
		entries = append(entries, ledger.Entry{
			RenderedDigest: contract.Digest(rendered), TranscriptPath: path, TranscriptOffset: int64(len(strings.Join(parts[:i], ""))),
			Receipt: contract.LifecycleReceipt{
				AdapterID: host, InvocationID: fmt.Sprint(i), AtEpochS: delivered,
				PayloadReceipts: []contract.PayloadReceipt{{PayloadID: "notes"}},
			},
		})
	}
	for _, result := range verify.Check(entries) {
		verdicts = append(verdicts, result.Verdict)
	}
	return verdicts
}

func TestVerdicts(t *testing.T) {
	rawOutput := line(`{"type":"attachment","attachment":{"type":"hook_success","content":[%s]}}`, rendered)
	other := strings.Replace(rendered, "tabs", "spaces", 1)
	gemini := func(text string) string { return line(`{"type":"user","content":[{"text":"Hi"},{"text":%s}]}`, text) }
	for name, test := range map[string]struct {
		host, before, after string
		want                verify.Verdict
	}{
		"whole":                     {"claude", "", context(rendered), verify.Whole},
		"after a very long line":    {"claude", "", context(strings.Repeat("x", 1<<20)) + context(rendered), verify.Whole},
		"after a late reply":        {"claude", "", reply(-1) + reply(0) + context(rendered), verify.Whole},
		"cut, with its raw output":  {"claude", "", rawOutput + context("<persisted-output>\n"+rendered[:60]+"\n..."), verify.Cut},
		"only its raw output":       {"claude", "", rawOutput + reply(5), verify.Absent},
		"only an earlier copy":      {"claude", context(rendered), reply(5), verify.Absent},
		"only another text":         {"claude", "", context(other) + reply(5), verify.Absent},
		"nothing written yet":       {"claude", reply(5), "", verify.Unverifiable},
		"only a late reply":         {"claude", "", reply(0), verify.Unverifiable},
		"a torn line":               {"claude", "", context(rendered)[:120], verify.Unverifiable},
		"a damaged line":            {"claude", "", context(rendered)[:120] + "\n" + reply(5), verify.Unverifiable},
		"after a damaged line":      {"claude", "", "\x00\x00\n" + context(rendered), verify.Whole},
		"only blank lines":          {"claude", "", "\n \r\n" + reply(5), verify.Absent},
		"after a byte order mark":   {"claude", "", "\ufeff" + context(rendered) + reply(5), verify.Whole},
		"a developer message":       {"codex", "", developer(rendered), verify.Whole},
		"its middle taken out":      {"codex", "", developer("Warning: truncated output\n\n" + other), verify.Cut},
		"quoted by the user":        {"codex", "", strings.Replace(developer(rendered), "developer", "user", 1) + at(`{"type":"response_item","timestamp":%s,"payload":{"role":"assistant"}}`, 5), verify.Absent},
		"joined with another hooks": {"gemini", "", gemini("<hook_context>" + other + "\n" + rendered + "</hook_context>"), verify.Whole},
		"typed as a prompt":         {"gemini", "", gemini(rendered) + at(`{"type":"gemini","timestamp":%s,"content":"Hi"}`, 5), verify.Absent},
		"no transcript format":      {"hermes", "", context(rendered), verify.Unverifiable},
	} {
		assert.Equal(t, []verify.Verdict{test.want}, check(t, test.host, test.before, test.after), name)
	}
}

func TestOneCopyVouchesForOneDelivery(t *testing.T) {
	assert.Equal(t, []verify.Verdict{verify.Absent, verify.Whole}, check(t, "claude", "", reply(0), context(rendered)+reply(5)))
	assert.Equal(t, []verify.Verdict{verify.Whole, verify.Whole}, check(t, "claude", "", "", context(rendered)+context(rendered)))
}

func TestMissingTranscript(t *testing.T) {
	results := verify.Check([]ledger.Entry{
		{}, // no delivery
		{RenderedDigest: "sha256:0", TranscriptPath: filepath.Join(t.TempDir(), "gone"), Receipt: contract.LifecycleReceipt{AdapterID: "claude"}},
	})
	require.Len(t, results, 1)
	assert.Equal(t, verify.Unverifiable, results[0].Verdict)
	assert.Contains(t, results[0].Reason, "cannot be read")
}
