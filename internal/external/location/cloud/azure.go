package cloud

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"mppd/internal/data/sqlerr"
	"mppd/internal/external/location"
)

// Azure is the location.Connector of Blob Storage, whose interface serves Data Lake accounts too.
func Azure(_ context.Context, a location.Address) (location.Store, error) {
	c, err := containerClient(a)
	if err != nil { // what the SDK says may quote the secret
		return nil, sqlerr.New(sqlerr.InvalidParameter, "the credential's SECRET is not valid for %q", a.Name("")).
			Hint("An account key is in base64. A signature needs IDENTITY = 'Shared Access Signature'.")
	}
	return &store{
		bucket: azureContainer{c}, address: a,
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

type azureContainer struct{ *container.Client }

func (c azureContainer) stat(ctx context.Context, key string) (location.Entry, error) {
	about, err := c.NewBlobClient(key).GetProperties(ctx, nil)
	return location.Entry{Path: key, Size: valueOf(about.ContentLength), Version: versionOf(valueOf(about.ETag))}, err
}

func (c azureContainer) list(ctx context.Context, prefix string) (objects []location.Entry, _ error) {
	const pageSize = 1000 // as in S3
	options := &container.ListBlobsFlatOptions{Prefix: &prefix, MaxResults: new(int32(pageSize))}
	for pages := c.NewListBlobsFlatPager(options); pages.More(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, item := range valueOf(page.Segment).BlobItems {
			about := valueOf(item.Properties)
			objects = append(objects, location.Entry{Path: valueOf(item.Name), Size: valueOf(about.ContentLength), Version: versionOf(valueOf(about.ETag))})
		}
	}
	return objects, nil
}

func (c azureContainer) get(ctx context.Context, key string, offset, length int64) (download, error) {
	response, err := c.NewBlobClient(key).DownloadStream(ctx, &blob.DownloadStreamOptions{Range: blob.HTTPRange{Offset: offset, Count: length}})
	return download{response.Body, valueOf(response.ContentRange), string(valueOf(response.ETag))}, err
}

func requestBody(data []byte) io.ReadSeekCloser { return streaming.NopCloser(bytes.NewReader(data)) }

func (c azureContainer) put(ctx context.Context, key string, data []byte) error {
	_, err := c.NewBlockBlobClient(key).Upload(ctx, requestBody(data), nil)
	return err
}

func (c azureContainer) startMultipart(_ context.Context, key string) (multipart, error) {
	return &azureBlocks{blob: c.NewBlockBlobClient(key), uploadID: rand.Text()}, nil
}

type azureBlocks struct {
	blob     *blockblob.Client
	uploadID string
	blockIDs []string // which must all have one length
}

func (b *azureBlocks) add(ctx context.Context, data []byte) error {
	id := base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "%s%06d", b.uploadID, len(b.blockIDs)))
	b.blockIDs = append(b.blockIDs, id)
	_, err := b.blob.StageBlock(ctx, id, requestBody(data), nil)
	return err
}

func (b *azureBlocks) complete(ctx context.Context) error {
	_, err := b.blob.CommitBlockList(ctx, b.blockIDs, nil)
	return err
}

// abort has nothing to send: Azure drops uncommitted blocks by itself.
func (*azureBlocks) abort(context.Context) error { return nil }

func (c azureContainer) remove(ctx context.Context, key string) error {
	_, err := c.NewBlobClient(key).Delete(ctx, nil)
	return err
}

func (azureContainer) answer(err error) (status int, code string) {
	if response, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return response.StatusCode, response.ErrorCode
	}
	return 0, ""
}
