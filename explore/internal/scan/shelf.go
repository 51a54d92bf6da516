package scan

import (
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// shelf is a source.Shelf in the cache.
type shelf struct{ reader *source.Reader }

type shelved struct {
	*cachedBlock
	dict *vector.Vector
}

func (s shelf) key(name string) memory.Key {
	return memory.Key{File: s.reader.Object.ID(), Part: "shelf\x00" + name}
}

func (s shelf) Put(name string, values *vector.Vector) bool {
	entry := shelved{cachedBlock: compact(values)}
	size := entry.memory()
	if values.Form != vector.Flat {
		entry.dict = values.Dict.Clone()
		size += entry.dict.Memory()
	}
	return s.reader.Cache.Put(s.key(name), entry, size)
}

func (s shelf) Get(name string, scratch *vector.Vector) *vector.Vector {
	entry, found := s.reader.Cache.Get(s.key(name)).(shelved)
	if !found {
		return nil
	}
	return entry.restore(scratch, entry.dict, nil)
}
