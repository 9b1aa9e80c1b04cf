package command

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/contract/schema"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

func newSchemaCommand(*app) *cobra.Command {
	const profile = "profile"
	kinds := append(schema.Kinds(), profile)
	var wire *wireFlag
	cmd := &cobra.Command{
		Use:   "schema KIND",
		Short: "Print the JSON Schema of a wire document, or of a profile",
		Long: "Prints a JSON Schema, in draft 2020-12, that refers to no other file. KIND is\n" +
			strings.Join(kinds, ", ") + ".",
		Example:   "  lifeloop schema response > response.schema.json",
		ValidArgs: kinds,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usageError("give one KIND: %s", strings.Join(kinds, ", "))
			}
			data, ok := schema.LookupIn(wire.Wire, args[0])
			if args[0] == profile {
				data, ok = profiles.Schema(), true
			}
			if !ok {
				return usageError("%w", screen.Unknown("kind", args[0], kinds))
			}
			_, err := cmd.OutOrStdout().Write(data)
			return err
		},
	}
	wire = addWireFlag("the wire `version` to print", cmd)
	return cmd
}
