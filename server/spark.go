package server

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"sync"
	"time"

	"lakeglass/explore/table/spark"
	"lakeglass/internal/sparklink"
	"lakeglass/internal/terminal"
)

const (
	// ticketLife is how long a user may take to confirm a write.
	ticketLife  = 10 * time.Minute
	mostTickets = 1000
)

// sparkRoutes lets the owner's page use the cluster, whose address and token stay here.
type sparkRoutes struct {
	cluster *spark.Cluster
	app     *app

	mutex   sync.Mutex
	tickets map[string]ticket
}

// A ticket is a write that one caller has been asked to confirm. It holds the statement, so that no other can take its place.
type ticket struct {
	write  *spark.Write
	caller *caller
	issued time.Time
}

func newSparkRoutes(a *app, options Options) (*sparkRoutes, error) {
	if options.Spark == "" && options.SparkAllowWrites {
		return nil, wrongOption("--spark-allow-writes needs --spark")
	} else if options.Spark == "" {
		return nil, nil
	}
	cluster, err := spark.New(options.Spark, spark.Options{AllowWrites: options.SparkAllowWrites})
	if err != nil {
		return nil, wrongOption("--spark: %v", err)
	}
	return &sparkRoutes{cluster: cluster, app: a, tickets: map[string]ticket{}}, nil
}

func (s *sparkRoutes) handlers() map[string]ownerHandler {
	return map[string]ownerHandler{
		"POST " + sparkRoute + "/read":            s.read,
		"POST " + sparkRoute + "/location":        s.locate,
		"POST " + sparkRoute + "/writes":          s.prepare,
		"POST " + sparkRoute + "/writes/{ticket}": s.confirm,
	}
}

func (s *sparkRoutes) read(w http.ResponseWriter, r *http.Request, _ *caller) {
	if statement, ok := bodyOf(w, r); ok {
		w.Header().Set("Content-Type", "application/octet-stream")
		sparklink.Of(s.cluster).Serve(r.Context(), string(statement), w)
	}
}

func (s *sparkRoutes) locate(w http.ResponseWriter, r *http.Request, _ *caller) {
	name, ok := bodyOf(w, r)
	if !ok {
		return
	}
	source := ""
	for _, table := range s.app.views.tables {
		if table.Name == string(name) {
			source = table.Location
		}
	}
	location, err := sparklink.Of(s.cluster).Locate(r.Context(), "", source)
	if err != nil {
		http.Error(w, "the server was not given it as a path or an s3 URL", http.StatusUnprocessableEntity)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, location)
}

func (s *sparkRoutes) prepare(w http.ResponseWriter, r *http.Request, c *caller) {
	var asked struct {
		SQL        string
		Parameters map[string]*string
	}
	body, ok := bodyOf(w, r)
	if !ok {
		return
	} else if json.Unmarshal(body, &asked) != nil {
		http.Error(w, `expected JSON with "sql", and "parameters" that are strings or null`, http.StatusBadRequest)
		return
	}
	write, err := s.cluster.PrepareWrite(asked.SQL, asked.Parameters)
	switch {
	case errors.Is(err, spark.ErrReadOnly):
		http.Error(w, err.Error(), http.StatusForbidden)
	case err != nil:
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
	case write == nil:
		w.WriteHeader(http.StatusNoContent)
	default:
		if id := s.issue(ticket{write, c, time.Now()}); id != "" {
			sendJSON(w, map[string]string{"ticket": id, "verb": write.Verb, "table": write.Table, "sql": write.SQL})
		} else {
			http.Error(w, "too many writes are waiting to be confirmed; try again later", http.StatusTooManyRequests)
		}
	}
}

func (s *sparkRoutes) issue(t ticket) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	maps.DeleteFunc(s.tickets, func(_ string, old ticket) bool { return time.Since(old.issued) > ticketLife })
	if len(s.tickets) >= mostTickets {
		return ""
	}
	id := rand.Text()
	s.tickets[id] = t
	return id
}

// redeem returns a write once. A browser may repeat a request whose connection broke.
func (s *sparkRoutes) redeem(id string, c *caller) *spark.Write {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	t := s.tickets[id]
	if t.caller != c || time.Since(t.issued) > ticketLife {
		return nil
	}
	delete(s.tickets, id)
	return t.write
}

func (s *sparkRoutes) confirm(w http.ResponseWriter, r *http.Request, c *caller) {
	if _, ok := bodyOf(w, r); !ok {
		return
	}
	write := s.redeem(r.PathValue("ticket"), c)
	if write == nil {
		http.Error(w, "this confirmation has been used or has expired; see the table's history before you run the statement again", http.StatusGone)
		return
	}
	outcome, err := write.Run(r.Context())
	s.app.log.Info("write on Spark", "verb", write.Verb, "table", terminal.Escape(write.Table), "succeeded", err == nil, "client", clientOf(r))
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	sendJSON(w, struct {
		Table string `json:"table"`
		*spark.Outcome
	}{write.Table, outcome})
}
