package plan

func (schemas) Views() []View { return nil }
