package textfile

import (
	"fmt"
	"strings"
)

// Listed names the first few of some columns in a notice.
func Listed(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
