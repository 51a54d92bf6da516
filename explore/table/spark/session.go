//go:build !js

package spark

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"math"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/apache/spark-connect-go/spark/sparkerrors"
	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

const (
	// connectPatience allows for a cluster that has yet to load its classes.
	connectPatience = 60 * time.Second
	// partingPatience is for the calls that interrupt a query and end a session.
	partingPatience = 5 * time.Second
)

// settings make a session read our dialect, and scan files in the same order each time.
var settings = [][2]string{
	{"spark.sql.ansi.enabled", "true"},
	{"spark.sql.ansi.doubleQuotedIdentifiers", "true"},
	{"spark.sql.session.timeZone", "UTC"},
	{"spark.sql.caseSensitive", "false"},
	{"spark.sql.timestampType", "TIMESTAMP_LTZ"},
	{"spark.sql.orderByOrdinal", "true"},
	{"spark.sql.groupByOrdinal", "true"},
	{"spark.sql.parser.escapedStringLiterals", "false"},
	{"spark.sql.parser.quotedRegexColumnNames", "false"},
	// Delta's parser loses the values that Spark 4.1 and later would bind while parsing. This binds them afterwards.
	{"spark.sql.legacy.parameterSubstitution.constantsOnly", "true"},
	// Otherwise ${env:NAME} in a quoted name would be replaced.
	{"spark.sql.variable.substitute", "false"},
	// By default, files are cut by the number of executors, and Delta picks others for each LIMIT.
	{"spark.sql.files.minPartitionNum", "8"},
	{"spark.databricks.delta.stats.limitPushdown.enabled", "false"},
}

// session is one of Spark's, with a connection of its own, so that a new one never waits out an old one's back-off.
type session struct {
	address    *address
	connection *grpc.ClientConn
	id         string
	// serverSide is Spark's own id for it. Without it, a restarted Spark would quietly make a session that lacks our settings.
	serverSide string
	users      sync.WaitGroup
}

func openSession(ctx context.Context, a *address, id string, options Options) (*session, error) {
	connection, err := grpc.NewClient("passthrough:///"+net.JoinHostPort(a.host, a.port), grpc.WithTransportCredentials(a.transport(options.TLS)),
		grpc.WithDisableRetry(), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return nil, err
	}
	s := &session{address: a, connection: connection, id: cmp.Or(id, uuid.NewString())}
	if s.serverSide, err = s.configure(ctx); err != nil {
		_ = connection.Close()
		return nil, err
	}
	return s, nil
}

// configure also shows whether the session is still there.
func (s *session) configure(ctx context.Context) (serverSide string, err error) {
	ctx, cancel := context.WithTimeout(ctx, connectPatience)
	defer cancel()
	var pairs []fields
	for _, setting := range settings {
		pairs = append(pairs, fields{"key": setting[0], "value": setting[1]})
	}
	response, err := s.call(ctx, "Config", fields{"operation": fields{"set": fields{"pairs": pairs}}})
	if err != nil {
		return "", err
	}
	return fieldAt(response, "server_side_session_id").String(), nil
}

func (s *session) request(method string, content fields) (proto.Message, error) {
	all := fields{"session_id": s.id, "user_context": fields{"user_id": s.address.user}, "client_type": s.address.agent}
	if s.serverSide != "" && method != "ReleaseSession" {
		all["client_observed_server_side_session_id"] = s.serverSide
	}
	maps.Copy(all, content)
	return newMessage(method+"Request", all)
}

func (s *session) call(ctx context.Context, method string, content fields) (proto.Message, error) {
	request, err := s.request(method, content)
	if err != nil {
		return nil, err
	}
	response, err := newMessage(method+"Response", nil)
	if err != nil {
		return nil, err
	}
	return response, s.connection.Invoke(metadata.NewOutgoingContext(ctx, s.address.headers), service+method, request, response)
}

// execute sends a plan once, and hands emit each Arrow stream of the answer. If it is left early, it interrupts the job.
func (s *session) execute(ctx context.Context, plan fields, emit func([]byte) error) (err error) {
	operation := uuid.NewString()
	request, err := s.request("ExecutePlan", fields{"operation_id": operation, "plan": plan})
	if err != nil {
		return err
	}
	streaming, stop := context.WithCancel(metadata.NewOutgoingContext(ctx, s.address.headers))
	defer stop()
	stream, err := s.connection.NewStream(streaming, &grpc.StreamDesc{ServerStreams: true}, service+"ExecutePlan")
	if err != nil {
		return notSent{err}
	}
	// If these fail, receiving says why.
	_, _ = stream.SendMsg(request), stream.CloseSend()
	for {
		response, err := newMessage("ExecutePlanResponse", nil)
		if err != nil {
			return err
		}
		if err = stream.RecvMsg(response); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && ctx.Err() == nil {
			return s.withCause(ctx, err)
		} else if data := rowsIn(response); err == nil && len(data) > 0 {
			err = emit(data)
		}
		if err != nil {
			s.part("Interrupt", fields{"interrupt_type": "INTERRUPT_TYPE_OPERATION_ID", "operation_id": operation})
			return err
		}
	}
}

// withCause asks for the innermost cause of a failure whose own message says only that another thread failed.
func (s *session) withCause(ctx context.Context, err error) error {
	failure := sparkerrors.FromRPCError(err)
	if failure.ErrorId == "" || !strings.Contains(failure.Message, "awaitResult") {
		return err
	}
	details, unanswered := s.call(ctx, "FetchErrorDetails", fields{"error_id": failure.ErrorId})
	if unanswered != nil {
		return err
	}
	// Each error is followed by its cause.
	chain := fieldAt(details, "errors").List()
	for i := chain.Len() - 1; i >= 0; i-- {
		if message := fieldAt(chain.Get(i).Message().Interface(), "message").String(); message != "" {
			return status.Error(failure.Code, message)
		}
	}
	return err
}

// notSent is the failure of a plan that Spark cannot have seen.
type notSent struct{ error }

func (e notSent) Unwrap() error { return e.error }

// part makes a call that nobody waits for the outcome of. If it fails, Spark gives up the query or the session in its own time.
func (s *session) part(method string, content fields) {
	ctx, cancel := context.WithTimeout(context.Background(), partingPatience)
	defer cancel()
	_, _ = s.call(ctx, method, content)
}

// close waits for the calls under way. A session that the user named is theirs to end.
func (s *session) close() {
	s.users.Wait()
	if s.id != s.address.session {
		s.part("ReleaseSession", nil)
	}
	_ = s.connection.Close()
}
