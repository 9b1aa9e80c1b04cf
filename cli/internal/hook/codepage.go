package hook

import (
	"encoding/json"
	"runtime"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
)

// pastCodePages keeps a JSON answer whole on Windows, where PowerShell 5.1 may
// decode a program's output by the console's code page.
func pastCodePages(output []byte) []byte {
	if runtime.GOOS != "windows" || !json.Valid(output) {
		return output
	}
	return harness.InASCII(output)
}
