//go:build unix

package callback_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
	"github.com/lifeloop-dev/lifeloop/profiles"
	"github.com/lifeloop-dev/lifeloop/profiles/callback"
)

func shell(t *testing.T, protocol profiles.Protocol, script string) *callback.Command {
	return &callback.Command{Dir: t.TempDir(), Profile: &profiles.Profile{ID: "c", Protocol: protocol, Command: []string{"sh", "-c", script}}}
}

func decoded(t *testing.T) *contract.DispatchEnvelope {
	var envelope contract.DispatchEnvelope
	require.NoError(t, contract.Decode([]byte(input), &envelope))
	return &envelope
}

// pidIn waits for a script to write a process id to the file "pid".
func pidIn(dir string) int {
	for {
		data, _ := os.ReadFile(filepath.Join(dir, "pid"))
		if pid, err := strconv.Atoi(strings.TrimSpace(string(data))); err == nil {
			return pid
		}
		time.Sleep(time.Millisecond)
	}
}

func TestTextClientGetsTheEnvelopeAndTheVariables(t *testing.T) {
	response, err := shell(t, profiles.ProtocolText, `echo "$LIFELOOP_EVENT $LIFELOOP_BUDGET_BYTES"; head -c 17`).Call(t.Context(), decoded(t))
	require.NoError(t, err)
	payload := response.ClientPayloads[0]
	assert.Equal(t, "session.started 9800\n{\"schema_version\"", *payload.Body)
	assert.Equal(t, contract.PlacementDeveloperEquivalentFrame, payload.AcceptablePlacements[0].Placement)
}

func TestAClientNeedNotReadItsInput(t *testing.T) {
	envelope := decoded(t)
	envelope.Payloads = append(envelope.Payloads, contract.NewPayload("c", "p", "k", strings.Repeat("x", 1<<20), contract.PlacementReceiptOnly))
	response, err := shell(t, profiles.ProtocolText, "true").Call(t.Context(), envelope)
	require.NoError(t, err)
	assert.Equal(t, contract.StatusObserved, response.Status)
}

func TestFailuresAreClassified(t *testing.T) {
	for _, tc := range []struct {
		script string
		class  contract.FailureClass
		want   string
	}{
		{"echo why >&2; exit 2", contract.FailureTransportError, `exit status 2; its stderr ended "why"`},
		{"true", contract.FailureInvalidRequest, "printed nothing"},
		{`echo '{"context":"Use pnpm."}'`, contract.FailureInvalidRequest, `so set "wire": "lifeloop.v0.4" in its profile`},
		{`echo '{"status":"ready"}'`, contract.FailureInvalidRequest, `is not a response: `},
		{`echo '{"status":"ready"}'`, contract.FailureInvalidRequest, `it began "{\"status\":\"ready\"}\n"`},
		{`echo starting; echo '{"schema_version":"lifeloop.v0.2","status":"observed"}'`, contract.FailureInvalidRequest, `it began "starting\n`},
		{`printf '{}\n{\0}\0'`, contract.FailureInvalidRequest, "line 2 has a NUL at byte 2"},
		{"yes", contract.FailureInvalidRequest, "limit of 16 MiB"},
	} {
		_, err := shell(t, profiles.ProtocolCallback, tc.script).Call(t.Context(), decoded(t))
		require.ErrorContains(t, err, tc.want)
		assert.Equal(t, tc.class, router.Classify(err), tc.script)
	}
}

func TestAResponseMayHaveAByteOrderMark(t *testing.T) {
	const text = `{"schema_version":"lifeloop.v0.2","status":"skipped"}`
	for _, output := range []string{"\ufeff" + text, "\xfe\xff" + strings.ReplaceAll(text, "", "\x00")[:2*len(text)]} {
		command := shell(t, profiles.ProtocolCallback, "cat output")
		require.NoError(t, os.WriteFile(filepath.Join(command.Dir, "output"), []byte(output), 0o600))
		response, err := command.Call(t.Context(), decoded(t))
		require.NoError(t, err)
		assert.Equal(t, contract.StatusSkipped, response.Status)
	}
}

func TestADescendantCannotHoldTheCall(t *testing.T) {
	command := shell(t, profiles.ProtocolText, "sleep 60 & echo $! > pid; echo done")
	response, err := command.Call(t.Context(), decoded(t))
	require.NoError(t, err)
	assert.Equal(t, "done\n", *response.ClientPayloads[0].Body)
	assert.Equal(t, "output_left_open", response.Warnings[0].Code)
	assert.NoError(t, syscall.Kill(pidIn(command.Dir), syscall.SIGKILL), "the descendant was still running")
}

func TestALateClientLosesItsWholeGroup(t *testing.T) {
	command := shell(t, profiles.ProtocolText, "trap '' TERM; (exec sh -c 'echo $$ > pid; exec sleep 60' > alive) & wait")
	fifo := filepath.Join(command.Dir, "alive")
	require.NoError(t, syscall.Mkfifo(fifo, 0o600))
	ctx, cancel := context.WithCancelCause(t.Context())
	ended := make(chan error)
	go func() {
		_, err := os.ReadFile(fifo) // until the descendant has died
		ended <- err
	}()
	go func() {
		pidIn(command.Dir)
		cancel(context.DeadlineExceeded)
	}()
	_, err := command.Call(ctx, decoded(t))
	assert.Equal(t, contract.FailureTimeout, router.Classify(err))
	select {
	case err := <-ended:
		assert.NoError(t, err)
	case <-time.After(30 * time.Second):
		t.Fatal("the descendant survived")
	}
}

func TestARelativeProgramResolvesFromTheProfile(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "client"), []byte("#!/bin/sh\n"), 0o700))
	command := callback.Command{Dir: t.TempDir(), Profile: &profiles.Profile{Path: filepath.Join(dir, "p.json"), Command: []string{"./client"}}}
	program, err := command.Program()
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(dir, "client"), program)
}

func TestARelativeProgramCanFindItself(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Symlink("/bin/sh", filepath.Join(dir, "sh")))
	command := shell(t, profiles.ProtocolText, `test -x "$0"`)
	command.Profile.Path, command.Profile.Command[0] = filepath.Join(dir, "p.json"), "./sh"
	_, err := command.Call(t.Context(), decoded(t))
	assert.NoError(t, err)
}

func TestServeTurnsFaultsIntoResponses(t *testing.T) {
	serve := func(text string, response *contract.CallbackResponse, failure error) contract.FailureClass {
		var out bytes.Buffer
		require.NoError(t, callback.Serve(strings.NewReader(text), &out, func(*contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
			return response, failure
		}))
		var got contract.CallbackResponse
		require.NoError(t, contract.Decode(out.Bytes(), &got))
		return got.FailureClass
	}
	assert.Empty(t, serve(input, nil, nil))
	assert.Equal(t, contract.FailureInvalidRequest, serve("{}", nil, nil))
	assert.Equal(t, contract.FailureInternalError, serve(input, nil, errors.New("broken")))
	assert.Equal(t, contract.FailureInternalError, serve(input, &contract.CallbackResponse{}, nil))
	assert.Equal(t, contract.FailureStateConflict, serve(input, nil, &router.Error{Class: contract.FailureStateConflict, Err: errors.New("busy")}))
}
