package server

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/gateway"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet/packettest"
)

// connect starts a server in a role, and returns a function that calls its tools.
func connect(t *testing.T, g *gateway.Gateway, role machine.Role) func(tool, arguments string) (text string, failed bool) {
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	go func() {
		serverOut.CloseWithError(Session{g, machine.Actor{Role: role, Name: string(role)}}.Serve(t.Context(), "test", serverIn, serverOut))
	}()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.IOTransport{Reader: clientIn, Writer: clientOut}, nil)
	require.NoError(t, err)
	t.Cleanup(func() { session.Close() })
	return func(tool, arguments string) (string, bool) {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		require.NoError(t, err)
		return result.Content[0].(*mcp.TextContent).Text, result.IsError
	}
}

func TestRolesAreFixedByTheServer(t *testing.T) {
	t.Setenv("LIFELOOP_STATE_DIR", t.TempDir())
	dir := t.TempDir()
	require.NoError(t, exec.Command("git", "init", "-q", dir).Run())
	require.NoError(t, os.WriteFile(filepath.Join(dir, packet.DefaultFile), []byte(packettest.New("p").Format()), 0o600))
	g, err := gateway.Open(dir)
	require.NoError(t, err)
	root, executor := connect(t, g, machine.Root), connect(t, g, machine.Executor)

	const blocked = `{"dispatch":"s1-d1","verdict":"BLOCKED","summary":"No way."}`
	for _, step := range []struct {
		call                  func(string, string) (string, bool)
		tool, arguments, want string
		fails                 bool
	}{
		{executor, "freeze", `{}`, "wrong_role", true},
		{root, "freeze", `{}`, `"status":"ACTIVE"`, false},
		{executor, "status", `{}`, `"deliverable":"A thing"`, false},
		{root, "prepare_route", `{}`, `"leases":["executor"]`, false},
		{root, "prepare_route", `{}`, `"changed":false`, false},
		{executor, "stage_report", blocked, "never seen to be sent", true},
		{root, "record_route_sent", `{"dispatch":"s1-d1","observation":"m1"}`, `"sent":"m1"`, false},
		{root, "record_route_sent", `{"dispatch":"s1-d1","observation":"m2"}`, "already bound", true},
		{root, "stage_report", blocked, "wrong_role", true},
		{executor, "stage_report", blocked, `"leases":[]`, false},
		{root, "report_recovery", `{"dispatch":"s1-d1"}`, "No way.", false},
		{root, "ack_route_result", `{"dispatch":"s1-d1","artifact":""}`, "is BLOCKED", true},
		{executor, "ack_route_result", `{"dispatch":"s1-d1","artifact":""}`, "self_acceptance", true},
		{executor, "ack_route_result", `{"dispatch":"s1-d1","artifact":"","role":"root"}`, "role", true},
		{root, "report", `{}`, `"settlement":"revise"`, false},
	} {
		text, failed := step.call(step.tool, step.arguments)
		assert.Contains(t, text, step.want, step.tool)
		assert.Equal(t, step.fails, failed, step.tool)
	}
}
