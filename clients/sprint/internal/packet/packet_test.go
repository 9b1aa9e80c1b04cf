package packet_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet/packettest"
)

func TestMalformedPacketNamesTheField(t *testing.T) {
	clean := packettest.New("thing").Format()
	for _, test := range []struct{ old, new, want string }{
		{"packet.v1", "packet.v3", "`schema_version`"},
		{"'thing'", "'a thing'", "`id`"},
		{"version = 1", "version = 0", "`version`"},
		{"version = 1", "version = 'one'", "line 3: invalid field `version`: want a whole number"},
		{"'A thing'", "' '", "`deliverable`"},
		{"'A thing'", "['one', 'two']", "`deliverable`: want a string"},
		{"'A thing'", "'unclosed", "deliverable = 'unclosed"},
		{"deliverable", "deliverables", "line 4: unknown field `deliverables`"},
		{"['The rest']", "[]", "`out_of_scope`"},
		{"['src/']", "'src/'", "`write_boundary`: want a list"},
		{"'src/'", "'src/../..'", "`write_boundary[0]`"},
		{"'src/'", "'/etc'", "`write_boundary[0]`"},
		{"'src/'", "'src/['", "`write_boundary[0]`"},
		{"['It is impossible']", "['']", "`stop_conditions[0]`"},
		{"turns = 4", "turns = -1", "`budget.turns`"},
		{"turns = 4", "turns = 1.5", "`budget.turns`: want a whole number"},
		{"turns = 4", "turns = 4\nturns = 5", "turns"},
		{"tokens = 1000", "", "`budget.tokens`"},
		{"repairs = 2", "", "`budget.repairs`"},
		{"id = 'b'", "id = 'a'", "`predicates[1].id`"},
		{"command = 'test -e src/c'", "", "`predicates[2].command`"},
		{"command = 'test -e src/c'", "command = 'x'\nmanual = 'y'", "`predicates[2].command`"},
		{"command = 'test -e src/c'", "command = 'x'\ntimeout_s = -1", "`predicates[2].timeout_s`"},
		{"runtime_path = 'src'", "", "`predicates[0].runtime_path`"},
		{"expected_evidence = 'Exit 0'", "", "`predicates[0].expected_evidence`"},
		{clean[strings.LastIndex(clean, "[[predicates]]"):], "", "`predicates`: got 2, want 3 to 7"},
		{"A thing", "\xff", "save it as UTF-8"},
		{"A thing", strings.Repeat("x", 32<<10), "over the limit"},
	} {
		require.Contains(t, clean, test.old)
		_, err := packet.Parse([]byte(strings.Replace(clean, test.old, test.new, 1)))
		assert.ErrorContains(t, err, test.want)
	}
}

func TestTemplateIsValidOnceFilledIn(t *testing.T) {
	_, err := packet.Parse([]byte(packet.Template))
	require.ErrorContains(t, err, "replace the template's TODO")
	_, err = packet.Parse(regexp.MustCompile(`TODO: `).ReplaceAll([]byte(packet.Template), nil))
	require.NoError(t, err)
}

func TestDigestIgnoresHowTheFileWasSaved(t *testing.T) {
	p := packettest.New("thing")
	p.Predicates[0].Command = "true\ntrue"
	text := strings.Replace(p.Format(), `"true\ntrue"`, "'''true\ntrue'''", 1)
	saved, err := packet.Parse([]byte("\ufeff# A comment\r\n\r\n" + strings.ReplaceAll(text, "\n", "\r\n")))
	require.NoError(t, err)
	assert.Equal(t, p.Digest(), saved.Digest())
}

func TestRepairIsAValidPacket(t *testing.T) {
	p := packettest.New(strings.Repeat("x", 64))
	repair, err := packet.Parse([]byte(p.Repair([]string{"b"}).Format()))
	require.NoError(t, err)
	assert.Equal(t, p.ID, repair.RepairOf)
	assert.Equal(t, p.Predicates, repair.Predicates)
	assert.Less(t, repair.Budget.Turns, p.Budget.Turns)
}

func TestBoundary(t *testing.T) {
	for _, test := range []struct{ pattern, inside, outside string }{
		{"src", "src/a/b.go", "src2/b.go"},
		{"./src/", "src/b.go", "lib/src/b.go"},
		{"README.md", "README.md", "README.md.bak"},
		{"*.md", "a.md", "docs/a.md"},
		{"**/*_test.go", "a_test.go", "a/b.go"},
		{"a/**/z", "a/b/c/z/file", "a/b/c"},
		{"app/[id]", "app/[id]/page.js", "app/x/page.js"},
	} {
		assert.True(t, packet.Boundary{test.pattern}.Covers(test.inside), test)
		assert.False(t, packet.Boundary{test.pattern}.Covers(test.outside), test)
	}
	assert.True(t, packet.Boundary{"."}.Covers("any/thing"))
}

func TestBoundaryExclusions(t *testing.T) {
	for _, b := range []packet.Boundary{{"src", "!src/vendor/"}, {"!src/vendor", "src"}, {"!**/vendor"}} {
		assert.True(t, b.Covers("src/a.go"), b)
		assert.False(t, b.Covers("src/vendor/a.go"), b)
	}
	assert.False(t, packet.Boundary{}.Covers("a"))
}

func TestShortPacketAndItsRepairAreValid(t *testing.T) {
	p := packet.Terms{Task: "TODO: stream", Checks: []string{"true"}, Protect: []string{"tests"}}.Packet(1)
	require.NoError(t, p.Validate())
	repair, err := packet.Parse([]byte(p.Lasting().Repair([]string{"check-1"}).Format()))
	require.NoError(t, err)
	assert.Equal(t, p.Predicates, repair.Predicates)
	assert.Zero(t, repair.Budget.Turns)
	assert.ErrorContains(t, p.Lasting().Validate(), "keeps_protected")
}
