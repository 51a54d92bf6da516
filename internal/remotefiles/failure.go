package remotefiles

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"time"

	"lakeglass/internal/outbound"
)

// ErrChanged keeps ranges of two versions from being mixed.
var ErrChanged = errors.New("the file changed on its server after it was opened; open it again")

// StatusError is a server's refusal. Of its words only the Code is kept, since servers quote signatures and keys.
type StatusError struct {
	Host   string
	Status int
	Code   string
	// Advice is what to check if access was refused.
	Advice string
}

func (e *StatusError) Error() string {
	detail := fmt.Sprintf("(HTTP %d)", e.Status)
	if e.Code != "" {
		detail = fmt.Sprintf("(HTTP %d: %s)", e.Status, e.Code)
	}
	switch {
	case e.Is(fs.ErrNotExist):
		return fmt.Sprintf("%s has no such file %s", e.Host, detail)
	case e.Is(fs.ErrPermission):
		return fmt.Sprintf("%s refused access %s; %s", e.Host, detail, e.Advice)
	case e.Status >= http.StatusInternalServerError:
		return fmt.Sprintf("%s failed %s", e.Host, detail)
	}
	return fmt.Sprintf("%s rejected the request %s", e.Host, detail)
}

func (e *StatusError) Is(target error) bool {
	return target == fs.ErrNotExist && (e.Status == http.StatusNotFound || e.Status == http.StatusGone) ||
		target == fs.ErrPermission && (e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden)
}

// isPastEnd reports whether a range was refused because the file is shorter.
func isPastEnd(err error) bool {
	refusal, ok := errors.AsType[*StatusError](err)
	return ok && refusal.Status == http.StatusRequestedRangeNotSatisfiable
}

// passing is a failure that another attempt may not meet.
type passing struct {
	error
	wait time.Duration
}

func (p passing) Unwrap() error { return p.error }

// unreachable words the error of a request that got no answer.
func unreachable(host string, err error) error {
	mayPass, cause := outbound.Cause(err)
	if err = fmt.Errorf("cannot reach %s: %s", host, cause.Error()); mayPass {
		return passing{error: err}
	}
	return err
}

// Cut words a failure to read a body.
func Cut(host string, err error) error {
	if err == nil {
		return nil
	}
	return passing{error: fmt.Errorf("the answer of %s was cut short", host)}
}
