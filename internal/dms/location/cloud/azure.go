package cloud

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"gocloud.dev/blob/azureblob"

	"mppd/internal/data/sqlerr"
	"mppd/internal/dms/location"
)

// Azure is the location.Connector of Blob Storage, whose interface serves Data Lake accounts too.
func Azure(ctx context.Context, a location.Address) (location.Store, error) {
	c, err := containerClient(a)
	if err != nil { // what the SDK says may quote the secret
		return nil, sqlerr.New(sqlerr.InvalidParameter, "the credential's SECRET is not valid for %q", a.Name("")).
			Hint("An account key is in base64. A signature needs IDENTITY = 'Shared Access Signature'.")
	}
	bucket, err := azureblob.OpenBucket(ctx, c, nil)
	if err != nil {
		return nil, err
	}
	return &store{
		Bucket: bucket, address: a, answer: azureAnswer,
		advice: "Give a credential with an account key or a shared access signature. Managed identities and service principals are not used.",
	}, nil
}

func containerClient(a location.Address) (*container.Client, error) {
	account, _, _ := strings.Cut(a.Host, ".")
	service := "https://" + a.Host
	if a.Endpoint != "" {
		service = strings.TrimSuffix(a.Endpoint, "/")
	}
	address := service + "/" + url.PathEscape(a.Container)
	options := &container.ClientOptions{ClientOptions: azcore.ClientOptions{
		Transport: client, Retry: policy.RetryOptions{MaxRetries: attempts - 1, RetryDelay: 200 * time.Millisecond},
	}}
	switch identity := strings.ToLower(a.Identity); {
	case a.Secret == "" || strings.HasPrefix(identity, "managed ") || strings.Contains(identity, "@http"):
		return container.NewClientWithNoCredential(address, options)
	case identity == "shared access signature":
		return container.NewClientWithNoCredential(address+"?"+strings.TrimPrefix(strings.TrimSpace(a.Secret), "?"), options)
	}
	key, err := container.NewSharedKeyCredential(account, a.Secret)
	if err != nil {
		return nil, err
	}
	return container.NewClientWithSharedKeyCredential(address, key, options)
}

func azureAnswer(err error) (status int, code string) {
	if response, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return response.StatusCode, response.ErrorCode
	}
	return 0, ""
}
