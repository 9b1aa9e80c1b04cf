package standin

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// Chat is OpenAI's Chat Completions API, streamed. Like several self-hosted
// servers, it refuses a request with a system message that is not the first.
func Chat() Dialect { return Dialect{Decode: decodeChat, Encode: encodeChat} }

func decodeChat(path string, body []byte) ([]Message, bool) {
	var request struct {
		Messages []struct {
			Role    string
			Content content
		}
	}
	if !strings.HasSuffix(path, "/chat/completions") || json.Unmarshal(body, &request) != nil {
		return nil, false
	}
	var messages []Message
	for i, message := range request.Messages {
		if message.Role == "system" && i > 0 {
			return nil, false
		}
		messages = append(messages, message.Content.messages(message.Role)...)
	}
	return messages, true
}

func encodeChat(w http.ResponseWriter, request Request, reply Reply) {
	send := func(chunk object) {
		chunk["id"], chunk["object"] = fmt.Sprintf("chatcmpl-standin-%d", request.Number), "chat.completion.chunk"
		chunk["model"] = request.Model()
		sendEvent(w, chunk)
	}
	delta, finish := object{"role": "assistant", "content": reply.Text}, "stop"
	if call := reply.Call; call != nil {
		finish = "tool_calls"
		delta["tool_calls"] = []object{{
			"index": 0, "id": fmt.Sprintf("call_standin_%d", request.Number), "type": "function",
			"function": object{"name": call.Name, "arguments": string(call.Input)},
		}}
	}
	send(object{"choices": []object{{"index": 0, "delta": delta}}})
	send(object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": finish}}})
	input := reply.Tokens - OutputTokens
	send(object{"choices": []object{}, "usage": object{
		"prompt_tokens": input, "completion_tokens": OutputTokens, "total_tokens": reply.Tokens,
		"prompt_tokens_details": object{"cached_tokens": input / 4},
	}})
	fmt.Fprint(w, "data: [DONE]\n\n")
}
