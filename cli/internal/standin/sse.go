package standin

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// An object is a JSON object of a reply. Replies are only ever written, so a
// literal shows their shape better than a type for each would.
type object = map[string]any

// sendEvent writes one server-sent event, named after its type if it has one.
func sendEvent(w http.ResponseWriter, event object) {
	w.Header().Set("Content-Type", "text/event-stream")
	if name, ok := event["type"]; ok {
		fmt.Fprintf(w, "event: %s\n", name)
	}
	data, _ := json.Marshal(event) // literals of plain values always encode
	fmt.Fprintf(w, "data: %s\n\n", data)
}
