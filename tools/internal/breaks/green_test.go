//go:build breaks

package breaks

var greenCases = []greenCase{
	{"change outside the module", "contract", "", writing("docs/trial.md", "Text.\n")},
	{"comment reworded", "contract", "patch", replacing("contract/*.go", `// Package contract`, "// Package contract, which is small,")},
	{"unexported name changed", "contract", "patch", replacing("contract/*.go", `\bvalidator\b`, "checker")},
	{"constant added", "contract", "minor", addConstant},
	{"evidence of a claim reworded", "contract", "patch", replacing(claudeManifests, `"evidence": "`, "${0}Now: ")},
	{"field added in a new schema", "contract", "minor", func(c *clone) {
		addMood(c)
		speakSchema(c, "CallbackResponse.mood")
	}},

	{"fixture added", "fixtures", "minor", func(c *clone) {
		name := c.find("fixtures/corpus", validRequest)[0]
		c.Write(name+".copy.json", c.Read(name))
	}},
	{"description reworded", "fixtures", "patch", replacing("fixtures/corpus", `"description": "`, "${0}Now: ")},

	{"package added", "profiles", "minor", writing("profiles/trial/trial.go", "package trial\n")},
	{"optional profile field added", "profiles", "minor",
		replacing("profiles/*.go", `type Profile struct \{`, "$0\nLabel string `json:\"label,omitempty\"`")},
	{"error reworded", "profiles", "patch", replacing("profiles/*.go", `cannot start the client`, "the client would not start")},

	{"flag added", "cli", "minor",
		replacing("cli/*.go", `requireFlags\(cmd, "host", "profile"\)`, `$0; cmd.Flags().Bool("trial", false, "")`)},
	{"help, output type and bridge code reworked", "cli", "patch", func(c *clone) {
		c.replace("cli/*.go", `Short: +"`, "${0}Now: ")
		c.replace("cli/*.go", `\bmanifestSummary\b`, "adapterRow")
		c.replace("cli/*/bridge.js", `\bGRACE_MS\b`, "SPARE_MS")
	}},

	{"sibling changed", "clients/ccd", "", addConstant},
	{"test added", "clients/ccd", "patch", writing("clients/ccd/cmd/lifeloop-ccd/trial_test.go", "package main\n")},
	{"stored field added", "clients/ccd", "patch",
		replacing("clients/ccd/*/format.go", `type header struct \{`, "$0\nAuthor string `json:\"author,omitempty\"`")},
	{"format raised, and the old one still read", "clients/fixity", "minor", raisingFormat("clients/fixity/*/file.go")},
	{"optional argument added", "clients/sprint", "minor", addingArgument("urgency,omitempty")},
	{"shorthand added", "clients/fixity", "minor", replacing("clients/fixity/*.go", `BoolVar\(&all, "all",`, `BoolVarP(&all, "all", "a",`)},
	{"alias added", "clients/sprint", "minor", replacing("clients/sprint/*.go", `Use: *"status",`, `$0 Aliases: []string{"st"},`)},
}
