package explore

import "lakeglass/explore/internal/plan"

func (s *Session) RestoreView(view plan.View) { s.restoreView(view) }
