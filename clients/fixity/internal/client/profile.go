package client

// Profile attaches Fixity to a harness.
const Profile = `{
  "schema_version": "lifeloop.profile.v1",
  "id": "` + clientID + `",
  "command": ["lifeloop-fixity", "callback"],
  "events": ["session.started", "frame.opening", "context.compacted", "frame.ended"]
}
`
