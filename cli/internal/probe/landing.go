package probe

import (
	"encoding/json"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/standin"
)

// A Payload is one payload as the model was given it.
type Payload struct {
	ID      string `json:"payload_id"`
	Body    string `json:"body"`
	BodyRef string `json:"body_ref,omitempty"`
	// Message is the index of the request's message that holds it. Offset and
	// Size give the place of its wrapper in that message.
	Message int `json:"-"`
	Offset  int `json:"-"`
	Size    int `json:"-"`
}

// Payloads decodes every payload in a model request, in order. One whose
// wrapper the harness cut or rewrote is not found.
func Payloads(request standin.Request) []Payload {
	const opening = `{"payloads":[`
	var found []Payload
	for i, message := range request.Messages {
		for at := 0; ; {
			next := strings.Index(message.Text[at:], opening)
			if next < 0 {
				break
			}
			at += next
			var wrapper struct{ Payloads []Payload }
			decoder := json.NewDecoder(strings.NewReader(message.Text[at:]))
			if decoder.Decode(&wrapper) != nil {
				at += len(opening)
				continue
			}
			for _, payload := range wrapper.Payloads {
				payload.Message, payload.Offset, payload.Size = i, at, int(decoder.InputOffset())
				found = append(found, payload)
			}
			at += int(decoder.InputOffset())
		}
	}
	return found
}

// TurnRequests returns the requests that are part of a turn, after the first
// skip requests of any kind.
func (box *Sandbox) TurnRequests(skip int) []standin.Request {
	var requests []standin.Request
	for _, request := range box.Model.Requests()[skip:] {
		if !request.Aside {
			requests = append(requests, request)
		}
	}
	return requests
}
