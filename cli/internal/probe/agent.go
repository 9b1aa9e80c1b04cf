package probe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"
)

// An Agent is a harness that is driven as an editor drives it, by the Agent
// Client Protocol. Its user refuses each request for permission.
type Agent struct {
	// Session is the id of the session that prompts go to.
	Session string

	dir  string
	cmd  *exec.Cmd
	in   io.WriteCloser
	out  *json.Decoder
	sent int
}

// StartAgent runs the harness in the project, with no session yet. The caller closes it.
func (box *Sandbox) StartAgent(ctx context.Context, args ...string) (*Agent, error) {
	cmd := box.Command(ctx, box.Project, args...)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	a := &Agent{dir: box.Project, cmd: cmd, in: in, out: json.NewDecoder(out)}
	if err := a.call("initialize", `{"protocolVersion": 1, "clientCapabilities": {}}`); err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

// Open goes on in the session that a method gives, such as session/new or session/load.
func (a *Agent) Open(method string) error {
	return a.call(method, fmt.Sprintf(`{"sessionId": %s, "cwd": %s, "mcpServers": []}`, marshal(a.Session), marshal(a.dir)))
}

// Prompt runs one turn.
func (a *Agent) Prompt(text string) error {
	return a.call("session/prompt", fmt.Sprintf(`{"sessionId": %s, "prompt": [{"type": "text", "text": %s}]}`, marshal(a.Session), marshal(text)))
}

// Cancel stops the turn that a [Agent.Prompt] is waiting for.
func (a *Agent) Cancel() error {
	return a.send(`"method": "session/cancel", "params": {"sessionId": %s}`, marshal(a.Session))
}

// Close ends the harness.
func (a *Agent) Close() {
	defer time.AfterFunc(stopLimit, func() { end(a.cmd) }).Stop()
	_ = a.in.Close() // which tells it to end
	_ = a.cmd.Wait() // its status says nothing of the turns
}

func (a *Agent) send(format string, args ...any) error {
	_, err := fmt.Fprintf(a.in, `{"jsonrpc": "2.0", `+format+"}\n", args...)
	return err
}

func (a *Agent) call(method, params string) error {
	defer time.AfterFunc(hangLimit, func() { end(a.cmd) }).Stop()
	a.sent++
	err := a.send(`"id": %d, "method": %q, "params": %s`, a.sent, method, params)
	for err == nil {
		var message struct {
			ID, Error json.RawMessage
			Method    string
			Result    struct{ SessionID string }
		}
		switch err = a.out.Decode(&message); {
		case err != nil, message.ID == nil:
		case message.Method != "":
			err = a.send(`"id": %s, "result": {"outcome": {"outcome": "cancelled"}}`, message.ID)
		case message.Error != nil:
			err = errors.New(string(message.Error))
		default:
			if message.Result.SessionID != "" {
				a.Session = message.Result.SessionID
			}
			return nil
		}
	}
	return fmt.Errorf("%s: %w", method, err)
}
