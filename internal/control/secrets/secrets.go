// Package secrets seals the secrets of credentials, so that the catalog, and with it the log
// and every backup, holds none in the clear.
//
// A sealed secret is a random nonce and AES-256-GCM's output. The key is given to the server, or else is a file
// of the local data directory, made when the first secret is sealed. No backup or shared storage holds it.
package secrets

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"io/fs"
	"slices"
	"sync"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/schema"
	"mppd/internal/store/vfs"
)

// KeyFile is the name of the key in the data directory.
const KeyFile = "secrets.key"

// Keeper seals and opens with the key of a folder. It reads the file at each use, so a key that is put back works at once.
type Keeper struct {
	Folder vfs.FS
	// Keys come before the folder's. The first seals, and any opens.
	Keys []string

	mu sync.Mutex
}

// Seal returns a credential with its secret sealed.
func (k *Keeper) Seal(c schema.Credential) (*schema.Credential, error) {
	if c.Secret == "" {
		return &c, nil
	}
	key, err := k.sealingKey()
	if err != nil {
		return nil, err
	}
	aead, err := newCipher(key)
	if err != nil {
		return nil, err
	}
	c.Secret, c.Sealed = "", aead.Seal(nil, nil, []byte(c.Secret), nil)
	return &c, nil
}

func (k *Keeper) sealingKey() ([]byte, error) {
	if k.Keys != nil {
		return []byte(k.Keys[0]), nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	key, err := vfs.ReadFile(k.Folder, KeyFile)
	if errors.Is(err, fs.ErrNotExist) {
		key = []byte(rand.Text() + rand.Text())
		err = vfs.WriteFile(k.Folder, KeyFile, key)
	}
	return key, err
}

// Open is the inverse of Seal.
func (k *Keeper) Open(c schema.Credential) (*schema.Credential, error) {
	if c.Sealed == nil {
		return &c, nil
	}
	keys := k.Keys
	if own, err := vfs.ReadFile(k.Folder, KeyFile); err == nil {
		keys = append(slices.Clip(keys), string(own))
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, key := range keys {
		aead, err := newCipher([]byte(key))
		if err != nil {
			return nil, err
		}
		if secret, err := aead.Open(nil, nil, c.Sealed, nil); err == nil {
			c.Secret, c.Sealed = string(secret), nil
			return &c, nil
		}
	}
	return nil, mustBeSetAgain(c)
}

func mustBeSetAgain(c schema.Credential) error {
	return sqlerr.New(sqlerr.WrongState, "credential %q must be set again: its secret is sealed with a key that this server lacks", c.Name).
		Hint("Use ALTER DATABASE SCOPED CREDENTIAL, or give the server the original key, as MPPD_SECRETS_KEY or as %s in the data directory.", KeyFile)
}

func newCipher(key []byte) (cipher.AEAD, error) {
	digest := sha256.Sum256(key)
	block, err := aes.NewCipher(digest[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
