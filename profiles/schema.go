package profiles

import _ "embed"

//go:embed schema.json
var schema string

// Schema returns the JSON Schema of a profile, in draft 2020-12.
func Schema() []byte { return []byte(schema) }
