package turn

import (
	"encoding/binary"
	"maps"
	"strings"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/notice"
)

const hashBytes = 4

// hashes is a run of 32-bit hashes, which JSON holds as base64.
type hashes []byte

// hash is FNV-1a, written out since it runs on each word of each tool's output.
func hash(word string) uint32 {
	sum := uint32(2166136261)
	for i := range len(word) {
		sum = (sum ^ uint32(word[i])) * 16777619
	}
	return sum
}

// phrasesOf hashes each three words in a row, whatever their case and punctuation.
func phrasesOf(text string) hashes {
	var phrases hashes
	var first, second uint32
	for token := range notice.Tokens(text) {
		if strings.Trim(token, "0123456789") == "" { // a file is shown with the numbers of its lines
			continue
		}
		third := hash(token)
		if first != 0 {
			phrases = binary.LittleEndian.AppendUint32(phrases, (first*31+second)*31+third)
		}
		first, second = second, third
	}
	return phrases
}

// termsOf hashes the words of a text that say what it is about.
func termsOf(text string) hashes {
	var terms hashes
	seen := map[string]bool{}
	for token := range notice.Tokens(text) {
		if seen[token] {
			continue
		}
		seen[token] = true
		if term := notice.Term(token); term != "" {
			terms = binary.LittleEndian.AppendUint32(terms, hash(term))
		}
	}
	return terms
}

type set map[uint32]bool

func (h hashes) set() set {
	s := make(set, len(h)/hashBytes)
	for ; len(h) >= hashBytes; h = h[hashBytes:] {
		s[binary.LittleEndian.Uint32(h)] = true
	}
	return s
}

// without returns the members of s that are not in h.
func (s set) without(h hashes) set {
	rest := maps.Clone(s)
	for ; len(h) >= hashBytes; h = h[hashBytes:] {
		delete(rest, binary.LittleEndian.Uint32(h))
	}
	return rest
}
