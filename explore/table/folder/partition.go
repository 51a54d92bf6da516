package folder

import (
	"path"
	"slices"
	"strings"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
)

const nullPartition = "__HIVE_DEFAULT_PARTITION__"

// partition is one "key=value" folder of a file's path.
type partition struct{ key, value string }

func parsePartitions(file string) []partition {
	var partitions []partition
	for name := range strings.SplitSeq(path.Dir(file), "/") {
		if key, value, found := strings.Cut(name, "="); found && key != "" {
			next := partition{text.DecodePercents(key), text.DecodePercents(value)}
			// The innermost of two folders with one key wins.
			partitions = append(slices.DeleteFunc(partitions, func(p partition) bool { return p.key == next.key }), next)
		}
	}
	return partitions
}

// partitionKey is a partition column and each of its values, by text.
type partitionKey struct {
	vector.Field
	firstFile string
	values    map[string]vector.Scalar
}

type partitionKeys []*partitionKey

func (keys partitionKeys) find(name string) *partitionKey {
	for _, key := range keys {
		if key.Name == name {
			return key
		}
	}
	return nil
}

func inferPartitions(members []*member) partitionKeys {
	var keys partitionKeys
	for _, m := range members {
		if m.foreign {
			continue
		}
		for _, p := range m.partitions {
			key := keys.find(p.key)
			if key == nil {
				key = &partitionKey{Field: vector.Field{Name: p.key}, firstFile: m.Object.Name, values: map[string]vector.Scalar{}}
				keys = append(keys, key)
			}
			key.values[p.value] = vector.Scalar{}
		}
	}
	for _, key := range keys {
		key.infer()
	}
	return keys
}

// infer takes the first type in which every value reads back as it was written, so "007" stays text.
func (k *partitionKey) infer() {
	scale, anyValue := 0, false
	for value := range k.values {
		if value != nullPartition {
			_, fraction, _ := strings.Cut(value, ".")
			scale, anyValue = max(scale, len(fraction)), true
		}
	}
	candidates := []*vector.Type{
		vector.Of(vector.Int32), vector.Of(vector.Int64), vector.Of(vector.Date), vector.Of(vector.Boolean),
		vector.TimestampOf(vector.Micros, false), vector.TimestampOf(vector.Micros, true),
		vector.DecimalOf(18, min(scale, 18)), vector.DecimalOf(38, min(scale, 38)),
	}
	for _, t := range candidates {
		if anyValue && k.parseAs(t) && k.readsBack() {
			return
		}
	}
	k.parseAs(vector.Of(vector.String))
}

func (k *partitionKey) parseAs(t *vector.Type) bool {
	for value := range k.values {
		parsed := vector.NullOf(t)
		if value != nullPartition {
			var err error
			if parsed, err = expr.ParseLiteral(value, t); err != nil {
				return false
			}
		}
		k.values[value] = parsed
	}
	k.Type = t
	return true
}

func (k *partitionKey) readsBack() bool {
	for value, parsed := range k.values {
		if k.Type.Kind == vector.Timestamp {
			value = strings.Replace(value, " ", "T", 1)
		}
		if !parsed.Null && text.Scalar(parsed) != value {
			return false
		}
	}
	return true
}

func (keys partitionKeys) constants(partitions []partition) []source.Constant {
	constants := make([]source.Constant, len(partitions))
	for i, p := range partitions {
		constants[i] = source.Constant{Column: p.key, Value: keys.find(p.key).values[p.value]}
	}
	return constants
}
