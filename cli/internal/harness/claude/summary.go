package claude

import "strings"

// summaryIn returns the summary in a summariser's reply, or "" for the reply of
// another helper with no type. Only the summariser's stop tells it in time:
// PostCompact and the transcript's record both follow SessionStart.
func summaryIn(reply string) string {
	const opens, closes = "<summary>", "</summary>"
	reply = strings.TrimSpace(reply)
	if !strings.HasPrefix(reply, "<analysis>") && !strings.HasPrefix(reply, opens) && !strings.HasSuffix(reply, closes) {
		return ""
	}
	// The analysis comes first, and may name the tags.
	if _, rest, ok := strings.Cut(reply, "</analysis>"); ok && !strings.HasPrefix(reply, opens) {
		reply = rest
	}
	_, summary, _ := strings.Cut(reply, opens)
	if end := strings.LastIndex(summary, closes); end >= 0 {
		return summary[:end]
	}
	return summary
}
