package ledger

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const sampleLine = `{"v":1,"origin":"hook","project_dir":"/a \u003cb\u003e é","hook":"UserPromptSubmit","latency_us":4321,"budget_bytes":9000,` +
	`"rendered_bytes":120,"later":[1.5e3,{"a":null},true,"x\n"],"tool":{"id":"t","kind":"shell","name":"Bash"},` +
	`"receipt":{"schema_version":"lifeloop.v0.2","receipt_id":"rcp_1","idempotency_key":null,"client_id":"notes","adapter_id":"claude",` +
	`"invocation_id":"inv_1","event":"frame.opening","event_id":"evt_1","sequence":1,"parent_receipt_id":null,"integration_mode":"native_hook",` +
	`"status":"delivered","at_epoch_s":1700000000,"payload_receipts":[{"payload_id":"p","payload_kind":"text","placement":"pre_prompt_frame",` +
	`"status":"delivered","byte_size":5}],"telemetry_summary":{"total_tokens":12},"failure_class":null,"retry_class":null}}` + "\n"

// decodersAgree requires that whatever the quick decoder accepts, the standard one reads alike.
func decodersAgree(t require.TestingT, line []byte) {
	var quick, standard Entry
	if quick.decodeQuickly(line) {
		require.NoError(t, json.Unmarshal(line, &standard), "%q", line)
		require.Equal(t, standard, quick, "%q", line)
	}
}

func TestEachDamagedByteIsReadAsTheStandardDecoderReadsIt(t *testing.T) {
	require.True(t, new(Entry).decodeQuickly([]byte(sampleLine)))
	for at := range len(sampleLine) {
		decodersAgree(t, []byte(sampleLine[:at]))
		for _, put := range []string{"", "\x00", "\t", "\xff", `"`, `\`, ",", ":", "{", "}", "[", "]", "-", "0", ".", "e", "A", " ", "null", "3000000000000000", "3000000000000000000", "-30000000000000000000"} {
			decodersAgree(t, []byte(sampleLine[:at]+put+sampleLine[at+1:]))
		}
	}
}

func TestSplicedLinesAreReadAsTheStandardDecoderReadsThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		place := rapid.IntRange(0, len(sampleLine))
		decodersAgree(t, []byte(sampleLine[:place.Draw(t, "torn at")]+sampleLine[place.Draw(t, "resumed at"):]))
	})
}

func BenchmarkDecodeEntry(b *testing.B) {
	line := []byte(sampleLine)
	for b.Loop() {
		if _, err := decodeEntry(line); err != nil {
			b.Fatal(err)
		}
	}
}
