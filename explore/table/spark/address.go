//go:build !js

package spark

import (
	"cmp"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
)

const defaultPort = "15002"

// address is a connection string, taken apart. Apache's own parser is not used: it ignores use_ssl,
// drops a token that ends in "=", and repeats the whole string in its errors.
type address struct {
	host, port           string
	encrypted            bool
	user, agent, session string
	headers              metadata.MD
	// secrets are the values that no message may repeat.
	secrets []string
}

var (
	hostShape   = regexp.MustCompile(`^(?:([\w.-]+)|\[([\da-fA-F:.]+)\])(?::(\d+))?$`)
	headerName  = regexp.MustCompile(`^[a-z0-9_.-]+$`)
	headerValue = regexp.MustCompile(`^[ -~]+$`)
)

// parseAddress never quotes the text in an error.
func parseAddress(text string) (*address, error) {
	rest, ok := strings.CutPrefix(strings.TrimSpace(text), "sc://")
	authority, parameters, _ := strings.Cut(rest, "/")
	parts := hostShape.FindStringSubmatch(authority)
	if !ok || parts == nil || parameters != "" && parameters[0] != ';' {
		return nil, errors.New("expected sc://HOST:PORT, or sc://HOST:PORT/;NAME=VALUE;NAME=VALUE")
	}
	a := &address{host: parts[1] + parts[2], port: cmp.Or(parts[3], defaultPort), headers: metadata.MD{}}
	if port, err := strconv.ParseUint(a.port, 10, 16); err != nil || port == 0 {
		return nil, errors.New("the port must be a number from 1 to 65535")
	}
	values := map[string]string{}
	for parameter := range strings.SplitSeq(parameters, ";") {
		name, value, _ := strings.Cut(parameter, "=")
		value, err := url.PathUnescape(value)
		if name = strings.ToLower(name); parameter == "" {
			continue
		} else if err != nil || !headerName.MatchString(name) || !headerValue.MatchString(value) {
			return nil, errors.New("each parameter must be NAME=VALUE, in ASCII, with %25 for a percent sign")
		}
		values[name] = value
	}
	return a, a.apply(values)
}

func (a *address) apply(values map[string]string) error {
	take := func(name string) string {
		defer delete(values, name)
		return values[name]
	}
	token, ssl := take("token"), strings.ToLower(take("use_ssl"))
	a.user, a.agent, a.session = cmp.Or(take("user_id"), os.Getenv("USER"), "lakeglass"), cmp.Or(take("user_agent"), "lakeglass"), take("session_id")
	take("grpc_max_message_size")
	loopback := strings.EqualFold(a.host, "localhost") || net.ParseIP(a.host).IsLoopback()
	switch {
	case ssl != "" && ssl != "true" && ssl != "false":
		return errors.New("use_ssl must be true or false")
	case ssl == "false" && token != "" && !loopback:
		return errors.New("a token goes to another computer only over TLS; remove use_ssl=false")
	case a.session != "" && uuid.Validate(a.session) != nil:
		return errors.New("session_id must be a UUID")
	}
	a.encrypted = ssl == "true" || token != "" && !loopback
	for name, value := range values {
		a.headers.Set(name, value)
		// A short value, such as "true", is no secret, and hiding it would garble messages.
		if len(value) >= 8 {
			a.secrets = append(a.secrets, value)
		}
	}
	if token != "" {
		a.headers.Set("authorization", "Bearer "+token)
		a.secrets = append(a.secrets, token)
	}
	return nil
}

func (a *address) transport(config *tls.Config) credentials.TransportCredentials {
	if a.encrypted {
		return credentials.NewTLS(config)
	}
	return insecure.NewCredentials()
}
