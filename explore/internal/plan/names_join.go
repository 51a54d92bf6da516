package plan

import (
	"slices"

	"lakeglass/explore/internal/sql"
)

// tableCalled returns the table that the qualifier of a star names, or nil.
func (p *planner) tableCalled(r *relation, parts []sql.Identifier) (found *relation) {
	if r.tables == nil {
		if len(parts) == 1 && r.isCalled(parts[0]) || r.goesBy(parts) && r.names().alike(parts[0].Text) == nil {
			return r
		}
		return nil
	}
	for _, table := range r.tables {
		if table.goesBy(parts) {
			if found != nil {
				p.twoTables(parts[0], parts)
			}
			found = table
		}
	}
	return found
}

func (p *planner) twoTables(at sql.Node, parts []sql.Identifier) {
	p.fail(at, "%q is ambiguous: two tables here have that name; give each an alias", dottedName(parts))
}

// qualifier returns the table of a join that a dotted name starts with, if any, and the rest of the name.
func (p *planner) qualifier(r *relation, parts []sql.Identifier) (owner *relation, rest []sql.Identifier) {
	has := false
	for n := 1; r != nil && n < len(parts); n++ {
		for _, table := range r.tables {
			if !table.goesBy(parts[:n]) {
				continue
			}
			if table.names().alike(parts[n].Text) != nil || table.isMetadata(parts[n]) {
				if has {
					p.twoTables(parts[0], parts[:n])
				}
				owner, rest, has = table, parts[n:], true
			} else if !has && r.names().alike(parts[0].Text) == nil {
				owner, rest = table, parts[n:]
			}
		}
	}
	return owner, rest
}

// checkOwner refuses a bare name that two of a join's tables have.
func (p *planner) checkOwner(r *relation, name sql.Identifier) {
	var spellings []string
	for _, i := range r.names().find(name.Text) {
		for _, table := range r.tables {
			if at := r.places[i] - table.offset; at >= 0 && at < len(table.fields) && table.name != "" {
				spellings = append(spellings, table.name+"."+r.fields[i].Name)
			}
		}
	}
	if len(spellings) > 1 && spellings[0] == spellings[1] && r.places[r.names().find(name.Text)[1]] >= r.tables[1].offset {
		p.fail(name, "%q is ambiguous: two tables here have it; give each an alias", name.Text)
	}
	if spellings = slices.Compact(spellings); len(spellings) > 1 {
		p.fail(name, "%q is ambiguous: write %s or %s", name.Text, spellings[0], spellings[1])
	}
}
