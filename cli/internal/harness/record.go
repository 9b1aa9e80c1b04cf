package harness

import "time"

// A Record is what one line of a transcript shows of the model's context.
type Record struct {
	// Injected holds the texts that the model is given in the place where a
	// hook's context lands. A log of what a hook printed is not among them.
	Injected []string
	// Shortened is set where the harness says that it left some of them out.
	Shortened bool
	// Replied is when the model answered, if the line is its answer.
	Replied time.Time
}
