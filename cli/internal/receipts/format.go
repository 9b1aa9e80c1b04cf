package receipts

import (
	"fmt"
	"strconv"

	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
)

// count writes a number in at most four characters.
func count(n uint64) string {
	if n < 1000 {
		return strconv.FormatUint(n, 10)
	}
	scaled, units := float64(n)/1000, "kMGTPE"
	for ; scaled >= 999.5; units = units[1:] {
		scaled /= 1000
	}
	if scaled < 9.95 {
		return fmt.Sprintf("%.1f%c", scaled, units[0])
	}
	return fmt.Sprintf("%.0f%c", scaled, units[0])
}

// duration writes microseconds in at most five characters.
func duration(us int64) string {
	switch ms := float64(us) / 1000; {
	case ms < 9.95:
		return fmt.Sprintf("%.1fms", ms)
	case ms < 999.5:
		return fmt.Sprintf("%.0fms", ms)
	case ms < 99_950:
		return fmt.Sprintf("%.1fs", ms/1000)
	default:
		return fmt.Sprintf("%.0fs", ms/1000)
	}
}

// clip escapes text and cuts it to a column's width.
func clip(text string, width int) string {
	runes := []rune(screen.Line(fmt.Sprintf("%.*s", width+1, text)))
	if len(runes) > width {
		runes = append(runes[:width-1], '…')
	}
	return string(runes)
}
