package callback

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
	"github.com/lifeloop-dev/lifeloop/profiles"
	"github.com/lifeloop-dev/lifeloop/profiles/process"
)

// read makes a response of what the client printed.
func (c *Command) read(request *contract.CallbackRequest, output []byte) (*contract.CallbackResponse, error) {
	text, err := process.Text(output)
	switch {
	case err != nil:
		return nil, invalidOutput(fmt.Errorf("the client's output is not text in one encoding: %w", err))
	case c.Profile.Protocol != profiles.ProtocolText:
		return decodeResponse(request, text)
	case !utf8.Valid(text):
		return nil, invalidOutput(quoting(errors.New("the client's output is not UTF-8"), "; it began %.120q", start(text)))
	}
	return c.textResponse(request, string(text)), nil
}

// start spares fmt a copy of all the output, of which it is to quote a little.
func start(output []byte) []byte { return output[:min(len(output), 512)] }

// decodeResponse reads a callback client's output. After lifeloop.v0.2 a client
// may leave out what goes without saying, or print nothing at all.
func decodeResponse(request *contract.CallbackRequest, output []byte) (*contract.CallbackResponse, error) {
	whole := output
	switch lenient := request.SchemaVersion != contract.SchemaVersion; {
	case lenient && len(bytes.TrimSpace(output)) == 0:
		return contract.NewResponse(), nil
	case lenient:
		whole = withDefaults(output, request.SchemaVersion)
	case len(output) == 0:
		return nil, invalidOutput(errors.New(`the client printed nothing; print a response, or set "protocol": "text" or ` + newerWire))
	}
	var response contract.CallbackResponse
	if err := contract.Decode(whole, &response); err != nil {
		problem := "the client's output is not a response"
		if request.SchemaVersion == contract.SchemaVersion && isShortResponse(output) {
			problem += " on this wire, so set " + newerWire
		}
		return nil, invalidOutput(quotingError{errors.New(problem), fmt.Sprintf(": %v; it began %.120q", err, start(output)), err})
	}
	return &response, nil
}

const newerWire = `"wire": "` + string(contract.WireV04) + `" in its profile`

// isShortResponse reports whether the newer wire would have taken the output.
func isShortResponse(output []byte) bool {
	const worthDecodingAgain = 256 << 10
	return len(output) <= worthDecodingAgain &&
		contract.Decode(withDefaults(output, string(contract.WireV04)), new(contract.CallbackResponse)) == nil
}

// withDefaults adds the version and the status to an object that lacks them.
func withDefaults(output []byte, version string) []byte {
	var given struct {
		Version json.RawMessage `json:"schema_version"`
		Status  json.RawMessage `json:"status"`
	}
	rest, isObject := bytes.CutPrefix(bytes.TrimSpace(output), []byte("{"))
	if !isObject || json.Unmarshal(output, &given) != nil {
		return output
	}
	var members []string
	if given.Version == nil {
		members = append(members, fmt.Sprintf(`"schema_version":%q`, version))
	}
	if given.Status == nil {
		members = append(members, `"status":"observed"`)
	}
	if len(members) > 0 && bytes.TrimSpace(rest)[0] != '}' {
		members = append(members, "")
	}
	return append([]byte("{"+strings.Join(members, ",")), rest...)
}

func (c *Command) textResponse(request *contract.CallbackRequest, text string) *contract.CallbackResponse {
	switch {
	case text == "":
		return contract.NewResponse()
	case request.SchemaVersion != contract.SchemaVersion:
		return &contract.CallbackResponse{SchemaVersion: request.SchemaVersion, Status: contract.StatusDelivered, Context: text}
	}
	placement := contract.PlacementPrePromptFrame
	switch request.Event {
	case contract.EventSessionStarting, contract.EventSessionStarted, contract.EventContextCompacted:
		placement = contract.PlacementDeveloperEquivalentFrame
	}
	return contract.NewResponse(contract.NewPayload(c.Profile.ID, c.Profile.ID, "text", text, placement))
}

func (c *Command) file() string {
	path := c.Profile.Expand(c.Profile.File)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Dir, path)
}

// fileResponse gives a file's text, however its editor marked the encoding and
// ended the lines.
func (c *Command) fileResponse(request *contract.CallbackRequest) (*contract.CallbackResponse, error) {
	if err := c.checkFile(); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(c.file())
	if err != nil {
		return nil, err
	}
	text, err := process.Text(data)
	if err == nil && !utf8.Valid(text) {
		err = errors.New("save it as UTF-8")
	}
	if err != nil {
		return nil, invalidOutput(fmt.Errorf("%s is not text in one encoding: %w", c.file(), err))
	}
	return c.textResponse(request, strings.ReplaceAll(string(text), "\r\n", "\n")), nil
}

// checkFile refuses all but a regular file, since opening a pipe can hang.
func (c *Command) checkFile() error {
	switch info, err := os.Stat(c.file()); {
	case err != nil:
		return fmt.Errorf("cannot read the profile's file: %w", err)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", c.file())
	case info.Size() > contract.MaxDocumentBytes:
		return invalidOutput(fmt.Errorf("%s is over the limit of %d MiB", c.file(), contract.MaxDocumentBytes>>20))
	}
	return nil
}

func invalidOutput(err error) error {
	return &router.Error{Class: contract.FailureInvalidRequest, Err: err}
}

// A quotingError ends with something that the client printed.
type quotingError struct {
	error
	quote string
	// cause, if set, is in the quote.
	cause error
}

func quoting(err error, format string, printed []byte) error {
	if len(printed) == 0 {
		return err
	}
	return quotingError{err, fmt.Sprintf(format, printed), nil}
}

func (e quotingError) Error() string { return e.error.Error() + e.quote }
func (e quotingError) Unwrap() error { return errors.Join(e.error, e.cause) }

// withoutQuotes takes the client's own words out of what a receipt is made from.
func withoutQuotes(response *contract.CallbackResponse, err error, log io.Writer) (*contract.CallbackResponse, error) {
	const omitted = "what the client said is left out, since it may quote the tool call"
	say := func(text string) {
		if log != nil {
			fmt.Fprintf(log, "lifeloop: %q\n", text)
		}
	}
	if quoted, ok := errors.AsType[quotingError](err); ok {
		say(err.Error())
		text := strings.TrimSuffix(err.Error(), quoted.quote)
		return nil, &router.Error{Class: router.Classify(err), Err: errors.New(text + "; " + omitted)}
	}
	if response != nil {
		for i, warning := range response.Warnings {
			say(warning.Message)
			response.Warnings[i] = contract.Warning{Code: "client_warning", Message: omitted}
			if len(warning.Code) <= 40 && strings.Trim(warning.Code, "abcdefghijklmnopqrstuvwxyz_") == "" {
				response.Warnings[i].Code = warning.Code
			}
		}
	}
	return response, err
}
