package probe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// An Agent is a harness that is driven as an editor drives it, by the Agent
// Client Protocol. Its user refuses each request for permission.
type Agent struct {
	// Session is the id of the session that prompts go to.
	Session string

	dir  string
	link *Link
	out  *json.Decoder
	sent int
}

// StartAgent runs the harness in the project, with no session yet. The caller closes it.
func (box *Sandbox) StartAgent(ctx context.Context, args ...string) (*Agent, error) {
	link, err := box.Link(ctx, box.Project, args...)
	if err != nil {
		return nil, err
	}
	a := &Agent{dir: box.Project, link: link, out: json.NewDecoder(link.Out)}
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
	a.link.killSoon()
	_ = a.link.In.Close() // which tells it to end
	_ = a.link.Wait()     // its status says nothing of the turns
}

func (a *Agent) send(format string, args ...any) error {
	_, err := fmt.Fprintf(a.link.In, `{"jsonrpc": "2.0", `+format+"}\n", args...)
	return err
}

func (a *Agent) call(method, params string) error {
	defer time.AfterFunc(hangLimit, a.link.kill).Stop()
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
