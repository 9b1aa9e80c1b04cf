package native

import (
	"encoding/json"
	"runtime"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
)

// Render returns the bytes to print for an answer to a hook. On Windows, JSON is
// in ASCII, since PowerShell 5.1 may decode it by the console's code page.
func Render(adapter *harness.Adapter, hook string, answer session.Answer) []byte {
	output := adapter.Render(hook, answer)
	if runtime.GOOS != "windows" || !json.Valid(output) {
		return output
	}
	return harness.InASCII(output)
}
