package machine

import "slices"

// A Message waits in the inbox until it is known to have reached the agent.
type Message struct {
	ID   int    `json:"id"`
	Text string `json:"text"`
}

func inboxAdd(s *State, op *Op) error {
	p := &s.Project
	switch {
	case blank(op.Text):
		return refuse(Invalid, "the message is empty")
	case slices.ContainsFunc(p.Inbox, func(m Message) bool { return m.Text == op.Text }):
		return errRepeat
	case len(p.Inbox) >= maxListLen:
		return refuse(Conflict, "the inbox is full at %d messages; they go at the agent's next turn", maxListLen)
	}
	p.LastMessage++
	p.Inbox = append(slices.Clip(p.Inbox), Message{p.LastMessage, op.Text})
	return nil
}

func inboxAck(s *State, op *Op) error {
	left := slices.DeleteFunc(slices.Clone(s.Project.Inbox), func(m Message) bool { return slices.Contains(op.Messages, m.ID) })
	if len(left) == len(s.Project.Inbox) {
		return errRepeat
	}
	s.Project.Inbox = left
	return nil
}
