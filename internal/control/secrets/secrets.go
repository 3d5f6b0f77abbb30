// Package secrets seals the secrets of credentials, so that the catalog, and with it the log
// and every backup, holds none in the clear.
//
// A sealed secret is a random nonce and AES-256-GCM's output. The key is a file of the local data
// directory that no backup copies. It is made when the first secret is sealed.
package secrets

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"io/fs"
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

	mu sync.Mutex
}

// Seal returns a credential with its secret sealed.
func (k *Keeper) Seal(c schema.Credential) (*schema.Credential, error) {
	if c.Secret == "" {
		return &c, nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	key, err := vfs.ReadFile(k.Folder, KeyFile)
	if errors.Is(err, fs.ErrNotExist) {
		key = []byte(rand.Text() + rand.Text())
		err = vfs.WriteFile(k.Folder, KeyFile, key)
	}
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

// Open is the inverse of Seal.
func (k *Keeper) Open(c schema.Credential) (*schema.Credential, error) {
	if c.Sealed == nil {
		return &c, nil
	}
	key, err := vfs.ReadFile(k.Folder, KeyFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, mustBeSetAgain(c)
	} else if err != nil {
		return nil, err
	}
	aead, err := newCipher(key)
	if err != nil {
		return nil, err
	}
	secret, err := aead.Open(nil, nil, c.Sealed, nil)
	if err != nil {
		return nil, mustBeSetAgain(c)
	}
	c.Secret, c.Sealed = string(secret), nil
	return &c, nil
}

func mustBeSetAgain(c schema.Credential) error {
	return sqlerr.New(sqlerr.WrongState, "credential %q must be set again: its secret is sealed with a key that this server lacks", c.Name).
		Hint("Use ALTER DATABASE SCOPED CREDENTIAL, or put the original %s in the data directory.", KeyFile)
}

func newCipher(key []byte) (cipher.AEAD, error) {
	digest := sha256.Sum256(key)
	block, err := aes.NewCipher(digest[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
