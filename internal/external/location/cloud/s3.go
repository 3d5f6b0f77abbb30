package cloud

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"mppd/internal/data/sqlerr"
	"mppd/internal/external/location"
)

// S3 is the location.Connector of S3, and of the stores that have its interface.
func S3(ctx context.Context, a location.Address) (location.Store, error) {
	options := s3.Options{
		Region: cmp.Or(a.Region, "us-east-1"), Credentials: aws.AnonymousCredentials{}, HTTPClient: client, RetryMaxAttempts: attempts,
		// Many compatible stores do not know the newer checksums.
		RequestChecksumCalculation: aws.RequestChecksumCalculationWhenRequired,
		ResponseChecksumValidation: aws.ResponseChecksumValidationWhenRequired,
	}
	if a.Endpoint != "" {
		options.BaseEndpoint, options.UsePathStyle = &a.Endpoint, true
	}
	const advice = "Give a credential with IDENTITY = 'S3 Access Key' and SECRET = 'id:key'."
	if a.Secret != "" {
		id, rest, ok := strings.Cut(a.Secret, ":")
		if !ok || !strings.EqualFold(a.Identity, "S3 Access Key") {
			return nil, sqlerr.New(sqlerr.InvalidParameter, "the credential is not one for S3").Hint(advice)
		}
		key, sessionToken, _ := strings.Cut(rest, ":")
		options.Credentials = credentials.NewStaticCredentialsProvider(id, key, sessionToken)
	}
	if a.Region == "" {
		options.Region = cmp.Or(regionOf(ctx, s3.New(options), a.Container), options.Region)
	}
	return &store{bucket: s3Bucket{s3.New(options), &a.Container}, address: a, advice: advice}, nil
}

// regionOf returns the region that S3 names when it refuses a request, as it does one sent to another region.
func regionOf(ctx context.Context, c *s3.Client, bucket string) string {
	_, err := c.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &bucket}, func(o *s3.Options) { o.RetryMaxAttempts = 1 })
	if failure, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && failure.Response != nil {
		return failure.Response.Header.Get("X-Amz-Bucket-Region")
	}
	return ""
}

type s3Bucket struct {
	*s3.Client
	name *string
}

func (b s3Bucket) stat(ctx context.Context, key string) (location.Entry, error) {
	about, err := b.HeadObject(ctx, &s3.HeadObjectInput{Bucket: b.name, Key: &key})
	return location.Entry{Path: key, Size: valueOf(valueOf(about).ContentLength), Version: versionOf(valueOf(valueOf(about).ETag))}, err
}

func (b s3Bucket) list(ctx context.Context, prefix string) (objects []location.Entry, _ error) {
	for pages := s3.NewListObjectsV2Paginator(b, &s3.ListObjectsV2Input{Bucket: b.name, Prefix: &prefix}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, item := range page.Contents {
			objects = append(objects, location.Entry{Path: valueOf(item.Key), Size: valueOf(item.Size), Version: versionOf(valueOf(item.ETag))})
		}
	}
	return objects, nil
}

func (b s3Bucket) get(ctx context.Context, key string, offset, length int64) (download, error) {
	span := fmt.Sprintf("bytes=%d-%d", offset, offset+length-1)
	response, err := b.GetObject(ctx, &s3.GetObjectInput{Bucket: b.name, Key: &key, Range: &span})
	if err != nil {
		return download{}, err
	}
	return download{response.Body, valueOf(response.ContentRange), valueOf(response.ETag)}, nil
}

func (b s3Bucket) put(ctx context.Context, key string, data []byte) error {
	_, err := b.PutObject(ctx, &s3.PutObjectInput{Bucket: b.name, Key: &key, Body: bytes.NewReader(data)})
	return err
}

func (b s3Bucket) startMultipart(ctx context.Context, key string) (multipart, error) {
	started, err := b.CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{Bucket: b.name, Key: &key})
	if err != nil {
		return nil, err
	}
	return &s3Parts{s3Bucket: b, key: &key, uploadID: started.UploadId}, nil
}

type s3Parts struct {
	s3Bucket
	key, uploadID *string
	sent          types.CompletedMultipartUpload
}

func (p *s3Parts) add(ctx context.Context, data []byte) error {
	number := int32(len(p.sent.Parts) + 1)
	part, err := p.UploadPart(ctx, &s3.UploadPartInput{
		Bucket: p.name, Key: p.key, UploadId: p.uploadID, PartNumber: &number, Body: bytes.NewReader(data),
	})
	if err == nil {
		p.sent.Parts = append(p.sent.Parts, types.CompletedPart{PartNumber: &number, ETag: part.ETag})
	}
	return err
}

func (p *s3Parts) complete(ctx context.Context) error {
	_, err := p.CompleteMultipartUpload(ctx, &s3.CompleteMultipartUploadInput{Bucket: p.name, Key: p.key, UploadId: p.uploadID, MultipartUpload: &p.sent})
	return err
}

func (p *s3Parts) abort(ctx context.Context) error {
	_, err := p.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: p.name, Key: p.key, UploadId: p.uploadID})
	return err
}

func (b s3Bucket) remove(ctx context.Context, key string) error {
	_, err := b.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: b.name, Key: &key})
	return err
}

func (s3Bucket) answer(err error) (status int, code string) {
	if failure, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && failure.Response != nil {
		status = failure.HTTPStatusCode()
	}
	if failure, ok := errors.AsType[smithy.APIError](err); ok {
		code = failure.ErrorCode()
	}
	return status, code
}
