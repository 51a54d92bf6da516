package delta

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
)

func (t *table) History(ctx context.Context) (*source.History, error) {
	if err := t.lock(ctx); err != nil {
		return nil, err
	}
	defer t.unlock()
	if t.history != nil {
		return t.history, nil
	}
	reasons, err := t.unreadable(ctx, false)
	if err == nil {
		err = t.readClock(ctx)
	}
	if err != nil {
		return nil, t.named(err)
	}
	history := &source.History{Notices: slices.Concat(t.notices, t.copiedNotice(t.clock.versions[0]))}
	for i, r := range t.survey.records {
		if err := pace.Check(ctx); err != nil {
			return nil, err
		}
		commit := r.Commit
		commit.Unreadable = reasons[i]
		commit.Time, commit.Clock = t.clock.of(r.Version)
		r.info.describe(&commit)
		history.Commits = append(history.Commits, commit)
	}
	if unseen := t.survey.unseen; unseen != nil {
		history.Notices = append(history.Notices, fmt.Sprintf("Some files of %s could not be looked for (%v), so more versions may be unreadable than are marked.", t.name, unseen))
	} else {
		t.history = history
	}
	return history, nil
}

func (c commitInfo) describe(commit *source.Commit) {
	values := newScanner(c.text).stringMap()
	commit.Operation, commit.Remark = values["operation"], values["userMetadata"]
	commit.User, commit.Engine = cmp.Or(values["userName"], values["userId"]), cmp.Or(values["engineInfo"], values["clientVersion"])
	commit.Parameters = source.Properties(newScanner(values["operationParameters"]).stringMap())
	commit.Metrics = source.Properties(newScanner(values["operationMetrics"]).stringMap())
}
