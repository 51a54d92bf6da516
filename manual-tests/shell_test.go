//go:build unix

package manual_test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"lakeglass/internal/manual"
)

var (
	// A developer's command would build or test the project again. TestDevelopersCommandsNameWhatExists has those.
	developers = regexp.MustCompile(`^(alias|task|go|python|git clone) `)
	// These run until they are stopped.
	lasting    = regexp.MustCompile(`lakeglass serve\b|--follow`)
	assignment = regexp.MustCompile(`^(\w+=\S* )*`)
)

// commands splits a block at the ends of lines, except after a backslash and within a here-document.
func commands(block string) (all []string) {
	var command string
	for line := range strings.Lines(block + "\n") {
		command += line
		if strings.HasSuffix(line, "\\\n") || strings.Contains(command, "<<EOF") && line != "EOF\n" {
			continue
		}
		if command = strings.TrimSpace(command); command != "" && !strings.HasPrefix(command, "#") {
			all = append(all, command)
		}
		command = ""
	}
	return all
}

// inShell runs a command with bash and returns its standard output. A lasting one is stopped once it has printed a line.
func (w *world) inShell(t *testing.T, dir, command string) string {
	t.Helper()
	script, lasts := w.localise(t, command), lasting.MatchString(command)
	if lasts {
		script = assignment.ReplaceAllString(script, "${0}exec ")
	}
	if strings.Contains(command, "completion zsh") {
		script = "lakeglass completion zsh" // bash cannot source it.
	}
	check(t, os.MkdirAll(filepath.Join(dir, ".config/fish/completions"), 0o777))
	shell := exec.CommandContext(t.Context(), "bash", "-e", "-o", "pipefail", "-c", script)
	shell.Dir, shell.Env = dir, append(os.Environ(), "HOME="+dir, "PATH="+programs+string(os.PathListSeparator)+os.Getenv("PATH"))
	var complaints strings.Builder
	shell.Stderr = &complaints
	pipe, err := shell.StdoutPipe()
	check(t, err)
	check(t, shell.Start())
	lines := bufio.NewReader(pipe)
	first, err := lines.ReadString('\n')
	if lasts && err == nil {
		check(t, shell.Process.Signal(syscall.SIGTERM))
	}
	rest, _ := io.ReadAll(lines)
	if err := shell.Wait(); err != nil {
		t.Errorf("%s\n%v: %s", command, err, &complaints)
	}
	return first + string(rest)
}

func TestShellExamplesRun(t *testing.T) {
	w := newWorld(t)
	for _, page := range manual.Pages(t) {
		dir := w.folderFor(t, page.Path)
		for _, example := range page.Examples() {
			if example.Language != "sh" {
				continue
			}
			t.Run(example.Name(), func(t *testing.T) {
				var printed string
				for _, command := range commands(example.Text) {
					if !developers.MatchString(command) {
						printed += w.inShell(t, dir, command)
					}
				}
				if example.Output != "" && printed != example.Output {
					t.Errorf("printed\n%swhere the manual has\n%s", printed, example.Output)
				}
			})
		}
	}
}

func TestExamplesOfTheHelpRun(t *testing.T) {
	w := newWorld(t)
	dir := w.folderFor(t, "")
	helps := []string{lakeglass(t, dir, "--help")}
	usage, _, _ := strings.Cut(helps[0], "Examples:")
	for _, command := range regexp.MustCompile(`(?m)^  lakeglass (\w+)`).FindAllStringSubmatch(usage, -1) {
		helps = append(helps, lakeglass(t, dir, command[1], "--help"))
	}
	for _, help := range helps {
		_, examples, found := strings.Cut(help, "\nExamples:\n")
		if !found {
			t.Errorf("this help has no examples:\n%s", help)
		}
		for _, command := range commands(examples) {
			w.inShell(t, dir, command)
		}
	}
}

func TestDevelopersCommandsNameWhatExists(t *testing.T) {
	tasks := read(t, filepath.Join(project, "Taskfile.yml"))
	task, path := regexp.MustCompile(`^(?:task|go run \S+/task@\S+) ([\w:]+)`), regexp.MustCompile(`(?: \./|^python )(\w[\w./-]*\w)`)
	for _, example := range manual.Examples(t, "sh") {
		for _, command := range commands(example.Text) {
			if !developers.MatchString(command) {
				continue
			}
			if name := task.FindStringSubmatch(command); name != nil && !strings.Contains(tasks, "\n  "+name[1]+":\n") {
				t.Errorf("%s: there is no task %s", example.Name(), name[1])
			}
			if module, ok := strings.CutPrefix(command, "python -m "); ok {
				command = "python " + strings.ReplaceAll(strings.Fields(module)[0], ".", "/") + ".py"
			}
			for _, name := range path.FindAllStringSubmatch(command, -1) {
				if _, err := os.Stat(filepath.Join(project, name[1])); err != nil {
					t.Errorf("%s: %v", example.Name(), err)
				}
			}
		}
	}
}
