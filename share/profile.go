package share

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"
	"time"
	"unicode"

	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"lakeglass/internal/localfiles"
)

const (
	newestProfile  = 2
	largestProfile = 64 << 10

	bearerType = "bearer_token"
	oauthType  = "oauth_client_credentials"
	basicType  = "basic"
)

// Profile is a provider's address and the credentials for it. Printing or marshalling one shows no secret.
type Profile struct {
	endpoint *url.URL
	expires  time.Time
	// A function keeps the secrets from reflection, and so from fmt.
	fields func() profileFields
}

type profileFields struct {
	Version        json.Number `json:"shareCredentialsVersion"`
	Type           string      `json:"type"`
	Endpoint       string      `json:"endpoint"`
	BearerToken    string      `json:"bearerToken"`
	ExpirationTime string      `json:"expirationTime"`
	TokenEndpoint  string      `json:"tokenEndpoint"`
	ClientID       string      `json:"clientId"`
	ClientSecret   string      `json:"clientSecret"`
	Scope          string      `json:"scope"`
	Username       string      `json:"username"`
	Password       string      `json:"password"`
}

// Endpoint is the provider's address, without a trailing slash.
func (p *Profile) Endpoint() string { return p.endpoint.String() }

// Expires is when a bearer token stops working, or zero if the profile does not say.
func (p *Profile) Expires() time.Time { return p.expires }

// LoadProfile reads a profile from a file or, for "env:NAME", from that environment variable.
func LoadProfile(location string) (*Profile, error) {
	text, err := readProfile(location)
	var profile *Profile
	if err == nil {
		profile, err = ParseProfile(text)
	}
	if err != nil && strings.ContainsAny(location, "{\n") {
		return nil, fail(ErrProfile, "expected the path of a profile or env:NAME, not a profile's text")
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	return profile, nil
}

func readProfile(location string) ([]byte, error) {
	if name, ok := strings.CutPrefix(location, "env:"); ok {
		if os.Getenv(name) == "" {
			return nil, fail(ErrProfile, "the environment variable is not set; it should hold a profile's text")
		}
		return []byte(os.Getenv(name)), nil
	}
	file, err := os.Open(location)
	if err != nil {
		return nil, localfiles.Cause(err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, largestProfile+1))
	return text, localfiles.Cause(err)
}

// ParseProfile reads the text of a .share file. It opens no file and no connection.
func ParseProfile(text []byte) (*Profile, error) {
	fields, err := decodeProfile(text)
	p := &Profile{}
	if err == nil {
		err = fields.check()
	}
	if err == nil {
		p.endpoint, err = parseEndpoint(strings.TrimRight(strings.TrimSpace(fields.Endpoint), "/"))
	}
	if err == nil && fields.Type == bearerType && fields.ExpirationTime != "" {
		p.expires, err = parseExpiry(fields.ExpirationTime)
	}
	if err != nil {
		return nil, fail(ErrProfile, "not a usable Delta Sharing profile: %v", err)
	}
	p.fields = func() profileFields { return fields }
	return p, nil
}

// decodeProfile never quotes the text, which may be a token.
func decodeProfile(text []byte) (fields profileFields, err error) {
	if len(text) > largestProfile {
		return fields, errors.New("it is over 64 KiB")
	}
	if text, _, err = transform.Bytes(encodings.BOMOverride(transform.Nop), text); err != nil || len(bytes.TrimSpace(text)) == 0 {
		return fields, errors.New("it is empty")
	}
	err = json.Unmarshal(text, &fields)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		before := text[:max(syntax.Offset-1, 0)]
		return fields, fmt.Errorf("it is not JSON, or is cut short (line %d, column %d)", 1+bytes.Count(before, []byte("\n")), len(before)-bytes.LastIndexByte(before, '\n'))
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field == "" {
		return fields, errors.New("it is not a JSON object")
	} else if ok && mismatch.Field != "shareCredentialsVersion" {
		return fields, fmt.Errorf("%s must be a string", mismatch.Field)
	} else if err != nil {
		return fields, errors.New("shareCredentialsVersion must be a number")
	}
	fields.Type, fields.BearerToken = cmp.Or(fields.Type, bearerType), strings.TrimSpace(fields.BearerToken)
	return fields, nil
}

func (f profileFields) check() error {
	switch version, _ := f.Version.Float64(); {
	case f.Version == "":
		return errors.New("it has no shareCredentialsVersion")
	case version > newestProfile:
		return fmt.Errorf("its shareCredentialsVersion is %g, and the newest known is %d; upgrade Lakeglass", version, newestProfile)
	case version != 1 && version != 2:
		return errors.New("shareCredentialsVersion must be 1 or 2")
	}
	required := [][2]string{{"endpoint", f.Endpoint}}
	switch f.Type {
	case bearerType:
		required = append(required, [2]string{"bearerToken", f.BearerToken})
	case basicType:
		required = append(required, [][2]string{{"username", f.Username}, {"password", f.Password}}...)
	case oauthType:
		required = append(required, [][2]string{{"tokenEndpoint", f.TokenEndpoint}, {"clientId", f.ClientID}, {"clientSecret", f.ClientSecret}}...)
	case "oauth_jwt_bearer_private_key_jwt":
		return errors.New("its type, oauth_jwt_bearer_private_key_jwt, needs a key from a local file, which Lakeglass does not read; ask for a token or client credentials")
	default:
		return fmt.Errorf("its type must be %s, %s or %s", bearerType, oauthType, basicType)
	}
	for _, field := range required {
		if field[1] == "" {
			return fmt.Errorf("it has no %s", field[0])
		} else if strings.ContainsFunc(field[1], unicode.IsControl) {
			return fmt.Errorf("its %s has a line break or another control character", field[0])
		}
	}
	if f.Type == oauthType {
		if address, err := url.Parse(f.TokenEndpoint); err != nil || !isWeb(address) {
			return errors.New("its tokenEndpoint is not an http or https address")
		}
	}
	return nil
}

func isWeb(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != ""
}

func parseEndpoint(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	switch {
	case err != nil || !isWeb(address):
		return nil, errors.New("its endpoint is not an http or https address")
	case address.User != nil || strings.ContainsAny(text, "?#"):
		return nil, errors.New("its endpoint may have only a host and a path")
	}
	return address, nil
}

func parseExpiry(text string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", time.DateOnly} {
		if when, err := time.Parse(layout, strings.Replace(strings.TrimSpace(text), " ", "T", 1)); err == nil {
			return when.UTC(), nil
		}
	}
	return time.Time{}, errors.New("its expirationTime is not a time such as 2026-01-31T09:00:00Z")
}
