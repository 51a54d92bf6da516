// Package s3files finds files in S3 and in stores that speak its protocol, for the s3 store and for the server's relay.
// Its errors state the cause alone, and never hold a credential.
package s3files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"lakeglass/internal/localfiles"
	"lakeglass/internal/outbound"
	"lakeglass/internal/remotefiles"
	"lakeglass/share"
)

// Options are those of explore/store/s3, which explains them.
type Options struct {
	Cache        *share.Cache
	Endpoint     string
	VirtualHosts bool
	Anonymous    bool
	Confined     bool
	Allowed      []string
}

// Client reads no settings and looks for no credentials until it is first used. It is safe for concurrent use.
type Client struct {
	options   Options
	transfers *remotefiles.Transfers
	connect   func() (*s3.Client, error)
	// regions has the buckets that turned out to be in another region than the settings say.
	regions sync.Map
}

func New(options Options) *Client {
	return &Client{options: options, transfers: remotefiles.NewTransfers(options.Cache), connect: sync.OnceValues(options.connect)}
}

func (o Options) connect() (*s3.Client, error) {
	client := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.MaxIdleConnsPerHost, t.MaxConnsPerHost = remotefiles.Parallel, 2*remotefiles.Parallel
	})
	settings, err := config.LoadDefaultConfig(context.Background(), config.WithHTTPClient(client), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, fmt.Errorf("the AWS settings: %w", err)
	}
	if o.Anonymous {
		settings.Credentials = aws.AnonymousCredentials{}
	}
	connected := s3.NewFromConfig(settings, func(to *s3.Options) {
		if o.Endpoint != "" {
			to.BaseEndpoint = &o.Endpoint
		}
		to.Region, to.UsePathStyle = cmp.Or(to.Region, "us-east-1"), to.BaseEndpoint != nil && !o.VirtualHosts
		// A checksum is of a whole object.
		to.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	})
	if endpoint := connected.Options().BaseEndpoint; endpoint != nil {
		if address, err := url.Parse(*endpoint); err != nil || !remotefiles.IsWeb(*endpoint) || address.User != nil {
			return nil, errors.New("the S3 endpoint must be an http or https URL without a password, such as https://s3.example.com")
		}
	}
	return connected, nil
}

// endpoint is empty for AWS itself.
func (c *Client) endpoint() string {
	client, err := c.connect()
	if err != nil {
		return ""
	}
	return aws.ToString(client.Options().BaseEndpoint)
}

func (c *Client) host() string {
	address, _ := url.Parse(c.endpoint())
	return cmp.Or(address.Host, "S3")
}

// call makes a request, and once more if the answer names another region for the bucket.
func (c *Client) call(ctx context.Context, at object, request func(*s3.Client, func(*s3.Options)) error) error {
	if err := at.check(); err != nil {
		return err
	}
	client, err := c.connect()
	if err != nil {
		return err
	}
	if !c.options.Anonymous {
		if _, err := client.Options().Credentials.Retrieve(ctx); err != nil {
			return cmp.Or(ctx.Err(), withoutCredentials(err))
		}
	}
	var region string
	inRegion := func(o *s3.Options) {
		if known, ok := c.regions.Load(at.bucket); ok {
			o.Region = known.(string)
		}
		region = o.Region
	}
	err = request(client, inRegion)
	if answer, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		if actual := answer.Response.Header.Get("X-Amz-Bucket-Region"); actual != "" && actual != region {
			c.regions.Store(at.bucket, actual)
			err = request(client, inRegion)
		}
	}
	if err == nil {
		return nil
	}
	return cmp.Or(ctx.Err(), c.explain(at, err))
}

func withoutCredentials(err error) error {
	// That error quotes what the program printed.
	if _, ok := errors.AsType[*processcreds.ProviderError](err); ok {
		return errors.New("the credential_process of the AWS profile failed, or printed no valid credentials")
	}
	// Instance metadata is the end of the chain.
	if strings.Contains(err.Error(), "no EC2 IMDS role found") {
		return errors.New("found no AWS credentials; set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or pass --s3-anonymous for a public bucket")
	}
	return fmt.Errorf("cannot get AWS credentials: %w", err)
}

// explain leaves only a cut answer to be tried again, since the SDK has done that for the rest.
func (c *Client) explain(at object, err error) error {
	if unsent, ok := errors.AsType[*smithyhttp.RequestSendError](err); ok {
		_, cause := outbound.Cause(unsent.Err)
		return fmt.Errorf("cannot reach %s: %w", c.host(), cause)
	}
	answer, answered := errors.AsType[*smithyhttp.ResponseError](err)
	if !answered {
		return err
	}
	refusal := &remotefiles.StatusError{Host: c.host(), Status: answer.HTTPStatusCode(), Advice: "check the AWS credentials, and that they may list the bucket and get its objects"}
	if said, ok := errors.AsType[smithy.APIError](err); ok {
		refusal.Code = said.ErrorCode()
	}
	switch {
	case refusal.Code == "NoSuchBucket":
		return fmt.Errorf("%s has no bucket %s", c.host(), at.bucket)
	case refusal.Code == "NoSuchKey":
		return localfiles.Missing("no such file or folder")
	case refusal.Status < http.StatusMultipleChoices:
		return c.garbled()
	}
	return refusal
}

func (c *Client) garbled() error {
	return fmt.Errorf("%w, or is not that of an S3 server", remotefiles.Cut(c.host(), io.ErrUnexpectedEOF))
}

// place reads an object as it is stored, whatever Content-Encoding it is labelled with.
func (c *Client) place(at object) remotefiles.Place {
	get := func(ctx context.Context, byteRange string, _ bool) (response *http.Response, err error) {
		err = c.call(ctx, at, func(client *s3.Client, inRegion func(*s3.Options)) error {
			got, err := client.GetObject(ctx, &s3.GetObjectInput{Bucket: &at.bucket, Key: &at.key, Range: &byteRange}, inRegion)
			if err == nil {
				response = awsmiddleware.GetRawResponse(got.ResultMetadata).(*smithyhttp.Response).Response
				response.Body = got.Body
			}
			return err
		})
		return response, err
	}
	return remotefiles.Place{Name: at.String(), Host: c.host(), Key: c.endpoint() + " " + at.String(), Get: get}
}
