package claude

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATableKeepsItsFirstKeys(t *testing.T) {
	for _, keys := range []int{1, maxTableKeys - 1, maxTableKeys, maxTableKeys + 1} {
		members := make([]string, keys)
		for i := range members {
			members[i] = fmt.Sprintf(`"%d": "a:b"`, i)
		}
		var got table[string]
		require.NoError(t, json.Unmarshal([]byte("{"+strings.Join(members, " , ")+" }"), &got))
		assert.Equal(t, min(keys, maxTableKeys), len(got))
		assert.Equal(t, "a:b", got["0"])
	}
}
