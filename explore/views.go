package explore

import (
	"slices"
	"strings"

	"lakeglass/explore/internal/plan"
)

// views returns the session's views, oldest first. The caller leaves the list as it is.
func (s *Session) views() []plan.View {
	s.mu.Lock()
	defer s.mu.Unlock()
	return *s.defined
}

// restoreView adds or replaces a view without checking it, since its tables may not be open yet.
func (s *Session) restoreView(view plan.View) {
	s.changeViews(nil, plan.ViewChange{Drop: view.Name, Add: &view})
}

func (s *Session) forgetView(name string) { s.changeViews(nil, plan.ViewChange{Drop: name}) }

// changeViews does nothing and returns false if the change was planned against a list that another has replaced since.
func (s *Session) changeViews(seen *[]plan.View, change plan.ViewChange) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if seen != nil && seen != s.defined {
		return false
	}
	views := slices.DeleteFunc(slices.Clone(*s.defined), func(v plan.View) bool { return strings.EqualFold(v.Name, change.Drop) })
	if change.Add != nil {
		views = append(views, *change.Add)
	}
	s.defined = &views
	return true
}
