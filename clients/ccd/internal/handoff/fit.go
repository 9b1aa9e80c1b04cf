package handoff

import (
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/contract"
)

// minPieceBytes is the least of a piece that is worth showing.
const minPieceBytes = 80

// A piece is a line, or an indented text, under a heading.
type piece struct {
	heading string
	// turn and lead are set on the parts of a turn, which share an opening line.
	turn int
	lead string
	text string

	// A lower rank is given room first.
	rank int
	// floor is the room that it is given before any piece gets more than its own.
	floor int
	// atomic marks a text that is of no use once cut.
	atomic bool
}

// A layout shares out a budget among pieces.
type layout struct {
	pieces []piece
	shown  []string
	room   int
}

// fit returns the pieces that have room, cut if need be. First each gets its
// floor, so that one long text cannot push out the rest. Then the main ones are
// made whole where they can be, and what is left goes by rank.
func fit(pieces []piece, room int) []piece {
	l := layout{pieces, make([]string, len(pieces)), room}
	byRank := make([]int, len(pieces))
	for i := range byRank {
		byRank[i] = i
	}
	slices.SortStableFunc(byRank, func(a, b int) int { return pieces[a].rank - pieces[b].rank })
	for _, i := range byRank {
		l.grow(i, pieces[i].floor)
	}
	var cut []int
	for _, i := range byRank {
		if pieces[i].rank < rankOlder && !l.show(i, pieces[i].text) {
			cut = append(cut, i)
		}
	}
	for n, i := range cut {
		l.grow(i, l.room/(len(cut)-n))
	}
	for _, i := range byRank {
		l.grow(i, l.room)
	}
	for i := range pieces {
		pieces[i].text = l.shown[i]
	}
	return slices.DeleteFunc(pieces, func(p piece) bool { return p.text == "" })
}

// grow shows up to size more of a piece.
func (l *layout) grow(i, size int) {
	if size <= 0 {
		return
	}
	p := l.pieces[i]
	size = contract.RenderedSize(l.shown[i]) + min(size, l.room-l.overhead(i))
	switch {
	case len(p.text) <= size && contract.RenderedSize(p.text) <= size:
		l.show(i, p.text)
	case !p.atomic:
		if short := shortenTo(p.text, size); len(short) > len(l.shown[i]) {
			l.show(i, short)
		}
	}
}

// show reports whether there was room to show a piece as text.
func (l *layout) show(i int, text string) bool {
	cost := l.overhead(i) + contract.RenderedSize(text) - contract.RenderedSize(l.shown[i])
	if cost > l.room {
		return false
	}
	l.shown[i], l.room = text, l.room-cost
	return true
}

// overhead is the room for what a piece would be the first to need.
func (l *layout) overhead(i int) int {
	if l.shown[i] != "" {
		return 0
	}
	heading, lead := headingLine(l.pieces[i].heading), l.pieces[i].lead
	for j, other := range l.pieces {
		if l.shown[j] != "" && other.heading == l.pieces[i].heading {
			heading = ""
			if other.turn == l.pieces[i].turn {
				lead = ""
			}
		}
	}
	return contract.RenderedSize(heading + lead + "\n")
}

// shortenTo cuts text to a rendered size, or returns "" if too little is left.
func shortenTo(text string, size int) string {
	best := ""
	for low, high := minPieceBytes, min(size, len(text)); low <= high; {
		limit := (low + high) / 2
		if short := shorten(text, limit); contract.RenderedSize(short) <= size {
			best, low = short, limit+1
		} else {
			high = limit - 1
		}
	}
	return best
}

func join(pieces []piece) string {
	var text strings.Builder
	text.WriteString(preamble)
	var last piece
	for _, p := range pieces {
		if p.heading != last.heading {
			text.WriteString(headingLine(p.heading))
		}
		if p.turn != last.turn {
			text.WriteString(p.lead)
		}
		text.WriteString(p.text + "\n")
		last = p
	}
	return text.String()
}

func headingLine(heading string) string { return "\n" + heading + ":\n" }
