package command

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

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
	return nil, usageError("%w", unknown("kind", kind, documentKinds))
}

func newEnvelopeCommand(*app) *cobra.Command {
	subcommand := func(name, short string, then func(*cobra.Command, contract.Document) error) *cobra.Command {
		return &cobra.Command{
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
				if err := readDocument(cmd.InOrStdin(), doc); err != nil {
					return err
				}
				return then(cmd, doc)
			},
		}
	}
	return group("envelope", "Check or normalize a wire document", "  lifeloop envelope validate dispatch < envelope.json",
		subcommand("validate", "Check the document on stdin, and print nothing if it is valid",
			func(*cobra.Command, contract.Document) error { return nil }),
		subcommand("echo", "Check the document on stdin, and print it normalized",
			func(cmd *cobra.Command, doc contract.Document) error { return printJSON(cmd, doc) }))
}

// readDocument reads a wire document as people save it, with or without a BOM.
func readDocument(in io.Reader, doc contract.Document) error {
	text := transform.NewReader(in, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(text, contract.MaxDocumentBytes+1))
	if err != nil {
		return fmt.Errorf("%w: %w", contract.ErrUnreadable, err)
	}
	return contract.Decode(data, doc)
}
