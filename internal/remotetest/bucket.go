package remotetest

import (
	"bytes"
	"encoding/xml"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// The dummy credentials of a Bucket.
const (
	AccessKey = "DUMMYACCESSKEY"
	SecretKey = "dummy-secret-key"
)

// keysPerPage is small, so that every listing takes several pages.
const keysPerPage = 3

// Bucket serves a folder as s3://lake, by GetObject and ListObjectsV2.
type Bucket struct {
	recorder
	folder string
}

// NewBucket also points the process's AWS settings at it, and away from the user's own and from instance metadata.
func NewBucket(t testing.TB, folder string) *Bucket {
	b := &Bucket{folder: folder}
	b.start(t, b.serve)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	absent := filepath.Join(t.TempDir(), "absent")
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": b.URL, "AWS_ACCESS_KEY_ID": AccessKey, "AWS_SECRET_ACCESS_KEY": SecretKey, "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_CONFIG_FILE": absent, "AWS_SHARED_CREDENTIALS_FILE": absent,
	} {
		t.Setenv(name, value)
	}
	return b
}

// Refuse answers as S3 does, with a message that quotes the credentials.
func Refuse(w http.ResponseWriter, r *http.Request, status int, code string) {
	w.WriteHeader(status)
	_ = xml.NewEncoder(w).Encode(struct {
		XMLName       xml.Name `xml:"Error"`
		Code, Message string
	}{Code: code, Message: r.Header.Get("Authorization")})
}

func (b *Bucket) serve(w http.ResponseWriter, r *http.Request) {
	bucket, key, _ := strings.Cut(r.URL.Path[1:], "/")
	if bucket != "lake" {
		Refuse(w, r, http.StatusNotFound, "NoSuchBucket")
		return
	} else if r.URL.Query().Has("list-type") {
		b.list(w, r)
		return
	}
	content, described, err := b.read(key)
	if err != nil {
		Refuse(w, r, http.StatusNotFound, "NoSuchKey")
	} else if w.Header().Set("ETag", described.ETag); len(content) == 0 {
		Refuse(w, r, http.StatusRequestedRangeNotSatisfiable, "InvalidRange")
	} else {
		http.ServeContent(w, r, "", described.LastModified, bytes.NewReader(content))
	}
}

type listedKey struct {
	Key, ETag    string
	Size         int
	LastModified time.Time
}

// read resolves dots in a key, as a careless server would.
func (b *Bucket) read(key string) ([]byte, listedKey, error) {
	path := filepath.Join(b.folder, key)
	info, err := os.Stat(path)
	if err != nil {
		return nil, listedKey{}, err
	}
	content, err := os.ReadFile(path)
	return content, listedKey{key, etagOf(content), len(content), info.ModTime().UTC().Truncate(time.Second)}, err
}

func (b *Bucket) list(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	var keys []string
	_ = fs.WalkDir(os.DirFS(b.folder), ".", func(key string, entry fs.DirEntry, err error) error {
		rest, matches := strings.CutPrefix(key, query.Get("prefix"))
		if err == nil && entry.IsDir() && key != "." && !matches && !strings.HasPrefix(query.Get("prefix"), key+"/") {
			return fs.SkipDir
		}
		if err == nil && matches && !entry.IsDir() {
			if at := strings.Index(rest, "/"); at >= 0 && query.Has("delimiter") {
				key = query.Get("prefix") + rest[:at+1]
			}
			if key > query.Get("continuation-token") {
				keys = append(keys, key)
			}
		}
		return err
	})
	slices.Sort(keys)
	keys = slices.Compact(keys)
	var page struct {
		XMLName               xml.Name `xml:"ListBucketResult"`
		IsTruncated           bool
		NextContinuationToken string `xml:",omitempty"`
		Contents              []listedKey
		CommonPrefixes        []struct{ Prefix string }
	}
	most, err := strconv.Atoi(query.Get("max-keys"))
	if err != nil {
		most = keysPerPage
	}
	if len(keys) > most {
		keys, page.IsTruncated, page.NextContinuationToken = keys[:most], true, keys[most-1]
	}
	for _, key := range keys {
		if _, described, err := b.read(key); err == nil {
			page.Contents = append(page.Contents, described)
		} else {
			page.CommonPrefixes = append(page.CommonPrefixes, struct{ Prefix string }{key})
		}
	}
	_ = xml.NewEncoder(w).Encode(page)
}
