package handoff

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/contract"
)

func TestTheLastFailingCommand(t *testing.T) {
	const first = "cd api && go test ./..."
	for _, c := range []struct {
		then contract.Tool
		want string
	}{
		{contract.Tool{Command: first, Failed: new(false)}, ""},
		{contract.Tool{Command: "go vet . && go  test ./... 2>&1 | tail -5", ExitCode: new(0), Output: "ok"}, ""},
		{contract.Tool{Command: "go test ./...", Output: "ok"}, ""},
		{contract.Tool{Command: "go test ./... | tail", ExitCode: new(0), Output: "FAIL\tapi"}, "go test ./... | tail"},
		{contract.Tool{Command: "make", Output: "main.c:3: error: no such type"}, "make"},
		{contract.Tool{Command: "make", ExitCode: new(0), Output: "ERROR is a log level"}, first},
		{contract.Tool{Command: "go test ./csv", Failed: new(false)}, first},
		{contract.Tool{Command: "cd api; grep -r TODO .", ExitCode: new(1)}, first},
		{contract.Tool{Command: "make lint", ExitCode: new(2)}, "make lint"},
	} {
		var h Handoff
		h.Apply(Ran("s", minute(0), &contract.Tool{Command: first, Failed: new(true)}))
		h.Apply(Ran("s", minute(1), &c.then))
		got := ""
		if failure := h.Tasks[0].Failure; failure != nil {
			got = failure.Command
		}
		assert.Equal(t, c.want, got, c.then.Command)
	}
}

func TestCommandsThatAreTheSame(t *testing.T) {
	for command, same := range map[string]string{
		"git commit -m \"Add the parser\n\nIt reads; it's fast\"": "git commit --no-verify",
		"cat > a.py <<'EOF'\nprint('it\nEOF\npytest -q":           "pytest -q",
		"make \\\n  test > log || echo 'no | luck'":               "make test",
		"grep -E 'a|b' log; make | tee log\nmake lint":            "make && make lint",
		"make it's": "make  it's",
	} {
		assert.NotEmpty(t, stepsOf(same))
		assert.Equal(t, stepsOf(same), stepsOf(command), command)
	}
	assert.NotEqual(t, stepsOf("go test -run 'A|B'"), stepsOf("go test -run 'A|C'"))
}

func TestAFailureKeepsTheEndOfItsOutputAndNoSecret(t *testing.T) {
	run := Ran("s", minute(0), &contract.Tool{
		Command: "API_KEY=hunter2 make", Failed: new(true), Output: strings.Repeat("building\n", 500) + "refused password=hunter2",
	}).Ran
	assert.Equal(t, "API_KEY=[redacted] make", run.Command)
	assert.True(t, strings.HasSuffix(run.Output, "refused password=[redacted]"), run.Output)
	assert.LessOrEqual(t, len(run.Output), maxOutputBytes)
}

func TestAToolCallIsAppendedEvenUnderPressure(t *testing.T) {
	store := storeWith(t, `{"version":2,"bytes":3,"pressed":["s"]}`+"\n{}\n")
	done, err := store.Append(Edited("s", minute(0), []string{"csv.go"}))
	require.NoError(t, err)
	assert.True(t, done)
}

func TestColorsHideNoFailureAndNoSecret(t *testing.T) {
	run := Ran("s", minute(0), &contract.Tool{
		Command: "make", Output: "\x1b[1mAPI_KEY\x1b(B\x1b[m=hunter2\npassword: \x1b[32m'hunter2'\x1b[39m\n\x1b[01;31m\x1b[KFAIL\x1b[0m",
	}).Ran
	assert.True(t, run.Failed)
	assert.Equal(t, "API_KEY=[redacted]\npassword: '[redacted]'\nFAIL", run.Output)
}
