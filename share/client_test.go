package share_test

import (
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"lakeglass/share"
)

func TestListingsFollowTokensPastEmptyPages(t *testing.T) {
	m := newMock(t,
		on(200, asJSON(`{"items":[{"name":"eu.sales"}],"nextPageToken":"a+b="}`), "GET /api/shares?maxResults=1\n", "Bearer "+secret),
		on(200, asJSON(`{"nextPageToken":"c"}`), "pageToken=a%2Bb%3D"),
		on(200, asJSON(`{"items":[{"name":"old#1"}],"nextPageToken":""}`), "pageToken=c"),
		on(200, asJSON(`{"items":[{"name":"t","schema":"d","share":"eu.sales"}]}`), "/api/shares/eu.sales/all-tables"),
		on(404, asJSON(`{}`), "/api/shares/old%231/all-tables"),
		on(200, asJSON(`{"items":[{"name":"e"}]}`), "/api/shares/old%231/schemas?"),
		on(200, asJSON(`{"items":[{"name":"u"}]}`), "/api/shares/old%231/schemas/e/tables"),
	)
	names, err := m.client(withToken, share.Options{PageSize: 1}).AllTables(t.Context())
	equal(t, names, err, "[eu.sales.d.t old#1.e.u]")
}

func TestEachFailureHasItsOwnMessage(t *testing.T) {
	endless := on(200, asJSON(`{"nextPageToken":"again"}`))
	for _, test := range []struct {
		script []exchange
		kind   error
		want   string
	}{
		{[]exchange{on(401, asJSON(`{"errorCode":"X","message":"bad token `+secret+`"}`))}, share.ErrRefused, "refused the profile's credentials (HTTP 401: bad token [secret])"},
		{[]exchange{on(403, asJSON(`{"error_code":"PERMISSION_DENIED"}`))}, share.ErrRefused, "refused access (HTTP 403: PERMISSION_DENIED)"},
		{[]exchange{on(400, "A: b\n\nsee https://bucket.example.com/k?sig=s3cr3t or X-Amz-Signature=s3cr3t")}, share.ErrRejected, "see https://bucket.example.com/… or [secret]"},
		{[]exchange{on(404, "A: b\n\n<html>s3cr3t</html>")}, share.ErrNotFound, "no Delta Sharing service at the profile's endpoint"},
		{[]exchange{on(307, "Location: HERE/elsewhere?s3cr3t\n\n")}, share.ErrAnswer, "redirects elsewhere (HTTP 307), and credentials are not sent on"},
		{[]exchange{on(200, "A: b\n\n<html>sign in</html>")}, share.ErrAnswer, "did not answer in Delta Sharing's JSON"},
		{[]exchange{on(200, asJSON(`{"items":[{"na`)), on(200, asJSON(``))}, share.ErrCut, "was cut short; gave up after 2 attempts"},
		{[]exchange{on(503, "Retry-After: 3600\n\n")}, share.ErrUnavailable, "it asks to wait 1h0m0s"},
		{[]exchange{endless, endless}, share.ErrAnswer, "never end"},
	} {
		_, err := newMock(t, test.script...).client(withToken, share.Options{Attempts: 2}).Shares(t.Context())
		fails(t, err, test.kind, test.want)
	}

	m := newMock(t)
	_, err := m.client(withToken+`,"expirationTime":"2021-11-12T00:12:29.0Z"`, share.Options{}).Shares(t.Context())
	fails(t, err, share.ErrExpired, "expired on 2021-11-12 00:12:29 UTC")
	m.Close()
	_, err = m.client(withToken, share.Options{}).Shares(t.Context())
	fails(t, err, share.ErrUnreachable, "cannot reach the provider at "+m.Listener.Addr().String())
}

func TestSilentServerIsGivenUpOn(t *testing.T) {
	m := &mock{t: t, Server: httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/shares" {
			_ = http.NewResponseController(w).Flush()
		}
		<-r.Context().Done()
	}))}
	defer m.Close()
	client := m.client(withToken, share.Options{Timeout: time.Second, Attempts: 1})
	_, err := client.Shares(t.Context())
	fails(t, err, share.ErrCut, "nothing more came for 1s")
	_, err = client.Schemas(t.Context(), "s")
	fails(t, err, share.ErrUnreachable, "did not answer within 1s")
}

func TestRetryAfterIsHeeded(t *testing.T) {
	for _, header := range []string{"100", time.Now().Add(100 * time.Second).UTC().Format(http.TimeFormat)} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		// A second request would fail the mock.
		_, err := newMock(t, on(429, "Retry-After: "+header+"\n\n")).client(withToken, share.Options{}).Shares(ctx)
		if cancel(); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v", header, err)
		}
	}
}

func basic(pair string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(pair)) }

func TestBasicCredentials(t *testing.T) {
	m := newMock(t, on(401, "A: b\n\nno "+basic("ann:"+secret), basic("ann:"+secret)))
	_, err := m.client(`"shareCredentialsVersion":2,"type":"basic","username":"ann","password":"`+secret+`"`, share.Options{}).Shares(t.Context())
	fails(t, err, share.ErrRefused, "no Basic [secret]")
}

func TestAccessTokenIsRenewedWhenOldOrRefused(t *testing.T) {
	grant := func(token, life string) exchange {
		return on(200, asJSON(`{"access_token":"`+token+`","expires_in":`+life+`}`), "POST /token", basic("id:"+secret), "grant_type=client_credentials&scope=a+b")
	}
	use := func(status int, token string) exchange {
		return on(status, asJSON(`{"message":"`+token+`"}`), "Bearer "+token+"]", "!Basic")
	}
	m := newMock(t,
		grant("brief", "0.000000002"), use(200, "brief"),
		grant("long", `"3600"`), use(200, "long"),
		use(200, "long"),
		use(401, "long"), grant("next", "3600"), use(200, "next"),
		use(401, "next"), grant("s3cr3t-last", "3600"), use(401, "s3cr3t-last"),
		use(401, "s3cr3t-last"), on(400, asJSON(`{"error":"invalid_client","error_description":"wrong `+secret+`"}`)),
	)
	client := m.client(`"shareCredentialsVersion":2,"type":"oauth_client_credentials","tokenEndpoint":"HERE/token","clientId":"id","clientSecret":"`+secret+`","scope":"a b"`, share.Options{})
	for range 4 {
		names, err := client.Shares(t.Context())
		equal(t, names, err, "[]")
		time.Sleep(time.Millisecond)
	}
	_, err := client.Shares(t.Context())
	fails(t, err, share.ErrRefused, "refused the profile's credentials")
	_, err = client.Shares(t.Context())
	fails(t, err, share.ErrRefused, "refused the profile's client credentials (HTTP 400: wrong [secret])")
}
