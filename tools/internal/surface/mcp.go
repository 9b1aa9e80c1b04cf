package surface

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"strings"
)

// mcpTools compares a real server's tools, which the first step of its script
// lists, and their results in the other steps.
func mcpTools(ctx context.Context, p Pair) (Diff, error) {
	client := path.Base(p.New.module)
	steps, err := runScript(ctx, p, client+"-mcp")
	if err != nil {
		return Diff{}, err
	}
	server := "lifeloop-" + client + " mcp"
	before, demanded := readTools(server, steps[0].was)
	after, demands := readTools(server, steps[0].now)
	if len(before) == 0 {
		return Diff{}, errors.New("the baseline lists no tool")
	}
	diff, err := diffSteps(server, steps[1:])
	diff.add(before.diff(after))
	for _, argument := range demands.missingFrom(demanded) {
		// What a new tool or a new object demands binds no old caller.
		if _, old := before[demands[argument]]; old {
			diff.Breaks = append(diff.Breaks, Change{argument, "is now required", "make it optional"})
		}
	}
	return diff, err
}

// readTools returns the type of each tool and argument in a list of tools, and
// what holds each argument that is required.
func readTools(server, reply string) (kinds, required facts) {
	var list struct {
		Result struct {
			Tools []struct {
				Name        string
				InputSchema json.RawMessage
			}
		}
	}
	_ = json.Unmarshal([]byte(reply), &list) // any other reply lists none
	kinds, required = facts{}, facts{}
	for _, tool := range list.Result.Tools {
		walkJSON(string(tool.InputSchema), func(path string, value any) {
			path = server + " " + tool.Name + strings.NewReplacer(".properties.", " ", "[]", "").Replace(path)
			word, isWord := value.(string)
			if owner, ok := strings.CutSuffix(path, ".type"); ok && isWord {
				kinds[owner] = strings.TrimSpace(kinds[owner] + " " + word)
			} else if owner, ok := strings.CutSuffix(path, ".required"); ok && isWord {
				required[owner+" "+word] = owner
			}
		})
	}
	return kinds, required
}
