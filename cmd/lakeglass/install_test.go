package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestVersionNamesTheBuild(t *testing.T) {
	got := lakeglass(t.Context(), "--version")
	if got.status != exitDone || !regexp.MustCompile(`^lakeglass \S+ go1\.\S+ \w+/\w+\n$`).MatchString(got.stdout) {
		t.Errorf("got %+v", got)
	}
}

func TestAFlagOverridesItsVariable(t *testing.T) {
	t.Setenv("LAKEGLASS_MEMORY", "plenty")
	if got := lakeglass(t.Context(), "query", "SELECT 1"); got.status != exitWrongCall || !strings.Contains(got.stderr, "LAKEGLASS_MEMORY: expected") {
		t.Errorf("with a bad variable: got %+v", got)
	}
	if got := lakeglass(t.Context(), "query", "--memory", "64MiB", "--format", "csv", "SELECT 1 AS n"); got.stdout != "n\n1\n" {
		t.Errorf("with the flag too: got %+v", got)
	}
}

func TestAVariableCannotChooseTheFormat(t *testing.T) {
	t.Setenv("LAKEGLASS_FORMAT", "jsonl")
	if got := lakeglass(t.Context(), "query", "SELECT 1 AS n"); !strings.HasSuffix(got.stdout, "(1 row)\n") {
		t.Errorf("got %+v", got)
	}
}

func TestEverySettingIsAFlagAndInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/cli.md")
	if err != nil {
		t.Fatal(err)
	}
	defined := map[string]bool{}
	for _, f := range append(flagsOf("serve"), flagsOf("query")...) {
		defined[f.Name] = true
	}
	for _, name := range settings {
		if !defined[name] || !strings.Contains(string(manual), "`"+variableFor(name)+"`") {
			t.Errorf("--%s is no flag, or the manual lacks %s", name, variableFor(name))
		}
	}
}

func TestBashCompletesCommandsAndTheirFlags(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("there is no bash")
	}
	script := lakeglass(t.Context(), "completion", "bash").stdout
	for typed, want := range map[string]string{
		"qu":                  "query",
		"serve a.csv --tls":   "--tls-cert --tls-key",
		"history --tls":       "",
		"query --table order": "",
	} {
		const press = `COMP_WORDS=(lakeglass "$@"); COMP_CWORD=$#; _lakeglass; printf %s "${COMPREPLY[*]}"`
		got, err := exec.CommandContext(t.Context(), "bash", append([]string{"-c", script + press, "bash"}, strings.Fields(typed)...)...).CombinedOutput()
		if err != nil || string(got) != want {
			t.Errorf("%q: got %q and %v, want %q", typed, got, err, want)
		}
	}
}
