//go:build unix

package server

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"lakeglass/share"
)

const childVariable = "LAKEGLASS_TEST_CHILD"

// childSettings describe a server in a process of its own, which keeps all that it writes in State.
type childSettings struct {
	State, Profile, Table string
	// Full fails each write after a file's first bytes, as a full disk does.
	Full bool
	// Restless has the profile written over and over, which is otherwise too brief to be hit.
	Restless bool
}

func TestMain(m *testing.M) {
	var settings childSettings
	if json.Unmarshal([]byte(os.Getenv(childVariable)), &settings) == nil {
		fmt.Println(settings.serve())
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func (s childSettings) written() string { return filepath.Join(s.State, "orders.share") }

func (s childSettings) serve() error {
	if s.Full {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 20, Max: 20}); err != nil {
			return err
		}
	}
	// The cache is smaller than what is read, so it never stops writing and evicting.
	cache, _ := share.OpenCache(filepath.Join(s.State, "cache"), share.CacheOptions{Size: 400 << 10})
	server, err := Listen(Options{
		Addr: "127.0.0.1:0", AccessKey: testKey, PublicURL: "https://lake.example.com", StateDir: s.State, Sharing: share.Options{Cache: cache},
		Profiles: []string{s.Profile}, Provide: []ProvidedTable{{"own", s.Table}}, WriteProfile: s.written(),
	})
	if err != nil {
		return err
	}
	go func() {
		for i := 0; s.Restless; i++ {
			_ = server.app.provided.writeProfile(s.written(), fmt.Sprintf("https://lake%d.example.com", i))
		}
	}()
	fmt.Println(server.url)
	// It ends with its parent.
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	return server.http.Serve(server.listener)
}

type child struct {
	t       *testing.T
	process *exec.Cmd
	// said is the server's URL, or why it did not start.
	said string
}

func startChild(t *testing.T, settings childSettings) *child {
	text, _ := json.Marshal(settings)
	c := &child{t: t, process: exec.Command(os.Args[0])}
	c.process.Env, c.process.Stderr = append(os.Environ(), childVariable+"="+string(text), "GORACE=halt_on_error=1"), os.Stderr
	_, inErr := c.process.StdinPipe()
	output, outErr := c.process.StdoutPipe()
	if err := errors.Join(inErr, outErr, c.process.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.kill)
	line, _ := bufio.NewReader(output).ReadString('\n')
	c.said = strings.TrimSpace(line)
	return c
}

func (c *child) kill() {
	_ = c.process.Process.Signal(syscall.SIGKILL)
	_ = c.process.Wait()
}

// send gives the status 0 unless a whole answer came.
func (c *child) send(line, body string, headers ...string) (int, []byte) {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequest(method, c.said+path, strings.NewReader(body))
	if err != nil {
		c.t.Errorf("the server said %q", c.said)
		return 0, nil
	}
	request.Header = newRequest(line, "", append(headers, "Authorization", "Bearer "+testKey)...).Header
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, nil
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, nil
	}
	return response.StatusCode, answer
}

// sharedFile is the address of the only file of the first profile's table.
func (c *child) sharedFile() string {
	var list struct{ Tables []struct{ URL string } }
	if _, answer := c.send("GET "+sharesRoute+"/1/tables", ""); json.Unmarshal(answer, &list) != nil {
		c.t.Fatalf("the server said %q, and listed %s", c.said, answer)
	}
	_, answer := c.send("GET "+list.Tables[0].URL+"?ask=at+v0", "")
	return list.Tables[0].URL + string(firstPath.FindSubmatch(answer)[1])
}

// reads fails the test for any answer but the right bytes, and is false if none came.
func (c *child) reads(file string, content []byte, start, end int) bool {
	status, got := c.send("GET "+file, "", "Range", fmt.Sprintf("bytes=%d-%d", start, end-1))
	if status != 0 && !bytes.Equal(got, content[start:end]) {
		c.t.Errorf("bytes %d to %d are wrong: %d %.80q", start, end, status, got)
	}
	return status != 0
}

const linkRequest = `{"profile":"1","table":"local.default.orders","hours":1}`

