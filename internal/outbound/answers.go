package outbound

import (
	"crypto/tls"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Cause strips the URL and the address from a request's error, and says whether another attempt may succeed.
func Cause(err error) (passing bool, cause error) {
	if outer, ok := errors.AsType[*url.Error](err); ok {
		err = outer.Err
	}
	if outer, ok := errors.AsType[*net.OpError](err); ok {
		err = outer.Err
	}
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	lasting := untrusted || isLookup && lookup.IsNotFound || errors.Is(err, fs.ErrPermission) || errors.Is(err, http.ErrSchemeMismatch)
	return !lasting, err
}

// RetryAfter is 0 if the answer does not say.
func RetryAfter(response *http.Response) time.Duration {
	header := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if when, err := http.ParseTime(header); err == nil {
		return time.Until(when)
	}
	return 0
}

// ByteRange is the Range header for some bytes from an offset.
func ByteRange(offset int64, length int) string {
	return "bytes=" + strconv.FormatInt(offset, 10) + "-" + strconv.FormatInt(offset+int64(length)-1, 10)
}

// ContentRange gives -1 for what "bytes 0-9/100" lacks.
func ContentRange(response *http.Response) (first, last, size int64) {
	number := func(text string) int64 {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return n
		}
		return -1
	}
	start, rest, _ := strings.Cut(strings.TrimPrefix(response.Header.Get("Content-Range"), "bytes "), "-")
	end, total, _ := strings.Cut(rest, "/")
	return number(start), number(end), number(total)
}

var storageCode = regexp.MustCompile(`<Code>([A-Za-z]{1,60})</Code>`)

// ErrorCode is all that may be repeated of an object store's refusal, since the rest quotes the signature.
func ErrorCode(response *http.Response) string {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 4096))
	if match := storageCode.FindSubmatch(body); match != nil {
		return string(match[1])
	}
	return ""
}
