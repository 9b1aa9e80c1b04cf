package memory

// A Session is what Fixity knows of one conversation.
type Session struct {
	Key  string `json:"key"` // a [Digest] of the harness and its session id
	Last int64  `json:"last"`
	// Told lists the signals that are in the model's context.
	Told []string `json:"told,omitempty"`
	// Instructed means that the request for lessons is there too.
	Instructed bool `json:"instructed,omitempty"`
}

func (s Session) key() string    { return s.Key }
func (s Session) valid() bool    { return s.Key != "" }
func (s Session) worth() float64 { return float64(s.Last) }

// Session returns the session with a key, which is blank if it is new.
func (s *Store) Session(key string) (Session, error) {
	session, _, err := s.sessions.get(key)
	session.Key = key
	return session, err
}

// PutSession stores a session. The least recent make way for it.
func (s *Store) PutSession(session Session) error {
	_, err := s.sessions.put(session)
	return err
}
