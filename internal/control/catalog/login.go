package catalog

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"iter"

	"github.com/xdg-go/scram"

	"mppd/internal/sql/schema"
	"mppd/internal/store"
)

// As PostgreSQL has them.
const (
	saltBytes  = 16
	iterations = 4096
)

// Logins yields the logins.
func Logins(s *store.Snapshot) iter.Seq2[string, *schema.Entry] { return s.Entries(key("login")) }

// NewLogin returns a login that holds the SCRAM-SHA-256 verifier of a password.
func NewLogin(object schema.Object, password string) (*schema.Login, error) {
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil { // like libpq, take a password that SASLprep refuses as it is
		if client, err = scram.SHA256.NewClientUnprepped("", password, ""); err != nil {
			return nil, err
		}
	}
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // it never fails
	keys, err := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: string(salt), Iters: iterations})
	return &schema.Login{Object: object, Salt: salt, Iterations: iterations, StoredKey: keys.StoredKey, ServerKey: keys.ServerKey}, err
}

// DecoyLogin returns a login that no password matches. Its salt comes from the
// secret of a real one, so that it is the same each time and cannot be foreseen.
func DecoyLogin(name string, genuine *schema.Login) *schema.Login {
	mac := hmac.New(sha256.New, genuine.StoredKey)
	mac.Write([]byte(LoginKey(name)))
	unmatchable := make([]byte, sha256.Size)
	return &schema.Login{Salt: mac.Sum(nil)[:saltBytes], Iterations: iterations, StoredKey: unmatchable, ServerKey: unmatchable}
}
