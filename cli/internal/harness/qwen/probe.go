package qwen

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/probe"
	"github.com/lifeloop-dev/lifeloop/cli/internal/standin"
)

const probeSettings = `{
  "security": {"auth": {"selectedType": "openai"}},
  "general": {"enableAutoUpdate": false},
  "privacy": {"usageStatisticsEnabled": false},
  "tools": {"useRipgrep": false},
  "memory": {"enableManagedAutoMemory": false, "enableManagedAutoDream": false}
}
`

// Recipe returns the way to drive Qwen Code with "qwen -p", which has no trust step.
func Recipe() *probe.Recipe {
	return &probe.Recipe{
		Program: "qwen", Package: "@qwen-code/qwen-code", Dialect: standin.Chat(),
		Aside: func(request standin.Request) (standin.Reply, bool) {
			return standin.Reply{Text: "<state_snapshot>Stand-in summary.</state_snapshot>"}, request.Contains("produce the <state_snapshot>")
		},
		Window: 1_000_000, PressureTokens: 800_000,
		Setup: func(box *probe.Sandbox) error {
			box.Setenv("OPENAI_API_KEY="+probe.Key, "OPENAI_BASE_URL="+box.Model.URL+"/v1", "QWEN_CODE_NO_RELAUNCH=1", "QWEN_CODE_SUPPRESS_YOLO_WARNING=1")
			return box.WriteFile(".qwen/settings.json", probeSettings)
		},
		Turn: func(ctx context.Context, box *probe.Sandbox, turn probe.Turn) (probe.Output, error) {
			return box.Run(ctx, turn.Dir, "--approval-mode=yolo", fmt.Sprint("--continue=", turn.Resume), "--prompt="+turn.Prompt)
		},
		Asking: func(ctx context.Context, box *probe.Sandbox, turn probe.Turn) (probe.Output, error) {
			return converse(ctx, box, turn.Dir, turn.Resume, turn.Prompt)
		},
		// A compaction's text lasts only as long as the process, which so takes a turn too.
		Compact: func(ctx context.Context, box *probe.Sandbox, dir string) (probe.Output, error) {
			return converse(ctx, box, dir, true, "/compress", "Go on from the summary.")
		},
		Shell: func(command string) standin.ToolCall {
			return standin.Call(shellTool, map[string]string{"command": command})
		},
		Write: func(path, text string) standin.ToolCall {
			return standin.Call(writeTool, map[string]string{"file_path": path, "content": text})
		},
		Recording: probe.Recording{
			Omit: []string{"duration_ms"}, IDs: `toolu_\d+_\w+`, Blank: `PGID: \d+`,
			Excerpt: func(record json.RawMessage) json.RawMessage {
				return probe.Pick(record, "uuid", "parentUuid", "type", "subtype", "model", "contextWindowSize", "usageMetadata.totalTokenCount")
			},
		},
	}
}

// converse runs prompts in stream-JSON mode, the only headless one that asks for
// permission. It refuses whatever it is asked.
func converse(ctx context.Context, box *probe.Sandbox, dir string, resume bool, prompts ...string) (probe.Output, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	link, err := box.Link(ctx, dir, "--approval-mode=default", fmt.Sprint("--continue=", resume), "--input-format=stream-json", "--output-format=stream-json")
	if err != nil {
		return probe.Output{}, err
	}
	// Without this, a question is never put and the turn hangs.
	_, err = fmt.Fprintln(link.In, `{"type": "control_request", "request_id": "1", "request": {"subtype": "initialize"}}`)
	for _, prompt := range prompts {
		text, _ := json.Marshal(prompt)                                                                        // strings always encode
		_, _ = fmt.Fprintf(link.In, `{"type": "user", "message": {"role": "user", "content": %s}}`+"\n", text) // the read fails too
	}
	for events, left := json.NewDecoder(link.Out), len(prompts); err == nil && left > 0; {
		var event struct {
			Type string `json:"type"`
			ID   string `json:"request_id"`
		}
		switch err = events.Decode(&event); event.Type {
		case "result":
			left--
		case "control_request":
			_, err = fmt.Fprintf(link.In, `{"type": "control_response", "response": {"subtype": "success", "request_id": %q, "response": {"behavior": "deny"}}}`+"\n", event.ID)
		}
	}
	return probe.Output{}, errors.Join(err, link.In.Close(), link.Wait())
}
