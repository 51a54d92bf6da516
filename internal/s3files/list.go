package s3files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"lakeglass/internal/localfiles"
	"lakeglass/internal/remotefiles"
)

// An object is a key in a bucket, or the start of some keys.
type object struct{ bucket, key string }

// parse also takes Hadoop's names for the scheme, which tables' logs hold. As in the AWS CLI, nothing is percent-decoded.
func parse(location string) (at object, ok bool) {
	scheme, rest, found := strings.Cut(location, "://")
	at.bucket, at.key, _ = strings.Cut(rest, "/")
	return at, found && slices.Contains([]string{"s3", "s3a", "s3n"}, strings.ToLower(scheme))
}

// IsS3 reports whether a source is an s3:// location.
func IsS3(location string) bool {
	_, ok := parse(location)
	return ok
}

func (o object) String() string { return "s3://" + o.bucket + "/" + o.key }

func (o object) name() string { return path.Base(o.bucket + "/" + o.key) }

func (o object) asFolder() object {
	if o.key != "" && !strings.HasSuffix(o.key, "/") {
		o.key += "/"
	}
	return o
}

// check refuses what some servers and proxies would resolve to another key.
func (o object) check() error {
	if o.bucket == "" || strings.Trim(o.bucket, ".") == "" || strings.ContainsAny(o.bucket, `@:?#\`) {
		return errors.New("expected s3://BUCKET/KEY; credentials and the endpoint come from the AWS settings")
	}
	if slices.Contains(strings.FieldsFunc(o.key, func(r rune) bool { return r == '/' || r == '\\' }), "..") {
		return errors.New(`a key with ".." in its path is not read`)
	}
	return nil
}

// page asks for some of the keys that start alike. The limit may be nil.
func (c *Client) page(ctx context.Context, at object, delimiter, token *string, limit *int32) (page *s3.ListObjectsV2Output, err error) {
	input := &s3.ListObjectsV2Input{Bucket: &at.bucket, Prefix: &at.key, Delimiter: delimiter, ContinuationToken: token, MaxKeys: limit}
	err = remotefiles.Retry(ctx, func() error {
		limited, cancel := context.WithTimeout(ctx, remotefiles.Patience)
		defer cancel()
		err := c.call(limited, at, func(client *s3.Client, inRegion func(*s3.Options)) (err error) {
			page, err = client.ListObjectsV2(limited, input, inRegion)
			return err
		})
		if err != nil && limited.Err() != nil {
			return fmt.Errorf("%s did not answer within %s", c.host(), remotefiles.Patience)
		} else if err == nil && page.IsTruncated == nil && page.Name == nil && page.KeyCount == nil && len(page.Contents)+len(page.CommonPrefixes) == 0 {
			// The SDK takes an answer that ends before its first element for the last page.
			return c.garbled()
		}
		return err
	})
	return page, err
}

// each visits the files whose keys start alike, and says whether there is any such key. With a delimiter, it stays out of subfolders.
func (c *Client) each(ctx context.Context, at object, delimiter *string, visit func(key string, version remotefiles.Version)) (exists bool, err error) {
	used := map[string]bool{"": true}
	for token := (*string)(nil); ; {
		page, err := c.page(ctx, at, delimiter, token, nil)
		if err != nil {
			return false, err
		}
		exists = exists || len(page.Contents)+len(page.CommonPrefixes) > 0
		for _, item := range page.Contents {
			// Consoles and Hadoop leave these two kinds of key to stand for folders.
			if key := aws.ToString(item.Key); strings.HasPrefix(key, at.key) && !strings.HasSuffix(key, "/") && !strings.HasSuffix(key, "_$folder$") {
				visit(key, remotefiles.Version{Size: aws.ToInt64(item.Size), ETag: aws.ToString(item.ETag), Modified: aws.ToTime(item.LastModified)})
			}
		}
		if !aws.ToBool(page.IsTruncated) {
			return exists, nil
		}
		if token = page.NextContinuationToken; used[aws.ToString(token)] {
			return false, fmt.Errorf("%s lists only some of the files, and does not say how to get the rest", c.host())
		}
		used[*token] = true
	}
}

// List lists a file, a folder, or a glob as package localfiles does.
func (c *Client) List(ctx context.Context, location string) (remotefiles.Listing, error) {
	at, _ := parse(location)
	var single remotefiles.Listing
	absent := error(localfiles.Missing("no such file or folder"))
	if at != at.asFolder() {
		file, err := c.transfers.Describe(ctx, c.place(at), 1)
		if absent = err; err == nil {
			// An empty object may only mark a folder.
			if single = (remotefiles.Listing{Name: at.name(), Files: []remotefiles.Entry{{Path: at.name(), File: file}}}); file.Size > 0 {
				return single, nil
			}
		} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return single, err
		}
	}
	listing, err := c.listBelow(ctx, at.asFolder(), nil)
	switch folder, pattern, patternErr := localfiles.SplitGlob(at.key); {
	case len(listing.Files) > 0 && err == nil:
		return listing, nil
	case absent == nil:
		return single, nil
	case pattern == nil:
		return single, cmp.Or(err, patternErr, absent)
	default:
		if listing, err = c.listBelow(ctx, object{at.bucket, folder}, pattern); err == nil && len(listing.Files) == 0 {
			err = errors.New("no file matches")
		}
		return listing, err
	}
}

func (c *Client) listBelow(ctx context.Context, folder object, pattern []string) (remotefiles.Listing, error) {
	listing, start := remotefiles.Listing{Name: folder.name(), Folder: true}, folder
	if pattern != nil {
		start.key += pattern[0][:strings.IndexAny(pattern[0], `*?[\`)]
	}
	_, err := c.each(ctx, start, nil, func(key string, version remotefiles.Version) {
		inner := key[len(folder.key):]
		if whole, _ := localfiles.Match(pattern, strings.Split(inner, "/")); whole {
			listing.Files = append(listing.Files, remotefiles.Entry{Path: inner, File: c.transfers.Listed(c.place(object{folder.bucket, key}), version)})
		}
	})
	return listing, err
}
