package cloud

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"gocloud.dev/blob/s3blob"

	"mppd/internal/data/sqlerr"
	"mppd/internal/dms/location"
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
	bucket, err := s3blob.OpenBucket(ctx, s3.New(options), a.Container, &s3blob.Options{RequestChecksumCalculation: options.RequestChecksumCalculation})
	if err != nil {
		return nil, err
	}
	return &store{Bucket: bucket, address: a, answer: s3Answer, advice: advice}, nil
}

// regionOf returns the region that S3 names when it refuses a request, as it does one sent to another region.
func regionOf(ctx context.Context, c *s3.Client, bucket string) string {
	_, err := c.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &bucket}, func(o *s3.Options) { o.RetryMaxAttempts = 1 })
	if failure, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && failure.Response != nil {
		return failure.Response.Header.Get("X-Amz-Bucket-Region")
	}
	return ""
}

func s3Answer(err error) (status int, code string) {
	if failure, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && failure.Response != nil {
		status = failure.HTTPStatusCode()
	}
	if failure, ok := errors.AsType[smithy.APIError](err); ok {
		code = failure.ErrorCode()
	}
	return status, code
}
