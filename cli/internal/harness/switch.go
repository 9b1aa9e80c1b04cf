package harness

import "strings"

// IsOn reports whether a variable or a setting has one of the usual words for true.
func IsOn(value string) bool {
	switch strings.ToLower(strings.TrimSpace(value)) {
	case "1", "true", "yes", "on":
		return true
	}
	return false
}
