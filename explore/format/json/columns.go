package json

import (
	"fmt"
	"strings"

	"lakeglass/explore/internal/infer"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/textfile"
	"lakeglass/explore/internal/vector"
)

// column is how the values of a shape are read.
type column struct {
	*shape
	infer.Reading
	// parts are a struct's members, or a list's one element.
	parts []*column
	// nullSize is what a row takes in a vector, less any bytes and elements.
	nullSize int
}

// resolver notes the columns that are text for a reason that the user may not expect.
type resolver struct {
	mixed, crowded, overlong []string
	disguises                infer.Disguises
}

func (r *resolver) resolve(s *shape, path string, isRoot bool) *column {
	// Each member's path repeats this one, which only notices show.
	const longestPath = 200
	if len(path) > longestPath {
		path = "…" + strings.ToValidUTF8(path[len(path)-longestPath:], "")
	}
	c := &column{shape: s, Reading: infer.Reading{Type: vector.Of(vector.String)}}
	switch {
	case s.isMixed():
		r.mixed = append(r.mixed, path)
	case s.crowded:
		r.crowded = append(r.crowded, path)
	case s.asText, s.kinds == isObject && len(s.members) == 0:
	case s.kinds == isArray:
		c.parts = []*column{r.resolve(s.element, path+"[]", false)}
		c.Type = vector.ListOf(c.parts[0].Type)
	case s.kinds == isObject || isRoot:
		fields := make([]vector.Field, len(s.members))
		for i, member := range s.members {
			c.parts = append(c.parts, r.resolve(member, strings.TrimPrefix(path+"."+member.name, "."), false))
			fields[i] = vector.Field{Name: member.name, Type: c.parts[i].Type}
			c.nullSize += c.parts[i].nullSize
		}
		c.Type = vector.StructOf(fields...)
	default:
		if c.Reading = s.values.Resolve(infer.Style{Mark: '.'}); s.kinds == isNumber && c.Type.Kind == vector.String {
			r.overlong = append(r.overlong, path)
		} else {
			r.disguises.Add(path, &s.looks, c.Type)
		}
	}
	c.nullSize += max(c.Type.Storage().Width(), 4)
	return c
}

func (d *dialect) Describe() (textfile.Description, error) {
	if err := d.root.extent().check(d.root); err != nil {
		return textfile.Description{}, err
	}
	var r resolver
	root := r.resolve(d.root, "", true)
	described := textfile.Description{Schema: root.Type.Fields, Settings: []source.Setting{{Name: "layout", Value: d.layout}}}
	note := func(applies bool, sentence string, args ...any) {
		if applies {
			described.Notices = append(described.Notices, fmt.Sprintf(sentence, args...))
		}
	}
	note(r.mixed != nil, "kept as text, for holding JSON values of several kinds: %s.", textfile.Listed(r.mixed))
	note(r.crowded != nil, "kept as JSON text, for having more than %d distinct keys: %s.", mostMembers, textfile.Listed(r.crowded))
	note(r.overlong != nil, "kept as text, since no numeric type holds every digit: %s.", textfile.Listed(r.overlong))
	described.Notices = append(described.Notices, r.disguises.Notices()...)
	note(d.hasLegacyText, "some strings are not UTF-8, and were read as Windows-1252.")
	note(d.hasRepeats, "some object has a key twice. The last value counts.")
	for _, part := range root.parts {
		if d.alone && part.Type.Kind == vector.List && part.Type.Element().Kind == vector.Struct {
			note(true, "the file starts with one object that holds a list. For a row for each of its items, use SELECT inline(`%s`).", strings.ReplaceAll(part.name, "`", "``"))
			break
		}
	}
	return described, nil
}
