package sql

// ParseSchema reads a type, or the members of a struct such as "a INT, b STRING", from the text of a string.
// Every part of the result lies at the string's place. The error is an *Error within text.
func ParseSchema(text string, at Span) (t *Type, err error) {
	err = read(text, func(p *parser) {
		if p.peek(1).isName() && !p.at("DOUBLE", "PRECISION") || p.peek(1).key == ":" {
			t = &Type{Name: "struct", Fields: p.typeFields(true)}
		} else {
			t = p.typeName()
		}
		if p.peek(0).kind != endToken {
			p.expected("the end of the type")
		}
		t.moveTo(at)
	})
	return t, err
}

func (t *Type) moveTo(at Span) {
	t.Span = at
	for _, field := range t.Fields {
		field.Type.moveTo(at)
	}
}
