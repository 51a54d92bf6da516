package share

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"lakeglass/internal/turn"
)

// An access token is renewed when this much of its life is left, or half of a shorter one.
const renewalMargin = 10 * time.Minute

// accessToken is what OAuth client credentials were last exchanged for.
type accessToken struct {
	// turn is held during an exchange.
	turn turn.Lock

	mutex             sync.Mutex
	current, previous string
	// renewAt is zero for a token that is used until it is refused.
	renewAt time.Time
	refused bool
}

func basic(user, password string) string {
	return base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
}

func (c *Client) secrets() []string {
	f := c.profile.fields()
	c.access.mutex.Lock()
	defer c.access.mutex.Unlock()
	secrets := []string{f.BearerToken, c.access.current, c.access.previous}
	if f.Password != "" {
		secrets = append(secrets, basic(f.Username, f.Password), f.Password)
	}
	if f.ClientSecret != "" {
		secrets = append(secrets, basic(f.ClientID, f.ClientSecret), f.ClientSecret)
	}
	return secrets
}

func (c *Client) checkExpiry() error {
	if expires := c.profile.expires; !expires.IsZero() && time.Now().After(expires) {
		return fail(ErrExpired, "the profile's token expired on %s UTC; ask the provider for a new profile", expires.Format(time.DateTime))
	}
	return nil
}

// authorization returns the header that the endpoint, and nothing else, is sent.
func (c *Client) authorization(ctx context.Context) (string, error) {
	switch f := c.profile.fields(); f.Type {
	case basicType:
		return "Basic " + basic(f.Username, f.Password), nil
	case bearerType:
		return "Bearer " + f.BearerToken, c.checkExpiry()
	}
	if err := c.access.turn.Take(ctx); err != nil {
		return "", err
	}
	defer c.access.turn.Give()
	if token := c.access.usable(); token != "" {
		return "Bearer " + token, nil
	}
	token, life, err := c.exchange(ctx)
	if err == nil {
		c.access.set(token, life)
	}
	return "Bearer " + token, err
}

func (a *accessToken) usable() string {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.refused || !a.renewAt.IsZero() && time.Now().After(a.renewAt) {
		return ""
	}
	return a.current
}

func (a *accessToken) set(token string, life time.Duration) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.current, a.previous, a.renewAt, a.refused = token, a.current, time.Time{}, false
	if life > 0 {
		a.renewAt = time.Now().Add(life - min(renewalMargin, life/2))
	}
}

// discard has a token replaced, unless that has happened since it was sent.
func (a *accessToken) discard(authorization string) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.refused = a.refused || authorization == "Bearer "+a.current
}

// exchange sends the id and secret unescaped, as the official clients do and x/oauth2 does not.
func (c *Client) exchange(ctx context.Context) (token string, life time.Duration, err error) {
	f, form := c.profile.fields(), url.Values{"grant_type": {"client_credentials"}}
	if f.Scope != "" {
		form.Set("scope", f.Scope)
	}
	request, err := http.NewRequest(http.MethodPost, f.TokenEndpoint, strings.NewReader(form.Encode()))
	if err != nil {
		return "", 0, fail(ErrProfile, "the profile's tokenEndpoint is malformed")
	}
	request.Header.Set("Authorization", "Basic "+basic(f.ClientID, f.ClientSecret))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Accept", "application/json")
	var grant struct {
		Token   string      `json:"access_token"`
		Seconds json.Number `json:"expires_in"`
	}
	who := "the token endpoint at " + request.URL.Host
	err = c.send(ctx, c.api, who, request, func(response *http.Response) error {
		if response.StatusCode != http.StatusOK {
			refusal := c.refusal(who, response)
			if !refusal.passing && !errors.Is(refusal, ErrAnswer) {
				refusal = fail(ErrRefused, "%s refused the profile's client credentials %s", who, refusal.detail)
			}
			return refusal
		}
		body, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
		if err == nil && (json.Unmarshal(body, &grant) != nil || grant.Token == "") {
			return fail(ErrAnswer, "%s sent no access_token", who)
		}
		return err
	})
	seconds, _ := grant.Seconds.Float64()
	return grant.Token, time.Duration(min(seconds, 1e9) * float64(time.Second)), err
}
