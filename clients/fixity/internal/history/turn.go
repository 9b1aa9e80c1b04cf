package history

import (
	"bytes"
	"io"
	"os"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/retry"
)

// maxTurn bounds what is read of a log at a turn's end, while the user waits.
const maxTurn = 2 << 20

// LastCodexFixes returns the fixes in the latest turn of a Codex session's log.
// Of a very long turn it reads the end.
func LastCodexFixes(path string) ([]retry.Fix, error) {
	data, err := readEnd(path)
	if err != nil {
		return nil, err
	}
	// A quote in a message is escaped, so only a prompt's own record matches.
	prompt := max(bytes.LastIndex(data, []byte(`"type":"user_message"`)), bytes.LastIndex(data, []byte(`"type":"UserMessage"`)))
	var fixes []retry.Fix
	var pending retry.Pending
	parse := newCodexParser()
	for line := range bytes.Lines(data[max(0, prompt):]) {
		for _, step := range parse(line).steps {
			if step.command == "" {
				pending = nil
			} else if fix := pending.Ran(step.command, step.failed); fix != nil {
				fixes = append(fixes, *fix)
			}
		}
	}
	return fixes, nil
}

func readEnd(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-maxTurn), maxTurn))
}
