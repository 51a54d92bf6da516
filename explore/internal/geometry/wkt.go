// Package geometry turns well-known binary into well-known text.
package geometry

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"

	"lakeglass/explore/internal/text/spell"
)

const (
	point      = 1
	lineString = 2
	polygon    = 3
	triangle   = 17
)

// body is what follows a geometry's header.
type body uint8

const (
	onePoint body = iota
	points
	rings
	members // geometries, each with a header of its own
)

type shape struct {
	name string
	body body
	// implied is the type of member that is written without its name.
	implied uint32
	// mixed allows members of other types, which are named.
	mixed bool
}

var shapes = [...]shape{
	point:      {name: "POINT", body: onePoint},
	lineString: {name: "LINESTRING", body: points},
	polygon:    {name: "POLYGON", body: rings},
	4:          {name: "MULTIPOINT", body: members, implied: point},
	5:          {name: "MULTILINESTRING", body: members, implied: lineString},
	6:          {name: "MULTIPOLYGON", body: members, implied: polygon},
	7:          {name: "GEOMETRYCOLLECTION", body: members, mixed: true},
	8:          {name: "CIRCULARSTRING", body: points},
	9:          {name: "COMPOUNDCURVE", body: members, implied: lineString, mixed: true},
	10:         {name: "CURVEPOLYGON", body: members, implied: lineString, mixed: true},
	11:         {name: "MULTICURVE", body: members, implied: lineString, mixed: true},
	12:         {name: "MULTISURFACE", body: members, implied: polygon, mixed: true},
	15:         {name: "POLYHEDRALSURFACE", body: members, implied: polygon},
	16:         {name: "TIN", body: members, implied: triangle},
	triangle:   {name: "TRIANGLE", body: rings},
}

// PostGIS's extended WKB flags what ISO WKB counts in thousands.
const (
	flagZ    = 1 << 31
	flagM    = 1 << 30
	flagSRID = 1 << 29
)

const maxDepth = 100

var errCutShort = errors.New("its bytes end too soon")

// AppendWKT appends the text of an ISO or extended WKB value. An SRID is kept
// as PostGIS writes it: "SRID=4326;POINT (1 2)". After an error, dst is returned as it was given.
func AppendWKT(dst, wkb []byte) ([]byte, error) {
	c := converter{in: wkb, out: dst}
	c.geometry(&shape{mixed: true}, 0)
	if c.err == nil && len(c.in) > 0 {
		c.err = fmt.Errorf("%d bytes follow its end", len(c.in))
	}
	if c.err != nil {
		return dst, fmt.Errorf("damaged geometry: %w", c.err)
	}
	return c.out, nil
}

// converter reads zeros after its first fault. Every step of a loop consumes
// input or fails, so the work is bounded by the input's size.
type converter struct {
	in, out   []byte
	err       error
	bigEndian bool
	ordinates int
}

func (c *converter) fail(err error) {
	if c.err == nil {
		c.in, c.err = nil, err
	}
}

func (c *converter) take(n int) []byte {
	if len(c.in) < n {
		c.fail(errCutShort)
		return make([]byte, n)
	}
	taken := c.in[:n]
	c.in = c.in[n:]
	return taken
}

func (c *converter) word() uint32 {
	if c.bigEndian {
		return binary.BigEndian.Uint32(c.take(4))
	}
	return binary.LittleEndian.Uint32(c.take(4))
}

func (c *converter) ordinate() float64 {
	if c.bigEndian {
		return math.Float64frombits(binary.BigEndian.Uint64(c.take(8)))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(c.take(8)))
}

// header returns the index in shapes, and 0 to 3 for XY, Z, M and ZM.
func (c *converter) header(outermost bool) (kind, dimensions uint32) {
	order := c.take(1)[0]
	if order > 1 {
		c.fail(fmt.Errorf("it is not WKB (byte order %d)", order))
	}
	c.bigEndian = order == 0
	word := c.word()
	code := word &^ (flagZ | flagM | flagSRID)
	kind, dimensions = code%1000, code/1000
	if dimensions > 3 || kind >= uint32(len(shapes)) || shapes[kind].name == "" {
		c.fail(fmt.Errorf("unknown WKB type %d", code))
	}
	if word&flagZ != 0 {
		dimensions |= 1
	}
	if word&flagM != 0 {
		dimensions |= 2
	}
	if word&flagSRID != 0 {
		if srid := int32(c.word()); outermost {
			c.out = append(strconv.AppendInt(append(c.out, "SRID="...), int64(srid), 10), ';')
		}
	}
	return kind, dimensions
}

func (c *converter) geometry(parent *shape, depth int) {
	if depth > maxDepth {
		c.fail(fmt.Errorf("collections nest more than %d deep", maxDepth))
	}
	kind, dimensions := c.header(depth == 0)
	if c.err != nil {
		return
	}
	self := &shapes[kind]
	c.ordinates = [...]int{2, 3, 3, 4}[dimensions]
	if kind != parent.implied {
		if !parent.mixed {
			c.fail(fmt.Errorf("a %s holds a %s", parent.name, self.name))
		}
		c.out = append(append(c.out, self.name...), [...]string{" ", " Z ", " M ", " ZM "}[dimensions]...)
	}
	if self.body == onePoint {
		c.point()
	} else {
		c.list(self, self.body, depth)
	}
}

// point takes NaN in every ordinate for the empty point, for which WKB has no other form.
func (c *converter) point() {
	start := len(c.out)
	c.out = append(c.out, '(')
	if c.coordinate() {
		c.out = append(c.out, ')')
	} else {
		c.out = append(c.out[:start], "EMPTY"...)
	}
}

func (c *converter) coordinate() (hasNumber bool) {
	for i := range c.ordinates {
		if i > 0 {
			c.out = append(c.out, ' ')
		}
		value := c.ordinate()
		hasNumber = hasNumber || !math.IsNaN(value)
		c.out = spell.Float(c.out, value, 64)
	}
	return hasNumber
}

func (c *converter) list(owner *shape, of body, depth int) {
	count := c.word()
	if count == 0 {
		c.out = append(c.out, "EMPTY"...)
		return
	}
	c.out = append(c.out, '(')
	for i := uint32(0); i < count && c.err == nil; i++ {
		if i > 0 {
			c.out = append(c.out, ", "...)
		}
		switch of {
		case rings:
			c.list(owner, points, depth)
		case members:
			c.geometry(owner, depth+1)
		default:
			c.coordinate()
		}
	}
	c.out = append(c.out, ')')
}
