package iceberg

import (
	"context"
	"slices"

	"lakeglass/explore/internal/source"
)

// diff is the data files that a snapshot removed and added. One whose deletes changed is among both.
type diff struct {
	removed, added []*source.DataFile
	after          *version
}

// before returns the manifests that a snapshot started from. If its parent has expired, the snapshot's own say what it did.
func (st *state) before(ctx context.Context, s *snapshot, own []*manifest) ([]*manifest, error) {
	if parent := st.byID[s.parentID()]; parent != nil || s.parentID() == unknown {
		return st.manifests(ctx, parent)
	}
	manifests := slices.Clone(own)
	for i, m := range own {
		if m.added == s.id() || m.added == unknown {
			undone := *m
			undone.undone, undone.added = true, s.id()
			manifests[i] = &undone
		}
	}
	return manifests, nil
}

func (st *state) diff(ctx context.Context, s *snapshot, v *view) (*diff, error) {
	st.cache.trim()
	own, err := st.manifests(ctx, s)
	if err != nil {
		return nil, err
	}
	earlier, err := st.before(ctx, s, own)
	if err != nil {
		return nil, err
	}
	before, after := st.newVersion(v, earlier), st.newVersion(v, own)
	left, stayed, entered, err := st.compare(ctx, before.data, after.data)
	if err != nil {
		return nil, err
	}
	touched, err := st.touched(ctx, before, after, stayed)
	if err != nil {
		return nil, err
	}
	removed, err := before.build(ctx, append(left, touched...))
	if err != nil {
		return nil, err
	}
	added, err := after.build(ctx, append(entered, touched...))
	if err != nil {
		return nil, err
	}
	had, same := make(map[string]*source.DataFile, len(removed)), map[*source.DataFile]bool{}
	for _, file := range removed {
		had[file.Object.Location] = file
	}
	for _, file := range added {
		if old := had[file.Object.Location]; old != nil && old.Deletes.Same(file.Deletes) {
			same[old], same[file] = true, true
		}
	}
	isSame := func(file *source.DataFile) bool { return same[file] }
	return &diff{slices.DeleteFunc(removed, isSame), slices.DeleteFunc(added, isSame), after}, nil
}

// compare reads the manifests that only one of two versions has, and returns their entries and the other manifests.
func (st *state) compare(ctx context.Context, before, after []*manifest) (left []*entry, stayed []*manifest, entered []*entry, err error) {
	const inBefore, inAfter = 1, 2
	sides := make(map[manifestKey]int, len(after))
	for _, m := range before {
		sides[m.manifestKey] |= inBefore
	}
	for _, m := range after {
		sides[m.manifestKey] |= inAfter
	}
	only := func(manifests []*manifest, side int) []*manifest {
		return slices.DeleteFunc(slices.Clone(manifests), func(m *manifest) bool { return sides[m.manifestKey] != side })
	}
	gone := only(before, inBefore)
	each, err := st.allEntries(ctx, append(gone, only(after, inAfter)...))
	return slices.Concat(each[:len(gone)]...), only(after, inBefore|inAfter), slices.Concat(each[len(gone):]...), err
}

// touched returns the entries of some manifests that a delete may apply to which only one of two versions has.
func (st *state) touched(ctx context.Context, before, after *version, manifests []*manifest) (touched []*entry, err error) {
	left, _, entered, err := st.compare(ctx, before.deletes, after.deletes)
	if err != nil || len(left)+len(entered) == 0 {
		return nil, err
	}
	type identity struct {
		path             string
		offset, sequence int64
	}
	all, uses := append(left, entered...), map[identity]int{}
	for _, e := range all {
		uses[identity{e.path, e.offset, e.sequence}]++
	}
	changed, err := st.newDeleteIndex(after.view, slices.DeleteFunc(all, func(e *entry) bool { return uses[identity{e.path, e.offset, e.sequence}] == 2 }))
	if err != nil {
		return nil, err
	}
	each, err := st.allEntries(ctx, manifests)
	for _, entries := range each {
		for _, e := range entries {
			if len(changed.candidates(e)) > 0 {
				touched = append(touched, e)
			}
		}
	}
	return touched, err
}

func (ver *version) build(ctx context.Context, entries []*entry) ([]*source.DataFile, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	b, err := ver.builder(ctx)
	if err != nil {
		return nil, err
	}
	files, _, err := b.build(ctx, entries)
	return files, err
}
