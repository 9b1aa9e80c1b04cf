package command

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/contract"
)

var documentKinds = []string{"request", "response", "dispatch", "payload", "receipt", "manifest"}

func newDocument(kind string) (contract.Document, error) {
	switch kind {
	case "request":
		return &contract.CallbackRequest{}, nil
	case "response":
		return &contract.CallbackResponse{}, nil
	case "dispatch":
		return &contract.DispatchEnvelope{}, nil
	case "payload":
		return &contract.PayloadEnvelope{}, nil
	case "receipt":
		return &contract.LifecycleReceipt{}, nil
	case "manifest":
		return &contract.AdapterManifest{}, nil
	}
	return nil, usageError("%w", screen.Unknown("kind", kind, documentKinds))
}

func newEnvelopeCommand(*app) *cobra.Command {
	subcommand := func(name, short string, then func(*cobra.Command, contract.Document) error) *cobra.Command {
		var wire *wireFlag
		cmd := &cobra.Command{
			Use:       name + " KIND",
			Short:     short,
			Long:      short + ".\nKIND is " + strings.Join(documentKinds, ", ") + ".",
			Example:   "  lifeloop envelope " + name + " response < response.json",
			Args:      cobra.ExactArgs(1),
			ValidArgs: documentKinds,
			RunE: func(cmd *cobra.Command, args []string) error {
				doc, err := newDocument(args[0])
				if err != nil {
					return err
				}
				if err := readDocument(cmd.InOrStdin(), wire.Wire, doc); err != nil {
					return err
				}
				return then(cmd, doc)
			},
		}
		wire = addWireFlag("latest wire `version` to accept", cmd)
		return cmd
	}
	return group("envelope", "Check or normalize a wire document", "  lifeloop envelope validate dispatch < envelope.json",
		subcommand("validate", "Check the document on stdin, and print nothing if it is valid",
			func(*cobra.Command, contract.Document) error { return nil }),
		subcommand("echo", "Check the document on stdin, and print it normalized",
			func(cmd *cobra.Command, doc contract.Document) error { return printJSON(cmd, doc) }))
}

// readDocument reads a wire document as people save it, with or without a BOM.
func readDocument(in io.Reader, wire contract.Wire, doc contract.Document) error {
	text := transform.NewReader(in, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(text, contract.MaxDocumentBytes+1))
	if err != nil {
		return fmt.Errorf("%w: %w", contract.ErrUnreadable, err)
	}
	if err := contract.Decode(data, doc); err != nil {
		return explainShort(data, doc, err)
	}
	if err = wire.Validate(doc); err != nil {
		versions := wire.Values()
		needed := versions[slices.IndexFunc(versions, func(version contract.Wire) bool { return version.Validate(doc) == nil })]
		return fmt.Errorf("%w; to accept it, pass --wire %s", err, needed)
	}
	return nil
}

// explainShort adds the likely cause where a response names no version: the hook
// accepts that from a client, but it is not yet a document.
func explainShort(data []byte, doc contract.Document, err error) error {
	var head struct {
		SchemaVersion string `json:"schema_version"`
	}
	_, isResponse := doc.(*contract.CallbackResponse)
	if !isResponse || json.Unmarshal(data, &head) != nil || head.SchemaVersion != "" {
		return err
	}
	return fmt.Errorf("%w; only the hook fills in a short response, so give schema_version and status, or check the client with `lifeloop conformance client`", err)
}
