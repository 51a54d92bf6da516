package exec

// Shortcuts reports whether work may be skipped on the word of metadata.
func (n *Node) Shortcuts() bool { return n.env.Shortcuts }