func filesBelow(folder string) (paths []string) {
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// workUntilKilled reads, makes links and revokes them, all at once. It notes whether each link that it was told of should open.
func (c *child) workUntilKilled(content []byte, opens map[string]bool) {
	const stepsEach = 12
	var workers, warm sync.WaitGroup
	var killed atomic.Bool
	work := func(step func() bool) {
		warm.Add(1)
		workers.Go(func() {
			warmed := sync.OnceFunc(warm.Done)
			defer warmed()
			for steps := 1; step(); steps++ {
				if steps == stepsEach {
					warmed()
				}
			}
			if !killed.Load() {
				c.t.Error("a request failed before the server was killed")
			}
		})
	}
	file := c.sharedFile()
	for range 3 {
		work(func() bool {
			start := rand.N(len(content) - 1)
			return c.reads(file, content, start, min(start+1+rand.N(100_000), len(content)))
		})
	}
	work(func() bool {
		var link struct{ ID, URL string }
		if _, answer := c.send("POST "+linksRoute, linkRequest); json.Unmarshal(answer, &link) != nil {
			return false
		}
		_, token, _ := strings.Cut(link.URL, "=")
		if len(opens)%2 == 0 {
			opens[token] = true
		} else if status, _ := c.send("DELETE "+linksRoute+"/"+link.ID, ""); status == http.StatusNoContent {
			opens[token] = false
		} else {
			return false
		}
		return true
	})
	warm.Wait()
	killed.Store(true)
	c.kill()
	workers.Wait()
}

func TestKilledServerLeavesSoundState(t *testing.T) {
	p, content := largeFile(t)
	settings := childSettings{State: t.TempDir(), Profile: p.Profile, Table: twoVersions(t).Dir, Restless: true}
	links, opens, tokens := filepath.Join(settings.State, "guest-links"), map[string]bool{}, map[string]bool{}
	for range 3 {
		startChild(t, settings).workUntilKilled(content, opens)
		token, err := tokenIn(settings.written())
		if _, loadErr := share.LoadProfile(settings.written()); err != nil || loadErr != nil {
			t.Fatal(err, loadErr)
		}
		tokens[token] = true
		for _, path := range filesBelow(links) {
			if text, _ := os.ReadFile(path); filepath.Ext(path) == ".json" && !json.Valid(text) {
				t.Errorf("a link is stored as %q", text)
			}
		}
	}

	// A power cut could also tear what was renamed but never synced, and a kill leaves a draft only now and then.
	for i, path := range filesBelow(filepath.Join(settings.State, "cache")) {
		if info, err := os.Stat(path); err == nil && i%2 == 0 {
			_ = os.Truncate(path, info.Size()/2)
		}
	}
	if err := os.WriteFile(filepath.Join(links, ".lakeglass-draft"), []byte(`{"format":`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, path := range filesBelow(links) {
		_ = os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour))
	}

	settings.Restless = false
	c := startChild(t, settings)
	if !c.reads(c.sharedFile(), content, 0, len(content)) || len(tokens) != 1 {
		t.Errorf("no answer came, or the profile had %d tokens", len(tokens))
	}
	for token, want := range opens {
		if status, answer := c.send("POST "+arrivalRoute, token); status != map[bool]int{true: http.StatusOK, false: http.StatusForbidden}[want] {
			t.Errorf("a link that should open (%t) gave %d %s", want, status, answer)
		}
	}
	c.send("GET "+linksRoute, "")
	for _, path := range filesBelow(links) {
		if filepath.Ext(path) != ".json" {
			t.Errorf("%s was left", filepath.Base(path))
		}
	}
}

func TestFullDiskLeavesNoPartialFile(t *testing.T) {
	p, content := largeFile(t)
	settings := childSettings{State: t.TempDir(), Profile: p.Profile, Table: twoVersions(t).Dir, Full: true}
	if said := startChild(t, settings).said; !strings.Contains(said, "orders.share: the profile cannot be saved: file too large") || len(filesBelow(settings.State)) > 0 {
		t.Fatalf("the server said %q, and left %q", said, filesBelow(settings.State))
	}

	settings.Full = false
	c := startChild(t, settings)
	_, made := c.send("POST "+linksRoute, linkRequest)
	var link struct{ ID, URL string }
	if err := json.Unmarshal(made, &link); err != nil {
		t.Fatalf("the server said %q, and then %s", c.said, made)
	}
	c.kill()

	settings.Full = true
	c = startChild(t, settings)
	if file := c.sharedFile(); !c.reads(file, content, 100, 100_000) || !c.reads(file, content, 0, len(content)) {
		t.Error("no answer came")
	}
	if status, answer := c.send("POST "+linksRoute, linkRequest); status == http.StatusOK || !bytes.Contains(answer, []byte("cannot be saved")) {
		t.Errorf("got %d %s", status, answer)
	}
	_, token, _ := strings.Cut(link.URL, "=")
	opened, _ := c.send("POST "+arrivalRoute, token)
	revoked, _ := c.send("DELETE "+linksRoute+"/"+link.ID, "")
	if _, err := share.LoadProfile(settings.written()); err != nil || opened != http.StatusOK || revoked != http.StatusNoContent || len(filesBelow(settings.State)) != 1 {
		t.Errorf("the earlier link gave %d and %d, the profile %v, and the files are %q", opened, revoked, err, filesBelow(settings.State))
	}
}
