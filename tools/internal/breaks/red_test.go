//go:build breaks

package breaks

const (
	validRequest = `^\{\s*"kind": *"callback_request",\s*"expect": *"valid"`
	fitsMethod   = `\) Fits\(`
)

var redCases = []redCase{
	{"method renamed", "freeze contract", "Go API", "contract.Facts.Fits",
		replacing("contract/*.go", fitsMethod, ") Holds(")},
	{"limit lowered", "freeze contract", "Go API", "contract.MaxTextBytes",
		replacing("contract/*.go", `MaxTextBytes = .*`, "MaxTextBytes = 100")},
	{"JSON name changed with its golden files", "freeze contract", "wire format", "contract.CallbackRequest invocation_id", func(c *clone) {
		c.replace("contract", `"invocation_id"`, `"call_id"`)
		c.replace("fixtures", `"invocation_id"`, `"call_id"`)
	}},
	{"nullable field made optional", "freeze contract", "wire format", "contract.LifecycleReceipt parent_receipt_id",
		replacing("contract/*.go", `json:"parent_receipt_id"`, `json:"parent_receipt_id,omitempty"`)},
	{"enum value unlisted", "freeze contract", "wire format", "contract.Source fork",
		replacing("contract/*.go", `, SourceFork}`, "}")},
	{"retry map changed", "freeze contract", "wire format", "DefaultRetry of timeout",
		replacing("contract/*.go", `case FailureTransportError, FailureTimeout:`, "case FailureTransportError:")},
	{"metadata key renamed", "freeze contract", "wire format", "contract.Facts repo_dir",
		replacing("contract/*.go", `json:"repo_dir`, `json:"main_dir`)},
	{"directive moved", "freeze contract", "wire format", "Directive",
		replacing("contract/*.go", `\["directive"\]`, `["order"]`)},
	{"rendering changed", "freeze contract", "wire format", "Delivery.Text",
		replacing("contract/router/*.go", `\{"payloads":\[`, `{"items":[`)},
	{"field added with no schema bump", "freeze contract", "wire format", "contract.CallbackResponse mood", addMood},
	{"enum value added with no schema bump", "freeze contract", "wire format", "contract.Source import",
		replacing("contract/*.go", `, SourceFork}`, `, SourceFork, "import"}`)},
	{"claim changed at the same adapter version", "freeze contract", "wire format", "adapter claude", changeClaim},
	{"adapter version lowered", "freeze contract", "wire format", "adapter claude", settingAdapterVersion("0.0.1")},
	{"schema declared and not spoken", "freeze contract", "verdicts", "schema lifeloop.v0.99", declareSchema},
	{"old schema given the new field", "freeze contract", "verdicts", "contract.CallbackResponse mood", func(c *clone) {
		addMood(c)
		speakSchema(c, "")
	}},
	{"old schema given a new map key", "freeze contract", "verdicts", "contract.AdapterManifest lifecycle_events",
		replacing("contract/manifest.go", `member\(v, "lifecycle_events",`, `member(validator{v.path, v.first, newestWire()}, "lifecycle_events",`)},
	{"validation tightened", "freeze contract", "verdicts", "event_id",
		replacing("contract/*.go", `v.id\("event_id", r.EventID\)`, `$0; if len(r.EventID) > 500 { v.fail("event_id", "too long") }`)},
	{"validation relaxed", "freeze contract", "verdicts", "byte_size",
		replacing("contract/*.go", `v.fail\("byte_size",.*`, "")},
	{"error fragment reworded", "freeze contract", "verdicts", "fixtures/corpus",
		replacing("contract/*.go", `empty sentinel string`, "blank")},
	{"break committed with a bump", "freeze contract", "Go API", "contract.Facts.Fits", func(c *clone) {
		c.replace("contract/*.go", fitsMethod, ") Holds(")
		c.list("contract", "v1.99.0")
		c.Commit("Break and bump")
		c.Commit("Go on")
	}},
	{"break committed with its tombstone", "freeze contract", "Go API", "contract.Facts.Fits", func(c *clone) {
		c.replace("contract/*.go", fitsMethod, ") Holds(")
		c.bury("contract", "contract.Facts.Fits", "", "v0.0.1")
		c.list("contract", "v1.99.0")
		c.Commit("Break, bury and bump")
	}},
	{"break against a base", "freeze --base HEAD~2 contract", "Go API", "contract.Facts.Fits", func(c *clone) {
		c.replace("contract/*.go", fitsMethod, ") Holds(")
		c.Commit("Break")
	}},
	{"release taken back", "freeze contract", "versions", "contract/v",
		replacing("releases.json", `"contract": \[[^\]]*\]`, `"contract": []`)},
	{"tombstone with no rollback", "freeze contract", "tombstones", "asset-apply.md",
		replacing("docs/tombstones/asset-apply.md", `## Rollback`, "## Other")},

	{"fixture deleted", "freeze fixtures", "fixtures", "fixtures/corpus/", func(c *clone) {
		c.Git("rm", c.find("fixtures/corpus", validRequest)[0])
	}},
	{"fixture left out of the index", "freeze fixtures", "fixtures", "manifests/claude.json in the index",
		replacing("fixtures/corpus/index.json", `\{"path": *"manifests/claude.json"[^}]*\},`, "")},
	{"fixture reshaped", "freeze fixtures", "fixtures", "harness_version",
		replacing("fixtures/corpus", `"harness_version"`, `"version"`)},
	{"expectation flipped", "freeze fixtures", "fixtures", "expect", func(c *clone) {
		c.replace(c.find("fixtures/corpus", validRequest)[0], `"valid"`, `"invalid"`)
	}},

	{"signature changed", "freeze profiles", "Go API", "profiles/clientkit.Redact",
		replacing("profiles/*.go", `func Redact\((\w+) string\)`, "func Redact($1 string, _ ...int)")},
	{"profile field renamed", "freeze profiles", "profile schema", "profiles.Profile timeout_ms",
		replacing("profiles/*.go", `json:"timeout_ms`, `json:"deadline_ms`)},
	{"profile default changed", "freeze profiles", "profile schema", "profiles.Profile",
		replacing("profiles/*.go", `defaultTimeoutMS *= \d+`, "defaultTimeoutMS = 1")},
	{"profile limit lowered", "freeze profiles", "profile schema", "profiles.Profile pressure_pct",
		replacing("profiles/*.go", `PressurePct > 100`, "PressurePct > 95")},
	{"client's variable dropped", "freeze profiles", "protocol", "LIFELOOP_BUDGET_BYTES",
		replacing("profiles/callback/*.go", `EnvBudgetBytes\+"="`, `"BUDGET="`)},
	{"client's text trimmed", "freeze profiles", "protocol", "prints text",
		replacing("profiles/callback/*.go", `"text", text,`, `"text", text[:len(text)-1],`)},

	{"host library changed", "freeze cli", "Go API", "cli/host.Lookup",
		replacing("cli/host/*.go", `func Lookup\(id string\)`, "func Lookup(id string, _ ...int)")},
	{"command removed", "freeze cli", "commands", "lifeloop events",
		replacing("cli/*.go", `\{"events", newEventsCommand\},`, "")},
	{"default changed", "freeze cli", "commands", "lifeloop asset preview --bin",
		replacing("cli/*.go", `"bin", "lifeloop"`, `"bin", "ll"`)},
	{"flag made required", "freeze cli", "commands", "lifeloop hook --pin",
		replacing("cli/*.go", `requireFlags\(cmd, "host", "profile"\)`, `requireFlags(cmd, "host", "profile", "pin")`)},
	{"exit code changed", "freeze cli", "exit codes", "lifeloop envelope validate",
		replacing("cli/*.go", `exitUnreadable *= 3`, "exitUnreadable = 4")},
	{"later version printed by default", "freeze cli", "exit codes", "lifeloop manifest show",
		replacing("cli/internal/command/manifest.go", `wire\.Adapter\(id\)`, "contract.WireV04.Adapter(id)")},
	{"optional output renamed", "freeze cli", "JSON output", "commit",
		replacing("cli/internal/command/*.go", `json:"commit`, `json:"revision`)},
	{"hook command changed", "freeze cli", "rendered hooks", "--host codex",
		replacing("profiles/asset/*.go", `"--pin", v.Pin`, `"--pin="+v.Pin`)},
	{"bridge version changed", "freeze cli", "hook calls", "--host open",
		replacing("cli/internal/harness/bridge", `lifeloop\.bridge\.v1`, "lifeloop.bridge.v2")},
	{"bridge field renamed", "freeze cli", "bridge fields", "parent",
		replacing("cli/internal/harness/bridge/*.go", `json:"parent"`, `json:"owner"`)},
	{"ledger field renamed", "freeze cli", "ledger", "latency_us",
		replacing("cli/internal/ledger/*.go", `json:"latency_us`, `json:"took_us`)},
	{"ledger moved", "freeze cli", "ledger", "cli ledger upgrade",
		replacing("cli/internal/ledger/*.go", `"ledger.jsonl"`, `"receipts.jsonl"`)},
	{"redirect dropped", "freeze cli", "tombstones", "lifeloop asset apply",
		replacing("cli/internal/command/*.go", `Use: *"apply"`, `Use: "gone"`)},

	{"subcommand renamed", "freeze clients/ccd", "commands", "lifeloop-ccd handoff clear",
		replacing("clients/ccd/*.go", `Use: *"clear"`, `Use: "wipe"`)},
	{"requirement left to the workspace", "freeze clients/ccd", "pinned build", "clients/ccd/go.mod",
		replacing("clients/ccd/go.mod", `.*github.com/spf13/cobra.*`, "")},
	{"pin of no release", "freeze profiles", "versions", "profiles/go.mod", func(c *clone) {
		c.replace("profiles/go.mod", `/contract v.*`, "/contract v0.0.1")
		c.replace("go.work", `replace (\S*/contract) .*`, "$0\nreplace $1 v0.0.1 => ./contract")
	}},
	{"version edited by hand", "freeze clients/ccd", "versions", "lifeloop-ccd version",
		replacing("clients/ccd/*.go", `const version = "`, `const version = "9`)},
	{"argument dropped", "freeze clients/fixity", "commands", "lifeloop-fixity forget (argument count 2)",
		replacing("clients/fixity/*.go", `cobra.MinimumNArgs\(1\)`, "cobra.ExactArgs(1)")},
	{"unreleased sibling used", "freeze clients/fixity", "pinned build", "clients/fixity/go.mod", useUnreleased},
	{"shorthand removed", "freeze clients/sprint", "commands", "--dir as -C",
		replacing("clients/sprint/*.go", `"dir", "C"`, `"dir", ""`)},

	{"stored field renamed under a raised format", "freeze clients/ccd", "stored files", "factNote", func(c *clone) {
		c.replace("clients/ccd/*.go", `json:"notes`, `json:"remarks`)
		raisingFormat("clients/ccd/*.go")(c)
	}},
	{"handoff moved", "freeze clients/ccd", "stored files", "the handoff",
		replacing("clients/ccd/*.go", `"handoff.jsonl"`, `"work.jsonl"`)},
	{"stored time renamed", "freeze clients/fixity", "stored files", "first_epoch_s",
		replacing("clients/fixity/*/signal.go", `json:"first"`, `json:"since"`)},
	{"signals moved", "freeze clients/fixity", "stored files", "the list",
		replacing("clients/fixity/*/store.go", `dir, "signals"`, `dir, "rules"`)},
	{"rarely stored field renamed", "freeze clients/sprint", "stored files", "confirmed_by",
		replacing("clients/sprint/*/op.go", `json:"confirmed_by`, `json:"approved_by`)},
	{"sprint's log moved", "freeze clients/sprint", "stored files", "the status",
		replacing("clients/sprint/*.go", `"log.jsonl"`, `"operations.jsonl"`)},
	{"tool removed", "freeze clients/sprint", "MCP tools", "lifeloop-sprint mcp resume",
		replacing(sprintServer, `(?s)operation\("resume",.*?plain\),`, "")},
	{"argument made required", "freeze clients/sprint", "MCP tools", "lifeloop-sprint mcp inbox_add urgency", addingArgument("urgency")},
	{"argument retyped", "freeze clients/sprint", "MCP tools", "lifeloop-sprint mcp report sprint", func(c *clone) {
		c.replace(sprintServer, `Sprint int `, "Sprint bool ")
		c.replace(sprintServer, `a\.Sprint`, "0")
	}},
	{"result field renamed", "freeze clients/sprint", "MCP tools", "structuredContent.changed",
		replacing(sprintServer, `json:"changed"`, `json:"done"`)},

	{"claim past the evidence", "v1 evidence", "claims", "claude",
		replacing("contract/manifests/*/claude.json", `("context_pressure": \{\s*"support": )"synthesized"`, `$1"native"`)},
	{"answer unlike the evidence", "v1 evidence", "replay", "codex",
		replacing("contract/router/*.go", `,"payload_kind":`, `,"kind":`)},
	{"client ignores its payload", "v1 clients", "Fixity", "fixity-invoke",
		replacing("clients/fixity/*.go", `= "fixity.experience"`, `= "fixity.other"`)},
	{"body cut on its way", "v1 delivery", "to the harness", "answers/claude",
		replacing("contract/router/*.go", `wire.Quote\(\*payload.Body\)`, "wire.Quote(strings.TrimSpace(*payload.Body))")},
	{"payload receipt without its digest", "v1 delivery", "to the client", "exchanges/",
		replacing("contract/router/*.go", `ContentDigest: payload.ContentDigest,`, "")},
	{"preview leaves a file", "v1 assets", "nothing written", "assets/codex",
		replacing("cli/internal/command/*.go", `plan, err := preview.Make\(request\)`, `_ = os.WriteFile(".previewed", nil, 0o600); $0`)},
	{"instruction file made a target", "v1 assets", "instruction files", "assets/claude",
		replacing("cli/internal/harness/claude/*.go", `".claude", "settings.json"`, `".claude", "CLAUDE.md"`)},
	{"flag renamed in the code alone", "v1 parity", "command lines", "docs/",
		replacing("cli/internal/command/*.go", `"with-response"`, `"with-answer"`)},
	{"old hook name dropped", "v1 cutover", "old command lines", "ccd-old-lines",
		replacing("clients/ccd/*.go", `"on-agent-end"`, `"on-turn-end"`)},
}

