package csv

import (
	"lakeglass/explore/internal/infer"
	"lakeglass/explore/internal/vector"
)

// remarkOnDisguises tells of values that are read as they stand, though they most likely mean something else.
func (d *detector) remarkOnDisguises(rows []record) {
	var disguises infer.Disguises
	for i, c := range d.columns {
		var looks infer.Disguise
		see, readAs := looks.SeeText, vector.String
		if c.typed {
			see, readAs = looks.SeeNumber, vector.Float64
		}
		for _, r := range rows {
			if i < len(r.values) && len(r.values[i]) > 0 && !d.isNull(r.values[i]) {
				see(r.values[i])
			}
		}
		if !d.wantsText(c.name) {
			disguises.Add(c.name, &looks, vector.Of(readAs))
		}
	}
	d.remarks = append(d.remarks, disguises.Notices()...)
}
