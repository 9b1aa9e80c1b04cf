package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// A Claim is the sole right to call a client under one idempotency key. It is
// the only lock held across a client's call, and only that key's callers wait.
type Claim struct {
	// Memo is what an earlier call under the key left, or nil.
	Memo *router.Memo
	// Release gives the claim up.
	Release func()

	path string
}

type keyRecord struct {
	Version int                       `json:"v"`
	Content string                    `json:"content_digest"`
	Receipt contract.LifecycleReceipt `json:"receipt"`
}

// Claim waits, until ctx ends, for any other call under the key.
func (s Store) Claim(ctx context.Context, key string) (*Claim, error) {
	path := filepath.Join(s.Dir, keysFolder, digest(key))
	unlock, err := lock(ctx, path+".lock")
	if err != nil {
		return nil, err
	}
	memo, err := readMemo(path, key)
	if err != nil {
		unlock()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Claim{Memo: memo, Release: unlock, path: path}, nil
}

func readMemo(path, key string) (*router.Memo, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var record keyRecord
	err = json.Unmarshal(data, &record)
	if record.Version > Version {
		return nil, ErrNewer
	}
	if err == nil {
		err = contract.Validate(&record.Receipt)
	}
	if err != nil {
		return nil, fmt.Errorf("the record is damaged (%w); remove it to use the key again", err)
	}
	return &router.Memo{Key: key, Content: record.Content, Receipt: record.Receipt}, nil
}

// Settle stores the memo of a call that was made under the claim.
func (c *Claim) Settle(memo *router.Memo) error {
	data, err := json.Marshal(keyRecord{Version, memo.Content, memo.Receipt})
	if err != nil {
		return err
	}
	return clientkit.WriteFile(c.path, data)
}
