package json

import (
	"fmt"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/infer"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/wire"
)

const (
	// An object with more distinct keys is a map from ids or the like, and is kept as text.
	mostMembers = 1000
	// Every row has a slot in every column, however few keys it has, so columns have a lower limit than other fields.
	mostColumns = 10_000
	// mostKeyBytes bounds the distinct keys together.
	mostKeyBytes = 16 << 20

	// valueColumn holds the records of a file that has no objects.
	valueColumn = "value"
)

// shape is what the values in one place of the records have been.
type shape struct {
	name    string
	kinds   kind
	values  infer.Column
	looks   infer.Disguise
	element *shape
	members []*shape
	byName  map[string]int
	// crowded is set past mostMembers, and asText by a folder whose files disagree.
	crowded, asText bool
	// lastObject finds a key that one object has twice.
	lastObject int
}

func (s *shape) isMixed() bool { return s.kinds&(s.kinds-1) != 0 }

// isText reports whether the values are kept as they are spelled, whatever comes.
func (s *shape) isText() bool { return s.crowded || s.asText || s.isMixed() }

// find tries a place first, since records mostly repeat the order of their keys. It returns -1 for a new key.
func (s *shape) find(key []byte, likely int) int {
	if likely < len(s.members) && s.members[likely].name == string(key) {
		return likely
	}
	if at, found := s.byName[string(key)]; found {
		return at
	}
	return -1
}

func (s *shape) add(member *shape) int {
	if s.byName == nil {
		s.byName = map[string]int{}
	}
	s.byName[member.name], s.members = len(s.members), append(s.members, member)
	return len(s.members) - 1
}

// prune forgets the parts of a shape that has become text.
func (s *shape) prune(isRoot bool) {
	if s.crowded = s.crowded || !isRoot && len(s.members) > mostMembers; s.isText() {
		s.element, s.members, s.byName = nil, nil, nil
	}
}

// extent measures the shapes below one.
type extent struct{ fields, keyBytes int }

func (s *shape) extent() (e extent) {
	add := func(part *shape) {
		below := part.extent()
		e.fields, e.keyBytes = e.fields+1+below.fields, e.keyBytes+len(part.name)+below.keyBytes
	}
	if s.element != nil {
		add(s.element)
	}
	for _, member := range s.members {
		add(member)
	}
	return e
}

func (e extent) fits() bool { return e.fields <= source.MaxColumns && e.keyBytes <= mostKeyBytes }

// check refuses the extent of a root that is over a limit.
func (e extent) check(root *shape) error {
	switch {
	case len(root.members) > mostColumns:
		return fmt.Errorf("its records have more distinct keys than the limit of %d columns", mostColumns)
	case e.fields > source.MaxColumns:
		return source.ErrTooManyColumns
	}
	return filelimit.CheckSize("the list of its distinct keys", int64(e.keyBytes), mostKeyBytes)
}

// merge shares nothing with the other shape.
func (s *shape) merge(other *shape, isRoot bool) {
	s.kinds, s.crowded, s.asText = s.kinds|other.kinds, s.crowded || other.crowded, s.asText || other.asText
	s.values.Merge(other.values)
	s.looks.Merge(other.looks)
	if other.element != nil {
		if s.element == nil {
			s.element = &shape{}
		}
		s.element.merge(other.element, false)
	}
	for _, member := range other.members {
		at, found := s.byName[member.name]
		if !found {
			at = s.add(&shape{name: member.name})
		}
		s.members[at].merge(member, false)
	}
	s.prune(isRoot)
}

func (s *shape) encode(w *wire.Writer) {
	w.String(s.name)
	w.Int(int(s.kinds))
	w.Bool(s.crowded)
	w.Bool(s.asText)
	s.values.Encode(w)
	s.looks.Encode(w)
	if w.Bool(s.element != nil); s.element != nil {
		s.element.encode(w)
	}
	w.Int(len(s.members))
	for _, member := range s.members {
		member.encode(w)
	}
}

func decodeShape(r *wire.Reader) *shape {
	s := &shape{name: r.Text(), kinds: kind(r.Int()), crowded: r.Bool(), asText: r.Bool(), values: infer.DecodeColumn(r), looks: infer.DecodeDisguise(r)}
	if r.Bool() {
		s.element = decodeShape(r)
	}
	for range r.Count() {
		s.add(decodeShape(r))
	}
	return s
}

// surveyor widens shapes to hold the values on a tape.
type surveyor struct {
	*tape
	extent
	buffer     []byte
	objects    int
	hasRepeats bool
}

func (s *surveyor) record(root *shape, at int, isRow bool) error {
	switch {
	case !isRow:
		if len(root.members) == 0 {
			root.add(&shape{name: valueColumn})
		}
		s.see(root.members[0], at)
	case s.tokens[at].kind == isObject:
		s.seeMembers(root, at, mostColumns)
	}
	return s.check(root)
}

func (s *surveyor) see(into *shape, at int) {
	k := s.tokens[at].kind
	if into.kinds |= k; into.isText() {
		s.forget(into)
		return
	}
	switch k {
	case isBoolean:
		into.values.See(s.content(at, &s.buffer))
	case isNumber:
		number := s.number(at)
		into.values.SeeNumber(number)
		into.looks.SeeNumber(number)
	case isString:
		if !into.values.IsText() || into.looks.Wants() {
			content := s.content(at, &s.buffer)
			into.values.SeeString(content)
			into.looks.SeeText(content)
		}
	case isArray:
		if into.element == nil {
			into.element = &shape{}
			s.fields++
		}
		for item := at + 1; item < s.after(at); item = s.after(item) {
			s.see(into.element, item)
		}
	case isObject:
		if s.seeMembers(into, at, mostMembers); len(into.members) > mostMembers {
			s.forget(into)
		}
	}
}

func (s *surveyor) forget(parts *shape) {
	gone := parts.extent()
	s.fields, s.keyBytes = s.fields-gone.fields, s.keyBytes-gone.keyBytes
	parts.prune(false)
}

func (s *surveyor) seeMembers(into *shape, at, most int) {
	s.objects++
	object, place := s.objects, -1
	for key := at + 1; key < s.after(at) && len(into.members) <= most && s.fits(); key = s.after(key + 1) {
		name := s.content(key, &s.buffer)
		if place = into.find(name, place+1); place < 0 {
			place = into.add(&shape{name: string(name)})
			s.fields, s.keyBytes = s.fields+1, s.keyBytes+len(name)
		}
		member := into.members[place]
		s.hasRepeats, member.lastObject = s.hasRepeats || member.lastObject == object, object
		s.see(member, key+1)
	}
}
