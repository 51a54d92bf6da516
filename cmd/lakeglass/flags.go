package main

import (
	"flag"
	"fmt"
	"regexp"
	"strings"
)

// A wrongCall is a mistake in the command line rather than in the data or the query.
type wrongCall string

func (w wrongCall) Error() string { return string(w) }

func wrongCallf(format string, args ...any) error {
	return wrongCall(fmt.Sprintf(format, args...))
}

// SQL that starts with a comment starts with dashes too, but does not have this shape.
var flagShape = regexp.MustCompile(`(?s)^--?([\w-]+)(=.*)?$`)

// parseFlags sets the flags and returns the other arguments. Unlike FlagSet.Parse,
// it takes the two in any order, and its messages spell flags as the help does.
func parseFlags(flags *flag.FlagSet, args []string) (arguments []string, err error) {
	for len(args) > 0 {
		var arg string
		arg, args = args[0], args[1:]
		if arg == "--" {
			return append(arguments, args...), nil
		}
		parts := flagShape.FindStringSubmatch(arg)
		if parts == nil {
			arguments = append(arguments, arg)
			continue
		}
		name := parts[1]
		value, hasValue := strings.CutPrefix(parts[2], "=")
		defined := flags.Lookup(name)
		switch {
		case name == "help" || name == "h":
			return nil, flag.ErrHelp
		case defined == nil:
			return nil, wrongCallf("unknown flag --%s", name)
		case hasValue:
		case isSwitch(defined):
			value = "true"
		case len(args) == 0:
			return nil, wrongCallf("--%s needs a value", name)
		default:
			value, args = args[0], args[1:]
		}
		if err := flags.Set(name, value); err != nil {
			return nil, wrongCallf("--%s %q: %v", name, value, err)
		}
	}
	return arguments, nil
}

func isSwitch(defined *flag.Flag) bool {
	value, ok := defined.Value.(interface{ IsBoolFlag() bool })
	return ok && value.IsBoolFlag()
}
