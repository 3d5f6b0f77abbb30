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

// SetPassword gives a login the SCRAM-SHA-256 verifier of a password.
func SetPassword(login *schema.Login, password string) error {
	login.Salt, login.Iterations = make([]byte, saltBytes), iterations
	_, _ = rand.Read(login.Salt) // it never fails
	keys, err := verifier(login, password)
	login.StoredKey, login.ServerKey = keys.StoredKey, keys.ServerKey
	return err
}

// HasPassword reports whether a password is a login's.
func HasPassword(login *schema.Login, password string) bool {
	keys, err := verifier(login, password)
	return err == nil && hmac.Equal(keys.StoredKey, login.StoredKey)
}

func verifier(login *schema.Login, password string) (scram.StoredCredentials, error) {
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil { // like libpq, take a password that SASLprep refuses as it is
		if client, err = scram.SHA256.NewClientUnprepped("", password, ""); err != nil {
			return scram.StoredCredentials{}, err
		}
	}
	return client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: string(login.Salt), Iters: login.Iterations})
}

// DecoyLogin returns a login that no password matches. Its salt comes from the
// secret of a real one, so that it is the same each time and cannot be foreseen.
func DecoyLogin(name string, genuine *schema.Login) *schema.Login {
	mac := hmac.New(sha256.New, genuine.StoredKey)
	mac.Write([]byte(LoginKey(name)))
	unmatchable := make([]byte, sha256.Size)
	return &schema.Login{Salt: mac.Sum(nil)[:saltBytes], Iterations: iterations, StoredKey: unmatchable, ServerKey: unmatchable}
}
