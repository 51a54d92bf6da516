package delta

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// detail describes a state that has passed its check.
func (s state) detail(version int64) *source.Detail {
	m := s.metadata
	d := &source.Detail{
		Format: formatName, ID: m.id, Name: m.name, Description: m.description, Version: version,
		Clustering: clusteringColumns(s.clustering, m.root), Properties: source.Properties(m.properties),
		ReaderVersion: int(s.protocol.readerVersion), WriterVersion: int(s.protocol.writerVersion), Features: s.protocol.features(),
	}
	if m.created != 0 {
		d.Created = time.UnixMilli(m.created).UTC()
	}
	for _, c := range m.partitions {
		d.Partitions = append(d.Partitions, c.name)
	}
	for _, property := range d.Properties {
		if name, found := strings.CutPrefix(property.Name, "delta.constraints."); found {
			d.Constraints = append(d.Constraints, source.Property{Name: name, Value: property.Value})
		}
	}
	for _, c := range m.root.members {
		d.Columns = append(d.Columns, source.ColumnDetail{
			ID: c.stored, Comment: c.metadata["comment"], Default: c.metadata["CURRENT_DEFAULT"],
			Generated: c.metadata["delta.generationExpression"], Identity: c.identity(), NotNull: c.notNull,
		})
	}
	m.root.addRules(d, nil)
	return d
}

// addRules collects what the members of a struct require of their values.
func (c *column) addRules(d *source.Detail, parent source.Path) {
	for _, member := range c.members {
		path := append(slices.Clip(parent), member.name)
		if member.notNull && parent != nil {
			d.NotNullMembers = append(d.NotNullMembers, path)
		}
		if invariant := member.metadata["delta.invariants"]; invariant != "" {
			if s := newScanner(invariant); s.find("expression", "expression") {
				invariant = s.string()
			}
			d.Invariants = append(d.Invariants, source.Property{Name: strings.Join(path, "."), Value: invariant})
		}
		if member.typ.Kind == vector.Struct {
			member.addRules(d, path)
		}
	}
}

func (c *column) identity() string {
	start, when := c.metadata["delta.identity.start"], "ALWAYS"
	if start == "" {
		return ""
	}
	if c.metadata["delta.identity.allowExplicitInsert"] == "true" {
		when = "BY DEFAULT"
	}
	return fmt.Sprintf("GENERATED %s AS IDENTITY (START WITH %s INCREMENT BY %s)", when, start, cmp.Or(c.metadata["delta.identity.step"], "1"))
}

// clusteringColumns accepts the protocol's stored names, and the paths of them that Spark writes.
func clusteringColumns(configuration string, root *column) (names []string) {
	s := newScanner(configuration)
	if !s.find("clusteringColumns") {
		return nil
	}
	for range s.items() {
		var path []string
		if s.peek() == '[' {
			path = s.strings()
		} else {
			path = []string{s.string()}
		}
		for i, c := 0, root; i < len(path) && c != nil; i++ {
			if c = c.storedMember(path[i]); c != nil {
				path[i] = c.name
			}
		}
		names = append(names, strings.Join(path, "."))
	}
	return names
}