const sprintServer = "clients/sprint/internal/server"

func addingArgument(tag string) func(*clone) {
	return replacing(sprintServer, `messageArguments struct \{`, "$0\nUrgency string `json:\""+tag+"\"`")
}

func raisingFormat(under string) func(*clone) {
	return replacing(under, `formatVersion += \d+`, "$0 + 1")
}

// claudeManifests is a pathspec for the manifest and its copy in the corpus.
const claudeManifests = "*/manifests/*claude.json"

// changeClaim changes a claim that no evidence bears on.
func changeClaim(c *clone) {
	const degradation = `{"capability": "context_pressure", "previous_support": "native", "current_support": "synthesized"}`
	c.replace(claudeManifests, `"failure_modes": \[`, `"known_degradations": [`+degradation+`], $0`)
}

func settingAdapterVersion(version string) func(*clone) {
	return replacing(claudeManifests, `("adapter_version": )"[^"]*"`, `$1"`+version+`"`)
}

func addMood(c *clone) {
	c.replace("contract/*.go", `type CallbackResponse struct \{`, "$0\nMood string `json:\"mood,omitempty\"`")
}

func declareSchema(c *clone) {
	c.Write("contract/next.go", "package contract\n\nconst NextSchemaVersion = \"lifeloop.v0.99\"\n")
}

// speakSchema adds a version to the table, with a field that only it has.
func speakSchema(c *clone, field string) {
	declareSchema(c)
	c.Write("contract/spoken.go", `package contract
		func init() { additions = append(additions, addition{wire: NextSchemaVersion, fields: []string{"`+field+`"}}) }`)
	c.Write("fixtures/corpus/next.json", `{"kind": "callback_response", "expect": "valid", "description": "A mood.",
		"data": {"schema_version": "lifeloop.v0.99", "status": "observed", "mood": "calm"}}`)
}

func addConstant(c *clone) {
	c.Write("contract/trial.go", "package contract\n\nconst Trial = 1\n")
}

func useUnreleased(c *clone) {
	addConstant(c)
	c.Write("clients/fixity/cmd/lifeloop-fixity/trial.go",
		"package main\n\nimport \"github.com/lifeloop-dev/lifeloop/contract\"\n\nvar _ = contract.Trial\n")
}
