package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

const completionUsage = `Usage: lakeglass completion SHELL

Prints a script that completes commands and flags in bash, zsh or fish.

Examples:
  source <(lakeglass completion bash)         # in ~/.bashrc
  source <(lakeglass completion zsh)          # in ~/.zshrc, after compinit
  lakeglass completion fish > ~/.config/fish/completions/lakeglass.fish
`

// It lists the commands, so it cannot be in their initial value.
func init() { commands["completion"] = command{completionUsage, defineCompletion} }

func defineCompletion(*flag.FlagSet) action {
	return func(_ context.Context, arguments []string, stdout, _ io.Writer) error {
		var script string
		switch strings.Join(arguments, " ") {
		case "bash":
			script = bashCompletion()
		case "zsh":
			script = "autoload -U +X bashcompinit && bashcompinit\n" + bashCompletion()
		case "fish":
			script = fishCompletion()
		default:
			return wrongCall("expected bash, zsh or fish")
		}
		_, err := io.WriteString(stdout, script)
		return err
	}
}

func commandNames() []string { return slices.Sorted(maps.Keys(commands)) }

func flagsOf(name string) (defined []*flag.Flag) {
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	commands[name].define(flags)
	flags.VisitAll(func(f *flag.Flag) { defined = append(defined, f) })
	return defined
}

// bashCompletion leaves every other word to the shell, which completes it as a path.
func bashCompletion() string {
	var cases strings.Builder
	for _, name := range commandNames() {
		fmt.Fprintf(&cases, "    *:%s:-*) offered='--help", name)
		for _, f := range flagsOf(name) {
			cases.WriteString(" --" + f.Name)
		}
		cases.WriteString("' ;;\n")
	}
	return `_lakeglass() {
  local word=${COMP_WORDS[COMP_CWORD]} offered=
  case $COMP_CWORD:${COMP_WORDS[1]}:$word in
    1:*) offered='` + strings.Join(commandNames(), " ") + ` --help --version' ;;
` + cases.String() + `  esac
  COMPREPLY=($(compgen -W "$offered" -- "$word"))
}
complete -o default -F _lakeglass lakeglass
`
}

func fishCompletion() string {
	var script strings.Builder
	fmt.Fprintf(&script, "complete -c lakeglass -l help\ncomplete -c lakeglass -n __fish_use_subcommand -l version\n")
	fmt.Fprintf(&script, "complete -c lakeglass -n __fish_use_subcommand -f -a '%s'\n", strings.Join(commandNames(), " "))
	for _, name := range commandNames() {
		for _, f := range flagsOf(name) {
			fmt.Fprintf(&script, "complete -c lakeglass -n '__fish_seen_subcommand_from %s' -l %s", name, f.Name)
			if !isSwitch(f) {
				script.WriteString(" -r")
			}
			script.WriteString("\n")
		}
	}
	return script.String()
}
