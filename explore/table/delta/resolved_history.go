package delta

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"

	"lakeglass/explore/internal/source"
)

func (t *resolvedTable) History(ctx context.Context) (*source.History, error) {
	head, err := t.latest(ctx)
	if err != nil {
		return nil, err
	}
	t.mutex.Lock()
	history := t.history
	t.mutex.Unlock()
	if history != nil {
		return history, nil
	}
	sections, err := t.ask(ctx, "history", head.version)
	if err != nil {
		return nil, err
	}
	history = &source.History{Notices: sections[0].notices()}
	for _, s := range sections[1:] {
		history.Commits = append(history.Commits, source.Commit{
			Version: s.version, Time: s.time(), Clock: providerClock, Rows: s.number("rows"),
			FilesAdded: s.number("filesAdded"), FilesRemoved: s.number("filesRemoved"), RowsAdded: s.number("rowsAdded"), RowsRemoved: s.number("rowsRemoved"),
			DataChange: s.info.get("dataChange") == "true", SchemaChanged: s.info.get("schemaChanged") == "true",
		})
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.head == head {
		t.history = history
	}
	return history, nil
}

// Changes gets the state before the range as the first section, and then each commit.
func (t *resolvedTable) Changes(ctx context.Context, request source.ChangeRequest) (*source.ChangeLog, error) {
	head, err := t.latest(ctx)
	if err != nil {
		return nil, err
	}
	to := source.Point{Version: head.version}
	if request.To != nil {
		to = *request.To
	}
	sections, err := t.ask(ctx, "changes", spellPoint(request.From), spellPoint(to))
	if err != nil {
		return nil, err
	}
	opening, last := sections[0], sections[len(sections)-1]
	log, err := t.changeLog(ctx, sections, request.Raw, head.state)
	if err != nil {
		return nil, t.named(fmt.Errorf("the changes of versions %d to %d cannot be read: %w", opening.version+1, last.version, err))
	}
	log.ID = fmt.Sprint(t.folder.Object("", last.state.metadata.identity).ID(), opening.version, last.version, last.info.timestamp, log.ID)
	log.Notices = slices.Concat(opening.notices(), log.Notices)
	return log, nil
}

func (t *resolvedTable) changeLog(ctx context.Context, sections []*section, raw bool, now state) (*source.ChangeLog, error) {
	end := sections[len(sections)-1].state
	if err := end.check(); err != nil {
		return nil, err
	}
	// Building files changes a metadata, and other statements may be using the latest.
	if now.metadata = now.metadata.unprepared(); raw {
		end = rawFeedState(end, now)
	}
	b := newChangeBuilder(t.folder, end.metadata)
	for i, s := range sections[1:] {
		step := looseStep(s.version, s.actions, s.state)
		step.before = sections[i].state
		if err := b.add(ctx, step, s.time(), s.info.get("quiet") == "true"); err != nil {
			return nil, err
		}
	}
	// The change data feed alone leaves out the files that row ids are compared in.
	b.log.TracksRows = b.log.TracksRows && sections[0].info.get("feedOnly") != "true"
	b.log.MovesUnknown, b.log.ID = true, fmt.Sprint(" ", crc32.ChecksumIEEE([]byte(end.metadata.schema)), b.log.TracksRows)
	return b.log, nil
}
