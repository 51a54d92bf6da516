//go:build !js

package spark

import (
	"errors"
	"regexp"
	"strings"

	"github.com/apache/spark-connect-go/spark/sparkerrors"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const longestMessage = 400

// isLost reports whether a new session might succeed where one has failed.
func isLost(err error) bool {
	if _, fromSpark := status.FromError(err); err == nil || !fromSpark {
		return false
	}
	failure := sparkerrors.FromRPCError(err)
	return failure.Code == codes.Unavailable || strings.Contains(failure.ErrorClass+failure.Message, "INVALID_HANDLE.SESSION_")
}

// causes put the transport's complaints in a user's words, and leave out the cluster's address.
var causes = [][2]string{
	{"connection refused", "nothing listens at its address"},
	{"no such host", "its host name is unknown"},
	{"certificate", "its TLS certificate is not trusted, or is for another name"},
	{"handshake", "it does not answer in TLS; check use_ssl"},
	{"server preface", "it closed the connection; if it expects TLS, add use_ssl=true"},
	{"timeout", "it does not answer"},
}

// explain turns a call's failure into one short line. Errors that are not from the call stay as they are.
func (a *address) explain(err error) error {
	var carrier interface{ GRPCStatus() *status.Status }
	if !errors.As(err, &carrier) {
		return err
	}
	failure := sparkerrors.FromRPCError(carrier.GRPCStatus().Err())
	switch failure.Code {
	case codes.Unavailable:
		for _, cause := range causes {
			if strings.Contains(failure.Message, cause[0]) {
				return errors.New("the Spark cluster cannot be reached: " + cause[1])
			}
		}
		return errors.New("the Spark cluster cannot be reached: the connection failed or was lost")
	case codes.DeadlineExceeded:
		return errors.New("the Spark cluster cannot be reached: it does not answer")
	case codes.Unauthenticated, codes.PermissionDenied:
		return errors.New("the Spark cluster refused the credentials; check the token in --spark")
	case codes.Unimplemented:
		return errors.New("what answers at the address of --spark is not Spark Connect")
	}
	message := failure.Message
	for _, secret := range a.secrets {
		message = strings.ReplaceAll(message, secret, "…")
	}
	return errors.New("Spark: " + shorten(message))
}

var (
	// A failed task is reported with its retries, and then with the exception that ended it.
	taskPreamble = regexp.MustCompile(`^Job aborted due to stage failure: .*?executor [^)]*\): `)
	javaClass    = regexp.MustCompile(`^(?:[a-z]\w*\.)+[A-Z][\w$]*: `)
	// What follows these is a place in the text that was sent, a plan, or a trace.
	appendix = regexp.MustCompile(`\.? SQLSTATE: |; line \d+ pos \d+|\(line \d+, pos \d+\)|\r|\n|\tat |JVM stacktrace| If necessary set "?spark\.`)
)

func shorten(message string) string {
	message = javaClass.ReplaceAllString(taskPreamble.ReplaceAllString(strings.TrimSpace(message), ""), "")
	if at := appendix.FindStringIndex(message); at != nil {
		message = message[:at[0]]
	}
	if letters := []rune(message); len(letters) > longestMessage {
		return string(letters[:longestMessage]) + "…"
	} else if message == "" {
		return "the statement failed, and no cause was given"
	}
	return strings.TrimRight(message, ". ")
}
