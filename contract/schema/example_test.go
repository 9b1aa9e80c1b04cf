package schema_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/lifeloop-dev/lifeloop/contract/schema"
)

func ExampleLookup() {
	for _, kind := range schema.Kinds() {
		data, _ := schema.Lookup(kind)
		var head struct{ Title string }
		if err := json.Unmarshal(data, &head); err != nil {
			log.Fatal(err)
		}
		fmt.Println(kind, head.Title)
	}
	// Output:
	// request CallbackRequest
	// response CallbackResponse
	// dispatch DispatchEnvelope
	// payload PayloadEnvelope
	// receipt LifecycleReceipt
	// manifest AdapterManifest
	// pressure PressureObservation
}
