package claudehooks

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/contract"
)

const (
	maxFileBytes = 1 << 20
	// maxBrackets bounds the parser's recursion, and maxCommas its tree.
	maxBrackets = 1_200
	maxCommas   = 5_000
)

// readFile's errors wrap none of the system's, which would say that the profile
// itself is missing.
func readFile(path string) (hooksFile, error) {
	var data []byte
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = fmt.Errorf("%s is not a regular file; name a plugin's hooks/hooks.json or a settings file", path)
	case info.Size() > maxFileBytes:
		err = fmt.Errorf("%s is over the limit of %d MiB", path, maxFileBytes>>20)
	default:
		data, err = os.ReadFile(path)
	}
	if err != nil {
		return hooksFile{}, fmt.Errorf("`hooks`, which starts from the profile's folder: %w: %s", contract.ErrUnreadable, err.Error())
	}
	file, err := parseFile(data)
	if err != nil {
		return hooksFile{}, fmt.Errorf("hooks file %s: %w", path, err)
	}
	return file, nil
}

// parseFile reads the hooks of a plugin or a settings file, but for Lifeloop's own.
func parseFile(data []byte) (hooksFile, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
	r := &reader{text: text}
	if err != nil {
		r.fail(len(text), "this is not UTF-8; save the file as UTF-8")
		return hooksFile{}, fmt.Errorf("%w: %w", contract.ErrUnreadable, r.err)
	}
	eraseForeign(text)
	if brackets, commas := countMarks(text); brackets > maxBrackets || commas > maxCommas {
		return hooksFile{}, fmt.Errorf("%w: it is over the limit of %d lists and objects, or %d commas; move its hooks to a file of their own",
			contract.ErrUnreadable, maxBrackets, maxCommas)
	}
	// A comment on the last line needs a newline to end it.
	tree, err := hujson.Parse(append(text, '\n'))
	if err != nil {
		return hooksFile{}, fmt.Errorf("%w: not JSON: %s", contract.ErrUnreadable, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	file := r.file(&tree)
	return file, r.err
}

// countMarks counts no mark in a string or a comment, since a command may be a whole script.
func countMarks(text []byte) (brackets, commas int) {
	for len(text) > 0 {
		c := text[0]
		switch text = text[1:]; {
		case c == '[', c == '{':
			brackets++
		case c == ',':
			commas++
		case c == '"':
			text = bytes.TrimPrefix(text[len(harness.RestOfString(text)):], []byte(`"`))
		case c == '/' && bytes.HasPrefix(text, []byte("/")):
			_, text, _ = bytes.Cut(text, []byte("\n"))
		case c == '/' && bytes.HasPrefix(text, []byte("*")):
			_, text, _ = bytes.Cut(text[1:], []byte("*/"))
		}
	}
	return brackets, commas
}

func (r *reader) file(tree *hujson.Value) (file hooksFile) {
	top := r.object(tree, "the file")
	for _, event := range events {
		if misplaced := top.get(event.name); misplaced != nil && top.get("hooks") == nil {
			r.fail(misplaced.StartOffset, `%s must be inside {"hooks": {…}}`, event.name)
		}
	}
	if r.flag(top, "disableAllHooks") {
		return file
	}
	byEvent := r.object(top.get("hooks"), "`hooks`")
	for _, event := range byEvent.keys() {
		groups := byEvent.get(event)
		if _, isList := groups.Value.(*hujson.Array); !isList && eventNamed(event).name == "" {
			continue // some files keep a remark here
		}
		for _, group := range r.list(groups, event) {
			file.Hooks = append(file.Hooks, r.group(event, &group)...)
		}
	}
	env := r.object(top.get("env"), "`env`")
	for _, name := range env.keys() {
		if value, ok := env.get(name).Value.(hujson.Literal); ok {
			file.Env = append(file.Env, name+"="+value.String())
		}
	}
	return file
}

func (r *reader) group(event string, value *hujson.Value) (hooks []hook) {
	group := r.object(value, "each item of "+event)
	if group.get("hooks") == nil {
		r.fail(value.StartOffset, `each item of %s must be like {"hooks": [{"type": "command", "command": "…"}]}`, event)
	}
	matcher, items := r.string(group, "matcher"), r.list(group.get("hooks"), "hooks")
	if r.repeated += (len(event) + len(matcher)) * len(items); r.repeated > maxFileBytes {
		r.fail(value.StartOffset, "counted once for each hook, the matchers are over the limit of %d MiB; shorten them", maxFileBytes>>20)
		return nil
	}
	for _, item := range items {
		h := r.handler(&item)
		h.Event, h.Matcher = event, matcher
		if !harness.RunsLifeloop(strings.Join(append([]string{h.Command}, h.Args...), " ")) {
			hooks = append(hooks, h)
		}
	}
	return hooks
}

func (r *reader) handler(value *hujson.Value) hook {
	fields := r.object(value, "a hook")
	h := hook{
		Type: r.string(fields, "type"), Command: r.string(fields, "command"), If: r.string(fields, "if"), Shell: r.string(fields, "shell"),
		Async: r.flag(fields, "async") || r.flag(fields, "asyncRewake"), FailsClosed: r.string(fields, "onFailure") == "block",
	}
	if timeout := fields.get("timeout"); timeout != nil {
		if h.Timeout = r.literal(timeout, "timeout", "0", "a number of seconds").Float(); h.Timeout <= 0 {
			r.fail(timeout.StartOffset, "`timeout` must be more than 0 seconds")
		}
		h.Timeout = min(h.Timeout, defaultTimeout.Seconds())
	}
	if args := fields.get("args"); args != nil {
		h.Args = []string{}
		for _, arg := range r.list(args, "args") {
			h.Args = append(h.Args, r.literal(&arg, "args", `"`, "a list of strings").String())
		}
	}
	switch {
	case h.Type == "":
		r.fail(value.StartOffset, `a hook needs a type, such as "type": "command"`)
	case h.Type == "command" && h.Command == "":
		r.fail(value.StartOffset, "a command hook needs a `command`")
	case !slices.Contains([]string{"", "bash", "powershell"}, h.Shell):
		r.fail(fields.get("shell").StartOffset, "`shell` must be \"bash\" or \"powershell\"")
	}
	return h
}
