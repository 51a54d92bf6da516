package resolver_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"lakeglass/internal/deltalog"
	"lakeglass/internal/resolver"
	"lakeglass/share"
)

// parrot gives one answer to its first requests, without a network, and then refuses.
type parrot struct {
	version, body string
	left          int
}

func (p *parrot) RoundTrip(*http.Request) (*http.Response, error) {
	if p.left--; p.left < 0 {
		return nil, errors.New("asked too often")
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Delta-Table-Version": {p.version}}, Body: io.NopCloser(strings.NewReader(p.body))}, nil
}

func ask(t *testing.T, version, body, question string) ([]byte, error) {
	profile, err := share.ParseProfile([]byte(`{"shareCredentialsVersion":1,"endpoint":"https://provider.invalid","bearerToken":"token"}`))
	if err != nil {
		t.Fatal(err)
	}
	client := share.NewClient(profile, share.Options{Attempts: 1, Transport: &parrot{version, body, 20}})
	return resolver.New(client.Table(share.Name{Share: "s", Schema: "d", Table: "t"})).Ask(t.Context(), question)
}

const head = `{"protocol":{"deltaProtocol":{"minReaderVersion":1,"minWriterVersion":2}}}
{"metaData":{"deltaMetadata":{"id":"T","schemaString":"{}","partitionColumns":["day"],"configuration":{"delta.enableChangeDataFeed":"true"}}}}
`

func TestVersionThatAProviderClaimsBoundsNoWork(t *testing.T) {
	for version, want := range map[string]string{"4000000000000000000": "over 100000 commits", "9223372036854775807": "did not say which version"} {
		if _, err := ask(t, version, head, "changes v0 t0"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", version, err)
		}
	}
}

// Whatever a provider says, a question gets an error or lines of JSON that name files by plain ids.
func FuzzQuestions(f *testing.F) {
	const add = `{"file":{"id":"a","version":3,"timestamp":5,"deltaSingleAction":{"add":{"path":"https://storage.invalid/a","size":9,"partitionValues":{"day":"1"},` +
		`"stats":"{\"numRecords\":4}","deletionVector":{"storageType":"p","pathOrInlineDv":"https://storage.invalid/a","offset":1,"sizeInBytes":8,"cardinality":2}}}}}` + "\n"
	const change = `{"metaData":{"version":3,"deltaMetadata":{"schemaString":"{\"fields\":[{\"name\":\"a\"}]}"}}}
{"file":{"id":"a","version":3,"deltaSingleAction":{"remove":{"path":"https://storage.invalid/a","size":9,"partitionValues":{"day":"1"}}}}}
{"file":{"id":"c","version":2,"deltaSingleAction":{"cdc":{"path":"https://storage.invalid/a","size":9}}}}`
	for _, question := range []string{"version", "outline", "latest 3", "hinted 3 5 {}", "at v3", "at t9000", "changes v1x v3", "changes t0 t9000", "history 3"} {
		f.Add("3", head+add, question)
		f.Add("3", head+add+change, question)
	}
	id := regexp.MustCompile(`^[\w-]+$`)
	f.Fuzz(func(t *testing.T, version, body, question string) {
		answer, _ := ask(t, version, body, question)
		for _, line := range bytes.FieldsFunc(answer, func(r rune) bool { return r == '\n' || r == 0x1e }) {
			var action deltalog.Action
			if err := json.Unmarshal(line, &action); err != nil {
				t.Fatalf("%s: %v", line, err)
			}
			file := cmp.Or(action.Add, action.Remove, action.ChangeData)
			if file == nil {
				continue
			}
			if v := file.DeletionVector; !id.MatchString(file.Path) || v != nil && v.Storage != deltalog.Inline && !id.MatchString(v.Location) {
				t.Errorf("a location in %s", line)
			}
		}
	})
}
