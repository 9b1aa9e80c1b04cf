package standin

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScriptServesTurnsOnly(t *testing.T) {
	server, err := Start(Responses(), func(r Request) (Reply, bool) { return Reply{Text: "A title"}, r.Contains("name this") })
	require.NoError(t, err)
	defer server.Close()
	post := func(path, text string) (int, string) {
		response, err := http.Post(server.URL+path, "application/json", strings.NewReader(`{"input":[{"role":"user","content":"`+text+`"}]}`))
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return response.StatusCode, string(body)
	}
	server.Script(Reply{Text: "Scripted", Tokens: 777}, Reply{Status: http.StatusTeapot})

	status, _ := post("/v1/models", "")
	assert.Equal(t, http.StatusNotFound, status)
	_, body := post("/v1/responses", "name this")
	assert.Contains(t, body, "A title")
	_, body = post("/v1/responses", "hello")
	assert.Regexp(t, `(?s)Scripted.*"total_tokens":777`, body)
	status, _ = post("/v1/responses", "hello")
	assert.Equal(t, http.StatusTeapot, status)
	_, body = post("/v1/responses", "hello")
	assert.Contains(t, body, DefaultText)

	requests := server.Requests()
	require.Len(t, requests, 4)
	assert.True(t, requests[0].Aside)
	assert.Equal(t, []Message{{"user", "hello"}}, requests[1].Messages)
}

func TestDialectsFindEveryText(t *testing.T) {
	want := []Message{{"system", "rules"}, {"user", "one"}, {"user", "two"}, {"tool", "result"}}
	got, ok := Messages().Decode("/v1/messages", []byte(`{"system":[{"type":"text","text":"rules"}],"messages":[
		{"role":"user","content":"one"},
		{"role":"user","content":[{"type":"text","text":"two"},{"type":"tool_result","content":"result"}]}]}`))
	require.True(t, ok)
	assert.Equal(t, want, got)

	got, ok = Responses().Decode("/v1/responses", []byte(`{"instructions":"rules","input":[
		{"role":"user","content":[{"text":"one"},{"text":"two"}]},{"type":"reasoning","content":null},
		{"type":"function_call_output","output":"result"}]}`))
	require.True(t, ok)
	assert.Equal(t, want, got)
}
