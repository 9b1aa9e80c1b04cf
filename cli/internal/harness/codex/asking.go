package codex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/probe"
)

// askingTurn takes a turn through the app server, since "codex exec" never asks.
func askingTurn(ctx context.Context, box *probe.Sandbox, turn probe.Turn) (probe.Output, error) {
	const hangLimit = 5 * time.Minute
	ctx, cancel := context.WithTimeout(ctx, hangLimit)
	defer cancel()
	link, err := box.Link(ctx, turn.Dir, "app-server")
	if err != nil {
		return probe.Output{}, err
	}
	shown, err := refuseAll(box, turn, link.In, json.NewDecoder(link.Out))
	_ = link.In.Close()                  // which asks it to end its session
	_, _ = io.Copy(io.Discard, link.Out) // a fault shows in its exit
	if err := errors.Join(err, link.Wait()); err != nil {
		return shown, fmt.Errorf("codex app-server: %w", err)
	}
	return shown, nil
}

// A serverMessage is an answer, a question or news from the app server.
type serverMessage struct {
	ID     json.RawMessage
	Method string
	Params struct{ Item struct{ Type, Text string } }
	Result struct{ Thread struct{ ID string } }
	Error  *struct{ Message string }
}

// refuseAll is the user's side of a turn: it sends the prompt, and declines each
// request for approval.
func refuseAll(box *probe.Sandbox, turn probe.Turn, to io.Writer, from *json.Decoder) (shown probe.Output, err error) {
	open := `"thread/start","params":{"cwd":` + compactJSON(turn.Dir)
	if turn.Resume {
		open = `"thread/resume","params":{"threadId":` + compactJSON(box.Session)
	}
	_, err = fmt.Fprintf(to, greeting+`{"id":2,"method":%s,"approvalPolicy":"untrusted"}}`+"\n", open)
	for err == nil {
		var m serverMessage
		switch err = from.Decode(&m); {
		case m.Error != nil:
			err = errors.New(m.Error.Message)
		case m.Method == "turn/completed":
			return shown, nil
		case m.Method == "item/completed" && m.Params.Item.Type == "agentMessage":
			shown.Stdout += m.Params.Item.Text + "\n"
		case strings.HasSuffix(m.Method, "/requestApproval"):
			_, err = fmt.Fprintf(to, `{"id":%s,"result":{"decision":"decline"}}`+"\n", m.ID)
		case m.Result.Thread.ID != "":
			box.Session = m.Result.Thread.ID
			_, err = fmt.Fprintf(to, `{"id":3,"method":"turn/start","params":{"threadId":%s,"input":[{"type":"text","text":%s}]}}`+"\n",
				compactJSON(box.Session), compactJSON(turn.Prompt))
		}
	}
	return shown, err
}
