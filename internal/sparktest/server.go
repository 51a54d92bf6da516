// Package sparktest is a small Spark Connect server on loopback, which answers with Lakeglass's own engine and can be made to misbehave.
// The contract test in explore/table/spark holds it and a real Spark to the same behaviour.
package sparktest

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/json"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	_ "github.com/apache/spark-connect-go/spark/client/base" // registers the protocol's messages
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"lakeglass/explore"
	"lakeglass/explore/store/disk"
	"lakeglass/internal/connectors"
)

// Token is what the server asks for. Like many, it ends in a sign of equality.
const Token = "secret-SPARK/token=="

// Statement is one that the server was sent.
type Statement struct {
	SQL    string
	Values map[string]any
	// Command says that it came as one, as writes do.
	Command bool
}

// Server has each table as spark_catalog.shop.NAME.
type Server struct {
	// Address is a host and a port, and URL the connection string with the token.
	Address, URL string

	t      testing.TB
	engine *explore.Session

	mutex      sync.Mutex
	sessions   map[string]*session
	running    map[string]context.CancelFunc
	statements []Statement
	interrupts int
	before     func(context.Context, Statement) error
}

type session struct {
	serverSide string
	closed     bool
	settings   map[string]string
}

// Start takes the tables' locations by name. With a certificate it speaks TLS.
func Start(t testing.TB, tables map[string]string, certificate ...tls.Certificate) *Server {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{
		Address: listener.Addr().String(), t: t, engine: explore.NewSession(explore.Options{Workers: 1}, connectors.With(disk.New())...),
		sessions: map[string]*session{}, running: map[string]context.CancelFunc{},
	}
	s.URL = "sc://" + s.Address + "/;token=" + Token
	for name, location := range tables {
		s.Offer("spark_catalog.shop."+name, location)
	}
	options := []grpc.ServerOption{grpc.UnknownServiceHandler(s.serve)}
	if certificate != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(&tls.Config{Certificates: certificate})))
	}
	server := grpc.NewServer(options...)
	go func() { _ = server.Serve(listener) }() // it ends with Stop
	t.Cleanup(s.engine.Close)
	t.Cleanup(server.Stop)
	return s
}

// Offer adds a table under a whole name, such as delta.file:/lake/orders.
func (s *Server) Offer(name, location string) {
	if _, err := s.engine.Open(context.Background(), name, location); err != nil {
		s.t.Fatal(err)
	}
}

func (s *Server) locked(work func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	work()
}

// Before sets what is called with each statement before it is answered. An error is the answer.
// The server changes no table itself, so this is also where a test makes a write's commit.
func (s *Server) Before(hook func(context.Context, Statement) error) {
	s.locked(func() { s.before = hook })
}

// Restart forgets every session, and Expire closes them.
func (s *Server) Restart() { s.locked(func() { clear(s.sessions) }) }

func (s *Server) Expire() {
	s.locked(func() {
		for _, open := range s.sessions {
			open.closed = true
		}
	})
}

// Statements returns those that have come since the last call.
func (s *Server) Statements() (statements []Statement) {
	s.locked(func() { statements, s.statements = s.statements, nil })
	return statements
}

func (s *Server) Interrupts() (n int) {
	s.locked(func() { n = s.interrupts })
	return n
}

type object = map[string]any

// request has the fields of all requests, as protobuf's JSON spells them.
type request struct {
	SessionID, OperationID, ClientObservedServerSideSessionID string

	Operation struct {
		Set struct{ Pairs []struct{ Key, Value string } }
	}
	Plan struct {
		Root    relation
		Command struct{ SQLCommand struct{ Input relation } }
	}
}

type relation struct {
	SQL *struct {
		Query          string
		NamedArguments map[string]struct{ Literal struct{ String *string } }
	}
	WithRelations *struct{ Root relation }
}

func message(name string) proto.Message {
	kind, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName("spark.connect." + name))
	if err != nil {
		panic(err)
	}
	return kind.New().Interface()
}

func (s *Server) serve(_ any, stream grpc.ServerStream) error {
	route, _ := grpc.MethodFromServerStream(stream)
	method := route[strings.LastIndexByte(route, '/')+1:]
	if !slices.Contains(metadata.ValueFromIncomingContext(stream.Context(), "authorization"), "Bearer "+Token) {
		return status.Error(codes.Unauthenticated, "Invalid authentication token")
	}
	received, r := message(method+"Request"), &request{}
	if err := stream.RecvMsg(received); err != nil {
		return err
	} else if err := json.Unmarshal([]byte(protojson.Format(received)), r); err != nil {
		return err
	}
	open, err := s.sessionFor(r)
	if err != nil {
		return err
	}
	reply := func(content object) error {
		content["sessionId"], content["serverSideSessionId"] = r.SessionID, open.serverSide
		text, _ := json.Marshal(content) // it has only maps, strings and bytes
		response := message(method + "Response")
		if err := protojson.Unmarshal(text, response); err != nil {
			return err
		}
		return stream.SendMsg(response)
	}
	if method == "ExecutePlan" {
		return s.execute(stream.Context(), r, open, reply)
	}
	s.locked(func() {
		for _, pair := range r.Operation.Set.Pairs {
			open.settings[pair.Key] = pair.Value
		}
		if cancel := s.running[r.OperationID]; method == "Interrupt" && cancel != nil {
			s.interrupts++
			cancel()
		}
		open.closed = open.closed || method == "ReleaseSession"
	})
	return reply(object{})
}

// sessionFor makes a session for an id that it does not know, as Spark does.
func (s *Server) sessionFor(r *request) (open *session, err error) {
	s.locked(func() {
		if s.sessions[r.SessionID] == nil {
			s.sessions[r.SessionID] = &session{serverSide: rand.Text(), settings: map[string]string{}}
		}
		if open = s.sessions[r.SessionID]; open.closed {
			err = Failure("INVALID_HANDLE.SESSION_CLOSED", "The handle is invalid. Session was closed.")
		} else if observed := r.ClientObservedServerSideSessionID; observed != "" && observed != open.serverSide {
			err = Failure("INVALID_HANDLE.SESSION_CHANGED", "The handle is invalid. The existing Spark server driver instance has restarted.")
		}
	})
	return open, err
}

// Failure is an error in the form that Spark gives one.
func Failure(class, text string) error {
	return status.Errorf(codes.Internal, "[%s] %s SQLSTATE: 42000; line 1 pos 14;\n'Project [*]\n\nJVM stacktrace:\n\tat org.apache.spark.Some.where(Some.scala:1)", class, text)
}
