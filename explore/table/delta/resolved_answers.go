package delta

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"lakeglass/explore/internal/source"
)

// A section is one commit of an answer. Its commitInfo has what the actions do not say.
type section struct {
	*actions
	// state is that after this section and all before it.
	state   state
	version int64
}

func (s *section) number(key string) int64 {
	if n, err := strconv.ParseInt(s.info.get(key), 10, 64); err == nil {
		return n
	}
	return unknown
}

func (s *section) time() time.Time {
	if s.info.timestamp == 0 {
		return time.Time{}
	}
	return time.UnixMilli(s.info.timestamp).UTC()
}

func (s *section) notices() []string { return newScanner(s.info.get("notices")).strings() }

func (t *resolvedTable) named(err error) error { return named(t.folder.Name(), err) }

// ask returns at least one section.
func (t *resolvedTable) ask(ctx context.Context, question ...any) (sections []*section, err error) {
	answer, err := t.folder.Ask(ctx, strings.TrimSpace(fmt.Sprintln(question...)))
	if err != nil {
		return nil, t.named(err)
	}
	var now state
	account := t.budget.NewAccount()
	defer account.Close()
	for text := range strings.SplitSeq(answer, "\x1e") {
		a, err := parseActions(ctx, text, false, account)
		if isFatal(err) {
			return nil, t.named(err)
		} else if err != nil {
			return nil, t.named(fmt.Errorf("the provider's answer is damaged: %w", err))
		}
		now.take(a)
		s := &section{actions: a, state: now}
		s.version, sections = s.number("version"), append(sections, s)
	}
	return sections, nil
}

// askState is for the questions that one version answers.
func (t *resolvedTable) askState(ctx context.Context, question ...any) (*section, error) {
	sections, err := t.ask(ctx, question...)
	if err != nil {
		return nil, err
	}
	s := sections[0]
	if err := s.state.check(); err != nil {
		return nil, t.named(fmt.Errorf("version %d cannot be read: %w", s.version, err))
	}
	return s, nil
}

func spellPoint(point source.Point) string {
	text := "v" + strconv.FormatInt(point.Version, 10)
	if point.ByTime {
		text = "t" + strconv.FormatInt(point.Time.UnixMicro(), 10)
	}
	if point.Exclusive {
		return text + "x"
	}
	return text
}
