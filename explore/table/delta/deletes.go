package delta

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"path"
	"strings"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/text/spell"
)

// deletionVector is a descriptor: it says where the vector is.
type deletionVector struct {
	vectorID
	size, count int64
}

func parseDeletionVector(s *scanner) *deletionVector {
	if s.null() {
		return nil
	}
	d := &deletionVector{count: unknown}
	for key := range s.members() {
		switch key {
		case "storageType":
			d.storage = s.string()
		case "pathOrInlineDv":
			d.text = s.string()
		case "offset":
			d.offset = s.integer(0)
		case "sizeInBytes":
			d.size = s.integer(0)
		case "cardinality":
			d.count = s.integer(unknown)
		}
	}
	// Some writers fill in a checkpoint's absent descriptors with empty strings.
	if d.storage == "" && d.text == "" {
		return nil
	}
	return d
}

// vectorID is the protocol's unique id.
type vectorID struct {
	storage, text string
	offset        int64
}

// id is empty for nil.
func (d *deletionVector) id() vectorID {
	if d == nil {
		return vectorID{}
	}
	return d.vectorID
}

// path is empty for an inline vector.
func (d *deletionVector) path() (string, error) {
	const encodedUUID = 20
	switch d.storage {
	case "i":
		return "", nil
	case "p":
		return decodePath(d.text), nil
	case "u":
		cut := max(len(d.text)-encodedUUID, 0)
		id, err := decodeZ85(d.text[cut:])
		if err != nil || len(id) != 16 {
			return "", fmt.Errorf("%q does not end in a UUID in Z85", d.text)
		}
		return path.Join(d.text[:cut], "deletion_vector_"+string(spell.UUID(nil, (*[16]byte)(id)))+".bin"), nil
	}
	return "", fmt.Errorf("the storage type %q is unknown", d.storage)
}

func (d *deletionVector) rowSet(folder source.Folder, version string) (*source.RowSet, error) {
	if d.storage != "i" {
		path, err := d.path()
		return &source.RowSet{Count: d.count, Object: folder.Object(path, version), Offset: d.offset, Size: d.size}, err
	}
	data, err := decodeZ85(d.text)
	if err != nil {
		return nil, err
	}
	if d.size <= 0 || d.size > int64(len(data)) {
		return nil, fmt.Errorf("it has %d bytes, but should have %d", len(data), d.size)
	}
	return &source.RowSet{Count: d.count, Inline: data[:d.size]}, nil
}

const z85Digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"

var errZ85 = errors.New("it is not in Z85")

func decodeZ85(text string) ([]byte, error) {
	if len(text)%5 != 0 {
		return nil, errZ85
	}
	data := make([]byte, 0, len(text)/5*4)
	for ; text != ""; text = text[5:] {
		// One encoder marks each byte that the last group lacks with a #, which starts no whole group.
		lacking := 0
		if len(text) == 5 {
			lacking = min(5-len(strings.TrimLeft(text, "#")), 3)
		}
		var word uint64
		for i := lacking; i < 5; i++ {
			digit := strings.IndexByte(z85Digits, text[i])
			if word = word*85 + uint64(digit); digit < 0 || word > math.MaxUint32 {
				return nil, errZ85
			}
		}
		data = append(data, binary.BigEndian.AppendUint32(nil, uint32(word))[lacking:]...)
	}
	return data, nil
}
