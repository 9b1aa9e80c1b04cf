package verify

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/rendered"
	"github.com/lifeloop-dev/lifeloop/cli/internal/transcript"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// maxLine is the longest line that is read.
const maxLine = transcript.Reach

// scan gives what verdicts it can to deliveries, which are in order of offset.
func scan(path string, read func([]byte) harness.Record, waiting []*delivery) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := bufio.NewReaderSize(file, 64<<10)
	var open []*delivery
	var line []byte
	for offset := int64(0); len(waiting)+len(open) > 0; {
		if len(open) == 0 && waiting[0].entry.TranscriptOffset > offset {
			if offset, err = file.Seek(waiting[0].entry.TranscriptOffset, io.SeekStart); err != nil {
				return err
			}
			reader.Reset(file)
		}
		for len(waiting) > 0 && waiting[0].entry.TranscriptOffset <= offset {
			open, waiting = append(open, waiting[0]), waiting[1:]
		}
		size, err := readLine(reader, &line)
		offset += size
		text := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		switch {
		case size > maxLine:
			passOver(open, fmt.Sprintf("is over the limit of %d MiB", maxLine>>20))
		case json.Valid(text):
			judge(read(text), open)
		case len(text) > 0 && err == nil: // a line with no end is still being written
			passOver(open, "is not valid JSON")
		}
		open = slices.DeleteFunc(open, func(d *delivery) bool { return d.verdict != "" })
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// readLine returns the size of the next line, and keeps no more than [maxLine] of it.
func readLine(reader *bufio.Reader, line *[]byte) (size int64, err error) {
	*line = (*line)[:0]
	for {
		part, err := reader.ReadSlice('\n')
		if size += int64(len(part)); size <= maxLine {
			if len(*line)+len(part) > cap(*line) && cap(*line) >= reader.Size() {
				// Only the pages that are used count, while each smaller step would leave a copy.
				*line = append(make([]byte, 0, maxLine), *line...)
			}
			*line = append(*line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return size, err
		}
	}
}

func passOver(open []*delivery, flaw string) {
	for _, d := range open {
		d.unread = flaw
	}
}

func judge(record harness.Record, open []*delivery) {
	for _, text := range record.Injected {
		claimPlain(text, open)
		for found := range rendered.Find(text) {
			claim(found, record.Shortened, open)
		}
	}
	for _, d := range open {
		// Only its time shows that a reply is not an earlier one, written late.
		if d.verdict == "" && record.Replied.After(d.answered) {
			d.verdict, d.reason = Absent, "the model replied later, and was not given this text"
		}
	}
}

// claimPlain gives each plain text that injected text holds to its latest delivery.
// A harness may join the texts of several profiles.
func claimPlain(text string, open []*delivery) {
	claimed := map[string]bool{}
	for _, d := range slices.Backward(open) {
		if plain := d.entry.PlainFingerprint; d.verdict == "" && !claimed[plain] && rendered.HoldsPlain(text, plain) {
			d.verdict, claimed[plain] = Whole, true
		}
	}
}

// claim gives a rendered string to the latest delivery that it fits, so that one
// copy never vouches for two deliveries.
func claim(found rendered.String, shortened bool, open []*delivery) {
	digest := contract.Digest(found.Text)
	damaged := !found.Whole() || shortened
	for _, d := range slices.Backward(open) {
		switch {
		case d.verdict != "":
		case found.Whole() && digest == d.entry.RenderedDigest:
			d.verdict = Whole
			return
		case damaged && slices.Contains(d.payloadIDs, found.FirstID):
			d.verdict, d.reason = Cut, "the harness gave the model only part of the text"
			return
		}
	}
}
