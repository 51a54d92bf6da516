package source

// PinnedKind is a LoggedKind whose tables can also be opened by one file of their log.
type PinnedKind interface {
	LoggedKind
	// Pins reports whether a file's name is that of such a file, which lies one folder below the table's.
	Pins(name string) bool
}

// Pinned is a table's folder, to be read as the file at Path describes it, whatever has been written since.
type Pinned struct {
	Folder
	Path string
}
