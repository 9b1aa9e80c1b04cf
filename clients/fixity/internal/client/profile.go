package client

// Profile attaches Fixity to a harness.
const Profile = `{
  "schema_version": "lifeloop.profile.v1",
  "id": "` + clientID + `",
  "command": ["lifeloop-fixity", "callback"],
  "wire": "lifeloop.v0.4",
  "events": ["session.started", "frame.opening", "context.compacted", "tool.called", "frame.ended", "receipt.emitted"],
  "receipt_kinds": ["` + kindNotice + `"]
}
`
