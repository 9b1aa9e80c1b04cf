package asset_test

import (
	"fmt"
	"log"
	"time"

	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

func ExampleLayout_Merge() {
	settings := []byte(`{
  // Kept as it is.
  "theme": "dark"
}
`)
	hook := asset.Invocation{Bin: "lifeloop", Host: "gemini", Profile: "notes.json"}
	owns := func(command string) bool {
		found, ok := asset.ParseInvocation(command)
		return ok && found.Profile == hook.Profile
	}
	layout := asset.Layout{Format: asset.JSONC, TimeoutUnit: time.Millisecond}

	added, err := layout.Merge(settings, []asset.Entry{{Hook: "BeforeAgent", Command: hook.String(), Timeout: 6 * time.Second}}, owns)
	if err != nil {
		log.Fatal(err)
	}
	removed, err := layout.Merge(added, nil, owns)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%srestored: %t\n", added, string(removed) == string(settings))
	// Output:
	// {
	//   // Kept as it is.
	//   "theme": "dark",
	//   "hooks": {
	//     "BeforeAgent": [
	//       {
	//         "hooks": [
	//           {
	//             "type": "command",
	//             "command": "lifeloop hook --host gemini --profile notes.json",
	//             "timeout": 6000
	//           }
	//         ]
	//       }
	//     ]
	//   }
	// }
	// restored: true
}
