// Empty decodes a hook's input, and does nothing else.
package main

import (
	"encoding/json"
	"os"
)

func main() {
	var in struct {
		Hook      string `json:"hook_event_name"`
		SessionID string `json:"session_id"`
		Prompt    string `json:"prompt"`
	}
	if json.NewDecoder(os.Stdin).Decode(&in) != nil {
		os.Exit(1)
	}
}
