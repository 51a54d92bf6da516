package main

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"lakeglass/explore"
)

// A list collects a flag that may be repeated.
type list []string

func (l *list) String() string { return "" }

func (l *list) Set(value string) error {
	if *l = append(*l, value); value == "" {
		return errors.New("expected a value")
	}
	return nil
}

type namedSource struct{ name, source string }

// A tableList collects the --table flags.
type tableList []namedSource

func (t *tableList) String() string { return "" }

func (t *tableList) Set(value string) error {
	name, source, named := strings.Cut(value, "=")
	// In events/day=1 the sign belongs to the path.
	if !named || strings.ContainsAny(name, `/\#`) {
		name, source, named = "", value, false
	}
	if source == "" || named && name == "" {
		return errors.New("expected NAME=SOURCE or SOURCE")
	}
	if named && slices.ContainsFunc(*t, func(other namedSource) bool { return other.name == name }) {
		return fmt.Errorf("the name %q is used twice", name)
	}
	*t = append(*t, namedSource{name, source})
	return nil
}

// A parameterList collects the --param flags.
type parameterList map[string]any

func (p parameterList) String() string { return "" }

func (p parameterList) Set(value string) error {
	head, text, valued := strings.Cut(value, "=")
	name, kind, typed := strings.Cut(strings.TrimPrefix(head, ":"), ":")
	if !valued || name == "" || typed && kind == "" {
		return errors.New("expected NAME=VALUE or NAME:TYPE=VALUE")
	}
	if p[name] != nil {
		return fmt.Errorf("the name %q is used twice", name)
	}
	p[name] = explore.Typed{Type: kind, Text: text}
	return nil
}

var sizeShape = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?([a-z]*)$`)

var sizeUnits = map[string]float64{
	"": 1, "b": 1,
	"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
	"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
	"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40,
}

func parseSize(text string) (int64, error) {
	if parts := sizeShape.FindStringSubmatch(strings.ToLower(text)); parts != nil {
		number, _ := strconv.ParseFloat(parts[1], 64)
		if bytes := number * sizeUnits[parts[2]]; bytes >= 1 && bytes < math.MaxInt64 {
			return int64(bytes), nil
		}
	}
	return 0, errors.New("expected a size such as 500MB or 4GiB")
}
