package share_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"lakeglass/share"
)

const (
	secret = "s3cr3t+/="
	bearer = `{"shareCredentialsVersion":1,"endpoint":"https://sharing.example.com/delta/","bearerToken":"` + secret + `","expirationTime":"2021-11-12T00:12:29.0Z"}`
)

func TestProfileAsEditorsAndVaultsKeepIt(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(bearer)
	for _, text := range []string{
		bearer, "\ufeff" + bearer + "\r\n", wide, strings.Replace(bearer, ":1,", `:"1","unknown":[],`, 1),
		strings.Replace(bearer, ":1,", `:2,"type":"bearer_token",`, 1), strings.Replace(bearer, "00:12:29.0Z", "01:12:29+0100", 1),
	} {
		profile, err := share.ParseProfile([]byte(text))
		if err != nil || profile.Endpoint() != "https://sharing.example.com/delta" || !profile.Expires().Equal(time.Date(2021, 11, 12, 0, 12, 29, 0, time.UTC)) {
			t.Errorf("%q: got %v, %v", text, profile, err)
		}
	}
	t.Setenv("ACME", bearer)
	profile, err := share.LoadProfile("env:ACME")
	if err != nil {
		t.Fatal(err)
	}
	if shown := fmt.Sprintf("%v %+v %#v %+v", profile, *profile, *profile, share.NewClient(profile, share.Options{})); strings.Contains(shown, secret) {
		t.Errorf("a profile shows its token: %s", shown)
	}
}

func TestMalformedProfileIsRefusedWithoutQuotingIt(t *testing.T) {
	with := func(old, now string) string { return strings.Replace(bearer, old, now, 1) }
	for text, want := range map[string]string{
		"":                                 "it is empty",
		secret:                             "it is not JSON, or is cut short (line 1, column 1)",
		bearer[:100]:                       "it is not JSON, or is cut short",
		`"` + secret + `"`:                 "it is not a JSON object",
		strings.Repeat(" ", 70_000):        "over 64 KiB",
		with("shareC", "c"):                "it has no shareCredentialsVersion",
		with(":1,", ":3,"):                 "is 3, and the newest known is 2; upgrade",
		with(":1,", `:"`+secret+`",`):      "shareCredentialsVersion must be a number",
		with("bearerToken", "token"):       "it has no bearerToken",
		with(`"`+secret+`"`, "7"):          "bearerToken must be a string",
		with(secret, secret+`\nX: y`):      "control character",
		with("https:", "file:"):            "endpoint is not an http or https address",
		with("//", "//me:s3cr3t@"):         "only a host and a path",
		with("2021-11-12", "12/11/2021"):   "expirationTime is not a time",
		with(":1,", `:2,"type":"s3cr3t",`): "its type must be",
		with(":1,", `:2,"type":"basic",`):  "it has no username",
		with(":1,", `:2,"type":"oauth_jwt_bearer_private_key_jwt","auth":{"privateKey":{"privateKeyFile":"key.pem"}},`): "needs a key from a local file",
	} {
		if _, err := share.ParseProfile([]byte(text)); !errors.Is(err, share.ErrProfile) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cr3t") {
			t.Errorf("%.120q: got %v, want %q", text, err, want)
		}
	}
	for location, want := range map[string]string{"env:LAKEGLASS_UNSET": "is not set", "absent.share": "absent.share: no such file", bearer: "not a profile's text"} {
		if _, err := share.LoadProfile(location); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestShareNameMayHaveDots(t *testing.T) {
	if name, err := share.ParseName("eu.sales.default.orders"); name != (share.Name{Share: "eu.sales", Schema: "default", Table: "orders"}) {
		t.Errorf("got %+v, %v", name, err)
	}
	for _, text := range []string{"orders", "default.orders", "a..b", ".a.b"} {
		if _, err := share.ParseName(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}
