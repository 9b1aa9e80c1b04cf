//go:build release

package releasecheck

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"compress/gzip"
	"encoding/binary"
	"encoding/hex"
	"io/fs"
)

// Tags of an rpm's header.
const (
	rpmName         = 1000
	rpmVersion      = 1001
	rpmBuildHost    = 1007
	rpmArchitecture = 1022
)

// unpackRPM returns the strings in an rpm's header, and its files. An rpm is a
// lead, a signature, a header and a compressed cpio archive.
func unpackRPM(t *testing.T, path string) (tags map[uint32]string, files map[string]member) {
	const leadSize = 96
	packed := bytes.NewBuffer(read(t, path))
	size := packed.Len()
	packed.Next(leadSize)
	readRPMHeader(t, packed)
	packed.Next(padding(size-packed.Len(), 8))
	tags = readRPMHeader(t, packed)

	plain, err := gzip.NewReader(packed)
	require.NoError(t, err, path)
	archive, err := io.ReadAll(plain)
	require.NoError(t, err, path)
	return tags, uncpio(t, bytes.NewBuffer(archive))
}

func readRPMHeader(t *testing.T, packed *bytes.Buffer) map[uint32]string {
	const magic, stringType = 0x8eade801, 6
	var header struct{ Magic, _, Entries, Size uint32 }
	require.NoError(t, binary.Read(packed, binary.BigEndian, &header))
	require.EqualValues(t, uint32(magic), header.Magic)
	entries := make([]struct{ Tag, Type, Offset, Count uint32 }, header.Entries)
	require.NoError(t, binary.Read(packed, binary.BigEndian, entries))
	values := string(packed.Next(int(header.Size)))
	tags := map[uint32]string{}
	for _, entry := range entries {
		if entry.Type == stringType {
			tags[entry.Tag], _, _ = strings.Cut(values[entry.Offset:], "\x00")
		}
	}
	return tags
}

// uncpio reads the "newc" form, whose headers are numbers of eight hex digits.
func uncpio(t *testing.T, archive *bytes.Buffer) map[string]member {
	const magic, headerSize, regular = "070701", 110, 0o100000
	files := map[string]member{}
	for {
		require.Equal(t, magic, string(archive.Next(len(magic))))
		var header struct{ _, Mode, _, _, _, _, Size, _, _, _, _, NameSize, _ uint32 }
		require.NoError(t, binary.Read(hex.NewDecoder(io.LimitReader(archive, int64(headerSize-len(magic)))), binary.BigEndian, &header))
		name := strings.TrimSuffix(string(archive.Next(int(header.NameSize))), "\x00")
		if name == "TRAILER!!!" {
			return files
		}
		archive.Next(padding(headerSize+int(header.NameSize), 4))
		data := archive.Next(int(header.Size))
		archive.Next(padding(len(data), 4))
		if header.Mode&regular != 0 {
			files[strings.TrimLeft(name, "./")] = member{fs.FileMode(header.Mode).Perm(), data}
		}
	}
}

func padding(size, multiple int) int { return (multiple - size%multiple) % multiple }
