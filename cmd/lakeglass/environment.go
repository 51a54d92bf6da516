package main

import (
	"flag"
	"os"
	"strings"
)

// settings are the flags that describe a machine or a server, and not one call.
// A forgotten variable must never choose a format, write a file or send a statement to Spark.
var settings = []string{
	"access-key", "addr", "allow-host", "async-queries", "cache", "cache-size", "log-level", "memory", "no-open",
	"public-url", "s3-anonymous", "s3-endpoint", "s3-virtual-hosts", "state-dir", "temp-dir", "tls-cert", "tls-key",
}

func variableFor(setting string) string {
	return "LAKEGLASS_" + strings.ToUpper(strings.ReplaceAll(setting, "-", "_"))
}

// applyEnvironment sets those of a command's settings that no flag has. Its errors leave out the value, which may be a secret.
func applyEnvironment(flags *flag.FlagSet) error {
	given := map[string]bool{}
	flags.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for _, name := range settings {
		defined, text := flags.Lookup(name), os.Getenv(variableFor(name))
		if defined == nil || given[name] || text == "" {
			continue
		}
		values := []string{text}
		if _, repeats := defined.Value.(*list); repeats {
			values = strings.Fields(strings.ReplaceAll(text, ",", " "))
		}
		for _, value := range values {
			if err := defined.Value.Set(value); err != nil && isSwitch(defined) {
				return wrongCallf("%s: expected true or false", variableFor(name))
			} else if err != nil {
				return wrongCallf("%s: %v", variableFor(name), err)
			}
		}
	}
	return nil
}
