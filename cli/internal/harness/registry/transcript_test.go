package registry_test

import (
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/cli/internal/evidence"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/registry"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/fixtures"
)

// capturedLogs returns stretches of a harness's transcripts in the corpus, short
// enough for a fuzzer to get through many.
func capturedLogs(f *testing.F, id string) (logs []string) {
	const stretch, most = 2 << 10, 24
	names, err := fs.Glob(fixtures.Corpus(), "evidence/"+id+"/*.json")
	require.NoError(f, err)
	for _, name := range names {
		data, err := fs.ReadFile(fixtures.Corpus(), name)
		require.NoError(f, err)
		record, err := evidence.Decode(data)
		require.NoError(f, err)
		log := ""
		for call := range record.Calls() {
			if call.Transcript == nil {
				continue
			}
			for _, line := range call.Transcript.Added {
				if log += strings.ReplaceAll(string(line), "\n", "") + "\n"; len(log) > stretch {
					logs, log = append(logs, log), ""
				}
			}
		}
		logs = append(logs, log)
	}
	var spread []string
	for some := range slices.Chunk(logs, len(logs)/most+1) {
		spread = append(spread, some[0])
	}
	return spread
}

// A meter counts what is read through it.
type meter struct {
	io.ReaderAt
	bytes int
}

func (m *meter) ReadAt(p []byte, offset int64) (int, error) {
	m.bytes += len(p)
	return m.ReaderAt.ReadAt(p, offset)
}

// readings is all that a harness makes of a transcript.
type readings struct {
	reading      session.Reading
	items        []session.Item
	end, summary string
	records      []harness.Record
}

func readAll(host registry.Host, call harness.Call, log string, t harness.Transcript) (r readings) {
	adapter := host.Adapter()
	r.reading = adapter.Read(call, t)
	r.end = fmt.Sprint(adapter.History(call, t, func(item session.Item) bool {
		r.items = append(r.items, item)
		return len(r.items) <= 2*len(log)
	}))
	if adapter.Summary != nil {
		r.summary = adapter.Summary(call, t)
	}
	for line := range strings.Lines(log) {
		r.records = append(r.records, host.Record([]byte(line)))
	}
	return r
}

func FuzzTranscript(f *testing.F) {
	hosts := slices.DeleteFunc(registry.All(), func(host registry.Host) bool { return host.Record == nil })
	for i, host := range hosts {
		for n, log := range capturedLogs(f, host.ID) {
			f.Add(uint8(i), uint8(n), uint16(n%2*len(log)/2), log)
		}
	}
	// The parsers look for settings and other logs around the transcript and the home.
	home := f.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "CODEX_HOME"} {
		f.Setenv(name, home)
	}
	f.Fuzz(func(t *testing.T, selector, hook uint8, seen uint16, log string) {
		host := hosts[int(selector)%len(hosts)]
		adapter := host.Adapter()
		call := harness.Call{Hook: adapter.Hooks[int(hook)%len(adapter.Hooks)].Name, Cwd: home}
		file := &meter{ReaderAt: strings.NewReader(log)}
		transcript := harness.Transcript{ReaderAt: file, Path: filepath.Join(home, "a/b/c/d/e/log.jsonl"), Size: int64(len(log))}
		transcript.Seen = int64(seen) // past the end, it stands for a log that has shrunk

		got := readAll(host, call, log, transcript)
		require.LessOrEqual(t, file.bytes, 16*len(log), "the log is read a few times at most")
		require.LessOrEqual(t, len(got.items), len(log), "no loop in the log is followed")
		require.Equal(t, got, readAll(host, call, log, transcript), "the same log says the same")
		if usage := got.reading.Usage; usage != nil {
			require.NotZero(t, usage.Tokens)
		}
		for stop := range min(len(got.items), 3) {
			visits := 0
			err := adapter.History(call, transcript, func(session.Item) bool { visits++; return visits <= stop })
			require.NoError(t, err, "a walk that is stopped has no fault")
			require.Equal(t, stop+1, visits, "and goes no further")
		}
	})
}
