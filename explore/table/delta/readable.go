package delta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"lakeglass/explore/internal/pace"
)

const (
	// Up to this many files of one folder are looked for singly; for more, it is listed.
	fewFiles = 64
	// Every file of a table with up to this many is looked for.
	smallTable = 2000
	// shownRanges keeps a message short.
	shownRanges = 6
)

// refusal is an error that ends with the versions that can be read.
type refusal struct {
	error
	othersReadable bool
}

func (r *refusal) Unwrap() error { return r.error }

func (t *table) named(err error) error { return named(t.name, err) }

func named(table string, err error) error {
	for _, stop := range [...]error{context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, stop) {
			return stop
		}
	}
	return fmt.Errorf("%s: %w", table, err)
}

func (t *table) refuse(ctx context.Context, cause error) error {
	if isFatal(cause) {
		return t.named(cause)
	}
	reasons, err := t.unreadable(ctx, false)
	if err != nil {
		return cmp.Or(ctx.Err(), t.named(cause))
	}
	return &refusal{fmt.Errorf("%s: %w; %s", t.name, cause, t.spellReadable(reasons)), slices.Contains(reasons, "")}
}

func (t *table) refuseVersion(ctx context.Context, version int64, cause error) error {
	return t.refuse(ctx, fmt.Errorf("version %d cannot be read: %w", version, cause))
}

func (t *table) checkRange(ctx context.Context, version int64) error {
	if version < 0 || version > t.version {
		return t.refuse(ctx, fmt.Errorf("there is no version %d", version))
	}
	return nil
}

func (t *table) Readable(ctx context.Context) (string, error) {
	if err := t.lock(ctx); err != nil {
		return "", err
	}
	defer t.unlock()
	reasons, err := t.unreadable(ctx, true)
	if err != nil {
		return "", t.named(err)
	}
	t.history = nil
	cause := "VACUUM deletes the files that only older versions and their changes need"
	if slices.Contains(reasons, filesMissing) {
		cause = "the latest version needs a missing file, so the table may have been copied in part, or changed since it was opened"
	}
	return cause + "; " + t.spellReadable(reasons), nil
}

func (t *table) spellReadable(reasons []string) string {
	var runs []segment
	for i, r := range t.survey.records {
		if last := len(runs) - 1; reasons[i] == "" && last >= 0 && runs[last].last == r.Version-1 {
			runs[last].last++
		} else if reasons[i] == "" {
			runs = append(runs, segment{r.Version, r.Version})
		}
	}
	if len(runs) == 0 {
		return "no version can be read"
	} else if len(runs) == 1 && runs[0].first == runs[0].last {
		return fmt.Sprintf("only version %d can be read", runs[0].first)
	}
	var phrases []string
	if len(runs) > shownRanges {
		phrases, runs = []string{fmt.Sprintf("from %d on in part", runs[0].first)}, runs[len(runs)-shownRanges:]
	}
	for _, run := range runs {
		if run.first == run.last {
			phrases = append(phrases, fmt.Sprint(run.first))
		} else {
			phrases = append(phrases, fmt.Sprintf("%d to %d", run.first, run.last))
		}
	}
	list := phrases[len(phrases)-1]
	if len(phrases) > 1 {
		list = strings.Join(phrases[:len(phrases)-1], ", ") + " and " + list
	}
	return "versions " + list + " can be read"
}

// unreadable says for each record of the survey why its version cannot be read, or "".
// VACUUM spares the latest version's files, so a large table's are looked for only if all is set, or has been.
func (t *table) unreadable(ctx context.Context, all bool) ([]string, error) {
	if err := t.readSurvey(ctx); err != nil {
		return nil, err
	}
	s, current := t.survey, map[string]bool{}
	s.thorough = s.thorough || all || len(s.needs) <= smallTable
	for _, n := range s.needs {
		if n.last == t.version {
			current[n.path] = true
		}
	}
	needs := slices.DeleteFunc(slices.Clone(s.needs), func(n need) bool { return !s.thorough && current[n.path] })
	missing, err := t.missing(ctx, needs)
	if err != nil {
		return nil, err
	}
	// Each missing file adds 1 where its versions start and takes it off after them.
	changes := map[string][]int{vacuumed: make([]int, len(s.records)+1), filesMissing: make([]int, len(s.records)+1)}
	for _, n := range needs {
		if reason := vacuumed; missing[n.path] {
			if current[n.path] {
				reason = filesMissing
			}
			start, _ := s.find(n.first)
			end, _ := s.find(n.last + 1)
			changes[reason][start]++
			changes[reason][end]--
		}
	}
	reasons := make([]string, len(s.records))
	for i, r := range s.records {
		reasons[i] = r.Unreadable
		if reasons[i] == "" && slices.ContainsFunc(t.faulty, func(s segment) bool { return s.first <= r.Version && r.Version <= s.last }) {
			reasons[i] = logDamaged
		}
		for _, reason := range [...]string{filesMissing, vacuumed} {
			count := changes[reason]
			if count[i+1] += count[i]; count[i] > 0 && reasons[i] == "" {
				reasons[i] = reason
			}
		}
	}
	return reasons, nil
}

// missing finds the files that are known to be gone. One that the store will not look for is not.
func (t *table) missing(ctx context.Context, needs []need) (map[string]bool, error) {
	folders := map[string]map[string]bool{}
	for _, n := range needs {
		folder, name := path.Split(n.path)
		if folders[folder] == nil {
			folders[folder] = map[string]bool{}
		}
		folders[folder][name] = true
	}
	type search struct{ folder, name string } // without a name, the folder is listed
	var searches []search
	for folder, names := range folders {
		if len(names) > fewFiles {
			searches = append(searches, search{folder: folder})
			continue
		}
		for name := range names {
			searches = append(searches, search{folder, name})
		}
	}
	gone, failures := make([][]string, len(searches)), make([]error, len(searches))
	err := pace.Parallel(ctx, len(searches), overlap, func(ctx context.Context, i int) error {
		folder, name := searches[i].folder, searches[i].name
		var found []string
		var err error
		if name != "" {
			if _, err = t.log.folder.Modified(ctx, folder+name); errors.Is(err, fs.ErrNotExist) {
				gone[i] = []string{name}
			}
		} else if found, err = t.log.folder.List(ctx, strings.TrimSuffix(folder, "/")); err == nil || errors.Is(err, fs.ErrNotExist) {
			for _, name := range found {
				delete(folders[folder], name)
			}
			gone[i] = slices.Collect(maps.Keys(folders[folder]))
		}
		if !errors.Is(err, fs.ErrNotExist) && fs.ValidPath(folder+"x") && !strings.Contains(folder, ":/") {
			failures[i] = err
		}
		return ctx.Err()
	})
	t.survey.unseen = cmp.Or(failures...)
	missing := map[string]bool{}
	for i, names := range gone {
		for _, name := range names {
			missing[searches[i].folder+name] = true
		}
	}
	return missing, err
}
