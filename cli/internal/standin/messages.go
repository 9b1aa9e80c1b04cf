package standin

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// Messages is Anthropic's Messages API, streamed.
func Messages() Dialect { return Dialect{Decode: decodeMessages, Encode: encodeMessages} }

func decodeMessages(path string, body []byte) ([]Message, bool) {
	var request struct {
		System   content
		Messages []struct {
			Role    string
			Content content
		}
	}
	if !strings.HasSuffix(path, "/messages") || json.Unmarshal(body, &request) != nil {
		return nil, false
	}
	messages := request.System.messages("system")
	for _, message := range request.Messages {
		messages = append(messages, message.Content.messages(message.Role)...)
	}
	return messages, true
}

func encodeMessages(w http.ResponseWriter, request Request, reply Reply) {
	// Part of the input is reported as cached, as it is in a real session.
	input := reply.Tokens - OutputTokens
	cached := input / 4
	sendEvent(w, object{"type": "message_start", "message": object{
		"id": fmt.Sprintf("msg_standin_%d", request.Number), "type": "message", "role": "assistant",
		"model": request.Model(), "content": []object{},
		"usage": object{
			"input_tokens": input - cached, "cache_read_input_tokens": cached,
			"cache_creation_input_tokens": 0, "output_tokens": 0,
		},
	}})
	index := 0
	sendBlock := func(block, delta object) {
		sendEvent(w, object{"type": "content_block_start", "index": index, "content_block": block})
		sendEvent(w, object{"type": "content_block_delta", "index": index, "delta": delta})
		sendEvent(w, object{"type": "content_block_stop", "index": index})
		index++
	}
	if reply.Text != "" {
		sendBlock(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": reply.Text})
	}
	stop := "end_turn"
	if call := reply.Call; call != nil {
		stop = "tool_use"
		sendBlock(
			object{"type": "tool_use", "id": fmt.Sprintf("toolu_standin_%d", request.Number), "name": call.Name, "input": object{}},
			object{"type": "input_json_delta", "partial_json": string(call.Input)})
	}
	sendEvent(w, object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": OutputTokens}})
	sendEvent(w, object{"type": "message_stop"})
}
