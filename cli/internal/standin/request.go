package standin

import (
	"encoding/json"
	"slices"
	"strings"
)

// A Request is one request for a reply.
type Request struct {
	// Number counts the server's requests from 1.
	Number int
	Path   string
	Body   []byte
	// Messages holds every text that the model is given, system prompt and
	// tool results included. A message of several parts gives one for each.
	Messages []Message
	// Aside marks a request that is no part of a turn.
	Aside bool
}

// A Message is one text of a request.
type Message struct {
	// Role is system, developer, user, assistant or tool.
	Role string
	Text string
}

// Contains reports whether any message holds the text.
func (r Request) Contains(text string) bool {
	return slices.ContainsFunc(r.Messages, func(m Message) bool { return strings.Contains(m.Text, text) })
}

// Model returns the model that the request's body names, if it names one.
func (r Request) Model() string {
	var body struct{ Model string }
	_ = json.Unmarshal(r.Body, &body) // the dialect has decoded it before
	return body.Model
}

// content is a message's content, which most APIs give as a string or as a
// list of parts.
type content []part

type part struct {
	Type    string
	Text    string
	Content content // of a tool result
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, (*[]part)(c))
}

func (c content) messages(role string) []Message {
	var messages []Message
	for _, part := range c {
		if part.Text != "" {
			messages = append(messages, Message{role, part.Text})
		}
		messages = append(messages, part.Content.messages("tool")...)
	}
	return messages
}
